"""What one of `laneway doctor`'s checks has found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """`fail`: it does not work. `warn`: it works, at a risk. `skip`: another fault hides it."""

    status: Literal["ok", "warn", "fail", "skip"]
    detail: str
    fix: str | None = None
