"""An HTML body as the plain text that its sender's mail program might have written, quote marks included."""

import re
from typing import Any
from urllib.parse import unquote

# Stands where a picture was, so that it shares the fate of the text around it.
PICTURE = re.compile("\0([^\0]*)\0")
MAX_QUOTE_MARKS = 3
LOGO_WIDTH, LOGO_HEIGHT = 400, 120
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "table", "blockquote"}
_BLOCKS = _PARAGRAPHS | {"div", "ul", "ol", "li", "tr", "hr", "dt", "dd", "section", "article", "center"}
_UNSEEN = {"head", "script", "style", "template", "title"}
_SIGNATURES = {"gmail_signature", "gmail_signature_prefix", "moz-signature", "protonmail_signature_block"}
_SIGNATURES |= {"signature", "ms-outlook-mobile-signature"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def as_text(html: str) -> str:
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = _Page()
    # The parser drops whatever follows a closing tag, and some programs put the quoted mail there.
    whole = "<body>" + re.sub(r"(?i)</(?:html|body)\s*>", "", html)
    page.add(lxml.html.document_fromstring(whole.encode(errors="replace"), parser))
    page.end_line()
    return "\n".join(page.lines)


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._quotes = 0
        self._verbatim = 0
        self._has_words = False

    def add(self, element: Any) -> None:
        tag = element.tag
        if not isinstance(tag, str) or tag in _UNSEEN:
            return
        names = set(f"{element.get('class', '')} {element.get('id', '')}".lower().split())
        style = element.get("style", "")
        # People type their words into the signature's box, which their program does not show.
        if (names & _SIGNATURES and self._has_words) or _HIDDEN.search(style):
            return
        # Outlook writes each line as a paragraph.
        gap = tag in _PARAGRAPHS and "msonormal" not in names
        # Gmail indents with a blockquote that has no rule.
        quote = tag == "blockquote" and (
            "border-left" in style or "border:none" not in style.replace(" ", "")
        )
        quote = quote or bool(names & {"yahoo_quoted", "protonmail_quote"})
        verbatim = tag == "pre" or "pre-wrap" in style
        self._part(tag, gap)
        self._quotes += quote
        self._verbatim += verbatim
        self._open(element)
        self._write(element.text)
        for child in element:
            self.add(child)
            self._write(child.tail)
        if tag == "a":
            self._add_target(element)
        self._part(tag, gap=False)
        self._quotes -= quote
        self._verbatim -= verbatim
        self._part(tag, gap)

    def end_line(self) -> None:
        line = "".join(self._pieces).replace("\xa0", " ").rstrip()
        self.lines.append("> " * min(self._quotes, MAX_QUOTE_MARKS) + line)
        self._pieces = []

    def _part(self, tag: str, gap: bool) -> None:
        if tag in _BLOCKS and self._pieces and self._pieces != ["- "]:
            self.end_line()
        if gap and not self._pieces and self.lines and self.lines[-1].strip("> "):
            self.end_line()

    def _open(self, element: Any) -> None:
        match element.tag:
            case "br":
                self.end_line()
            case "li":
                self._pieces.append("- ")
            case "td" | "th" if self._pieces:
                self._pieces.append(" | ")
            case "img" if element.get("src", "").startswith("cid:") and not _is_logo(element):
                self._pieces.append(f"\0{unquote(element.get('src')[4:])}\0")

    def _add_target(self, link: Any) -> None:
        target, label = link.get("href", ""), link.text_content().strip()
        if label and target.startswith(("http://", "https://")) and not target.rstrip("/").endswith(label):
            self._write("" if target == label else f" ({target})")

    def _write(self, text: str | None) -> None:
        self._has_words |= bool(text and text.strip())
        if self._verbatim:
            for number, line in enumerate((text or "").split("\n")):
                if number:
                    self.end_line()
                self._pieces += [line] if line else []
            return
        text = re.sub(r"[ \t\r\n]+", " ", text or "")
        if not self._pieces or self._pieces[-1].endswith(" "):
            text = text.lstrip(" ")
        self._pieces += [text] if text else []


def _is_logo(image: Any) -> bool:
    width, height = (re.match(r"\d{1,6}", image.get(side, "")) for side in ("width", "height"))
    return bool(width and height and int(width[0]) <= LOGO_WIDTH and int(height[0]) <= LOGO_HEIGHT)
