import hmac
import json
import re
import shutil
from contextlib import suppress

import httpx2
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.programs import program, run, running
from tests.deploy.shipped import DEPLOY, rewritten
from tests.standins.openai_server import call, fail, say
from tests.standins.telegram_server import TelegramServer
from tests.support.deployment import ROOT, http_client
from tests.support.platforms import Telegram, wait_until_idle
from tests.support.waiting import free_port, until

ALERTS = DEPLOY / "monitoring/alerts.yml"
ALERT_TESTS = DEPLOY / "monitoring/alerts.test.yml"
RULES = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
PANELS = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel.get("targets", [])]
# Each query, with the text in which its result's labels are shown.
QUERIES = [(rule["expr"], rule["annotations"]["summary"]) for rule in RULES]
QUERIES += [(target["expr"], target.get("legendFormat", "")) for target in TARGETS]
TOKEN = "metrics-token-0123456789"


@pytest.fixture
def replica(deploy, model):
    """One that has done a little of everything, since a metric with labels appears at its first use."""
    with TelegramServer() as server:
        telegram = Telegram(server)
        hook = {"hooks.ci.scheme": "hmac-sha256", "hooks.ci.secret": "hook-secret", "hooks.ci.prompt": "Hi"}
        site = deploy(telegram.settings() | hook | {"gateway.metrics_token": TOKEN})
        replica = site.start()
        model.on("look", call(("look_up", {"what": "it"})), say("found"))
        model.on("break", fail(400))
        user = site.user(replica)
        user.ask("look")
        assert user.post("break").status_code == 502
        assert replica.http.get("/metrics").status_code == 401
        signature = hmac.new(b"hook-secret", b"{}", "sha256").hexdigest()
        assert replica.http.post("/hooks/ci", content="{}", headers={"X-Signature-256": signature}).is_success
        telegram.phone(replica).ask("hello")
        wait_until_idle(site)
        yield replica


@pytest.fixture
def prometheus_config(tmp_path):
    """The Compose project's, with its files where the test can put them."""
    shutil.copy(ALERTS, tmp_path)
    (tmp_path / "metrics_token").write_text(TOKEN)
    config = tmp_path / "prometheus.yml"
    config.write_text(rewritten((DEPLOY / "compose/prometheus.yml").read_text(), {"/run/secrets": tmp_path}))
    return config


def test_every_metric_and_label_in_the_rules_and_dashboard_is_served(replica):
    text = replica.http.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    served = {sample.name: {*sample.labels, "job", "instance"} for sample in samples}
    served["up"] = {"job", "instance"}
    for query, shown in QUERIES:
        metrics = set(re.findall(r"\b(?:laneway_\w+|up)\b", query))
        assert metrics, query
        assert metrics <= served.keys(), query
        grouped = set(re.findall(r"\w+", " ".join(re.findall(r"\bby \((.*?)\)", query))))
        matched = set(re.findall(r'(\w+)(?:=|!=|=~|!~)"', query))
        printed = set(re.findall(r"\{\{ *(?:\$labels\.)?(\w+)", shown))
        for metric in metrics:
            assert grouped | matched | printed <= served[metric], query
        assert printed <= grouped or not re.search(r"\b(sum|max)\b", query), query


def test_every_cause_that_a_rule_waits_for_is_an_error_code():
    source = "".join(
        file.read_text() for top in ("agent_core", "gateway") for file in (ROOT / top).rglob("*.py")
    )
    causes = "|".join(re.findall(r'cause=~?"(.*?)"', ALERTS.read_text())).split("|")
    assert [cause for cause in causes if f'"{cause}"' not in source] == []


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_promtool_takes_the_config_and_each_alert_fires_when_it_should(prometheus_config):
    run(program("promtool"), "check", "config", prometheus_config)
    run(program("promtool"), "test", "rules", ALERT_TESTS)
    cases = [
        case
        for test in yaml.safe_load(ALERT_TESTS.read_text())["tests"]
        for case in test.get("alert_rule_test", [])
    ]
    assert {case["alertname"] for case in cases if case.get("exp_alerts")} == {
        rule["alert"] for rule in RULES
    }


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_prometheus_scrapes_with_the_token_and_every_panel_has_data(replica, prometheus_config, tmp_path):
    here = {'"laneway-1:8420", "laneway-2:8420"': f'"127.0.0.1:{replica.port}"', "15s": "1s"}
    prometheus_config.write_text(rewritten(prometheus_config.read_text(), here))
    address = f"127.0.0.1:{free_port()}"

    with (
        running(tmp_path / "log", program("prometheus"), f"--web.listen-address={address}", cwd=tmp_path),
        http_client(base_url=f"http://{address}/api/v1") as api,
    ):

        def result(query):
            response = api.get("/query", params={"query": query.replace("$__rate_interval", "1m")})
            return response.raise_for_status().json()["data"]["result"]

        def scraped_twice():
            with suppress(httpx2.HTTPError):
                return result("count_over_time(laneway_redis_up[1m]) > 1")

        until(scraped_twice, 60)
        assert [target["expr"] for target in TARGETS if not result(target["expr"])] == []
        [group] = api.get("/rules").json()["data"]["groups"]
        assert {rule["health"] for rule in group["rules"]} == {"ok"}
