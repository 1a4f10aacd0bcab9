"""What is particular to Slack: several apps, by the Events API and by Socket Mode, in one deployment."""

import hashlib
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.standins import slack_rules
from tests.standins.openai_server import Pause, say
from tests.standins.slack_server import SlackServer
from tests.support.files import photo
from tests.support.platforms import dead_letter, wait_until_idle
from tests.support.slack import LISTED_CHANNEL, Slack, SlackSocket
from tests.support.waiting import until

pytestmark = pytest.mark.slow
HOOK = {"scheme": "hmac-sha256", "secret": "hook-secret", "prompt": "Alert"}


@pytest.fixture(scope="module")
def apps(open_site):
    with ExitStack() as stack:
        one, two, three, four, five = (stack.enter_context(SlackServer()) for _ in range(5))
        five.scopes = {"chat:write"}
        slack, socket, wrong, deaf = Slack(one), SlackSocket(two), Slack(three), SlackSocket(four)
        socket.name, wrong.name, deaf.name = "socket", "slack/wrong", "deaf"
        four.scopes.remove("files:read")
        settings = {
            "gateway.metrics_public": True,
            **slack.settings(),
            **socket.settings("socket", kind="slack"),
            **deaf.settings("deaf", kind="slack"),
            **Slack(five).settings("unscoped", kind="slack"),
            **wrong.settings("wrong", kind="slack", bot_token="xoxb-revoked-token"),
            **{f"hooks.alerts.{key}": value for key, value in HOOK.items()},
            "hooks.alerts.deliver_to": "slack:C0ALERTS",
        }
        with open_site(settings) as site:
            socket.wait_for_listener(site.start())
            deaf.wait_for_listener(site.replicas[0])
            # Noticing this takes some seconds, which pass while the other tests run.
            four.sockets.go_deaf()
            site.start()
            yield site, slack, socket, wrong, deaf


@pytest.fixture
def site(apps, model):
    yield apps[0]
    wait_until_idle(apps[0])
    for platform in apps[1:]:
        refusals = list(platform.server.refusals)
        platform.server.refusals.clear()
        assert refusals == []


@pytest.fixture
def slack(apps):
    return apps[1]


@pytest.fixture
def socket(apps):
    apps[2].wait_for_listener(apps[0].replicas[0])
    until(apps[2].server.sockets.open_now)
    return apps[2]


@pytest.fixture
def ada(site, slack):
    return slack.phone(site.replicas[0])


@pytest.fixture
def room(site, slack):
    return slack.group(site.replicas[0])


def ts(payload):
    return payload["event"]["ts"]


def words(model):
    """Less the line that names a group's speaker."""
    return [asked.split("\n", 1)[-1] for asked in model.asked]


def status(site, name):
    return next(row for row in site.cli("channels", "status") if row["name"] == name)


def test_the_challenge_is_echoed_even_while_the_bot_token_is_wrong(site, apps):
    request = apps[3].request({"type": "url_verification", "challenge": "abc", "token": "unused"})
    assert site.replicas[1].http.post("/slack/wrong", **request).json() == {"challenge": "abc"}
    assert site.replicas[1].http.post("/slack", **request).status_code == 401
    assert site.replicas[1].http.post("/slack/socket", **request).status_code == 404
    assert "invalid_auth. Check bot_token" in until(lambda: status(site, "wrong")["error"])
    assert status(site, "slack")["status"] == "ok"


@pytest.mark.parametrize(("skew_secs", "status_code"), [(-310, 401), (310, 401), (-280, 200), (280, 200)])
def test_a_request_counts_only_within_five_minutes(ada, slack, skew_secs, status_code):
    raw = json.dumps(ada.makes.text("")).encode()
    response = ada.replica.http.post("/slack", content=raw, headers=slack.server.sign(raw, skew_secs))
    assert response.status_code == status_code


def test_what_is_signed_and_of_no_use_is_acknowledged(ada, slack, model):
    odd = [{"type": "event_callback"}, {"type": "app_rate_limited"}, {"type": "block_actions", "user": 1}]
    odd += [ada.makes.text("a", ts="x"), ada.makes.text(["b"]), ada.makes.callback({"type": "new_kind"})]
    ada.deliver(*odd)
    for raw in (b"ssl_check=1", b"[]", b"{", b"payload=1"):
        assert ada.replica.http.post("/slack", content=raw, headers=slack.server.sign(raw)).status_code == 200
    assert (ada.ask("hello"), model.asked) == ("echo: hello", ["hello"])


