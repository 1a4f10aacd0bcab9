"""Schedules under real time, kills and restores."""

import json
import shutil
import time
from collections import Counter
from datetime import datetime
from itertools import pairwise

import pytest

from tests.gateway.workflows.support import shelve
from tests.gateway.workflows.test_confinement import RUN, SANDBOXES
from tests.standins.openai_server import call, say
from tests.standins.telegram_server import TelegramServer
from tests.support import redis_server
from tests.support.deployment import ROOT
from tests.support.platforms import Telegram
from tests.support.waiting import until

pytestmark = pytest.mark.slow
QUICK = {"schedules.min_interval_secs": 1, "schedules.history": 1000, "lanes.lease_secs": 1}
LATER = "0 9 29 2 *"


def instants(runs):
    return sorted(round(datetime.fromisoformat(run["due_at"]).timestamp()) for run in runs)


def has_no_gap_and_no_repeat(runs):
    return {later - earlier for earlier, later in pairwise(instants(runs))} == {1}


def test_each_instant_runs_once_on_three_replicas_that_are_killed(deploy, model, planner_of):
    site = deploy(QUICK)
    edge = site.start("--role", "edge")
    workers, ann = site.start_several(3, "--role", "worker"), planner_of(site.user(edge))
    made = [ann.add("every 1s", text=f"Tick {number}", missed="all") for number in range(30)]
    held = model.hold("Slow at first")
    made.append(ann.add("every 1s", task="Slow at first", missed="all", overlap="queue"))
    held.reached()
    # All three, so that one dies with the task in hand, and each just as the timers fire.
    for worker in workers:
        time.sleep(1.003 - time.time() % 1)
        worker.kill()
        site.start("--role", "worker")
    held.release()
    ended = time.time()

    for schedule in made:
        until(lambda each=schedule: instants(ann.history(each))[-1] > ended, 40)
        runs = ann.history(schedule)
        assert {run["status"] for run in runs} == {"done"}
        assert has_no_gap_and_no_repeat(runs)
        assert runs[0]["due_at"] == schedule["next_runs"][0]
    assert any(worker.log("turn_resumed") for worker in site.replicas)


def test_runs_that_were_missed_or_overlap_follow_their_policy(deploy, model, planner_of):
    site = deploy(QUICK | {"schedules.grace_secs": 1, "gateway.metrics_public": True})
    edge = site.start("--role", "edge")
    ann = planner_of(site.user(edge))
    every = {policy: ann.add("every 1s", text="Tick", missed=policy) for policy in ("all", "skip")}
    one_off = {policy: ann.add("in 1s", text="Once", missed=policy) for policy in ("once", "skip")}
    slow, held = ann.add("every 1s", task="Outlasts its interval"), model.hold("Outlasts its interval")
    time.sleep(4)
    assert edge.metric("queue_depth") == edge.metric("queue_oldest_age_seconds") == 0

    site.start("--role", "worker")
    caught_up = ann.history(every["all"], 4)
    assert has_no_gap_and_no_repeat(caught_up)
    assert {run["status"] for run in caught_up} == {"done"}
    missed, first, *_ = ann.history(every["skip"], 2)
    assert (missed["status"], missed["due_at"]) == ("missed", every["skip"]["next_runs"][0])
    assert instants([first])[0] - instants([missed])[0] >= 2
    assert [[run["status"] for run in ann.history(each)] for each in one_off.values()] == [
        ["done"],
        ["missed"],
    ]

    held.reached()
    until(lambda: Counter(run["status"] for run in ann.history(slow))["skipped"] >= 2)
    assert len(model.requests("Outlasts its interval")) == 1
    held.release()
    until(lambda: len(model.requests("Outlasts its interval")) > 1)
    due = [run["due_at"] for run in ann.history(slow)]
    assert due == sorted(due)


def test_deaths_do_not_add_up_and_not_even_many_at_once_end_a_schedule(deploy, planner_of):
    site = deploy(QUICK)
    ann, client = planner_of(site.user(site.start())), site.redis.client
    made = ann.add(LATER, text="Hardy")

    def timer():
        [queue] = client.keys(f"*:queue:*{made['id']}")
        return f"{queue.partition(':queue:')[0]}:job:{client.lindex(queue, 0)}"

    # No kill can be aimed at the millisecond for which a timer is held.
    first = timer()
    client.hset(first, "deaths", 2)
    ann.change(made, name="Woken")
    until(lambda: not client.hexists(first, "deaths"))
    assert timer() == first

    client.hset(first, "deaths", 3)
    ann.change(made, name="Woken again")
    until(lambda: timer() != first)
    ann.change(made, when="in 1s")
    assert [run["note"] for run in ann.history(made)] == ["Hardy"]


def test_a_restored_store_has_its_schedules_and_their_history(deploy, tmp_path, planner_of):
    site = deploy(QUICK)
    replica = site.start()
    ann = planner_of(site.user(replica))
    ticking, paused = ann.add("every 1s", text="Tick", missed="all"), ann.add(LATER, text="No", paused=True)
    waiting = ann.add(LATER, text="Later")
    ann.history(ticking)
    replica.stop()
    site.cli("backup", str(tmp_path / "backup"))

    with redis_server.single(tmp_path / "new") as store:
        restored = deploy(QUICK, redis_url=store.url)
        restored.cli("restore", str(tmp_path / "backup"))
        began = time.time()
        ann = planner_of(ann.user.on(restored.start()))
        until(lambda: instants(ann.history(ticking))[-1] > began)
        assert has_no_gap_and_no_repeat(ann.history(ticking))
        assert ann.history(ticking)[0]["due_at"] == ticking["next_runs"][0]
        assert (ann.get(paused)["state"], ann.get(waiting)["history"]) == ("paused", [])
        assert ann.get(waiting)["next_runs"] == waiting["next_runs"]
        restored.replicas[0].kill()


