import pytest

from agent_core.identity.principals import Scope
from tests.agent_core.automation.goals.scripting import Goal, GoalModel, decide, finish, plan
from tests.agent_core.automation.workflows import support as flows
from tests.standins.openai_server import say
from tests.support.waiting import until

FORKED = """
steps:
  - name: look
    skill: look_up
    arguments: {what: "{{ input.what }}"}
    branch: "{{ input.what }}"
    routes: {bill: charge, default: end}
  - name: charge
    skill: send_invoice
    arguments: {customer: ada}
    approval: true
"""


class Admin:
    def __init__(self, site, whose=None):
        self.user, self.whose = site.user(site.replicas[-1], scopes=[Scope.ADMIN]), whose

    def request(self, method, path, body=None, **query):
        whose = {"principal": self.whose} if self.whose else {}
        return self.user.request(method, f"/v1/admin{path}", params=whose | query, json=body)

    def __call__(self, method, path, body=None, **query):
        response = self.request(method, path, body, **query)
        assert response.status_code == 200, response.text
        return response.json()


@pytest.fixture(scope="module")
def mind():
    with GoalModel() as server:
        yield server


@pytest.fixture(scope="module")
def site(open_site, mind):
    with open_site({"providers.main.base_url": mind.url}) as site:
        site.start()
        yield site


@pytest.fixture
def ada(site):
    return site.user(site.replicas[0])


def remind(user, text):
    made = user.request("POST", "/v1/schedules", json={"when": "0 9 1 1 *", "text": text})
    return made.raise_for_status().json()["id"]


@pytest.mark.slow
def test_anyones_schedule_is_listed_paused_run_and_deleted(site, ada):
    bob = site.user(site.replicas[0])
    ids = [remind(ada, "stretch"), remind(bob, "water")]
    assert {each["id"] for each in Admin(site)("GET", "/schedules")["schedules"]} >= {*ids}
    page = Admin(site)("GET", "/schedules", limit=1)
    assert (len(page["schedules"]), page["more"]) == (1, True)

    admin, path = Admin(site, ada.name), f"/schedules/{ids[0]}"
    assert [each["name"] for each in admin("GET", "/schedules")["schedules"]] == ["stretch"]
    assert admin("POST", f"{path}/pause")["next_runs"] == []
    admin("POST", f"{path}/run")
    [run] = until(lambda: admin("GET", path)["history"])
    assert (run["status"], run["by_hand"]) == ("done", True)
    assert admin("POST", f"{path}/resume")["state"] == "active"
    assert admin.request("DELETE", path, principal=bob.name).status_code == 404
    admin("DELETE", path)
    assert ada.request("GET", "/v1/schedules").json()["schedules"] == []


@pytest.mark.slow
def test_a_run_keeps_the_graph_that_it_began_with_and_can_be_cancelled(site, ada):
    name, admin = flows.add(site, FORKED), Admin(site, ada.name)
    order = {"principal": ada.name, "input": {"what": "bill"}}
    assert (
        admin.request("POST", f"/workflows/{name}/runs", order | {"principal": "nobody"}).status_code == 404
    )
    run_id = admin("POST", f"/workflows/{name}/runs", order)["id"]
    flows.asked(ada, run_id)
    flows.add(site, "steps: [{name: other, prompt: Hello}]", name)
    assert [step["name"] for step in admin("GET", f"/workflows/{name}")["outline"]] == ["other"]

    run = admin("GET", f"/runs/{run_id}")
    assert [step["routes"] for step in run["outline"]] == [
        {"bill": "charge", "other": "end", "default": "end"},
        {"ok": "end"},
    ]
    assert flows.path_of(run) == ["look:bill", "charge:None"]
    [listed] = Admin(site)("GET", "/runs", workflow=name)["runs"]
    assert (listed["id"], listed["principal"]) == (run_id, ada.name)
    admin("POST", f"/runs/{run_id}/cancel")
    assert flows.ended(ada, run_id)["status"] == "cancelled"


@pytest.mark.slow
def test_a_goal_is_set_answered_and_stopped_for_its_principal(site, ada, mind):
    asking = plan("Look."), say("Looked."), decide("ask", "Which one?")
    admin = Admin(site, ada.name)
    path = f"/goals/{admin('POST', '/goals', {'text': mind.script(*asking, *finish('The red one.'))})['id']}"
    until(lambda: admin("GET", path)["question"] == "Which one?")
    admin("POST", f"{path}/messages", {"text": "Red."})
    until(lambda: admin("GET", path)["outcome"] == "The red one.")
    assert admin.request("POST", f"{path}/messages", {"text": "Late."}).status_code == 409

    second = Goal(ada, mind.script(*asking))
    admin("POST", f"/goals/{second.reaches('asking')['id']}/stop")
    second.reaches("stopped")
    own = [each for each in Admin(site)("GET", "/goals")["goals"] if each["principal"] == ada.name]
    assert [each["status"] for each in own] == ["stopped", "done"]


@pytest.mark.slow
def test_work_that_an_earlier_release_stored_is_listed_until_its_owner_is_erased(site, mind):
    ada, store = site.user(site.replicas[0], name="ada.early"), site.redis.client
    remind(ada, "stretch")
    flows.run(ada, flows.add(site, FORKED), {"what": "weather"})
    Goal(ada, mind.script(*finish())).reaches("done")
    until(lambda: not store.keys("*:queue:*filing*"))
    store.delete(*store.keys("*:holders:*"))
    site.start()
    admin = Admin(site)
    for name in ("schedules", "runs", "goals"):
        until(lambda name=name: ada.name in [each["principal"] for each in admin("GET", f"/{name}")[name]])
    site.cli("principals", "erase", ada.name, "--yes")
    assert not any(store.zscore(key, ada.name) for key in store.keys("*:holders:*"))
