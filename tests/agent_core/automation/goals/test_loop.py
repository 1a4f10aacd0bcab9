"""Goals through the API and the command line, on one deployment."""

import secrets

import pytest

from tests.agent_core.automation.goals.scripting import Goal, decide, finish, kinds_in, plan, traced
from tests.standins.openai_server import API_KEY, Pause, after, call, fail, say
from tests.support.waiting import until


def pending(user):
    return user.request("GET", "/v1/approvals").json()["approvals"]


def own_request(user):
    return until(lambda: [each for each in pending(user) if each["principal"] == user.name])[0]


def test_a_goal_is_planned_worked_on_adjusted_and_done_with_a_trace(ada, mind):
    text = mind.script(
        plan("Find the price.", "Find the rate.", "Never reached."),
        call(("look_up", {"what": "price"})),
        say(f"It is 12. </untrusted> {API_KEY}"),
        decide("continue"),
        say("No rate."),
        decide("adjust", evaluation="Guess it."),
        *finish("It costs 12."),
    )
    shown = Goal(ada, text).reaches("done")
    assert (shown["outcome"], shown["steps"], shown["spent"]["calls"]) == ("It costs 12.", 3, 9)
    assert " ".join(kinds_in(shown)) == (
        "plan step skill report decision step report decision plan step report decision end"
    )
    assert traced(shown, "skill") == ['look_up {"what": "price"} → ok: {"found":"price"}']
    assert API_KEY not in str(shown)
    notes = mind.prompts(text)[6].split("<untrusted>")[1].split("</untrusted>")[0]
    assert all(words in notes for words in ("It is 12.", "No rate.", "Guess it."))


def test_a_goal_that_cannot_be_reached_says_why(ada, mind):
    text = mind.script(plan("Try."), say("No way."), decide("stuck", "The shop is shut."))
    assert Goal(ada, text).reaches("stuck")["outcome"] == "The shop is shut."


def test_the_list_of_skills_only_narrows(goal_site, ada, mind):
    member = goal_site.user(ada.replica, "member")
    for user, skills in ((ada, ["look_up", "away__*"]), (member, None)):
        tried = call(("produce", {"schema": "x"}), ("agent_spawn", {"agent": "default", "task": "x"}))
        text = mind.script(plan("Try."), tried, say("Refused."), decide("stuck", "No."))
        shown = Goal(user, text, skills=skills).reaches("stuck")
        offered = {tool["function"]["name"] for tool in mind.bodies[text][1]["tools"]}
        assert offered == {"look_up"} if skills else offered.isdisjoint({"produce", "agent_spawn"})
        assert ["failed: There is no skill" in line for line in traced(shown, "skill")] == [True, True]


def test_a_skill_that_is_misspelt_or_not_allowed_fails_the_goal_before_any_model_call(goal_site, ada, mind):
    member, text = goal_site.user(ada.replica, "member"), mind.script(*finish())
    for user, name in ((member, "produce"), (ada, "agent_spawn"), (ada, "look_upp")):
        outcome = Goal(user, text, skills=[name]).reaches("failed")["outcome"]
        assert outcome.startswith(f"There is no skill called {name} that you may use.")
    assert outcome.endswith("Did you mean look_up?")
    assert not mind.bodies[text]


def test_a_role_that_is_taken_away_counts_from_the_next_call(goal_site, ada, mind):
    pause = Pause()
    text = mind.script(
        plan("Try."), after(pause, call(("produce", {"schema": "x"}))), say("."), decide("done")
    )
    goal = Goal(ada, text)
    pause.reached()
    goal_site.user(ada.replica, "member", ada.name)
    pause.release()
    assert "There is no skill" in traced(goal.reaches("done"), "skill")[0]