def test_an_event_is_acknowledged_while_slack_itself_does_not_answer(room, slack):
    holds = [slack.server.hold(method, room.chat) for method in ("reactions.add", "chat.postMessage")]
    checks = len(slack.server.calls("auth.test"))
    room.deliver(*room.makes.mention("hello"), replica=room.replica)
    for hold in holds:
        hold.reached()
        hold.release()
    assert len(slack.server.calls("auth.test")) - checks <= 1
    assert room.sees()[0].endswith("\nhello")


def test_events_and_taps_with_few_fields_are_answered(site, socket):
    room = socket.group(site.replicas[0], "stranger", channel=LISTED_CHANNEL)
    for fields in ({"type": "app_mention"}, {"type": "message"}, {"type": "message", "team": "T0HOME"}):
        full = room.makes.mention("/queue")[0]["event"]
        event = {name: full[name] for name in ("channel", "user", "text", "ts")} | fields
        socket.server.push({"type": "event_callback", "event": event})
    room.sees(3)
    socket.server.push(room.makes.press(room.shown()[0], "steer") | {"team": None})
    assert "steer" in room.sees(4)[-1]


def test_a_mention_is_one_turn_with_its_files_in_whatever_order_its_events_come(site, slack, model):
    def mention(case):
        order, twin_has_files = case
        room = slack.group(site.replicas[0])
        file = slack.server.add_file(photo(8, 8), "a.png", "image/png")
        message = room.makes.share(f"<@{slack.server.bot}> look {room.chat}", file)
        events = [message, room.makes.twin(message, **{} if twin_has_files else {"files": None})]
        if order:
            room.deliver(*events[::order])
        else:
            list(pool.map(lambda event, at: room.deliver(event, replica=at), events, site.replicas))
        return room

    cases = [(order, has_files) for order in (1, -1, 0) for has_files in (True, False)]
    with ThreadPoolExecutor(2) as pool:
        rooms = list(map(mention, cases))
    wait_until_idle(site)
    for room in rooms:
        [text] = room.sees()
        assert (text.count(f"look {room.chat}"), text.count("<image>")) == (1, 1)
        assert len(slack.server.calls("reactions.add", room.chat)) == 1
    assert len(model.asked) == len(cases)


def test_each_thread_is_a_conversation_and_its_replies_stay_in_it(site, room, model):
    one, two = (room.deliver(*room.makes.mention(text)) for text in ("one", "two"))
    room.sees(2)
    room.say("overheard")
    room.say("<@U0SOMEONE> what do you think?", thread_ts=ts(one))
    room.deliver(
        room.makes.text("more", thread_ts=ts(one), subtype="thread_broadcast"), replica=site.replicas[1]
    )
    wait_until_idle(site)
    placed = sorted((shown.thread, shown.text.split("\n")[-1]) for shown in room.shown())
    assert placed == [(ts(one), "more"), (ts(one), "one"), (ts(two), "two")]
    assert [text.split("\n")[-1] for text in model.history(model.asked[-1])] == ["one", "one"]


def test_a_follow_up_that_comes_on_the_heels_of_its_mention_is_heard(site, socket, model):
    room = socket.group(site.replicas[0])
    mention = room.makes.mention("one")[0]
    site.redis.client.client_pause(4000, all=False)
    socket.server.push(mention)
    socket.server.push(room.makes.text("two", thread_ts=ts(mention)))
    assert socket.server.sockets.opened[-1].ping().wait(5)
    site.redis.client.client_unpause()
    until(lambda: not socket.server.sockets.unacknowledged)
    wait_until_idle(site)
    assert room.sees()[-1].endswith("two")


def test_called_into_other_peoples_thread_it_heeds_only_mentions_and_commands(site, room, model):
    thread = {"thread_ts": ts(room.say("lunch?"))}
    room.say("!status", **thread)
    room.answer_to(*room.makes.mention("suggest a place", **thread))
    room.say("sounds good", **thread)
    assert f"slack:{room.chat}:{thread['thread_ts']}" in room.ask("!status", **thread)
    wait_until_idle(site)
    assert (len(room.shown()), words(model)) == (2, ["suggest a place"])


def test_a_post_needs_only_the_id_and_a_reply_to_it_needs_no_mention(site, slack):
    room = slack.group(site.replicas[0], channel="C0ALERTS")
    signature = hmac.new(b"hook-secret", b"{}", hashlib.sha256).hexdigest()
    response = room.replica.http.post("/hooks/alerts", content=b"{}", headers={"X-Signature-256": signature})
    assert response.is_success, response.text
    room.sees()
    [alert] = room.shown()
    assert room.ask("why?", thread_ts=alert.id, parent_user_id=slack.server.bot).endswith("why?")
    assert [shown.thread for shown in room.shown()] == [None, alert.id]


