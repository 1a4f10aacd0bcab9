"""What goes wrong between Laneway and a server, in words that hold no address and no credential."""

import re
from collections.abc import Iterator

import httpx2
from mcp import MCPError
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from agent_core.errors import LanewayError
from agent_core.remotes.schemas import readable

MAX_QUOTED_CHARS = 300
ADDRESS = re.compile(r"(https?://)(?:[^\s/?#]*@)?([^\s/?#]*)\S*", re.IGNORECASE)


class Trouble(httpx2.RequestError):
    """Of this family, so that the SDK fails the one request with it and keeps the connection."""


class Ended(Trouble):
    """The server's program."""


class Oversize(Trouble):
    pass


class TurnedAway(Trouble):
    """The server has not acted on the request."""


class SessionLost(TurnedAway):
    pass


class Busy(TurnedAway):
    pass


def root_of(error: BaseException) -> BaseException:
    """The most telling of the errors that task groups and the SDK have wrapped."""
    leaves = list(_leaves(error))
    return next((leaf for leaf in leaves if isinstance(leaf, Trouble)), leaves[0])


def was_not_taken(root: BaseException) -> bool:
    """The same errors can meet the GET that resumes a broken stream, and by then the call has begun."""
    refusals = (TurnedAway, httpx2.ConnectError, httpx2.ConnectTimeout)
    return isinstance(root, refusals) and root.request.method == "POST"


def is_breakdown(root: BaseException) -> bool:
    """Not what a caller's arguments can cause: many servers answer a wrong one with an internal error."""
    return isinstance(root, ConnectionClosedError) or not isinstance(root, MCPError | Oversize)


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    elif isinstance(error, MCPError) and isinstance(error.__cause__, httpx2.RequestError):
        yield error.__cause__
    else:
        yield error


def in_words(error: BaseException) -> str:
    match error := root_of(error):
        case Trouble() | LanewayError():
            return str(error)
        case TimeoutError():
            return "It did not answer in time."
        case ValidationError():
            return "Its answer is not valid MCP."
        case httpx2.ConnectError():
            return f"No connection could be made: {_quoted(error)}"
        case httpx2.RequestError():
            return "The connection broke."
        case ConnectionClosedError() if str(error) == "Connection closed":
            return "The connection ended."
        case MCPError() if str(error) == "Not Found":
            return "It answers HTTP 404. Check the path in its url, which often ends in /mcp."
        case MCPError():
            return _quoted(error)
    return f"{type(error).__name__}: {_quoted(error)}"


def origins_only(text: str) -> str:
    """A server's path or query may be its credential, and the SDK quotes a redirect's."""
    return ADDRESS.sub(r"\1\2", text)


def one_line(text: str) -> str:
    """A server's words, fit to quote."""
    return " ".join(readable(text, MAX_QUOTED_CHARS).split())


def _quoted(error: BaseException) -> str:
    return one_line(origins_only(str(error))).rstrip(".") + "."
