"""A request as an owner reads it. The model wrote the arguments, and may want them misread."""

import json

import regex

from agent_core.approvals.requests import Decision, Request
from agent_core.chats.replies import Button
from agent_core.text import Json

MAX_SHOWN_CHARS = 2000
CUT = "[{count} more characters are not shown. `laneway approvals show {id}` has them all.]"
UNSEEN = regex.compile(r"(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]")


def summarise(arguments: Json, request_id: str, limit: int | None = MAX_SHOWN_CHARS) -> str:
    """Each argument is cut apart, so that a long one cannot push another out of sight."""
    return "\n".join(_argument(name, value, request_id, limit) for name, value in arguments.items())


def in_full(arguments: Json) -> list[tuple[str, str]]:
    """Each name and value, for a reader that keeps them apart itself."""
    return [(visible(name), visible(_as_text(value))) for name, value in arguments.items()]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)


def _argument(name: str, value: object, request_id: str, limit: int | None) -> str:
    text = _as_text(value)
    lines = visible(text[:limit]).split("\n")
    shown = f" {lines[0]}" if len(lines) == 1 else "".join(f"\n| {line}" for line in lines)
    if limit and len(text) > limit:
        shown += "\n" + CUT.format(count=len(text) - limit, id=request_id)
    return f"{name}:{shown}"


def visible(text: str) -> str:
    return UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def question(request: Request) -> str:
    asker = f"a client of {request.principal}" if request.by_program else request.principal
    for_whom = f" for {asker}" if request.for_all_owners else ""
    how = f"Send /approve {request.request_id} or /deny {request.request_id} within {_span(request)}."
    return "\n\n".join(filter(None, [f"May I run {request.tool}{for_whom}?", request.arguments_summary, how]))


def buttons(request: Request) -> list[Button]:
    approve = f"/approve {request.request_id}"
    always = [Button("Always", f"{approve} always")] if request.may_stand else []
    return [Button("Approve", approve), Button("Deny", f"/deny {request.request_id}"), *always]


def owners_asked(request: Request, *, is_a_turn: bool) -> str:
    return (
        f"{request.tool} needs an owner's approval, so I have asked for it (request {request.request_id}). "
        f"I will wait up to {_span(request)}{'; /stop gives up' if is_a_turn else ''}."
    )


def confirmation(request: Request, decision: Decision) -> str:
    if decision is Decision.DENY:
        return f"Denied {request.tool}."
    if decision is Decision.ALWAYS and request.may_stand:
        return f"Approved {request.tool}, for the rest of that session."
    return f"Approved {request.tool}, this once."


def _span(request: Request) -> str:
    secs = request.timeout_secs
    if secs >= 7200:
        return f"{secs // 3600} hours"
    return f"{round(secs / 60)} minutes" if secs >= 90 else f"{secs} seconds"
