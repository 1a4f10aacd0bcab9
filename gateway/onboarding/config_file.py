"""Puts a plan into the config's text, and that text on disk. Other tables and comments stay as they were."""

import itertools
import os
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from agent_core.config.faults import ConfigError, Fault
from agent_core.config.key_files import sync_folder
from agent_core.config.loading import read_file
from agent_core.config.references import PREFIX
from agent_core.config.section import as_list
from agent_core.errors import Conflict
from gateway.onboarding.choices import LOCAL, ModelChoice, Plan, TelegramChoice
from gateway.onboarding.trials import telegram_settings

PROVIDER = "main"
HEAD = """\
# Laneway's settings. `laneway doctor` checks them; docs/settings.md lists all.
# "secret:NAME" is stored encrypted. `laneway secrets set NAME` replaces it.
"""
TAIL = """
# To cap what a day may cost:
# [budget.overall]
# daily_usd = 5
"""
COMMENTS = {
    ("providers", PROVIDER, "model"): "any model that this provider serves",
    ("channels", "telegram", "owners"): "Telegram ids with full rights; others are offered pairing",
}


class ConfigFile:
    def __init__(self, path: Path) -> None:
        """Raises ConfigError for a file that cannot be added to."""
        # A link, as into a folder of dotfiles, stays one.
        self.path = path.resolve()
        self.text = self._read()

    def with_plan(
        self, plan: Plan, key_name: str | None, token_name: str | None, *, has_others: bool = False
    ) -> str:
        """The names are those of the stored secrets. `has_others` is for providers that are live."""
        is_local = plan.model.kind == LOCAL
        text = HEAD if self.text is None else self.text
        edit = partial(_edit, plan=plan, key_name=key_name, token_name=token_name, has_others=has_others)
        try:
            wanted = edit(tomllib.loads(text), dict)
        except (ValueError, TypeError, AttributeError):
            fix = "`laneway config check` names its faults. Mend them, or move the file away."
            raise ConfigError(Fault(str(self.path), f"It cannot be added to. {fix}")) from None
        # Among dotted keys, tomlkit puts a table's header where it takes in the lines that follow.
        for new_table in (tomlkit.table, tomlkit.inline_table):
            with suppress(ValueError, TOMLKitError):
                document = edit(tomlkit.parse(text), new_table)
                if self.text is None:
                    return _commented(document) + TAIL * (not is_local)
                if tomllib.loads(edited := tomlkit.dumps(document)) == wanted:
                    return edited
        return tomlkit.dumps(wanted)

    def write(self, text: str) -> Path | None:
        """The file changes in one step. Returns where the earlier one is kept."""
        if self._read() != self.text:
            raise Conflict(f"{self.path} has changed meanwhile, so nothing was saved. Run this again.")
        folder = self.path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if text == self.text:
            self.path.chmod(0o600)
            return None
        descriptor, name = tempfile.mkstemp(prefix=f".{self.path.name}.", dir=folder)
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as draft:
                draft.write(text)
                draft.flush()
                # Root may be running this for a service's account.
                with suppress(OSError):
                    owner = self.path.stat()
                    os.fchown(descriptor, owner.st_uid, owner.st_gid)
                os.fsync(descriptor)
            backup = None if self.text is None else self._back_up()
            Path(name).replace(self.path)
        finally:
            Path(name).unlink(missing_ok=True)
        # Past the change, nothing may report that it failed.
        with suppress(OSError):
            sync_folder(folder)
        return backup

    def _back_up(self) -> Path:
        names = (self.path.with_name(f"{self.path.name}.before-{number}") for number in itertools.count(1))
        backup = next(name for name in names if not os.path.lexists(name))
        with os.fdopen(os.open(backup, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
            copy.write(self.path.read_bytes())
            copy.flush()
            os.fsync(copy.fileno())
        return backup

    def _read(self) -> str | None:
        return read_file(self.path) if self.path.exists() else None


def _edit(
    document: Any,
    new_table: Callable[[], Any],
    *,
    plan: Plan,
    key_name: str | None,
    token_name: str | None,
    has_others: bool,
) -> Any:
    """The same change, to plain values or to a document that keeps its layout."""

    def table_at(*path: str) -> Any:
        table = document
        for name in path:
            if name not in table:
                table[name] = new_table()
            table = table[name]
        return table

    if plan.model.kind == LOCAL or "local_model" in document:
        _set_local_model(table_at("local_model"), plan.model)
    if plan.model.kind != LOCAL:
        values = plan.model.table(key_name and PREFIX + key_name)
        table_at("providers", PROVIDER).update(values)
        # Its other keys, such as its price, were about the earlier model.
        for key in [key for key in table_at("providers", PROVIDER) if key not in values]:
            del table_at("providers", PROVIDER)[key]
        if has_others or len(document["providers"]) > 1 or "provider" in document.get("agent", {}):
            table_at("agent")["provider"] = PROVIDER
    if plan.telegram:
        _set_telegram(table_at("channels", "telegram"), plan.telegram, token_name)
    return document


def _set_local_model(table: Any, choice: ModelChoice) -> None:
    """Left on beside another choice, it would stay the default."""
    table["enabled"] = choice.kind == LOCAL
    if choice.kind == LOCAL and choice.model:
        table["model"] = choice.model
    elif choice.kind == LOCAL and "model" in table:
        del table["model"]


def _set_telegram(table: Any, choice: TelegramChoice, token_name: str | None) -> None:
    table["bot_token"] = f"{PREFIX}{token_name}"
    if choice.api_base:
        table["api_base"] = choice.api_base
    written = as_list(table.get("owners", []))
    listed = list(written) if isinstance(written, list) else [written]
    new = [int(each) for each in telegram_settings(choice).owners if each not in map(str, listed)]
    if new or not listed:
        table["owners"] = [*listed, *new]


def _commented(document: Any) -> str:
    for (group, name, key), comment in COMMENTS.items():
        if key in document.get(group, {}).get(name, {}):
            document[group][name].item(key).comment(comment)
    return tomlkit.dumps(document)
