"""The settings in force, and changing the live ones."""

import asyncio
from typing import Any

from pydantic import Field, StrictInt

from agent_core.config.loading import Source
from agent_core.providers.presets import KINDS
from gateway.api.admin.call import Call
from gateway.api.admin.routing import AdminRoutes
from gateway.api.admin.shapes import Asked, Shape
from gateway.live.changes import Changes
from gateway.live.keys import Kind
from gateway.live.listing import shown
from gateway.live.wishes import MAX_KEYS, Author

routes = AdminRoutes()
REFUSALS = {
    400: "The request is not valid. With the code invalid_setting, each line is `KEY: fault`.",
    409: "Another change came first.",
}


class SettingInForce(Shape):
    key: str
    value: Any = Field(description='A secret is "(hidden)", or null if it is not set.')
    source: Source
    live: bool = Field(description="Whether it changes without a restart.")
    kind: Kind
    optional: bool = Field(description="Whether it may be null.")
    choices: list[str] = Field(description="All that a choice takes; for other kinds, suggestions.")
    description: str


class SettingsOfReplica(Shape):
    replica: str
    role: str
    version: int = Field(description="The last version that fitted its file.")
    fault: str | None = Field(description="Why a newer one does not.")


class SettingsSpread(Shape):
    version: int = Field(description="The newest.")
    replicas: list[SettingsOfReplica]


class SettingsInForce(Shape):
    version: int = Field(description="The newest. With a fault, the settings are of an earlier one.")
    fault: str | None = Field(description="Why the live values do not fit this replica's file.")
    settings: list[SettingInForce]
    stored: dict[str, Any] = Field(description="The live values, whether they fit or not.")
    provider_kinds: list[str]


class SettingEdit(Shape):
    key: str
    before: Any
    after: Any
    was_live: bool = Field(description="If not, the file's value or the default counted before.")
    is_live: bool


class SettingsChange(Shape):
    version: int
    at: int = Field(description="Seconds since 1970.")
    by: str
    reverts: int | None
    edits: list[SettingEdit]


class SettingsHistory(Shape):
    changes: list[SettingsChange]


class SettingsChanged(Shape):
    change: SettingsChange | None = Field(description="Null if all was so already.")


class SettingsToChange(Asked):
    set: dict[str, Any] = Field(default_factory=dict, max_length=MAX_KEYS, description="By dotted key.")
    unset: list[str] = Field(default_factory=list, max_length=MAX_KEYS, description="Keys, or tables.")
    seen: StrictInt | None = Field(None, description="Refuse if these keys have changed since this version.")


class SettingsToRevert(Asked):
    version: StrictInt
    set: dict[str, Any] = Field(default_factory=dict, max_length=MAX_KEYS, description="A key, given again.")


@routes.get("/settings", audited=False)
async def list_settings(call: Call) -> SettingsInForce:
    """List every setting as this replica has it, with where it comes from."""
    in_force, redact = call.edge.in_force, call.services.redact
    await in_force.refresh()
    state, fault = in_force.state, in_force.fault
    return SettingsInForce(
        version=state.version,
        fault=fault,
        settings=[*map(SettingInForce.model_validate, await asyncio.to_thread(in_force.listed))],
        stored={key: shown(key, value, redact) for key, value in state.values.items()},
        provider_kinds=[*KINDS],
    )


@routes.post("/settings", REFUSALS, audited=False)
async def change_settings(call: Call, body: SettingsToChange) -> SettingsChanged:
    """Set and unset live settings, all or none."""
    change = await Changes(call.edge.in_force).change(_author(call), body.set, body.unset, body.seen)
    return SettingsChanged.model_validate({"change": change})


@routes.get("/settings/history", audited=False)
async def list_settings_changes(call: Call) -> SettingsHistory:
    """List the last 100 changes, newest first."""
    return SettingsHistory.model_validate({"changes": await Changes(call.edge.in_force).history()})


@routes.post("/settings/revert", {404: "The history has no such change.", **REFUSALS}, audited=False)
async def revert_settings(call: Call, body: SettingsToRevert) -> SettingsChanged:
    """Undo one change."""
    change = await Changes(call.edge.in_force).revert(_author(call), body.version, body.set)
    return SettingsChanged.model_validate({"change": change})


@routes.get("/settings/replicas", audited=False)
async def list_settings_of_replicas(call: Call) -> SettingsSpread:
    """Show which version each replica has in force."""
    replicas = [
        SettingsOfReplica(
            replica=row["replica"],
            role=row["role"],
            version=row.get("settings_version", 0),
            fault=row.get("settings_fault"),
        )
        for row in await call.services.nodes.living()
    ]
    return SettingsSpread(version=(await call.edge.in_force.stored.read()).version, replicas=replicas)


def _author(call: Call) -> Author:
    return Author(call.caller.principal.name)
