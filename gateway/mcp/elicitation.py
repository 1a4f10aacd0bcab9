"""Puts a call's requests for approval to the person at the client, and takes the answers back."""

import hmac
from contextlib import suppress

from mcp import MCPError, types
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from agent_core.approvals.requests import Decision, NotPending, Request
from agent_core.identity.principals import Principal, Role
from agent_core.runtime import Runtime
from agent_core.skills.direct import fingerprint
from agent_core.text import Json
from gateway.mcp.context import Context, caller_of


class Elicitation:
    """The state only names a turn. What an answer does is decided once, in Redis, so a replay is harmless."""

    def __init__(self, runtime: Runtime) -> None:
        self._approvals = runtime.approvals
        self._key = runtime.services.secret_key
        self._runtime = runtime

    def is_possible(self, context: Context) -> bool:
        enabled = self._runtime.settings.autonomy.approve_in_mcp_clients
        if not enabled or context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            return False
        modes = (context.session.client_capabilities or types.ClientCapabilities()).elicitation
        # A client that names no mode takes forms.
        takes_forms = modes is not None and (modes.form is not None or modes.url is None)
        return takes_forms and caller_of(context).principal.role is Role.OWNER and not self._key.replaced

    def ask(
        self, principal: Principal, params: types.CallToolRequestParams, requests: list[Request]
    ) -> types.InputRequiredResult:
        return types.InputRequiredResult(
            input_requests={request.request_id: _question(request) for request in requests},
            request_state=self._state(principal, params, requests[0].turn_id),
        )

    def turn_in(self, principal: Principal, params: types.CallToolRequestParams) -> str:
        state = params.request_state or ""
        turn_id = state.partition(".")[0]
        if not hmac.compare_digest(state.encode(), self._state(principal, params, turn_id).encode()):
            raise MCPError(types.INVALID_PARAMS, "This requestState was not issued to you for this call.")
        return turn_id

    async def answer(
        self, principal: Principal, params: types.CallToolRequestParams, requests: list[Request]
    ) -> bool:
        """False if the person closed a question without deciding."""
        decided = True
        for request in requests:
            response = (params.input_responses or {}).get(request.request_id)
            if not isinstance(response, types.ElicitResult):
                continue
            if response.action == "cancel":
                decided = False
                continue
            with suppress(NotPending):
                await self._approvals.answer(request.request_id, _decision(response), principal)
        return decided

    def _state(self, principal: Principal, params: types.CallToolRequestParams, turn_id: str) -> str:
        call = fingerprint(params.name, params.arguments or {})
        return f"{turn_id}.{self._key.sign('mcp_request', f'{call} {turn_id} {principal.name}')}"


def _question(request: Request) -> types.ElicitRequest:
    title = f"Also allow later calls of {request.tool} in this session"
    fields: Json = {"always": {"type": "boolean", "title": title, "default": False}}
    form = types.ElicitRequestFormParams(
        message="\n\n".join(filter(None, [f"May Laneway run {request.tool}?", request.arguments_summary])),
        requested_schema={"type": "object", "properties": fields if request.may_stand else {}},
    )
    return types.ElicitRequest(params=form)


def _decision(response: types.ElicitResult) -> Decision:
    if response.action != "accept":
        return Decision.DENY
    return Decision.ALWAYS if (response.content or {}).get("always") is True else Decision.APPROVE
