"""The agents, and the rules that choose among them."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, Self

import regex
from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from agent_core.config.faults import Fault
from agent_core.config.section import NumberOrText, Section, Words, as_list
from agent_core.lanes.jobs import DEFAULT_POOL
from agent_core.lanes.settings import PoolName
from agent_core.providers.settings import Tier
from agent_core.sandbox.settings import SandboxSettings

DEFAULT_AGENT = "default"
# For a rule, the channels of messages that come from no chat.
BY_HOOK, BY_TOKEN = "hook", "api"
NAME = r"[a-z0-9][a-z0-9_-]{0,63}"


def _one_or_more(value: object) -> object:
    return [value] if type(value) is int else as_list(value)


OneOrMore = Annotated[list[NumberOrText], BeforeValidator(_one_or_more)]


class AgentProfile(Section):
    description: str = Field(
        "",
        max_length=1000,
        description="What it is for. The router, and an agent that calls on others, choose by it.",
    )
    persona: str = Field(
        "",
        description="Added to the system prompt, after the shared documents. Without it, the description "
        "is used.",
    )
    model: str | None = Field(
        None,
        description="The NAME of a `[providers.NAME]`. Unset, the default model. A conversation's `/model` "
        "outranks it.",
    )
    tier: Tier | None = Field(None, description="The tier of models that it uses, in place of `model`.")
    skills: Words | None = Field(
        None,
        description="The only skills that it gets, of those that the person may use. Unset, all of those. "
        "`SERVER__*` is a remote server's tools.",
    )
    sandbox: SandboxSettings | None = Field(
        None,
        description="A table with the keys of `[sandbox]`, which supplies those left out. It is enabled "
        "unless it says otherwise. An `image` with no `kind` means Docker, unless `[sandbox]` "
        "has a kind that runs images.",
    )
    pool: PoolName = Field(DEFAULT_POOL, description="The worker pool that runs its turns.")

    @model_validator(mode="after")
    def _one_choice_of_model(self) -> Self:
        if self.model and self.tier:
            raise ValueError("It has both a model and a tier. Take one out")
        return self

    def sandbox_over(self, shared: SandboxSettings) -> SandboxSettings:
        """What it does not set comes from [sandbox]."""
        own = self.sandbox.model_dump(exclude_unset=True) if self.sandbox else {}
        if "image" in own and shared.kind in ("bubblewrap", "native"):
            # Neither runs an image.
            own.setdefault("kind", "docker")
        return shared.model_copy(update={"enabled": True} | own)


class Rule(Section):
    agent: str = Field(description="The agent that gets the messages that match.")
    pattern: Annotated[str, StringConstraints(strip_whitespace=False)] | None = Field(
        None,
        description="A regular expression to find in the message, in any case. Write it in single quotes.",
    )
    channel: OneOrMore = Field(
        default_factory=list,
        description="Names of channels, or `hook` or `api`, one of which the message must come by.",
    )
    sender: OneOrMore = Field(
        default_factory=list,
        description="Principals, chat ids, phone numbers or hooks, one of which must be the sender.",
    )

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        if "\b" in pattern:
            raise ValueError("In double quotes, \\b is a backspace. Put the pattern in single quotes")
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise ValueError(f"It is not a regular expression: {error}") from None
        except (RecursionError, OverflowError):
            raise ValueError("It is nested too deeply, or repeats too often") from None
        return pattern

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.pattern or self.channel or self.sender):
            raise ValueError("Give a pattern, a channel or a sender. routing.default takes all the rest")
        return self


class RoutingSettings(Section):
    mode: Literal["disabled", "rules", "ai", "hybrid"] = Field(
        "rules",
        description="How a message finds its agent: by `rules`, by asking a model (`ai`), by rules and "
        "then a model (`hybrid`), or not at all (`disabled`).",
    )
    default: str = Field(DEFAULT_AGENT, description="The agent for messages that nothing routes elsewhere.")
    rules: Annotated[list[Rule], BeforeValidator(as_list)] = Field(
        default_factory=list,
        description="Tried in order. Each names an `agent` and has at least one condition; all of its "
        "conditions must hold.",
    )

    def faults_of_channels(self, configured: Iterable[str]) -> Iterator[Fault]:
        known = [*configured, BY_HOOK, BY_TOKEN]
        for place, rule in enumerate(self.rules):
            for name in (name for name in rule.channel if name not in known):
                message = f"No channel is called {name}. There are: {', '.join(known)}."
                yield Fault(f"routing.rules.{place}.channel", message)
