"""Skills with each kind of result."""

from datetime import date

from pydantic import BaseModel

from agent_core import Attachment, skill


class Row(BaseModel):
    day: date
    cents: int


@skill(effect="read")
def rows(count: int) -> list[Row]:
    """Give rows."""
    return [Row(day=date(2026, 1, 2), cents=number) for number in range(count)]


@skill(effect="read")
def half(number: int) -> float:
    """Halve a number."""
    return number / 2


@skill(effect="read")
def either(as_data: bool) -> dict | str:
    """Give data or text."""
    return {"a": 1} if as_data else "text"


@skill(effect="read")
def mislabelled() -> dict:
    """Break the promise of its signature."""
    return "no dict"


@skill(effect="read")
def mean() -> dict[str, float]:
    """Give a number that JSON lacks."""
    return {"mean": float("nan")}


@skill(effect="external")
def snapshot(text: str = "", size: int = 3) -> list[str | Attachment]:
    """Give files."""
    return ["Taken.", Attachment(b"\x89" * size, "image/png"), Attachment(text.encode(), "text/plain")]
