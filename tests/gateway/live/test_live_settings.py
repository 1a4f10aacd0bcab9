"""Settings are changed at the first replica, and the second must obey. One file, so that all share them."""

import hmac
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_core.identity.principals import Scope
from tests.standins.openai_server import API_KEY, MODEL, OpenAIServer, Pause, after, call, fail, say
from tests.standins.telegram_server import TelegramServer
from tests.support.deployment import LANEWAY
from tests.support.live_settings import Operator, asked_of, wait_for_version
from tests.support.mcp_client import list_tools
from tests.support.platforms import Telegram
from tests.support.waiting import until

pytestmark = pytest.mark.slow
OTHER_KEY = "another-key-0123456789"
GIVE_AGAIN = "Give the key again"


@pytest.fixture(scope="module")
def telegram():
    with TelegramServer() as server:
        yield Telegram(server)


@pytest.fixture(scope="module")
def second_model():
    with OpenAIServer() as server:
        yield server


@pytest.fixture(scope="module")
def site(open_site, telegram):
    hook = {"hooks.news.scheme": "hmac-sha256", "hooks.news.secret": "s3cret", "hooks.news.prompt": "News"}
    with open_site(telegram.settings(owners=[], allow_from=[]) | hook) as site:
        (site.home / ".env").write_text("LANEWAY_AGENT__MAX_FAILURES=6\n")
        site.start(LANEWAY_AGENT__MAX_REPEATS="4")
        site.start()
        yield site


@pytest.fixture
def operator(site, model):
    operator = Operator(site, followers=site.replicas[1:2])
    yield operator
    operator.clear()


@pytest.fixture
def user(site):
    return site.user(site.replicas[1])


def provider(name, server, **more):
    return {f"providers.{name}": {"base_url": server.url, "api_key": API_KEY, "model": name, **more}}


def offered(model, message):
    return {tool["function"]["name"] for tool in model.requests(message)[-1].get("tools", [])}


def test_a_running_turn_ends_on_the_model_that_it_began_with(operator, user, model):
    pause = Pause()
    model.on("slow", after(pause, call(("produce", {"schema": "x"}))), say("done"))
    turn = user.send("slow", session="slow")
    pause.reached()
    change = operator.set({"providers.main.model": "newer", "agent.system_prompt": "Be new."})
    assert asked_of(model, user, "quick") == "newer"
    assert model.requests("quick")[0]["messages"][0]["content"].startswith("Be new.")
    pause.release()
    assert user.ended(turn)["response"] == "done"
    assert [body["model"] for body in model.requests("slow")] == [MODEL, MODEL]

    operator.change("/revert", version=change["version"])
    assert asked_of(model, user, "again") == MODEL


def test_providers_tiers_agents_and_routing_are_added_in_one_change(site, operator, user, model):
    agent = {"agents.poet": {"persona": "You rhyme.", "tier": "heavy", "skills": ["look_up"]}}
    rules = {"routing.rules": [{"agent": "poet", "pattern": "verse", "sender": None}]}
    operator.set(provider("big", model, tier="heavy") | agent | rules | {"spawning.max_depth": 1})

    assert asked_of(model, user, "a verse") == "big"
    assert "You rhyme." in model.requests("a verse")[0]["messages"][0]["content"]
    assert offered(model, "a verse") == {"look_up"}
    assert asked_of(model, user, "prose") == MODEL
    assert "agent_spawn" in offered(model, "prose")
    site.cli("dispatch", "poet", "a task")
    assert model.requests("a task")[-1]["model"] == "big"
    assert [row["name"] for row in site.cli("models", "list")] == ["main", "big"]

    operator.set({"spawning.max_depth": 0})
    user.ask("alone")
    assert "agent_spawn" not in offered(model, "alone")