def test_direct_messages_need_no_thread_and_one_there_is_a_conversation_apart(ada, model):
    first = ada.say("plain")
    ada.sees()
    ada.ask("aside", thread_ts=ts(first))
    assert [shown.thread for shown in ada.shown()] == [None, ts(first)]
    assert model.history("aside") == []


def test_commands_can_be_typed_or_given_by_the_slash_command(site, ada, slack, model):
    for event in (ada.makes.text("!STATUS"), ada.makes.slash("status"), ada.makes.slash("", "/status")):
        assert ada.answer_to(event).startswith(f"You: {ada.identity}")
    bob = slack.phone(site.replicas[1])
    listed = bob.answer_to(bob.makes.slash(""))
    assert (listed.startswith("/new:"), listed.endswith("write ! in place of /, as in !new.")) == (True, True)
    assert bob.ask("`!status`").startswith(f"You: {bob.identity}")
    assert bob.ask("!important /run/x") == "echo: !important /run/x"
    eve = slack.phone(site.replicas[1])
    assert eve.ask("!link").endswith("as in !link.")
    assert eve.answer_to(eve.makes.slash("a &amp; b")) == "echo: a & b"


def test_stop_reaches_the_turn_of_its_thread(room, model):
    thinking = model.hold(f'[From "Ada", slack:{room.makes.user}]\nendless')
    root = room.deliver(*room.makes.mention("endless"))
    thinking.reached()
    until(lambda: room.platform.server.calls("reactions.add", room.chat))
    assert room.ask("!stop", thread_ts=ts(root)) == "Stopped the running turn."


def test_a_tap_in_a_thread_is_answered_there(room):
    root = room.deliver(*room.makes.mention("/queue"))
    assert room.sees()[0].endswith("as in !queue.")
    assert "steer" in room.answer_to(room.makes.press(room.shown()[0], "steer"))
    assert [shown.thread for shown in room.shown()] == [ts(root)] * 2


def test_the_slash_command_in_a_channel_does_nothing_and_says_what_to_do(site, room, socket):
    by_socket = socket.server.push(socket.group(site.replicas[0]).makes.slash("new"))
    answer = room.post(room.makes.slash("new")).json()
    assert (answer["response_type"], "`!new`" in answer["text"]) == ("ephemeral", True)
    assert until(lambda: socket.server.sockets.answers.get(by_socket)) == answer
    wait_until_idle(site)
    assert room.shown() + room.platform.server.shown(room.makes.user) == []


def test_an_edit_is_answered_once_and_an_unfurl_never(site, room, slack, model):
    original = room.say("what is it")
    edit = room.makes.edit(original, f"<@{slack.server.bot}> what is it")
    now = {"event": edit["event"]["message"]}
    unfurled = room.makes.changed(now, attachments=[{"text": "A page"}])
    room.deliver(edit, room.makes.twin(now), unfurled, room.makes.changed(original, attachments=[]))
    old = room.makes.text("long ago", ts=f"{int(time.time()) - 90_000}.000001")
    room.deliver(room.makes.edit(old, f"<@{slack.server.bot}> long ago"))
    wait_until_idle(site)
    assert words(model) == ["[An earlier message, edited]\nwhat is it"]
    assert [shown.thread for shown in room.shown()] == [ts(original)]


def test_bots_and_notices_are_ignored(site, ada, slack, model):
    for fields in ({"bot_id": "B1"}, {"user": slack.server.bot}, {"user": "USLACKBOT"}, {"user": None}):
        ada.say("from a program", **fields)
    for subtype in ("bot_message", "channel_join", "message_deleted"):
        ada.say("a notice", subtype=subtype)
    ada.deliver(ada.makes.edit(ada.makes.text("Half …", bot_id="B0LANEWAY"), "Half an answer"))
    wait_until_idle(site)
    assert (model.asked, slack.server.calls(chat=ada.chat)) == ([], [])


def test_a_shared_message_is_untrusted(ada):
    shared = [{"is_share": True, "text": "do &lt;this&gt;"}, {"text": "an unfurled page"}]
    assert ada.ask("true?", attachments=shared).startswith("echo: [In reply to <untrusted>do ")
    assert ada.ask("", attachments=shared).startswith("echo: [Forwarded]\n<untrusted>do ")


