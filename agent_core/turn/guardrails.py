"""Notices a model that goes round in circles: it is warned, then blocked, and then the turn halts."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import orjson

from agent_core.sessions.transcript import SkillCall
from agent_core.skills.toolbox import Output
from agent_core.text import shorten
from agent_core.turn.settings import AgentSettings

REPEATED = "the same call of {name} gave the same result {count} times"
FAILED = "{name} failed {count} times in a row"
IN_DOUBT = "the same call of {name} was interrupted earlier, and may have taken effect"
WARNING = "[Warning: {cause}. Change course, or it will be blocked.]"
BLOCKED = "This call was blocked, because {cause}. Do something else, or answer with what you have."
HALTED = "I stopped, because I was getting nowhere: {cause}, and I kept trying it."
Signature = tuple[str, bytes]


class Guardrails:
    """It counts steps, in order, so a successor that reads the journal comes to the same counts."""

    def __init__(self, settings: AgentSettings, in_doubt: Sequence[SkillCall] = ()) -> None:
        """The calls `in_doubt` may have taken effect, and are not to be made again."""
        self._settings = settings
        self._in_doubt = set(map(_signature, in_doubt))
        self._seen: set[tuple[Signature, str]] = set()
        self._results: dict[Signature, str] = {}
        self._repeats: Counter[Signature] = Counter()
        self._failures: Counter[str] = Counter()
        self._blocked: set[Signature | str] = set()

    def objection(self, call: SkillCall) -> str | None:
        if self._in_doubt and _signature(call) in self._in_doubt:
            return BLOCKED.format(cause=_say(IN_DOUBT, call, 1))
        found = self._over_limit(call)
        return BLOCKED.format(cause=found[1]) if found else None

    def reason_to_halt(self, calls: Sequence[SkillCall]) -> str | None:
        for subject, cause in filter(None, map(self._over_limit, calls)):
            if subject in self._blocked:
                return HALTED.format(cause=cause)
        return None

    def warning(self, call: SkillCall, output: Output) -> str | None:
        """For the last result before a block."""
        signature = _signature(call)
        repeats = self._repeats[signature] + 1 if self._results.get(signature) == output["text"] else 1
        failures = self._failures[call["name"]] + 1 if output["failed"] else 0
        for cause, count, limit in (
            (REPEATED, repeats, self._settings.max_repeats),
            (FAILED, failures, self._settings.max_failures),
        ):
            if count == limit > 0:
                return WARNING.format(cause=_say(cause, call, count))
        return None

    def count(self, calls: Sequence[SkillCall], outputs: Sequence[Output]) -> None:
        ran = []
        for call, output in zip(calls, outputs, strict=True):
            if found := self._over_limit(call):
                self._blocked.add(found[0])
            else:
                ran.append((_signature(call), output))
        results = {signature: output["text"] for signature, output in ran}
        # After anything new, such as an edit between two runs of the tests, a call is worth making again.
        if not self._seen.issuperset(results.items()):
            self._blocked -= self._repeats.keys()
            self._repeats.clear()
        self._seen.update(results.items())
        for signature, text in results.items():
            self._repeats[signature] = (
                self._repeats[signature] + 1 if self._results.get(signature) == text else 1
            )
        self._results |= results

        worked = {name for (name, _), output in ran if not output["failed"]}
        for name in {name for name, _ in results}:
            self._failures[name] = 0 if name in worked else self._failures[name] + 1

    def _over_limit(self, call: SkillCall) -> tuple[Signature | str, str] | None:
        signature, name = _signature(call), call["name"]
        if 0 < self._settings.max_failures <= self._failures[name]:
            return name, _say(FAILED, call, self._failures[name])
        if 0 < self._settings.max_repeats <= self._repeats[signature]:
            return signature, _say(REPEATED, call, self._repeats[signature])
        return None


def _say(cause: str, call: SkillCall, count: int) -> str:
    return cause.format(name=shorten(call["name"], 64), count=count)


def _signature(call: SkillCall) -> Signature:
    """The same whatever the spacing, and the order of the arguments."""
    with suppress(ValueError, TypeError):
        return call["name"], orjson.dumps(orjson.loads(call["arguments"]), option=orjson.OPT_SORT_KEYS)
    return call["name"], call["arguments"].encode(errors="replace")
