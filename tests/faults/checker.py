"""Holds a record to the design's promises. Each check yields a sentence for each breach."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from tests.faults.background_checks import each_instant_ran_once, no_step_twice
from tests.faults.evidence import Evidence
from tests.faults.faults import TAKEOVERS
from tests.faults.record import ANSWER, FAILURE_NOTICE, HISTORY_TURNS, MESSAGE, TRANSPORTS, grouped
from tests.faults.witnesses import CHARGED

OUTCOME_UNKNOWN = "its outcome is unknown"
UNFINISHED = " …"


@dataclass(frozen=True)
class Verdict:
    """`breaches` has only the promises that were broken. `allowed` counts the exceptions that were used."""

    breaches: dict
    allowed: Counter
    takeover_secs: dict


def check(record):
    evidence = Evidence(record)
    checks = {
        "answered": (_each_message_ended, _dead_letters_match, _sockets_missed_nothing, _no_surprises),
        "in order": (_turns_saw_their_past, _chats_read_in_order),
        "once": (_one_turn_each, _no_model_call_wasted, _no_effect_twice, _no_reply_twice),
        "scheduled once": (each_instant_ran_once, no_step_twice),
        "apart": (_nobody_saw_anothers_text,),
        "exercised": (_faults_hit_work, _traffic_was_varied),
    }
    found = {
        promise: [line for each in steps for line in each(evidence)] for promise, steps in checks.items()
    }
    breaches = {promise: lines for promise, lines in found.items() if lines}
    return Verdict(breaches, +evidence.allowed, _takeover_secs(record))


def _each_message_ended(evidence):
    for message in evidence.messages:
        if not message.endings:
            yield f"{message.text} was {'lost' if message.acknowledged else 'never acknowledged'}"
        for answer in message.answers:
            if not (call := evidence.call_behind(answer)) or call.text != message.text:
                yield f"{message.text} got {answer!r}, which the model did not say to it"
        earned = evidence.failures_earned(message)
        for code in {ending.code for ending in message.endings if ending.code}:
            if code not in earned and not (code == "notice" and earned):
                yield f"{message.text} failed with {code}, and no fault explains it"


def _dead_letters_match(evidence):
    def name(conversation, turn_id):
        """A chat is never told a turn's id."""
        return conversation.principal if conversation.transport == "telegram" else turn_id

    failed = [message for message in evidence.messages if message.endings and not message.answers]
    told = Counter(name(message.conversation, min(message.turn_ids, default=None)) for message in failed)
    listed, in_doubt = Counter(), Counter()
    for row in evidence.record.dead_letters:
        if (row["kind"], row["code"]) == ("delivery", "outcome_unknown"):
            in_doubt[row["principal"]] += 1
        else:
            listed[row["principal" if row["kind"] == "chat_turn" else "id"]] += 1
    yield from (f"a failure of {each} is no dead letter" for each in told - listed)
    yield from (f"nobody was told of the dead letter of {each}" for each in listed - told)
    evidence.allowed["failures told and listed"] += len(failed)

    evidence.allowed["replies that arrived and were listed as in doubt"] += in_doubt.total()
    for conversation in evidence.conversations:
        for sends in grouped(evidence.sends(conversation), lambda send: send.text).values():
            in_doubt[conversation.principal] -= all(map(evidence.is_doubtful, sends))
    yield from (f"a reply to {each} is listed as in doubt, and no fault explains it" for each in +in_doubt)


def _sockets_missed_nothing(evidence):
    for name, frames in evidence.record.frames.items():
        numbers = [0, *(frame["seq"] for frame in frames if "seq" in frame)]
        for before, after in pairwise(numbers):
            if after != before + 1:
                yield f"the socket of {name} got frame {after} after frame {before}"


def _no_surprises(evidence):
    return dict.fromkeys(evidence.record.surprises)