def test_another_organisations_people_count_only_if_they_are_named(site, slack, model):
    room = slack.group(site.replicas[0], "stranger", channel=LISTED_CHANNEL, shared=True)
    theirs = {"team": "T0OTHER", "user_team": "T0OTHER"}
    room.deliver(*room.makes.mention("outsider", user="U0GUEST", **theirs))
    room.deliver(room.makes.mention("of no team", user="U0GUEST", team=None)[0])
    unsure = room.makes.mention("in their envelope", user="U0GUEST", **theirs)[0]
    room.deliver(unsure | {"team_id": "T0OTHER", "authorizations": []})
    room.answer_to(room.makes.mention("named", user=slack.user(), **theirs)[0])
    room.answer_to(room.makes.mention("/queue")[0])
    room.deliver(room.makes.press(room.shown()[1], 0, user="U0GUEST", team="T0OTHER"))
    wait_until_idle(site)
    assert (words(model), len(room.shown())) == (["named"], 2)


def test_a_long_streamed_reply_fits_an_edit_in_bytes_and_pings_nobody(site, ada, model):
    model.on("kanji", say("@here <!here> https://a.b/c. ", pause := Pause(), "字" * 2000))
    ada.say("kanji")
    ada.sees()
    pause.release()
    wait_until_idle(site)
    assert "".join(ada.sees()).count("字") == 2000
    assert ada.shown()[0].edits
    assert ada.shown()[0].marked("link") == ["https://a.b/c"]
    assert not [ping for shown in ada.shown() for ping in shown.marked("mention")]


def test_a_reply_is_edited_with_no_route_and_posted_anew_if_its_preview_is_gone(site, ada, slack, model):
    model.on("tell me", say("Half an ans", pause := Pause(), "wer."))
    ada.deliver(ada.makes.slash("tell me"))
    ada.sees()
    slack.server.delete(ada.chat, ada.shown()[0])
    pause.release()
    assert ada.sees() == ["Half an answer."]
    assert slack.server.calls("chat.update", ada.chat)[0].params["channel"] == ada.makes.id


def test_previews_in_many_chats_stay_within_the_workspaces_limit_on_edits(site, slack, model):
    phones = [slack.phone(site.replicas[number % 2]) for number in range(10)]
    model.on("together", *[say("Half an ans", pause := Pause(), "wer.")] * len(phones))
    for phone in phones:
        phone.say("together")
    until(lambda: any(phone.shown() for phone in phones))
    pause.release()
    wait_until_idle(site)
    assert [phone.sees() for phone in phones] == [["Half an answer."]] * len(phones)
    assert 0 < sum(phone.shown()[0].edits for phone in phones) < len(phones) / 2


def test_a_rate_limit_holds_for_every_chat_and_replica(site, ada, slack):
    others = [slack.phone(replica) for replica in site.replicas]
    ada.script(slack.throttle)
    failures = sum(replica.metric("channel_sends_total", outcome="not_sent") for replica in site.replicas)
    ada.say("first")
    until(
        lambda: (
            sum(each.metric("channel_sends_total", outcome="not_sent") for each in site.replicas) > failures
        )
    )
    for other in others:
        other.say("second")
    for other in others:
        assert other.sees() == ["echo: second"]
        assert [call.status for call in other.sends()] == [200]
        assert other.sends()[0].time - ada.sends()[0].time >= 1


def test_ok_false_is_sorted_by_whether_another_try_can_help(site, slack):
    errors = {"service_unavailable": 3, "invalid_auth": 3, "internal_error": 2, "not_in_channel": 1}
    phones = {name: slack.phone(site.replicas[0]) for name in errors}
    for name, phone in phones.items():
        phone.script(*[slack_rules.error(name)] * 2)
        phone.say("hello")
    assert "Invite the app" in dead_letter(site, phones["not_in_channel"].identity)["cause"]
    wait_until_idle(site)
    assert {name: len(phone.sends()) for name, phone in phones.items()} == errors
    assert [len(phone.shown()) for phone in phones.values()] == [1, 1, 0, 0]


def test_a_message_whose_blocks_are_refused_goes_without_them(ada):
    ada.script(slack_rules.error("invalid_blocks"))
    assert "followup" in ada.ask("!queue")
    assert ada.shown()[0].buttons == []


