"""A SKILL.md package, and the text of its files."""

import re
import unicodedata
from dataclasses import dataclass

import regex

MAIN_FILE = "SKILL.md"
MAX_NAME_CHARS = 64
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    """Unless it is `listed`, the model is not told of it. `notes` say what was tidied or left out."""

    name: str
    description: str
    listed: bool
    files: dict[str, bytes]
    notes: list[str]

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))


def tidy_name(text: str) -> str:
    """Lower-case words joined by hyphens, which is safe as a folder's name and in a prompt."""
    # Twice, since lowering can undo it, and a tidy name must stay as it is.
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text[:1000]).lower())
    return "-".join(regex.findall(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*", plain))[:MAX_NAME_CHARS].rstrip("-")


def folder_of(name: str) -> str:
    """Where a package's copy lies in a workspace."""
    return f"skills/{name}"


def as_text(content: bytes) -> str | None:
    """None unless it is UTF-8 text."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


def split_front_matter(text: str) -> tuple[str | None, str]:
    """The front matter, if there is any, and the body."""
    if (opening := _OPENING.match(text)) and (closing := _CLOSING.search(text, opening.end())):
        return text[opening.end() : closing.start()], text[closing.end() :].strip()
    return None, text.strip()
