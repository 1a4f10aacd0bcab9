"""One of each fault on one Redis. Its record, once altered, also shows that each check can fail."""

import copy
from dataclasses import replace

import pytest

from tests.faults.checker import check
from tests.faults.harness import Plan, run
from tests.faults.record import Ending

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return run(Plan(), tmp_path_factory.mktemp("faults"))


def test_the_promises_hold_through_every_kind_of_fault(record):
    assert check(record).breaches == {}


def last_answered(record, transport="sync"):
    """Sent after the faults, so that nothing excuses what is done to it."""
    messages = reversed(record.messages.values())
    return next(each for each in messages if each.conversation.transport == transport and each.answers)


def last_call(record):
    return next(call for call in reversed(record.calls) if call.text == last_answered(record).text)


def lose_a_message(record):
    last_answered(record).endings.clear()


def fail_for_no_reason(record):
    last_answered(record).endings.insert(0, Ending(code="internal_error"))


def list_no_failure(record):
    record.dead_letters.clear()


def skip_a_frame(record):
    frames = next(iter(record.frames.values()))
    frames.remove(next(frame for frame in frames if "seq" in frame))


def start_a_turn_too_early(record):
    last_call(record).history.pop()


def forget_the_history(record):
    last_call(record).history.clear()


def swap_two_replies(record):
    answers = [send for send in record.sends if "answered by" in send.text and send.chat == 1001]
    answers[0].text, answers[-1].text = answers[-1].text, answers[0].text


def ask_the_model_twice(record):
    record.calls.append(replace(last_call(record), number=0, node="unharmed"))


def charge_twice(record):
    record.charges.append(record.charges[0])


def charge_nothing(record):
    told = next(call for call in record.calls if call.charge and call.charge[1] == "charged")
    record.charges = [charge for charge in record.charges if charge.text != told.text]


def resend_without_a_doubt(record):
    record.sends[-1].node = "unharmed"
    record.sends.append(replace(record.sends[-1], message_id=0))


def resend_twice(record):
    dropped = next(send for send in record.sends if send.dropped)
    record.sends += [replace(dropped, message_id=-number) for number in (1, 2)]


def middle_run(record):
    whole = (run for run in record.runs if {branch for _, branch in run.branches} == {"ok"})
    return sorted(whole, key=lambda run: run.due)[len(record.runs) // 2]


def skip_an_instant(record):
    record.runs.remove(middle_run(record))


def run_an_instant_twice(record):
    record.runs.add(replace(middle_run(record), id=None, branches=()))


def repeat_a_step(record):
    record.stamps.append(record.stamps[0])


def leave_out_a_step(record):
    run = middle_run(record)
    record.stamps = [stamp for stamp in record.stamps if stamp.run != run.id]


def show_the_model_anothers_text(record):
    last_call(record).conversations.add("someone-else")


def reply_in_another_chat(record):
    record.sends[-1].chat = 1001 if record.sends[-1].chat != 1001 else 1002


def strike_an_idle_replica(record):
    next(fault for fault in record.faults if fault.kind == "kill").caught.clear()


def send_nothing(record):
    record.messages, record.calls, record.charges, record.sends = {}, [], [], []


@pytest.mark.parametrize(
    ("alter", "promise"),
    [
        (lose_a_message, "answered"),
        (fail_for_no_reason, "answered"),
        (list_no_failure, "answered"),
        (skip_a_frame, "answered"),
        (start_a_turn_too_early, "in order"),
        (forget_the_history, "in order"),
        (swap_two_replies, "in order"),
        (ask_the_model_twice, "once"),
        (charge_twice, "once"),
        (charge_nothing, "once"),
        (resend_without_a_doubt, "once"),
        (resend_twice, "once"),
        (skip_an_instant, "scheduled once"),
        (run_an_instant_twice, "scheduled once"),
        (repeat_a_step, "scheduled once"),
        (leave_out_a_step, "scheduled once"),
        (show_the_model_anothers_text, "apart"),
        (reply_in_another_chat, "apart"),
        (strike_an_idle_replica, "exercised"),
        (send_nothing, "exercised"),
    ],
)
def test_the_checker_notices_a_single_breach(record, alter, promise):
    altered = copy.deepcopy(record)
    alter(altered)
    assert promise in check(altered).breaches
