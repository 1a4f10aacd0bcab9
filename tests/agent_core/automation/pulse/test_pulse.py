import asyncio
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from agent_core.persona.documents import HEARTBEAT, Documents
from agent_core.store.store import Store
from tests.standins.light_model import LightModel
from tests.standins.openai_server import Pause, after, call, fail, say
from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Phone, Telegram
from tests.support.waiting import until

CUE = "This is a periodic check"
TEMPLATE = "---\ntitle: Beat\n---\n# Checks\n<!-- a\nhint -->\n```md\n# Keep empty\n```\n- [ ]\n1.\n---"
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def light_server():
    with LightModel(CUE, "HEARTBEAT_OK") as server:
        yield server


@pytest.fixture
def light(light_server, model):
    light_server.bodies.clear()
    light_server.scripts.clear()
    yield light_server
    assert light_server.refusals == []


@pytest.fixture(scope="module")
def telegram():
    with TelegramServer() as server:
        yield Telegram(server)


@pytest.fixture(scope="module")
def chats(telegram):
    return telegram.settings() | {
        "gateway.public_url": "https://bot.example",
        "schedules.min_interval_secs": 1,
    }


@pytest.fixture(scope="module")
def site(open_site, light_server, chats):
    with open_site(chats | light_server.settings() | {"memory.auto_recall": True}) as site:
        site.start()
        yield site


@pytest.fixture
def ada(site, light):
    """Over the API, where replies are not paced as they are in a chat."""
    ada = site.user(site.replicas[0], "member")
    yield ada
    ada.ask("/pulse off")


@pytest.fixture
def phone(site, telegram, light):
    return telegram.phone(site.replicas[0])


def keep_checklist(site, principal, text):
    """As `laneway workspace push` does, without a process's start-up for each test."""

    async def write():
        store = Store(site.redis_url)
        try:
            await Documents(store).write(principal, {HEARTBEAT: {"old": "", "new": text}})
        finally:
            await store.close()

    asyncio.run(write())


def begin(site, person, checklist="- Is the disk full?"):
    keep_checklist(site, person.identity if isinstance(person, Phone) else person.name, checklist)
    assert "The pulse is on" in person.ask("/pulse on 1d always")


def settle(site):
    """Only timers are left."""
    until(lambda: all(key.endswith("/schedule:pulse") for key in site.redis.client.keys("*:queue:*")))


def beat(site, phone):
    """What one check sends."""
    count = len(phone.shown())
    phone.say("/pulse run")
    phone.sees(count + 1)
    settle(site)
    return [each.text for each in phone.shown()[count:] if not each.text.startswith("Checking now")]


def check(site, user):
    """How one check went."""
    user.ask("/pulse run")
    settle(site)
    return user.ask("/pulse").partition("Last check: ")[2].partition(", ")[2]


def hours_from_now(zone, opens, closes):
    now = datetime.now(ZoneInfo(zone))
    return "-".join(f"{now + timedelta(hours=hours):%H:%M}" for hours in (opens, closes))


def test_the_pulse_is_off_until_it_is_asked_for_and_its_checklist_is_in_no_turn(site, ada, model):
    keep_checklist(site, ada.name, "- Is the disk full?")
    ada.ask("Good day to you")
    assert "disk" not in str(model.requests("Good day to you"))
    assert ada.ask("/pulse") == "The pulse is off."
    assert "Turn it on first" in ada.ask("/pulse run")
    assert "every 30m, 08:00-22:00 (UTC)" in ada.ask("/pulse on")
    assert "every 2h, 22:00-06:00" in ada.ask("/pulse on every 2 hours 10pm - 6am")
    for mistake in ("on soon", "on 25:00-26:00", "up"):
        assert "The pulse is" not in ada.ask(f"/pulse {mistake}")
    assert "every 2h, 22:00-06:00" in ada.ask("/pulse status")


def test_a_beat_is_small_and_silent_when_all_is_well(site, ada, light, model):
    model.on("My disk is called Zebra", call(("memory_store", {"text": "The disk is called Zebra"})))
    ada.ask("My disk is called Zebra")
    begin(site, ada)
    light.when("disk full", say("I looked.\n\n**HEARTBEAT_OK**"))
    assert check(site, ada) == "done. Nothing to say."
    [body] = light.bodies
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert "Zebra" not in str(body)
    assert "notify" not in [tool["function"]["name"] for tool in body["tools"]]


@pytest.mark.parametrize("checklist", ["", TEMPLATE], ids=["missing", "template"])
def test_a_checklist_without_items_costs_no_model_call(site, ada, light, checklist):
    begin(site, ada, checklist)
    assert check(site, ada).startswith("skipped. HEARTBEAT.md has no items")
    assert light.bodies == []


@slow
def test_an_alert_is_sent_once_until_it_changes(site, phone, light):
    begin(site, phone)
    answers = ["The disk is 95% full.", "**disk 95% full**\nALERT: Rent is due", "The disk is 99% full."]
    light.when(
        "disk full", *(say(f"ALERT: {answer}") for answer in [answers[0], *answers]), say("HEARTBEAT_OK")
    )
    sent = [beat(site, phone) for _ in range(5)]
    assert sent == [["The disk is 95% full."], [], ["Rent is due"], ["The disk is 99% full."], []]
    assert "<untrusted>- The disk is 95% full.</untrusted>" in light.bodies[1]["messages"][1]["content"]


