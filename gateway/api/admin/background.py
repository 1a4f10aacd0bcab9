"""What the routes of schedules, workflow runs and goals share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from agent_core.store.keys import as_address
from gateway.api.admin.shapes import Asked, Shape

MAX_NAME_CHARS = 512
TypedName = Annotated[str, Field(max_length=MAX_NAME_CHARS), AfterValidator(as_address)]


class WhoseWork(Asked):
    principal: str = Field(min_length=1, max_length=MAX_NAME_CHARS, description="From its list.")


class WorkQuery(Asked):
    principal: TypedName | None = Field(None, description="Only this principal's.")
    limit: int = Field(50, ge=1, le=500, description="How many at most.")


class WorkList(Shape):
    """The newest come first."""

    more: bool = Field(description="A higher `limit`, or a `principal`, may show more.")
