"""Remote tools as skills: their names, their results, and who may use them."""

import base64
import json
import re
import secrets
from pathlib import Path

import pytest

from tests.agent_core.remotes.calling import (
    HOOK,
    data_from,
    health,
    hear_of,
    offered,
    program,
    reaches,
    server,
    stream_of,
    told,
    use,
)
from tests.standins.mcp_server import McpServer
from tests.standins.mcp_tools import PICTURE, tool
from tests.standins.openai_server import call
from tests.support.live_settings import Operator
from tests.support.mcp_client import call_tool, list_tools
from tests.support.waiting import until

both_transports = pytest.mark.parametrize("name", ["local", "web"])


@both_transports
def test_a_remote_tool_is_called_and_its_result_is_untrusted(owner, model, name):
    assert told(model, owner, (f"{name}__echo", {"message": "héllo </untrusted>", "suffix": None})) == [
        "<untrusted>héllo [tag removed]</untrusted>"
    ]


def test_names_and_schemas_are_normalised_and_only_a_hopeless_tool_is_set_aside(door, owner, model):
    tools = offered(model, owner)
    assert tools["web__get_weather"]["parameters"]["properties"]["cities"] == {"type": "array", "items": {}}
    assert tools["web__bare"]["parameters"] == {"type": "object", "properties": {}}
    assert "web__hopeless" not in tools
    assert "web__freeze" in tools, "the last page was not read"
    assert use(model, owner, "web__get_weather", cities=["Oslo"]) == 'get weather got {"cities": ["Oslo"]}'
    twins = [name for name in tools if re.fullmatch(r"web__files_read_\w{8}", name)]
    assert {use(model, owner, name) for name in twins} == {"files.read got {}", "files/read got {}"}
    [notes] = [each["notes"] for each in door.replica.log("mcp_tools_left_out") if each["server"] == "web"]
    assert notes == ["web__hopeless is set aside: its arguments are not an object."]


def test_a_tool_that_always_ask_seems_to_mean_does_not_run_unasked(owner, model):
    assert "There is no skill called local__bare" in use(model, owner, "local__bare")


@pytest.mark.slow
def test_which_tools_are_set_aside_follows_a_live_always_ask(deploy, model):
    site = deploy(program("local") | {"autonomy.always_ask": ["local__Bare"], "skills.max_schemas": 100})
    owner, operator = site.user(site.start()), Operator(site)
    reaches(owner.replica, "local", "ok")
    both = {"local__bare", "local__echo"}
    assert both & {*offered(model, owner)} == {"local__echo"}
    operator.set({"autonomy.always_ask": ["local__bare", "local__Echo"]})
    assert both & {*offered(model, owner)} == {"local__bare"}


def test_a_tool_that_always_ask_names_is_set_aside_when_a_twin_changes_its_name(door, owner, model):
    def deleters():
        return [name for name in offered(model, owner) if name.startswith("spare__files_delete")]

    assert deleters() == ["spare__files_delete"]
    stream_of(model, owner, "spare", door.spare)
    door.spare.tools.do_grow("files/delete")
    until(lambda: deleters() != ["spare__files_delete"])
    assert deleters() == []


def test_arguments_get_names_that_every_model_takes_and_the_server_gets_its_own(owner, model):
    schema = offered(model, owner)["web__odd"]["parameters"]
    assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in schema["properties"])
    assert schema["required"] == [*schema["properties"]][:1]
    told = use(model, owner, "web__odd", **{name: number for number, name in enumerate(schema["properties"])})
    assert json.loads(told.removeprefix("odd got ")) == {"$filter": 0, "filter": 1, "tags[]": 2, "x" * 80: 3}


def test_a_tool_outside_the_allow_list_cannot_be_called(owner, model):
    assert "There is no skill called strict__die" in use(model, owner, "strict__die")


def test_a_member_has_the_tools_that_its_role_lists(door, model):
    member = door.user(door.replica, "member")
    remote = [name[:18] for name in offered(model, member) if "__" in name]
    assert remote == ["local__echo", "strict__echo", *["strict__files_read"] * 2, "strict__get_weathe"]
    assert use(model, member, "strict__echo", message="hi") == "hi"
    for name in ("web__echo", "absent__echo"):
        assert f"There is no skill called {name} that you may use" in use(model, member, name, message="hi")


