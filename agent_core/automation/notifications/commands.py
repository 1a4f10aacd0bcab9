"""/dnd and /timezone. In a group they are the group's. Each is safe to run again after a crash."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import time
from zoneinfo import ZoneInfo

from agent_core.automation.clocks import next_showing, on_the_wall
from agent_core.automation.notifications.phrases import MAX_SPELL_DAYS, end_in, secs_in, tidied, windows_in
from agent_core.automation.notifications.quiet import FOR_GOOD
from agent_core.automation.notifications.service import Notifications
from agent_core.automation.schedules.phrases import moment_in
from agent_core.automation.zones import zone_meant
from agent_core.errors import InvalidInput
from agent_core.identity.principals import Principal
from agent_core.lanes.jobs import Outcome
from agent_core.lanes.lease import Lease
from agent_core.lanes.settings import DAY_SECS
from agent_core.turn.commands import done_frame
from agent_core.turn.replying import group_of, notice

MAX_TYPED_CHARS = 200
CLEAR = ("clear", "off", "stop", "cancel")
INDEFINITE = ("indefinite", "indefinitely", "on", "forever")
USAGE = """\
/dnd set 22:00-07:00: quiet at those times each day. Put commas between several.
/dnd 2h, /dnd until 7am or /dnd until monday 9am: quiet once.
/dnd indefinite: quiet until you clear it.
/dnd clear: end all of that, and get what is held.
/dnd status: show how it stands."""
NEVER_HELD = "Replies to your own messages and approval requests still come."
NO_ZONE = "You have not chosen a time zone. Send /timezone with yours, such as /timezone Europe/Berlin."


class Commands:
    def __init__(self, notifications: Notifications) -> None:
        self._notifications = notifications
        self._preferences = notifications.preferences

    async def dnd(self, lease: Lease, caller: Principal) -> Outcome:
        return await _answer(lease, caller, self._dnd)

    async def timezone(self, lease: Lease, caller: Principal) -> Outcome:
        return await _answer(lease, caller, self._timezone)

    async def _dnd(self, lease: Lease, whose: str, typed: str) -> str:
        words = tidied(typed).removeprefix("set ")
        if words in CLEAR:
            count = await self._notifications.count_held(whose)
            await self._preferences.set_quiet(whose, windows=[], spell_until=0)
            return "Do not disturb is off." + (f" Sending {_held(count)}." if count else "")
        if words not in ("", "status"):
            await self._set(whose, words, lease.job.accepted_at_ms)
        return await self._status(whose, lease.claim.at_ms)

    async def _set(self, whose: str, words: str, asked_at: int) -> None:
        quiet, windows, until = await self._preferences.quiet_hours(whose), None, None
        if words in INDEFINITE:
            until = FOR_GOOD
        elif secs := secs_in(words):
            until = asked_at + round(secs * 1000)
        elif (minute := end_in(words)) is not None:
            until = next_showing(time(*divmod(minute, 60)), asked_at, quiet.zone)
        elif words.startswith("until "):
            until = _end_on_a_day(words.removeprefix("until "), quiet.zone, asked_at)
        elif windows := windows_in(words):
            # They would mean nothing beside a spell with no end.
            until = 0 if quiet.spell_until == FOR_GOOD else None
        else:
            raise InvalidInput(f"I did not understand that, and changed nothing.\n{USAGE}")
        await self._preferences.set_quiet(whose, windows=windows, spell_until=until)

    async def _status(self, whose: str, now: int) -> str:
        quiet = await self._preferences.quiet_hours(whose)
        until = quiet.end(now)
        if not (until or quiet.windows):
            return f"Do not disturb is off.\n{USAGE}"
        lines = [
            f"It is quiet {until_in_words(until, now, quiet.zone)}." if until else "It is not quiet now."
        ]
        if quiet.windows:
            lines.append(f"Quiet each day: {', '.join(map(str, quiet.windows))} ({quiet.zone.key}).")
        if count := await self._notifications.count_held(whose):
            lines.append(f"{'Keeping' if until else 'Sending'} {_held(count)}.")
        lines.append(NEVER_HELD)
        if until != FOR_GOOD and not await self._preferences.zones.chosen_by(whose):
            lines.append(NO_ZONE)
        return "\n".join(lines)

    async def _timezone(self, lease: Lease, whose: str, typed: str) -> str:
        first, _, rest = typed.partition(" ")
        if typed and typed.lower() != "status":
            await self._preferences.set_zone(
                whose, zone_meant(rest if rest and first.lower() == "set" else typed)
            )
        chosen = await self._preferences.zones.chosen_by(whose)
        zone = self._preferences.zones.or_default(chosen)
        now = on_the_wall(lease.claim.at_ms, zone)
        shown = f"The time zone is {zone.key}, where it is {now:%H:%M on %A}."
        return shown if chosen else f"{shown}\n{NO_ZONE}"


def until_in_words(until: int, now: int, zone: ZoneInfo) -> str:
    if until == FOR_GOOD:
        return "until /dnd clear"
    end = on_the_wall(until, zone)
    day = "" if end.date() == on_the_wall(now, zone).date() else f" on {end:%A}, {end.day} {end:%B}"
    return f"until {end:%H:%M}{day} ({zone.key})"


async def _answer(
    lease: Lease, caller: Principal, obey: Callable[[Lease, str, str], Awaitable[str]]
) -> Outcome:
    payload = lease.job.payload
    typed = "".join(payload["text"].split(maxsplit=1)[1:]).strip()
    try:
        if len(typed) > MAX_TYPED_CHARS:
            raise InvalidInput(f"That command takes up to {MAX_TYPED_CHARS} characters, so nothing changed.")
        text = await obey(lease, group_of(payload) or caller.name, typed)
    except InvalidInput as error:
        text = error.message
    return Outcome(done_frame(text), then=notice(payload, caller, text))


def _end_on_a_day(words: str, zone: ZoneInfo, now: int) -> int:
    with suppress(InvalidInput):
        if now < (until := moment_in(words, zone, now)) <= now + MAX_SPELL_DAYS * DAY_SECS * 1000:
            return until
    raise InvalidInput(
        f"Give a time within the next {MAX_SPELL_DAYS} days, as in /dnd until monday 9am. Nothing changed."
    )


def _held(count: int) -> str:
    return "1 held notification" if count == 1 else f"{count} held notifications"
