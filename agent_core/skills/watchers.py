"""Runs plugins' hooks and guards, each under a deadline."""

from collections.abc import Sequence
from functools import partial

import structlog

from agent_core.skills.execution import run_apart
from agent_core.skills.hooks import Hook, Moment, SkillEvent, TurnEvent
from agent_core.skills.policy import Refused
from agent_core.skills.protocol import SkillBroken, SkillError

log = structlog.get_logger()


class Watchers:
    def __init__(self, hooks: Sequence[Hook], timeout_secs: float) -> None:
        self.names = [hook.name for hook in hooks]
        self.guard_turns = any(hook.guards and hook.moment == "before_turn" for hook in hooks)
        self._hooks = hooks
        self._timeout_secs = timeout_secs

    async def check(self, moment: Moment, event: TurnEvent | SkillEvent) -> None:
        """Raises Refused unless every guard lets it pass."""
        for guard in self._at(moment, guards=True):
            try:
                returned = await run_apart(guard.name, partial(guard.run, event), self._timeout_secs)
            except SkillBroken as error:
                log.error("guard_failed", guard=guard.name, cause=str(error))
                raise Refused(f"It was refused, because the guard {guard.name} failed.", "guarded") from None
            except SkillError as error:
                raise Refused(str(error) or f"The guard {guard.name} refused it.", "guarded") from None
            # Whoever writes `return False` in a guard does not mean "go on".
            if returned.is_json and returned.text == "false":
                raise Refused(f"The guard {guard.name} refused it.", "guarded")

    async def tell(self, moment: Moment, event: TurnEvent | SkillEvent) -> None:
        for hook in self._at(moment, guards=False):
            try:
                await run_apart(hook.name, partial(hook.run, event), self._timeout_secs)
            except SkillError as error:
                log.warning("hook_failed", hook=hook.name, cause=str(error))

    def _at(self, moment: Moment, *, guards: bool) -> list[Hook]:
        return [hook for hook in self._hooks if hook.moment == moment and hook.guards == guards]
