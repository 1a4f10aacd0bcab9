import resource
import socket

import psutil
import pytest
from websockets.exceptions import InvalidStatus

from tests.standins.openai_server import call
from tests.support.waiting import until


@pytest.mark.slow
def test_open_calls_are_capped_for_each_principal_and_in_all(deploy):
    site = deploy({"gateway.max_open_calls_per_principal": 2, "gateway.max_open_calls": 3})
    replica = site.start()
    busy, other, late = (site.user(replica) for _ in range(3))
    with busy.socket(), busy.socket():
        with pytest.raises(InvalidStatus) as refused, busy.socket():
            pass
        assert (refused.value.response.status_code, refused.value.response.headers["Retry-After"]) == (
            429,
            "5",
        )
        assert busy.request("POST", "/mcp", json={}).json()["code"] == "too_many_open_calls"
        unheld = busy.post("stored all the same")
        assert unheld.status_code == 202
        assert busy.ended(unheld.json()["id"])["response"] == "echo: stored all the same"

        with other.socket():
            stream = late.post("refused", headers={"Accept": "text/event-stream"})
            assert (stream.status_code, stream.json()["code"]) == (503, "overloaded")
    until(lambda: replica.metric("websockets_open") == 0)
    assert list(busy.stream("again"))[-1]["full_response"] == "echo: again"


@pytest.mark.slow
def test_a_replica_is_not_held_to_the_usual_limit_of_open_files(deploy):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))
    try:
        replica = deploy().start()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    assert replica.metric("process_max_fds") == hard


@pytest.mark.slow
def test_a_socket_that_reads_nothing_is_dropped_and_its_turns_go_on(deploy, model):
    site = deploy({"gateway.request_timeout_secs": 2, "skills.max_output_chars": 10**6})
    replica = site.start()
    user = site.user(replica)
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        deaf.connect(("127.0.0.1", replica.port))
        head = [
            "GET /ws/chat HTTP/1.1",
            "Host: localhost",
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: " + "A" * 22 + "==",
            f"Authorization: Bearer {user.token}",
        ]
        deaf.sendall("\r\n".join([*head, "", ""]).encode())
        until(lambda: replica.metric("websockets_open") == 1)
        for number in range(12):
            model.on(f"flood {number}", call(("produce", {"schema": "x", "times": 900_000})))
            assert user.ask(f"flood {number}") == f"echo: flood {number}"

        until(lambda: replica.metric("websockets_open") == 0, 30)
        server = psutil.Process(replica.process.pid)
        until(lambda: deaf.getsockname() not in [each.raddr for each in server.net_connections()], 30)
