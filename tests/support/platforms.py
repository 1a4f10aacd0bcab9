"""Each chat platform behind the same few verbs, so that one suite can hold them all to the contract."""

import itertools
import json
from contextlib import contextmanager

from tests.standins import telegram_rules, telegram_updates, whatsapp_rules
from tests.standins.telegram_server import TelegramServer
from tests.standins.whatsapp_server import WhatsAppServer
from tests.support.waiting import until

WEBHOOK_SECRET = "telegram-secret-0123456789"
LISTED_GROUP = -4000
# The config lists a range of ids for each role, and each test takes people whom no other has met.
LISTED = {"owner": range(1000, 1200), "member": range(2000, 2400)}
_numbers = {role: iter(numbers) for role, numbers in LISTED.items()} | {"stranger": itertools.count(9000)}


class Phone:
    """A person in one chat. `makes` builds the platform's events."""

    def __init__(self, platform, replica, makes, chat, identity):
        self.platform, self.replica, self.makes = platform, replica, makes
        self.chat, self.identity = chat, identity

    def post(self, event, replica=None):
        return (replica or self.replica).http.post(f"/{self.platform.name}", **self.platform.request(event))

    def deliver(self, *events, replica=None):
        for event in events:
            if self.platform.signature_header:
                response = self.post(event, replica)
                assert response.status_code == 200, response.text
            else:
                self._push(event, replica or self.replica)
        return events[0]

    def _push(self, event, listener):
        before = listener.metric("channel_events_total", channel=self.platform.name)
        self.platform.push(event)
        until(lambda: listener.metric("channel_events_total", channel=self.platform.name) > before)

    def say(self, text, **options):
        return self.deliver(self.makes.text(text, **options))

    def ask(self, text, **options):
        return self.answer_to(self.makes.text(text, **options))

    def answer_to(self, *events):
        count = len(self.shown())
        self.deliver(*events)
        return self.sees(count + 1)[count]

    def sees(self, count=1):
        return self.platform.server.wait_for(self.chat, count)

    def shown(self):
        return self.platform.server.shown(self.chat)

    def sends(self):
        return self.platform.server.calls(self.platform.send, self.chat)

    def script(self, *faults):
        self.platform.server.on(self.platform.send, self.chat, *faults)

    def hold(self, **options):
        return self.platform.server.hold(self.platform.send, self.chat, **options)


class Platform:
    """One way of being connected to a platform.

    Its `server` has `shown`, `wait_for`, `calls`, `on`, `hold` and `refusals`, as a PlatformServer does. A
    phone's `makes` has `text`, `photo`, `voice`, `document` and `press`.
    """

    # The channel's name, and the server's names for sending a message and for showing that it types.
    name = send = typing = None
    # A webhook's events become a `request`, signed in this header. A listener's are `push`ed.
    signature_header = None
    # A refusal for good, and words that the dead letter then has; a rate limit, and how long it lasts.
    final_error = final_cause = throttle = throttle_secs = None
    # The longest message, if long replies are split at all.
    limit = 4096
    # Whether a send that is repeated shows only once.
    dedupes_sends = False
    redelivery_days = 1

    def __init__(self, server):
        self.server = server

    @classmethod
    @contextmanager
    def opened(cls, folder):
        """With a server of its own, which may keep files in `folder`."""
        with cls.server_type() as server:
            yield cls(server)

    def push(self, event):
        """The same event again is a redelivery."""
        self.server.push(event)

    def wait_for_listener(self, replica):
        until(lambda: replica.metric("channel_up", channel=self.name))


def next_number(role):
    return next(_numbers[role])


class Telegram(Platform):
    server_type = TelegramServer
    name, send, typing = "telegram", "sendMessage", "sendChatAction"
    signature_header = "X-Telegram-Bot-Api-Secret-Token"
    final_error, final_cause = telegram_rules.BLOCKED, "blocked by the user"
    throttle, throttle_secs = telegram_rules.too_many_requests(1), 1

    def settings(self, name="telegram", **more):
        values = {
            "bot_token": self.server.token,
            "api_base": self.server.url,
            "webhook_secret": WEBHOOK_SECRET,
        }
        values |= {"owners": list(LISTED["owner"]), "allow_from": [*LISTED["member"], LISTED_GROUP]}
        return {
            f"channels.{name}.{key}": value for key, value in (values | more).items() if value is not None
        }

    def request(self, update):
        return {"content": json.dumps(update), "headers": {"X-Telegram-Bot-Api-Secret-Token": WEBHOOK_SECRET}}

    def user(self, role="member", name="Ada"):
        return telegram_updates.user(name, id=next_number(role))

    def phone(self, replica, role="member", name="Ada"):
        chat = self.server.private(self.user(role, name))
        return Phone(self, replica, chat, chat.id, f"telegram:{chat.id}")

    def group(self, replica, **options):
        chat = self.server.group(**options)
        return Phone(self, replica, chat, chat.id, f"telegram:group:{chat.id}")


class PolledTelegram(Telegram):
    signature_header = None

    def settings(self, name="telegram", **more):
        return super().settings(name, webhook_secret=None, **more)


class WhatsApp(Platform):
    server_type = WhatsAppServer
    name, send, typing = "whatsapp", "send", "typing"
    signature_header = "X-Hub-Signature-256"
    redelivery_days = 7
    final_error, final_cause = whatsapp_rules.error(131026), "131026"
    throttle, throttle_secs = whatsapp_rules.error(130429, retry_after=0.3), 0.3

    def settings(self, name="whatsapp", **more):
        keys = ("access_token", "app_secret", "verify_token", "phone_number_id")
        values = {key: getattr(self.server, key) for key in keys} | {"api_base": self.server.url}
        for key, role in (("owners", "owner"), ("allow_from", "member")):
            values[key] = [f"+1 (555) 010-{number}" for number in LISTED[role]]
        return {f"channels.{name}.{key}": value for key, value in (values | more).items()}

    def request(self, event):
        return self.server.webhook(event)

    def phone(self, replica, role="member", name="Ada", by="both"):
        person = self.server.person(name, by=by, phone=f"1555010{next_number(role)}")
        return Phone(
            self, replica, person, person, f"whatsapp:{person.phone if by == 'phone' else person.user_id}"
        )


def busy_lanes(site):
    """A schedule's timer stays in its lane for good."""
    queues = site.redis.client.keys("lw:{shard*}:queue:*")
    return [key for key in queues if not key.rpartition("/")[2].startswith("schedule:")]


def wait_until_idle(site):
    """No turn or delivery is queued or running, so whatever has not been said by now never will be."""
    until(lambda: not busy_lanes(site))


def dead_letter(site, principal):
    def find():
        return next((row for row in site.cli("dead-letters", "list") if row["principal"] == principal), None)

    return until(find)
