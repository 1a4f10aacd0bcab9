"""A goal's working notes, kept small enough for every prompt."""

from agent_core.automation.goals import prompts
from agent_core.automation.goals.desk import Desk
from agent_core.providers.protocol import ModelRequest, ProviderError

CUT = " […] "


def bytes_in(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts)


def squeezed(text: str, most_bytes: int) -> str:
    """Its beginning and its end. It must have been scrubbed, since half a secret would not be."""
    data, half = text.encode(), max((most_bytes - bytes_in(CUT)) // 2, 1)
    if len(data) <= most_bytes:
        return text
    return data[:half].decode(errors="ignore") + CUT + data[-half:].decode(errors="ignore")


class Notes:
    def __init__(self, desk: Desk, most_bytes: int) -> None:
        self._desk = desk
        self._most = min(most_bytes, desk.room_bytes // 3)

    @property
    def are_too_long(self) -> bool:
        return bytes_in(*self._desk.state.notes) > self._most

    def add(self, note: str) -> None:
        self._desk.state.notes.append(squeezed(note, self._most // 2))

    async def compress(self) -> None:
        """The last note stays, as it has yet to be judged. If no model helps, the others are cut."""
        desk, most = self._desk, self._most // 3
        *older, last = desk.state.notes
        request = ModelRequest(prompts.SCRIBE, [desk.opening(prompts.COMPRESS.format(most=most), older)], [])
        try:
            summary = desk.clean((await desk.ask(request, light=True))["text"]) if older else ""
        except ProviderError:
            summary = ""
        kept = squeezed(summary or "\n".join(older), most)
        desk.state.notes = [*filter(None, [kept]), squeezed(last, self._most // 2)]
        desk.progress.trace("notes", f"{'Summarised' if summary else 'Cut, for want of a summary'}: {kept}")
