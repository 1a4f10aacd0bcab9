"""What a reply needs besides its chat: Discord's channel, and the interaction that it answers."""

import base64
import hashlib
import json
import time
from dataclasses import astuple, dataclass, field

# A token lasts 15 minutes, of which some had passed when it came and some may pass during a send.
TOKEN_SECS = 14.5 * 60


@dataclass(frozen=True)
class Interaction:
    id: str
    token: str = field(repr=False)
    received_at: float

    @property
    def age_secs(self) -> float:
        return time.time() - self.received_at


@dataclass(frozen=True)
class Route:
    """`interaction` is set while its token should work. `commanded` stays, and says there is no message."""

    channel: str
    commanded: bool = False
    interaction: Interaction | None = None


class Routes:
    """A route is stored with jobs and shown with dead letters, so the token in it is sealed."""

    def __init__(self, bot_token: str) -> None:
        from nacl.secret import SecretBox  # slow to import, for those who have no use for it

        self._box = SecretBox(hashlib.blake2b(bot_token.encode(), digest_size=32, person=b"routes").digest())

    def write(self, channel: str, interaction_id: str, token: str) -> str:
        interaction = Interaction(interaction_id, token, time.time())
        sealed = self._box.encrypt(json.dumps(astuple(interaction)).encode())
        return f"{channel} {base64.urlsafe_b64encode(sealed).decode()}"

    def read(self, route: str) -> Route:
        from nacl.exceptions import CryptoError

        channel, _, sealed = route.partition(" ")
        if not sealed:
            return Route(channel)
        try:
            interaction = Interaction(*json.loads(self._box.decrypt(base64.urlsafe_b64decode(sealed))))
        except CryptoError:  # bot_token has changed since
            return Route(channel, True)
        return Route(channel, True, interaction if interaction.age_secs < TOKEN_SECS else None)
