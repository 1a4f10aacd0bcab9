"""The one service behind /goal, `laneway goal` and /v1/goals. A goal is a job in a lane of its own."""

import asyncio
import re
import secrets
from dataclasses import asdict, replace

import orjson

from agent_core.automation.goals.record import Goal, GoalDetail, id_of
from agent_core.automation.goals.settings import GoalSettings
from agent_core.automation.goals.terms import MAX_TEXT_CHARS, Limits, NewGoal
from agent_core.automation.holders import Holders, Newest
from agent_core.automation.mandate import Mandate, Origin
from agent_core.errors import Conflict, Forbidden, InvalidInput, KeyReused, LanewayError, NotFound, TooLarge
from agent_core.lanes.jobs import DEFAULT_POOL, Dedupe, Job, NewJob, pair_up
from agent_core.lanes.lanes import Lanes
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.lanes.shards import Shards, beside
from agent_core.lanes.specs import seen_name, spec_of
from agent_core.models.accounts import of_turn
from agent_core.models.ledger import Ledger
from agent_core.models.spent import Spent
from agent_core.safety.redaction import Redactor
from agent_core.store.keys import Key, address
from agent_core.store.scripts import Script
from agent_core.text import Json, to_json, well_formed

KIND = "goal"
ID = re.compile(r"g([0-9]{1,9})", re.IGNORECASE)
MAX_KEPT = 50
# A prompt has all of them word for word.
MAX_SAID, MAX_SAID_CHARS = 50, 2 * MAX_TEXT_CHARS
REPEAT_SECS = DAY_SECS
QUEUE = "agent_core.lanes:queue"
START = Script(
    __package__, "start", *(f"agent_core.lanes:{name}" for name in ("frames", "queue", "ending", "starting"))
)
READ = Script(__package__, "read")
SAY = Script(__package__, "say", QUEUE, "inbox")
HEAR = Script(__package__, "hear", QUEUE, "inbox")


