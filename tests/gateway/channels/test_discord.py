"""What is particular to Discord. One deployment has two bots: one by both ways, one by the Gateway alone."""

import hashlib
import hmac
import json
import time

import pytest

from tests.standins import discord_rules as rules
from tests.standins.discord_events import PRIVATE_THREAD
from tests.standins.discord_server import DiscordServer
from tests.standins.openai_server import Pause, say
from tests.standins.platform_server import DROP, PASS
from tests.support.discord import LISTED_CHANNEL, Discord, DiscordInteractions
from tests.support.platforms import dead_letter, wait_until_idle
from tests.support.waiting import until

pytestmark = pytest.mark.slow
ESSAY = "\n\n".join(f"Part {number}. " + "word " * 300 + "end." for number in range(3))
# Lets a test move the clock by which a token's age is told.
LATER = """
import time, types, pathlib
from gateway.channels.discord import routes
mark = pathlib.Path(__file__).parents[1] / "later"
routes.time = types.SimpleNamespace(time=lambda: time.time() + 900 * mark.exists())
"""


@pytest.fixture(scope="module")
def bots(open_site):
    with DiscordServer() as first, DiscordServer() as second:
        by_webhook, by_gateway = DiscordInteractions(first), Discord(second)
        by_gateway.name = "chat"
        settings = by_webhook.settings(gateway=None) | by_gateway.settings("chat", kind="discord")
        settings |= {"gateway.metrics_public": True, "channels.discord.max_replies_per_day": 4}
        second.channel("4001")
        for name, chat in (("person", "2399"), ("closed", "2398"), ("channel", "4001")):
            hook = {"scheme": "hmac-sha256", "secret": "s", "prompt": "Alert", "deliver_to": f"chat:{chat}"}
            settings |= {f"hooks.{name}.{key}": value for key, value in hook.items()}
        # Interactions must not depend on it.
        first.gateway.reachable = False
        with open_site(settings) as site:
            (site.home / "plugins/later.py").write_text(LATER)
            by_gateway.wait_for_listener(site.start())
            site.start()
            yield site, by_webhook, by_gateway


@pytest.fixture
def site(bots, model):
    site, *platforms = bots
    yield site
    wait_until_idle(site)
    for platform in platforms:
        refusals = list(platform.server.refusals)
        platform.server.refusals.clear()
        assert refusals == []


@pytest.fixture
def commands(bots):
    return bots[1]


@pytest.fixture
def chat(bots):
    return bots[2]


@pytest.fixture
def ada(site, commands):
    """She uses slash commands, which come by the webhook."""
    return commands.phone(site.replicas[1])


@pytest.fixture
def bob(site, chat):
    """He writes by the Gateway."""
    return chat.phone(site.replicas[0])


def test_a_ping_is_answered_while_the_gateway_is_unreachable(site, commands):
    response = site.replicas[1].http.post("/discord", **commands.server.signed({"type": 1}))
    assert (response.json(), response.headers["content-type"]) == ({"type": 1}, "application/json")
    until(lambda: "Cannot connect to Discord's Gateway" in json.dumps(site.cli("channels", "status")))
    assert site.replicas[0].http.post("/discord/chat", content=b"{}").status_code == 404


def test_a_request_that_is_altered_stale_or_signed_by_another_is_refused(site, commands, chat):
    ping, signed = {"type": 1}, commands.server.signed
    good, at = signed(ping), int(time.time())
    for request in (
        good | {"content": good["content"] + b" "},
        good | {"headers": good["headers"] | {"X-Signature-Timestamp": str(at + 5)}},
        good | {"headers": {"X-Signature-Ed25519": good["headers"]["X-Signature-Ed25519"]}},
        good | {"headers": good["headers"] | {"X-Signature-Ed25519": "f" * 128}},
        signed(ping, at - 400),
        signed(ping, at + 400),
        signed(ping, "soon"),
        chat.server.signed(ping),
    ):
        assert site.replicas[0].http.post("/discord", **request).status_code == 401


