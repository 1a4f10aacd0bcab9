"""Turns what someone asks for into live values: keys checked, tables spread out, and secrets set apart."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from agent_core.config.dotted import KeyPath, is_within, join_key
from agent_core.config.faults import ConfigError, Fault
from agent_core.config.references import PREFIX
from agent_core.errors import LanewayError
from agent_core.live.stored import new_secret_name
from agent_core.safety.redaction import Redactor
from agent_core.text import Json, to_json
from agent_core.vault.rules import check_value
from gateway.live.keys import field_at, is_table, kind_of, path_of, unknown_key
from gateway.live.typed import value_of

MAX_KEYS = 200
NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
NO_REFERENCES = f"Give the key itself. Only the command line may name a stored secret with {PREFIX}"


@dataclass(frozen=True)
class Author:
    """One who is `at_the_machine` can read the file and the vault anyway."""

    name: str
    at_the_machine: bool = False


@dataclass
class Wishes:
    """`secrets` are the keys that `values` name, and that the vault does not have yet."""

    author: Author
    present: list[str]
    redact: Redactor
    values: Json = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    def read(self, asked: Mapping[str, object]) -> None:
        """Raises ConfigError."""
        for key, typed in asked.items():
            for path, value in self._spread(path_of(key), typed):
                self.values[join_key(path)] = value
                if len(self.values) > MAX_KEYS:
                    raise ConfigError(Fault(key, f"One change takes at most {MAX_KEYS} keys."))

    def without(self, live: Json, tables: Iterable[str]) -> Json:
        """A table's name stands for all the keys in it."""
        left = dict(live)
        for path in map(path_of, tables):
            table = join_key(path)
            if not (any(is_within(key, table) for key in (*live, *self.present)) or field_at(path)):
                raise ConfigError(unknown_key(path, [*live, *self.present]))
            left = {key: value for key, value in left.items() if not is_within(key, table)}
        return left

    def _spread(self, path: KeyPath, typed: object) -> Iterator[tuple[KeyPath, object]]:
        key = join_key(path)
        if path_of(key) != path:
            raise ConfigError(Fault(key, "A key cannot have that name."))
        if path[0] == "providers" and path[1:] and not NAME.fullmatch(path[1]):
            self._refuse_unless_present(path[:2])
        if found := field_at(path):
            kind = kind_of(found)
            value = value_of(typed, kind)
            yield path, self._sealed(key, value) if kind in ("secret", "secrets") else self._plain(key, value)
        elif key in self.present or self._is_of_a_new_channel(path):
            # A key of one kind of channel, which the checks will refuse as taking a restart.
            yield path, None
        elif not is_table(path):
            raise ConfigError(unknown_key(path, self.present))
        elif isinstance(table := value_of(typed, "table"), dict) and table:
            for name, value in table.items():
                yield from self._spread((*path, name), value)
        else:
            raise ConfigError(
                Fault(key, 'It is a table. Name a key in it, or give some as { key = "value" }.')
            )

    def _is_of_a_new_channel(self, path: KeyPath) -> bool:
        return path[0] == "channels" and len(path) == 3 and not self._is_present(path[:2])

    def _is_present(self, table: KeyPath) -> bool:
        return any(is_within(key, join_key(table)) for key in self.present)

    def _refuse_unless_present(self, table: KeyPath) -> None:
        if not self._is_present(table):
            raise ConfigError(Fault(join_key(table), "A name has up to 64 ASCII letters, digits, _ and -."))

    def _plain(self, key: str, value: object) -> object:
        if isinstance(value, list):
            # TOML has no null, so the checks of a rule expect none.
            value = [
                {k: v for k, v in it.items() if v is not None} if isinstance(it, dict) else it for it in value
            ]
        try:
            text = to_json(value)
        except TypeError:
            raise ConfigError(Fault(key, "It holds a number that is too large, or broken text.")) from None
        if self.redact.sparingly(text) != text:
            raise ConfigError(Fault(key, "It holds a secret, and this setting is not kept secret."))
        return value

    def _sealed(self, key: str, value: object) -> object:
        if value is None:
            return None
        return (
            [self._name_for(key, each) for each in value]
            if isinstance(value, list)
            else self._name_for(key, value)
        )

    def _name_for(self, key: str, secret: object) -> str:
        if not (isinstance(secret, str) and secret.strip()):
            raise ConfigError(Fault(key, "Give the key as text that is not empty."))
        secret = secret.strip()
        if re.match(rf"(\{{\{{\s*)?{PREFIX}", secret):
            if not self.author.at_the_machine:
                raise ConfigError(Fault(key, f"{NO_REFERENCES}NAME."))
            return secret
        try:
            check_value(secret.encode(errors="replace").decode(), bound=False)
        except LanewayError as error:
            raise ConfigError(Fault(key, error.message)) from None
        name = new_secret_name(key)
        self.secrets[name] = secret
        return PREFIX + name
