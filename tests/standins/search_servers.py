"""SearXNG's and Brave's search APIs, which refuse what the real ones refuse.

Each finds results for any query but "nothing".
"""

from tests.standins.web_site import WebSite, redirect, reply

BRAVE_KEY = "BSA-standin-0123456789abcdef"


def _hits(query, count, snippet_key):
    return [
        {"title": f"{query} {n}", "url": f"https://site.example/{n}", snippet_key: f"About {query}"}
        for n in range(0 if query == "nothing" else count)
    ]


class SearXNG(WebSite):
    formats = ("html", "json")
    unresponsive_engines = ()

    def answer_to(self, seen):
        query, form = seen.query.get("q"), seen.query.get("format", "html")
        if seen.path != "/search":
            return reply("Page not found", status=404)
        if form not in self.formats:
            return reply("<title>403 Forbidden</title>", status=403)
        if form == "html":
            return reply("<title>SearXNG</title>")
        if not query:
            return reply({"error": "No query"}, status=400)
        if query.startswith("!!"):
            return redirect(f"{self.url}/another-site")
        results = [hit | {"engine": "wikipedia", "score": 1.0} for hit in _hits(query, 25, "content")]
        return reply({"query": query, "results": results, "unresponsive_engines": self.unresponsive_engines})


def _brave_error(status, code, detail):
    error = {"status": status, "code": code, "detail": detail}
    return reply({"type": "ErrorResponse", "error": error}, status=status)


class Brave(WebSite):
    key = BRAVE_KEY
    rate_limited = False

    def answer_to(self, seen):
        query, count = seen.query.get("q", ""), int(seen.query.get("count", 20))
        if (seen.method, seen.path) != ("GET", "/res/v1/web/search"):
            return reply("Not found", status=404)
        if (
            "X-Subscription-Token" not in seen.headers
            or seen.headers.get("Accept", "*/*") not in ("application/json", "*/*")
            or not (0 < len(query) <= 400 and len(query.split()) <= 50 and 1 <= count <= 20)
        ):
            return _brave_error(422, "VALIDATION", "Unable to validate request parameter(s)")
        if seen.headers["X-Subscription-Token"] != self.key:
            return _brave_error(
                422, "SUBSCRIPTION_TOKEN_INVALID", "The provided subscription token is invalid."
            )
        if self.rate_limited:
            return _brave_error(429, "RATE_LIMITED", "Request rate limit exceeded for plan.")
        results = _hits(query, count, "description")
        if seen.query.get("text_decorations") != "false":
            results = [hit | {"description": f"About <strong>{query}</strong>"} for hit in results]
        # With no result, the answer has no `web`.
        web = {"web": {"type": "search", "results": results}} if results else {}
        return reply({"type": "search", "query": {"original": query}, **web})
