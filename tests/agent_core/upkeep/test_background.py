"""Work that runs without a prompt, in a person's export and erasure, in `db stats` and in a backup."""

import json
import re
from datetime import datetime
from itertools import pairwise

import pytest

from tests.agent_core.automation.goals.scripting import Goal, GoalModel, finish
from tests.agent_core.backup.scenario import share_secret_key
from tests.agent_core.backup.test_under_traffic import backup_held_at
from tests.agent_core.upkeep.stores import dump, exported, holding
from tests.standins.openai_server import call, say
from tests.standins.telegram_server import TelegramServer
from tests.support import redis_server
from tests.support.platforms import Telegram
from tests.support.waiting import until

pytestmark = pytest.mark.slow
ASKS = say('{"question": "Which colour?"}')
WORKFLOW = """
name: jot
input: {type: object, properties: {word: {type: string}, ask: {type: boolean, default: false}}}
steps:
  - {name: look, skill: memory_recall, arguments: {query: "{{ input.word }}"}, branches: [true, false],
     branch: "{{ input.ask }}", routes: {"true": wait, "false": end}}
  - {name: wait, skill: memory_recall, arguments: {query: "{{ input.word }}"}, approval: true}
output: "jotted {{ input.word }}"
"""


class Mind(GoalModel):
    """For reflection and the pulse, it repeats the last word that a person is known by."""

    def next_step(self, body):
        system, word = body["messages"][0]["content"], re.search(".*(quokka|wombat)", str(body["messages"]))
        if "You keep an assistant's notes" in system:
            return say(
                json.dumps({"notes": [{"text": f"Keeps a {word[1]}", "replaces": []}] if word else []})
            )
        if "This is a periodic check" in system:
            return say(f"The {word[1]} is hungry.")
        return super().next_step(body)


@pytest.fixture
def mind():
    with Mind() as server:
        yield server


@pytest.fixture
def telegram():
    with TelegramServer(chat_per_sec=None, group_per_min=None) as server:
        yield Telegram(server)


@pytest.fixture
def settings(telegram):
    return telegram.settings() | {
        "gateway.public_url": "https://bot.example",
        "reflection.enabled": True,
        "schedules.min_interval_secs": 1,
        "schedules.history": 1000,
        "roles.member.skills": ["workflow_jot"],
    }


@pytest.fixture
def site(deploy, settings, mind):
    site = share_secret_key(deploy(settings, model=mind))
    site.start()
    (site.home / "jot.yaml").write_text(WORKFLOW)
    site.cli("workflows", "add", str(site.home / "jot.yaml"))
    return site


def get(user, path):
    return user.request("GET", path).raise_for_status().json()


def schedule(user, when, **fields):
    return (
        user.request("POST", "/v1/schedules", json={"when": when, **fields}).raise_for_status().json()["id"]
    )


def held(user):
    return int((re.search(r"Keeping (\d+)", user.ask("/dnd")) or [0, 0])[1])


def set_everything_up(site, telegram, mind, name, word):
    user, phone = site.user(site.replicas[0], name=name), telegram.phone(site.replicas[0])
    phone.ask(re.search(r"/link \w+", user.ask("/link"))[0])
    user.ask("/timezone Lisbon"), user.ask("/dnd 22-7"), user.ask("/dnd indefinite")
    for number in range(2):
        user.request("POST", "/v1/notifications", json={"text": f"held {word} {number}"}).raise_for_status()
    until(lambda: held(user) == 2)
    schedule(user, "0 9 1 1 *", text=f"yearly {word}")
    Goal(user, mind.script(*finish(f"found {word}"), text=f"find {word}")).reaches("done")
    user.goal = Goal(user, mind.script(ASKS, *finish(), text=f"paint {word}"))
    user.goal.reaches("asking")
    site.cli("workflows", "run", "jot", f"word={word}", "--principal", name)
    user.ask(f"/run jot word={word} ask=true", session="runs")
    until(lambda: len(site.redis.client.keys("*:approval:*")) == len(site.redis.client.keys("*:goals:*")))
    user.ask(f"I keep a {word}"), user.ask("/new")
    until(lambda: f"Keeps a {word}" in user.ask("/memory"))
    (folder := site.home / word).mkdir()
    (folder / "HEARTBEAT.md").write_text(f"- Is the {word} fed?")
    site.cli("workspace", "push", str(folder), "--principal", name)
    user.ask("/pulse on 1d always"), user.ask("/pulse run")
    until(lambda: holding(dump(site.redis), f":job:.*held_notification.*{word} is hungry"))
    return user, phone


