"""What is sent to people who did not just ask for it, and when."""

import hmac
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.standins.openai_server import call
from tests.support.mcp_client import call_tool
from tests.support.platforms import Phone, dead_letter, wait_until_idle
from tests.support.waiting import until


def link(phone, user):
    """Nothing has to wait for the chat's pace but the one answer."""
    phone.ask(re.search(r"/link \w{12}", user.ask("/link"))[0])
    return phone


def post(user, text, key=None, **query):
    headers = {"Idempotency-Key": key} if key else {}
    return user.request("POST", "/v1/notifications", headers, json={"text": text}, params=query)


def notify(user, *texts):
    return [post(user, text).raise_for_status().json() for text in texts][-1]


def wait_until_held(user, count):
    until(lambda: f"Keeping {count} held" in user.ask("/dnd status"))


def window_around_now(zone):
    now = datetime.now(ZoneInfo(zone))
    return f"{now - timedelta(hours=2):%H:%M}-{now + timedelta(hours=2):%H:%M}"


@pytest.fixture
def person(site):
    return site.user(site.replicas[0], "member")


@pytest.fixture
def chat(site, person, whatsapp):
    """WhatsApp lets forty messages through before it sets a pace."""
    return link(whatsapp.phone(site.replicas[1]), person)


def test_a_notification_reaches_each_linked_chat_once_and_no_other(site, person, chat, ada, telegram):
    link(ada, person)
    bystander = telegram.phone(site.replicas[0])
    first = post(person, "*Done* <now>", key="build-1")
    again = post(person.on(site.replicas[1]), "*Done* <now>", key="build-1")
    assert first.status_code == again.status_code == 202
    assert sorted(first.json()["chats"]) == [ada.identity, chat.identity]
    assert again.json() == first.json() | {"idempotent": True}
    assert post(person, "Another text", key="build-1").status_code == 422
    wait_until_idle(site)
    assert (ada.sees()[1:], len(chat.shown()), bystander.shown()) == (["*Done* <now>"], 2, [])
    # The number may be someone else's by now.
    assert chat.sends()[-1].params["recipient"] == chat.makes.user_id


def test_a_notification_that_cannot_be_sent_is_refused_with_the_cause(site, person, model):
    refused = post(person, "Hello")
    assert (refused.status_code, refused.json()["code"]) == (409, "no_chat")
    assert [post(person, text).status_code for text in (" \n", "x" * 16_001, None)] == [400] * 3
    model.on("tell me", call(("notify", {"text": "Hello"})))
    person.ask("tell me")
    assert "has no chat to send to" in model.tool_results("tell me")[-1]


def test_only_the_admin_scope_reaches_another_principal_and_that_is_logged(site, whatsapp):
    phone, replica = whatsapp.phone(site.replicas[0]), site.replicas[0]
    phone.ask("/status")
    owner, admin = site.user(replica), site.user(replica, scopes=["admin"])
    assert post(owner, "Hello", principal=phone.identity).status_code == 403
    assert owner.request("GET", "/v1/timezone", params={"principal": phone.identity}).status_code == 403
    assert post(admin, "Hello", principal="whatsapp:15550109999").json()["code"] == "no_chat"
    assert post(admin, "Hello", principal=phone.identity).status_code == 202
    assert phone.sees(2)[1] == "Hello"
    logged = [line["owner"] for line in replica.log("admin_access") if line["admin"] == admin.name]
    assert phone.identity in logged


def test_the_skill_sends_to_its_callers_chats_and_in_a_group_to_the_group(
    site, person, chat, telegram, model
):
    assert not call_tool(person, "notify", text="From a client").is_error
    assert chat.sees(2)[1] == "From a client"

    group = telegram.group(site.replicas[0])
    speaker, words = telegram.user(), f"@{telegram.server.username} shout"
    model.on(f'[From "Ada", telegram:{speaker["id"]}]\nshout', call(("notify", {"text": "**Lunch**"})))
    group.say(words, sender=speaker)
    assert "Lunch" in group.sees(2)


def test_held_messages_wait_apart_from_replies_and_go_out_in_order(site, person, chat):
    assert "quiet until /dnd clear" in chat.ask("/dnd indefinite")
    sent = notify(person, "one", "two", "three")
    assert (sent["held"], sent["held_until"]) == (True, None)
    wait_until_held(person, 3)
    assert "Are you there?" in chat.ask("Are you there?")
    assert len(chat.shown()) == 3
    assert site.redis.client.keys("*:waiting:*") == site.redis.client.keys("*:load:*") == []

    assert person.ask("/dnd clear") == "Do not disturb is off. Sending 3 held notifications."
    notify(person, "four")
    assert chat.sees(7)[3:] == ["one", "two", "three", "four"]


