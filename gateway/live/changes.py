"""Changes the live settings, for the command line and the admin API alike: checked, stored and audited."""

import asyncio
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from agent_core.config.dotted import join_key
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.references import Secrets
from agent_core.errors import Conflict, InvalidInput, NotFound
from agent_core.live.addresses import GIVE_AGAIN, NO_KEYS, address_of, with_keys_confined
from agent_core.live.overlay import provider_names, providers_beneath
from agent_core.live.stored import MAX_CHANGES, Change, Edit, State, edits_between, secrets_named
from agent_core.providers.kinds import plugged_in_provider
from agent_core.safety.redaction import Redactor
from agent_core.skills.admin_log import AdminLog
from agent_core.skills.audit import Audit
from agent_core.text import Json, shorten, well_formed
from gateway.live.fitting import doubts, fit, try_plugins
from gateway.live.in_force import InForce
from gateway.live.keys import is_live, is_secret
from gateway.live.listing import shown
from gateway.live.wishes import Author, Wishes
from gateway.settings import Settings

MAX_TRIES = 50
FIRST = "agent.provider"
# From the newest state and what was asked for, the values that should follow.
Plan = Callable[[State, Wishes], Json]


class Changes:
    """Each change returns as `history` shows it, or as None if all was so already."""

    def __init__(self, in_force: InForce) -> None:
        self._in_force = in_force
        self._services = services = in_force.services
        self._log = AdminLog(Audit(services.store, in_force.base.audit), services.redact)

    async def history(self) -> list[Json]:
        return [*map(self._shown, (await self._in_force.stored.read(history=True)).history)]

    async def change(
        self, author: Author, values: Mapping[str, object], unset: Sequence[str] = (), seen: int | None = None
    ) -> Json | None:
        """With the version that its author has `seen`, it overwrites no later change of the same keys."""

        def plan(state: State, wishes: Wishes) -> Json:
            after = wishes.without(state.values, unset) | wishes.values
            later = [each for each in state.history if seen is not None and each["version"] > seen]
            mine = {edit["key"] for edit in edits_between(state.values, after)}
            if both := [edit["key"] for each in later for edit in each["edits"] if edit["key"] in mine]:
                raise Conflict(f"Someone has changed {both[0]} meanwhile. Look at it, and try again.")
            return after

        return await self._make(author, "change_settings", values, plan)

    async def clear(self, author: Author) -> Json | None:
        return await self._make(author, "clear_settings", {}, lambda *_: {})

    async def revert(self, author: Author, version: int | None, values: Mapping[str, object]) -> Json | None:
        """Undoes one change, by default the newest, and leaves the others. `values` give keys again."""
        history = (await self._in_force.stored.read(history=True)).history
        if not (change := next((each for each in history if version in (None, each["version"])), None)):
            raise NotFound(f"There is no such change. The history keeps the last {MAX_CHANGES}.")
        return await self._make(
            author, "revert_settings", values, partial(_undone, change), change["version"]
        )

    async def _make(
        self, author: Author, action: str, asked: Mapping[str, object], plan: Plan, reverts: int | None = None
    ) -> Json | None:
        in_force = self._in_force
        await in_force.refresh()
        present = [row.key for row in await asyncio.to_thread(in_force.listed)]
        wishes = Wishes(author, present, self._services.redact)
        noted: Json = {} if reverts is None else {"reverts": reverts}
        async with self._log.record(author.name, action, noted, changes=True):
            try:
                await asyncio.to_thread(wishes.read, asked)
                noted["keys"] = [*wishes.values]
                change = await self._store(plan, wishes, reverts)
            except ConfigError as error:
                message = Redactor(wishes.secrets.values())(self._services.redact(error.message))
                raise InvalidInput(shorten(well_formed(message), 4000), code="invalid_setting") from None
            if change is None:
                return None
            told = self._shown(change)
            noted |= {"keys": [edit["key"] for edit in change["edits"]], "version": change["version"]}
            noted["to"] = [edit["after"] for edit in told["edits"]]
        await in_force.refresh()
        return told

    async def _store(self, plan: Plan, wishes: Wishes, reverts: int | None) -> Change | None:
        stored, author = self._in_force.stored, wishes.author
        for tries in range(MAX_TRIES):
            state = await stored.read(history=True)
            secrets = {**await self._services.vault.values(), **wishes.secrets}
            after = plan(state, wishes)
            if not author.at_the_machine:
                beneath = providers_beneath(self._in_force.base.written)
                after = with_keys_confined(state.values, after, wishes.values, beneath)
            if not edits_between(state.values, after):
                return None
            after = await self._checked(state.values, after, secrets, author)
            named = secrets_named(after.values())
            keys = {name: key for name, key in wishes.secrets.items() if name in named}
            if change := await stored.write(state, after, keys, author.name, reverts):
                return change
            await asyncio.sleep(random.uniform(0, 0.02 * min(tries, 10)))
        raise Conflict("The settings kept changing, so nothing was stored. Try again.")

    async def _checked(self, before: Json, after: Json, secrets: Secrets, author: Author) -> Json:
        home, earlier = self._in_force.home, None
        with suppress(ConfigError):
            earlier = await self._fit(before, secrets)
        edits = edits_between(before, after)
        moved = {
            name for name in provider_names(after) if address_of(name, after) != address_of(name, before)
        }
        vetted = set() if author.at_the_machine else {name for name in moved if address_of(name, after)}
        # Values that no longer fit can be taken out one by one.
        if not after or (earlier is None and not vetted and all(map(_takes_out, edits))):
            return after
        if is_lost := [it["key"] for it in edits if _is_gone(it["key"], it.get("after"), secrets)]:
            raise ConfigError(Fault(is_lost[0], "That key is not in the store. Give it again."))
        if earlier:
            after = await self._with_first_kept(earlier, after, secrets)
        settings = await self._fit(after, secrets)
        known = await doubts(earlier, home) if earlier else []
        if faults := [fault for fault in await doubts(settings, home) if fault not in known]:
            raise ConfigError(*faults)
        for name in vetted:
            # It may send credentials of its own to the address, or run a program.
            if plugged_in_provider(name, settings.providers[name], home):
                fix = "A plugin's provider is set up in config.toml, or with `laneway config set`."
                raise ConfigError(Fault(f"providers.{name}.kind", fix))
        try_plugins(settings, after, home)
        return after

    async def _with_first_kept(self, earlier: Settings, after: Json, secrets: Secrets) -> Json:
        """Adding a provider does not take the turns away from the one that has them."""
        lineup = earlier.lineup()
        adds = provider_names(after) - lineup.providers.keys()
        if not (adds and lineup.default) or earlier.agent.provider or FIRST in after:
            return after
        first = lineup.default[0]
        with suppress(ConfigError):
            if first in (await self._fit(after, secrets)).lineup().default:
                return after
        return after | {FIRST: lineup.providers[first].tier if lineup.default[1:] else first}

    async def _fit(self, live: Json, secrets: Secrets) -> Settings:
        return (
            await asyncio.to_thread(fit, self._in_force.base, live, secrets, self._in_force.home)
        ).settings

    def _shown(self, change: Change) -> Json:
        redact = self._services.redact
        edits = [
            {
                "key": edit["key"],
                "before": shown(edit["key"], edit.get("before"), redact),
                "after": shown(edit["key"], edit.get("after"), redact),
                "was_live": "before" in edit,
                "is_live": "after" in edit,
            }
            for edit in change["edits"]
        ]
        facts = {"version": change["version"], "at": change["at"], "by": change["by"]}
        return facts | {"reverts": change["reverts"], "edits": edits}


def _takes_out(edit: Edit) -> bool:
    """A provider's key that was emptied counts as out."""
    return "after" not in edit or (is_live(edit["key"]) and is_secret(edit["key"]) and not edit["after"])


def _is_gone(key: str, value: object, secrets: Secrets) -> bool:
    return is_secret(key) and not secrets_named([value]) <= secrets.keys()


def _undone(change: Change, state: State, wishes: Wishes) -> Json:
    after = dict(state.values)
    for edit in change["edits"]:
        if "before" in edit:
            after[edit["key"]] = edit["before"]
        else:
            after.pop(edit["key"], None)
    since = {
        it["key"]: None
        for each in state.history
        if each["version"] >= change["version"]
        for it in each["edits"]
    }
    for name in () if wishes.author.at_the_machine else provider_names(after):
        keys = [join_key(["providers", name, part]) for part in NO_KEYS]
        # A key from before a change of address was given for another one.
        returning = [key for key in keys if after.get(key) and after[key] != state.values.get(key)]
        if address_of(name, since) and {*returning} - wishes.values.keys():
            raise ConfigError(Fault(returning[0], GIVE_AGAIN))
    return after | wishes.values
