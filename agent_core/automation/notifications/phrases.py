"""Times of day and lengths of time, as people type them."""

import re
import unicodedata

from agent_core.automation.notifications.quiet import DAY_MINUTES, Window
from agent_core.errors import InvalidInput

MAX_WINDOWS = 6
MAX_SPELL_DAYS = 365
HALF_DAY = DAY_MINUTES // 2
NAMED = {"midnight": 0, "noon": HALF_DAY, "midday": HALF_DAY}
TIME = r"(?:midnight|noon|midday|\d{1,2}(?:[:.h]?\d\d)?(?!\d) ?(?:[ap]\.?m?\.?(?![a-z])|h|o'?clock)?)"
PARTS_OF_TIME = re.compile(r"(\d{1,2}?)(?:[:.h]?(\d\d))? ?(?:([ap]).*|h|o.*)?")
TWELVE_HOUR = re.compile(r"[ap]|noon|midnight")
WINDOW = re.compile(rf"(?:from |between )?({TIME})(?: ?(?:-+|to|until|till|and) ?| )({TIME})")
BETWEEN_WINDOWS = re.compile(r" ?[,;&+]? ?(?:and )?")
UNTIL = re.compile(rf"(?:until|till|til) ({TIME})")
AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?) ?([a-z]*),? ?(?:and )?")
UNITS = {
    1: ("s", "sec", "secs", "second", "seconds"),
    60: ("m", "min", "mins", "minute", "minutes"),
    3600: ("h", "hr", "hrs", "hour", "hours"),
    86_400: ("d", "day", "days"),
    604_800: ("w", "week", "weeks"),
}
SECS_IN = {word: secs for secs, words in UNITS.items() for word in words}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
IN_DIGITS = {"half an?": "0.5", "an?": "1"} | {word: str(value) for value, word in enumerate(NUMBERS, 1)}


def tidied(typed: str) -> str:
    """Phones put in dashes, spaces and digits of their own."""
    signs = unicodedata.normalize("NFKC", typed).lower()
    dashed = "".join(
        "-" if unicodedata.category(sign) == "Pd" or sign in "~\u2212" else sign for sign in signs
    )
    return " ".join(dashed.split()).rstrip(".!")


def windows_in(text: str) -> list[Window] | None:
    """None if that is not what `text` is. Raises InvalidInput if they cannot be kept."""
    text = re.sub(r" ?\b(daily|(every|each) (day|night))\b ?", "", text)
    windows, place = set(), 0
    while match := WINDOW.match(text, place):
        windows.add(_window(*match.groups()))
        gap = BETWEEN_WINDOWS.match(text, match.end())
        place = (gap or match).end()
    if not windows or place < len(text):
        return None
    if len(windows) > MAX_WINDOWS:
        raise InvalidInput(f"You can have up to {MAX_WINDOWS} windows.")
    covered = {(each.start + minute) % DAY_MINUTES for each in windows for minute in range(each.minutes)}
    if len(covered) == DAY_MINUTES or not all(each.minutes for each in windows):
        raise InvalidInput("That would be the whole day. For that, send /dnd indefinite.")
    return sorted(windows)


def end_in(text: str) -> int | None:
    """The minute of the day in "until 7am"."""
    match = UNTIL.fullmatch(text)
    return _time(match[1])[0] if match else None


def secs_in(text: str) -> float | None:
    text = re.sub(r"^(for )?(the next )?", "", text)
    for words, digits in IN_DIGITS.items():
        text = re.sub(rf"\b{words}\b", digits, text)
    secs, place, unit = 0.0, 0, None
    while match := AMOUNT.match(text, place):
        # As in 1h30.
        if not (unit := 60 if unit == 3600 and not match[2] else SECS_IN.get(match[2])):
            return None
        secs, place = secs + float(match[1].replace(",", ".")) * unit, match.end()
    if not place or place < len(text):
        return None
    if not 1 <= secs <= MAX_SPELL_DAYS * SECS_IN["day"]:
        raise InvalidInput(f"Give from a second to {MAX_SPELL_DAYS} days, or send /dnd indefinite.")
    return secs


def _window(first: str, last: str) -> Window:
    (start, start_is_sure), (end, end_is_sure) = _time(first), _time(last)
    # Beside a twelve-hour time, as in 9-11pm or 1pm-3, a bare hour is the one that makes the window shorter.
    if Window(start, end).minutes > HALF_DAY:
        if not start_is_sure and TWELVE_HOUR.search(last):
            start = (start + HALF_DAY) % DAY_MINUTES
        elif not end_is_sure and TWELVE_HOUR.search(first):
            end = (end + HALF_DAY) % DAY_MINUTES
    return Window(start, end)


def _time(text: str) -> tuple[int, bool]:
    """The minute of the day, and whether it could not be the one twelve hours later."""
    if text in NAMED:
        return NAMED[text], True
    parts = PARTS_OF_TIME.fullmatch(text)
    assert parts
    hour, minute, half = int(parts[1]), int(parts[2] or 0), parts[3]
    if minute > 59 or hour * 60 + minute > DAY_MINUTES or (half and not 1 <= hour <= 12):
        raise InvalidInput(f"{text.strip()} is not a time of day.")
    if half:
        return hour % 12 * 60 + minute + (HALF_DAY if half == "p" else 0), True
    return (hour * 60 + minute) % DAY_MINUTES, hour > 12 or text.startswith("0")
