"""For a cut in text that has not been scrubbed. Part of a secret would pass redaction, so the word goes.

Where the whole text and the redactor are both at hand, scrub first instead, as `paging` does.
"""

from string import ascii_letters, digits, punctuation

# A quote ends a word in JSON that has no spaces, and other scripts may have none either.
WORD = ascii_letters + digits + punctuation.replace('"', "")


def before_cut(text: str) -> str:
    return text.rstrip(WORD)


def after_cut(text: str) -> str:
    return text.lstrip(WORD)


def clip(text: str, limit: int, note: str = "…") -> str:
    if len(text) <= limit:
        return text
    return (before_cut(text[:limit]) if text[limit] in WORD else text[:limit]) + note