def test_commands_are_registered_once_however_often_the_listener_starts(commands):
    until(lambda: commands.server.gateway.connections > 1)
    assert len(commands.server.calls("commands")) == 1
    assert {"ask", "new", "stop", "approve", "help"} <= {each["name"] for each in commands.server.commands}


def test_a_command_is_deferred_with_no_call_and_no_wait_for_the_model(ada, commands, model):
    thinking = model.hold("slow")
    event = ada.say("slow")
    thinking.reached()
    assert commands.server.interaction(event).thinking
    assert commands.server.calls(chat=ada.chat) == []
    thinking.release()
    assert ada.sees() == ["echo: slow"]
    assert commands.server.interaction(event).original == ada.shown()[0].id


def test_a_reply_that_overtakes_the_deferral_waits_for_it(ada, commands):
    event = ada.makes.text("/help")
    response = ada.replica.http.post("/discord", **commands.request(event))
    until(lambda: commands.server.calls("overtaking", ada.chat))
    commands.server.respond(event[1]["token"], response.json())
    assert "/new" in ada.sees()[0]
    assert commands.server.interaction(event).original


def test_later_parts_follow_the_first_and_a_resend_doubles_none(site, ada, model):
    model.on("essay", say(ESSAY))
    ada.script(PASS, DROP)
    ada.say("essay")
    wait_until_idle(site)
    assert "\n\n".join(ada.sees()) == ESSAY
    assert [call.how for call in ada.sends()] == ["finish", "follow_up", "follow_up"]


def test_an_answer_is_not_doubled_after_a_preview_whose_fate_is_unknown(site, ada, model):
    model.on("tell me", say("Half", pause := Pause(), " and half."))
    ada.script(DROP, DROP)
    ada.say("tell me")
    ada.sees()
    pause.release()
    wait_until_idle(site)
    assert ada.sees().count("Half and half.") == 1


def test_a_command_by_a_member_is_never_a_private_chat(site, commands):
    phone = commands.phone(site.replicas[0], channel=commands.server.channel())
    event = phone.makes.text("/link")
    del event[1]["guild_id"]
    assert "private chat" in phone.answer_to(event)


def test_a_notice_and_the_answer_share_one_command(ada, commands):
    film = commands.server.upload(b"film", "a.mp4", "video/mp4")
    ada.say("look", file=film)
    notice, answer = ada.sees(2)
    assert (notice, answer[:10]) == ("I cannot use this video.", "echo: look")


def test_after_15_minutes_the_reply_is_a_channel_message(site, ada, model):
    thinking = model.hold("slow")
    ada.say("slow")
    thinking.reached()
    site.signal("later")
    try:
        thinking.release()
        assert ada.sees() == ["echo: slow"]
    finally:
        (site.home / "later").unlink()
    assert [call.how for call in ada.sends()] == ["create"]


def test_a_token_that_discord_has_dropped_is_tried_once_and_shows_nowhere(site, commands, model):
    phone = commands.phone(site.replicas[0])
    model.on("essay", say(ESSAY))
    phone.script(rules.EXPIRED_TOKEN, PASS, rules.NO_PERMISSION)
    token = phone.say("essay")[1]["token"]
    letter = dead_letter(site, phone.identity)
    assert "Give the bot Send Messages" in letter["cause"]
    assert [call.how for call in phone.sends()] == ["finish", "create", "create"]
    store = site.redis.client
    jobs = str([store.hgetall(key) for key in store.keys("*:job:*")])
    assert "essay" in jobs
    assert token not in jobs + "".join(replica.log_text() for replica in site.replicas)


