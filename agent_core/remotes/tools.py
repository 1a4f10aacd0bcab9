"""A server's list of tools, as skills."""

import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial

import orjson
from pydantic_core import from_json

from agent_core.remotes import schemas
from agent_core.remotes.names import argument_names, plain_name, skill_names
from agent_core.remotes.settings import ServerSettings
from agent_core.safety.redaction import Redactor
from agent_core.skills.protocol import SERVER_MARK, BoundCall, Effect, Returned, SkillContext, SkillError
from agent_core.text import Json, to_json

MAX_DESCRIPTION_CHARS = 2000
MAX_CPU_SECS = 10
# Marks a listed tool that the SDK would not keep.
BAD_HEADER = "laneway/bad-header"
# For a connection that has to be made first.
CONNECTING_SECS = 10
Caller = Callable[["RemoteSkill", Json], Awaitable[Returned]]


@dataclass
class RemoteSkill:
    """`tool` is the server's name for it, and `written_names` has its names for renamed arguments."""

    name: str
    tool: str
    description: str
    effect: Effect
    input_schema: Json
    written_names: dict[str, str]
    output_schema: Json | None
    timeout_secs: float | None
    call: Caller = field(compare=False, repr=False)
    untrusted: bool = True
    briefing: str = ""

    def bind(self, arguments: str, context: SkillContext) -> BoundCall:
        """The server checks the rest. This spares an owner the question about a plainly wrong call."""
        try:
            given = from_json(arguments, allow_inf_nan=False)
        except ValueError:
            given = None
        if not isinstance(given, dict):
            raise SkillError(f"Invalid arguments for {self.name}: they must be a JSON object.")
        required = self.input_schema.get("required", [])
        if missing := [name for name in required if name not in given]:
            raise SkillError(f"Invalid arguments for {self.name}: {', '.join(missing[:5])} must be given.")
        # Models write null for an argument that they mean to leave out.
        values: Json = {
            name: value
            for name, value in given.items()
            if value is not None or name in required or _takes_null(self.input_schema["properties"].get(name))
        }
        values = {self.written_names.get(name, name): value for name, value in values.items()}
        return BoundCall(partial(self.call, self, values), self.effect, values)


def _takes_null(schema: Json | None) -> bool:
    if schema and "anyOf" in schema:
        return any(map(_takes_null, schema["anyOf"]))
    return not schema or "null" in schema.get("type", "null")


@dataclass(frozen=True)
class Offer:
    """`notes` tell the operator of tools that were set aside, and of names that match none."""

    skills: dict[str, RemoteSkill] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Each listed tool's name as a skill, whether it is one or not.
    names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Translator:
    server: str
    settings: ServerSettings
    redact: Redactor

    def offer(self, tools: list[Json], call: Caller) -> Offer:
        """It takes a while for a long list, and any thread may call it."""
        by_name = {tool["name"]: tool for tool in tools}
        names = skill_names(self.server, by_name)
        offer, out_of_time = Offer(names=names), time.thread_time() + MAX_CPU_SECS
        for tool, name in sorted(names.items()):
            if time.thread_time() > out_of_time:
                offer.notes.append(f"{name} and those after it are set aside: the schemas are too intricate.")
                break
            aliases = (tool, plain_name(tool))
            # A server may name one tool like another's digest.
            if self.settings.allows(*aliases) and name not in offer.skills:
                try:
                    offer.skills[name] = self._skill(name, by_name[tool], aliases, call)
                except schemas.Hopeless as reason:
                    offer.notes.append(f"{name} is set aside: {reason}.")
        known = {*names, *map(plain_name, names)}
        for key, listed in (("tools", self.settings.tools), ("effects", self.settings.effects)):
            unknown = [each for each in listed if "*" not in each and each not in known]
            offer.notes.extend(f"{key} names {each}, which the server does not have." for each in unknown)
        return offer

    def _skill(self, name: str, tool: Json, aliases: tuple[str, ...], call: Caller) -> RemoteSkill:
        match tool:
            case {"execution": {"taskSupport": "required"}}:
                raise schemas.Hopeless("it runs only as an MCP task")
        if tool.get(BAD_HEADER):
            raise schemas.Hopeless("an x-mcp-header in its schema is not valid")
        schema = self._scrubbed(schemas.input_schema(tool.get("inputSchema")))
        renamed = argument_names(schema["properties"])
        texts = (tool.get("description"), tool.get("title"), tool["name"])
        description = next(text for text in texts if isinstance(text, str) and text)
        return RemoteSkill(
            name,
            tool["name"],
            self.redact.known_only(schemas.readable(description, MAX_DESCRIPTION_CHARS)),
            self.settings.effect_of(*aliases),
            schemas.with_names(schema, renamed),
            {ours: theirs for theirs, ours in renamed.items()},
            self._scrubbed(output) if (output := schemas.output_schema(tool.get("outputSchema"))) else None,
            self.settings.timeout_secs + CONNECTING_SECS,
            call,
        )

    def _scrubbed(self, schema: Json) -> Json:
        """A default is often read from the server's environment."""
        scrubbed: Json = orjson.loads(self.redact.known_only(to_json(schema)))
        return scrubbed


def minding_always_ask(whole: Offer, server: str, always_ask: Collection[str]) -> Offer:
    """A name there that is mistyped, or has since gained a digest, would let its tool run unasked."""
    prefix = server + SERVER_MARK
    own = [name for name in always_ask if name.startswith(prefix)]
    if not own or f"{prefix}*" in own:
        return whole
    offer = Offer(dict(whole.skills), list(whole.notes), whole.names)
    known = {*offer.names.values()}
    for tool, name in sorted(offer.names.items()):
        known.add(plain := prefix + plain_name(tool))
        if plain in own and name not in own and name in offer.skills:
            del offer.skills[name]
            offer.notes.append(f"{name} is set aside until autonomy.always_ask names it, as it does {plain}.")
    for listed in own:
        if listed not in known:
            note = f"autonomy.always_ask names {listed}, which the server does not have."
            tools = {name.removeprefix(prefix).lower(): name for name in offer.skills}
            for close in get_close_matches(listed.removeprefix(prefix).lower(), tools, 1, 0.8):
                if tools[close] not in own:
                    del offer.skills[tools[close]]
                    note += f" {tools[close]} may be meant, and is set aside until that is corrected."
            offer.notes.append(note)
    return offer
