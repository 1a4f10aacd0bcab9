"""What a model's answer has to tell, however loosely it keeps to the form that it was given."""

import re

ALL_WELL = "HEARTBEAT_OK"
MAX_ALERTS = 20
_TOKEN = r"heart\s?beat[\s\\_:-]{0,3}ok(?:ay)?\b"
TOKEN = re.compile(_TOKEN, re.IGNORECASE)
TOKEN_LINE = re.compile(rf"(?im)^[^\w\n]*+{_TOKEN}[^\w\n]*+$")
TOKEN_AT_END = re.compile(rf"[*`]{{0,3}}{ALL_WELL}\W*+\Z")
# In capitals anywhere, or in any case where a line begins.
MARK = re.compile(
    r"(?m)(?:^[^\w\n]*+(?:\d++[.)][^\w\n]*+)?(?i:alert)|\*{0,2}\bALERT)"
    r"(?: \d++)?\*{0,2} ?[:\uff1a](?:\*\*(?=\s))?"
)
TAG = re.compile(r"</?\w{1,10}>")
WORD = re.compile(r"[^\W_]+")
RESERVATION = re.compile(
    r"\b(?:but|however|except|although|apart from|warning|(?:not|t|cannot)(?: say)? ok)\b"
)
NOTHING = re.compile(
    r"(?:(?:ok|okay|none|n a|no reply|done|all (?:is )?(?:clear|good|fine|well|ok|quiet)"
    r"|everything (?:is|looks|seems) (?:fine|good|ok|okay|normal|in order)"
    r"|(?:there (?:is|s|are) |i have |i found )?"
    r"(?:nothing|no (?:new )?(?:alerts?|issues|updates|news|action))(?: new)?"
    r"(?: to (?:report|say|do|tell)| (?:that )?(?:needs|requires) (?:your )?attention| needed| found)?"
    r"|right now|for now|at (?:this time|the moment)|today) ){0,6}"
)


def alerts_in(answer: str) -> list[str]:
    """What is neither marked as an alert nor as all being well is one alert: better told than lost."""
    _, *marked = MARK.split(answer, MAX_ALERTS)
    if not marked and _is_all_well(answer):
        return []
    alerts = (TOKEN_AT_END.sub("", TOKEN_LINE.sub("", each)).strip() for each in marked or [answer])
    return [each for each in alerts if not _says_nothing(each)]


def _is_all_well(answer: str) -> bool:
    """Models wrap the token in markup, and put an account of their checks before or after it."""
    before, *after = TOKEN.split(TAG.sub("", answer).replace("_", " "))
    if not after:
        return False
    is_verdict = not (_words(before) and _words(after[-1])) or TOKEN_LINE.search(answer)
    return bool(is_verdict) and not RESERVATION.search(_words(" ok ".join([before, *after])))


def _says_nothing(text: str) -> bool:
    return bool(NOTHING.fullmatch(_words(TOKEN.sub("", text))))


def _words(text: str) -> str:
    return "".join(f"{word} " for word in WORD.findall(text.lower()))
