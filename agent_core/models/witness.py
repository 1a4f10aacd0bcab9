"""Puts each attempt at a model on its job's timeline."""

import re
from collections.abc import Awaitable
from typing import Literal, NamedTuple

from agent_core.lanes.lease import Lease
from agent_core.models.model import Model
from agent_core.providers.protocol import ProviderError
from agent_core.sessions.transcript import ModelStep
from agent_core.text import Json

HTTP_STATUS = re.compile(r"HTTP (\d{3})")


class Witness(NamedTuple):
    lease: Lease
    kind: Literal["model", "chore"]

    async def watch(self, attempt: Awaitable[ModelStep], model: Model, is_stand_in: bool) -> ModelStep:
        began_ms = self.lease.now_ms
        facts: Json = {"provider": model.provider_name, "model": model.name}
        if is_stand_in:
            facts["stand_in"] = True
        try:
            step = await attempt
        except ProviderError as error:
            # The provider's own words may quote a message or a key.
            status = HTTP_STATUS.match(error.detail)
            facts |= {"error": error.message, "status": status and int(status[1])}
            raise
        else:
            usage = step.get("usage")
            facts["tokens"] = usage and [usage["input_tokens"], usage["output_tokens"]]
            facts["usd"] = step.get("cost_usd")
            return step
        finally:
            self.lease.note(self.kind, began_ms, facts)
