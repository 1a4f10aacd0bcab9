"""Slack behind the contract's verbs."""

from tests.standins import slack_rules
from tests.standins.slack_server import SlackServer
from tests.support.platforms import LISTED, Phone, Platform, next_number

LISTED_CHANNEL = "C0LISTED"


def user_id(number):
    return f"U{number:08}"


class Slack(Platform):
    server_type = SlackServer
    name, send, typing = "slack", "chat.postMessage", "reactions.add"
    signature_header = "X-Slack-Signature"
    limit = 4000
    final_error, final_cause = slack_rules.error("is_archived"), "is_archived"
    throttle, throttle_secs = slack_rules.rate_limited(1), 1

    def settings(self, name="slack", **more):
        values = {
            "bot_token": self.server.bot_token,
            "signing_secret": self.server.signing_secret,
            "api_base": self.server.url,
            "owners": list(map(user_id, LISTED["owner"])),
            "allow_from": [*map(user_id, LISTED["member"]), LISTED_CHANNEL],
        }
        return {
            f"channels.{name}.{key}": value for key, value in (values | more).items() if value is not None
        }

    def request(self, payload):
        return self.server.webhook(payload)

    def user(self, role="member"):
        return user_id(next_number(role))

    def phone(self, replica, role="member", name="Ada"):
        user = self.user(role)
        return Phone(self, replica, self.server.direct(user, name), user, f"{self.name}:{user}")

    def group(self, replica, role="member", **options):
        channel = self.server.channel(self.user(role), **options)
        return Phone(self, replica, channel, channel.id, f"{self.name}:group:{channel.id}")


class SlackSocket(Slack):
    signature_header = None

    def settings(self, name="slack", **more):
        values = {"signing_secret": None, "app_token": self.server.app_token}
        return super().settings(name, **values | {"api_base": self.server.url.rstrip("/")} | more)