@pytest.mark.parametrize("change", ["window", "zone", "zone by the API"])
def test_a_change_of_window_or_zone_lets_held_messages_go_at_once(person, chat, change):
    person.ask("/timezone tokyo")
    assert "It is quiet until" in person.ask(f"/dnd set {window_around_now('Asia/Tokyo')}")
    ends = datetime.fromisoformat(notify(person, "held")["held_until"])
    assert f"{ends.astimezone(ZoneInfo('Asia/Tokyo')):%H:%M} (Asia/Tokyo)" in person.ask("/dnd")
    wait_until_held(person, 1)
    if change == "window":
        person.ask(f"/dnd set {window_around_now('UTC')}")
    elif change == "zone":
        person.ask("/timezone UTC")
    else:
        person.request("PUT", "/v1/timezone", json={"timezone": "UTC"}).raise_for_status()
    assert chat.sees(2)[1] == "held"


@pytest.mark.slow
def test_a_spell_ends_by_itself_and_not_before(person, chat):
    person.ask("/dnd indefinite")
    notify(person, "later")
    wait_until_held(person, 1)
    earliest = datetime.now() + timedelta(seconds=1)
    person.ask("/dnd for 1 second")
    assert chat.sees(2)[1] == "later"
    assert datetime.now() >= earliest
    assert person.ask("/dnd").startswith("Do not disturb is off.")


def test_a_chat_that_is_unlinked_meanwhile_gets_nothing_that_was_held(site, person, chat, ada):
    link(ada, person)
    person.ask("/dnd 3 days")
    notify(person, "private")
    wait_until_held(person, 1)
    ada.ask("/unlink")
    person.ask("/dnd off")
    assert chat.sees(2)[1] == "private"
    wait_until_idle(site)
    assert "private" not in ada.sees()


def test_what_a_chat_had_held_before_its_link_follows_the_hours_that_it_has_now(
    site, person, whatsapp, model
):
    phone = whatsapp.phone(site.replicas[0])
    phone.ask("/dnd on")
    model.on("tell me", call(("notify", {"text": "from before"})))
    phone.ask("tell me")
    assert "Held until /dnd clear" in model.tool_results("tell me")[-1]
    link(phone, person).say("/dnd clear")
    assert "from before" in phone.sees(5)


@pytest.mark.slow
def test_what_is_held_for_a_revoked_chat_becomes_a_dead_letter(site, person, chat):
    person.ask("/dnd indefinite")
    notify(person, "private")
    wait_until_held(person, 1)
    site.cli("pair", "revoke", chat.identity)
    person.ask("/dnd clear")
    letter = dead_letter(site, person.name)
    assert (letter["code"], len(chat.shown())) == ("no_chat", 1)
    link(chat, person)
    site.cli("dead-letters", "retry", letter["id"])
    assert chat.sees(3)[2] == "private"


def test_links_that_an_earlier_release_made_are_found(site, person, chat):
    site.redis.client.delete("lw:{identity}:linked:")
    assert notify(person, "Hello")["chats"] == [chat.identity]


def test_a_spell_can_end_on_a_named_day(person):
    assert "It is quiet until 09:00 on " in person.ask("/dnd until tomorrow 9am")
    for words in ("monday", "2020-01-01 09:00", "2999-01-01 09:00"):
        assert "Nothing changed" in person.ask(f"/dnd until {words}")


def test_words_that_mean_nothing_change_nothing(person):
    person.ask("/dnd set 10pm-7am, 13-14")
    answers = [person.ask(f"/dnd {words}") for words in ("set", "set 25:00-07:00", "7-7", "soon", "9" * 5000)]
    causes = ("not understand", "25:00 is not a time", "whole day", "not understand", "up to 200")
    assert [cause in answer for cause, answer in zip(causes, answers, strict=True)] == [True] * 5
    assert "Quiet each day: 13:00-14:00, 22:00-07:00 (UTC)" in person.ask("/dnd STATUS")
    assert "Did you mean Europe/Berlin?" in person.ask("/timezone Europe/Berln")
    assert "Did you mean America/New_York?" in person.ask("/timezone EST")
    assert "offset does not follow" in person.ask("/timezone GMT+2")
    assert person.request("PUT", "/v1/timezone", json={"timezone": "../etc"}).status_code == 400
    assert "You have not chosen" in person.ask("/timezone")


def test_the_model_learns_the_local_time_and_can_save_the_zone(person, model):
    model.on("when", call(("local_time", {})))
    model.on("moved", call(("local_time", {"set_timezone": "Asia/Kathmandu"})))
    person.ask("when")
    assert "+00:00 UTC (a default" in model.tool_results("when")[-1]
    person.ask("moved")
    day, moment, zone = model.tool_results("moved")[-1].split()
    told = datetime.fromisoformat(moment)
    assert (day, moment[-6:], zone) == (f"{told:%A}", "+05:45", "Asia/Kathmandu")
    assert abs(told - datetime.now(told.tzinfo)) < timedelta(minutes=5)
    assert person.request("GET", "/v1/timezone").json().items() >= {"timezone": zone, "chosen": True}.items()


