"""What /run says of workflows and their runs."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from agent_core.automation.workflows.definition import Workflow
from agent_core.text import Json, shorten, to_json

MAX_OUTPUT_CHARS = 20_000
MAX_SHOWN_STEPS = 20
MAX_SUMMARY_CHARS = 120
NONE = "There is no workflow that you may run. An operator adds one with `laneway workflows add FILE`."
HOW = (
    "/run NAME INPUT starts one, and /run help NAME describes its input.\n"
    "/run status lists your runs, /run status ID shows one, and /run cancel ID stops it."
)


def menu(workflows: Sequence[Workflow]) -> str:
    lines = [
        ": ".join(filter(None, [_usage(each), shorten(_one_line(each.description), MAX_SUMMARY_CHARS)]))
        for each in workflows
    ]
    return "\n".join([*lines, "", HOW]) if lines else NONE


def manual(workflow: Workflow) -> str:
    required = workflow.input.get("required", ())
    fields = workflow.input.get("properties", {}).items()
    lines = [_field(name, it if isinstance(it, dict) else {}, name in required) for name, it in fields]
    return "\n".join(filter(None, [_usage(workflow), workflow.description.strip(), *lines]))


def history(runs: Sequence[Json], zone: tzinfo) -> str:
    lines = (f"{_heading(run)} Began {_time(run['started_at'], zone)}." for run in runs)
    return "\n".join(lines) or "You have no runs."


def report(run: Json) -> str:
    steps = [f"- {step['step']}: {step.get('branch') or step['status']}" for step in run["steps"]]
    if len(steps) > MAX_SHOWN_STEPS:
        steps = [f"({len(steps) - MAX_SHOWN_STEPS} earlier steps)", *steps[-MAX_SHOWN_STEPS:]]
    output = run["output"]
    ending = run["error"] or (output if output is None or isinstance(output, str) else to_json(output))
    return "\n".join([_heading(run), *steps, *(["", shorten(ending, MAX_OUTPUT_CHARS)] if ending else [])])


def _usage(workflow: Workflow) -> str:
    return " ".join(["/run", workflow.name, *(f"{name}=…" for name in workflow.input.get("required", ()))])


def _field(name: str, field: Json, is_required: bool) -> str:
    kind = field.get("enum") or field.get("type", [])
    notes = [
        kind if isinstance(kind, str) else " or ".join(map(str, kind)),
        f"{to_json(field['default'])} by default" if "default" in field else "needed" * is_required,
    ]
    about = f"{name} ({', '.join(filter(None, notes)) or 'optional'})"
    return "- " + ": ".join(filter(None, [about, _one_line(field.get("description", ""))]))


def _heading(run: Json) -> str:
    place = f" at {run['step']}" if run["step"] and run["status"] != "done" else ""
    return f"{run['workflow']}, run {run['id']}: {run['status']}{place}."


def _time(iso: str, zone: tzinfo) -> str:
    return f"{datetime.fromisoformat(iso).astimezone(zone):%Y-%m-%d %H:%M %Z}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
