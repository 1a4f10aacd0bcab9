"""From a plan that has been tried to a saved setup that has answered."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

import uvloop

from agent_core.config.loading import read_values
from agent_core.errors import LanewayError
from agent_core.services import open_services
from agent_core.text import Json
from gateway.onboarding.choices import LOCAL, Plan
from gateway.onboarding.config_file import ConfigFile
from gateway.onboarding.first_answer import (
    fetch_local_model,
    first_answer,
    for_one_turn,
    in_force,
    local_provider,
)
from gateway.onboarding.saving import QUIET, Saved, planned, save
from gateway.settings import Settings


def finish(file: ConfigFile, plan: Plan, home: Path, on_saved: Callable[[Saved], None]) -> Json:
    """Saves the plan, and returns the first answer's frame. Until `on_saved`, a failure saves nothing."""
    intended = planned(file, plan, home)
    # Outside the event loop, where Ctrl-C would have to wait for a download.
    files = fetch_local_model(plan.model.model) if plan.model.kind == LOCAL else None

    async def run() -> Json:
        async with AsyncExitStack() as stack:
            services = await stack.enter_async_context(open_services(Settings.of(intended), home))
            local = await stack.enter_async_context(local_provider(intended, files))
            on_saved(await save(file, plan, services))
            try:
                written = for_one_turn(read_values(Settings, home, file.path, QUIET) | local)
                return await first_answer(await in_force(written, home, services), home, services)
            except LanewayError as error:
                message = f"The setup is saved, but the first message got no answer. {error.message}"
                fix = "`laneway doctor` looks for the cause."
                raise LanewayError(f"{services.redact(message)}\n{fix}", code="no_first_answer") from None

    return uvloop.run(run())