def _turns_saw_their_past(evidence):
    """Each request must end with the very answers that the client got, so no two turns overlapped."""
    for messages in evidence.conversations.values():
        writers = {each.text: evidence.call_behind(each.answers[0]) for each in messages if each.answers}
        answered = [message for message in messages if writers.get(message.text)]
        answered.sort(key=lambda message: writers[message.text].began)
        for before, after in pairwise(each for each in answered if not evidence.may_have_run_again(each)):
            if before.number > after.number:
                yield f"{before.text} was answered before {after.text}"
        transcript = [(message.text, message.answers[0]) for message in answered]
        places = {text: place for place, (text, _) in enumerate(transcript)}
        for message in messages:
            for call in evidence.calls(message):
                # Where a turn stood when it failed is not known, only that it saw a true past.
                placed = call is writers.get(message.text) or not evidence.failures_earned(message)
                place = places.get(message.text) if placed else None
                if not _is_true_past(evidence, call.history, transcript, places, place):
                    yield f"call {call.number} for {message.text} had the history {call.history}"


def _is_true_past(evidence, history, transcript, places, place):
    def failed_there(text, answer):
        message = evidence.record.messages.get(text)
        return message and not ANSWER.fullmatch(answer) and evidence.failures_earned(message)

    seen = [turn for turn in history if not failed_there(*turn)]
    if place is None:
        place = places.get(seen[-1][0], -1) + 1 if seen else 0
    # A summary takes the older half, and a retried turn's own record then leaves the window too.
    long_enough = len(history) >= min(place, HISTORY_TURNS // 2 - 1)
    return long_enough and seen == transcript[max(0, place - len(seen)) : place]


def _chats_read_in_order(evidence):
    for conversation in evidence.conversations:
        answers = (ANSWER.fullmatch(sends[-1].text) for sends in evidence.bubbles(conversation))
        texts = dict.fromkeys(answer["message"] for answer in answers if answer)
        for before, after in pairwise(texts):
            if evidence.record.messages[before].number > evidence.record.messages[after].number:
                yield f"the chat shows the answer to {before} above that to {after}"


def _one_turn_each(evidence):
    for message in evidence.messages:
        if len(message.turn_ids) > 1 or len(message.answers) > 1:
            yield f"{message.text} had the turns {sorted(message.turn_ids)} and answers {message.answers}"
    for name, frames in evidence.record.frames.items():
        counts = Counter(each["turn_id"] for each in frames if each["type"] == "done" and "seq" in each)
        yield from (f"turn {turn} of {name} was done twice" for turn, count in counts.items() if count > 1)


def _no_model_call_wasted(evidence):
    """A good answer is thrown away only by a replica that a fault has unseated."""
    for message in evidence.messages:
        calls = evidence.calls(message)
        used = {call.charge[0] for call in calls if call.charge}
        used |= {call.number for call in map(evidence.call_behind, message.answers) if call}
        redone_at = max((call.began for call in calls if call.number in used), default=float("inf"))
        spent = Counter()
        for call in calls:
            if call.spoiled or call.number in used:
                continue
            for fault in reversed(evidence.strikes(call, redone_at if message.answers else float("inf"))):
                # A paused replica may wake to a timeout, and ask again before it hears of its loss.
                if spent[fault.began] < (2 if fault.kind == "pause" else 1):
                    spent[fault.began] += 1
                    evidence.allowed[f"model calls thrown away after {fault.kind}"] += 1
                    break
            else:
                yield f"call {call.number} for {message.text} by {call.node} was one too many"


def _no_effect_twice(evidence):
    for message in evidence.messages:
        calls, made = evidence.calls(message), [charge.call for charge in evidence.charges(message)]
        reports = {call.charge for call in calls if call.charge}
        if len(made) > 1 or len({*made, *(asker for asker, _ in reports)}) > 1:
            yield f"{message.text} was charged for the calls {made}, and the model was told {reports}"
        elif made and message.answers and not reports:
            yield f"{message.text} was charged, and the model was not told"
        for asker, result in reports:
            if OUTCOME_UNKNOWN in result and _was_interrupted(evidence, calls, asker):
                evidence.allowed["skills with an unknown outcome"] += 1
            elif result != CHARGED or not made:
                yield f"{message.text} was charged {len(made)} times, and the model was told {result!r}"


def _was_interrupted(evidence, calls, asker):
    asked = min(call.began for call in calls if call.number == asker)
    told = min(call.began for call in calls if call.charge and OUTCOME_UNKNOWN in call.charge[1])
    nodes = {call.node for call in calls} | {
        each.node for each in evidence.record.charges if each.call == asker
    }
    return any(
        nodes.intersection(fault.unseats) and fault.began <= told and asked <= fault.ended
        for fault in evidence.record.faults
    )


def _no_reply_twice(evidence):
    for conversation, messages in evidence.conversations.items():
        shown = grouped(evidence.bubbles(conversation), lambda sends: sends[-1].text)
        notices = [sends[-1] for text in shown if text.startswith(FAILURE_NOTICE) for sends in shown[text]]
        failures = sum(not message.answers for message in messages)
        if len(notices) - failures > min(failures, sum(map(evidence.is_doubtful, notices))):
            yield f"{conversation.name} got {len(notices)} notices for {failures} failures"
        for text, bubbles in shown.items():
            if not text.startswith(FAILURE_NOTICE):
                yield from _unexplained_bubbles(evidence, text, bubbles)


def _unexplained_bubbles(evidence, text, bubbles):
    sends = sorted((sends[-1] for sends in bubbles), key=lambda send: send.began)
    if text.endswith(UNFINISHED) and all(evidence.is_doubtful(sends[0]) for sends in bubbles):
        evidence.allowed["previews left unfinished"] += len(bubbles)
    elif not ANSWER.fullmatch(text):
        yield f"chat {sends[0].chat} was left showing {text!r}"
    # The doubtful one comes second if its sender was paused just before it sent.
    elif len(sends) == 2 and any(evidence.is_doubtful(send, sends[1].began) for send in sends):
        evidence.allowed["replies resent once"] += 1
    elif len(sends) > 1:
        yield f"{text!r} was shown {len(sends)} times"


def _nobody_saw_anothers_text(evidence):
    record = evidence.record
    calls = grouped(record.calls, lambda call: call.text)
    for conversation, messages in evidence.conversations.items():
        texts = [send.text for send in evidence.sends(conversation)]
        texts += [str(frame) for frame in record.frames.get(conversation.name, ())]
        texts += [answer for message in messages for answer in message.answers]
        named = set(MESSAGE.findall(" ".join(texts)))
        named.update(*(call.conversations for each in messages for call in calls.get(each.text, ())))
        if others := named - {conversation.name}:
            yield f"{conversation.name} or its model saw text of {sorted(others)}"
    for charge in record.charges:
        if charge.principal != record.messages[charge.text].conversation.principal:
            yield f"the skill for {charge.text} ran as {charge.principal}"
    if 200 in record.pries:
        yield "a principal read another's turn"


def _faults_hit_work(evidence):
    record = evidence.record
    takeovers = _takeover_secs(record)
    for kind in record.planned_kinds:
        if not any(fault.kind == kind and fault.caught for fault in record.faults):
            yield f"no {kind} hit work in flight"
        elif kind in TAKEOVERS and kind not in takeovers:
            yield f"no {kind} led to a takeover"
    for spot in ("model", "skill", "send", "step"):
        if not any(spot in fault.caught for fault in record.faults):
            yield f"no fault struck during a {spot}"


def _traffic_was_varied(evidence):
    record = evidence.record
    answered = [message for message in evidence.messages if message.answers]
    happened = {
        "a copy of a message": any(message.copies > 1 for message in answered),
        "a socket that reconnected": record.reconnections,
        "a look at another's turn": record.pries,
    }
    for transport in TRANSPORTS:
        own = [message for message in answered if message.conversation.transport == transport]
        happened[f"an answer with a skill by {transport}"] = any(map(evidence.charges, own))
    yield from (f"the run lacks {what}" for what, seen in happened.items() if not seen)


def _takeover_secs(record):
    """By kind of fault: from the strike until another replica asks the model about a turn that it caught."""
    calls, secs = grouped(record.calls, lambda call: call.text), {}
    for fault in record.faults:
        for spot in ("model", "skill") if fault.kind in TAKEOVERS else ():
            others = [
                call for call in calls.get(fault.caught.get(spot), ()) if call.node not in fault.unseats
            ]
            if later := [call.began - fault.began for call in others if call.began > fault.began]:
                secs.setdefault(fault.kind, []).append(min(later))
    return secs
