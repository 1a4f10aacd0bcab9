import re

import pytest

from agent_core.identity.principals import Scope
from gateway.api.admin.operations import OPERATIONS


def test_no_admin_route_answers_without_the_scope(user):
    for operation in OPERATIONS:
        path = re.sub(r"\{.*?\}", "x", operation.path)
        assert user.replica.http.request(operation.method, path).status_code == 401, path
        assert user.request(operation.method, path).json()["code"] == "missing_scope", path


@pytest.mark.slow
def test_an_action_is_audited_even_when_it_fails(shared):
    admin = shared.user(shared.replicas[0], scopes=[Scope.ADMIN])
    assert admin.request("POST", "/v1/admin/dead-letters/unheard-of/retry").status_code == 404
    [entry] = shared.cli("audit", "--principal", admin.name)
    assert (entry["skill"], entry["outcome"]) == ("admin.retry_dead_letter", "error")
    assert "unheard-of" in entry["arguments"]
