"""The official MCP client, for tests that are otherwise synchronous."""

import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def with_client(user, work, mode="auto", **options):
    async def run():
        async with (
            httpx2.AsyncClient(headers=user.headers, timeout=30, trust_env=False, verify=False) as http,
            Client(
                streamable_http_client(f"{user.replica.url}/mcp", http_client=http), mode=mode, **options
            ) as client,
        ):
            return await work(client)

    return asyncio.run(run())


def list_tools(user, mode="auto"):
    return {tool.name: tool for tool in with_client(user, lambda client: client.list_tools(), mode).tools}


def call_tool(user, name, /, mode="auto", **arguments):
    return with_client(user, lambda client: client.call_tool(name, arguments), mode)


def rpc(user, method, /, revision="2026-07-28", can=None, secs=30, **params):
    """One request as it stands on the wire, for what the official client would not send or not show."""
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": revision}
    if revision >= "2026":
        name = params.get("name", params.get("uri"))
        headers |= {"Mcp-Method": method} | ({"Mcp-Name": name} if name else {})
        params["_meta"] = params.get("_meta", {}) | {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": can or {},
        }
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return user.request("POST", "/mcp", headers, json=body, timeout=secs).json()
