"""What an MCP `tools/call` costs, beside the SDK's bare server."""

from statistics import median

import orjson

from agent_core.skills.settings import SkillSettings
from tests.bench.cost import ROUNDS
from tests.bench.load import Figure, converse, names, ratio
from tests.bench.rig import MESSAGE, Laneway

NEW, OLD = "2026-07-28", "2025-11-25"
PLUGIN = '''
from agent_core import skill

@skill(effect="read")
async def look_up(what: str) -> dict:
    """Look something up."""
    return {"found": what}
'''


class ToolCalls:
    """A target whose turns are calls of `look_up`, as a client of one revision makes them."""

    def __init__(self, target, revision):
        self.cpu = target.cpu
        self._url = f"{target.url}/mcp"
        self._meta = {}
        self._headers = target.headers | {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": revision,
        }
        if revision == NEW:
            self._headers |= {"Mcp-Method": "tools/call", "Mcp-Name": "look_up"}
            self._meta["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": {},
            }

    async def turn(self, http, caller):
        what = f"{caller}: {MESSAGE}"
        params = {"name": "look_up", "arguments": {"what": what}, **self._meta}
        body = orjson.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        async with http.post(self._url, data=body, headers=self._headers) as response:
            answer = await response.text()
        assert response.status == 200, answer
        if response.content_type == "text/event-stream":
            answer = answer.rpartition("\ndata:")[2]
        assert orjson.loads(answer)["result"].get("structuredContent") == {"found": what}, answer


def mcp(rig):
    """CPU of an MCP call of a `read` skill, beside the SDK's bare server."""
    site, redis = rig.site({"skills.breaker_failures": SkillSettings().breaker_failures})
    (site.home / "plugins" / "look_up.py").write_text(PLUGIN)
    servers = rig.bare_mcp(), rig.bare_mcp("trimmed"), Laneway(site, site.start(), redis, rig.outside_url)
    callers, calls = names("caller", 32), rig.count(100)
    for revision in (NEW, OLD):
        targets = [ToolCalls(server, revision) for server in servers]
        for target in targets:
            converse(target, callers, rig.count(10))
        rounds = [[converse(target, callers, calls) for target in targets] for _ in range(ROUNDS)]
        bare, trimmed, gateway = ([each["server"] for each in costs] for costs in zip(*rounds, strict=True))
        yield Figure(f"Gateway, CPU a tools/call in {revision}", median(gateway), "ms")
        yield Figure("  against the SDK's bare server", ratio(gateway, bare), "times", 1.5)
        yield Figure("  against that server trimmed", ratio(gateway, trimmed), "times")
        yield Figure("Redis, the same call", median(costs[-1]["redis"] for costs in rounds), "ms")
