"""Keys as Standard Webhooks writes them."""

import base64

SHARED = "whsec_"
PUBLIC = "whpk_"
PUBLIC_KEY_BYTES = 32


def from_base64(text: str) -> bytes:
    """Empty for text that is not base64. Some senders leave the padding out."""
    bare = text.rstrip("=")
    try:
        return base64.b64decode(bare + "=" * (-len(bare) % 4), validate=True)
    except ValueError:
        return b""


def decode_key(written: str) -> bytes:
    if written.startswith("whsk_"):
        raise ValueError(f"This is the sender's private key. Give its public key, which starts with {PUBLIC}")
    if not written.startswith((SHARED, PUBLIC)):
        raise ValueError(f"It should start with {SHARED} or {PUBLIC}. Paste the sender's key whole")
    key = from_base64(written.partition("_")[2])
    if not key:
        raise ValueError("What follows its prefix is not base64. Paste the sender's key again")
    if written.startswith(PUBLIC) and len(key) != PUBLIC_KEY_BYTES:
        raise ValueError(f"A public key is {PUBLIC_KEY_BYTES} bytes long. Paste the sender's key again")
    return key