def test_the_operator_manages_a_text_with_no_provider_set_up(deploy, telegram):
    site = deploy(telegram.settings() | {"schedules.keep_finished_secs": 1}, model=None)
    early = site.run("cron", "add", LATER, "--text", "x", "--json")
    assert "No worker is up" in early.stderr
    site.cli("cron", "remove", json.loads(early.stdout)["id"])
    chat = telegram.phone(site.start())
    assert (
        "The channels are telegram" in site.run("cron", "add", LATER, "--text", "x", "--to", "fax:1").stderr
    )
    which = site.cli("cron", "add", LATER, "--text", "Backup done?", "--to", chat.identity)["id"]
    assert site.cli("cron", "pause", which)["state"] == "paused"
    assert site.run("cron", "list").stdout.splitlines()[1].split()[:3] == [which, "owner", "paused"]
    site.cli("cron", "run", which)
    assert chat.sees()[0] == "Backup done?"
    assert [(run["status"], run["by_hand"]) for run in site.cli("cron", "history", which)] == [("done", True)]
    assert "-02-29T09:00:00+00:00" in site.run("cron", "resume", which).stdout
    site.cli("cron", "remove", which)
    assert "No schedule has that id" in site.run("cron", "remove", which).stderr

    site.cli("cron", "add", "in 1s", "--text", "And gone", "--principal", chat.identity)
    assert chat.sees(2)[1] == "And gone"
    until(lambda: site.cli("cron", "list") == [])
    assert not site.redis.client.keys("*:queue:*schedule*")


def test_a_person_who_is_no_longer_admitted_gets_nothing_run(deploy, model):
    with TelegramServer(chat_per_sec=None) as server:
        telegram = Telegram(server)
        site = deploy(telegram.settings())
        phone = telegram.phone(site.start())
        model.on("Plan it", call(("cron_create", {"when": LATER, "task": "Spend money"})), say("Done."))
        phone.ask("Plan it")
        phone.replica.stop()

        site = deploy(telegram.settings(allow_from=[1]))
        site.start()
        [made] = site.cli("cron", "list")
        site.cli("cron", "run", made["id"])
        [ended] = until(lambda: [each for each in site.cli("cron", "list") if each["state"] == "paused"])
        assert ended["paused_because"] == "The person who asked no longer has these rights."
        assert (model.requests("Spend money"), len(phone.shown())) == ([], 1)


def test_a_schedule_starts_a_workflow_with_its_input(deploy, tmp_path, planner_of):
    site = deploy()
    replica = site.start()
    (file := tmp_path / "greet.yaml").write_text(
        "name: greet\n"
        "description: Greets.\n"
        "input: {type: object, properties: {who: {type: string}, how: {type: string}}, required: [who]}\n"
        "steps: [{name: say, prompt: 'Greet {{ input.who }}'}]\n"
    )
    site.cli("workflows", "add", str(file))
    ann, member = (planner_of(site.user(replica, role)) for role in ("owner", "member"))
    assert "who" in ann.post(LATER, workflow="greet").json()["error"]
    assert member.post(LATER, workflow="greet", input={"who": "Bo"}).status_code == 404

    add = ("cron", "add", "in 1s", "--workflow", "greet", "--input", "who=Bo", "--principal", ann.name)
    assert "gives who twice" in site.run(*add, "--input", "who=Cy").stderr
    made = site.cli(*add, "--input", "how=warmly")
    assert made["arguments"]["input"] == {"who": "Bo", "how": "warmly"}
    [run] = ann.history(made)
    assert (run["status"], run["note"].splitlines()[-1]) == ("done", "Greet <untrusted>Bo</untrusted>")
    site.user(replica, "member", ann.name)
    assert ann.run_to_its_end(made)["last_run"]["status"] == "failed"


def test_an_agent_cannot_leave_its_sandbox_through_a_scheduled_workflow(deploy, model, planner_of):
    tables = {name: table | {"kind": "remote"} for name, table in SANDBOXES.items()}
    site = deploy({f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()})
    shutil.copy(ROOT / "tests/agent_core/agents/extensions.py", site.home / "plugins")
    ann = planner_of(site.user(site.start()))
    shelve(site, RUN)
    for agent, status in (("online", "done"), ("jailed", "failed")):
        model.on("go", call(("cron_create", {"when": LATER, "workflow": "program"})), say("Done."))
        ann.user.ask("go", agent=agent, session=agent)
        assert ann.run_to_its_end(ann.all()[-1])["last_run"]["status"] == status


def test_schedules_work_on_cluster_and_go_with_an_erased_principal(deploy, tmp_path, planner_of):
    with redis_server.one_node_cluster(tmp_path / "cluster") as cluster:
        site = deploy(QUICK, redis_url=cluster.url)
        ann = planner_of(site.user(site.start()))
        ticking, _ = ann.add("every 1s", task="A secret task"), ann.add(LATER, text="A secret text")
        assert ann.history(ticking)[0]["status"] == "done"
        assert len(site.cli("cron", "list")) == 2
        site.cli("principals", "erase", ann.name, "--yes")
        assert site.cli("cron", "list") == []
        assert not cluster.client.keys(f"*{ann.name}*schedule*")
        site.replicas[0].kill()
