"""What the prompt remembers and completes."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import History

from gateway.cli.chat.files import private
from gateway.cli.replay import printable

MAX_REMEMBERED = 1000


class PrivateHistory(History):
    """A JSON string on each line. A full disk or a damaged line must not end the chat."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file

    def load_history_strings(self) -> Iterator[str]:
        lines: list[bytes] = []
        with suppress(OSError):
            lines = self._file.read_bytes().splitlines(keepends=True)
            if len(lines) > 2 * MAX_REMEMBERED:
                with private(self._file, "wb") as file:
                    file.writelines(lines[-MAX_REMEMBERED:])
        for line in reversed(lines[-MAX_REMEMBERED:]):
            with suppress(ValueError):
                yield str(json.loads(line))

    def store_string(self, string: str) -> None:
        if not string.startswith(" "):
            with suppress(OSError), private(self._file, "a") as file:
                file.write(json.dumps(string) + "\n")


class FirstWord(Completer):
    """Commands and agents' names count only at the start of a message."""

    def __init__(self, meanings: Callable[[], Mapping[str, str]]) -> None:
        self._meanings = meanings

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if typed := document.text_before_cursor.lower():
            for word, meaning in self._meanings().items():
                if word.lower().startswith(typed):
                    yield Completion(printable(word), -len(typed), display_meta=printable(meaning))
