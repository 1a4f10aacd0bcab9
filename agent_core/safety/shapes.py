"""Finds credentials that nobody has told us of, by their shapes.

Each pattern starts with a literal, which `re` finds quickly. To keep the time linear, a pattern that can
fail after a long run must be unable to start again inside that run.
"""

import re
from collections.abc import Iterator

from agent_core.safety.spellings import Span


def _word(prefix: str, rest: str) -> tuple[str, str]:
    """At the start of a word, which may follow an escape of JSON or of a URL."""
    same = re.escape(prefix)
    return prefix, rf"(?:(?<![A-Za-z0-9]{same})|(?<=\\[nrt]{same})|(?<=%[0-9A-F]{{2}}{same})){rest}"


_QUOTE = r"""(?:\\{0,3}["'])?"""
_IS = rf"{_QUOTE}\]?[ \t]{{0,8}}[:=,][ \t]{{0,8}}\[?{_QUOTE}"
_AWS_SECRET = rf"{_IS}(?P<secret>[A-Za-z0-9+/]{{40}})(?![A-Za-z0-9+/])"
_AUTHORIZATION = (
    rf"{_IS}(?:(?i:bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm|oauth) "
    # Not "Bearer YOUR_TOKEN" or "Basic authentication"; and with no scheme, not a name in code.
    r"(?!(?i:your|my)[_-]|(?:[A-Z_]{1,40}|[A-Z]?[a-z_-]{1,15})\.?(?![\w.~+/=-]))"
    r"""|(?<!, ["'])(?=[\w+/-]{20})(?=[\w+/-]{0,20}\d))(?P<secret>[\w.~+/=-]{8,})"""
)
_URL_PASSWORD = (
    r"""[^\s/:?#"'\\]*+:"""
    # Not a port in a list, a variable, or what a manual writes.
    r"(?!\d{1,5}[,;|)]|(?:\$[A-Za-z_]+|%s|\*+|(?i:pass|password|secret))@)"
    r"""(?P<secret>[^\s/?#"\\<>{}\[\]]+)@(?=[\w\[])"""
)
# Atomic groups, since Python before 3.11.5 gets a possessive repeat of a group wrong.
_UP_TO_DASHES = r"(?>(?:[^-{}]++|-(?!----))*)"
_PRIVATE_KEY = (
    r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:"
    # Whole, with anything between its lines, so long as it has a line of a key.
    rf"(?=(?:[^-]|-(?!----)){{0,300}}?[A-Za-z0-9+/]{{32}}){_UP_TO_DASHES}-----END [A-Z0-9 ]{{1,40}}-----"
    # Or cut short.
    r"|(?:(?>(?:\s|\\{1,2}[nr])+)[A-Za-z0-9+/=]{16,}+)+)"
)
_SHAPES = [
    ("lw_", r"[\w-]{43}"),
    # OpenAI, Anthropic, OpenRouter
    _word("sk-", r"(?:(?:proj|svcacct|admin|ant|or)-[\w-]{20}|[A-Za-z0-9]{20})[\w-]*"),
    # GitHub
    _word("gh", r"[pousr]_[A-Za-z0-9]{30,}"),
    _word("github_pat_", r"[A-Za-z0-9]{20}\w*"),
    # Slack
    _word("xox", r"[abceprs]-\d[A-Za-z0-9-]{9,}"),
    _word("xapp-", r"\d-[A-Za-z0-9-]{10,}"),
    ("hooks.slack.com/services/", r"(?P<secret>T[A-Z0-9]{6,14}/B[A-Z0-9]{6,14}/[A-Za-z0-9]{20,})"),
    # AWS
    _word("AKIA", r"[A-Z0-9]{16}\b"),
    _word("ASIA", r"[A-Z0-9]{16}\b"),
    *((name, _AWS_SECRET) for name in ("secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey")),
    # Google
    _word("AIza", r"[\w-]{35,}"),
    _word("GOCSPX-", r"[\w-]{24,}"),
    _word("ya29.", r"[\w.-]{30,}"),
    # Stripe, Standard Webhooks
    *(_word(prefix, r"(?:live|test)_[A-Za-z0-9]{16,}") for prefix in ("sk_", "rk_")),
    _word("whsec_", r"[A-Za-z0-9+/]{24,}=*"),
    # Telegram: what follows the bot's id.
    (":", r"(?<=\d{7}:)(?P<secret>[\w-]{34,35})(?![\w-])"),
    # JWT
    _word("eyJ", r"(?<![\w-][_-]eyJ)[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*"),
    ("-----BEGIN ", _PRIVATE_KEY),
    ("://", _URL_PASSWORD),
    *((name, _AUTHORIZATION) for name in ("uthorization", "UTHORIZATION")),
]
PATTERNS = [(start, re.compile(re.escape(start) + rest, re.ASCII)) for start, rest in _SHAPES]


def credential_spans(text: str) -> Iterator[Span]:
    for start, pattern in PATTERNS:
        if start in text:
            for match in pattern.finditer(text):
                yield match.span(match.lastgroup or 0)
