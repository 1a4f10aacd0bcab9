"""/goal. It is safe to run again after a crash."""

import re
from dataclasses import dataclass, replace

from agent_core.automation.goals import wording
from agent_core.automation.goals.goals import ID, Goals
from agent_core.automation.goals.progress import GoalStatus
from agent_core.automation.goals.record import Goal
from agent_core.automation.goals.terms import MAX_TEXT_CHARS, NewGoal
from agent_core.automation.mandate import Mandate
from agent_core.errors import Conflict, Forbidden, InvalidInput, NotFound, TooLarge
from agent_core.identity.principals import Principal, Role
from agent_core.lanes.jobs import Outcome
from agent_core.lanes.lease import Lease
from agent_core.turn.commands import done_frame
from agent_core.turn.past import is_one_off
from agent_core.turn.replying import group_of, notice

MAX_LISTED = 10
MAX_EVENTS = 30
TARGETS = "goals"
_ID = rf"(?P<id>{ID.pattern})"
# These verbs also begin goals, such as "stop smoking", so they are orders only when little else follows.
BARE_ORDER = re.compile(
    r"(?:please\s+)?(?P<verb>stop|cancel|show|status|trace|list|help)"
    rf"(?:[\s,]+(?:{_ID}|(?P<all>all)|it|that|this|the|my|goals?|now|please))*[\s.!?]*",
    re.IGNORECASE,
)
# These are always orders, or a late "answer yes" would set a goal.
WORDED_ORDER = re.compile(
    rf"(?P<verb>answer|steer)(?:[\s:]+{_ID})?(?:[\s:,]+(?P<words>.*))?", re.IGNORECASE | re.DOTALL
)
# A slip in an order must not set a goal, which costs money.
_VERB = r"(?:stop|cancel|show|status|trace|retry|resume)"
MISTYPED_ORDER = re.compile(
    rf"(?:{_VERB}\s+)?{ID.pattern}\b|(?:\w+\s+{ID.pattern}|{_VERB}(?:\s+#?[0-9]+)?)[\s.!?]*$", re.IGNORECASE
)
QUOTED = re.compile(r'["“„«]([^"“”«»]+)["”“»]')
IN_QUOTES = "To start a goal with those words, put them in quotes."


@dataclass(frozen=True)
class GoalCommand:
    goals: Goals

    async def __call__(self, lease: Lease, speaker: Principal) -> Outcome:
        try:
            text = await Asking(self.goals, lease, speaker).answer()
        except (Conflict, Forbidden, InvalidInput, NotFound, TooLarge) as error:
            text = error.message
        return Outcome(done_frame(text), then=notice(lease.job.payload, speaker, text))


class Asking:
    def __init__(self, goals: Goals, lease: Lease, speaker: Principal) -> None:
        self._goals = goals
        self._lease = lease
        self._speaker = speaker
        self._whose = group_of(lease.job.payload) or speaker.name

    async def answer(self) -> str:
        payload = self._lease.job.payload
        if "hook" in payload or "origin" in payload:
            raise Forbidden("Only a person's own message can set or change a goal.")
        text = "".join(payload["text"].split(maxsplit=1)[1:]).strip()
        if len(text) > MAX_TEXT_CHARS:
            raise TooLarge(f"A goal, or a message to one, has at most {MAX_TEXT_CHARS} characters.")
        if order := WORDED_ORDER.fullmatch(text):
            return await self._say(order["verb"].lower(), order["id"], order["words"])
        if order := BARE_ORDER.fullmatch(text or "list"):
            verb = order["verb"].lower()
            if verb in ("stop", "cancel"):
                return await self._stop(order["id"], every=bool(order["all"]))
            if order["id"] and verb == "status":
                return wording.standing(await self._goals.find(self._whose, order["id"]))
            if order["id"] or (verb in ("show", "trace") and not order["all"]):
                return await self._show(order["id"])
            return wording.USAGE if verb == "help" else await self._list()
        if MISTYPED_ORDER.match(text):
            return f"That seems to be about a goal that you have. {IN_QUOTES}\n{wording.USAGE}"
        quoted = QUOTED.fullmatch(text)
        return await self._start((quoted and quoted[1].strip()) or text)

    async def _start(self, text: str) -> str:
        job = self._lease.job
        mandate = Mandate.of(replace(self._speaker, name=self._whose), job)
        session = job.lane if job.payload["streamed"] and not is_one_off(job.payload) else None
        goal, _ = await self._goals.start(
            mandate, NewGoal(text=text), key=job.id, model=self._lease.claim.model, session=session
        )
        report = "I will tell you how it ends." if mandate.chat else "/goal show has its progress."
        return f"Started a new goal, {goal.id}. {report} To stop it: /goal stop {goal.id}"

    async def _list(self) -> str:
        goals = sorted(await self._goals.all(self._whose), key=lambda goal: not goal.is_active)
        shown = goals[: max(MAX_LISTED, sum(goal.is_active for goal in goals))]
        return "\n".join([*(map(wording.headline, shown) if goals else ["No goals yet."]), "", wording.USAGE])

    async def _show(self, goal_id: str | None) -> str:
        if not goal_id:
            if not (goals := await self._goals.all(self._whose)):
                return await self._list()
            goal_id = next((goal for goal in goals if goal.is_active), goals[0]).id
        goal = await self._goals.find(self._whose, goal_id)
        return wording.account(goal, await self._goals.spent(goal), MAX_EVENTS)

    async def _say(self, verb: str, goal_id: str | None, words: str | None) -> str:
        if not words:
            raise InvalidInput(f"Add your words, as in /goal {verb} use the blue one.")
        [goal] = await self._targets(verb, goal_id)
        job = self._lease.job
        await self._goals.say(goal, words, key=job.id, chat=job.payload.get("reply"))
        return f"Goal {goal.id} goes on with that."

    async def _stop(self, goal_id: str | None, *, every: bool) -> str:
        lines = []
        for goal in await self._targets("stop", goal_id, every=every):
            stopped = (await self._goals.stop(goal)).status in (GoalStatus.STOPPING, GoalStatus.STOPPED)
            lines.append(f"Stopped goal {goal.id}." if stopped else f"Goal {goal.id} had ended already.")
        return "\n".join(lines)

    async def _targets(self, verb: str, goal_id: str | None, *, every: bool = False) -> list[Goal]:
        """They are journalled, since a successor that chose again might choose others."""
        if chosen := self._lease.journal.get(TARGETS):
            return [await self._goals.find(self._whose, each) for each in chosen["ids"]]
        if goal_id:
            goals = [await self._goals.find(self._whose, goal_id)]
        else:
            goals = [goal for goal in await self._goals.all(self._whose) if goal.is_active]
            if verb == "answer":
                goals = [goal for goal in goals if goal.status is GoalStatus.ASKING]
        if not goals:
            lack = "No goal is waiting for an answer." if verb == "answer" else "No goal is running."
            raise NotFound(lack if verb == "stop" else f"{lack} {IN_QUOTES}")
        own = [goal for goal in goals if goal.job.owner == self._speaker.name]
        goals = own or (goals if self._speaker.role is Role.OWNER else [])
        if not goals:
            raise Forbidden(f"Only the person who set that goal, or an owner, can {verb} it.")
        if len(goals) > 1 and not every:
            which = f"Which one? Put its id after the word, as in /goal {verb} {goals[0].id}"
            raise InvalidInput("\n".join([which, *map(wording.headline, goals)]))
        await self._lease.record({TARGETS: {"ids": [goal.id for goal in goals]}})
        return goals
