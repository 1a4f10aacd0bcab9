import hashlib
import hmac
import json
import time

import pytest

from tests.standins import telegram_rules
from tests.standins.openai_server import Pause, fail, say
from tests.standins.platform_server import BAD_GATEWAY
from tests.support.files import photo
from tests.support.platforms import LISTED_GROUP, WEBHOOK_SECRET, wait_until_idle
from tests.support.waiting import until


def test_the_webhook_and_the_command_menu_are_registered_at_start(site, telegram):
    webhook = until(lambda: telegram.server.webhook)
    assert (webhook["url"], webhook["secret_token"]) == ("https://bot.example/telegram", WEBHOOK_SECRET)
    assert {"new", "stop", "queue"} <= {each["command"] for each in telegram.server.commands}


def test_commands_may_name_the_bot_and_never_reach_the_model(ada, telegram, model):
    assert "/new" in ada.ask("/start")
    assert ada.ask(f"/new@{telegram.server.username}") == "Started a new session."
    assert model.asked == []


def test_a_reply_streams_into_one_message(ada, model):
    first, second = Pause(), Pause()
    model.on("story", say("Once **upon", first, "** a time", second, ", the end."))
    ada.say("story")
    assert ada.sees() == ["Once **upon …"]
    first.release()
    until(lambda: ada.sees() == ["Once upon a time …"])
    second.release()
    until(lambda: ada.sees() == ["Once upon a time, the end."])


def test_a_preview_that_was_deleted_is_sent_anew(ada, telegram, model):
    pause = Pause()
    model.on("story", say("Once", pause, " more."))
    ada.say("story")
    ada.sees()
    telegram.server.delete(ada.chat, ada.shown()[0].id)
    pause.release()
    assert ada.sees() == ["Once more."]


@pytest.mark.slow
def test_previews_end_once_an_edit_is_refused(ada, telegram, model):
    first, second, last = Pause(), Pause(), Pause()
    model.on("story", say("One", first, " two", second, " three", last))
    telegram.server.on("editMessageText", ada.chat, *[telegram_rules.TOO_LONG] * 2)
    ada.say("story")
    ada.sees()
    first.release()
    ada.sees(2)
    second.release()
    typed = len(telegram.server.calls("sendChatAction", ada.chat))
    until(lambda: len(telegram.server.calls("sendChatAction", ada.chat)) > typed)
    assert ada.sees() == ["One …", "One two …"]
    last.release()
    assert ada.sees(3)[2] == "One two three"


def test_a_stopped_turns_preview_does_not_look_like_an_answer(ada, model):
    model.on("story", say("Once", Pause()))
    ada.say("story")
    ada.sees()
    ada.say("/stop")
    until(lambda: ada.sees() == ["(Stopped.)", "Stopped the running turn."])


@pytest.mark.slow
def test_a_slow_edit_cannot_overwrite_the_end_of_its_turn(ada, telegram, model):
    more = Pause()
    model.on("story", say("Once", more, " more", Pause()))
    ada.say("story")
    ada.sees()
    edit = telegram.server.hold("editMessageText", ada.chat)
    more.release()
    edit.reached()
    ada.say("/stop")
    until(lambda: "(Stopped.)" in ada.sees())
    edit.release()
    until(lambda: ada.sees() == ["Once more …", "Stopped the running turn.", "(Stopped.)"])


@pytest.mark.slow
def test_typing_goes_on_after_one_failure(ada, telegram, model):
    telegram.server.on("sendChatAction", ada.chat, BAD_GATEWAY)
    thinking = model.hold("slow")
    ada.say("slow")
    until(lambda: len(telegram.server.calls("sendChatAction", ada.chat)) > 1)
    thinking.release()


def test_a_preview_does_not_pass_an_earlier_reply(site, ada, model):
    earlier, pause = ada.hold(), Pause()
    model.on("story", say("Once", pause, " more."))
    ada.say("first")
    earlier.reached()
    ada.say("story")
    pause.reached()
    reached = time.monotonic()
    until(lambda: time.monotonic() - reached > 1.5)
    earlier.release()
    assert ada.sees(2) == ["echo: first", "Once …"]
    pause.release()


def test_refused_markup_is_sent_again_as_plain_text(ada, model):
    model.on("format", say("**1 < 2**, says @someone_else"))
    ada.script(telegram_rules.CANT_PARSE)
    assert ada.ask("format").startswith("1 < 2, says @")
    assert ada.shown()[0].entities == []


@pytest.mark.slow
def test_many_replies_keep_to_the_pace(ada):
    for _ in range(6):
        ada.say("/status")
    ada.sees(6)
    assert [send.status for send in ada.sends()] == [200] * 6


def test_a_group_that_became_a_supergroup_gets_its_reply(site, telegram):
    old, new = telegram.group(site.replicas[0]), telegram.group(site.replicas[0])
    old.script(telegram_rules.migrated(new.chat))
    old.say("/help", sender=telegram.user())
    assert "/new" in new.sees()[0]


def test_the_log_gives_the_new_id_of_a_listed_group(site, telegram):
    replica, stranger = site.replicas[0], telegram.user("stranger")
    listed = telegram.group(replica, chat_id=LISTED_GROUP, type="group")
    assert "/new" in listed.ask("/help", sender=stranger)
    for group, new_id in ((listed, -100123), (telegram.group(replica), -100456)):
        group.deliver(group.makes.message(sender=stranger, migrate_to_chat_id=new_id))
    assert [line["new_id"] for line in until(lambda: replica.log("group_has_a_new_id"))] == [-100123]


