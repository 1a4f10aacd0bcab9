"""Runs one replica: binds, starts the core, serves, and drains on a signal."""

import asyncio
import errno
import gc
import os
import resource
import signal
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal, cast

import structlog
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from agent_core.errors import SetupError
from agent_core.runtime import open_runtime
from agent_core.services import open_services
from agent_core.store.keys import Channel
from agent_core.store.nodes import this_replica
from agent_core.tasks import Tasks, wait_for_event
from agent_core.telemetry.traces import exporting_traces
from gateway.api.edge import Edge
from gateway.api.roll_call import RollCall
from gateway.api.websocket import MAX_FRAME_BYTES
from gateway.app import build_app
from gateway.channels.configured import Configured, configure_channels
from gateway.guards.arrival import BoundedHttp
from gateway.live.in_force import InForce
from gateway.mcp.endpoint import McpEndpoint
from gateway.settings import GatewaySettings, Settings
from gateway.tunnel.exposure import follow, open_tunnel
from gateway.tunnel.programs import Program

LAST_RESPONSES_SECS = 3
EXIT_SECS = 2
# One turn's history alone passes the default of 700, and is freed without the collector.
YOUNG_OBJECTS = 50_000
log = structlog.get_logger()


class _WebSocket(WebSocketsSansIOProtocol):
    def shutdown(self) -> None:
        """uvicorn refuses an unfinished handshake here, and would do so again if the app returned at once."""
        unfinished = not self.handshake_complete
        super().shutdown()
        if unfinished:
            self.handshake_complete = self.disconnected = True


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, edge: Edge, grace_secs: float) -> None:
        super().__init__(config)
        self._edge = edge
        self._grace_secs = grace_secs
        self._hurried = asyncio.Event()

    def stop_on_signals(self) -> None:
        under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
        for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
            asyncio.get_running_loop().add_signal_handler(number, self._on_signal)

    def _on_signal(self) -> None:
        if self._edge.vitals.draining:
            self._edge.runtime.worker.end_grace()
            self._hurried.set()
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again at the end, before the store is closed."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("draining", grace_secs=self._grace_secs, to_hurry="signal again")
        self._edge.vitals.draining = True
        await self._edge.channels.stop_listening()
        # Messages are still accepted meanwhile, until the balancer has seen that /ready fails.
        await asyncio.gather(
            self._edge.runtime.worker.drain(self._grace_secs),
            wait_for_event(self._hurried, self._edge.settings.drain_delay_secs),
        )
        await self._edge.open_calls.close()
        await super().shutdown(sockets)


async def serve(
    settings: Settings,
    home: Path,
    role: Literal["all", "edge", "worker"],
    announce: Callable[[Edge, str], Awaitable[None]],
    tunnel_program: Program | None = None,
) -> None:
    settings.check_bind()
    secrets = _secrets_of(settings, configure_channels(settings, home))
    _allow_many_sockets()
    with _bind(settings.gateway) as listener, exporting_traces(settings.traces, this_replica()):
        async with open_services(settings, home, secrets) as services, AsyncExitStack() as stack:
            settings = settings.with_secrets(await services.vault.values())
            tunnel = None
            if tunnel_program:
                opening = open_tunnel(tunnel_program, listener, settings, services.redact)
                tunnel, settings = await stack.enter_async_context(opening)
            services.redact.add(_secrets_of(settings, configure_channels(settings, home)))
            in_force = InForce(settings, home, services)
            await in_force.refresh()
            settings = in_force.settings
            runtime = await stack.enter_async_context(open_runtime(settings, home, services))
            edge = Edge.around(runtime, in_force, by_tunnel=bool(tunnel))
            await stack.enter_async_context(edge.documents.egress)
            mcp = McpEndpoint(edge)
            app = build_app(edge, mcp, probes_only=role == "worker")
            server = _Server(_uvicorn_config(edge, app), edge, settings.lanes.shutdown_grace_secs)
            server.stop_on_signals()

            url = _url_of(listener)
            loops, roll_call = Tasks(), RollCall(edge, role, url)
            try:
                for loop in (edge.vitals.keep_fresh, edge.open_calls.watch_for_revocations, mcp.run):
                    loops.keep_running(loop)
                loops.keep_running(partial(services.vault.keep_fresh, runtime.hints))
                loops.keep_running(partial(runtime.hints.follow, Channel.SETTINGS, in_force.refresh))
                await edge.vitals.refresh()
                if role != "edge":
                    runtime.worker.start_claiming()
                if role != "worker":
                    edge.channels.start_listening()
                if tunnel:
                    loops.keep_running(partial(follow, tunnel, edge))
                await roll_call.report()
                loops.keep_running(roll_call.keep_reporting)
                log.info("serving", url=url, role=role, redis="embedded" if services.embedded else "external")
                await announce(edge, url)
                # What start-up made lives for good, and need not be scanned by each collection.
                gc.freeze()
                gc.set_threshold(YOUNG_OBJECTS)
                await server.serve([listener])
            finally:
                await edge.channels.close()
                await loops.cancel()
                await roll_call.leave()
    log.info("stopped")
    # Nothing is left to save, and a plugin's task or thread may refuse to end.
    last_resort = threading.Timer(EXIT_SECS, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()


def _secrets_of(settings: Settings, channels: Mapping[str, Configured]) -> list[str]:
    provider = settings.choose_provider()
    sections = [settings, *(each.settings for each in channels.values())]
    sections += [provider.settings] if provider else []
    return [secret for section in sections for secret in section.secrets()]


def _bind(settings: GatewaySettings) -> socket.socket:
    """First of all, so that a port in use is reported before anything else has started."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = (
                f"Port {settings.port} on {settings.host} is already in use. Choose another with --port."
            )
        else:
            message = f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}."
        raise SetupError(message) from None
    # Closing a connection waits for its last bytes to be read. On Linux this ends one that reads nothing.
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, round(settings.request_timeout_secs * 1000)
        )
    return listener


def _allow_many_sockets() -> None:
    """Most systems start a process with 1,024 files, and a waiting turn takes two."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _uvicorn_config(edge: Edge, app: ASGIApp) -> uvicorn.Config:
    settings = edge.settings
    protocol = partial(BoundedHttp, timeout_secs=settings.request_timeout_secs, metrics=edge.runtime.metrics)
    return uvicorn.Config(
        app,
        http=cast(type[asyncio.Protocol], protocol),
        ws=_WebSocket,
        lifespan="off",
        log_config=None,
        # Its warnings are about strangers' bad requests, which the metrics count.
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        ws_max_size=MAX_FRAME_BYTES,
        # Compression would cost each idle socket several times its memory.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=LAST_RESPONSES_SECS,
    )
