"""Reads Discord's Markdown as its apps do: at each place, the first rule that matches."""

import re

INSIDE = r"((?:\\[\s\S]|[^\\])+?)"
RULES = [
    ("pre", r"```(?:[\w+#.-]+?\n)?\n*([\s\S]+?)\n*```"),
    ("escape", r"\\([^0-9A-Za-z\s])"),
    ("url", r"<([^: >]+:/[^ >]+)>"),
    ("url", r"""(https?://[^\s<]+[^<.,:;"')\]\s])"""),
    ("link", r"\[((?:\\.|[^\\\[\]])+)\]\(<?https?://[^\s<>()]+>?\)"),
    ("bold", rf"\*\*{INSIDE}\*\*(?!\*)"),
    ("underline", rf"__{INSIDE}__(?!_)"),
    ("italic", r"(?<![A-Za-z0-9_])_((?:__|\\[\s\S]|[^\\_])+?)_(?![A-Za-z0-9_])"),
    ("italic", r"\*(?=\S)((?:\*\*|\\[\s\S]|\s+(?:\\[\s\S]|[^\s*\\]|\*\*)|[^\s*\\])+?)\*(?!\*)"),
    ("strike", r"~~([\s\S]+?)~~"),
    ("spoiler", r"\|\|([\s\S]+?)\|\|"),
    ("code", r"`` ?([\s\S]*?[^`]) ?``(?!`)"),
    ("code", r"`([^`]+)`(?!`)"),
    ("tag", r"(<(?:@[!&]?|#|t:|a?:\w+:)[0-9]+(?::\w)?>)"),
]
LINE_RULES = [
    ("quote", r"> ([^\n]*)"),
    ("heading", r" *(?:#{1,3}|-#) +([^\n]+)"),
    ("list", r" *(?:[*-]|[0-9]+\.) +([^\n]+)"),
]
INLINE, BLOCK = ([(kind, re.compile(pattern)) for kind, pattern in rules] for rules in (RULES, LINE_RULES))
LITERAL = ("pre", "escape", "url", "code", "tag")
PINGS = {"everyone": r"@everyone|@here", "users": r"<@!?[0-9]+>", "roles": r"<@&[0-9]+>"}


def read(source, *, in_line=False):
    """The text that a reader sees, and its formatted spans."""
    text, spans, at = "", [], 0
    while at < len(source):
        starts_line = source[at - 1] == "\n" if at else not in_line
        rules = BLOCK + INLINE if starts_line else INLINE
        kind, match = next(((kind, hit) for kind, rule in rules if (hit := rule.match(source, at))), (0, 0))
        if not match:
            text, at = text + source[at].strip("\u200b"), at + 1
            continue
        inner, within = match[1].replace("\u200b", ""), []
        if kind not in LITERAL:
            inner, within = read(match[1], in_line=kind != "quote")
        spans += within if kind == "escape" else [{"type": kind, "text": inner}, *within]
        text, at = text + inner, match.end()
    return text, spans


def pings(source, allowed_mentions):
    """With no `allowed_mentions`, everything pings, however it is escaped."""
    kinds = PINGS if allowed_mentions is None else allowed_mentions.get("parse", [])
    return [{"type": "mention", "text": hit} for kind in kinds for hit in re.findall(PINGS[kind], source)]
