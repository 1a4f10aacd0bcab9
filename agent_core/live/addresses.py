"""Keeps a key that the author of a change does not know from going to an address of their choice.

It looks at the live values alone, since another replica's file may hold a key that this one's lacks.
"""

from collections.abc import Collection, Mapping

from agent_core.config.dotted import join_key
from agent_core.config.faults import ConfigError, Fault
from agent_core.live.overlay import provider_names
from agent_core.text import Json

ADDRESS = ("kind", "base_url")
NO_KEYS: Json = {"api_key": None, "api_keys": []}
GIVE_AGAIN = "A stored key is not sent to another address. Give the key again, in the same change."


def address_of(provider: str, live: Json) -> Json:
    keys = (join_key(["providers", provider, part]) for part in ADDRESS)
    return {key: live[key] for key in keys if key in live}


def with_keys_confined(
    before: Json, after: Json, given: Collection[str], beneath: Mapping[str, Json]
) -> Json:
    """`after`, in which a live address hides every key that was not `given` for it. Raises ConfigError."""
    after = dict(after)
    for name in provider_names(before | after):
        address = address_of(name, after)
        moves = address != address_of(name, before)
        keys = {part: join_key(["providers", name, part]) for part in NO_KEYS}
        is_answered = any(key in given for key in keys.values())
        for part, key in keys.items():
            if key in given:
                continue
            brings_own = moves and after.get(key)
            uncovers = address and key not in after and (moves or key in before)
            if not is_answered and (brings_own or (uncovers and beneath.get(name, {}).get(part))):
                raise ConfigError(Fault(keys["api_key"], GIVE_AGAIN))
            if address and (brings_own or uncovers):
                after[key] = NO_KEYS[part]
            elif moves and not address:
                after.pop(key, None)
    return after
