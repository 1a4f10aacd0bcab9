"""Turns what an operator names into checked packages, before anything is stored."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from agent_core.cuts import clip
from agent_core.errors import InvalidInput, LanewayError, NotFound, TooLarge
from agent_core.instructions.address import parse_address
from agent_core.instructions.folders import MIB, find_main_files, read_file, read_files, real_path
from agent_core.instructions.front_matter import read_fields
from agent_core.instructions.git import check_out
from agent_core.instructions.package import MAIN_FILE, Package, as_text, split_front_matter, tidy_name
from agent_core.instructions.shelf import MAX_PACKAGES
from agent_core.text import well_formed

MAX_DESCRIPTION_CHARS = 1024
MAX_SOURCE_BYTES = 128 * MIB


@dataclass(frozen=True)
class Source:
    shown: str
    commit: str | None
    packages: list[Package]
    notes: list[str]


def read_source(
    source: str, *, ref: str = "", path: str = "", only: Collection[str] = (), timeout_secs: float = 120
) -> Source:
    """It blocks, so it is for a command and not for a replica."""
    if Path(path).is_absolute() or ".." in Path(path).parts:
        raise InvalidInput("--path must lead to a place inside the source.")
    path = str(Path(path))
    if address := parse_address(source):
        with check_out(address, ref, path, timeout_secs) as checkout:
            packages, notes = _read(checkout.root / checkout.path, checkout.root, only)
        return Source(address.shown, checkout.commit, packages, notes)
    given = Path(source)
    if not source or not given.exists():
        # What comes before an @ may be a password.
        raise NotFound(
            f"There is no file or folder called {source.rpartition('@')[2]}. "
            "A git address starts with https:// or the like."
        )
    if ref:
        raise InvalidInput(f"--ref needs a git address, such as {real_path(given).as_uri()}.")
    root = real_path(given if given.is_dir() else given.parent)
    start = (root if given.is_dir() else root / given.name) / path
    return Source(well_formed(str(start)), None, *_read(start, root, only))


def _read(start: Path, root: Path, only: Collection[str]) -> tuple[list[Package], list[str]]:
    alone = not start.is_dir()
    start = real_path(start.parent) / start.name if alone else real_path(start)
    if not start.is_relative_to(root) or not start.exists():
        raise NotFound("--path names nothing inside the source.")
    notes: list[str] = []
    mains = [start] if alone else list(find_main_files(start, notes))
    if not mains:
        raise NotFound(" ".join([f"The source holds no {MAIN_FILE}.", *notes[:5]]))

    found: dict[str, tuple[Path, Package]] = {}
    size = 0
    for main in _choose(mains, {tidy_name(name) for name in only}) if only else mains:
        with _naming(main.relative_to(root.parent)):
            package = _read_package(main, alone)
            first, twin = found.setdefault(package.name, (main, package))
            # Repositories often hold a copy for each agent.
            if twin.files != package.files:
                raise InvalidInput(
                    f"{first.relative_to(root.parent)} is also called {package.name}. Choose with --path."
                )
        size += package.size
        if len(found) > MAX_PACKAGES or size > MAX_SOURCE_BYTES:
            raise TooLarge(
                f"The source passes the limit of {MAX_PACKAGES:,} packages or {MAX_SOURCE_BYTES // MIB} MiB. "
                "Choose some with --only or --path."
            )
    return [found[name][1] for name in sorted(found)], notes


def _choose(mains: list[Path], wanted: set[str]) -> list[Path]:
    """A bad package that was not chosen stops nothing."""
    names = {}
    for main in mains:
        try:
            names[main] = _read_main_file(main).name
        except (LanewayError, OSError):
            names[main] = tidy_name(main.parent.name)
    if missing := wanted - set(names.values()):
        there = ", ".join(sorted(set(names.values())))
        raise NotFound(f"The source has no package called {min(missing)}. It has: {there}.")
    return [main for main, name in names.items() if name in wanted]


@contextmanager
def _naming(place: Path) -> Iterator[None]:
    try:
        yield
    except LanewayError as error:
        raise type(error)(f"{place}: {error.message} Nothing was installed.") from None


def _read_package(main: Path, alone: bool) -> Package:
    package = _read_main_file(main)
    if not alone:
        return replace(package, files=read_files(main, package.notes))
    # Its folder may be Downloads.
    if any(other != main for other in main.parent.iterdir()):
        package.notes.append("Only this file was taken. Name its folder to take the files beside it too.")
    return package


def _read_main_file(main: Path) -> Package:
    content = read_file(main, main.parent)
    if (text := as_text(content)) is None:
        raise InvalidInput("It is not UTF-8 text, or holds NUL bytes. Save it as UTF-8, or unpack it first.")
    if (front_matter := split_front_matter(text)[0]) is None:
        raise InvalidInput("It must start with a name and a description between two lines of ---.")
    fields = read_fields(front_matter)
    notes = []

    written = _one_line(fields.get("name", ""))
    in_place = main.parent.name if main.name.lower().startswith("skill") else main.stem
    if not (name := tidy_name(written) or tidy_name(in_place)):
        raise InvalidInput("Its front matter needs a name with a letter or digit in it.")
    if name != written:
        notes.append(
            f"Its name was written as {written[:100]}." if written else "It gives no name of its own."
        )

    if not (description := _one_line(fields.get("description", ""))):
        raise InvalidInput("Its front matter needs a description, by which the model chooses it.")
    if len(description) > MAX_DESCRIPTION_CHARS:
        notes.append(f"Its description was cut to {MAX_DESCRIPTION_CHARS:,} characters.")
    listed = fields.get("disable-model-invocation", "").lower() not in ("true", "yes", "on")
    if not listed:
        notes.append("It sets disable-model-invocation, so the model reads it only when told its name.")
    if fields.get("allowed-tools"):
        notes.append("Its allowed-tools is ignored: a package grants no rights.")
    return Package(name, clip(description, MAX_DESCRIPTION_CHARS, ""), listed, {MAIN_FILE: content}, notes)


def _one_line(text: str) -> str:
    """Also without the invisible characters that could hide words from the operator."""
    visible = (c for c in well_formed(text) if c.isprintable() or c.isspace() or c in "\u200c\u200d")
    return " ".join("".join(visible).split())