def test_a_cool_down_outlasts_a_change(operator, user, model):
    tired = provider("tired", model, max_retries=0)
    operator.set(tired | {"agent.provider": "tired", "agent.fallback": "main"})
    model.on("first", fail(429, headers={"Retry-After": "600"}))
    assert asked_of(model, user, "first") == MODEL
    operator.set({"providers.tired.temperature": 0.5})
    user.ask("second")
    assert [body["model"] for body in model.requests("second")] == [MODEL]


def test_autonomy_and_the_limit_on_steps(operator, user, model):
    operator.set({"autonomy.level": "readonly"})
    model.on("bill", call(("send_invoice", {"customer": "ann"})))
    user.ask("bill")
    assert "readonly" in model.tool_results("bill")[0]

    operator.set({"autonomy.level": "full", "autonomy.max_actions_per_hour": 1})
    model.on("twice", *(call(("send_invoice", {"customer": name})) for name in ("bob", "eve")))
    user.ask("twice")
    assert "limit of 1 external" in model.tool_results("twice")[-1]

    operator.set({"agent.max_tool_iterations": 1})
    model.on("loop", *(call(("look_up", {"what": what})) for what in "abcd"))
    user.post("loop")
    assert len(model.requests("loop")) == 2


def test_the_limits_on_skills_goals_and_time(operator, user, model):
    operator.set({"skills.timeout_secs": 0.05, "goals.max_active": 0})
    model.on("hang", call(("look_up", {"what": "a", "after": "never"})))
    user.ask("hang")
    assert "0.05" in model.tool_results("hang")[0]
    assert user.request("POST", "/v1/goals", json={"text": "Win"}).json()["code"] == "goals_off"

    operator.set({"lanes.turn_timeout_secs": 0.1})
    pause = model.hold("stuck")
    assert user.post("stuck").json()["code"] == "turn_timeout"
    pause.release()


def test_rates_and_caps(site, operator, user, model):
    operator.set({"lanes.max_queued": 1, "lanes.max_queued_per_principal": 2})
    pauses = [model.hold("a"), model.hold("b"), model.hold("c")]
    for session, pause in zip("abc", pauses, strict=True):
        user.send(session, session=session)
        pause.reached()
    waiting = [user.send("waits", session="a")]
    assert user.post("more", session="a").json()["code"] == "session_queue_full"
    waiting.append(user.send("waits", session="b"))
    assert user.post("more", session="c").json()["code"] == "principal_queue_full"
    for pause in pauses:
        pause.release()
    for turn in waiting:
        user.ended(turn)

    rates = {f"gateway.{name}_rate_limit_per_minute": 1 for name in ("webhook", "pair", "unauthorized")}
    operator.set(rates | {"gateway.max_open_calls_per_principal": 1})
    other = site.replicas[1]
    assert [user.post("hi").status_code for _ in range(2)] == [200, 429]
    assert [other.pair("000000").status_code for _ in range(2)] == [403, 429]
    assert [other.http.post("/webhook", json={}).status_code for _ in range(2)] == [401, 429]
    with (listener := site.user(other)).socket():
        assert listener.request("POST", "/mcp", json={}).json()["code"] == "too_many_open_calls"


def test_a_budget(site, operator, user):
    assert "providers.main.price" in operator.refusal(set={"budget.overall.daily_usd": 5})
    operator.set(
        {f"budget.principals.{user.name}.daily_tokens": 10, "budget.principals.a.b@c.daily_tokens": 1}
    )
    assert user.post("hi").json()["code"] == "budget_exceeded"
    assert site.user(site.replicas[1]).ask("hi") == "echo: hi"
    assert operator.setting('budget.principals."a.b@c".daily_tokens') == (1, "live")

    operator.set({f"budget.principals.{user.name}.daily_tokens": None, "budget.overall.daily_usd": None})
    assert user.ask("hi") == "echo: hi"