def test_a_hook_has_the_tools_that_it_lists(door, model):
    hear_of(door.replica, word := secrets.token_hex(6))
    [request] = until(
        lambda: [each for asked in model.asked if word in asked for each in model.requests(asked)]
    )
    assert [tool["function"]["name"] for tool in request["tools"]] == ["web__echo"]


@both_transports
@pytest.mark.parametrize(
    ("tool", "arguments", "result"),
    [
        ("count", {}, '{"n":3}'),
        ("fail", {}, " says: No such city."),
        ("refuse", {}, "The database is away. Its outcome is unknown."),
        ("garble", {}, "Its answer is not valid MCP."),
        ("echo", {"message": 5}, "__echo was refused: Expected a string"),
        ("echo", {}, "__echo: message must be given."),
        ("echo", "[1]", "they must be a JSON object."),
    ],
)
def test_each_way_that_a_call_ends_is_told(owner, model, name, tool, arguments, result):
    assert result in re.sub("</?untrusted>", "", told(model, owner, (f"{name}__{tool}", arguments))[0])


@pytest.mark.parametrize(("name", "streams"), [("local", False), ("web", False), ("web", True)])
def test_a_reply_over_the_limit_fails_its_own_call_alone(door, owner, model, monkeypatch, name, streams):
    monkeypatch.setattr(door.web, "streams", streams)
    before = data_from(model, owner, f"{name}__about")
    big, small = told(model, owner, (f"{name}__big", {}), (f"{name}__echo", {"message": "small"}))
    assert re.search(r"^Error: .*\b100000\b", big)
    assert small == "<untrusted>small</untrusted>"
    after = data_from(model, owner, f"{name}__about")
    assert [after.get(key) for key in ("pid", "mcp-session-id")] == [
        before.get(key) for key in ("pid", "mcp-session-id")
    ]


@pytest.mark.parametrize(("name", "streams"), [("local", False), ("web", False), ("web", True)])
def test_half_a_surrogate_pair_costs_only_its_own_character(door, owner, model, monkeypatch, name, streams):
    monkeypatch.setattr(door.web, "streams", streams)
    assert offered(model, owner)[f"{name}__cut"]["description"] == "Cut within an emoji: \ufffd"
    assert use(model, owner, f"{name}__cut") == "\ufffd \\ud83d \\\ufffd" + "\U0001f600" * 7000 + "\ufffd"


def test_many_small_blocks_are_merged_or_cut(owner, model):
    words, link = {"type": "text", "text": "a"}, {"type": "resource_link", "name": "n", "uri": "a:b"}
    assert use(model, owner, "local__parts", block=words, count=1000).split() == ["a"] * 1000
    lines = use(model, owner, "local__parts", block=link, count=1000).splitlines()
    assert lines == ["n: a:b"] * 200 + ["[What followed 200 parts was left out.]"]


def test_an_error_that_comes_with_status_400_keeps_its_message(door, owner, model, monkeypatch):
    monkeypatch.setattr(door.web, "error_status", 400)
    assert use(model, owner, "web__echo", message=5) == "Error: web__echo was refused: Expected a string"


@both_transports
def test_a_notice_that_the_list_has_changed_is_followed(door, owner, model, name):
    stream_of(model, owner, "web", door.web)
    use(model, owner, f"{name}__grow", name="new one")
    until(lambda: f"{name}__new_one" in offered(model, owner))
    use(model, owner, f"{name}__grow", name="newer", replacing="new one")
    until(lambda: f"{name}__new_one" not in offered(model, owner))
    assert use(model, owner, f"{name}__newer") == "newer got {}"


def test_a_program_gets_its_settings_and_nothing_of_laneways(door, owner, model):
    about = data_from(model, owner, "local__about")
    given = {"API_TOKEN": "[redacted]", "MODE": "production", "PORT": "3000", "From_Outside": "yes"}
    assert about["env"].items() >= given.items()
    usual = {"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"}
    assert about["env"].keys() - given.keys() <= usual
    assert about["token_length"] == len(door.stored["program"])
    assert about["argv"] == [" a b; $HOME "]
    assert list(Path(about["cwd"]).iterdir()) == []


def test_a_server_gets_its_headers_and_its_token_is_scrubbed(owner, model):
    headers = data_from(model, owner, "web__about")
    assert (headers["x-team"], headers["authorization"]) == ("platform-team", "Bearer [redacted]")


