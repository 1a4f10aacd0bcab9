from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.standins.openai_server import Pause, say
from tests.support.waiting import until

ASYNC = {"Prefer": "respond-async"}


def held(model, *messages):
    pause = Pause()
    for message in messages:
        model.on(message, say(pause, "done"))
    return pause


def refusal(response):
    assert int(response.headers["Retry-After"]) == response.json()["retry_after"] > 0
    return response.status_code, response.json()["code"]


@pytest.mark.slow
def test_the_backlog_is_capped_for_each_principal_and_in_all_and_drains(deploy, model):
    site = deploy({"lanes.max_queued_per_principal": 6, "lanes.max_queued_total": 9})
    edge = site.start("--role", "edge")
    busy, other = site.user(edge), site.user(edge)
    first = busy.send("first", session="first", key="first")
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda n: busy.post(f"busy {n}", headers=ASYNC, session=str(n)), range(20)))
    taken = [reply.json()["id"] for reply in replies if reply.status_code == 202]
    assert len(taken) == 5
    assert {refusal(reply) for reply in replies if reply.status_code != 202} == {
        (429, "principal_queue_full")
    }

    others = [other.send(f"other {number}", session=str(number)) for number in range(3)]
    assert refusal(other.post("one too many")) == (503, "overloaded")
    assert busy.send("first", session="first", key="first") == first
    assert busy.ask("/stop", session="first").startswith("Stopped")
    others.append(other.send("there is room again"))

    site.start("--role", "worker")
    assert {busy.ended(turn)["status"] for turn in taken} == {"done"}
    assert {other.ended(turn)["status"] for turn in others} == {"done"}
    assert busy.ask("later") == "echo: later"
    assert len(model.asked) == 10
    assert site.redis.client.keys("*:load:*") + site.redis.client.keys("*:ready:*") == []


@pytest.mark.slow
def test_a_principal_at_its_limit_leaves_the_other_places_free(deploy, model):
    site = deploy({"lanes.max_in_flight": 8, "lanes.max_in_flight_per_principal": 3})
    edge = site.start("--role", "edge")
    busy, quiet = site.user(edge), site.user(edge)
    messages = [f"busy {number}" for number in range(40)]
    pause = held(model, *messages)
    turns = [busy.send(message, session=message) for message in messages]
    replica = site.start()

    until(lambda: len(model.asked) >= 3)
    assert quiet.ask("by the edge") == "echo: by the edge"
    assert quiet.on(replica).ask("directly") == "echo: directly"
    turns.append(busy.on(replica).send("busy too"))
    assert (len(model.asked), replica.metric("turns_in_flight")) == (5, 3)

    pause.release()
    assert {busy.ended(turn)["status"] for turn in turns} == {"done"}
    assert (len(model.asked), replica.log("turn_resumed")) == (43, [])


@pytest.mark.slow
def test_on_a_full_replica_a_newcomer_does_not_wait_for_anothers_backlog(deploy, model):
    site = deploy({"lanes.max_in_flight": 1})
    replica = site.start()
    busy, quiet = site.user(replica), site.user(replica)
    pause = held(model, "first")
    busy.send("first")
    pause.reached()
    turns = [busy.send(f"busy {number}", session=str(number)) for number in range(160)]
    turn = quiet.send("quiet")
    pause.release()

    assert quiet.ended(turn)["status"] == "done"
    # Each of the 16 shards has its turn, and in its own shard it is second.
    assert model.asked.index("quiet") <= 2 * 16 + 1
    assert {busy.ended(turn)["status"] for turn in turns} == {"done"}
