import re

import pytest

from tests.standins.openai_server import call
from tests.support.deployment import ROOT
from tests.support.waiting import until


def test_health_and_readiness(user):
    health = until(lambda: (body := user.replica.http.get("/health").json())["paired"] and body)
    assert health["status"] == "ok"
    assert health["runtime"]["components"] == {"redis": {"status": "ok"}, "provider": {"status": "ok"}}
    assert user.replica.http.get("/ready").status_code == 200
    assert user.replica.http.get("/health", headers={"X-Forwarded-For": "192.0.2.1"}).json() == {
        "status": "ok"
    }


def test_metrics_count_what_happened_and_hold_no_user_data(user, model):
    replica = user.replica
    watched = [
        ("requests_total", {"route": "/webhook", "status": "200"}, 2),
        ("requests_total", {"route": "other", "status": "404"}, 1),
        ("refusals_total", {"cause": "empty_content"}, 1),
        ("duplicates_total", {}, 1),
        ("turn_duration_seconds_count", {"kind": "turn"}, 1),
        ("model_duration_seconds_count", {"provider": "main"}, 2),
        ("tokens_total", {"direction": "input"}, 22),
        ("skill_calls_total", {"skill": "produce", "outcome": "ok"}, 1),
        ("skill_calls_total", {"skill": "unknown"}, 1),
    ]
    before = [replica.metric(name, **labels) for name, labels, _ in watched]
    model.on("private-words", call(("produce", {"schema": "private-words"}), ("private-words", {})))
    for _ in range(2):
        user.ask("private-words", key="k", session="private-words")
    user.post("")
    user.request("GET", "/private-words")

    rises = [
        replica.metric(name, **labels) - was for (name, labels, _), was in zip(watched, before, strict=True)
    ]
    assert rises == [rise for _, _, rise in watched]
    assert not re.search(f"private-words|{user.name}", replica.http.get("/metrics").text)


def test_the_manual_lists_exactly_the_metrics_that_exist(user):
    served = set(re.findall(r"# TYPE (laneway_(?!process_)\w+)", user.replica.http.get("/metrics").text))
    assert served == set(re.findall(r"`(laneway_(?!process_)\w+)", (ROOT / "docs/operations.md").read_text()))


def test_a_turns_log_lines_carry_its_id_and_not_its_text(user, model):
    model.on("confidential", call(("produce", {"schema": "confidential"})))
    turn = user.post("confidential").json()["id"]
    events = lambda: [line["event"] for line in user.replica.log() if line.get("turn_id") == turn]  # noqa: E731
    until(lambda: events() == ["skill_called", "turn_ended"])
    assert "confidential" not in user.replica.log_text()


@pytest.mark.slow
def test_an_exposed_gateway_keeps_its_details_and_its_pairing_code_to_itself(deploy):
    site = deploy({"gateway.public_url": "https://bot.example"})
    closed = site.start()
    assert closed.pairing_code is None
    assert closed.http.get("/health").json() == {"status": "ok"}
    assert site.user(closed).request("GET", "/metrics").status_code == 401

    guarded = site.start(LANEWAY_GATEWAY__METRICS_TOKEN="scrape-me")
    for token, status in (("scrape-me", 200), ("wrong", 401)):
        headers = {"Authorization": f"Bearer {token}"}
        assert guarded.http.get("/metrics", headers=headers).status_code == status
        assert ("runtime" in guarded.http.get("/health", headers=headers).json()) == (status == 200)
    assert site.start(LANEWAY_GATEWAY__METRICS_PUBLIC="true").http.get("/metrics").status_code == 200
