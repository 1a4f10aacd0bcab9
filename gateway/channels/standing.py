"""How each channel stands, as any process can read it from the store."""

from collections.abc import Mapping
from dataclasses import asdict

from agent_core.lanes.posts import Posts
from agent_core.text import Json
from gateway.channels.configured import Configured
from gateway.channels.listeners import listener_state
from gateway.channels.troubles import Troubles


async def channel_standings(posts: Posts, channels: Mapping[str, Configured]) -> list[Json]:
    return [
        {"name": name, "kind": each.type.kind, **asdict(await listener_state(posts, name))}
        | await Troubles(posts, name).describe()
        for name, each in channels.items()
    ]
