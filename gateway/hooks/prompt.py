"""Decides whether an event is wanted, and what the agent is asked about it."""

import structlog

from agent_core.errors import InvalidInput
from agent_core.templates.sandbox import pieces_of
from agent_core.templates.untrusted import fit, mark
from agent_core.text import shorten, well_formed
from gateway.hooks.events import Event
from gateway.hooks.settings import HookSettings
from gateway.hooks.templates import compile_filter, compile_prompt

DEFAULT_PROMPT = (
    "A webhook delivered an event{% if event %} of type {{ event }}{% endif %}. "
    "Say briefly what happened.\n\n{{ payload }}"
)
AFTER_FAILURE = "\n\n[The hook's template failed here. The event's whole payload follows.]\n\n"
MAX_CAUSE_CHARS = 200
log = structlog.get_logger()


def is_wanted(name: str, hook: HookSettings, event: Event) -> bool:
    if hook.scheme == "github" and event.kind == "ping":
        return False
    try:
        return hook.filter is None or bool(compile_filter(hook.filter)(**event.variables))
    except Exception as error:  # noqa: BLE001 - an expression can raise anything
        # A filter may be what keeps strangers' events out, so it never fails open. The sender
        # records a refusal, and can deliver the event again once the filter is mended.
        log.error("hook_filter_failed", hook=name, cause=_cause(error))
        message = "This hook's filter failed on the event, which was not stored. Laneway's log has the cause."
        raise InvalidInput(message, code="filter_failed") from None


def make_prompt(name: str, hook: HookSettings, event: Event) -> str:
    pieces = []
    try:
        for piece in pieces_of(compile_prompt(hook.prompt or DEFAULT_PROMPT), event.variables):
            pieces.append(piece)
    except Exception as error:  # noqa: BLE001 - a template can raise anything
        log.error("hook_prompt_failed", hook=name, cause=_cause(error))
        pieces += [AFTER_FAILURE, mark(event.text)]
    return fit("".join(pieces))


def _cause(error: Exception) -> str:
    return well_formed(shorten(f"{type(error).__name__}: {error}", MAX_CAUSE_CHARS))
