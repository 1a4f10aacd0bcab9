"""`notify` and `local_time`. Every turn carries their schemas, so those are short."""

import time
from datetime import datetime

from agent_core.automation.notifications.commands import until_in_words
from agent_core.automation.notifications.service import Notifications
from agent_core.automation.zones import zone_meant
from agent_core.errors import LanewayError, StoreUnavailable
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Kit, SkillContext, SkillError, kit_of

NAMES = ("notify", "local_time")


def notification_skills(notifications: Notifications, repeat_secs: int) -> Kit:
    preferences = notifications.preferences

    async def notify(text: str, context: SkillContext) -> str:
        """Send a separate message to the user's own chats now. Not for your reply, which they get anyway."""
        name = context.principal
        try:
            sent = await notifications.send(
                name, name, text, literal=False, key=context.call_id, key_secs=repeat_secs
            )
        except StoreUnavailable:
            raise
        except LanewayError as error:
            raise SkillError(error.message) from None
        if not sent.quiet_until:
            return f"On its way to {', '.join(sent.chats)}."
        until = until_in_words(sent.quiet_until, round(time.time() * 1000), await preferences.zones.of(name))
        return f"Held {until}, since the user has set quiet hours. It goes out then; do not send it again."

    async def local_time(context: SkillContext, set_timezone: str = "") -> str:
        """The user's date, time and zone now. If they say where they are, give its IANA zone to save it."""
        if set_timezone.strip():
            try:
                zone = zone_meant(set_timezone)
            except LanewayError as error:
                raise SkillError(error.message) from None
            await preferences.set_zone(context.principal, zone)
        chosen = await preferences.zones.chosen_by(context.principal)
        now = datetime.now(zone := preferences.zones.or_default(chosen))
        doubt = "" if chosen else " (a default: the user has not said where they are)"
        return f"{now:%A} {now.isoformat(timespec='seconds')} {zone.key}{doubt}"

    return kit_of(
        FunctionSkill(notify, "local", "notify"),
        FunctionSkill(
            local_time,
            "local",
            "local_time",
            effect_for=lambda arguments: "local" if arguments["set_timezone"].strip() else "read",
        ),
    )
