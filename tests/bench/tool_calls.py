"""What an MCP `tools/call` costs, beside the SDK's bare server."""

from statistics import median

import orjson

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
    site, redis = rig.site()
    (site.home / "plugins" / "look_up.py").write_text(PLUGIN)
    servers = rig.bare_mcp(), Laneway(site, site.start(), redis, rig.outside_url)
    callers, calls = names("caller", 32), rig.count(50)
    for revision in (NEW, OLD):
        bare, laneway = (ToolCalls(server, revision) for server in servers)
        for target in (bare, laneway):
            converse(target, callers, rig.count(10))
        floor, ours = [], []
        for _ in range(ROUNDS):
            floor.append(converse(bare, callers, calls)["server"])
            ours.append(converse(laneway, callers, calls))
        gateway = [each["server"] for each in ours]
        yield Figure(f"The SDK's bare server, CPU a tools/call in {revision}", median(floor), "ms")
        yield Figure("Gateway, the same call", median(gateway), "ms")
        yield Figure("  against the bare server", ratio(gateway, floor), "times", 1.5)
        yield Figure("Redis, the same call", median(each["redis"] for each in ours), "ms")
