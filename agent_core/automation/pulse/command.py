"""/pulse"""

import re
from dataclasses import dataclass

from agent_core.automation.mandate import Mandate
from agent_core.automation.pulse.pulse import ALWAYS, Pulse
from agent_core.errors import Conflict, InvalidInput, NotFound
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Job, Outcome
from agent_core.lanes.lease import Lease
from agent_core.turn.commands import done_frame
from agent_core.turn.replying import is_in_group, notice

USAGE = (
    "Send /pulse on, off, run or status. After `on` you may give an interval and active hours, "
    "as in: /pulse on 1h 07:00-23:00"
)
MAX_CHARS = 200
HOURS = re.compile(rf"(?:^| )({ALWAYS}|[\d:]+ ?(?:[ap]m)? ?- ?[\d:]+ ?(?:[ap]m)?)(?= |$)")


@dataclass(frozen=True)
class PulseCommand:
    pulse: Pulse

    async def __call__(self, lease: Lease, speaker: Principal) -> Outcome:
        try:
            text = await self._answer(lease.job, speaker)
        except (InvalidInput, NotFound, Conflict) as error:
            text = error.message
        return Outcome(done_frame(text), then=notice(lease.job.payload, speaker, text))

    async def _answer(self, job: Job, speaker: Principal) -> str:
        if "hook" in job.payload:
            return "A hook's event cannot send /pulse."
        if is_in_group(job.payload):
            return "A checklist is one person's own. Send /pulse in a private chat."
        if len(job.payload["text"]) > MAX_CHARS:
            return USAGE
        match job.payload["text"].lower().split()[1:]:
            case [] | ["status"]:
                return str(await self.pulse.status(speaker.name))
            case ["on", *words]:
                said = " ".join(words)
                every, hours = HOURS.sub("", said, 1).strip(), HOURS.search(said)
                mandate = Mandate.of(speaker, job)
                return str(await self.pulse.turn_on(mandate, every or None, hours[1] if hours else None))
            case ["off"]:
                return str(await self.pulse.turn_off(speaker.name))
            case ["run"]:
                await self.pulse.run(speaker.name)
                return "Checking now. You will hear only if there is something new; /pulse shows how it went."
        return USAGE
