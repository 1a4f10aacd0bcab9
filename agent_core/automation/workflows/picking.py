"""Has a model choose a step's branch, and reads its choice."""

import re
from dataclasses import replace

from agent_core.automation.workflows.course import Attempt, failed
from agent_core.automation.workflows.definition import OTHER, Step

# Models dress the line up: **Branch:** `bug`.
CHOICE = re.compile(r"(?:\b|_)branch[*_`\s]{0,8}[:\uff1a][*_`'\"<\[\s]{0,8}(\w[\w-]{0,49})", re.IGNORECASE)
DRESS = "*_`'\".!<>[] \t\r\n"


def instructions_for(step: Step) -> list[str]:
    if not step.model_picks:
        return []
    return [
        f"End your answer with a last line `BRANCH: name`, where name is one of: {', '.join(step.branches)}."
    ]


def picked(step: Step, answered: Attempt) -> Attempt:
    """Only the last line counts, since the rest may quote outside text."""
    if not step.model_picks:
        return answered
    text = answered.result.strip().removesuffix("```").rstrip()
    before, _, line = text.rpartition("\n")
    known = {name.casefold().strip("_"): name for name in step.branches}
    choices = list(CHOICE.finditer(line))
    word, rest = (choices[-1][1], line[: choices[-1].start()]) if choices else (line, "")
    if branch := known.get(word.strip(DRESS).casefold()):
        words = f"{before}\n{rest if rest.strip(DRESS) else ''}".strip()
        if words.count("```") % 2:
            words = words.removesuffix("```").strip() if words.endswith("```") else f"{words}\n```"
        return replace(answered, branch=branch, result=words or branch)
    if step.takes_other:
        return replace(answered, branch=OTHER)
    return failed(
        f"The model named none of the branches {', '.join(step.branches)}.",
        "no_branch",
        result=answered.result,
        spent=answered.spent,
        repeatable=answered.repeatable,
        passing=True,
    )
