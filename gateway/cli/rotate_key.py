"""laneway secrets rotate-key"""

from __future__ import annotations

import secrets
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING

import typer

from agent_core.config.key_files import replacing_key_file
from agent_core.config.loading import find_home
from agent_core.config.secret_key import FILE_NAME, VARIABLE, SecretKey, key_in_variable
from agent_core.errors import InvalidInput
from agent_core.text import Json, well_formed
from gateway.cli.common import ConfigOption, JsonOption, command
from gateway.cli.recorded import on_record

if TYPE_CHECKING:
    from agent_core.services import Services

NEW_VARIABLE = "LANEWAY_NEW_SECRET_KEY"
NEEDS_NEW_KEY = (
    f"The key comes from {VARIABLE}, which this command cannot change. Make a new key with "
    f"`openssl rand -hex 32`, save it where you keep this one, and run this again with it in {NEW_VARIABLE}."
)
FROM_VARIABLE = (
    f"Now set {VARIABLE} to the new key wherever it is set, and restart every replica. Until then they "
    "go on serving with the secrets they have, learn no new ones, and refuse pairing and link codes."
)
FROM_FILE = (
    "The new key is in {key_file}. Replicas that share this file follow by themselves. Copy it to the "
    "homes of any others; until then they learn no new secrets, and refuse pairing and link codes."
)
OLD_COPIES = (
    "Earlier {copies} still open with the old key, and only with it. Take a new backup. "
    "If someone had both that key and the data, replace the secrets themselves too."
)


def rotate_key(context: typer.Context, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Replace the secret key, and seal every secret under the new one."""
    from agent_core.store.schema import OtherKey

    with command(context, config, as_json) as invocation:
        # Reading the settings also loads the home's .env, which may hold the keys.
        invocation.settings()
        given, in_variable = key_in_variable(NEW_VARIABLE), key_in_variable() is not None
        if in_variable and not given:
            raise InvalidInput(NEEDS_NEW_KEY)
        new = given or SecretKey(secrets.token_hex(32))
        try:
            report = on_record(invocation, "rotate_key", {}, partial(_rotate, new, in_variable))
        except OtherKey as error:
            if error.fingerprint != new.fingerprint:
                raise
            return invocation.show({"rotated": True}, f"The store already has the new key.\n{FROM_VARIABLE}")
        lines = [
            "Replaced the secret key. Secrets sealed again: {secrets}. Replicas running: {replicas}.",
            FROM_VARIABLE if in_variable else FROM_FILE,
            OLD_COPIES,
        ]
        copies = (
            "backups" if report["redis_files_rewritten"] else "backups, and Redis's files until rewritten,"
        )
        return invocation.show(report, "\n".join(lines).format(**report, copies=copies))


async def _rotate(new: SecretKey, in_variable: bool, services: Services) -> Json:
    from agent_core.vault.rotation import rewrite_redis_files, rotate

    if new.value == services.secret_key.value:
        raise InvalidInput(f"{NEW_VARIABLE} holds the key that the store already has.")
    home, replicas = find_home(), await services.nodes.living()
    with nullcontext() if in_variable else replacing_key_file(home, new):
        count = await rotate(services.store, services.secret_key, new)
    return {
        "rotated": True,
        "secrets": count,
        "replicas": len(replicas),
        "key_file": None if in_variable else well_formed(str(home / FILE_NAME)),
        # A server of the operator's own may be shared, and have no memory to spare for a rewrite.
        "redis_files_rewritten": bool(services.embedded) and await rewrite_redis_files(services.store),
    }