def test_a_groups_quiet_hours_are_its_own(site, ada, telegram):
    group = telegram.group(site.replicas[0])
    ada.ask("/timezone Lisbon")
    assert "(UTC)" in group.ask("/dnd 2h", sender=ada.makes.user)
    assert ada.ask("/dnd").startswith("Do not disturb is off.")


@pytest.fixture
def strict_site(deploy, own_whatsapp):
    limits = {"notifications.max_per_hour": 5, "notifications.max_held": 3, "lanes.lease_secs": 1}
    limits |= {"lanes.max_queued_per_principal": 3, "lanes.max_queued_total": 3, "lanes.retention_secs": 1}
    site = deploy(own_whatsapp.settings(delivery_ttl_secs=2) | limits | {"gateway.metrics_public": True})
    site.start()
    return site


@pytest.mark.slow
def test_held_messages_outlast_replicas_and_retention_and_at_the_cap_none_is_lost(strict_site, own_whatsapp):
    site, [replica] = strict_site, strict_site.replicas
    person = site.user(replica, "member")
    chat = link(own_whatsapp.phone(replica), person)
    person.ask("/dnd indefinite")
    for count, text in enumerate(("one", "two", "three"), 1):
        post(person, text, key=text).raise_for_status()
        wait_until_held(person, count)
    refused = post(person, "four")
    assert (refused.status_code, refused.json()["code"]) == (429, "too_many_held")
    assert post(person, "three", key="three").json()["idempotent"]
    reminder = {"when": "in 2 seconds", "text": "a reminder"}
    person.request("POST", "/v1/schedules", json=reminder).raise_for_status()
    letter = dead_letter(site, person.name)
    assert letter["code"] == "too_many_held"

    replica.kill()
    person = person.on(replica := site.start())
    assert person.send("There is room for this")
    assert person.ask("and for this")
    assert (replica.metric("queue_depth"), replica.metric("oldest_queued_seconds")) == (0, 0)
    person.ask("/dnd clear")
    *released, told = chat.sees(5)[1:]
    assert (released, "so 1 more could not be held" in told) == (["one", "two", "three"], True)
    assert replica.metric("queue_wait_seconds_count") == replica.metric("queue_wait_seconds_bucket", le="1.0")
    site.cli("dead-letters", "retry", letter["id"])
    assert chat.sees(6)[5] == "a reminder"

    # Neither the refusal nor the repeat has counted.
    for count in (7, 8):
        notify(person, "more"), chat.sees(count)
    refused = post(person, "too many")
    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert 0 < int(refused.headers["Retry-After"]) <= 3600


@pytest.mark.slow
def test_a_reply_does_not_wait_for_all_that_is_released(site, person, ada):
    link(ada, person)
    person.ask("/dnd indefinite")
    notify(person, *map(str, range(9)))
    wait_until_held(person, 9)
    person.ask("/dnd clear")
    ada.sees(3)
    ada.say("/timezone")
    *texts, last = ada.sees(11)[1:]
    assert ([text for text in texts if text.isdigit()], last) == (list(map(str, range(8))), "8")


@pytest.mark.slow
def test_what_a_hook_or_an_operator_sends_to_a_chat_waits_for_that_chats_hours(deploy, own_telegram):
    bot = own_telegram
    her, group = bot.user(), bot.server.group()
    hook = {
        "scheme": "hmac-sha256",
        "secret": "hook-secret",
        "prompt": "Alert",
        "deliver_to": f"telegram:{her['id']}",
    }
    settings = {f"hooks.alerts.{key}": value for key, value in hook.items()}
    site = deploy(bot.settings() | settings | {"gateway.public_url": "https://bot.example"})
    person = site.user(replica := site.start())
    phone = link(Phone(bot, replica, bot.server.private(her), her["id"], None), site.user(replica))
    room = Phone(bot, replica, group, group.id, None)
    phone.ask("/dnd on"), room.ask("/dnd on", sender=her)

    signature = hmac.new(b"hook-secret", b"{}", "sha256").hexdigest()
    replica.http.post(
        "/hooks/alerts", content=b"{}", headers={"X-Signature-256": signature}
    ).raise_for_status()
    reminder = {"when": "in 1 second", "text": "Stand-up", "to": f"telegram:{group.id}"}
    person.request("POST", "/v1/schedules", json=reminder).raise_for_status()
    until(lambda: len(site.redis.client.keys("*:queue:*/held")) == 2)
    assert (len(phone.shown()), len(room.shown())) == (2, 1)
    phone.say("/dnd off"), room.say("/dnd off", sender=her)
    assert any(text.endswith("Alert") for text in phone.sees(4)[2:])
    assert "Stand-up" in room.sees(3)
