"""Skills with their breakers, instruction skills, and the remote MCP servers."""

from collections import Counter
from typing import Literal

from pydantic import Field

from agent_core.errors import NotFound
from agent_core.instructions.shelf import Shelf
from agent_core.skills.catalogue import Source
from agent_core.skills.protocol import Effect, server_of
from agent_core.skills.survey import Treatment, survey
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Done, Shape

routes = AdminRoutes()


class SkillBreaker(Shape):
    state: Literal["closed", "open", "half_open"]
    failures: int = Field(description="Failed calls in a row.")
    wait_secs: int = Field(description="Until an open one lets a trial call through.")


class SkillRow(Shape):
    name: str
    description: str
    source: Source
    effect: Effect
    policy: Treatment
    for_members: bool
    breaker: SkillBreaker


class InstructionSkillRow(Shape):
    name: str
    description: str
    listed: bool = Field(description="Whether the model is told of it.")
    files: int
    source: str
    commit: str | None
    installed_at: str


class McpServerRow(Shape):
    name: str
    status: Literal["ok", "starting", "down"]
    error: str | None
    notes: list[str]
    tools: int


class SkillSurvey(Shape):
    skills: list[SkillRow]
    instructions: list[InstructionSkillRow]
    servers: list[McpServerRow] = Field(description="As the replica that answers finds them.")


@routes.get("/skills", audited=False)
async def list_skills(call: Call) -> SkillSurvey:
    """List the skills with their policy and breakers, the instruction skills and the remote MCP servers."""
    toolbox, redact = call.runtime.toolbox, call.services.redact
    skills = await survey(toolbox)
    tools = Counter(server_of(skill.name) for skill in skills if skill.source == "mcp")
    servers = [
        McpServerRow(
            name=name,
            status=state.status,
            error=state.error and redact(state.error),
            notes=[redact(note) for note in state.notes],
            tools=tools[name],
        )
        for name, state in toolbox.catalogue.servers.items()
    ]
    instructions = await Shelf(call.services.store).entries()
    return SkillSurvey.model_validate({"skills": skills, "instructions": instructions, "servers": servers})


@routes.delete("/skills/{skill}/breaker", {404: "No skill has that name."})
async def reset_breaker(call: Call, skill: str) -> Done:
    """Close a skill's breaker on every replica, and forget its failures."""
    toolbox = call.runtime.toolbox
    if skill not in toolbox.catalogue:
        raise NotFound("No skill has that name.")
    await toolbox.breakers.reset(skill)
    return Done()