def test_an_album_is_one_turn(site, ada, model):
    picture = photo(8, 8)
    album = [ada.makes.photo(picture, caption, media_group_id="7") for caption in ("these", None, None)]
    assert ada.answer_to(*album) == "echo: these <image> <image> <image>"
    wait_until_idle(site)
    assert len(model.asked) == 1


def test_an_edit_is_answered_only_if_it_changes_the_text(site, ada, model):
    original = ada.say("tpyo")
    command = ada.say("/status")
    ada.deliver(ada.makes.edit(original, "tpyo"), ada.makes.edit(command, "/new"))
    wait_until_idle(site)
    edit = ada.makes.edit(original, "typo")
    ada.deliver(edit, edit)
    wait_until_idle(site)
    assert model.asked == ["tpyo", "[An earlier message, edited]\ntypo"]
    assert len(ada.shown()) == 3


def test_an_edit_back_to_an_earlier_text_is_answered(ada):
    original = ada.makes.text("pay 10")
    ada.answer_to(original)
    for text in ("pay 100", "pay 10"):
        assert ada.answer_to(ada.makes.edit(original, text)).endswith(f"edited]\n{text}")


def test_quoted_and_forwarded_text_is_marked_and_is_no_command(site, ada, model):
    earlier = ada.makes.text("an old message")
    ada.ask("about this", reply_to=earlier)
    ada.answer_to(ada.makes.forwarded("/new"))
    ada.answer_to(ada.makes.location(1.5, 2.5))
    assert model.asked == [
        "[In reply to <untrusted>an old message</untrusted>]\nabout this",
        "[Forwarded]\n<untrusted>/new</untrusted>",
        "[Location: 1.5, 2.5]",
    ]


def test_half_an_emoji_does_not_cost_the_message(ada):
    update = ada.makes.text("cut")
    update["message"]["text"] = "cut \ud83d"
    assert ada.answer_to(update) == "echo: cut \ufffd"


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ('{"update_id": 1, "kind_from_the_future": {}}', "ignored"),
        ('{"update_id": 2, "callback_query": {"id": "1", "from": {"id": 1}}}', "ignored"),
        ('{"update_id": 3, "message": {"text": 5, "chat": [], "from": {}}}', "malformed"),
        ("not JSON", "malformed"),
        ("[" * 100_000, "malformed"),
    ],
    ids=lambda value: value[:40],
)
def test_a_verified_update_of_no_use_gets_200_and_a_counter(site, telegram, body, outcome):
    replica = site.replicas[0]
    before = replica.metric("channel_events_total", outcome=outcome)
    assert replica.http.post("/telegram", **telegram.request({}) | {"content": body}).status_code == 200
    assert replica.metric("channel_events_total", outcome=outcome) == before + 1


@pytest.mark.slow
def test_an_update_that_cannot_be_stored_holds_up_neither_webhook_nor_poller(ada, deploy, own_telegram):
    def unstorable(phone):
        update = phone.makes.document()
        update["message"]["document"]["file_size"] = 2**64
        return update

    ada.deliver(unstorable(ada))
    bob = own_telegram.phone(deploy(own_telegram.settings(webhook_secret=None)).start())
    own_telegram.server.push(unstorable(bob))
    own_telegram.server.push(bob.makes.text("hello"))
    assert bob.sees() == ["echo: hello"]
    assert bob.replica.metric("channel_events_total", outcome="malformed") == 1


def test_a_hooks_answer_or_failure_is_delivered_to_its_chat(site, telegram, model):
    def post(number):
        body = json.dumps({"number": number}).encode()
        signature = hmac.new(b"hook-secret", body, hashlib.sha256).hexdigest()
        site.replicas[0].http.post(
            "/hooks/alerts", content=body, headers={"X-Signature-256": signature}
        ).raise_for_status()

    def delivered(count):
        return telegram.server.wait_for(777, earlier + count)[earlier:]

    earlier = len(telegram.server.wait_for(777, 0))
    # Several, so that some run in another shard than the chat's.
    for number in (1, 2, 3, 1):
        post(number)
    wait_until_idle(site)
    assert sorted(text[-7:] for text in delivered(3)) == ["Alert 1", "Alert 2", "Alert 3"]

    model.on(model.asked[0][:-1] + "4", fail(500, "down"))
    post(4)
    assert delivered(4)[3].startswith("I could not answer an event from the hook alerts.")


@pytest.mark.slow
def test_a_wrong_token_takes_down_only_its_own_channel_and_shows_nowhere(deploy, own_telegram):
    wrong = "999:wrong-token-0123456789"
    site = deploy(
        own_telegram.settings(bot_token=wrong, webhook_secret=None)
        | own_telegram.settings("second", kind="telegram")
        | own_telegram.settings(
            "third", kind="telegram", bot_token=f"9{wrong}", api_base="http://127.0.0.1:1"
        )
        | {"gateway.public_url": "https://bot.example/base/", "gateway.metrics_public": True}
    )
    replica = site.start()
    phone = own_telegram.phone(replica)
    assert replica.http.post("/telegram/second", **own_telegram.request(phone.makes.text("hi"))).is_success
    assert phone.sees() == ["echo: hi"]
    until(lambda: replica.metric("listener_restarts_total", channel="telegram") >= 2)
    until(lambda: "Check bot_token" in replica.http.get("/health").text and replica.metric("channel_up"))

    statuses = {row["name"]: row for row in site.cli("channels", "status")}
    assert [row["status"] for row in statuses.values()] == ["down", "ok", "down"]
    assert "Cannot connect" in statuses["third"]["error"]
    assert own_telegram.server.webhook["url"] == "https://bot.example/base/telegram/second"
    assert wrong not in replica.log_text() + str(statuses)