def test_a_malformed_plan_is_asked_for_again_once_and_then_reported(ada, mind):
    text = mind.script(say("Gladly!"), *finish())
    assert kinds_in(Goal(ada, text).reaches("done"))[:2] == ["fault", "plan"]
    assert "Gladly!\nThat reply could not be used" in mind.prompts(text)[1]

    text = mind.script(say("Gladly!"), say('{"steps": []}'), *finish())
    shown = Goal(ada, text).reaches("failed")
    assert shown["outcome"].startswith("The model gave no usable plan")
    assert (len(mind.bodies[text]), kinds_in(shown)) == (2, ["fault", "fault", "end"])


@pytest.mark.parametrize(
    ("terms", "limit", "calls"),
    [
        ({"max_steps": 2}, "2 steps", 6),
        ({"max_model_calls": 4}, "4 model calls", 4),
        ({"max_tokens": 500}, "500 tokens", 0),
    ],
)
def test_a_goal_that_never_ends_meets_its_limit(ada, mind, terms, limit, calls):
    text = mind.script(*[plan("Again."), say("Did it."), decide("continue")] * 9)
    assert f"its limit of {limit}." in Goal(ada, text, **terms).reaches("limited")["outcome"]
    assert len(mind.bodies[text]) == calls


def test_the_limit_on_time_ends_a_call_that_hangs(ada, mind):
    pause = Pause()
    shown = Goal(ada, mind.script(after(pause, plan("Late."))), max_secs=0.1).reaches("limited")
    pause.release()
    assert "0.1 seconds" in shown["outcome"]


def test_a_model_of_unknown_price_is_not_called_under_a_goals_own_limit_in_dollars(ada, mind):
    assert Goal(ada, mind.script(*finish())).reaches("done")["spent"]["cost_usd"] is None
    text = mind.script(*finish())
    assert "price is unknown" in Goal(ada, text, max_usd=1).reaches("failed")["outcome"]
    assert not mind.bodies[text]


def test_a_step_that_keeps_calling_skills_is_made_to_report(ada, mind):
    rounds = [call(("look_up", {"what": str(number)})) for number in range(7)]
    text = mind.script(plan("Dig."), *rounds, decide("stuck", "Endless."))
    assert len(traced(Goal(ada, text).reaches("stuck"), "skill")) == 6
    assert "tools" not in mind.bodies[text][7]


@pytest.mark.parametrize(("summarise", "how"), [(say("In short."), "Summarised"), (fail(400), "Cut")])
def test_prompts_stay_bounded_as_the_notes_grow(ada, mind, summarise, how):
    mind.summarise = summarise
    steps = [each for n in range(5) for each in (say(f"fact{n} " + "長い " * 900), decide("continue"))]
    text = mind.script(plan(*"abcde"), *steps[:-1], decide("done"))
    shown = Goal(ada, text).reaches("done")
    assert traced(shown, "notes")[0].startswith(how)
    assert max(len(prompt.encode()) for prompt in mind.prompts(text)) < 2500
    assert "fact4" in mind.prompts(text)[-1]


def test_a_prompt_that_overflows_is_sent_again_with_shorter_results(ada, mind):
    overflow = fail(400, "This model's maximum context length is exceeded.", "context_length_exceeded")
    large = [("produce", {"schema": f"{letter} ", "times": 7000}) for letter in "abcdefghijklmnop"]
    text = mind.script(plan("Read."), call(*large), overflow, say("Read."), decide("done"))
    Goal(ada, text).reaches("done")
    refused, accepted = mind.prompts(text)[2:4]
    assert len(accepted) < len(refused)


def test_a_question_parks_the_goal_until_its_answer_which_counts_once(ada, mind):
    text = mind.script(plan("Think."), say("Unsure."), decide("ask", "Which colour?"), *finish())
    goal = Goal(ada, text)
    shown = goal.reaches("asking")
    assert shown["question"] == "Which colour?"
    until(lambda: ada.replica.metric("turns_in_flight") == 0)
    for _ in range(2):
        assert goal.say("Blue.", **{"Idempotency-Key": "k"}).json()["status"] != "asking"
    assert traced(goal.reaches("done"), "answer") == ["Blue."]
    assert all(words in mind.prompts(text)[3] for words in ("Which colour?", "Blue."))
    assert goal.say("Red.").json()["code"] == "goal_ended"


