"""A workflow as a tool, and its run as that tool's result."""

from mcp import types

from agent_core.lanes.jobs import Status
from agent_core.resources.family import uri_of
from agent_core.resources.runs import RunResources
from agent_core.skills.protocol import Skill
from agent_core.skills.toolbox import failure
from agent_core.text import Json, to_json
from gateway.mcp.shapes import result_of
from gateway.mcp.turn_tools import AGENT_CHAT, TURN_SCHEMA, unfinished
from gateway.mcp.waiting import Standing

RUN_SCHEMA: Json = {
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "resource": {"type": "string", "description": "The URI of the run's record, with each step."},
        "response": {"type": "string", "description": "Once the run is done: its output as text."},
        "output": {"description": "The same as data."},
        **{name: TURN_SCHEMA["properties"][name] for name in ("status", "approvals", "next")},
    },
    "required": ["id"],
}


def tool_for_workflow(skill: Skill) -> types.Tool:
    """Like the agent, its steps may do anything that the caller may."""
    return types.Tool(
        name=skill.name,
        description=f"{skill.description}\nA long run goes on by itself: you get its id, for turn_wait.",
        input_schema=skill.input_schema,
        output_schema=RUN_SCHEMA,
        annotations=AGENT_CHAT.annotations,
    )


def run_result(standing: Standing) -> types.CallToolResult:
    receipt = standing.receipt
    run: Json = {"id": receipt.job_id, "resource": uri_of(RunResources.name, receipt.job_id)}
    if not (result := receipt.result):
        run |= unfinished(standing)
        if receipt.status is Status.WAITING and not standing.requests:
            run["status"] = Status.RUNNING
    elif result["type"] == "done":
        run |= {"response": result["full_response"], "output": result.get("output")}
    else:
        cause = result.get("message", "The run was cancelled.")
        return result_of(failure(f"{cause} Its steps are in {run['resource']}."))
    return result_of({"text": to_json(run), "failed": False, "is_json": True})
