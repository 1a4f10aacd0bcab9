import asyncio
import json

import pytest
from pydantic import ValidationError

from agent_core.egress.client import Egress
from agent_core.egress.settings import EgressSettings
from agent_core.safety.redaction import Redactor
from agent_core.skills.protocol import SkillBroken, SkillContext, SkillError
from agent_core.web.search import egress_for, engine_url, search_skill
from agent_core.web.settings import WebSettings
from tests.standins.search_servers import BRAVE_KEY, Brave, SearXNG

CONTEXT = SkillContext(principal="ann", conversation=None, call_id="1")


def search(server, query, secrets=(), **arguments):
    brave = {"brave_api_key": BRAVE_KEY, "brave_api_base": server.url}
    settings = WebSettings(**brave if isinstance(server, Brave) else {"searxng_url": server.url})
    engine, redact = engine_url(settings), Redactor([*settings.secrets(), *secrets])

    async def run():
        async with Egress(egress_for(engine, EgressSettings()), redact.holds_secret) as egress:
            skill = search_skill(egress, engine, settings, redact)
            return await skill.bind(json.dumps({"query": query, **arguments}), CONTEXT).run()

    return asyncio.run(run())["results"]


def failure(server, query):
    with pytest.raises(SkillError) as caught:
        search(server, query)
    return caught.value


@pytest.mark.parametrize("engine", [SearXNG, Brave])
def test_both_engines_give_the_same_kind_of_result(engine):
    with engine() as server:
        assert search(server, "C++ für #1", limit=1) == [
            {"title": "C++ für #1 0", "url": "https://site.example/0", "snippet": "About C++ für #1"}
        ]
        assert search(server, "nothing") == []


def test_a_snippet_is_scrubbed_before_it_is_cut(monkeypatch):
    monkeypatch.setattr("agent_core.web.search.MAX_SNIPPET_CHARS", 10)
    with SearXNG() as server:
        [hit] = search(server, "rare words", limit=1, secrets=["rare words 0", "About rare words"])
    assert (hit["title"], hit["snippet"]) == ("[redacted]", "[redacted]")


def test_no_query_counts_as_a_fault_of_the_engine():
    with SearXNG() as searxng, Brave() as brave:
        searxng.unresponsive_engines, brave.rate_limited = [["wikipedia", "timeout"]], True
        errors = [failure(brave, query) for query in (" ", "a " * 51, "a" * 401)]
        assert not brave.seen
        errors += [failure(brave, "tides"), failure(searxng, "!!w tides"), failure(searxng, "nothing")]
        assert {type(error) for error in errors} == {SkillError}
        assert {seen.path for seen in searxng.seen} == {"/search"}


def test_an_engine_that_is_set_up_wrongly_says_what_to_change():
    with SearXNG() as searxng, Brave() as brave:
        searxng.formats, brave.key = ["html"], "another"
        for server, words in ((searxng, "search.formats"), (brave, "web.brave_api_key")):
            error = failure(server, "tides")
            assert isinstance(error, SkillBroken)
            assert words in str(error)


def test_two_engines_are_refused():
    with pytest.raises(ValidationError, match="not both"):
        WebSettings(searxng_url="http://localhost", brave_api_key=BRAVE_KEY)
