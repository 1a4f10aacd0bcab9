"""The flood guard: strangers are counted by address, in this process. Valid tokens never meet it."""

import time
import warnings
from contextlib import suppress
from ipaddress import IPv6Address, ip_network

from limits import RateLimitItemPerMinute
from slowapi import Limiter
from starlette.requests import HTTPConnection

from agent_core.errors import RateLimited


def client_address(connection: HTTPConnection) -> str:
    host = connection.client.host if connection.client else "unknown"
    with suppress(ValueError):
        address = IPv6Address(host)
        # One subscriber has a whole /64 to draw addresses from.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host


class FloodGuard:
    def __init__(self, per_minute: int, what: str) -> None:
        self.limit_to(per_minute)
        self._what = what
        # Unless it is given a file's name, slowapi reads .env in the working folder.
        with warnings.catch_warnings(action="ignore"):
            limiter = Limiter(
                client_address, strategy="moving-window", storage_uri="memory://", config_filename=""
            )
        self._windows = limiter.limiter

    def limit_to(self, per_minute: int) -> None:
        self._rate = RateLimitItemPerMinute(per_minute)

    def count(self, connection: HTTPConnection) -> None:
        address = client_address(connection)
        if self._rate.amount and not self._windows.hit(self._rate, address):
            wait = self._windows.get_window_stats(self._rate, address).reset_time - time.time()
            raise RateLimited(
                f"Too many {self._what} came from this address.", code="flood", retry_after=wait
            )
