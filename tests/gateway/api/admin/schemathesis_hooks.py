"""Lets only one harmless setting be changed, so that none can give the replica an address to call."""

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    wanted = case.body.get("set") if isinstance(case.body, dict) else None
    if isinstance(wanted, dict):
        case.body["set"] = {
            "agent.max_tool_iterations" if len(wanted) == 1 else f"unheard_of.{key}": value
            for key, value in wanted.items()
        }
