import pytest

from tests.standins.telegram_server import TelegramServer
from tests.support.platforms import Telegram
from tests.support.waiting import until


class Planner:
    """A user of /v1/schedules."""

    def __init__(self, user):
        self.user = user
        self.name = user.name

    def post(self, when, headers=None, **fields):
        return self.user.request("POST", "/v1/schedules", headers, json={"when": when, **fields})

    def add(self, when, **fields):
        response = self.post(when, **fields)
        assert response.status_code == 201, response.text
        return response.json()

    def request(self, method, schedule, path="", **fields):
        return self.user.request(method, f"/v1/schedules/{schedule['id']}{path}", json=fields or None)

    def get(self, schedule):
        return self.request("GET", schedule).raise_for_status().json()

    def change(self, schedule, **fields):
        return self.request("PATCH", schedule, **fields).raise_for_status().json()

    def run(self, schedule):
        return self.request("POST", schedule, "/runs").raise_for_status().json()["id"]

    def run_to_its_end(self, schedule):
        self.user.ended(self.run(schedule))
        return self.get(schedule)

    def all(self):
        return self.user.request("GET", "/v1/schedules").raise_for_status().json()["schedules"]

    def history(self, schedule, count=1, secs=20):
        """The oldest first, once there are that many."""
        return until(lambda: len(runs := self.get(schedule)["history"]) >= count and runs[::-1], secs)


@pytest.fixture(scope="session")
def planner_of():
    return Planner


@pytest.fixture(scope="module")
def telegram():
    with TelegramServer(chat_per_sec=None, group_per_min=None) as server:
        yield Telegram(server)
