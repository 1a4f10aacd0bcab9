"""A skill called by a client and not by the model. One that acts or asks runs in a lane of its own."""

import hashlib
import json
import secrets
from contextlib import suppress
from typing import cast

import orjson

from agent_core.approvals.asking import Asker
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Dedupe, NewJob, Outcome, Status, last_frame_for
from agent_core.lanes.lanes import Lanes, Receipt
from agent_core.lanes.lease import Lease
from agent_core.lanes.worker import Submission, Worker
from agent_core.skills.files import File
from agent_core.skills.journalled import JournalledCall, journalled_output
from agent_core.skills.toolbox import Call, NeedsJournal, Output, Toolbox, failure
from agent_core.store.keys import Key, address, memory_slot
from agent_core.store.store import Store
from agent_core.text import Json, to_json

KIND = "skill_call"
LANES = "call"
UNCOLLECTED = "uncollected"
# How long a result waits for a caller who was told to come back.
COLLECT_SECS = 600


class SkillCallHandler:
    def __init__(self, toolbox: Toolbox, asker: Asker, store: Store) -> None:
        self._toolbox = toolbox
        self._asker = asker
        self._store = store

    async def run(self, lease: Lease, owner: Principal) -> Outcome:
        name, arguments, call_id = (lease.job.payload[field] for field in ("name", "arguments", "call_id"))
        if (output := journalled_output(lease, "0")) is None:
            journal = JournalledCall(lease, "0", self._asker)
            call = Call(owner, owner.name, name, arguments, None, call_id, direct=True)
            output = await journal.make(self._toolbox, call)
            if files := output.get("files"):
                output["files"] = await self._set_aside(files, owner, lease.job.id)
            await journal.record(output)
        return Outcome({"type": "done", "full_response": output["text"], "output": output})

    def cut_short(self, lease: Lease, reason: LanewayError) -> Outcome:
        return Outcome(last_frame_for(reason))

    async def _set_aside(self, files: list[File], owner: Principal, job_id: str) -> list[File]:
        """A job's result is copied to its frames and kept for long, so it holds only their outlines."""
        with suppress(StoreUnavailable):
            key, packed = _files_key(owner, job_id), to_json(files)
            await self._store.call(lambda client: client.set(key, packed, ex=COLLECT_SECS))
        return [File(media_type=file["media_type"], size=file["size"]) for file in files]


class DirectCalls:
    def __init__(
        self, toolbox: Toolbox, worker: Worker, lanes: Lanes, store: Store, approval_timeout_secs: int
    ) -> None:
        self._toolbox = toolbox
        self._worker = worker
        self._lanes = lanes
        self._store = store
        self._dedupe = Dedupe(UNCOLLECTED, None, approval_timeout_secs + COLLECT_SECS)

    async def start(
        self,
        principal: Principal,
        name: str,
        arguments: Json,
        *,
        asks_its_user: bool = False,
        refusal: LanewayError | None = None,
    ) -> Output | Submission:
        """A call that needs an approval joins an equal one whose result nobody has collected yet.

        `refusal` is raised unless it does.
        """
        text = json.dumps(arguments, ensure_ascii=False)
        call = Call(principal, principal.name, name, text, None, secrets.token_hex(12), direct=True)

        def job(*, asks: bool) -> NewJob:
            lane = address(LANES, principal.name, fingerprint(name, arguments) if asks else call.id)
            payload = {"name": name, "arguments": text, "call_id": call.id}
            flags = {"by_program": True, "asks_its_user": asks_its_user}
            return NewJob(lane, KIND, principal, payload | flags, self._dedupe if asks else None)

        # Before the policy, since coming back for a result is no new action.
        if self._toolbox.may_ask(name) and (twin := await self._twin_of(job(asks=True))):
            return twin
        if refusal:
            raise refusal
        # The policy comes before the store, so that the hourly limit also bounds these lanes.
        try:
            return await self._toolbox.call(call)
        except NeedsJournal as need:
            return await self._worker.submit(job(asks=need.asks))

    async def collect(self, principal: Principal, receipt: Receipt, result: Json) -> Output:
        """The output in the job's `result`. An equal call after this is a new call."""
        output = cast(Output, result.get("output")) or failure(result.get("message", "The call was stopped."))
        with suppress(StoreUnavailable):
            await self._lanes.forget(receipt.lane, UNCOLLECTED, receipt.job_id)
            key = _files_key(principal, receipt.job_id)
            if "files" in output and (files := await self._store.call(lambda client: client.get(key))):
                return {**output, "files": orjson.loads(files)}
        return output

    async def _twin_of(self, job: NewJob) -> Submission | None:
        if (submission := await self._worker.join(job)) is None:
            return None
        twin = submission.receipt
        if twin.status is Status.DONE and not twin.result:
            # Its record has expired before its key.
            await self._lanes.forget(job.lane, UNCOLLECTED, twin.job_id)
            return None
        return submission


def is_call(receipt: Receipt) -> bool:
    return receipt.lane.startswith(f"{LANES}:")


def fingerprint(name: str, arguments: Json) -> str:
    return hashlib.sha256(json.dumps([name, arguments], sort_keys=True).encode()).hexdigest()[:32]


def _files_key(principal: Principal, job_id: str) -> str:
    return memory_slot(principal.name).key(Key.ATTACHED, job_id)
