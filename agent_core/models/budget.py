"""Which accounts and caps a call falls under, and the most that it can cost."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from agent_core.lanes.settings import DAY_SECS
from agent_core.models import accounts
from agent_core.models.accounts import Account, Cap, Measure, Span, Whose, caps_on
from agent_core.models.ledger import Bound, Call, Ledger
from agent_core.models.model import Model
from agent_core.models.prices import Rates
from agent_core.models.refusals import PriceUnknown
from agent_core.models.settings import BudgetSettings, Caps
from agent_core.providers.protocol import ModelRequest
from agent_core.providers.sizes import BYTES_A_TOKEN, size_of_request
from agent_core.telemetry.metrics import Metrics

DAYS_KEPT = 35
# For a chat template, and the instructions that a provider adds about tools.
UNSEEN_PROMPT_TOKENS = 600
# Where the output limit does not count reasoning, nothing bounds it.
UNBOUNDED_REASONING_TOKENS = 32_000
# An answer with less room is not worth paying for.
LEAST_OUTPUT_TOKENS = 256


@dataclass(frozen=True)
class Payer:
    """A sub-agent's `root` is the turn that began it all. The operator's own calls have no `principal`.

    Work with limits of its own has them as `caps` on its turn's account, which is kept for `keep_secs`.
    """

    principal: str | None
    turn: str
    session: str | None = None
    root: str | None = None
    caps: tuple[Cap, ...] = ()
    keep_secs: int = 0


@dataclass(frozen=True)
class Budget:
    """No call outlasts `call_secs`. The other times are how long those accounts are kept."""

    settings: BudgetSettings
    ledger: Ledger
    metrics: Metrics
    call_secs: float
    turn_secs: int
    session_secs: int

    def accounts(self, payer: Payer, model: Model, day: date) -> list[Account]:
        settings = self.settings
        per_turn = caps_on("turn", None, settings.per_turn.usd, settings.per_turn.tokens)
        found = [Account(accounts.of_turn(payer.turn), self.turn_secs)] if payer.root else []
        turn_secs = max(self.turn_secs, payer.keep_secs)
        found.append(Account(accounts.of_turn(payer.root or payer.turn), turn_secs, per_turn + payer.caps))
        if payer.session:
            found.append(Account(accounts.of_session(payer.session), self.session_secs))
        for span in accounts.SPANS:
            secs = (DAYS_KEPT if span == "daily" else settings.retention_days) * DAY_SECS
            caps = caps_in(settings.overall, "overall", span) + (_limits_of(model) if span == "daily" else ())
            found.append(Account(accounts.of_everyone(span, day), secs, caps))
            if payer.principal:
                caps = caps_in(settings.caps_of(payer.principal), "principal", span)
                found.append(Account(accounts.of_principal(payer.principal, span, day), secs, caps))
        return found

    async def bound(
        self, call: Call, model: Model, request: ModelRequest, at: datetime
    ) -> tuple[Call, Bound]:
        """The call comes back without its caps on money if the model is free or unpriced.

        Raises PriceUnknown.
        """
        # No token is shorter than a byte.
        prompt = size_of_request(request) * BYTES_A_TOKEN + UNSEEN_PROMPT_TOKENS
        rates = await model.pricing.rates(prompt, at)
        if rates is None and any(cap.measure == "nanos" and not cap.if_priced for cap in call.caps):
            raise PriceUnknown(model.provider_name)
        if rates in (None, Rates()):
            call = replace(call, accounts=list(map(_without_caps_on_money, call.accounts)))
        rates = rates or Rates()
        most = model.settings.max_tokens or min(self.settings.max_output_tokens, model.window.tokens // 8)
        most = min(most, request.max_tokens or most)
        reasoning = UNBOUNDED_REASONING_TOKENS if model.preset and not model.preset.limits_reasoning else 0
        each = rates.most_nanos_an_output_token
        nanos = rates.most_nanos_for_prompt(prompt) + reasoning * each
        return call, Bound(
            fixed={"nanos": nanos, "tokens": prompt + reasoning, "calls": 1},
            per_output={"nanos": each, "tokens": 1, "calls": 0},
            least_output=min(most, LEAST_OUTPUT_TOKENS),
            most_output=most,
        )


def caps_in(caps: Caps, whose: Whose, span: Span) -> tuple[Cap, ...]:
    if span == "daily":
        return caps_on(whose, span, caps.daily_usd, caps.daily_tokens)
    return caps_on(whose, span, caps.monthly_usd, caps.monthly_tokens)


def _limits_of(model: Model) -> tuple[Cap, ...]:
    limits: dict[Measure, int | None] = {
        "calls": model.settings.daily_requests,
        "tokens": model.settings.daily_tokens,
    }
    return tuple(
        Cap("model", "daily", what, most, model.row) for what, most in limits.items() if most is not None
    )


def _without_caps_on_money(account: Account) -> Account:
    return replace(account, caps=tuple(cap for cap in account.caps if cap.measure != "nanos"))
