"""What a tunnel means for the replica behind it: its settings, and the addresses of its webhooks."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import ip_address
from typing import Literal, TypedDict

import structlog

from agent_core.safety.redaction import Redactor
from gateway.api.edge import Edge
from gateway.settings import Settings
from gateway.tunnel.programs import Program
from gateway.tunnel.supervisor import Tunnel

log = structlog.get_logger()


class Webhook(TypedDict):
    name: str
    url: str
    set_by: Literal["laneway", "hand"]


@asynccontextmanager
async def open_tunnel(
    program: Program, listener: socket.socket, settings: Settings, redact: Redactor
) -> AsyncIterator[tuple[Tunnel, Settings]]:
    """The tunnel once it has an address, and the settings with that as `public_url`."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    local_url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    # A named tunnel has its address beforehand, and does not print it.
    configured = None if program.our_flags else settings.gateway.public_url
    fixed_url = str(configured).rstrip("/") if configured else None
    async with Tunnel(program, local_url, fixed_url, redact).running() as tunnel:
        values: dict[str, object] = {"public_url": tunnel.url}
        # Another command may pass raw TCP on, and a visitor would then choose their own address.
        if program.our_flags:
            values["trusted_proxies"] = [*settings.gateway.trusted_proxies, host]
        elif not settings.gateway.trusted_proxies:
            fix = f'If the tunnel adds X-Forwarded-For, set gateway.trusted_proxies = ["{host}"].'
            log.warning("visitors_share_one_address", fix=fix)
        yield tunnel, settings.with_gateway(values)


async def follow(tunnel: Tunnel, edge: Edge) -> None:
    while True:
        url = await tunnel.moved_from(edge.address.url or "")
        edge.address.url = url
        await edge.channels.move_to(url)
        log.warning("tunnel_moved", url=url)
        for webhook in webhooks(edge):
            if webhook["set_by"] == "hand":
                log.warning("webhook_needs_new_address", name=webhook["name"], url=webhook["url"])


def webhooks(edge: Edge) -> list[Webhook]:
    url = edge.address.url
    of_channels = [
        Webhook(
            name=line.name, url=f"{url}{path}", set_by="laneway" if line.channel.registers_webhook else "hand"
        )
        for path, line in edge.channels.lines.by_path.items()
    ]
    return of_channels + [
        Webhook(name=f"hooks.{name}", url=f"{url}/hooks/{name}", set_by="hand") for name in edge.hooks
    ]
