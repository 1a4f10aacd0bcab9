"""An operator finds any conversation, and each turn says why it has or has not had its reply."""

import hmac
import json
import secrets

import pytest

from agent_core.identity.principals import Scope
from tests.agent_core.vault.stored import store_secret
from tests.standins import telegram_rules
from tests.standins.openai_server import API_KEY, call, fail, say
from tests.standins.platform_server import PASS
from tests.standins.telegram_server import TelegramServer
from tests.standins.whatsapp_server import WhatsAppServer
from tests.support.platforms import Phone, Telegram, WhatsApp
from tests.support.providers import provider
from tests.support.waiting import until

pytestmark = pytest.mark.slow
SECRET = "a-hook-secret-0123456789"
HOOK_CHAT = 1999


class Operator:
    def __init__(self, site, replica=None):
        self.user = site.user(replica or site.replicas[0], scopes=[Scope.ADMIN])

    def get(self, path, **query):
        response = self.user.request("GET", f"/v1/admin{path}", params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def find(self, **query):
        return self.get("/conversations", **query)["conversations"]

    def turns_of(self, principal):
        [row] = self.find(principal=principal)
        return self.get("/conversation", id=row["id"])["turns"]

    def once(self, turn_id, state):
        return until(lambda: (turn := self.get(f"/turns/{turn_id}"))["verdict"]["state"] == state and turn)


def bars(turn, *kinds):
    return [(bar["label"], bar["result"]) for bar in turn["timeline"] if bar["kind"] in kinds]


@pytest.fixture(scope="module")
def telegram():
    with TelegramServer(chat_per_sec=None) as server:
        yield Telegram(server)


@pytest.fixture(scope="module")
def site(open_site, telegram, model_server):
    settings = {
        "providers.main.max_retries": 0,
        "providers.main.price.input": 3,
        "providers.main.price.output": 15,
        "autonomy.always_ask": ["send_invoice"],
        "memory.auto_save": True,
        "agents.painter.pool": "gpu",
        "agents.painter.description": "Paints.",
        "budget.principals.broke.daily_tokens": 1,
        "hooks.alerts.scheme": "hmac-sha256",
        "hooks.alerts.secret": SECRET,
        "hooks.alerts.deliver_to": f"telegram:{HOOK_CHAT}",
    }
    with open_site(settings | telegram.settings(allow_from=[*range(2000, 2400), HOOK_CHAT])) as site:
        site.start()
        yield site


@pytest.fixture
def whatsapp():
    with WhatsAppServer() as server:
        yield WhatsApp(server)


@pytest.fixture
def operator(site, model):
    return Operator(site)


@pytest.fixture
def user(site):
    return site.user(site.replicas[0])


def test_a_turn_shows_its_steps_its_approval_and_its_cost(site, operator, user, model):
    model.on("bill", call(("look_up", {"what": "x"}), ("send_invoice", {"customer": "c"})), say("Billed."))
    first, behind = user.send("bill"), user.send("then this")
    waiting = operator.once(first, "approval")
    assert waiting["verdict"]["sentence"] == "It waits for an owner to approve send_invoice."
    assert bars(waiting, "approval", "skill") in (
        [("look_up", "ok"), ("Approval of send_invoice", "open")],
        [("Approval of send_invoice", "open"), ("look_up", "ok")],
    )
    # Neither turn is in a transcript yet.
    [row] = operator.find(principal=user.name)
    assert (row["turn"], row["verdict"]["state"]) == (first, "approval")
    queued = operator.turns_of(user.name)[1]["verdict"]
    assert (queued["state"], queued["see"]) == ("queued", first)
    assert "approve send_invoice" in queued["next_step"]

    user.ask("/approve")
    user.ended(behind)
    done, second, command = operator.turns_of(user.name)
    assert (done["answer"], second["answer"], command["message"]) == (
        "Billed.",
        "echo: then this",
        "/approve",
    )
    assert sorted(bars(done, "skill")) == [("look_up", "ok"), ("send_invoice", "ok")]
    stretches = [label for label, _ in bars(done, "wait", "work")]
    assert stretches == ["In the queue", "On a worker", "Parked", "On a worker"]
    [approval] = [bar for bar in done["timeline"] if bar["kind"] == "approval"]
    assert approval["detail"] == f"Approved by {user.name}."
    steps = [bar for bar in done["timeline"] if bar["kind"] == "model"]
    assert len(steps) == 2
    assert done["input_tokens"] == sum(step["input_tokens"] for step in steps) > 0
    assert done["cost_usd"] == pytest.approx(sum(step["cost_usd"] for step in steps))
    assert done["cost_usd"] > 0


def test_a_failure_is_told_in_words_and_its_retry_is_on_the_timeline(operator, user, model):
    model.on("doomed", fail(400, f'No "such" thing for {API_KEY}.'))
    turn = user.post("doomed").json()["id"]
    [row] = operator.find(q=turn.upper())
    assert (row["principal"], row["verdict"]["state"]) == (user.name, "failed")
    [letter] = [each for each in operator.get("/dead-letters")["dead_letters"] if each["id"] == turn]
    assert (letter["text"], letter["verdict"]) == ("doomed", row["verdict"])
    assert letter["verdict"]["cause"].startswith('main: HTTP 400: No "such" thing for ')
    assert API_KEY not in json.dumps([letter, operator.get(f"/turns/{turn}")])

    operator.user.request("POST", f"/v1/admin/dead-letters/{turn}/retry").raise_for_status()
    operator.once(turn, "answered")
    [again] = operator.turns_of(user.name)
    assert [result for _, result in bars(again, "model")] == ["failed", "ok"]
    assert [label for label, _ in bars(again, "retry")] == ["Dead letter", "Retried, in the queue"]


def test_no_worker_a_stop_and_a_spent_budget_are_each_named(site, operator, user):
    turn = user.send("paint", agent="painter")
    assert "its pool, gpu" in operator.once(turn, "no_worker")["verdict"]["sentence"]
    operator.user.request("DELETE", f"/v1/turns/{turn}").raise_for_status()
    assert [each["verdict"]["state"] for each in operator.turns_of(user.name)] == ["stopped"]
    [access] = operator.get("/audit", principal=operator.user.name, skill="admin.access")["entries"]
    assert json.loads(access["arguments"]).items() >= {"owner": user.name, "action": "DELETE"}.items()

    broke = site.user(site.replicas[0], name="broke")
    assert "budget" in operator.once(broke.send("anything"), "budget")["verdict"]["next_step"]


def test_a_turn_that_waits_for_a_sub_agent_says_what_holds_that_one_up(operator, user, model):
    model.on("hand over", call(("agent_spawn", {"agent": "painter", "task": "a barn"})))
    turn = operator.once(user.send("hand over"), "sub_agent")
    assert "No worker is running for its pool, gpu." in turn["verdict"]["next_step"]
    assert bars(turn, "agent", "skill") == [("Sub-agent painter", "open")]
    child = operator.get(f"/turns/{turn['verdict']['see']}")
    assert (child["part_of"], child["conversation"]) == (turn["id"], turn["conversation"])


def test_a_timeline_that_grows_too_long_loses_its_beginning(operator, user, model):
    calls = [
        call(*[("produce", {"schema": f"{step} {number}"}) for number in range(16)]) for step in range(19)
    ]
    model.on("busy", *calls, say("Done."))
    turn = operator.once(user.send("busy"), "answered")
    assert (turn["is_cut"], turn["timeline"][-1]["kind"]) == (True, "model")
    assert 0 < len(bars(turn, "skill")) < 19 * 16
    assert set(bars(turn, "skill")) == {("produce", "ok")}


def test_conversations_are_paged_and_found_by_name_title_and_earlier_words(operator, user):
    word = f"w{secrets.token_hex(4)}"
    for session in ("one", "two / ü", "three"):
        user.ask(f"About {session}", session=session)
    user.ask(f"the {word} is here", session="one")
    user.ask("later words", session="one")
    first = operator.get("/conversations", principal=user.name, limit=2)
    rest = operator.get("/conversations", principal=user.name, limit=2, cursor=first["next"])
    assert sorted(row["place"] for row in first["conversations"] + rest["conversations"]) == [
        "one",
        "three",
        "two / ü",
    ]
    assert (first["conversations"][0]["place"], rest["next"]) == ("one", None)
    assert [row["place"] for row in operator.find(q=f"{user.name} ABOUT two")] == ["two / ü"]
    assert operator.find(principal=user.name, channel="telegram") == []

    user.ask("/new", session="one")
    for narrowed in ({}, {"principal": user.name}):
        [hit] = until(
            lambda narrowed=narrowed: operator.get("/conversations", q=word, **narrowed)["in_messages"]
        )
        assert word in hit["excerpt"]
    earlier = operator.get("/conversation", id=hit["id"], session=hit["session"], principal=user.name)
    assert [turn["message"] for turn in earlier["turns"]] == [
        "About one",
        f"the {word} is here",
        "later words",
    ]


def test_a_long_conversation_is_read_page_by_page_and_outlasts_its_timelines(site, operator, user):
    turns = [user.send(f"message {number}") for number in range(25)]
    user.ended(turns[-1])
    site.redis.client.delete(*site.redis.client.keys(f"lw:*:job:{turns[0]}"))
    [row] = operator.find(principal=user.name)
    last = operator.get("/conversation", id=row["id"])
    first = operator.get("/conversation", id=row["id"], before=last["earlier"])
    assert [turn["id"] for turn in first["turns"] + last["turns"]] == turns
    oldest = first["turns"][0]
    assert (oldest["answer"], oldest["timeline"], first["earlier"]) == ("echo: message 0", None, None)

    user.request("DELETE", "/v1/sessions/main").raise_for_status()
    assert operator.get("/conversation", id=row["id"])["turns"] == []
    assert "message" not in json.dumps(
        [(each["title"], each["excerpt"]) for each in operator.find(q=user.name)]
    )
    assert bars(operator.once(turns[1], "deleted"), "model") == []


def test_conversations_of_an_earlier_release_are_listed_by_a_worker(site, operator, user):
    user.ask("from before")
    until(lambda: not operator.get("/conversations")["incomplete"])
    for pattern in ("lw:*:conversations:", "lw:*:listed:"):
        for key in site.redis.client.keys(pattern):
            site.redis.client.delete(key)
    until(lambda: not operator.get("/conversations")["incomplete"])
    assert [row["title"] for row in operator.find(principal=user.name)] == ["from before"]


def test_a_value_that_has_become_a_secret_is_masked(site, operator, user):
    value = f"plain{secrets.token_hex(4)}words"
    user.ask(value)
    [row] = operator.find(principal=user.name)
    assert row["title"] == value
    store_secret(site, "later", value)
    until(lambda: value not in json.dumps(operator.get("/conversation", id=row["id"])))


def test_bad_input_is_refused(operator):
    for path, query, status in [
        ("/conversations", {"cursor": "nonsense"}, 400),
        ("/conversations", {"q": "x" * 201}, 400),
        ("/conversations", {"q": "\0{}", "principal": "{a} \n:", "channel": ":"}, 200),
        ("/conversation", {"id": "api:"}, 404),
        ("/conversation", {"id": "chat:{x}"}, 404),
        ("/turns/" + "0" * 26, {}, 404),
        ("/turns/nonsense", {}, 404),
    ]:
        assert operator.user.request("GET", f"/v1/admin{path}", params=query).status_code == status, query


def test_a_merged_message_points_at_the_turn_that_answers_it(site, operator, telegram, model):
    phone = telegram.phone(site.replicas[0])
    phone.ask("/queue collect")
    pause = model.hold("slow")
    phone.say("slow")
    pause.reached()
    phone.say("one"), phone.say("two")
    pause.release()
    phone.sees(3)
    taker, merged = operator.turns_of(phone.identity)[-2:]
    assert (merged["message"], merged["verdict"]["state"], merged["verdict"]["see"]) == (
        "two",
        "merged",
        taker["id"],
    )
    assert bars(operator.once(taker["id"], "answered"), "delivery")[0] == ("Delivery of the reply", "ok")


def test_a_reply_that_is_being_retried_says_why(site, operator, telegram):
    phone = telegram.phone(site.replicas[0])
    phone.script(telegram_rules.too_many_requests(600))
    # A command has no preview, which could meet the fault first.
    phone.say("/help")
    [row] = operator.find(principal=phone.identity)
    verdict = operator.once(row["turn"], "retrying")["verdict"]
    assert verdict["sentence"].startswith("The reply is written. Sending it failed, and is tried again in")
    assert "Too Many Requests" in verdict["cause"]


def test_a_hooks_answer_is_followed_through_quiet_hours_to_its_chat(site, operator, telegram):
    chat = telegram.server.private(telegram.user() | {"id": HOOK_CHAT})
    reader = Phone(telegram, site.replicas[0], chat, chat.id, f"telegram:{chat.id}")
    reader.ask("/dnd 2h")
    body = b'{"disk": "full"}'
    signature = {"X-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()}
    turn = site.replicas[0].http.post("/hooks/alerts", content=body, headers=signature).json()["id"]
    assert f"quiet hours of {reader.identity}, until" in operator.once(turn, "held")["verdict"]["sentence"]
    assert [row["turn"] for row in operator.find(channel="hook")] == [turn]
    reader.say("/dnd clear")
    assert bars(operator.once(turn, "answered"), "delivery")[-1] == ("Send", "ok")


def test_a_takeover_a_failover_and_a_failed_delivery_are_on_the_timeline(deploy, whatsapp, model):
    settings = {"lanes.lease_secs": 2, "agent.provider": "main", "agent.fallback": ["spare"]}
    site = deploy(settings | provider("spare", model) | whatsapp.settings())
    holder = site.start()
    phone = whatsapp.phone(holder, "owner")
    answer = say("word " * 1200)
    model.on("bill", call(("send_invoice", {"customer": "c", "after": "never"})), fail(401), answer)
    phone.script(PASS, whatsapp.final_error)
    phone.say("bill")
    until(site.ledger)
    holder.kill()

    operator = Operator(site, site.start(LANEWAY_LANES__LEASE_SECS="30"))
    [row] = operator.find(channel="whatsapp")
    turn = operator.once(row["turn"], "undelivered")
    assert whatsapp.final_cause in turn["verdict"]["sentence"]
    assert bars(turn, "work", "takeover")[:2] == [("On a worker", "failed"), ("Takeover", "ok")]
    assert bars(turn, "skill") == [("send_invoice", "unknown")] * 2
    *_, refused, spare = [bar for bar in turn["timeline"] if bar["kind"] == "model"]
    assert refused["detail"] == "The model's provider refused the API key. (HTTP 401)"
    assert (spare["label"].endswith("(spare)"), spare["detail"]) == (True, "Failover.")
    assert bars(turn, "delivery") == [
        ("Delivery of the reply", "failed"),
        ("Send part 1 of 2", "ok"),
        ("Send part 2 of 2", "failed"),
    ]

    letter = turn["verdict"]["dead_letter"]
    [listed] = site.cli("dead-letters", "list")
    assert listed.items() <= operator.get("/dead-letters")["dead_letters"][0].items()
    assert (listed["id"], operator.get(f"/turns/{letter}")["part_of"]) == (letter, turn["id"])
    assert site.cli("timeline", turn["id"]) == turn
    shown = site.run("timeline", turn["id"]).stdout
    assert "Takeover" in shown
    assert f"laneway dead-letters retry {letter}" in shown

    site.cli("dead-letters", "retry", letter)
    assert bars(operator.once(turn["id"], "answered"), "delivery")[-1] == ("Send part 2 of 2", "ok")

    phone.deliver(phone.makes.status(phone.shown()[-1], "failed", 131026), replica=operator.user.replica)
    reported = operator.once(turn["id"], "undelivered")["verdict"]
    assert "131026" in reported["sentence"]
    site.cli("dead-letters", "retry", reported["dead_letter"])
    assert bars(operator.once(turn["id"], "answered"), "delivery")[-1] == ("Send", "ok")
