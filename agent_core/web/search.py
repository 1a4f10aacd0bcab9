"""The skill web_search, through SearXNG or Brave."""

import asyncio
import html
from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import BaseModel, Field, HttpUrl, ValidationError
from yarl import URL

from agent_core.egress.client import Egress, Request, Response
from agent_core.egress.errors import Unreachable
from agent_core.egress.settings import EgressSettings
from agent_core.safety.redaction import Redactor
from agent_core.skills.function import FunctionSkill
from agent_core.skills.protocol import Skill, SkillBroken, SkillError
from agent_core.text import Json
from agent_core.web.answers import egress_errors_as_skill_errors
from agent_core.web.settings import WebSettings

BRAVE_API = HttpUrl("https://api.search.brave.com")
# Brave's limits, which serve for both.
MAX_QUERY_CHARS, MAX_QUERY_WORDS = 400, 50
MAX_SNIPPET_CHARS = 500
ACCEPT = {"Accept": "application/json"}


class _Hit(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    description: str | None = None


class _Hits(BaseModel):
    results: list[_Hit]
    unresponsive_engines: list[object] = []


class _BraveAnswer(BaseModel):
    web: _Hits = _Hits(results=[])


def engine_url(settings: WebSettings) -> URL | None:
    if settings.searxng_url:
        return URL(str(settings.searxng_url).rstrip("/").removesuffix("/search")) / "search"
    if settings.brave_api_key:
        return URL(str(settings.brave_api_base or BRAVE_API)) / "res/v1/web/search"
    return None


def egress_for(engine: URL, settings: EgressSettings) -> EgressSettings:
    """The operator named the engine, so search may reach it. That opens it to no other skill."""
    return settings.model_copy(update={"allow_private": [f"{engine.host_subcomponent}:{engine.port}"]})


def search_skill(egress: Egress, engine: URL, settings: WebSettings, redact: Redactor) -> Skill:
    async def ask(query: Json, **secret_headers: str) -> Response:
        request = Request(str(engine.with_query(query)), headers=ACCEPT, secret_headers=secret_headers)
        with egress_errors_as_skill_errors():
            try:
                # SearXNG answers a query such as "!!w cats" with a redirect to another site.
                return await egress.send(request, follow_redirects=False)
            except Unreachable as error:
                raise SkillBroken(error.message) from None

    async def web_search(query: str, limit: Annotated[int, Field(ge=1, le=20)] = 5) -> Json:
        """Search the web."""
        if not 0 < len(query.split()) <= MAX_QUERY_WORDS or len(query) > MAX_QUERY_CHARS:
            raise SkillError(f"A query has 1 to {MAX_QUERY_WORDS} words, in {MAX_QUERY_CHARS} characters.")
        try:
            if key := settings.brave_api_key:
                hits = await _brave(ask, query, limit, key.get_secret_value())
            else:
                hits = await _searxng(ask, query)
        except ValidationError:
            raise SkillError("The search engine's answer was not a list of results.") from None
        hits = [hit for hit in hits if hit.url][:limit]
        return {"results": await asyncio.to_thread(lambda: [_shown(hit, redact) for hit in hits])}

    timeout_secs = egress.settings.timeout_secs + 10
    return FunctionSkill(web_search, "read", "web_search", untrusted=True, timeout_secs=timeout_secs)


async def _searxng(ask: Callable[..., Awaitable[Response]], query: str) -> list[_Hit]:
    response = await ask({"q": query, "format": "json"})
    if response.status == 403:
        raise SkillBroken("SearXNG refused. Its settings.yml must list json under search.formats.")
    hits = _Hits.model_validate_json(_body(response, "SearXNG"))
    if hits.unresponsive_engines and not hits.results:
        raise SkillError("Nothing was found, but some of SearXNG's engines did not answer. Try again later.")
    return hits.results


async def _brave(ask: Callable[..., Awaitable[Response]], query: str, limit: int, key: str) -> list[_Hit]:
    parameters = {"q": query, "count": limit, "text_decorations": "false", "result_filter": "web"}
    response = await ask(parameters, **{"X-Subscription-Token": key})
    # A wrong key and a wrong query both get a 422, which may quote the query.
    if response.status == 401 or (response.status == 422 and _refuses_the_key(response)):
        raise SkillBroken("Brave refused the key in web.brave_api_key.")
    return _BraveAnswer.model_validate_json(_body(response, "Brave")).web.results


def _refuses_the_key(response: Response) -> bool:
    return b'"SUBSCRIPTION_TOKEN_INVALID"' in response.body and b'"VALIDATION"' not in response.body


def _body(response: Response, engine: str) -> bytes:
    if response.status == 429:
        raise SkillError(f"{engine} is limiting the rate of searches. Try again later.")
    if response.status != 200:
        raise SkillError(f"{engine} answered this query with status {response.status}.")
    return response.body


def _shown(hit: _Hit, redact: Redactor) -> Json:
    """Scrubbed before it is cut, since part of a secret would pass redaction."""
    snippet = redact(hit.content or html.unescape(hit.description or ""))
    title = redact(hit.title or "")[:MAX_SNIPPET_CHARS]
    return {"title": title, "url": hit.url, "snippet": snippet[:MAX_SNIPPET_CHARS]}
