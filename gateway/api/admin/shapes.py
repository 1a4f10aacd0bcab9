"""What the admin API's requests and answers are made of."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Shape(BaseModel):
    """An answer. `model_validate` also reads it from one of the core's objects."""

    model_config = ConfigDict(from_attributes=True, defer_build=True)


class Asked(BaseModel):
    """A query or a body."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class Done(Shape):
    done: Literal[True] = True
