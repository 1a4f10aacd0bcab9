import re

from tests.gateway.workflows.support import decide, fresh, run_once, runs_of, start, times_done
from tests.standins import telegram_updates
from tests.standins.openai_server import call, say
from tests.support.waiting import until


def id_in(text):
    return re.search(r"run (\w{26})", text)[1]


def message_with(phone, words):
    return until(lambda: next((each for each in phone.shown() if words in each.text), None))


def test_run_lists_what_the_person_may_run_and_explains_a_slip(member, model):
    assert member.ask("/run").startswith("/run bill\n/run find what=…: Look something up.\n\n")
    manual = member.ask("/run help FIND")
    assert "- what (string, needed): The thing" in manual
    assert "- count (integer, 1 by default)" in manual
    assert "Did you mean find?" in member.ask("/run fnid keys")
    assert "no workflow called owners-only" in member.ask("/run owners-only")
    refusal = member.ask("/run find keys count=many")
    assert refusal.startswith("Nothing was started. The input does not fit find: count:")
    assert refusal.endswith(manual)
    assert (member.ask("/run status"), runs_of(member), model.asked) == ("You have no runs.", [], [])


def test_the_result_comes_back_to_a_chat_that_was_free_meanwhile(site, telegram):
    phone, what, signal = telegram.phone(site.replicas[0]), fresh(), fresh()
    event = phone.makes.text(f"/run Find “{what}” count=3 after={signal}")
    phone.deliver(event, event)
    started = message_with(phone, "Started find")
    until(lambda: times_done(site, what))
    assert phone.ask("still there?") == "echo: still there?"
    assert "running at look" in phone.answer_to(phone.makes.press(started, "Status"))
    site.signal(signal)
    assert phone.sees(4)[3] == f"Found 3 of {what}."
    assert times_done(site, what) == 1


def test_a_socket_is_shown_the_result(owner):
    with owner.socket() as socket:
        socket.send(content="/run owners_only")
        started, ended = (socket.read_until("done")[-1]["full_response"] for _ in range(2))
    assert ended == f'owners-only, run {id_in(started)}: done.\n- look: ok\n\n{{"found":"owners-only"}}'


def test_a_person_sees_and_cancels_only_its_own_runs(site, owner, member):
    first, second = (id_in(member.ask(f"/run bill customer={fresh()}")) for _ in range(2))
    assert "no such run" in owner.ask(f"/run status {first}")
    assert owner.ask(f"/run cancel {first}") == "No such run of yours is going."
    assert member.ask("/run cancel").startswith("Say which")
    assert id_in(member.ask(f"/run cancel {first[:10]}")) == first
    assert run_once(member, first)["status"] == "cancelled"
    assert id_in(member.ask("/run cancel bill")) == second
    assert run_once(member, second)["status"] == "cancelled"
    member.ask("/timezone Asia/Tokyo")
    listed = member.ask("/run status")
    assert listed.count(": cancelled") == listed.count(" JST.") == 2
    assert member.ask("/run cancel") == "None of your runs is going."


def test_a_group_is_shown_no_run_from_a_private_chat(site, telegram):
    phone, group = telegram.phone(site.replicas[0]), telegram.group(site.replicas[0])
    sender = telegram_updates.user(id=phone.chat)
    phone.say("/run find a secret")
    private = id_in(message_with(phone, "Started").text)
    command = f"/run@{telegram.server.username}"
    assert "no such run" in group.ask(f"{command} status {private}", sender=sender)
    assert group.ask(f"{command} status", sender=sender) == "You have no runs."
    group.say(f"{command} find in public", sender=sender)
    message_with(group, "Found 1 of in public.")


def test_the_agent_runs_a_workflow_and_reads_its_result_as_untrusted(member, model):
    calls = [("workflow_find", {"what": "keys", "count": None}), ("workflow_find", {}), ("workflow_ask", {})]
    model.on("run my search", call(*calls), say("Here."))
    assert member.ask("run my search") == "Here."
    found, unfit, barred = model.tool_results("run my search")
    assert "<untrusted>Found 1 of keys.</untrusted>" in found
    assert ("'what' is a required" in unfit, "no skill called workflow_ask" in barred) == (True, True)
    assert [(run["trigger"], run["status"]) for run in runs_of(member)] == [("agent", "done")]


def test_the_agents_run_asks_within_its_turn_and_stops_with_it(site, owner, model):
    def waiting_turn(customer):
        model.on(customer, call(("workflow_bill", {"customer": customer})), say("Sent."))
        turn_id = owner.send(customer)
        return turn_id, until(lambda: owner.turn(turn_id).get("approvals"))[0]["request_id"]

    turn_id, request_id = waiting_turn(approved := fresh())
    decide(owner, request_id)
    assert owner.ended(turn_id)["response"] == "Sent."
    waiting_turn(stopped := fresh())
    owner.ask("/stop")
    assert run_once(owner, runs_of(owner)[0]["id"])["status"] == "cancelled"
    assert (times_done(site, approved), times_done(site, stopped)) == (1, 0)


def test_a_run_starts_no_other_by_a_step_or_by_its_agent(owner, model):
    assert "Background work cannot start" in start(owner, "nested", wait_secs=20).json()["error"]
    model.on("Think it over.", call(("workflow_ask", {})), say("No."))
    assert start(owner, "ask", wait_secs=20).json()["output"] == "No."
    assert "Background work cannot start" in model.tool_results("Think it over.")[0]
    assert len(runs_of(owner)) == 2
