"""Goals in words, for a chat and for a terminal."""

from collections.abc import Sequence

from agent_core.automation.goals.record import Goal, GoalEvent
from agent_core.cuts import clip
from agent_core.models.spent import Spent

USAGE = """\
/goal TEXT: start a goal. Put it in quotes if it begins with "answer" or "steer".
/goal answer TEXT: answer its question.
/goal steer TEXT: change its course.
/goal show: see what it has done.
/goal stop: stop it.
With several goals, put the id after the word, as in /goal stop g2."""
MAX_TITLE_CHARS = 80


def headline(goal: Goal) -> str:
    shown = goal.summary()
    title = clip(" ".join(shown.text.split()), MAX_TITLE_CHARS)
    line = f"{shown.id} ({shown.status.replace('_', ' ')}): {title}"
    return f"{line}\n  It asks: {shown.question}" if shown.question else line


def standing(goal: Goal) -> str:
    shown = goal.summary()
    how = f"Reply with /goal answer {goal.id} and your answer." if shown.question else None
    return "\n\n".join(filter(None, [headline(goal), shown.outcome, how]))


def account(goal: Goal, spent: Spent, most_events: int | None = None) -> str:
    """With `most_events`, the latest of them."""
    shown, limits, events = goal.summary(), goal.job.payload["limits"], goal.trace
    left_out = max(len(events) - (most_events or len(events)), 0)
    return "\n".join(
        [
            headline(goal),
            f"Steps: {shown.steps} of {limits['max_steps']}. "
            f"Model calls: {spent.calls + spent.held_calls} of {limits['max_model_calls']}.",
            f"Spent: {spent.in_words()}.",
            f"Trace, in UTC{f', after {left_out} earlier entries' if left_out else ''}:",
            *_lines(events[left_out:]),
        ]
    )


def _lines(events: Sequence[GoalEvent]) -> list[str]:
    return [f"{each.at[11:19]} {each.kind}: " + "\n    ".join(each.text.splitlines()) for each in events]
