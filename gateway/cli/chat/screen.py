"""The foot of the terminal: the answer's open block, the prompt and the status line. The rest scrolls."""

import time
from collections.abc import Callable
from typing import Protocol

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import Completer
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import (
    BufferControl,
    CompletionsMenu,
    ConditionalContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style
from prompt_toolkit.widgets import SearchToolbar

from agent_core.text import well_formed
from gateway.cli.replay import printable

ROWS_BELOW_PREVIEW = 6
STYLE = {
    "prompt": "bold ansicyan",
    "question": "bold ansiyellow",
    "status": "ansibrightblack",
    "completion-menu": "bg:default fg:default",
    "completion-menu.meta.completion": "bg:default fg:ansibrightblack",
    "completion-menu.completion.current": "bg:default fg:default reverse",
    "completion-menu.meta.completion.current": "bg:default fg:default",
}


class Listener(Protocol):
    def on_message(self, text: str) -> bool: ...
    def on_answer(self, text: str) -> None: ...
    def on_interrupt(self) -> None: ...
    def status_line(self) -> str: ...


class Screen:
    def __init__(self, listener: Listener, history: History, completer: Completer) -> None:
        self.preview: list[str] = []
        self.last_key_at = 0.0
        self.draft = Buffer(history=history, completer=completer, complete_while_typing=True)
        self._listener = listener
        # A buffer of its own, so that nothing typed for a message can become an answer.
        self._answer = Buffer(multiline=False)
        self._question = ""
        self._asking = Condition(lambda: bool(self._question))
        output = create_output()
        if isinstance(output, Vt100_Output):
            # Nothing here needs the cursor's row, and some terminals never tell it.
            output.enable_cpr = False
        self.app = Application[None](
            self._layout(),
            Style.from_dict(STYLE),
            key_bindings=self._bindings(),
            erase_when_done=True,
            output=output,
        )
        self.app.key_processor.before_key_press += self._note_key

    def write(self, text: str) -> None:
        """Above the prompt. Unlike `run_in_terminal`, this never lets the terminal echo keys meanwhile."""
        if self.app.is_running:
            self.app.renderer.erase()
            self.app.output.enable_bracketed_paste()
        self.app.output.enable_autowrap()
        self.app.output.write_raw(text)
        self.app.output.flush()
        self.app.invalidate()

    def ask(self, question: str) -> None:
        """With "", the draft comes back."""
        if question != self._question:
            self._question = printable(question)
            self._answer.reset()
            self.app.layout.focus(self._answer if question else self.draft)
            self.app.invalidate()

    def _note_key(self, _: object) -> None:
        self.last_key_at = time.monotonic()

    def _layout(self) -> Layout:
        def prefix(line: int, wraps: int) -> list[tuple[str, str]]:
            return [("class:prompt", "  " if line or wraps else "> ")]

        def text(content: Callable[[], str | ANSI], style: str = "", *, wrap: bool = False) -> Window:
            return Window(
                FormattedTextControl(content), style=style, dont_extend_height=True, wrap_lines=wrap
            )

        def editor(control: BufferControl) -> Window:
            return Window(control, wrap_lines=True, dont_extend_height=True, get_line_prefix=prefix)  # type: ignore[arg-type]

        search = SearchToolbar()
        draft = editor(BufferControl(self.draft, search_buffer_control=search.control, preview_search=True))
        question = [text(lambda: self._question, "class:question", wrap=True)]
        parts = [
            ConditionalContainer(text(self._end_of_preview), Condition(lambda: bool(self.preview))),
            ConditionalContainer(HSplit([*question, editor(BufferControl(self._answer))]), self._asking),
            ConditionalContainer(HSplit([draft, search, CompletionsMenu(max_height=8)]), ~self._asking),
            text(lambda: printable(self._listener.status_line()), "class:status"),
        ]
        return Layout(HSplit(parts), focused_element=draft)

    def _end_of_preview(self) -> ANSI:
        rows = max(1, self.app.output.get_size().rows - ROWS_BELOW_PREVIEW)
        return ANSI("\n".join([*self.preview[-rows:], ""]))

    def _bindings(self) -> KeyBindings:
        keys, writing = KeyBindings(), has_focus(self.draft)
        keys.add("enter", filter=writing)(self._on_enter)
        keys.add("c-j", filter=writing)(lambda _: self.draft.insert_text("\n"))
        keys.add("escape", "enter", filter=writing)(lambda _: self.draft.insert_text("\n"))
        keys.add("enter", filter=self._asking)(self._on_answer)
        keys.add(Keys.BracketedPaste, filter=self._asking)(lambda _: None)
        keys.add("c-c", filter=writing | self._asking)(lambda _: self._listener.on_interrupt())
        empty = Condition(lambda: not self.app.current_buffer.text)
        keys.add("c-d", filter=empty)(lambda _: self.leave())
        keys.add("c-z")(lambda _: self.app.suspend_to_background())
        return keys

    def leave(self) -> None:
        if self.app.is_running and not self.app.is_done:
            self.app.exit()

    def _on_enter(self, _: KeyPressEvent) -> None:
        draft = self.draft
        if draft.document.text_before_cursor.endswith("\\"):
            draft.delete_before_cursor()
            draft.insert_text("\n")
        elif draft.text.strip() and self._listener.on_message(well_formed(draft.text).strip("\n")):
            draft.reset(append_to_history=True)

    def _on_answer(self, _: KeyPressEvent) -> None:
        text = self._answer.text
        self._answer.reset()
        self._listener.on_answer(text.strip().lower())
