"""A user's memory, by the MCP tools and by what the model is sent."""

from tests.support.mcp_client import rpc
from tests.support.platforms import busy_lanes
from tests.support.waiting import until


def use(user, name, **arguments):
    result = rpc(user, "tools/call", name=name, arguments=arguments)["result"]
    assert not result.get("isError"), result
    return result["structuredContent"]


def store(user, *notes):
    return [use(user, "memory_store", text=note)["id"] for note in notes]


def recall(user, query, **options):
    return [match["text"] for match in use(user, "memory_recall", query=query, **options)["results"]]


def search(user, query, **options):
    return [match["text"] for match in use(user, "session_search", query=query, **options)["results"]]


def recalled(model):
    """What was added to the last message that the model got."""
    return model.asked[-1].partition("[Recalled from memory")[2]


def settle(site):
    """Waits until no job is left in any lane."""
    until(lambda: not busy_lanes(site), 60)
