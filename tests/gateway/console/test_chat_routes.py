import pytest

from agent_core.identity.principals import Scope


@pytest.fixture
def admin(shared, model):
    return shared.user(shared.replicas[0], scopes=[Scope.ADMIN, Scope.CHAT])


def parsed(admin, text):
    return (
        admin.request("POST", "/v1/admin/markdown", json={"text": text}).raise_for_status().json()["blocks"]
    )


def outline(node):
    if isinstance(node, str):
        return node
    value = f" {node['value']}" if node["value"] else ""
    return f"{{{node['tag']}{value}|{''.join(map(outline, node['children']))}}}"


def chat(admin, **query):
    return admin.request("GET", "/v1/admin/chat", params={"session": "main", **query}).json()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("3. **a** `b`", "{ol 3|{li|{p|{strong|a} {code|b}}}}"),
        ("| a |\n|--:|\n| 1 |", "{table|{thead|{tr|{th right|a}}}{tbody|{tr|{td right|1}}}}"),
        ("```\n<b>\n```", "{pre|<b>}"),
        ("<script>x</script>", "{p|<script>x</script>}"),
        ("[a](javascript:x)", "{p|a (javascript:x)}"),
        ("[a](/v1/admin)", "{p|a (/v1/admin)}"),
        ("![a](https://site.example/a.png)", "{p|{a https://site.example/a.png|a}}"),
    ],
)
def test_markdown_becomes_known_elements_with_safe_links_and_no_images(admin, text, shown):
    assert [outline(block["element"]) for block in parsed(admin, text)] == [shown]


@pytest.mark.parametrize("text", ["> " * 500 + "a", "*" * 500 + "a" + "*" * 500, "[" * 20_000])
def test_tangled_markdown_comes_back_as_text(admin, text):
    assert [outline(block["element"]) for block in parsed(admin, text)] == [f"{{plain|{text}}}"]


def test_a_chat_gives_its_latest_turns_those_still_open_and_nobody_elses(shared, admin, user, model):
    user.ask("another's")
    assert (chat(admin)["ended"], chat(admin)["open"]) == ([], [])
    for number in range(21):
        admin.ask(f"message {number}")
    pause = model.hold("slow")
    ids = [admin.send("slow"), admin.send("behind it")]
    latest = chat(admin)
    pause.release()
    admin.ended(ids[1])

    assert latest["open"] == [{"id": ids[0], "message": "slow"}, {"id": ids[1], "message": "behind it"}]
    assert latest["ended"][-1]["usage"]["output_tokens"] > 0
    first = chat(admin, before=latest["earlier"])
    asked = [turn["messages"][0]["content"] for turn in first["ended"] + latest["ended"]]
    assert (asked, first["earlier"]) == ([f"message {number}" for number in range(21)], None)
