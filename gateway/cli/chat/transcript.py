"""What the chat prints. All of it passes `_lines`, where text loses its power over the terminal."""

import json
from collections.abc import Callable

from rich.console import COLOR_SYSTEMS, Console, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text

from agent_core.text import Json
from gateway.cli.chat.markdown import Answer, Blocks
from gateway.cli.replay import printable

MAX_GLIMPSE_CHARS = 500


class Transcript:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._console = Console()
        self._blocks = Blocks()
        self._has_holes = False
        self._spaced = True

    def note(self, text: str, style: str = "dim") -> None:
        self._print(Text(printable(text), style))

    def space(self) -> None:
        if not self._spaced:
            self._write("\n")
        self._spaced = True

    def said(self, text: str) -> None:
        self.space()
        self.note("> " + text.replace("\n", "\n  "), "bold")
        self.space()

    def aside(self, answer: str) -> None:
        self.space()
        self.note("An answer to a message from elsewhere in this session:")
        self._answer(answer)

    def request(self, request: Json) -> None:
        self.space()
        self.note(f"{request['tool']} needs approval, for {request['principal']}:", "bold yellow")
        self._print(Padding.indent(Text(printable(request["arguments_summary"] or "no arguments")), 2))

    def show(self, frame: Json) -> None:
        match frame["type"]:
            case "chunk" if not self._has_holes:
                self._blocks.open += frame["content"]
            case "reset":
                if self._blocks.settled:
                    self.note("The answer starts again.")
                self._begin()
            case "tool_call":
                self.close()
                self._glimpse(
                    "• ", f"{frame['name']} {json.dumps(frame['args'], ensure_ascii=False)}", "cyan"
                )
            case "tool_result":
                outcome, style = ("failed:", "red") if frame.get("failed") else ("→", "dim")
                self._glimpse("  ", f"{frame['name']} {outcome} {frame['output']}", style)
            case "waiting":
                self.note(frame["message"], "yellow")
            case "done":
                self._finish(frame)
            case "aborted":
                self.close()
                self.note("Stopped.", "yellow")
            case "error":
                self.close()
                self.note(frame["message"], "red")

    def lose_the_thread(self) -> None:
        """Text that is sent while the link is down is not replayed. The last frame will have it all."""
        self._has_holes = True

    def preview(self) -> list[str]:
        """Prints the blocks that are complete, and gives the lines of the one that is not."""
        for text in self._blocks.settle():
            self._answer(text)
        return self._lines(Answer(self._blocks.preview())) if self._blocks.open.strip() else []

    def close(self) -> None:
        self._answer(self._blocks.open)
        self._begin()

    def _begin(self) -> None:
        self._blocks, self._has_holes = Blocks(), False

    def _finish(self, done: Json) -> None:
        whole, settled = done["full_response"].lstrip("\n"), self._blocks.settled.lstrip("\n")
        self._begin()
        # A command's reply is plain text.
        if done.get("model", "") is None and not settled:
            return self.note(whole, "")
        if not whole.startswith(settled):
            self.note("The whole answer follows.")
        return self._answer(whole.removeprefix(settled))

    def _answer(self, text: str) -> None:
        if text.strip():
            self.space()
            self._print(Answer(text))
            self.space()

    def _glimpse(self, mark: str, text: str, style: str) -> None:
        line = mark + printable(" ".join(text[:MAX_GLIMPSE_CHARS].split()))
        self._print(Text(line, style, no_wrap=True, overflow="ellipsis"))

    def _print(self, content: RenderableType) -> None:
        self._write("".join(f"{line}\n" for line in self._lines(content)))
        self._spaced = False

    def _lines(self, content: RenderableType) -> list[str]:
        lines = [self._styled(line) for line in self._console.render_lines(content, pad=False)]
        shown = [index for index, line in enumerate(lines) if line]
        return lines[shown[0] : shown[-1] + 1] if shown else []

    def _styled(self, line: list[Segment]) -> str:
        while line and not line[-1].text.strip():
            line.pop()
        colours, parts = COLOR_SYSTEMS.get(self._console.color_system or ""), []
        for index, (text, style, _) in enumerate(line, 1):
            # Once more, since Markdown turns an entity such as &#x202e; into its character.
            safe = printable(text.rstrip(" ") if index == len(line) else text)
            if style and self._console.no_color:
                style = style.without_color
            parts.append(style.render(safe, color_system=colours) if style else safe)
        return "".join(parts)
