"""Proves that the raw bytes came from the sender, and names the event by what the sender signed."""

import hashlib
import hmac
import re
import time
from collections.abc import Mapping
from contextlib import suppress

from agent_core.errors import Unauthorized
from gateway.hooks.keys import PUBLIC, SHARED, decode_key, from_base64
from gateway.hooks.settings import HookSettings

GITHUB_HEADER = "X-Hub-Signature-256"
# Anyone may send a header full of signatures, and each Ed25519 check reads the whole body.
MAX_SIGNATURES = 8
VERSIONS = ("v1", "v1a", "v2a")


class BadSignature(Unauthorized):
    code = "invalid_signature"


def verify(hook: HookSettings, headers: Mapping[str, str], body: bytes) -> str:
    """The event's dedupe key. An unsigned id, such as GitHub's, could be changed by whoever replays it."""
    if hook.scheme == "standard":
        return hashlib.sha256(_verify_standard(hook, headers, body)).hexdigest()
    _verify_body(hook, headers, body)
    return hashlib.sha256(body).hexdigest()


def _verify_body(hook: HookSettings, headers: Mapping[str, str], body: bytes) -> None:
    name = GITHUB_HEADER if hook.scheme == "github" else hook.header
    written = re.sub(r"(?i)^sha256=", "", _required(headers, name))
    given = bytes.fromhex(written) if re.fullmatch(r"[0-9a-fA-F]{64}", written) else from_base64(written)
    keys = [secret.get_secret_value().encode() for secret in hook.secret]
    if not _any_hmac(keys, body, [given]):
        raise BadSignature(f"The header {name} does not match the body and this hook's secret.")


def _verify_standard(hook: HookSettings, headers: Mapping[str, str], body: bytes) -> bytes:
    # Latin-1 gives back the bytes that were sent.
    event_id = _required(headers, "webhook-id").encode("latin-1")
    timestamp = _required(headers, "webhook-timestamp")
    if not re.fullmatch(r"[0-9]{1,20}", timestamp):
        raise BadSignature("The header webhook-timestamp should be whole seconds since 1970.")
    signatures = _by_version(_required(headers, "webhook-signature"))
    content = b".".join([event_id, timestamp.encode(), body])
    public_keys = _keys(hook, PUBLIC)
    if not (
        _any_hmac(_keys(hook, SHARED), content, signatures["v1"])
        or _any_ed25519(public_keys, content, signatures["v1a"])
        or (
            hook.endpoint_id and _any_ed25519(public_keys, _v2a(hook.endpoint_id, content), signatures["v2a"])
        )
    ):
        if public_keys and signatures["v2a"] and not hook.endpoint_id:
            raise BadSignature("A v2a signature covers the endpoint's id. Set this hook's endpoint_id.")
        raise BadSignature("The header webhook-signature does not match the message and this hook's secret.")
    if abs(time.time() - int(timestamp)) > hook.replay_window_secs:
        raise Unauthorized(
            f"The header webhook-timestamp is over {hook.replay_window_secs} s from this server's clock.",
            code="stale_timestamp",
        )
    return event_id


def _required(headers: Mapping[str, str], name: str) -> str:
    if not (value := headers.get(name, "").strip(" \t")):
        raise BadSignature(f"The header {name} is missing.")
    return value


def _by_version(header: str) -> dict[str, list[bytes]]:
    entries = [entry.partition(",") for entry in header.split()]
    known = [(version, written) for version, _, written in entries if version in VERSIONS][:MAX_SIGNATURES]
    return {
        wanted: [from_base64(text) for version, text in known if version == wanted] for wanted in VERSIONS
    }


def _keys(hook: HookSettings, prefix: str) -> list[bytes]:
    written = [secret.get_secret_value() for secret in hook.secret]
    return [decode_key(key) for key in written if key.startswith(prefix)]


def _v2a(endpoint_id: str, content: bytes) -> bytes:
    """What v2a signs. With the endpoint in it, one receiver cannot pass an event on to another."""
    return hashlib.sha256(endpoint_id.encode() + b"." + content).digest()


def _any_hmac(keys: list[bytes], content: bytes, signatures: list[bytes]) -> bool:
    expected = [hmac.digest(key, content, "sha256") for key in keys]
    return any(hmac.compare_digest(right, given) for right in expected for given in signatures)


def _any_ed25519(keys: list[bytes], content: bytes, signatures: list[bytes]) -> bool:
    for key in keys:
        from nacl.exceptions import CryptoError
        from nacl.signing import VerifyKey

        for signature in signatures:
            with suppress(CryptoError):
                VerifyKey(key).verify(content, signature)
                return True
    return False