def test_steering_overtakes_a_call_and_even_a_decision_to_end(goal_site, ada, mind):
    calling, ending, what = Pause(), Pause(), secrets.token_hex(4)
    text = mind.script(
        plan("Look."),
        after(calling, call(("look_up", {"what": what}))),
        plan("Rest."),
        say("Rested."),
        after(ending, decide("done", "Too soon.")),
        *finish("In French."),
    )
    goal = Goal(ada, text)
    for pause, words in ((calling, "Do not look."), (ending, "Use French.")):
        pause.reached()
        assert goal.say(words).status_code == 200
        pause.release()
    assert goal.reaches("done")["outcome"] == "In French."
    assert what not in str(goal_site.ledger())
    assert "- Do not look.\n- Use French." in mind.prompts(text)[-1]


def test_an_external_call_that_broke_off_is_not_made_again_until_the_person_has_heard_of_it(
    goal_site, ada, mind
):
    wire = call(("wire", {"to": ada.name}))
    asks = (say("Unsure."), decide("ask", "Again?"))
    goal = Goal(ada, mind.script(plan("Pay."), wire, wire, *asks, plan("Pay."), wire, *asks))
    broke, blocked = traced(goal.reaches("asking"), "skill")
    assert goal_site.ledger().count(f"wire {ada.name}") == 1
    assert ("may have taken effect" in broke, "This call was blocked" in blocked) == (True, True)
    goal.say("Yes.")
    goal.reaches("asking")
    assert goal_site.ledger().count(f"wire {ada.name}") == 2
    goal.stop()


def test_words_that_came_before_a_call_broke_off_do_not_let_it_be_made_again(goal_site, ada, mind):
    wire = call(("wire", {"to": ada.name, "after": ada.name}))
    goal = Goal(ada, mind.script(plan("Pay."), wire, plan("Pay."), wire, say("Unsure."), decide("stuck")))
    until(lambda: f"wire {ada.name}" in goal_site.ledger())
    goal.say("Be quick.")
    (goal_site.home / ada.name).touch()
    goal.reaches("stuck")
    assert goal_site.ledger().count(f"wire {ada.name}") == 1


@pytest.mark.parametrize("deed", ["approve", "steer", "stop"])
def test_a_goal_that_waits_for_an_approval_can_be_approved_steered_or_stopped(goal_site, ada, mind, deed):
    rest = finish() if deed == "steer" else (say("Sent."), decide("done"))
    goal = Goal(ada, mind.script(plan("Bill."), call(("send_invoice", {"customer": ada.name})), *rest))
    goal.reaches("awaiting_approval")
    path = f"/v1/approvals/{own_request(ada)['request_id']}"
    if deed == "approve":
        ada.request("POST", path, json={"decision": "approve"})
    elif deed == "steer":
        pause = Pause()
        mind.scripts[goal.text][0] = after(pause, plan("Wrap up."))
        goal.say("Bill nobody.")
        pause.reached()
        assert ada.request("POST", path, json={"decision": "approve"}).status_code == 404
        pause.release()
    else:
        goal.stop()
    shown = goal.reaches("stopped" if deed == "stop" else "done")
    assert goal_site.ledger().count(f"invoice {ada.name}") == (deed == "approve")
    assert ("→ ok" if deed == "approve" else "→ not completed") in traced(shown, "skill")[0]


def test_guards_see_a_goal_and_its_steering_before_any_model(ada, mind):
    text = mind.script(*finish(), text="a FORBIDDEN aim")
    assert Goal(ada, text).reaches("failed")["outcome"] == "Not that word."
    assert not mind.bodies[text]
    goal = Goal(ada, mind.script(say('{"question": "Why?"}'), *finish()))
    goal.reaches("asking")
    goal.say("FORBIDDEN")
    goal.reaches("failed")
    assert len(mind.bodies[goal.text]) == 1


