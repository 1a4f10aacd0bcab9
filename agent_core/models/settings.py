"""Caps on spending."""

from pydantic import Field

from agent_core.config.section import Dollars, Limit, Section


class Caps(Section):
    daily_usd: Dollars = Field(None, description="The most dollars in a day.")
    monthly_usd: Dollars = Field(None, description="The most dollars in a month.")
    daily_tokens: Limit = Field(None, description="The most tokens in a day.")
    monthly_tokens: Limit = Field(None, description="The most tokens in a month.")


class TurnCaps(Section):
    usd: Dollars = Field(None, description="The most dollars for one turn with its sub-agents.")
    tokens: Limit = Field(None, description="The most tokens for one turn with its sub-agents.")


class BudgetSettings(Section):
    overall: Caps = Field(Caps(), description="Caps for all principals together.")
    per_principal: Caps = Field(Caps(), description="Caps for each principal.")
    principals: dict[str, Caps] = Field(
        default_factory=dict,
        description="Caps by a principal's name. Those left out come from `per_principal`.",
    )
    per_turn: TurnCaps = Field(TurnCaps(), description="Caps for one turn with its sub-agents.")
    max_output_tokens: int = Field(
        8192,
        ge=16,
        le=10**9,
        description="The longest answer under a cap, where the provider has no `max_tokens`.",
    )
    wait_secs: float = Field(30, ge=0, le=3600, description="How long a call waits for others' reservations.")
    retention_days: int = Field(400, ge=32, le=3650, description="How long a month's sums are kept.")

    def caps_of(self, principal: str) -> Caps:
        """What its own table does not set comes from `per_principal`."""
        if own := self.principals.get(principal):
            return self.per_principal.model_copy(update=own.model_dump(exclude_none=True))
        return self.per_principal

    @property
    def caps_money(self) -> bool:
        tables = [self.overall, self.per_principal, *self.principals.values()]
        caps = [self.per_turn.usd, *(cap for each in tables for cap in (each.daily_usd, each.monthly_usd))]
        return any(cap is not None for cap in caps)
