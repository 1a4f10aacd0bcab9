import socket
from contextlib import suppress

import pytest


def exchange(replica, data):
    """Everything that the gateway says before it closes the connection."""
    received = b""
    with socket.create_connection(("127.0.0.1", replica.port), timeout=10) as connection:
        with suppress(ConnectionError):
            connection.sendall(data)
        with suppress(ConnectionError):
            while part := connection.recv(65536):
                received += part
    return received


def head(user, *headers, path="/webhook"):
    lines = [
        f"POST {path} HTTP/1.1",
        "Host: localhost",
        f"Authorization: Bearer {user.token}",
        *headers,
        "",
        "",
    ]
    return "\r\n".join(lines).encode()


@pytest.mark.parametrize(
    ("path", "limit"), [("/webhook", 65_536), ("/pair", 65_536), ("/mcp", 4 * 1024 * 1024)]
)
def test_a_body_past_its_limit_is_refused_before_it_has_all_arrived(user, path, limit):
    declared = head(user, f"Content-Length: {limit + 1}", "Connection: close", path=path)
    chunked = head(user, "Transfer-Encoding: chunked", "Connection: close", path=path)
    for request in (declared, chunked + b"%x\r\n" % (limit * 2) + b"x" * (limit + 1)):
        reply = exchange(user.replica, request)
        assert reply.startswith(b"HTTP/1.1 413")
        assert b'"too_large"' in reply


def test_a_body_at_its_limit_is_taken(user):
    assert user.request("POST", "/webhook", content=b'{"message":"hi"}'.ljust(65_536)).status_code == 200


def test_endless_headers_and_broken_http_are_refused(user):
    assert exchange(user.replica, b"GET /health HTTP/1.1\r\nX-Long: " + b"x" * 33_000).startswith(
        b"HTTP/1.1 431"
    )
    assert b'"invalid_http"' in exchange(user.replica, b"\x16\x03\x01 not HTTP\r\n\r\n")


@pytest.mark.slow
def test_a_request_has_a_time_to_arrive_but_its_answer_has_not(deploy, model):
    site = deploy({"gateway.request_timeout_secs": 0.3})
    user = site.user(site.start())
    pause = model.hold("slow answer")
    stream = user.stream("slow answer")
    next(stream)
    with user.socket("session_id=idle") as idle:
        assert exchange(user.replica, b"") == b""
        assert exchange(user.replica, b"POST /webhook HTTP/1.1\r\nHost: loc").startswith(b"HTTP/1.1 408")
        assert b'"request_timeout"' in exchange(user.replica, head(user, "Content-Length: 99") + b"{")
        assert exchange(user.replica, head(user, "Content-Length: 999999")).count(b"HTTP/1.1 ") == 1
        idle.send("connect")
        assert idle.read()["type"] == "connected"
    pause.release()
    assert list(stream)[-1]["type"] == "done"


@pytest.mark.parametrize(
    "headers",
    [
        [
            "Connection: Upgrade, HTTP2-Settings, close",
            "Upgrade: h2c",
            "HTTP2-Settings: AAMAAABk",
            "Content-Length: 16",
        ],
        ["Connection: close", f"Content-Length: {'0' * 5000}16"],
    ],
    ids=["offers HTTP/2", "padded length"],
)
def test_an_unusual_but_valid_request_is_answered(user, headers):
    assert b"echo: hi" in exchange(user.replica, head(user, *headers) + b'{"message":"hi"}')
