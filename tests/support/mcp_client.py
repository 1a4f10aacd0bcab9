"""The official MCP client, for tests that are otherwise synchronous."""

import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def with_client(user, work, mode="auto"):
    async def run():
        async with (
            httpx2.AsyncClient(headers=user.headers, timeout=30, trust_env=False, verify=False) as http,
            Client(streamable_http_client(f"{user.replica.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await work(client)

    return asyncio.run(run())


def list_tools(user, mode="auto"):
    return {tool.name: tool for tool in with_client(user, lambda client: client.list_tools(), mode).tools}


def call_tool(user, name, /, mode="auto", **arguments):
    return with_client(user, lambda client: client.call_tool(name, arguments), mode)
