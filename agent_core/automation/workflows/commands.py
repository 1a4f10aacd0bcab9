"""/run: list the workflows, start one, and see or cancel one's runs."""

import asyncio
from dataclasses import replace

from agent_core.automation.mandate import Mandate
from agent_core.automation.workflows import chat_words
from agent_core.automation.workflows.definition import SKILL_PREFIX, Workflow
from agent_core.automation.workflows.runs import NoSuchRun
from agent_core.automation.workflows.service import Trigger, Workflows
from agent_core.automation.workflows.tools import REFUSALS
from agent_core.automation.workflows.typed_input import plain_name, typed_input
from agent_core.automation.zones import Zones
from agent_core.chats.replies import Button
from agent_core.errors import Conflict, InvalidInput
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Job, Outcome
from agent_core.lanes.lease import Lease
from agent_core.lanes.shards import JOB_ID
from agent_core.text import Json
from agent_core.turn.accounts import Answer
from agent_core.turn.commands import done_frame
from agent_core.turn.replying import group_of, notice

SHOWN_RUNS = 10
MIN_ID_CHARS = 6


class RunCommand:
    def __init__(self, workflows: Workflows, zones: Zones) -> None:
        self._zones = zones
        self._workflows = workflows
        self._runs = workflows.runs

    async def obey(self, lease: Lease, speaker: Principal) -> Outcome:
        job = lease.job
        try:
            answer = await self._answer(job, replace(speaker, name=group_of(job.payload) or speaker.name))
        except (*REFUSALS, Conflict) as error:
            answer = Answer(error.message)
        return Outcome(done_frame(answer.text), then=notice(job.payload, speaker, *answer))

    async def _answer(self, job: Job, acting: Principal) -> Answer:
        _, first, rest = [*job.payload["text"].split(maxsplit=2), "", ""][:3]
        word, rest = first.casefold().rstrip(":,."), rest.strip()
        match word:
            case "help" if rest:
                return Answer(chat_words.manual(await self._workflow(acting, rest)))
            case "" | "list" | "help":
                return Answer(chat_words.menu(await self._workflows.usable_by(acting)))
            case "status" if rest:
                return Answer(chat_words.report(await self._run_named(job, rest)))
            case "status" | "runs":
                return Answer(await self._history(acting, await self._own_runs(job, rest)))
            case "cancel":
                return Answer(await self._cancel(job, acting, rest))
        return await self._start(job, acting, await self._workflow(acting, word), rest)

    async def _workflow(self, acting: Principal, typed: str) -> Workflow:
        usable = await self._workflows.usable_by(acting)
        spellings = (plain_name(typed), plain_name(typed).removeprefix(SKILL_PREFIX))
        alike = [each for each in usable if plain_name(each.name) in spellings]
        return alike[0] if len(alike) == 1 else await self._workflows.find(acting, typed.casefold())

    async def _start(self, job: Job, acting: Principal, workflow: Workflow, typed: str) -> Answer:
        mandate = Mandate.of(acting, job)
        if job.payload.get("streamed") and not mandate.chat:
            mandate = replace(mandate, source=mandate.source | {"session": job.lane})
        try:
            given = await asyncio.to_thread(typed_input, typed, workflow.input)
            receipt = await self._workflows.start(
                acting,
                workflow.name,
                given,
                trigger=Trigger.CHAT,
                mandate=mandate,
                key=job.id,
                redelivered=True,
            )
        except InvalidInput as error:
            return Answer(f"Nothing was started. {error.message}\n\n{chat_words.manual(workflow)}")
        started, status = f"Started {workflow.name} as run {receipt.job_id}.", f"/run status {receipt.job_id}"
        if mandate.chat:
            buttons = [Button("Status", status), Button("Cancel", f"/run cancel {receipt.job_id}")]
            return Answer(f"{started} Its result will come here.", buttons)
        return Answer(f"{started} `{status}` shows how it stands, and then its result.")

    async def _history(self, acting: Principal, runs: list[Json]) -> str:
        return chat_words.history(runs[:SHOWN_RUNS], await self._zones.of(acting.name))

    async def _cancel(self, job: Job, acting: Principal, typed: str) -> str:
        runs = await self._own_runs(job, typed)
        going = [run for run in runs if not run["ended_at"] and not run["error"]]
        if len(going) > 1:
            return f"Say which, with /run cancel ID:\n{await self._history(acting, going)}"
        if not going:
            return "No such run of yours is going." if typed else "None of your runs is going."
        await self._runs.cancel(job.owner, going[0]["id"])
        return f"Cancelled {going[0]['workflow']}, run {going[0]['id']}. What it has done stays done."

    async def _run_named(self, job: Job, typed: str) -> Json:
        """Of a workflow's runs, the latest."""
        if not JOB_ID.fullmatch(typed) or len(typed) < len(job.id):
            typed = next((run["id"] for run in await self._own_runs(job, typed)), "")
        if not _is_shown(run := await self._runs.get(job.owner, typed), job):
            raise NoSuchRun
        return run

    async def _own_runs(self, job: Job, typed: str) -> list[Json]:
        """`typed` is nothing, a workflow's name, or the start of an id."""
        wanted = plain_name(typed)
        return [
            run
            for run in await self._runs.latest(job.owner, limit=None)
            if _is_shown(run, job)
            and (
                wanted in ("", plain_name(run["workflow"]))
                or (len(wanted) >= MIN_ID_CHARS and run["id"].startswith(wanted))
            )
        ]


def _is_shown(run: Json, job: Job) -> bool:
    """A group sees only the runs that were started in it."""
    return group_of(job.payload) in (None, run["acts_as"])