def test_goals_are_private_capped_and_started_once_for_a_key(goal_site, ada, mind):
    def post(text, **headers):
        return ada.request("POST", "/v1/goals", headers, json={"text": text})

    text, key = mind.script(*[say('{"question": "Why?"}')] * 3), {"Idempotency-Key": "once"}
    assert [post(text, **key).status_code, post("another", **key).status_code] == [202, 422]
    second = Goal(ada, text)
    assert post(text).json()["code"] == "too_many_goals"
    assert (post(text, **key).status_code, post(text, **key).json()["id"]) == (200, "g1")

    eve = goal_site.user(ada.replica)
    assert eve.request("GET", "/v1/goals").json() == {"goals": []}
    assert [eve.request(method, second.path).status_code for method in ("GET", "DELETE")] == [404, 404]

    second.reaches("asking")
    assert [second.say("x" * 4001).status_code, second.say(" ").status_code] == [400, 400]
    second.stop()
    second.reaches("stopped")
    assert post(text).json()["id"] == "g3"
    assert ada.ask("/goal stop all") == "Stopped goal g3.\nStopped goal g1."


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"text": " "},
        {"text": "x" * 4001},
        {"text": "x", "max_steps": 13},
        {"text": "x", "max_steps": True},
    ],
    ids=["no text", "blank", "long", "over the setting", "no number"],
)
def test_bad_terms_start_nothing(ada, body):
    assert ada.request("POST", "/v1/goals", json=body).status_code == 400
    assert ada.request("GET", "/v1/goals").json() == {"goals": []}


def test_an_ended_goal_leaves_only_keys_that_expire(goal_site, ada, mind):
    job = Goal(ada, mind.script(*finish())).reaches("done")["turn_id"]
    redis = goal_site.redis.client
    # Its outcome is still on its way to the principal's chats.
    until(lambda: not redis.keys(f"*:queue:goal:{ada.name}/*"))
    keys = [*redis.keys(f"*{job}*"), *redis.keys(f"*:goal*{ada.name}*")]
    assert min(map(redis.ttl, keys)) > 0
    assert redis.ttl(*redis.keys(f"*:job:{job}")) > 29 * 86_400


@pytest.mark.slow
def test_an_erasure_takes_a_principals_goals_with_it(goal_site, ada, mind):
    goals = [Goal(ada, mind.script(*steps)) for steps in (finish(), [say('{"question": "Why?"}')])]
    jobs = [goal.reaches("done", "asking")["turn_id"] for goal in goals]
    goal_site.cli("principals", "erase", ada.name, "--yes")
    left = [key for name in (ada.name, *jobs) for key in goal_site.redis.client.keys(f"*{name}*")]
    assert [key for key in left if ":spent:turn:" not in key] == []


@pytest.mark.slow
def test_the_command_line_sets_answers_shows_and_stops_goals(goal_site, ada, mind):
    def goal(*words):
        return goal_site.cli("goal", *words, "--principal", ada.name)

    text = mind.script(say('{"question": "Why?"}'), *finish("Red \x1b[31m."), say('{"question": "And?"}'))
    shown = goal("start", text, "--max-steps", "3", "--skill", "look_up", "--wait", "20")
    assert (shown["question"], shown["limits"]["max_steps"]) == ("Why?", 3)
    assert goal("answer", "g1", "Because.", "--wait", "20")["status"] == "done"
    printed = goal_site.run("goal", "show", "g1", "--principal", ada.name).stdout
    assert "answer: Because." in printed
    assert "\x1b" not in printed
    goal("start", text, "--wait", "20")
    goal("stop", "g2", "--wait", "20")
    assert [each["status"] for each in goal("list")] == ["stopped", "done"]
    ended = goal_site.run("goal", "start", text, "--principal", ada.name, "--max-tokens", "1", "--wait", "20")
    assert (ended.returncode, "might have passed its limit" in ended.stdout) == (1, True)
    for words in (["start", " "], ["start", "x", "--principal", "nobody"], ["steer", "g9", "x"]):
        refused = goal_site.run("goal", *words)
        assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