def test_background_work_is_handed_over_and_erased_and_nobody_elses_is(site, telegram, mind, tmp_path):
    her, phone = set_everything_up(site, telegram, mind, "zelda", "quokka")
    other, others_phone = set_everything_up(site, telegram, mind, "zelda.b", "wombat")
    schedule(her, "every 1s", text="tick quokka")
    schedule(other, "in 1 second", text="for her from another", to=phone.identity)

    group, bot = telegram.group(site.replicas[0]), f"@{telegram.server.username}"
    group.ask("/dnd indefinite", sender=phone.makes.user)
    for speaker, word in ((phone.makes.user, "quokka"), (others_phone.makes.user, "wombat")):
        asks = call(("cron_create", {"when": "every 1s", "text": f"group {word}"}))
        mind.on(f'[From "Ada", telegram:{speaker["id"]}]\nremind us', asks)
        group.say(f"{bot} remind us", sender=speaker)
        until(lambda word=word: holding(dump(site.redis), f":job:.*held_notification.*group {word}"))
    group.say("/run jot word=numbat ask=true", sender=others_phone.makes.user)
    until(lambda: holding(dump(site.redis), ":approval:.*numbat"))

    uses = {row["use"] for row in site.cli("db", "stats")["uses"]}
    assert uses >= {"schedules", "workflows", "goals", "notifications", "preferences", "pulse", "reflection"}
    assert "other" not in uses

    files = {name: data.decode() for name, data in exported(site, "zelda", tmp_path).items()}
    assert not re.search("wombat|numbat", "".join(files.values()))
    assert json.loads(files["preferences.json"]) == {
        "timezone": "Europe/Lisbon",
        "quiet_windows": ["22:00-07:00"],
        "quiet_until": "indefinite",
    }
    expected = {
        "schedules.jsonl": ["yearly quokka", "tick quokka", "group quokka", '"pulse"'],
        "workflow-runs.jsonl": ["jotted quokka", '"waiting"'],
        "goals.jsonl": ["found quokka", "Which colour?"],
        "held-notifications.jsonl": ["held quokka 0", "tick quokka", "for her from another"],
        "pulse-alerts.jsonl": ["quokka is hungry"],
        "reflection.jsonl": ["Keeps a quokka"],
        "HEARTBEAT.md": ["quokka fed"],
    }
    assert {
        name: [each for each in words if each in files[name]] for name, words in expected.items()
    } == expected

    removed = site.cli("principals", "erase", "zelda", "--yes")["removed"]
    assert (removed["schedules"], removed["goals"], removed["workflow_runs"]) == (4, 2, 2)
    # Her timers would have fired by the time that his has, twice.
    ticks = len(holding(dump(site.redis), "held_notification.*group wombat"))
    until(lambda: len(holding(dump(site.redis), "held_notification.*group wombat")) >= ticks + 2)
    assert holding(dump(site.redis), r"(?i)quokka|zelda(?!\.b)") == {}
    assert not [text for text in phone.sees() if "quokka" in text and "Approve" not in text]

    (tmp_path / "out.zip").unlink()
    assert b"numbat" in exported(site, group.identity, tmp_path)["workflow-runs.jsonl"]
    site.cli("principals", "erase", group.identity, "--yes")
    assert not holding(
        holding(dump(site.redis), rf"{group.chat}\b|group wombat|numbat"), r"^(?!\S*:audited:)"
    )
    assert len(get(other, "/v1/schedules")["schedules"]) == 3
    other.goal.say("Blue"), other.goal.reaches("done")
    other.ask("/dnd clear")
    until(lambda: "held wombat 1" in others_phone.sees())


def test_a_backup_brings_background_work_back_and_each_instant_runs_once(
    site, deploy, settings, telegram, mind, tmp_path
):
    user, phone = set_everything_up(site, telegram, mind, "ada", "quokka")
    clock = site.user(site.replicas[0])
    ticking = [schedule(clock, "every 1s", text="tick", missed="all", overlap="queue") for _ in range(20)]
    until(lambda: get(clock, f"/v1/schedules/{ticking[-1]}")["history"])
    before, count = exported(site, "ada", tmp_path), held(user)
    site.cli("backup", str(tmp_path / "backup.gz"))
    site.replicas[0].kill()
    killed_at = datetime.now().astimezone()

    with redis_server.single(tmp_path / "target-store") as store:
        target = share_secret_key(deploy(settings, redis_url=store.url, model=mind, home=tmp_path / "target"))
        target.cli("restore", str(tmp_path / "backup.gz"))
        (tmp_path / "out.zip").unlink()
        assert exported(target, "ada", tmp_path) == before
        replica = target.start()
        user, clock = user.on(replica), clock.on(replica)

        def instants(each):
            runs = get(clock, f"/v1/schedules/{each}")["history"]
            due = sorted(datetime.fromisoformat(run["due_at"]) for run in runs if run["status"] == "done")
            return due[-1] > killed_at and due

        for each in ticking:
            due = until(lambda each=each: instants(each))
            assert {(later - earlier).total_seconds() for earlier, later in pairwise(due)} == {1}

        assert held(user) == count
        seen = len(phone.shown())
        user.ask("/dnd clear")
        assert phone.sees(seen + 2)[seen : seen + 2] == ["held quokka 0", "held quokka 1"]
        user.request("POST", "/v1/goals/g2/messages", json={"text": "Blue"}).raise_for_status()
        until(lambda: get(user, "/v1/goals/g2")["status"] == "done")
        [request] = target.cli("approvals", "list")
        user.ask(f"/approve {request['request_id']}")
        until(
            lambda: (
                {run["status"] for run in target.cli("workflows", "runs", "--principal", "ada")} == {"done"}
            )
        )
        replica.kill()


def test_a_restored_session_is_reflected_on_from_where_the_backup_cut_it(deploy, mind, tmp_path):
    def tell(user, word):
        user.ask(f"I keep a {word}"), user.ask("/new")
        until(lambda: f"Keeps a {word}" in user.ask("/memory"))

    settings, file = {"reflection.enabled": True}, tmp_path / "backup.gz"
    site = share_secret_key(deploy(settings, model=mind))
    user = site.user(site.start())
    user.ask("hello")
    with backup_held_at(site, "last/out", file):
        tell(user, "quokka")
    with redis_server.single(tmp_path / "target-store") as store:
        target = share_secret_key(deploy(settings, redis_url=store.url, model=mind, home=tmp_path / "target"))
        target.cli("restore", str(file))
        user = user.on(target.start())
        tell(user, "wombat")
        user.replica.kill()
