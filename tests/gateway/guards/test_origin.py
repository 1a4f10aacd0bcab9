import pytest


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "rebound.example"}, "host_not_allowed"),
        ({"Host": "127.0.0.1.rebound.example"}, "host_not_allowed"),
        ({"Host": "rebound.example@localhost"}, "host_not_allowed"),
        ({"Host": "[broken"}, "host_not_allowed"),
        ({"Origin": "https://page.example"}, "origin_not_allowed"),
        ({"Origin": "http://localhost:1"}, "origin_not_allowed"),
        ({"Origin": "null"}, "origin_not_allowed"),
    ],
)
def test_a_web_page_is_refused_on_every_route_even_with_a_token(user, headers, code):
    for method, path in (("POST", "/webhook"), ("POST", "/pair"), ("POST", "/mcp"), ("GET", "/metrics")):
        reply = user.request(method, path, headers, json={"message": "hello"})
        assert (reply.status_code, reply.json()["code"]) == (403, code)


def test_the_gateways_own_origin_is_allowed(user):
    assert user.post("hello", headers={"Origin": f"http://localhost:{user.replica.port}"}).status_code == 200


def test_the_public_url_gives_the_allowed_host_and_origin(deploy):
    site = deploy({"gateway.public_url": "https://Bot.example/agent", "gateway.allowed_hosts": ["laneway-1"]})
    user = site.user(site.start())
    attempts = [
        ({"Host": "bot.example", "Origin": "https://bot.example"}, 200),
        ({"Host": "laneway-1:8420"}, 200),
        ({"Host": "bot.example", "Origin": "http://bot.example"}, 403),
        ({"Host": "other.example", "X-Forwarded-Host": "bot.example"}, 403),
    ]
    assert [user.post("hello", headers=headers).status_code for headers, _ in attempts] == [
        s for _, s in attempts
    ]
