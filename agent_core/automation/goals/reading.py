"""Reads a plan or a verdict out of a model's reply, which may have fences, prose and broken JSON."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from agent_core.safety.untrusted import CLOSE, OPEN
from agent_core.text import Json, shorten, to_json, well_formed

MAX_REPLY_CHARS = 16_000
MAX_STEP_CHARS = 500
# What models call the words of a step when they make it an object.
STEP_FIELDS = ("description", "task", "action", "step", "text", "title", "name")
# In the middle of prose, brackets are more likely a citation or a link.
BARE_LIST = re.compile(r"""(^|:) *\[\s*["'{]""", re.MULTILINE)


class Malformed(Exception):
    """Its words are for the model, and then for the person."""


class Decision(StrEnum):
    CONTINUE = auto()
    ADJUST = auto()
    ASK = auto()
    DONE = auto()
    STUCK = auto()


@dataclass(frozen=True)
class Plan:
    """It has a question only if it has no steps."""

    steps: list[str]
    question: str = ""


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    evaluation: str
    message: str


def read_plan(reply: str) -> Plan:
    value = _repaired(reply)
    found = _object_with(value, "steps") or _object_with(value, "plan", "question")
    if found is None and not BARE_LIST.search(reply):
        raise Malformed('It holds no JSON object with "steps".')
    listed = found.get("steps", found.get("plan")) if found else value
    steps = [words for step in (listed if isinstance(listed, list) else [listed]) if (words := _step(step))]
    question = "" if steps or not found else _step(found.get("question"))
    if not (steps or question):
        raise Malformed('Its "steps" has no sentence in it.')
    return Plan([shorten(step, MAX_STEP_CHARS) for step in steps], question)


def read_verdict(reply: str) -> Verdict:
    if (found := _object_with(_repaired(reply), "decision")) is None:
        raise Malformed('It holds no JSON object with a "decision".')
    try:
        decision = Decision(_words(found["decision"]).lower().strip(" .!*"))
    except ValueError:
        raise Malformed(f'Its "decision" is none of: {", ".join(Decision)}.') from None
    evaluation = _words(found.get("evaluation"))
    message = _words(found.get("message")) or _words(found.get("question"))
    if not message and decision is Decision.ASK:
        raise Malformed('Its "message" does not have the question.')
    return Verdict(decision, evaluation, message or evaluation)


def _repaired(reply: str) -> object:
    from json_repair import loads

    try:
        return loads(_without_echo(reply[:MAX_REPLY_CHARS]))
    except (ValueError, RecursionError):
        return None


def _without_echo(reply: str) -> str:
    """A small model may begin by repeating the notes. JSON that a page put there is not its answer."""
    return reply.partition(CLOSE)[2] if OPEN in reply.partition("{")[0] else reply


def _object_with(value: object, *names: str, depth: int = 3) -> Json | None:
    """The last one, since a model may think aloud first. Some wrap it in another."""
    if isinstance(value, dict):
        fields = {str(name).strip().lower(): each for name, each in value.items()}
        if any(name in fields for name in names):
            return fields
        value = list(value.values())
    inner = reversed(value) if isinstance(value, list) and depth else ()
    return next(filter(None, (_object_with(each, *names, depth=depth - 1) for each in inner)), None)


def _step(step: object) -> str:
    if isinstance(step, dict):
        step = next((step[name] for name in STEP_FIELDS if isinstance(step.get(name), str)), step)
    words = _words(step) if isinstance(step, str | dict) else ""
    return words if any(map(str.isalpha, words)) else ""


def _words(value: object) -> str:
    if isinstance(value, str):
        # A small model may copy the prompt's dots.
        return "" if value.strip() == "..." else well_formed(value).strip()
    try:
        return "" if value in (None, [], {}) else to_json(value)
    except TypeError:
        return ""
