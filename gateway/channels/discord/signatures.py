"""Whether Discord sent a request to the interactions endpoint, and lately."""

import re
import time
from collections.abc import Mapping

REPLAY_SECS = 300


def is_signed(public_key: str, headers: Mapping[str, str], body: bytes) -> bool:
    from nacl.exceptions import BadSignatureError  # slow to import, for those who have no use for it
    from nacl.signing import VerifyKey

    signature, timestamp = headers.get("x-signature-ed25519", ""), headers.get("x-signature-timestamp", "")
    if not (re.fullmatch(r"[0-9a-fA-F]{128}", signature) and re.fullmatch(r"[0-9]{1,12}", timestamp)):
        return False
    if abs(time.time() - int(timestamp)) > REPLAY_SECS:
        return False
    try:
        VerifyKey(bytes.fromhex(public_key)).verify(timestamp.encode() + body, bytes.fromhex(signature))
    except BadSignatureError:
        return False
    return True
