"""Why a budget did not let a call be made."""

import math
from datetime import UTC, date, datetime

from agent_core.models.accounts import Cap, end_of
from agent_core.models.ledger import Bound, NoRoom
from agent_core.providers.protocol import Failure, ProviderError

BUSY_SECS = 5
NAMES = {
    "overall": "the gateway's {span} budget",
    "principal": "your {span} budget",
    "model": "the model's {span} limit",
    "turn": "the budget for one turn",
    "goal": "the goal's limit",
}


class OwnWords(ProviderError):
    """One whose sentence is not that of its kind of failure."""

    def __init__(self, failure: Failure, sentence: str, detail: str) -> None:
        super().__init__(failure, detail)
        self.message = sentence
        self.args = (sentence,)


class Refusal(OwnWords):
    """A ProviderError, so that the next model is tried, and a summary or a title is done without."""

    def __init__(self, sentence: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(Failure.QUOTA, sentence, detail)
        self.retry_after = retry_after


class BudgetExceeded(Refusal):
    code = "budget_exceeded"
    cap: Cap | None = None


class PriceUnknown(Refusal):
    code = "price_unknown"

    def __init__(self, provider: str) -> None:
        super().__init__(
            "The model's price is unknown, so it cannot be used under a cap on spending.",
            f"A cap in dollars needs its price. Set providers.{provider}.price.",
        )


def refusal_for(no_room: NoRoom, bound: Bound, day: date) -> tuple[Cap, BudgetExceeded]:
    """By the cap that lifts last. The amounts are for the operator."""

    def lifts_in(cap: Cap) -> float:
        if not cap.span or bound.exceeds(cap):
            return math.inf
        return max((end_of(cap.span, day) - datetime.now(UTC)).total_seconds(), 1)

    cap = max(no_room.caps, key=lifts_in)
    name, secs = NAMES[cap.whose].format(span=cap.span), lifts_in(cap)
    detail = f"No room under the {' '.join(filter(None, (cap.span, cap.whose)))} cap of {cap.amount}."
    if no_room.why == "busy":
        sentence = f"Running turns have reserved what is left of {name}, so try again in a moment."
        return cap, BudgetExceeded(sentence, detail, BUSY_SECS)
    if not cap.limit:
        return cap, BudgetExceeded(f"The operator has set {name} to zero.", detail)
    if bound.exceeds(cap):
        sentence = (
            f"This message could take more than all of {name}, so try a shorter one, or a /new session."
        )
        return cap, BudgetExceeded(sentence, detail)
    if not cap.span:
        return cap, BudgetExceeded(
            f"This has used up {name}, which starts afresh with your next message.", detail
        )
    when = f"at 00:00 UTC, in {_span_of(secs)}"
    if cap.span == "monthly":
        when = f"on {end_of(cap.span, day):%Y-%m-%d} {when}"
    sentence = f"Too little is left of {name}, which starts again {when}."
    return cap, BudgetExceeded(sentence, detail, math.ceil(secs))


def _span_of(secs: float) -> str:
    unit, size = ("day", 86_400) if secs > 2 * 86_400 else ("hour", 3600) if secs > 7200 else ("minute", 60)
    count = math.ceil(secs / size)
    return f"{count} {unit}{'s' * (count != 1)}"
