"""A turn as a lane's job: from the message and the history to one commit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from agent_core.approvals.asking import Asker
from agent_core.chats.replies import Reply
from agent_core.errors import LanewayError
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Outcome, last_frame_for
from agent_core.lanes.lease import Lease
from agent_core.media.store import MediaStore
from agent_core.media.view import MediaView
from agent_core.models.bill import Bill
from agent_core.models.chain import Chain
from agent_core.persona.prompt import Persona
from agent_core.providers.protocol import ProviderError
from agent_core.safety.redaction import Redactor
from agent_core.sessions.history import History, SessionSettings
from agent_core.sessions.transcript import Entry
from agent_core.skills.hooks import TurnEvent
from agent_core.skills.journalled import close_unanswered, has_acted
from agent_core.skills.toolbox import Toolbox
from agent_core.skills.watchers import Watchers
from agent_core.store.store import outlast_outage
from agent_core.text import Json, well_formed
from agent_core.turn.chat import NoProvider
from agent_core.turn.commands import Command, done_frame, parse_command, reply_to
from agent_core.turn.compaction import Compaction, progress_to_keep
from agent_core.turn.companion import Companion
from agent_core.turn.doorway import Doorway, has_passed
from agent_core.turn.entries import entries_so_far
from agent_core.turn.guardrails import Guardrails
from agent_core.turn.past import callers_briefings, history_of, is_one_off
from agent_core.turn.queued_commands import QueuedCommands
from agent_core.turn.recording import recorded
from agent_core.turn.remembering import Remembering
from agent_core.turn.replying import final_reply, is_in_group, notice
from agent_core.turn.routing import Router
from agent_core.turn.settings import AgentSettings
from agent_core.turn.skill_calls import SkillCalls
from agent_core.turn.staffing import Staffing, payer_of
from agent_core.turn.summaries import Summariser
from agent_core.turn.tool_loop import ToolLoop


class TurnHandler:
    def __init__(
        self,
        staffing: Staffing,
        router: Router,
        toolbox: Toolbox,
        asker: Asker,
        watchers: Watchers,
        agent: AgentSettings,
        sessions: SessionSettings,
        media: MediaStore,
        commands: QueuedCommands,
        summariser: Callable[[Chain], Summariser],
        remembering: Remembering,
        persona: Persona,
        redact: Redactor,
    ) -> None:
        # For each signed hook, the skills that its turns get.
        self.listed_skills: Mapping[str, frozenset[str]] = {}
        self._staffing = staffing
        self._router = router
        self._asker = asker
        self._watchers = watchers
        self._toolbox = toolbox
        self._agent = agent
        self._sessions = sessions
        self._media = media
        self._commands = commands
        self._summariser = summariser
        self.remembering = remembering
        self._persona = persona
        self._redact = redact

    async def run(self, lease: Lease, owner: Principal, companion: Companion | None = None) -> Outcome:
        """Skills act with the role of `owner`, and on its data."""
        command = parse_command(lease.job.payload["text"])
        if command and command is not Command.COMPACT:
            return self.remembering.after_command(lease, await self._commands.obey(command, lease, owner))
        staffing = self._staffing
        if staffing.roster.default is None:
            raise NoProvider
        bill, choice = (
            staffing.bill(payer_of(lease)),
            staffing.choices.standing(lease.claim.model, owner.role),
        )
        usual = staffing.providers_for(self._router.agents.default, choice)
        if command:
            return await self._compact(lease, owner, usual, bill)
        has_run_before = lease.job.attempts > 1 or bool(lease.journal)
        if lease.job.attempts > 1:
            await lease.reset_text()
        if hook := lease.job.payload.get("hook"):
            owner = replace(owner, only=self.listed_skills.get(hook, frozenset()))
        history = history_of(lease, self._sessions)
        event = partial(
            TurnEvent,
            principal=owner.name,
            role=owner.role,
            conversation=lease.job.lane,
            turn_id=lease.job.id,
        )
        doorway = Doorway(lease, self._watchers, event, self._redact)
        # Routing may show the message to a model.
        await doorway.check_first()
        agent = await self._router.assign(lease, history, staffing.for_chores(usual, bill, lease).step)
        providers = staffing.providers_for(agent, choice)
        if tier := lease.job.payload.get("tier"):
            providers = [*dict.fromkeys([*staffing.roster.lineup.of_tier(tier), *providers])]
        owner = agent.acting_for(owner)
        calls = SkillCalls(lease, owner, self._toolbox, self._asker, Guardrails(self._agent), self._redact)
        media = MediaView(self._media, with_photos=staffing.roster[providers[0]].takes_photos)
        in_private = not hook and not is_in_group(lease.job.payload)

        is_bare = "bare" in lease.job.payload

        async def recall(message: str) -> str:
            return (
                ""
                if is_bare
                else await self.remembering.recalled(owner, lease.claim.session, history, message)
            )

        async def briefings() -> list[str]:
            documents = [] if is_bare else await self._persona.briefings(owner.name if in_private else None)
            return [*documents, *agent.briefings, *callers_briefings(lease.job.payload)]

        answer = await ToolLoop(
            lease,
            owner,
            history,
            self._compaction(lease, owner, history, providers, bill),
            staffing.for_answers(providers, bill, lease),
            calls,
            self._agent,
            media,
            companion or Companion(),
            doorway.let_in,
            recall,
            briefings,
        ).run()
        entries = [*entries_so_far(lease), answer]
        await self._watchers.tell("after_turn", event(message=entries[0]["text"], response=answer["text"]))
        spent = await outlast_outage(bill.in_all) if has_run_before else bill.spent
        result = done_frame(answer["text"], answer.get("model"), answer.get("provider"), spent)
        result["agent"] = agent.name
        if answer.get("truncated"):
            result["truncated"] = True
        return self._outcome(lease, history, entries, result)

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        result = last_frame_for(reason)
        if parse_command(lease.job.payload["text"]):
            return Outcome(result, then=final_reply(lease, result))
        if reason.retry_after:
            result["retry_after"] = reason.retry_after
        if has_acted(lease):
            result["acted"] = True
        cause = well_formed(self._redact(reason.detail)) if isinstance(reason, ProviderError) else None
        history = history_of(lease, self._sessions)
        history.resume(progress_to_keep(lease, reason))
        close_unanswered(lease)
        entries = entries_so_far(lease)
        unchecked = entries[-1]["role"] == "user" and not has_passed(lease, entries[-1]["text"])
        if unchecked and self._watchers.guard_turns:
            del entries[-1]
        return replace(self._outcome(lease, history, entries, result), cause=cause)

    def _outcome(self, lease: Lease, history: History, entries: list[Entry], result: Json) -> Outcome:
        if is_one_off(lease.job.payload):
            return Outcome(result)
        append = recorded(lease, history, entries, result, self._redact)
        then = [*final_reply(lease, result), *self.remembering.after(lease.job, append)]
        return Outcome(result, append=append, then=then)

    async def _compact(self, lease: Lease, speaker: Principal, providers: list[str], bill: Bill) -> Outcome:
        payload, owner = lease.job.payload, speaker
        if is_in_group(payload):
            owner = replace(speaker, name=Reply.parse(payload["reply"]).to.group_principal)
        history = history_of(lease, self._sessions)
        compaction = self._compaction(lease, owner, history, providers, bill)
        text = reply_to(payload["text"], await compaction.on_request())
        result = done_frame(text, spent=bill.spent)
        append = recorded(lease, history, [], result, self._redact) if history.summarised else None
        return Outcome(result, append=append, then=notice(payload, speaker, text))

    def _compaction(
        self, lease: Lease, owner: Principal, history: History, providers: list[str], bill: Bill
    ) -> Compaction:
        summariser = self._summariser(self._staffing.for_chores(providers, bill, lease))
        return Compaction(lease, owner, history, self._staffing.roster[providers[0]].window, summariser)
