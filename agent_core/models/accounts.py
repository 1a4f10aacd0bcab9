"""The accounts that a call is entered in, and their caps. Days and months are those of UTC."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from agent_core.models.spent import NANOS_A_USD, dollars

Whose = Literal["overall", "principal", "turn", "goal", "model"]
Span = Literal["daily", "monthly"]
Measure = Literal["nanos", "tokens", "calls"]
SPANS: tuple[Span, ...] = ("daily", "monthly")


@dataclass(frozen=True)
class Cap:
    """With `row`, it holds for one model's part of the account. One `if_priced` lets an unpriced model by."""

    whose: Whose
    span: Span | None
    measure: Measure
    limit: int
    row: str | None = None
    if_priced: bool = False

    @property
    def amount(self) -> str:
        if self.measure == "nanos":
            return dollars(self.limit / NANOS_A_USD)
        return f"{self.limit:,} {self.measure}"


@dataclass(frozen=True)
class Account:
    name: str
    keep_secs: int
    caps: tuple[Cap, ...] = ()


def caps_on(whose: Whose, span: Span | None, usd: float | None, tokens: int | None) -> tuple[Cap, ...]:
    on_money = () if usd is None else (Cap(whose, span, "nanos", round(usd * NANOS_A_USD)),)
    return on_money if tokens is None else (*on_money, Cap(whose, span, "tokens", tokens))


def today() -> date:
    return datetime.now(UTC).date()


def period(span: Span, day: date) -> str:
    return day.isoformat()[: 10 if span == "daily" else 7]


def end_of(span: Span, day: date) -> datetime:
    following = day + timedelta(1) if span == "daily" else (day.replace(day=1) + timedelta(31)).replace(day=1)
    return datetime.combine(following, time(), UTC)


def of_everyone(span: Span, day: date) -> str:
    return f"overall:{period(span, day)}"


def of_principal(principal: str, span: Span, day: date) -> str:
    return f"principal:{period(span, day)}:{principal}"


def principal_in(account: str) -> str | None:
    return account.split(":", 2)[2] if account.startswith("principal:") else None


def of_session(session: str) -> str:
    return f"session:{session}"


def of_turn(turn: str) -> str:
    return f"turn:{turn}"