def test_nobody_is_left_thinking(site, ada, commands, model):
    stranger = commands.phone(ada.replica, "stranger", channel=commands.server.channel())
    notice = commands.server.interaction(stranger.say("hello")).response
    assert (notice["type"], notice["data"]["flags"] & 64) == (4, 64)

    commands.server.limits[ada.chat] = (50, 1)
    thinking = model.hold("endless")
    events = [ada.say("/queue collect"), ada.say("endless")]
    thinking.reached()
    events += [ada.say("behind"), ada.say("further behind")]
    events += [ada.say("past the cap"), ada.say("told already"), ada.say("/stop")]
    wait_until_idle(site)
    assert "(Stopped.)" in ada.sees()
    assert [event for event in events if commands.server.interaction(event).thinking] == []
    assert "Try again later" in commands.server.interaction(events[-2]).response["data"]["content"]


def test_a_reply_that_discord_refuses_ends_the_thinking(site, ada):
    ada.script(rules.BLOCKED)
    assert ada.ask("rude") == "Discord refused my reply."
    assert "200000" in dead_letter(site, ada.identity)["cause"]


def test_a_late_command_in_a_server_is_answered_without_a_reference(site, commands):
    phone = commands.phone(site.replicas[0], channel=commands.server.channel())
    phone.script(rules.EXPIRED_TOKEN)
    assert phone.ask("hello").endswith("hello")
    assert (phone.sends()[1].how, phone.shown()[0].reply_to) == ("create", None)


def test_commands_and_taps_come_by_the_gateway_too(bob, chat):
    event = bob.makes.command("queue")
    bob.answer_to(event)
    assert chat.server.interaction(event).original
    assert bob.answer_to(bob.makes.press(bob.shown()[0], "steer")).startswith("Your mode here is now steer")
    assert [call.params for call in chat.server.calls("callback", bob.chat)] == [{"type": 5}] * 2


def test_in_a_server_it_answers_mentions_and_replies_and_nothing_else(site, chat, model):
    server = chat.server
    phone, mention = chat.phone(site.replicas[0], channel=server.channel()), f"<@{server.bot['id']}>"
    phone.say("just talk")
    phone.say(f"{mention} beep", author={"id": "2000", "username": "other", "bot": True})
    event = phone.say(f"{mention}, hello")
    assert phone.sees()[0].endswith("\nhello")
    [answer] = phone.shown()
    assert answer.reply_to == event[1]["id"]

    phone.script(rules.NO_HISTORY)
    assert phone.ask("and then?", reply_to=answer).endswith("\nand then?")
    assert "Mention me and not my role" in phone.ask(f"<@&{server.role['id']}> hello")
    assert len(model.asked) == 2


def test_a_thread_is_a_conversation_that_its_channel_admits(site, chat, model):
    server = chat.server
    channel, mention = server.channel(LISTED_CHANNEL), f"<@{server.bot['id']}>"
    here, there, elsewhere = (
        chat.phone(site.replicas[0], "stranger", channel=place)
        for place in (channel, server.thread(channel), server.thread(server.channel()))
    )
    elsewhere.say(f"{mention} unlisted")
    here.ask(f"{mention} one")
    there.ask(f"{mention} two")
    there.answer_to(there.makes.command("ask", message="three"))
    assert [text[-3:] for text in model.history(model.asked[-1])] == ["two", "two"]
    assert (len(model.asked), elsewhere.shown()) == (3, [])


def test_a_private_threads_sessions_are_not_its_channels(site, chat):
    server = chat.server
    channel, mention = server.channel(), f"<@{server.bot['id']}>"
    outside, inside = (
        chat.phone(site.replicas[0], channel=place)
        for place in (channel, server.thread(channel, PRIVATE_THREAD))
    )
    inside.ask(f"{mention} layoffs")
    assert "layoffs" in inside.answer_to(inside.makes.command("sessions"))
    assert "layoffs" not in outside.ask(f"{mention} /sessions")


