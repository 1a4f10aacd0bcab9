"""An operator who changes settings at one replica, and waits until the others have heard of it."""

from agent_core.identity.principals import Scope
from tests.support.waiting import until

PATH = "/v1/admin/settings"


def wait_for_version(replica, version):
    """By its log, since a request for the settings would make it look."""
    until(lambda: any(line["version"] >= version for line in replica.log("live_settings_adopted")))


class Operator:
    def __init__(self, site, replica=None, followers=()):
        self.user = site.user(replica or site.replicas[0], scopes=[Scope.ADMIN])
        self.followers = followers

    def get(self, path=""):
        return self.user.request("GET", PATH + path).raise_for_status().json()

    def post(self, path="", **body):
        return self.user.request("POST", PATH + path, json=body)

    def change(self, path="", **body):
        response = self.post(path, **body)
        assert response.status_code == 200, response.text
        change = response.json()["change"]
        for replica in self.followers if change else ():
            wait_for_version(replica, change["version"])
        return change

    def set(self, values):
        return self.change(set=values)

    def refusal(self, path="", **body):
        response = self.post(path, **body)
        assert response.status_code == 400, response.text
        return response.json()["error"]

    def setting(self, key):
        [row] = [row for row in self.get()["settings"] if row["key"] == key]
        return row["value"], row["source"]

    def clear(self):
        self.change(unset=[*self.get()["stored"]])


def asked_of(model, user, message="hi"):
    """The name of the model that answered."""
    user.ask(message)
    return model.requests(message)[-1]["model"]
