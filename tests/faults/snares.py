"""Holds work at a stand-in until a fault has struck, so that no fault finds the replicas idle."""

import asyncio
import threading
import time

LONGEST_HOLD_SECS = 60


async def eventually(condition, secs):
    """Whether `condition()` came true in time."""
    deadline = time.monotonic() + secs
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.02)
    return True


class Snares:
    def __init__(self):
        self._lock = threading.Lock()
        self._wanted = None
        self._caught = {}
        self._ever_caught = set()
        self._released = threading.Event()

    async def catch(self, spot, nodes, secs):
        """Holds the next work of one of `nodes` to pass `spot`. Gives its message, or None."""
        self._wanted = (spot, nodes)
        await eventually(lambda: spot in self._caught, secs)
        with self._lock:
            self._wanted = None
            return self._caught.get(spot)

    def release(self):
        with self._lock:
            self._released.set()
            self._wanted, self._caught, self._released = None, {}, threading.Event()

    def pass_by(self, spot, node, text):
        """Called on a stand-in's thread."""
        with self._lock:
            wanted = self._wanted and spot == self._wanted[0] and node in self._wanted[1]
            # A message caught by fault after fault would be set aside as poison.
            if not wanted or text in self._ever_caught:
                return
            self._wanted, self._caught[spot] = None, text
            self._ever_caught.add(text)
            released = self._released
        released.wait(LONGEST_HOLD_SECS)
