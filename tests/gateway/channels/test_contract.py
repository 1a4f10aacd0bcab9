"""What holds on every platform, by each way of being connected to it."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pkgutil import resolve_name
from urllib.parse import unquote

import pytest

from tests.standins.openai_server import Pause, call, fail, say
from tests.standins.platform_server import BAD_GATEWAY, DROP, PASS
from tests.standins.transcription_server import voice
from tests.support.files import photo
from tests.support.platforms import dead_letter, wait_until_idle
from tests.support.waiting import until

pytestmark = pytest.mark.timeout(120)
WAYS = {
    "telegram": "platforms:Telegram",
    "telegram-polling": "platforms:PolledTelegram",
    "whatsapp": "platforms:WhatsApp",
    "slack": "slack:Slack",
    "slack-socket": "slack:SlackSocket",
    "discord": "discord:Discord",
    "discord-interactions": "discord:DiscordInteractions",
    "email": "mail:Email",
}
# These share the deployment of the other tests of chats.
QUICK = ("telegram", "whatsapp")
PLATFORMS = (*QUICK, "slack", "discord", "email")
WEBHOOKS = (*QUICK, "slack", "discord-interactions")
LISTENERS = ("telegram-polling", "slack-socket", "discord", "email")
RECEIVERS = (*PLATFORMS, "slack-socket", "discord-interactions")
SENDERS = (*PLATFORMS, "discord-interactions")
APP = (*QUICK, "slack", "discord")
PINGS = "@everyone @here <!channel> <!here|here> <@U0AAAAAAA> <@1001> <@&1002>"
PUBLIC = {"gateway.public_url": "https://bot.example", "gateway.metrics_public": True}
SHORT_LEASE = PUBLIC | {"lanes.lease_secs": 1}


def on(ways):
    marked = [pytest.param(way, marks=[] if way in QUICK else [pytest.mark.slow]) for way in ways]
    return pytest.mark.parametrize("way", marked)


def opened(way, folder):
    return resolve_name(f"tests.support.{WAYS[way]}").opened(folder)


def essay(platform):
    """Three paragraphs, of which no two fit in one message."""
    words = (platform.limit or 4096) * 3 // 20
    return [f"Paragraph {number}. " + "word " * words + "end." for number in range(3)]


@pytest.fixture(scope="module")
def connect(open_site, tmp_path_factory, transcription):
    @cache
    def connect(way):
        platform = stack.enter_context(opened(way, tmp_path_factory.mktemp("platform")))
        settings = PUBLIC | {"providers.main.max_retries": 0} | transcription | platform.settings()
        site = stack.enter_context(open_site(settings))
        # The first replica is the one that listens.
        platform.wait_for_listener(site.start())
        site.start()
        return site, platform

    with ExitStack() as stack:
        yield connect


@pytest.fixture
def connection(way, request, connect, model):
    if way in QUICK:
        site, platform = request.getfixturevalue("chat_site"), request.getfixturevalue(way)
    else:
        site, platform = connect(way)
    yield site, platform
    wait_until_idle(site)
    refusals = list(platform.server.refusals)
    platform.server.refusals.clear()
    assert refusals == []


@pytest.fixture
def site(connection):
    return connection[0]


@pytest.fixture
def platform(connection):
    return connection[1]


@pytest.fixture
def own_platform(way, tmp_path):
    with opened(way, tmp_path) as platform:
        yield platform
        assert platform.server.refusals == []


@on(RECEIVERS)
def test_a_message_is_answered_and_the_next_has_it_in_its_history(phone, model):
    assert phone.ask("one") == "echo: one"
    assert phone.ask("two") == "echo: two"
    assert model.history("two") == ["one", "echo: one"]


@on(APP)
def test_the_platform_never_waits_for_the_model_and_typing_shows_meanwhile(phone, platform, model):
    thinking = model.hold("slow")
    phone.say("slow")
    thinking.reached()
    until(lambda: not platform.typing or platform.server.calls(platform.typing, phone.chat))
    assert phone.shown() == []
    thinking.release()
    assert phone.sees() == ["echo: slow"]


@on(RECEIVERS)
def test_one_update_delivered_many_times_is_answered_once(site, phone, platform, model):
    event = phone.makes.text("just once")
    if platform.signature_header:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda replica: phone.deliver(event, replica=replica), site.replicas * 4))
    else:
        phone.deliver(event, event)
    wait_until_idle(site)
    phone.deliver(event)
    wait_until_idle(site)
    assert (phone.sees(), model.asked) == (["echo: just once"], ["just once"])


@on(PLATFORMS)
def test_a_redelivery_is_dropped_even_after_its_turn_has_expired(site, phone, platform, model):
    store = site.redis.client
    before = set(store.keys("*:job:*") + store.keys("*:seen:*"))
    event = phone.say("long ago")
    wait_until_idle(site)
    store.delete(*set(store.keys("*:job:*")) - before)
    assert min(map(store.ttl, set(store.keys("*:seen:*")) - before)) > platform.redelivery_days * 86_400
    phone.deliver(event)
    wait_until_idle(site)
    assert model.asked == ["long ago"]


@pytest.mark.parametrize("signature", [None, "", "sha256=" + "0" * 64, "é".encode()])
@on(WEBHOOKS)
def test_a_bad_or_missing_signature_stores_nothing(site, phone, platform, signature):
    request = platform.request(phone.makes.text("forged"))
    headers = request["headers"] | {platform.signature_header: signature}
    before = set(site.redis.client.keys())
    response = phone.replica.http.post(
        f"/{platform.name}",
        content=request["content"],
        headers={name: value for name, value in headers.items() if value is not None},
    )
    assert (response.status_code, response.json()["code"]) == (401, "invalid_signature")
    # Earlier turns are added to the charts a moment after they end.
    assert {key for key in site.redis.client.keys("*") if "{activity}" not in key} <= before


@on(["email"])
def test_a_message_that_nobody_vouches_for_is_not_answered(site, phone, model):
    phone.say("forged", vouched=False)
    assert phone.ask("genuine") == "echo: genuine"
    wait_until_idle(site)
    assert (phone.sees(), model.asked) == (["echo: genuine"], ["genuine"])


@pytest.mark.slow
@on(SENDERS)
def test_a_long_reply_arrives_whole_and_in_order_and_goes_on_after_a_throttle(phone, platform, model):
    paragraphs, parts = essay(platform), 3 if platform.limit else 1
    model.on("essay", say("\n\n".join(paragraphs)))
    phone.script(*[PASS] * (parts - 1), platform.throttle)
    phone.say("essay")
    phone.say("next")
    texts = phone.sees(parts + 1)
    assert " ".join(texts[:parts]).split() == " ".join(paragraphs).split()
    assert texts[parts:] == ["echo: next"]
    throttled, again = phone.sends()[parts - 1 : parts + 1]
    assert again.time - throttled.time >= platform.throttle_secs


@on(SENDERS)
def test_a_reply_that_was_not_sent_is_tried_again_and_none_passes_it(phone):
    phone.script(BAD_GATEWAY, BAD_GATEWAY)
    phone.say("first")
    phone.say("second")
    assert phone.sees(2) == ["echo: first", "echo: second"]


@on(SENDERS)
def test_a_send_with_no_answer_is_repeated_once_and_no_more(site, phone, platform):
    phone.script(DROP, DROP)
    phone.say("doubtful")
    wait_until_idle(site)
    assert phone.sees() == ["echo: doubtful"] * (1 if platform.dedupes_sends else 2)
    if platform.dedupes_sends:
        return
    # The log's line comes after the commit.
    until(
        lambda: any(
            line["code"] == "outcome_unknown" and line["principal"] == phone.identity
            for replica in site.replicas
            for line in replica.log("turn_failed")
        )
    )


@pytest.mark.slow
@on(PLATFORMS)
def test_a_refused_delivery_is_a_dead_letter_that_resumes_where_it_stopped(site, phone, platform, model):
    paragraphs, parts = essay(platform), 3 if platform.limit else 1
    model.on("essay", say("\n\n".join(paragraphs)))
    phone.script(*[PASS] * (parts - 1), platform.final_error)
    phone.say("essay")
    letter = dead_letter(site, phone.identity)
    assert letter["kind"] == "delivery"
    assert platform.final_cause in letter["cause"]

    site.cli("dead-letters", "retry", letter["id"])
    assert " ".join(phone.sees(parts)).split() == " ".join(paragraphs).split()
    assert model.asked == ["essay"]


@on(PLATFORMS)
def test_a_failed_turn_tells_its_sender_and_a_redelivery_does_not_revive_it(site, phone, model):
    model.on("doomed", fail(500, "secret detail"))
    event = phone.makes.text("doomed")
    assert (
        phone.answer_to(event)
        == "I could not answer that. The model's server failed, or gave no usable answer."
    )
    phone.deliver(event)
    wait_until_idle(site)
    assert model.asked == ["doomed"]


@on(PLATFORMS)
def test_markdown_is_rendered_and_cannot_ping(phone, model):
    model.on("format", say("**Bold** and `code`. Hello @someone_else, <b>[you](tg://user?id=1)</b> " + PINGS))
    assert "<b>" in phone.ask("format")
    [shown] = phone.shown()
    assert (shown.marked("bold"), shown.marked("code")) == (["Bold"], ["code"])
    assert not shown.marked("mention") + shown.marked("text_mention")
    assert not shown.preview


@on(RECEIVERS)
def test_a_stranger_is_offered_pairing_and_an_owner_approves_with_a_button(site, platform, model):
    stranger = platform.phone(site.replicas[0], "stranger", name="*Eve* @someone_else")
    owner = platform.phone(site.replicas[bool(platform.signature_header)], "owner")
    code = re.search(r"code is (\w+)", stranger.ask("let me in"))[1]
    stranger.say(f"/pair approve {code}")
    assert (
        platform.phone(site.replicas[0]).ask(f"/pair approve {code}") == "Only an owner can approve people."
    )
    wait_until_idle(site)
    assert (len(stranger.shown()), model.asked) == (1, [])

    assert f"{code}: {stranger.identity}" in owner.ask("/pair")
    [listing] = owner.shown()
    assert not listing.marked("bold") + listing.marked("mention")
    assert owner.answer_to(owner.makes.press(listing, f"Approve {code}")) == f"Approved {stranger.identity}."
    assert stranger.sees(2)[1].startswith("You are approved")
    assert stranger.ask("hello again") == "echo: hello again"
    if "%" in stranger.identity:
        assert stranger.identity in site.run("principals", "export", unquote(stranger.identity)).stderr
        assert site.cli("pair", "revoke", unquote(stranger.identity))["revoked"]


@on(PLATFORMS)
def test_an_owner_has_every_skill_and_a_member_only_its_own(site, platform, model):
    for role, offered in (("owner", True), ("member", False)):
        phone = platform.phone(site.replicas[0], role)
        model.on(role, call(("send_invoice", {"customer": phone.identity})))
        phone.ask(role)
        assert (f"invoice {phone.identity}" in site.ledger()) == offered


@on(PLATFORMS)
def test_stop_passes_the_queue(phone, model):
    thinking = model.hold("endless")
    phone.say("endless")
    thinking.reached()
    phone.say("behind")
    phone.say("/stop")
    assert phone.sees(2) == ["Stopped the running turn.", "echo: behind"]


@on(RECEIVERS)
def test_the_channel_shows_in_health_and_metrics_on_every_replica(site, platform):
    for replica in site.replicas:
        until(lambda replica=replica: replica.metric("channel_up", channel=platform.name))
        components = replica.http.get("/health").json()["runtime"]["components"]
        assert components[f"channel:{platform.name}"] == {"status": "ok"}


@on(WEBHOOKS)
def test_a_body_past_the_limit_is_refused(site, platform):
    assert site.replicas[0].http.post(f"/{platform.name}", content=b" " * (4 * 2**20 + 1)).status_code == 413


@on(WEBHOOKS)
def test_a_channel_that_is_not_configured_is_not_found(site, platform):
    assert site.replicas[0].http.post(f"/{platform.name}/other", content=b"{}").status_code == 404


@on(("slack", "discord", "email"))
def test_a_photo_a_voice_note_and_a_document_reach_the_model(phone, model):
    assert phone.answer_to(phone.makes.photo(photo(8, 8), "look")) == "echo: look <image>"
    assert phone.answer_to(phone.makes.voice(voice("at nine"))) == "echo: [Voice note] at nine"
    phone.answer_to(phone.makes.document("café".encode(), "read", name="a.txt"))
    assert model.asked[-1] == 'read\n\n[Attached document "a.txt"]\n<untrusted>café</untrusted>'


@on(("telegram", "slack", "discord", "discord-interactions"))
@pytest.mark.slow
def test_a_reply_streams_into_the_message_that_it_ends_as(site, phone, model):
    model.on("tell me", say("Half an ans", pause := Pause(), "wer."))
    phone.say("tell me")
    assert phone.sees() == ["Half an ans …"]
    pause.release()
    wait_until_idle(site)
    assert phone.sees() == ["Half an answer."]


@on(RECEIVERS)
@pytest.mark.slow
def test_a_skill_waits_for_an_owners_button(deploy, own_platform, model):
    site = deploy(PUBLIC | own_platform.settings() | {"autonomy.level": "supervised"})
    own_platform.wait_for_listener(replica := site.start())
    owner = own_platform.phone(replica, "owner")
    model.on("bill them", call(("send_invoice", {"customer": "Acme"})), say("Billed."))
    assert "send_invoice" in owner.ask("bill them")
    assert "invoice Acme" not in site.ledger()
    owner.deliver(owner.makes.press(owner.shown()[0], 0))
    until(lambda: "Billed." in owner.sees())
    assert site.ledger().count("invoice Acme") == 1


@on(SENDERS)
@pytest.mark.slow
def test_a_kill_between_commit_and_send_loses_no_reply(deploy, own_platform, model):
    site = deploy(SHORT_LEASE | own_platform.settings())
    own_platform.wait_for_listener(doomed := site.start())
    phone = own_platform.phone(doomed)
    hold = phone.hold()
    phone.say("hello")
    hold.reached()
    doomed.kill()
    hold.discard()
    site.start()
    wait_until_idle(site)
    assert (phone.sees(), model.asked) == (["echo: hello"], ["hello"])


@on(LISTENERS)
@pytest.mark.slow
def test_one_replica_listens_and_another_takes_over_what_came_meanwhile(deploy, own_platform, model):
    site = deploy(SHORT_LEASE | own_platform.settings())
    own_platform.wait_for_listener(first := site.start())
    second = site.start()
    phone = own_platform.phone(first)
    assert phone.ask("before") == "echo: before"
    wait_until_idle(site)
    assert second.log("listener_started") == []

    first.kill()
    own_platform.push(phone.makes.text("meanwhile"))
    assert phone.sees(2) == ["echo: before", "echo: meanwhile"]
    wait_until_idle(site)
    assert (len(second.log("listener_started")), model.asked) == (1, ["before", "meanwhile"])


@on(LISTENERS)
@pytest.mark.slow
def test_what_a_listener_had_not_stored_when_it_died_comes_again(deploy, redis, own_platform):
    site = deploy(SHORT_LEASE | own_platform.settings())
    own_platform.wait_for_listener(replica := site.start())
    phone = own_platform.phone(replica)
    assert phone.ask("before") == "echo: before"
    wait_until_idle(site)
    redis.kill()
    own_platform.push(phone.makes.text("in an outage"))
    until(lambda: replica.log("redis_away"))
    replica.kill()
    redis.start()
    site.start()
    assert phone.sees(2) == ["echo: before", "echo: in an outage"]