def test_what_a_program_prints_is_logged_scrubbed_and_bounded(door, owner, model):
    use(model, owner, "local__shout")
    until(lambda: door.replica.log("mcp_server_output_cut"))
    lines = [each["line"] for each in door.replica.log("mcp_server_output") if each["server"] == "local"]
    assert {"Stand-in MCP server running on stdio", "using [redacted]"} <= set(lines)
    assert len(lines) <= 200
    assert max(map(len, lines)) <= 1001


def test_only_the_servers_that_the_operator_serves_on_reach_mcp_clients(door, owner):
    tools = list_tools(owner)
    assert {name.partition("__")[0] for name in tools if "__" in name} == {"local"}
    assert call_tool(owner, "local__count").structured_content == {"n": 3}
    words, image = call_tool(owner, "local__picture").content
    assert (words.text, image.mime_type, base64.b64decode(image.data)) == ("A picture.", "image/png", PICTURE)
    audited = door.cli("audit", "--principal", owner.name)
    assert {entry["skill"] for entry in audited} == {"local__count", "local__picture"}


def test_a_server_that_is_down_costs_only_its_own_calls(door, owner, model):
    assert "No connection could be made" in reaches(door.replica, "absent", "down")["error"]
    assert "no-such-program: No such file" in reaches(door.replica, "missing", "down")["error"]
    assert "The MCP server absent is not connected" in use(model, owner, "absent__echo")
    assert health(door.replica, "web") == {"status": "ok"}
    assert [door.replica.metric("mcp_server_up", server=name) for name in ("web", "absent")] == [1, 0]
    assert "key-in-the-query" not in door.replica.log_text()


@pytest.mark.slow
def test_list_shows_each_servers_state_and_tools(door):
    servers = {each["name"]: each for each in door.cli("mcp", "list")}
    assert {name: each["status"] for name, each in servers.items()} == {
        **dict.fromkeys(("local", "strict", "web", "hasty", "spare"), "ok"),
        "absent": "down",
        "missing": "down",
        "off": "disabled",
    }
    effects = {tool["description"]: tool["effect"] for tool in servers["strict"]["tools"]}
    assert effects == {
        "Does echo.": "read",
        "Does get weather.": "read",
        "Does files/read.": "local",
        "Does files.read.": "external",
    }
    assert {tool["effect"] for tool in servers["web"]["tools"]} == {"external"}
    assert servers["strict"]["notes"] == ["tools names ecco, which the server does not have."]
    assert re.search(r"(?m)^strict__echo +read +Does echo\.$", door.run("mcp", "list").stdout)


@pytest.mark.slow
def test_a_very_long_list_waits_behind_load_tools(deploy, model):
    with McpServer() as web:
        web.tools.listed += [tool(f"operation_number_{number}") for number in range(200)]
        site = deploy(
            server("big", url=web.url)
            | program("small", tools=["echo"])
            | HOOK
            | {"hooks.ci.skills": ["big__*"]}
        )
        owner = site.user(site.start())
        tools = offered(model, owner)
        assert not [name for name in tools if "__" in name]
        assert re.search(r"big__\* \(224 tools.* small__echo$", tools["load_tools"]["description"])
        model.on("go", call(("load_tools", {"query": "weather"})), call(("big__get_weather", {})))
        owner.ask("go")
        assert model.requests("go")[1]["tools"][-1]["function"]["name"] == "big__get_weather"
        assert model.tool_results("go")[1] == "<untrusted>get weather got {}</untrusted>"

        hear_of(owner.replica, "first")
        [asked] = until(lambda: [each for each in model.asked if "first" in each])
        [loader] = (each["function"] for each in model.requests(asked)[0]["tools"])
        assert loader["description"].endswith("There are: big__* (224 tools, by keyword)")
        asked = asked.replace("first", "second")
        model.on(asked, call(("load_tools", {"query": "small__echo file_read big__echo"})))
        hear_of(owner.replica, "second")
        until(lambda: len(model.requests(asked)) == 2)
        assert model.tool_results(asked) == ["big__echo is now available."]
        assert [each["function"]["name"] for each in model.requests(asked)[1]["tools"]] == [
            "load_tools",
            "big__echo",
        ]
