"""Buttons as Discord's components."""

from collections.abc import Sequence

from agent_core.chats.replies import Button
from agent_core.text import Json

ROW, BUTTON, SECONDARY = 1, 2, 2
ROW_LENGTH, MAX_BUTTONS, MAX_LABEL_CHARS, MAX_ID_CHARS = 5, 25, 80, 100


def rows_of(buttons: Sequence[Button]) -> list[Json]:
    """A button that Discord would refuse is left out, since its command can still be typed."""
    labels = {button.text: button.label for button in buttons if len(button.text) <= MAX_ID_CHARS}
    fitting = [
        {"type": BUTTON, "style": SECONDARY, "label": label[:MAX_LABEL_CHARS], "custom_id": text}
        for text, label in list(labels.items())[:MAX_BUTTONS]
    ]
    starts = range(0, len(fitting), ROW_LENGTH)
    return [{"type": ROW, "components": fitting[start : start + ROW_LENGTH]} for start in starts]
