"""A model for background work, whose requests are scripted by a phrase that they hold."""

from collections import defaultdict, deque

from tests.standins.openai_server import API_KEY, OpenAIServer, say


class LightModel(OpenAIServer):
    """It takes the requests whose system prompt holds `cue`, and says `usual` unless scripted."""

    def __init__(self, cue, usual):
        super().__init__()
        self.cue, self.usual = cue, usual
        self.bodies, self.scripts = [], defaultdict(deque)

    def settings(self):
        values = {
            "base_url": self.url,
            "api_key": API_KEY,
            "model": "tiny",
            "tier": "light",
            "max_retries": 0,
        }
        return {f"providers.small.{key}": value for key, value in values.items()}

    def when(self, phrase, *steps):
        self.scripts[phrase].extend(steps)

    def about(self, phrase):
        return [body for body in self.bodies if phrase in str(body["messages"])]

    def next_step(self, body):
        if self.cue not in body["messages"][0]["content"]:
            return super().next_step(body)
        self.bodies.append(body)
        for phrase, steps in list(self.scripts.items()):
            if steps and phrase in str(body["messages"]):
                return steps.popleft()
        return say(self.usual)
