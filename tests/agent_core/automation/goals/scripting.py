"""A model stand-in whose scripts go by the goal that a prompt opens with, and a client for /v1/goals."""

import json
import secrets
from collections import defaultdict, deque

from tests.standins.openai_server import OpenAIServer, fail, say
from tests.support.waiting import until

OPENING = "The goal: "
ENDED = ("done", "stuck", "limited", "unanswered", "stopped", "failed")


def plan(*steps):
    return say(json.dumps({"steps": steps}))


def decide(decision, message="", evaluation="As expected."):
    return say(json.dumps({"evaluation": evaluation, "decision": decision, "message": message}))


def finish(outcome="All done."):
    return plan("Wrap up."), say("Wrapped up."), decide("done", outcome)


class GoalModel(OpenAIServer):
    def __init__(self):
        super().__init__()
        self.scripts, self.bodies = defaultdict(deque), defaultdict(list)
        self.summarise = say("A summary.")

    def script(self, *steps, text=None):
        """Returns the text of a goal that gets these replies."""
        text = text or f"reach aim {secrets.token_hex(3)}"
        self.scripts[text] = deque(steps)
        return text

    def next_step(self, body):
        system, opening = (each["content"] for each in body["messages"][:2])
        if not opening.startswith(OPENING):
            return super().next_step(body)
        text = opening.splitlines()[0].removeprefix(OPENING)
        self.bodies[text].append(body)
        if system.startswith("You shorten"):
            return self.summarise
        return self.scripts[text].popleft() if self.scripts[text] else fail(400, "The script has ended.")

    def prompts(self, text):
        """Of each request, all but the system prompt."""
        return [
            "\n".join(each["content"] or "" for each in body["messages"][1:]) for body in self.bodies[text]
        ]


class Goal:
    def __init__(self, user, text, **terms):
        response = user.request("POST", "/v1/goals", json={"text": text, **terms})
        assert response.status_code == 202, response.text
        self.user, self.text, self.path = user, text, response.headers["Location"]

    def look(self):
        return self.user.request("GET", self.path).json()

    def reaches(self, *statuses):
        shown = until(lambda: (now := self.look())["status"] in (*statuses, *ENDED) and now, 30)
        assert shown["status"] in statuses, shown
        return shown

    def say(self, text, **headers):
        return self.user.request("POST", f"{self.path}/messages", headers, json={"text": text})

    def stop(self):
        return self.user.request("DELETE", self.path)


def kinds_in(shown):
    return [event["kind"] for event in shown["trace"]]


def traced(shown, kind):
    return [event["text"] for event in shown["trace"] if event["kind"] == kind]