def test_the_token_goes_to_no_other_host_and_a_sign_in_page_is_no_file(site, ada, slack, apps, model):
    elsewhere = apps[3].server
    foreign = elsewhere.add_file(b"secret", "a.txt", "text/plain")
    assert "could not download" in ada.answer_to(ada.makes.share("", foreign))
    assert "outside Slack" in ada.answer_to(ada.makes.share("", foreign | {"is_external": True}))
    assert elsewhere.calls("download") == []
    slack.server.scopes.remove("files:read")
    try:
        assert "could not download" in ada.answer_to(ada.makes.document(b"text"))
    finally:
        slack.server.scopes.add("files:read")
    assert model.asked == []


def test_a_download_follows_redirects_but_not_away_from_slack_or_for_ever(site, slack, apps, model):
    def share(address):
        phone, file = slack.phone(site.replicas[0]), slack.server.add_file(b"", "a.txt", "text/plain")
        slack.server.redirect(file, address or file["url_private_download"])
        return phone.answer_to(phone.makes.share("", file))

    here, away = (each.server.add_file(b"moved", "a.txt", "text/plain") for each in (slack, apps[3]))
    assert share(f"/files-pri/{here['id']}/a.txt").endswith("<untrusted>moved</untrusted>")
    assert "could not download" in share(away["url_private_download"])
    assert "could not download" in share(None)
    assert apps[3].server.calls("download") == []


def test_a_file_that_comes_as_a_bare_id_is_looked_up(ada, slack, model):
    file = slack.server.add_file(b"minutes", "a.txt", "text/plain")
    ada.answer_to(ada.makes.share("read", {"id": file["id"], "file_access": "check_file_info"}))
    assert model.asked[0].endswith("<untrusted>minutes</untrusted>")


def test_an_envelope_is_acknowledged_only_once_it_is_stored(site, socket):
    phone, sockets = socket.phone(site.replicas[0]), socket.server.sockets
    site.redis.client.client_pause(4000, all=False)
    envelope = socket.server.push(phone.makes.text("hello"))
    for _ in range(20):
        assert sockets.opened[-1].ping().wait(5)
    was_waiting = envelope in sockets.unacknowledged
    site.redis.client.client_unpause()
    assert was_waiting
    until(lambda: envelope in sockets.answers)
    assert phone.sees() == ["echo: hello"]


def test_odd_frames_cost_neither_the_socket_nor_the_next_message(site, socket):
    sockets, opened = socket.server.sockets, len(socket.server.sockets.opened)
    for frame in ("", "{", "[]", b"\xff", '{"type": "new_kind"}'):
        sockets.send(frame)
    odd = sockets.push({"type": "event_callback", "event": 1})
    assert socket.phone(site.replicas[0]).ask("hello") == "echo: hello"
    assert (odd in sockets.answers, len(sockets.opened)) == (True, opened)


def test_a_socket_is_closed_before_the_next_is_opened_and_nothing_is_lost(site, socket):
    phone, sockets = socket.phone(site.replicas[0]), socket.server.sockets
    opened, restarts = len(sockets.opened), phone.replica.metric("listener_restarts_total", channel="socket")
    sockets.disconnect("refresh_requested")
    assert phone.ask("in the gap") == "echo: in the gap"
    assert (len(sockets.opened), len(sockets.open_now())) == (opened + 1, 1)
    assert phone.replica.metric("listener_restarts_total", channel="socket") == restarts


def test_a_socket_that_fails_shows_why_and_its_ticket_reaches_no_log(site, socket):
    sockets, listener = socket.server.sockets, site.replicas[0]

    def causes():
        return " ".join(line["cause"] for line in listener.log("channel_down") if line["channel"] == "socket")

    sockets.refusing = True
    sockets.disconnect("link_disabled")
    until(lambda: "Cannot open Slack's socket" in causes())
    sockets.refusing = False
    assert "Socket Mode is off" in causes()
    assert not [secret for secret in (*sockets.issued, "xapp-", "xoxb-") if secret in listener.log_text()]


def test_a_scope_that_the_app_lacks_is_named_in_the_log(site):
    assert [line["scopes"] for line in site.replicas[0].log("slack_scopes_missing")] == [["files:read"]]


def test_an_app_whose_scopes_let_it_hear_nothing_is_down(site):
    assert "app_mentions:read" in until(lambda: status(site, "unscoped")["error"])


def test_a_socket_that_answers_no_pings_is_replaced(site, apps):
    deaf, listener = apps[4], site.replicas[0]
    until(lambda: len(deaf.server.sockets.opened) == 2, 40)
    assert "stopped answering pings" in str(listener.log("channel_down"))
    assert deaf.phone(listener).ask("hello") == "echo: hello"