def test_what_members_and_hooks_may_use(site, operator, model):
    member = site.user(site.replicas[1], "member")
    assert "look_up" not in list_tools(member)
    lists = {"roles.member.skills": "look_up", "roles.member.models": ["big"], "hooks.news.skills": ["meet"]}
    operator.set(provider("big", model) | lists)
    assert "look_up" in list_tools(member)
    member.ask("/model big")
    assert asked_of(model, member, "hi") == "big"

    signature = {"X-Signature-256": hmac.new(b"s3cret", b"{}", "sha256").hexdigest()}
    site.replicas[1].http.post("/hooks/news", content=b"{}", headers=signature).raise_for_status()
    asked = until(lambda: [message for message in model.asked if "News" in message])[0]
    until(lambda: model.requests(asked))
    assert offered(model, asked) == {"meet"}


def test_who_may_talk_in_a_channel(site, operator, telegram):
    phone = telegram.phone(site.replicas[1])
    person = phone.identity.partition(":")[2]
    operator.set({"channels.telegram.allow_from": person})
    assert "member" in phone.ask("/status")
    operator.set({"channels.telegram.owners": [int(person)], "channels.telegram.allow_from": []})
    assert "owner" in phone.ask("/status")
    operator.change(unset=["channels.telegram"])
    assert "approve" in phone.ask("hello")


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"agent.max_tool_iteration": 3}, "Did you mean agent.max_tool_iterations?"),
        ({"providers.main.modle": "x"}, "Did you mean providers.main.model?"),
        ({"agent.max_tool_iterations": 0}, "agent.max_tool_iterations: Input should be greater"),
        ({"agent.max_tool_iterations": "9" * 30}, "agent.max_tool_iterations: "),
        ({"agent.max_repeats": None}, "agent.max_repeats: "),
        ({"agent": 3}, "It is a table"),
        ({"a..b": 3}, "Write a key with dots"),
        ({"agents.a": {"": 3}}, "Write a key with dots"),
        ({"agent.provider": "nobody"}, "It must name a configured provider"),
        ({"routing.rules": [{"agent": "nobody", "pattern": "a"}]}, "No agent is called nobody"),
        ({"routing.rules": [{"agent": "default", "pattern": "(" * 5000}]}, "routing.rules"),
        ({"routing.rules": "[oops"}, "routing.rules"),
        ({"autonomy.always_ask": ["shel"]}, "No skill is called shel"),
        ({"roles.member.skills": ["shel"]}, "No skill is called shel"),
        ({"channels.telegram.owners": ["*"]}, "Owners are named one by one"),
        ({"channels.slack.owners": ["U1"]}, "has no [channels.slack]"),
        ({"channels.telegram.bot_token": "1:a"}, "It takes a restart"),
        ({"channels.slack.bot_token": "xoxb-1"}, "It takes a restart"),
        ({"gateway.port": 1}, "It takes a restart"),
        ({"sandbox.enabled": True}, "It takes a restart"),
        ({"agents.a.sandbox.kind": "native"}, "It takes a restart"),
        ({"mcp.servers.a.command": "true"}, "It takes a restart"),
        ({"providers.main.api_key": " secret:other"}, "Give the key itself"),
        ({"providers.main.api_keys": "a-key, secret:other"}, "Give the key itself"),
        ({"providers.main.api_key": "two\nlines"}, "an HTTP header cannot carry"),
        ({"providers.main.model": API_KEY}, "It holds a secret"),
    ],
)
def test_a_fault_is_named_and_nothing_is_stored(operator, values, fault):
    refusal = operator.refusal(set={"agent.max_failures": 2} | values)
    assert fault in refusal
    assert API_KEY not in refusal
    assert operator.get()["stored"] == {}


def test_each_value_says_where_it_comes_from(operator):
    operator.set({"providers.main.model": "newer"})
    assert operator.setting("providers.main.model") == ("newer", "live")
    assert operator.setting("providers.main.api_key") == ("(hidden)", "file")
    assert operator.setting("agent.max_repeats") == (4, "environment")
    assert operator.setting("agent.max_failures") == (6, ".env")
    assert operator.setting("gateway.port") == (0, "flag")
    assert operator.setting("agent.max_tool_iterations") == (20, "default")


