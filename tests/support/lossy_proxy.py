"""A TCP proxy to a test's own Redis that can stall, cut connections, or lose a reply to work done."""

import socket
import threading
from contextlib import contextmanager, suppress


class LossyProxy:
    def __init__(self, redis_port):
        self.redis_port = redis_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self.lose_when = lambda request, reply: False
        self.lost = []
        self.cut_off = False
        self._clients = set()
        self._flowing = threading.Event()
        self._flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def cut_connections(self):
        _hang_up(*self._clients)

    @contextmanager
    def stalled(self):
        """Nothing passes and nothing is refused. What was sent meanwhile arrives afterwards."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, client):
        request = [b""]

        def pump(source, target):
            with suppress(OSError):
                while (data := source.recv(1 << 20)) and not self.cut_off:
                    self._flowing.wait()
                    if source is client:
                        request[0] = data
                    elif request[0] not in self.lost and self.lose_when(request[0], data):
                        self.lost.append(request[0])
                        break
                    target.sendall(data)
            _hang_up(source, target)

        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self.redis_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._clients.add(client)
            replies = threading.Thread(target=pump, args=[server, client], daemon=True)
            replies.start()
            pump(client, server)
            replies.join()
        self._clients.discard(client)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