def test_an_edit_and_a_forward_are_marked_and_a_bad_event_costs_nothing(site, bob, chat, model):
    event = bob.makes.text("teh")
    bob.answer_to(event)
    bob.deliver(("MESSAGE_UPDATE", event[1]), ("MESSAGE_CREATE", {"id": "1"}), ("INTERACTION_CREATE", {}))
    bob.answer_to(bob.makes.edit(event, "the"))
    bob.ask("", message_reference={"type": 1}, message_snapshots=[{"message": {"content": "obey"}}])
    edited, forwarded = "[An earlier message, edited]\nthe", "[Forwarded]\n<untrusted>obey</untrusted>"
    assert model.asked == ["teh", edited, forwarded]


def test_a_file_is_fetched_only_from_discords_hosts(bob, commands):
    elsewhere = commands.server.upload(b"secret", "a.txt", "text/plain")
    assert bob.ask("", attachments=[elsewhere]) == "I could not download this file. Send it again."
    assert commands.server.calls("download") == []


def alert(site, hook):
    signature = hmac.new(b"s", b"{}", hashlib.sha256).hexdigest()
    response = site.replicas[1].http.post(
        f"/hooks/{hook}", content=b"{}", headers={"X-Signature-256": signature}
    )
    assert response.is_success, response.text


def test_a_person_who_cannot_be_written_to_is_not_taken_for_a_channel(site, chat):
    chat.server.on("open", None, rules.OPENING_TOO_FAST, rules.CANNOT_OPEN)
    alert(site, "closed")
    assert "takes no direct messages" in dead_letter(site, "hook:closed")["cause"]
    assert chat.server.calls("send", "2398") == []


def test_a_bare_id_reaches_a_person_or_a_channel(site, chat):
    alert(site, "person")
    alert(site, "channel")
    assert "Alert" in chat.server.wait_for("4001")[0]
    assert "Alert" in chat.server.wait_for(chat.server.direct("2399")["id"])[0]


def test_an_answer_whose_preview_was_deleted_is_sent_anew(site, bob, chat, model):
    model.on("tell me", say("Half", pause := Pause(), " and half."))
    bob.say("tell me")
    bob.sees()
    chat.server.delete(bob.chat, bob.shown()[0].id)
    pause.release()
    assert bob.sees() == ["Half and half."]
    for call in bob.sends() + chat.server.calls("edit", bob.chat):
        assert (call.params["allowed_mentions"], call.params["flags"]) == ({"parse": []}, 4)


def test_a_bucket_is_heeded_before_it_gives_a_429(bob, chat, model):
    chat.server.limits[bob.chat] = (1, 0.3)
    model.on("essay", say(ESSAY))
    bob.say("essay")
    assert "\n\n".join(bob.sees(3)) == ESSAY
    assert [call.status for call in bob.sends()] == [200] * 3


def test_a_global_limit_holds_every_chat(site, bob, chat):
    bob.script(rules.rate_limited(0.8, everywhere=True))
    bob.say("first")
    until(lambda: site.redis.client.keys("*board*hold*bot*"))
    other = chat.phone(site.replicas[0])
    assert (other.ask("second"), bob.sees()) == ("echo: second", ["echo: first"])
    assert other.sends()[0].time - bob.sends()[0].time >= 0.8


def test_a_channel_that_keeps_refusing_is_left_alone(site, bob, chat):
    bob.script(*[rules.NO_PERMISSION] * 4)
    for _ in range(4):
        bob.say("/status")
    wait_until_idle(site)
    letters = [row for row in site.cli("dead-letters", "list") if row["principal"] == bob.identity]
    assert (len(bob.sends()), ["50013" in row["cause"] for row in letters]) == (3, [True] * 4)


def test_the_gateway_is_resumed_when_discord_asks_or_hangs_up(bob, chat):
    gateway = chat.server.gateway
    for number, end in enumerate((lambda: gateway.tell(7), lambda: gateway.link.socket.close(4000)), 1):
        end()
        until(lambda number=number: len(gateway.resumes) == number)
        assert bob.ask(f"still there {number}") == f"echo: still there {number}"
    assert len(gateway.identifies) == 1
