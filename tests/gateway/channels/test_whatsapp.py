import json

import pytest

from tests.standins import whatsapp_rules
from tests.standins.openai_server import say
from tests.standins.platform_server import BAD_GATEWAY
from tests.standins.whatsapp_events import id_of
from tests.support.platforms import dead_letter, wait_until_idle
from tests.support.waiting import until


@pytest.fixture
def ada(site, whatsapp):
    return whatsapp.phone(site.replicas[0])


def test_the_handshake_echoes_the_challenge_only_for_the_token(site, whatsapp):
    def shake(token, mode="subscribe"):
        query = {"hub.mode": mode, "hub.verify_token": token, "hub.challenge": "<b>42</b>"}
        return site.replicas[0].http.get("/whatsapp", params=query)

    answer = shake(whatsapp.server.verify_token)
    assert (answer.text, answer.headers["content-type"]) == ("<b>42</b>", "text/plain; charset=utf-8")
    assert shake("wrong é").status_code == shake(whatsapp.server.verify_token, "other").status_code == 403


def test_the_signature_covers_the_raw_bytes(ada, whatsapp):
    request = whatsapp.request(ada.makes.text("hello"))
    assert (
        ada.replica.http.post("/whatsapp", **request | {"content": request["content"] + b" "}).status_code
        == 401
    )


def test_every_message_of_a_batch_is_answered_whatever_else_it_holds(site, whatsapp, ada, model):
    bob = whatsapp.phone(ada.replica)
    broken = ada.makes.text("broken")
    broken["messages"][0]["text"] = None
    first = [[ada.makes.text("one"), broken, bob.makes.text("two")], ada.makes.status("wamid.unknown")]
    batch = whatsapp.server.webhook(first, [ada.makes.text("three")])
    assert ada.replica.http.post("/whatsapp", **batch).status_code == 200
    assert (ada.sees(2), bob.sees()) == (["echo: one", "echo: three"], ["echo: two"])


def test_reactions_statuses_and_another_numbers_messages_start_no_turn(site, whatsapp, ada, model):
    ada.ask("hello")
    [shown] = ada.shown()
    elsewhere = ada.makes.text("for another number")
    ada.deliver(ada.makes.reaction(shown), ada.makes.status(shown, "delivered"))
    body = json.dumps(whatsapp.server.envelope(elsewhere, phone_number_id="1")).encode()
    assert ada.replica.http.post("/whatsapp", content=body, headers=whatsapp.server.sign(body)).is_success
    wait_until_idle(site)
    assert (model.asked, len(ada.shown())) == (["hello"], 1)


def test_someone_who_hides_their_number_stays_admitted_and_keeps_their_history(ada, model):
    ada.ask("with my number")
    assert ada.ask("without it", by="user_id") == "echo: without it"
    assert model.history("without it") == ["with my number", "echo: with my number"]
    assert f"You: {ada.identity} " in ada.ask("/status", by="user_id")


def test_a_sender_with_only_a_number_or_with_none_is_reached(site, whatsapp):
    assert whatsapp.phone(site.replicas[0], by="phone").ask("hello") == "echo: hello"
    hidden = whatsapp.phone(site.replicas[0], "stranger", by="user_id")
    assert f"Your id is {hidden.identity}." in hidden.ask("hello")


def test_a_message_is_marked_as_read(ada, whatsapp):
    event = ada.say("/help")
    [receipt] = until(lambda: whatsapp.server.calls("read", ada.chat))
    assert receipt.params["message_id"] == id_of(event)


def test_a_message_that_comes_days_late_keeps_its_sending_time(ada, model):
    ada.ask("hello")
    ada.ask("see you tomorrow", timestamp="1700000000")
    assert model.asked[1] == "[Sent 2023-11-14 22:13 UTC]\nsee you tomorrow"


@pytest.mark.parametrize("late", [False, True], ids=["refused at once", "failed later"])
def test_once_the_window_has_closed_the_template_carries_the_reply(site, ada, whatsapp, model, late):
    model.on("hello", say("Two\n\nlines."))
    event = ada.makes.text("hello")
    whatsapp.server.close_window(ada.chat, late)
    ada.deliver(event)
    if late:
        [lost] = until(lambda: whatsapp.server.undelivered(ada.chat))
        failure = ada.makes.status(lost, "failed", 131047)
        ada.deliver(failure, failure)
    wait_until_idle(site)
    assert ada.sees() == ["Your assistant wrote: Two lines. Reply to go on."]


def test_templates_keep_the_order_of_the_failures(site, ada, whatsapp):
    events = [ada.makes.text("one"), ada.makes.text("two")]
    whatsapp.server.close_window(ada.chat, True)
    ada.deliver(*events)
    wait_until_idle(site)
    ada.script(BAD_GATEWAY)
    first, second = (ada.makes.status(lost, "failed") for lost in whatsapp.server.undelivered(ada.chat))
    ada.deliver(first)
    until(lambda: len(ada.sends()) >= 3)
    ada.deliver(second)
    assert [text.split()[4] for text in ada.sees(2)] == ["one", "two"]


@pytest.mark.slow
def test_a_later_failure_is_a_dead_letter_that_can_be_sent_again(site, ada):
    ada.ask("hello")
    ada.deliver(ada.makes.status(ada.shown()[0], "failed", 131026))
    letter = dead_letter(site, ada.identity)
    assert (letter["kind"], "131026" in letter["cause"]) == ("delivery", True)
    site.cli("dead-letters", "retry", letter["id"])
    assert ada.sees(2) == ["echo: hello"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("template", [{}, {"template": "hello_world"}], ids=["none", "a nudge"])
def test_a_reply_that_no_template_carried_is_a_dead_letter(deploy, own_whatsapp, template):
    site = deploy(own_whatsapp.settings(**template))
    phone = own_whatsapp.phone(site.start())
    event = phone.makes.text("hello")
    own_whatsapp.server.close_window(phone.chat)
    phone.deliver(event)
    assert dead_letter(site, phone.identity)["code"] == "window_closed"
    assert [shown.template for shown in phone.shown()] == list(template.values())


@pytest.mark.slow
def test_an_expired_token_shows_as_down_and_holds_replies_back(deploy, own_whatsapp):
    own_whatsapp.server.on("phone_number", None, *[whatsapp_rules.error(190)] * 100)
    site = deploy(own_whatsapp.settings())
    phone = own_whatsapp.phone(site.start())
    until(lambda: "Check access_token" in phone.replica.http.get("/health").text)
    phone.script(whatsapp_rules.error(190))
    assert phone.ask("hello") == "echo: hello"


@pytest.mark.slow
def test_the_status_shows_what_silences_a_channel_that_is_up(deploy, own_whatsapp):
    site = deploy(own_whatsapp.settings())
    replica = site.start()
    until(lambda: replica.metric("channel_up"))
    phone = own_whatsapp.phone(replica)
    for _ in range(20):
        assert replica.http.post("/whatsapp", content=b"{}").status_code == 401
    phone.script(BAD_GATEWAY)
    phone.ask("hello")

    [status] = site.cli("channels", "status")
    assert (status["status"], status["send_error"]) == ("ok", "WhatsApp gave HTTP 502.")
    assert status["send_failed_secs_ago"] <= status["bad_signature_secs_ago"] < 60
    assert len(replica.log("signature_refused")) == 1