def test_a_group_has_no_pulse_and_learns_nothing_of_a_members(site, phone, telegram):
    begin(site, phone)
    answer = telegram.group(site.replicas[0]).ask("/pulse", sender=phone.makes.user)
    assert answer.endswith("Send /pulse in a private chat.")


@slow
def test_repeated_failure_pauses_the_pulse_and_tells_its_owner_once(deploy, chats, telegram, light):
    site = deploy(chats, model=light)
    phone = telegram.phone(site.start())
    begin(site, phone)
    light.when("disk full", *[fail(400)] * 3)
    *quiet, [told] = (beat(site, phone) for _ in range(3))
    assert quiet == [[], []]
    assert "paused" in told
    assert "The pulse is paused" in phone.ask("/pulse")
    assert "The pulse is on: every 1d" in phone.ask("/pulse on")


@slow
def test_turning_it_on_from_another_chat_moves_it_there(site, ada, phone, telegram, light):
    new_phone = telegram.phone(site.replicas[0])
    for each in (phone, new_phone):
        each.ask(re.search(r"/link \w+", ada.ask("/link"))[0])
    keep_checklist(site, ada.name, "- Is the disk full?")
    phone.ask("/pulse on 1d always"), phone.ask("/unlink")
    assert f"Alerts go to {new_phone.identity}" in new_phone.ask("/pulse on")
    assert check(site, ada) == "done. Nothing to say."


@slow
def test_it_beats_by_itself_only_within_the_persons_own_hours(site, ada, light):
    sleeper = site.user(site.replicas[0])
    # Together the two spans fill the day, so one of them crosses midnight.
    for each, checklist, hours in ((sleeper, "- Asleep?", (1, -1)), (ada, "- Awake?", (-1, 1))):
        keep_checklist(site, each.name, checklist)
        each.ask("/timezone Asia/Tokyo")
        assert "Asia/Tokyo" in each.ask(f"/pulse on 1s {hours_from_now('Asia/Tokyo', *hours)}")
    until(lambda: len(light.about("Awake?")) >= 2)
    assert light.about("Asleep?") == []
    sleeper.ask("/pulse off")

    ada.ask("/timezone America/Lima")
    until(lambda: "(America/Lima)" in ada.ask("/pulse"))
    next_check = ada.ask("/pulse").partition("Next check: ")[2].split()[0]
    assert datetime.fromisoformat(next_check) - datetime.now(ZoneInfo("UTC")) > timedelta(hours=1)


@slow
def test_an_operator_pushes_a_checklist_and_works_the_pulse(site, phone, light, model, tmp_path):
    ada = site.user(site.replicas[0])
    whose = ("--principal", ada.name)
    (tmp_path / "HEARTBEAT.md").write_text("- Is the rent due?\n")
    (tmp_path / "USER.md").write_text("Ada is a sailor.\n")
    site.cli("workspace", "push", str(tmp_path), *whose)
    site.cli("workspace", "pull", str(tmp_path / "copy"), *whose)
    assert (tmp_path / "copy/HEARTBEAT.md").read_text() == "- Is the rent due?\n"
    ada.ask("Who am I")
    prompt = str(model.requests("Who am I"))
    assert ("sailor" in prompt, "rent due" in prompt) == (True, False)

    assert "No principal" in site.run("pulse", "on", "--principal", "nobody").stderr
    assert "The channels are telegram" in site.run("pulse", "on", "--to", "fax:1", *whose).stderr
    assert site.cli("pulse", "on", "--every", "1d", "--to", phone.identity, *whose)["state"] == "active"
    light.when("rent due", say("ALERT: The rent is due."))
    site.cli("pulse", "run", *whose)
    assert phone.sees() == ["The rent is due."]
    assert "sailor" not in str(light.bodies)
    assert "done. The rent is due." in site.run("pulse", "status", *whose).stdout
    assert site.cli("pulse", "off", *whose) == {"state": "off", "principal": ada.name, "has_checklist": True}


@slow
def test_without_a_light_model_the_usual_one_beats_and_a_crash_loses_no_alert(deploy, chats, telegram, light):
    site = deploy(chats | {"lanes.lease_secs": 1, "pulse.skills": ["memory_recall"]}, model=light)
    phone = telegram.phone(first := site.start())
    begin(site, phone)
    light.when("disk full", after(pause := Pause(), say("ALERT: Lost")), say("ALERT: The disk is full."))
    phone.ask("/pulse run")
    pause.reached()
    until(lambda: not site.redis.client.keys("*:queue:chat*"))
    first.kill()
    pause.release()
    site.start()
    settle(site)
    assert phone.sees(3)[2:] == ["The disk is full."]
    assert [tool["function"]["name"] for tool in light.bodies[0]["tools"]] == ["memory_recall"]


@slow
def test_a_beat_keeps_within_its_principals_budget(deploy, light):
    site = deploy(light.settings() | {"budget.per_principal.daily_tokens": 1})
    ada = site.user(site.start())
    begin(site, ada)
    assert "your daily budget" in check(site, ada)
    assert light.bodies == []