def test_a_key_is_never_shown_or_stored_in_the_clear(site, operator, user, telegram):
    change = operator.set({"providers.main.api_key": OTHER_KEY})
    refused = user.post("hi")
    assert refused.status_code == 502
    audit = site.cli("audit", "--principal", operator.user.name)
    assert "providers.main.api_key" in json.dumps(audit)

    site.cli("backup", str(site.home / "copy"))
    seen = [change, refused.text, operator.get(), operator.get("/history"), audit, site.cli("config", "get")]
    seen += [replica.log_text() for replica in site.replicas]
    seen += [file.read_text("latin-1") for file in site.home.parent.rglob("*.aof")]
    for secret in (OTHER_KEY, API_KEY, telegram.server.token, "s3cret", site.redis_url):
        assert secret not in json.dumps(seen)


def test_a_stored_key_does_not_follow_an_address(operator, user, model, second_model):
    address, key = "providers.main.base_url", "providers.main.api_key"
    assert GIVE_AGAIN in operator.refusal(set={address: second_model.url})
    assert GIVE_AGAIN in operator.refusal(set={"providers.main.kind": "openrouter"})

    moved = operator.set({address: second_model.url, key: API_KEY})
    user.ask("there")
    assert "there" in second_model.asked
    assert GIVE_AGAIN in operator.refusal(unset=[address])
    assert GIVE_AGAIN in operator.refusal(unset=[key])

    rekeyed = operator.set({key: OTHER_KEY})
    back = operator.change("/revert", version=rekeyed["version"])
    assert user.ask("the first key") == "echo: the first key"
    operator.set({address: model.url, key: API_KEY})
    assert GIVE_AGAIN in operator.refusal("/revert", version=back["version"])

    undone = operator.change("/revert", version=moved["version"])
    assert operator.get()["stored"] == {}
    assert GIVE_AGAIN in operator.refusal("/revert", version=undone["version"])
    assert operator.change("/revert", version=undone["version"], set={key: API_KEY})