class Goals:
    """Goals are listed under the principal that they act as, which in a group is the group."""

    def __init__(
        self,
        shards: Shards,
        lanes: Lanes,
        ledger: Ledger,
        redact: Redactor,
        settings: GoalSettings,
        approval_timeout_secs: int,
        pool: str = DEFAULT_POOL,
    ) -> None:
        self._shards = shards
        self._holders = Holders(shards.store)
        self._lanes = lanes
        self._ledger = ledger
        self._redact = redact
        self._settings = settings
        self._pool = pool
        self._retention_secs = settings.retention_days * DAY_SECS
        longest_silence = settings.max_secs + settings.answer_timeout_secs + approval_timeout_secs
        # For what must last as long as a goal's record, and is renewed only while the goal works.
        self.outlasting_secs = self._retention_secs + round(longest_silence)

    async def start(
        self,
        mandate: Mandate,
        goal: NewGoal,
        *,
        key: str | None = None,
        model: str | None = None,
        session: str | None = None,
        refusal: LanewayError | None = None,
    ) -> tuple[Goal, bool]:
        """The goal, and whether it is new. `refusal` is raised unless `key` has started it already.

        `session` is the lane of a conversation that is no chat, and in which somebody listens.
        """
        most, principal = self._settings.max_active, mandate.acts_as
        if not most:
            raise Forbidden("The operator has turned goals off.", code="goals_off")
        payload = mandate.payload(Origin.GOAL) | {
            "goal": self._clean(goal.text),
            "skills": goal.skills,
            "limits": asdict(Limits.of(goal, self._settings)),
            "model": model,
            "session": session,
        }
        key = key or secrets.token_hex(12)
        lane = beside(_root(principal), seen_name(principal, key))
        dedupe = Dedupe(key, goal.model_dump_json(), REPEAT_SECS)
        if not refusal:
            await self._holders.note(Key.GOALS, principal)
        verdict, number = await self._shards.run(
            START,
            self._shards.of_lane(lane),
            replicated=True,
            principal=principal,
            new=spec_of(
                NewJob(lane, KIND, mandate.job_owner, payload, dedupe, pool=self._pool), self._shards
            ),
            join_only=refusal is not None,
            max_active=most,
            max_kept=MAX_KEPT,
            keep_secs=self._retention_secs,
            index_secs=self.outlasting_secs,
        )
        if refusal and verdict == "refused":
            raise refusal
        if verdict == "conflict":
            raise KeyReused("This idempotency key was first used with a different goal.")
        if verdict == "many":
            raise Conflict(
                f"The limit of {most} goals at a time is reached. Stop one.", code="too_many_goals"
            )
        return await self.find(principal, id_of(number)), verdict == "new"

    async def all(self, principal: str) -> list[Goal]:
        """Newest first. For the trace of an active one, `find` it."""
        return await self._read(principal, None)

    async def newest(self, limit: int, principal: str | None) -> Newest[tuple[Goal, Spent]]:
        """Everyone's, unless a `principal` is named."""
        found = await self._holders.newest(
            Key.GOALS, self.all, lambda goal: goal.job.accepted_at_ms, limit, principal
        )
        spent = await asyncio.gather(*map(self.spent, found.rows))
        return Newest(list(zip(found.rows, spent, strict=True)), found.more)

    async def find(self, principal: str, goal_id: str) -> Goal:
        if (match := ID.fullmatch(goal_id)) and (found := await self._read(principal, int(match[1]))):
            return found[0]
        raise NotFound("There is no goal with that id. It may have expired.")

    async def spent(self, goal: Goal) -> Spent:
        return await self._ledger.total(of_turn(goal.job.id))

    async def detail(self, goal: Goal) -> GoalDetail:
        limits, spent = Limits(**goal.job.payload["limits"]), await self.spent(goal)
        return GoalDetail(**dict(goal.summary()), limits=limits, spent=spent.shown(), trace=goal.trace)

    async def export(self, principal: str) -> list[Json]:
        whole = [
            each for goal in await self.all(principal) for each in await self._read(principal, goal.number)
        ]
        return [(await self.detail(goal)).model_dump(mode="json") for goal in whole]

    async def say(self, goal: Goal, text: str, *, key: str | None = None, chat: Json | None = None) -> None:
        """It answers the goal's question, or else steers it. `chat` is the Reply to where it was said."""
        if len(text) > MAX_TEXT_CHARS:
            raise TooLarge(f"A message to a goal has at most {MAX_TEXT_CHARS} characters.")
        if not (text := self._clean(text.strip())):
            raise InvalidInput("The message is empty.", code="empty_content")
        verdict = await self._shards.run(
            SAY,
            self._shards.of_lane(goal.job.lane),
            replicated=True,
            job=goal.job.id,
            once=seen_name(goal.job.id, key or secrets.token_hex(12)),
            once_secs=REPEAT_SECS,
            said=to_json({"text": text, "chat": chat, "rounds_seen": goal.rounds_traced}),
            chars=len(text),
            most=MAX_SAID,
            most_chars=MAX_SAID_CHARS,
        )
        if verdict == "ended":
            raise Conflict(f"Goal {goal.id} has ended.", code="goal_ended")
        if verdict == "full":
            limit = f"{MAX_SAID} messages, of {MAX_SAID_CHARS} characters in all"
            raise Conflict(f"A goal takes {limit}. Say less, or start a new one.", code="goal_inbox_full")

    async def stop(self, goal: Goal) -> Goal:
        """One that has ended stays as it is."""
        await self._lanes.stop(goal.job.lane, goal.job.id)
        return replace(goal, job=await self._lanes.find(goal.job.id) or goal.job)

    async def hear(self, lease: Lease, heard: int, *, closing: bool) -> Json | None:
        """For a goal's holder: the next that the person has said. With none, `closing` refuses any more."""
        job = lease.job
        said = await self._shards.run(
            HEAR,
            self._shards.of_lane(job.lane),
            lane=job.lane,
            job=job.id,
            fence=lease.claim.fence,
            heard=heard,
            closing=closing,
            principal=Mandate.in_job(job).acts_as,
            index_secs=self.outlasting_secs,
        )
        return orjson.loads(said) if said else None

    async def _read(self, principal: str, number: int | None) -> list[Goal]:
        slot = self._shards.of_lane(_root(principal))
        found = await self._shards.run(READ, slot, principal=principal, number=number)
        return [
            Goal(
                its_number,
                Job.parse(job_id, pair_up(fields)),
                {name: orjson.loads(entry) for name, entry in pair_up(journal).items()},
            )
            for its_number, job_id, fields, journal in found
        ]

    def _clean(self, text: str) -> str:
        return self._redact(well_formed(text))


def _root(principal: str) -> str:
    return address("goal", principal)
