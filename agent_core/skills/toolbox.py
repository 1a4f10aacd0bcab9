"""The one path of every skill call: arguments, policy, deadline, redaction, size."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypedDict

import structlog
from pydantic import Field

from agent_core.config.section import Section
from agent_core.identity.principals import Principal
from agent_core.safety.redaction import Redactor
from agent_core.skills.execution import Returned, faults_as_skill_errors, run_apart
from agent_core.skills.policy import Policy, Refused
from agent_core.skills.protocol import BoundCall, Kit, Skill, SkillContext, SkillError
from agent_core.telemetry.metrics import Metrics
from agent_core.telemetry.traces import span
from agent_core.text import shorten, well_formed

MAX_ARGUMENT_CHARS = 256 * 1024
log = structlog.get_logger()


class SkillSettings(Section):
    timeout_secs: float = Field(60, gt=0)
    max_output_chars: int = Field(32_000, ge=100)


class Output(TypedDict):
    """`is_json`: the skill returned data and not text, and `text` holds all of it."""

    text: str
    failed: bool
    is_json: bool


def failure(text: str) -> Output:
    return {"text": text, "failed": True, "is_json": False}


class Toolbox:
    def __init__(
        self,
        kits: Sequence[Kit],
        policy: Policy,
        settings: SkillSettings,
        redact: Redactor,
        metrics: Metrics,
    ) -> None:
        self._kits = kits
        self._policy = policy
        self._settings = settings
        self._redact = redact
        self._metrics = metrics

    def usable_by(self, principal: Principal) -> list[Skill]:
        return [
            skill for kit in self._kits for skill in kit.values() if self._policy.may_use(principal, skill)
        ]

    def find(self, principal: Principal, name: str) -> Skill | None:
        """A skill that the principal may not use is as absent as one that does not exist."""
        skill = next((kit[name] for kit in self._kits if name in kit), None)
        return skill if skill and self._policy.may_use(principal, skill) else None

    async def vet(
        self, principal: Principal, name: str, arguments: str, context: SkillContext
    ) -> Output | None:
        """The refusal that `call` would give, for a caller that must store the call before it is made."""
        try:
            await self._prepare(principal, name, arguments, context)
        except SkillError as error:
            return self._output(principal, name, error)
        return None

    async def call(
        self,
        principal: Principal,
        name: str,
        arguments: str,
        context: SkillContext,
        before_effect: Callable[[], Awaitable[None]] | None = None,
    ) -> Output:
        """A skill's own faults become a failed output. An external skill runs only after `before_effect`."""
        try:
            skill, run = await self._prepare(principal, name, arguments, context)
            if run.effect == "external":
                assert before_effect, "an external skill runs only under a journal"
                await before_effect()
            with span("skill", skill=name), self._metrics.skill_seconds.labels(name).time():
                return self._output(
                    principal,
                    name,
                    await run_apart(skill, run, skill.timeout_secs or self._settings.timeout_secs),
                )
        except SkillError as error:
            return self._output(principal, name, error)

    async def _prepare(
        self, principal: Principal, name: str, arguments: str, context: SkillContext
    ) -> tuple[Skill, BoundCall]:
        if (skill := self.find(principal, name)) is None:
            raise Refused(f"There is no skill called {shorten(name, 64)} that you may use.")
        if len(arguments) > MAX_ARGUMENT_CHARS:
            raise SkillError(f"The arguments are longer than the limit of {MAX_ARGUMENT_CHARS} characters.")
        with faults_as_skill_errors(skill):
            run = skill.bind(arguments, context)
        await self._policy.admit(skill, run.effect, context)
        return skill, run

    def _output(self, principal: Principal, name: str, ending: Returned | SkillError) -> Output:
        if isinstance(ending, Returned):
            (text, is_json), outcome = ending, "ok"
        else:
            text, is_json, outcome = str(ending), False, "refused" if isinstance(ending, Refused) else "error"
        known_name = name if any(name in kit for kit in self._kits) else "unknown"
        self._metrics.skill_calls.labels(known_name, outcome).inc()
        log.info("skill_called", skill=known_name, principal=principal.name, outcome=outcome)

        clean = well_formed(self._redact(text))
        shown = shorten(clean, self._settings.max_output_chars)
        return {"text": shown, "failed": outcome != "ok", "is_json": is_json and shown == clean}
