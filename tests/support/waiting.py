import socket
import time
from contextlib import suppress
from functools import cache
from itertools import cycle, islice

BLOCK = 1000
BLOCKS = range(11_000, 32_000, BLOCK)


def until(condition, secs=30):
    """The first true value of `condition()`, under a deadline."""
    deadline = time.monotonic() + secs
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def free_port():
    """It stays free until it is used: the kernel gives these ports to nobody, nor does another test run."""
    for port in islice(_own_ports(), BLOCK):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


@cache
def _own_ports():
    for first in BLOCKS:
        with suppress(OSError):
            # Held until the process ends, as its claim on the block.
            socket.create_server(("127.0.0.1", first)).detach()
            return cycle(range(first + 1, first + BLOCK))
    raise AssertionError("no block of ports is free")
