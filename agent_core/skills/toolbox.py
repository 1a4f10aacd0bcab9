"""The one path of every skill call: arguments, policy, approval, breaker, deadline, size, secrets, audit."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, NotRequired, Protocol, TypedDict

import structlog

from agent_core.approvals.asking import Verdict
from agent_core.errors import StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.lanes.children import child_at
from agent_core.lanes.jobs import Parked
from agent_core.lanes.lease import Lease
from agent_core.safety.redaction import Redactor
from agent_core.skills.audit import OF_AN_OPERATOR, Audit, AuditEntry
from agent_core.skills.breakers import Breakers, Ending
from agent_core.skills.catalogue import Catalogue
from agent_core.skills.execution import TimedOut, faults_as_skill_errors, run_apart
from agent_core.skills.files import File, describe, pack
from agent_core.skills.hooks import SkillEvent
from agent_core.skills.policy import Policy, Refused, Ruling
from agent_core.skills.protocol import BoundCall, Returned, Skill, SkillBroken, SkillContext, SkillError
from agent_core.skills.settings import SkillSettings
from agent_core.skills.turn_skill import TurnContext, TurnSkill
from agent_core.skills.watchers import Watchers
from agent_core.store.store import outlast_outage
from agent_core.tasks import Tasks
from agent_core.telemetry.metrics import Metrics
from agent_core.telemetry.traces import span
from agent_core.text import plain_json, shorten, well_formed

MAX_ARGUMENT_CHARS = 256 * 1024
MAX_AUDITED_CHARS = 4000
MAX_CHARS_ON_THE_LOOP = 20_000
LATE_NOTE_SECS = 120
NOT_APPROVED = {
    "denied": "{name} did not run: an owner denied it. Do not try to reach the same end in another way.",
    "expired": "{name} did not run: no owner answered in time, so it was denied.",
}
log = structlog.get_logger()


class Output(TypedDict):
    """`is_json`: the skill returned data and not text, and `text` holds all of it.

    `untrusted` and `warning` are for the prompt alone, and `files` for a direct caller alone.
    One that is `in_doubt` has failed, and yet may have had its effect on the world.
    """

    text: str
    failed: bool
    is_json: bool
    untrusted: NotRequired[bool]
    in_doubt: NotRequired[bool]
    warning: NotRequired[str]
    files: NotRequired[list[File]]


def failure(text: str) -> Output:
    return {"text": text, "failed": True, "is_json": False}


class Report(NamedTuple):
    """`error` is why the output is a failed one."""

    output: Output
    error: SkillError | None = None


@dataclass(frozen=True)
class Call:
    """`speaker` is who asked, where a group is the principal. With an `objection` it is refused.

    It is `direct` if a client made it, and not the model. `within_secs` may shorten its deadline.
    """

    principal: Principal
    speaker: str
    name: str
    arguments: str
    conversation: str | None
    id: str
    objection: str | None = None
    direct: bool = False
    within_secs: float = math.inf

    @property
    def context(self) -> SkillContext:
        name, role, agent = self.principal.name, self.principal.role, self.principal.agent
        return SkillContext(
            principal=name, role=role, agent=agent, conversation=self.conversation, call_id=self.id
        )


class Journal(Protocol):
    """What a call needs in order to outlive its process."""

    @property
    def lease(self) -> Lease: ...

    @property
    def place(self) -> str: ...

    def has_asked(self, call: Call) -> bool: ...

    async def approval(self, call: Call, stands_for: Sequence[str]) -> Verdict: ...

    async def before_effect(self) -> None: ...


class NeedsJournal(Exception):
    """The call passed the policy, and must now be made from a lane."""

    def __init__(self, *, asks: bool) -> None:
        self.asks = asks


class Toolbox:
    def __init__(
        self,
        catalogue: Catalogue,
        policy: Policy,
        watchers: Watchers,
        breakers: Breakers,
        audit: Audit,
        settings: SkillSettings,
        redact: Redactor,
        metrics: Metrics,
        late_notes: Tasks,
    ) -> None:
        self.catalogue = catalogue
        self.policy = policy
        self._watchers = watchers
        self.breakers = breakers
        self.audit = audit
        self._settings = settings
        self._redact = redact
        self._metrics = metrics
        self._late_notes = late_notes

    async def call(self, call: Call, journal: Journal | None = None) -> Output:
        """A refusal, or a fault of the skill's own, becomes a failed output."""
        return (await self.report(call, journal)).output

    async def report(self, call: Call, journal: Journal | None = None) -> Report:
        await self.catalogue.settled(call.name)
        entry = AuditEntry(
            principal=call.speaker,
            skill=await self._name_on_record(call.name),
            conversation=call.conversation,
            call_id=call.id,
            arguments=await _clean(call.arguments, self._as_audited, MAX_AUDITED_CHARS),
        )
        try:
            skill, bound = self._bind(call, journal)
            event = SkillEvent(
                skill=skill.name, effect=bound.effect, arguments=bound.arguments, context=call.context
            )
            await self._clear(call, event, journal, entry)
            report = await self._run(call, skill, bound, event, journal, entry)
        except Refused as refusal:
            report, entry.decision = Report(await self._output(refusal), refusal), refusal.decision
            entry.outcome = "refused" if entry.duration_ms is None else entry.outcome
        except SkillError as error:
            report, entry.outcome = Report(await self._output(error), error), "error"
        except Parked:
            if not (journal and child_at(journal.lease, journal.place)):
                entry.decision, entry.outcome = "asked", "not_run"
                await self.audit.note(entry)
            raise

        known_name = call.name if call.name in self.catalogue else "unknown"
        self._metrics.skill_calls.labels(known_name, entry.outcome).inc()
        log.info(
            "skill_called",
            skill=known_name,
            principal=call.principal.name,
            decision=entry.decision,
            outcome=entry.outcome,
        )
        await self._keep(partial(self.audit.note, entry))
        return report

    def may_ask(self, name: str) -> bool:
        """Whether a client's call of it can need an approval."""
        skill = self.catalogue.served(name)
        return skill is not None and self.policy.foresee(name, skill.effect).asks

    async def _name_on_record(self, name: str) -> str:
        if name in self.catalogue:
            return name
        # A caller can make up any name, and must not pass for an operator by it.
        return "(unknown) " * name.startswith(OF_AN_OPERATOR) + await _clean(name, self._redact, 64)

    def _bind(self, call: Call, journal: Journal | None) -> tuple[Skill, BoundCall]:
        if call.objection:
            raise Refused(call.objection, "blocked")
        if (skill := self.catalogue.find(call.principal, call.name)) is None:
            raise Refused(self.catalogue.explain_absence(call.principal, call.name))
        if call.direct and not self.catalogue.served(call.name):
            raise Refused(f"{call.name} is for the agent alone. Ask for it through agent_chat.")
        if len(call.arguments) > MAX_ARGUMENT_CHARS:
            raise SkillError(f"The arguments are longer than the limit of {MAX_ARGUMENT_CHARS} characters.")
        context = call.context
        if journal and isinstance(skill, TurnSkill):
            context = TurnContext(
                **vars(context), acting=call.principal, lease=journal.lease, place=journal.place
            )
        with faults_as_skill_errors(skill.name):
            return skill, skill.bind(call.arguments, context)

    async def _clear(self, call: Call, event: SkillEvent, journal: Journal | None, entry: AuditEntry) -> None:
        """Returns only if the policy, the guards and, where one is asked, an owner all let it run."""
        ruling = await self.policy.rule(call.name, event.effect, event.context)
        # An answer counts even where the settings have changed since the question.
        asks = ruling.asks or bool(journal and journal.has_asked(call))
        entry.is_action = asks or event.effect == "external"
        await self._watchers.check("before_skill", event)
        if journal is None and entry.is_action:
            raise NeedsJournal(asks=asks)
        entry.decision = ruling.name.lower()
        if journal and asks:
            entry.decision, entry.decided_by = await journal.approval(call, self._stands_for(call, ruling))
            if entry.decision in NOT_APPROVED:
                raise Refused(NOT_APPROVED[entry.decision].format(name=call.name), entry.decision)

    def _stands_for(self, call: Call, ruling: Ruling) -> list[str]:
        """What `always` would cover: this skill, in this sandbox, or nothing."""
        if ruling is not Ruling.ASK or call.direct:
            return []
        is_own = self.catalogue.is_agents_own(call.principal, call.name)
        return [call.name, f"@{call.principal.agent}"] if is_own else [call.name]

    async def _run(
        self,
        call: Call,
        skill: Skill,
        bound: BoundCall,
        event: SkillEvent,
        journal: Journal | None,
        entry: AuditEntry,
    ) -> Report:
        own_secs = skill.timeout_secs or self._settings.timeout_secs
        timeout_secs = min(own_secs, call.within_secs)
        troubled = await self.breakers.admit(skill.name, entry.call_id, timeout_secs)
        child = journal and child_at(journal.lease, journal.place)
        if not child:
            await self._watchers.tell("before_skill", event)
        # Beforehand, since a crash or a stop leaves no time for it.
        await self.audit.note(entry)
        external = bound.effect == "external"
        if journal and external:
            await journal.before_effect()

        began = time.monotonic()
        if journal and child:
            began -= (journal.lease.claim.at_ms - child.began_ms) / 1000
        ending: Ending
        fault = None
        try:
            if isinstance(skill, TurnSkill):
                returned = Returned(str(await bound.run()))
            else:
                with span("skill", skill=skill.name):
                    returned = await run_apart(skill.name, bound.run, timeout_secs, external=external)
            output, ending = await self._output(returned, with_files=call.direct), "worked"
        except SkillError as error:
            # One caller's haste must not open the breaker for all.
            was_hurried = isinstance(error, TimedOut) and timeout_secs < own_secs
            ending = "broke" if isinstance(error, SkillBroken) and not was_hurried else "unsure"
            output, fault = await self._output(error), error
        secs = time.monotonic() - began
        self._metrics.skill_seconds.labels(skill.name).observe(secs)
        entry.duration_ms, entry.outcome = round(secs * 1000), "error" if output["failed"] else "ok"
        await self._keep(partial(self.breakers.report, skill.name, entry.call_id, ending, troubled=troubled))

        event = replace(event, output=output["text"], failed=output["failed"])
        await self._watchers.tell("after_skill", event)
        try:
            await self._watchers.check("after_skill", event)
        except Refused as refusal:
            raise Refused(f"{skill.name} ran, but its result is withheld. {refusal}", "withheld") from None
        if skill.untrusted:
            output["untrusted"] = True
        return Report(output, fault)

    async def _output(self, ending: Returned | SkillError, *, with_files: bool = False) -> Output:
        text, is_json, attachments = ending if isinstance(ending, Returned) else Returned(str(ending))
        limit = self._settings.max_output_chars
        shown = await _clean(text, self._redact, limit)
        output: Output = {
            "text": shown,
            "failed": isinstance(ending, SkillError),
            "is_json": is_json and len(shown) <= limit,
        }
        if attachments and with_files:
            output["files"] = await asyncio.to_thread(pack, attachments, self._redact)
        elif attachments:
            output["text"], output["is_json"] = f"{shown}\n{describe(attachments)}".lstrip("\n"), False
        return output

    def _as_audited(self, arguments: str) -> str:
        return self._redact.sparingly(plain_json(arguments))

    async def _keep(self, write: Callable[[], Awaitable[None]]) -> None:
        """An outage of Redis must not cost the result of a call that has run."""

        async def persist() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(LATE_NOTE_SECS):
                    await outlast_outage(write)

        try:
            await write()
        except StoreUnavailable:
            self._late_notes.spawn(persist())


async def _clean(text: str, scrub: Callable[[str], str], limit: int) -> str:
    """Scrubbed first, since a cut could leave half a secret that no longer matches."""
    scrubbed = await asyncio.to_thread(scrub, text) if len(text) > MAX_CHARS_ON_THE_LOOP else scrub(text)
    return well_formed(shorten(scrubbed, limit))