def test_changes_made_at_once_are_all_kept(site, operator):
    operators = [Operator(site, site.replicas[number % 2]) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        changes = pool.map(lambda n: operators[n].set({f"agents.a{n}.persona": "Hm."}), range(6))
        assert len({change["version"] for change in changes}) == 6
    now = operator.get()
    assert len(now["stored"]) == 6

    stale = now["version"] - 6
    assert operator.post(set={"agents.a0.persona": "Oh."}, seen=stale).status_code == 409
    assert operator.change(set={"agent.max_repeats": 9}, seen=stale)


def test_a_replaced_key_is_deleted_after_ten_more_changes(site, operator):
    alone = Operator(site)
    versions = [alone.set({"providers.main.api_key": f"{OTHER_KEY}-{n}"})["version"] for n in range(12)]
    assert len(site.cli("secrets", "list")) == 11
    assert "Give it again" in alone.refusal("/revert", version=versions[1])
    assert alone.change("/revert", version=versions[2])
    assert alone.post("/revert", version=10**6).status_code == 404


def test_only_an_admin_may_look_or_change(user):
    assert user.request("GET", "/v1/admin/settings").status_code == 403
    assert user.request("POST", "/v1/admin/settings", json={}).status_code == 403


def test_the_command_line_takes_values_as_people_type_them(site, operator, user, model):
    typed = {
        "providers.main.model": ("007", "007"),
        "providers.main.vision": ("off", False),
        "providers.main.temperature": ("0.5", 0.5),
        "roles.member.skills": ("look_up, meet", ["look_up", "meet"]),
        "autonomy.auto_approve": ("['meet']", ["meet"]),
        "channels.telegram.allow_from": ("-4000", ["-4000"]),
        "budget.overall.daily_tokens": ("1_000_000", 1_000_000),
        "routing.rules": ("[{agent = 'a', channel = 'api'}]", [{"agent": "a", "channel": "api"}]),
    }
    words = [word for key, (text, _) in typed.items() for word in (key, text)]
    change = site.cli("config", "set", *words, "agents.a", "{ persona = 'Hm.' }")["change"]
    expected = {key: value for key, (_, value) in typed.items()} | {"agents.a.persona": "Hm."}
    assert operator.get()["stored"] == expected
    wait_for_version(site.replicas[1], change["version"])
    assert asked_of(model, user, "hi") == "007"

    assert site.run("config", "get", "providers.main.model").stdout == "007\n"
    assert "Did you mean agent.provider?" in site.run("config", "get", "agent.provder").stderr
    site.cli("config", "unset", "providers.main.model")
    assert site.cli("config", "get", "providers.main.model")["source"] == "file"
    site.cli("config", "revert")
    assert site.cli("config", "history")[0]["reverts"] == change["version"] + 1
    assert "revert_settings" in json.dumps(site.cli("audit", "--principal", change["by"]))
    assert "never an argument" in site.run("config", "set", "providers.main.api_key", OTHER_KEY).stderr


def test_a_replica_whose_file_does_not_fit_says_so_and_still_starts(site, operator, model):
    small = site.home / "small.toml"
    lines = (site.home / "config.toml").read_text().splitlines(keepends=True)
    small.write_text("".join(line for line in lines if not line.startswith("channels.")))
    operator.set({"channels.telegram.pairing": False, "providers.main.model": "early"})
    odd = site.start("--config", str(small))
    user = site.user(odd, scopes=[Scope.CHAT])
    assert asked_of(model, user, "hi") == "early"

    late = operator.set({"providers.main.model": "late"})["version"]
    until(lambda: late in [line["version"] for line in odd.log("live_settings_do_not_fit")])
    assert asked_of(model, user, "hi") == "early"
    assert "channels.telegram" in odd.http.get("/health").json()["runtime"]["components"]["settings"]["error"]
    until(lambda: sum(bool(each["fault"]) for each in operator.get("/replicas")["replicas"]) == 1)

    freed = site.cli("config", "unset", "channels.telegram.pairing", "--config", str(small))["change"]
    wait_for_version(odd, freed["version"])
    assert asked_of(model, user, "hi") == "late"
    odd.stop()


def test_a_gateway_without_a_provider_gets_one_whose_key_outlasts_rotation_and_backup(
    deploy, model, tmp_path
):
    site = deploy(model=None)
    user = site.user(site.start())
    assert user.post("hi").status_code == 503
    command = [LANEWAY, "config", "set", "providers.own.base_url", model.url, "providers.own.api_key"]
    subprocess.run(command, env=site.environment(), input=API_KEY, text=True, capture_output=True, check=True)
    wait_for_version(user.replica, 1)
    assert user.ask("hi") == "echo: hi"

    site.cli("secrets", "rotate-key")
    site.cli("backup", str(tmp_path / "copy"))
    restored = deploy(model=None, redis_url=None, home=tmp_path / "restored")
    (restored.home / "secret.key").write_text((site.home / "secret.key").read_text())
    restored.cli("restore", str(tmp_path / "copy"))
    assert restored.user(restored.start()).ask("hello") == "echo: hello"


def test_a_provider_from_a_variable_can_be_changed_and_joined(deploy, model):
    site = deploy(model=None)
    (site.home / ".env").write_text(
        f"OPENAI_API_KEY={API_KEY}\nOPENAI_BASE_URL={model.url}\nLANEWAY_MODEL=a\n"
    )
    user, operator = site.user(site.start()), Operator(site)
    assert operator.setting("providers.openai.model") == ("a", ".env")
    assert GIVE_AGAIN in operator.refusal(set={"providers.openai.base_url": f"{model.url}/other"})

    operator.set(provider("spare", model))
    assert asked_of(model, user, "hi") == "a"
    operator.set({"providers.openai.model": "b"})
    assert asked_of(model, user, "hi") == "b"
    operator.set({"agent.provider": "spare"})
    assert asked_of(model, user, "hi") == "spare"
    site.cli("config", "unset", "--all")
    wait_for_version(user.replica, 4)
    assert asked_of(model, user, "hi") == "a"
