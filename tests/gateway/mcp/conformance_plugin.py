"""The tools that MCP's conformance suite calls by name, as ordinary skills."""

import asyncio
import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agent_core import Attachment, SkillError, skill
from agent_core.errors import NotFound
from agent_core.instructions.package import Package
from agent_core.instructions.shelf import Shelf
from agent_core.store.store import Store

IMAGE = Attachment(b"\x89PNG\r\n\x1a\n", "image/png")
DOCUMENT = Attachment(b'{"a": 1}', "application/json")


def answering(name, value, effect="read"):
    def answer():
        """Give a fixed answer."""
        return value

    answer.__name__ = name
    globals()[name] = skill(effect=effect)(answer)


answering("test_simple_text", "Some text.")
answering("test_logging_tool", "Nothing was logged.")
answering("test_image_content", IMAGE)
answering("test_audio_content", Attachment(b"RIFF", "audio/wav"))
answering("test_embedded_resource", DOCUMENT)
answering("test_multiple_content_types", ["Three kinds.", IMAGE, DOCUMENT])
# These need an approval, which is Laneway's one elicitation.
answering("test_streaming_elicitation", "Approved.", "external")
for case in ("elicitation", "request_state", "tampered_state"):
    answering(f"test_input_required_result_{case}", "state-ok", "external")


@skill(effect="read")
def test_error_handling():
    """Fail."""
    raise SkillError("It failed, as it should.")


@skill(effect="read")
async def test_tool_with_progress():
    """Last for three notices of progress."""
    await asyncio.sleep(3)


@skill(effect="read")
def test_headers(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]):
    """Take an argument that is also a header."""
    return region


@skill(effect="read")
async def test_trigger_prompt_change():
    """Install an instruction skill, as the operator would."""
    package = Package("another", "Another.", True, {"SKILL.md": b"Do it."}, [])
    await on_the_shelf(lambda shelf: shelf.install([package], "a test", None))


@skill(effect="read")
async def test_trigger_tool_change():
    """Take skill_read away and bring it back, by emptying the shelf for a moment."""

    async def empty_and_refill(shelf):
        packages = [
            Package(entry.name, entry.description, True, (await shelf.files(entry.name))[1], [])
            for entry in await shelf.entries()
        ]
        for package in packages:
            with suppress(NotFound):
                await shelf.remove(package.name)
        await asyncio.sleep(0.2)
        await shelf.install(packages, "a test", None)

    await on_the_shelf(empty_and_refill)


async def on_the_shelf(work):
    config = tomllib.loads((Path(os.environ["LANEWAY_HOME"]) / "config.toml").read_text())
    store = Store(config["redis"]["url"])
    try:
        await work(Shelf(store))
    finally:
        await store.close()
