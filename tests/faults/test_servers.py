"""The fault harness on the other servers that Laneway supports, and with its roles apart."""

import pytest

from tests.faults.checker import check
from tests.faults.harness import Plan, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


@pytest.mark.parametrize("topology", ["redis7", "valkey"])
def test_the_promises_hold_on_another_server(topology, tmp_path):
    plan = Plan(topology=topology, kinds=("kill", "restart_redis", "lose_replies", "model_fails"))
    assert check(run(plan, tmp_path)).breaches == {}


def test_the_promises_hold_with_edges_and_workers_apart(tmp_path):
    record = run(Plan(topology="roles", kinds=("kill", "kill_edge", "terminate"), polling=True), tmp_path)
    assert check(record).breaches == {}
    assert {record.roles[each.node] for each in record.calls + record.charges + record.sends} == {"worker"}
