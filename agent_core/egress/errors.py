from agent_core.errors import LanewayError


class EgressError(LanewayError):
    """A request that gave no usable answer. The message never holds a path, a query or a header's value."""

    code = "egress_failed"
    may_have_arrived = True


class Blocked(EgressError):
    """The rules forbid the request."""

    code = "egress_blocked"
    may_have_arrived = False


class Unreachable(EgressError):
    """No connection was made."""

    code = "egress_unreachable"
    may_have_arrived = False
