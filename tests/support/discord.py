"""Discord for the channel contract: by the Gateway alone, and by interactions alone."""

from contextlib import suppress

from tests.standins import discord_rules
from tests.standins.discord_events import Commander, Typist
from tests.standins.discord_server import DiscordServer
from tests.standins.platform_server import Refusal
from tests.support.platforms import LISTED, Phone, Platform, next_number

LISTED_CHANNEL = "4000"


class DiscordPhone(Phone):
    def post(self, event, replica=None):
        """As Discord does, it takes the answer for the interaction's first response."""
        response = super().post(event, replica)
        if response.status_code == 200:
            with suppress(Refusal):
                self.platform.server.respond(event[1]["token"], response.json())
        return response


class Discord(Platform):
    server_type = DiscordServer
    name, send, typing = "discord", "send", "typing"
    final_error, final_cause = discord_rules.NO_DIRECT_MESSAGES, "50007"
    throttle, throttle_secs = discord_rules.rate_limited(0.3), 0.3
    limit = 2000
    dedupes_sends = True
    maker = Typist

    def settings(self, name="discord", **more):
        server = self.server
        values = {"bot_token": server.token, "application_id": server.application_id, "api_base": server.url}
        values |= {"owners": list(LISTED["owner"]), "allow_from": [*LISTED["member"], LISTED_CHANNEL]}
        return {
            f"channels.{name}.{key}": value for key, value in (values | more).items() if value is not None
        }

    def request(self, event):
        return self.server.signed(event[1])

    def phone(self, replica, role="member", name="Ada", channel=None):
        """In a private chat with the bot, unless in a server's `channel`."""
        user = {"id": str(next_number(role)), "username": "ada", "global_name": name}
        makes = self.maker(self.server, user, channel or self.server.direct(user["id"]))
        return DiscordPhone(self, replica, makes, makes.id, f"{self.name}:{user['id']}")


class DiscordInteractions(Discord):
    signature_header = "X-Signature-Ed25519"
    typing = None
    maker = Commander

    def settings(self, name="discord", **more):
        self.server.endpoint_url = "https://bot.example/discord"
        return super().settings(name, **{"public_key": self.server.public_key, "gateway": False} | more)
