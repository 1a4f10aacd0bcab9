"""What the OAuth operations share: their paths, and refusals in OAuth's form."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, Field

from agent_core.errors import InvalidInput
from gateway.api.operation import Answer
from gateway.errors import OAuthRefusal

AUTHORIZE, TOKEN, REGISTER, REVOKE = "/oauth/authorize", "/oauth/token", "/oauth/register", "/oauth/revoke"


class OAuthError(BaseModel):
    error: str = Field(description="A code of RFC 6749, 7591 or 8707.")
    error_description: str


NOT_OFFERED = {404: Answer("OAuth is off, or needs gateway.public_url.")}
FOR_POSTS = {
    400: Answer("The request is refused.", OAuthError),
    **NOT_OFFERED,
    408: Answer("The request did not arrive in time."),
    413: Answer("The body is over 64 KiB."),
    429: Answer("Too many requests without a valid token came from this address."),
}


@contextmanager
def in_oauth_form(code: str | None = None) -> Iterator[None]:
    """`code` stands in for those that say only that the input is bad."""
    try:
        yield
    except InvalidInput as error:
        vague = error.code in (InvalidInput.code, "invalid_json")
        raise OAuthRefusal(error.message, code=code if code and vague else error.code) from None
