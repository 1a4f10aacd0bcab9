"""Reads YAML as plain JSON values, and remembers each one's line.

Scalars follow YAML 1.2, so `yes`, `no`, `on` and `12:30` are text, as every key is. No tag is run.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

import yaml

from agent_core.errors import InvalidInput
from agent_core.text import shorten, well_formed

MAX_DEPTH = 32
Path = tuple[str | int, ...]
WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# Not 007 or 1e3, which are more often ids than numbers.
NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(\.\d{1,17})?", re.ASCII)
# To YAML "issue #12" ends at the #.
HASH_IN_WORDS = re.compile(r"[ \t]#\w")
# As text that was copied from a web page has it.
NO_BREAK_SPACE = re.compile(r"(?:^[ -]*|:)\xa0", re.MULTILINE)
QUOTE_IT = 'A template that begins with { needs quotes around it, as in "{{ input.url }}".'


class BadWorkflow(InvalidInput):
    code = "invalid_workflow"


class Document:
    def __init__(self, text: str) -> None:
        """Raises BadWorkflow."""
        self._text = text
        self._lines: dict[Path, int] = {}
        self._step: object = None
        self._events: Iterator[yaml.Event] = yaml.parse(text, yaml.BaseLoader)
        try:
            self.value = self._read()
        except yaml.MarkedYAMLError as error:
            self._refuse_syntax(error)
        except yaml.reader.ReaderError as error:
            self._refuse(text.count("\n", 0, error.position), "It has a control character. Remove it.")
        except (ValueError, OverflowError):
            raise BadWorkflow("A quoted text has an escape that is beyond Unicode.") from None

    def line_of(self, path: Sequence[str | int]) -> int:
        """Or of the nearest thing above it that is in the file."""
        above = (tuple(path[:length]) for length in range(len(path), 0, -1))
        return next((self._lines[each] for each in above if each in self._lines), 0)

    def _read(self) -> Any:
        documents: list[object] = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (value := self._node(event, ())) is not None:
                if documents:
                    self._refuse(_line(event), "A second document begins here. A file holds one workflow.")
                documents.append(value)
        return documents[0] if documents else None

    def _node(self, event: Any, path: Path) -> Any:
        self._lines.setdefault(path, _line(event) + 1)
        if isinstance(event, yaml.AliasEvent):
            self._refuse(_line(event), "Aliases (*name) are not read. Write the value out, or quote it.")
        if event.tag or event.anchor:
            self._refuse(
                _line(event), "Tags (!name) and anchors (&name) are not read. If it is text, quote it."
            )
        if len(path) > MAX_DEPTH:
            self._refuse(_line(event), f"It is nested deeper than the limit of {MAX_DEPTH}.")
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(path)
        return [self._node(item, (*path, index)) for index, item in enumerate(self._inside())]

    def _inside(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, path: Path) -> dict[str, Any]:
        found: dict[str, Any] = {}
        is_step = len(path) == 2 and path[0] == "steps"
        for key in self._inside():
            if not isinstance(key, yaml.ScalarEvent):
                self._refuse(_line(key), QUOTE_IT)
            name = well_formed(key.value)
            if name in found:
                first = self._lines[*path, name]
                self._refuse(_line(key), f"`{shorten(name, 64)}` is given twice, first on line {first}.")
            self._lines[*path, name] = _line(key) + 1
            found[name] = self._node(next(self._events), (*path, name))
            if is_step:
                self._step = found.get("name")
        if is_step:
            self._step = None
        return found

    def _scalar(self, event: Any) -> Any:
        text = well_formed(event.value)
        if event.style:
            return text
        if (not text or " " in text) and HASH_IN_WORDS.match(self._text, event.end_mark.index):
            fix = "Put quotes around the text, or a space after the # of a comment."
            self._refuse(event.end_mark.line, f"YAML would drop the rest of the line from #. {fix}")
        if number := NUMBER.fullmatch(text):
            return float(text) if number[1] else int(text)
        return WORDS.get(text.lower(), text)

    def _refuse_syntax(self, error: yaml.MarkedYAMLError) -> NoReturn:
        number = error.problem_mark.line if error.problem_mark else 0
        line, fix = [*self._text.splitlines(), ""][number:][:1], ""
        if "'\\t'" in str(error.problem):
            fix = "Use spaces, and no tabs."
        elif "'`'" in str(error.problem):
            fix = "Remove the code fence, or put quotes around a text that begins with `."
        elif NO_BREAK_SPACE.search("\n".join(self._text.splitlines()[max(number - 1, 0) : number + 1])):
            fix = "There is a no-break space here or on the line before. Put a plain one in its place."
        elif re.search(r"[:-] +\{[{%]", "".join(line)):
            fix = QUOTE_IT
        elif "mapping values" in str(error.problem):
            fix = "Check the indentation, and put quotes around a text that has a colon."
        elif error.context_mark and error.context_mark.line != number:
            fix = f"Look from line {error.context_mark.line + 1} on."
        self._refuse(number, f"It is not valid YAML: {error.problem}. {fix}".rstrip())

    def _refuse(self, line: int, message: str) -> NoReturn:
        step = f", step {shorten(self._step, 48)}" if isinstance(self._step, str) else ""
        raise BadWorkflow(f"Line {line + 1}{step}: {message}") from None


def _line(event: Any) -> int:
    return int(event.start_mark.line)
