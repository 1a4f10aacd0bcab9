import pytest

from agent_core.identity.principals import Scope
from tests.standins.openai_server import call, fail
from tests.support.lossy_proxy import LossyProxy
from tests.support.waiting import until

PRICED = {"providers.main.price.input": 2, "providers.main.price.output": 10}


def overview(admin, **query):
    return admin.request("GET", "/v1/admin/overview", params=query).raise_for_status().json()


def concerns(shown):
    return [each["code"] for each in shown["attention"]]


@pytest.mark.parametrize(("span", "points"), [("hour", 60), ("day", 48), ("week", 56)])
def test_each_span_has_all_its_points_in_order(shared, span, points):
    shown = overview(shared.user(shared.replicas[0], scopes=[Scope.ADMIN]), span=span)
    times = [point["since"] for point in shown["activity"]["points"]]
    assert times == sorted(set(times))
    assert len(times) == points


def test_an_unknown_span_is_refused(shared):
    admin = shared.user(shared.replicas[0], scopes=[Scope.ADMIN])
    assert admin.request("GET", "/v1/admin/overview?span=year").status_code == 400


@pytest.mark.slow
def test_the_overview_adds_up_all_replicas_even_one_that_has_stopped(deploy, model):
    site = deploy(PRICED | {"autonomy.level": "supervised"})
    staying, leaving = site.start_several(2)
    admin = site.user(staying, scopes=[Scope.ADMIN, Scope.CHAT])
    assert overview(admin)["idle"]
    # A replica whose report is late counts as no worker for that moment.
    until(lambda: not overview(admin)["attention"])

    costs = [admin.on(each).post("hello").json()["usage"]["cost_usd"] for each in (staying, leaving)]
    leaving.stop()
    until(lambda: overview(admin)["activity"]["total"]["turns"] == 2)
    for span in ("hour", "day", "week"):
        activity = overview(admin, span=span)["activity"]
        total = activity["total"]
        assert total["turns"] == sum(point["turns"] for point in activity["points"]) == 2
        assert total["cost_usd"] == pytest.approx(sum(costs))
        assert 0 < total["p50_ms"] <= total["p95_ms"]
    assert all(site.redis.client.ttl(key) > 0 for key in site.redis.client.keys("*{activity}*"))

    model.on("bill", call(("send_invoice", {"customer": "ada"})))
    admin.send("bill", session="asking")
    until(lambda: concerns(overview(admin)) == ["approvals"])
    model.on("spend", fail(402, "No credit is left.", "insufficient_quota"))
    assert admin.post("spend").status_code == 502
    until(lambda: overview(admin)["activity"]["total"]["failed_turns"] == 1)
    until(lambda: concerns(overview(admin)) == ["provider_cooling", "dead_letters", "approvals"])
    assert not overview(admin)["idle"]

    printed = site.run("status").stdout
    assert "1 dead letter waits" in printed
    assert "key 1: quota" in printed
    staying.stop()
    after = site.cli("status")
    assert (after["replicas"], concerns(after)[0]) == ([], "no_replica")
    assert after["activity"]["total"]["turns"] == 3
    assert site.run("status").stdout.startswith("No replica is running")


@pytest.mark.slow
def test_counts_whose_reply_was_lost_are_added_once(deploy, redis):
    with LossyProxy(redis.port) as proxy:
        site = deploy(redis_url=proxy.url)
        admin = site.user(site.start(), scopes=[Scope.ADMIN, Scope.CHAT])
        admin.ask("one")
        until(lambda: overview(admin)["activity"]["total"]["turns"] == 1)
        proxy.lose_when = lambda request, _: b'"counts":' in request and not proxy.lost
        admin.ask("two")
        until(lambda: proxy.lost)
        site.replicas[0].stop()
        assert site.cli("status")["activity"]["total"]["turns"] == 2


@pytest.mark.slow
def test_status_tells_of_no_worker_and_believes_a_replica_about_its_model(deploy, model):
    site = deploy(model=None)
    edge = site.start("--role", "edge")
    assert concerns(site.cli("status")) == ["no_worker", "no_provider"]
    edge.stop()
    site.start(OPENAI_API_KEY="sk-only-the-replica-has-it", OPENAI_BASE_URL=model.url, LANEWAY_MODEL="tiny")
    shown = until(lambda: not (now := site.cli("status"))["attention"] and now, 60)
    assert (shown["providers"], shown["replicas"][0]["model"]) == ([], "tiny")
