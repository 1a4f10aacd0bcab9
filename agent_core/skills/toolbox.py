"""The one path of every skill call: arguments, policy, deadline, redaction, size."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import TypedDict

import structlog
from pydantic import Field
from pydantic_core import to_json

from agent_core.config.section import Section
from agent_core.errors import StoreFull, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.safety.redaction import Redactor
from agent_core.skills.policy import Policy, Refused
from agent_core.skills.protocol import Skill, SkillContext, SkillError
from agent_core.telemetry.metrics import Metrics
from agent_core.text import shorten, well_formed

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
        skills: Iterable[Skill],
        policy: Policy,
        settings: SkillSettings,
        redact: Redactor,
        metrics: Metrics,
    ) -> None:
        self._skills = {skill.name: skill for skill in skills}
        self._policy = policy
        self._settings = settings
        self._redact = redact
        self._metrics = metrics

    def usable_by(self, principal: Principal) -> list[Skill]:
        return [skill for skill in self._skills.values() if self._policy.may_use(principal, skill)]

    def find(self, principal: Principal, name: str) -> Skill | None:
        """A skill that the principal may not use is as absent as one that does not exist."""
        skill = self._skills.get(name)
        return skill if skill and self._policy.may_use(principal, skill) else None

    async def call(
        self,
        principal: Principal,
        name: str,
        arguments: str,
        context: SkillContext,
        before_effect: Callable[[], Awaitable[None]] | None = None,
    ) -> Output:
        """A skill's own faults become a failed output. An external skill runs only after `before_effect`."""
        if (skill := self.find(principal, name)) is None:
            self._metrics.skill_calls.labels("unknown", "refused").inc()
            return failure(f"There is no skill called {shorten(name, 64)} that you may use.")
        began = time.monotonic()
        try:
            run = self._bind(skill, arguments, context)
            await self._policy.admit(skill, context)
            if skill.effect == "external":
                assert before_effect, "an external skill runs only under a journal"
                await before_effect()
            text, is_json = await self._run(skill, run)
            outcome = "ok"
        except SkillError as error:
            text, is_json = str(error), False
            outcome = "refused" if isinstance(error, Refused) else "error"
        secs = time.monotonic() - began
        self._metrics.skill_calls.labels(name, outcome).inc()
        self._metrics.skill_seconds.labels(name).observe(secs)
        log.info("skill_called", skill=name, principal=principal.name, outcome=outcome, secs=round(secs, 3))

        clean = well_formed(self._redact(text))
        shown = shorten(clean, self._settings.max_output_chars)
        return {"text": shown, "failed": outcome != "ok", "is_json": is_json and shown == clean}

    def _bind(self, skill: Skill, arguments: str, context: SkillContext) -> Callable[[], Awaitable[object]]:
        try:
            return skill.bind(arguments, context)
        except SkillError:
            raise
        except Exception as error:
            raise _crashed(skill, error) from error

    async def _run(self, skill: Skill, run: Callable[[], Awaitable[object]]) -> tuple[str, bool]:
        try:
            async with asyncio.timeout(self._settings.timeout_secs) as deadline:
                value = await run()
            if value is None or isinstance(value, str):
                return value or "Done.", False
            return to_json(value, fallback=str, bytes_mode="base64", inf_nan_mode="null").decode(), True
        except StoreFull as error:
            raise SkillError(error.message) from error
        except (SkillError, StoreUnavailable):
            raise
        except BaseException as error:
            # Only the cancellation of this very task is not the skill's doing.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            if deadline.expired():
                doubt = " Its outcome is unknown." if skill.effect == "external" else ""
                secs = self._settings.timeout_secs
                raise SkillError(f"{skill.name} timed out after {secs:g} seconds.{doubt}") from error
            raise _crashed(skill, error) from error


def _crashed(skill: Skill, error: BaseException) -> SkillError:
    log.warning("skill_crashed", skill=skill.name, exc_info=error)
    return SkillError(f"{skill.name} failed: {type(error).__name__}: {error}")
