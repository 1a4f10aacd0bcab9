"""The programs that open a tunnel: how each is started, and where it names its address."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from agent_core.errors import InvalidInput, SetupError
from agent_core.text import Json

ORIGIN = r"https://[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8}(?::[0-9]{1,5})?"
# Tunnels greet with links to their own site, and no webhook may be pointed there.
OF_THE_SERVICE = r"(?!https://(?:www|docs|admin|api|console|dashboard|login|status)\.)"
ANY_ADDRESS = re.compile(rf"""{OF_THE_SERVICE}({ORIGIN})(?=/?[.,;]?(?:[\s"'|)>]|$))""")
INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|SSL_CERT_(FILE|DIR)|SSH_AUTH_SOCK"
    r"|(?i:(https?|all|no)_proxy)|(TUNNEL|NGROK|TS)_\w+"
)


@dataclass(frozen=True)
class Program:
    """`argv` may hold {port} and {url}. With `our_flags` it surely prints its address, and forwards HTTP."""

    argv: tuple[str, ...]
    address: re.Pattern[str] = ANY_ADDRESS
    our_flags: bool = False
    how_to_get: str = "Give cloudflared, ngrok, tailscale, or a command such as 'my-tunnel --port {port}'."

    @property
    def name(self) -> str:
        return Path(self.argv[0]).name

    def job(self, local_url: str) -> Json:
        port = local_url.rpartition(":")[2]
        return {
            "argv": [word.replace("{port}", port).replace("{url}", local_url) for word in self.argv],
            "env": {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)},
            "cwd": ".",
            "reads_input": False,
        }

    def address_in(self, line: str) -> str | None:
        found = self.address.search(line)
        return found[1].removesuffix(":443") if found else None


BUILT_IN = {
    "cloudflared": Program(
        ("cloudflared", "tunnel", "--no-autoupdate", "--url", "{url}"),
        # A failure names api.trycloudflare.com.
        re.compile(r"(https://(?!api\.)[a-z0-9-]{1,63}\.trycloudflare\.com)\b"),
        our_flags=True,
        how_to_get="Install it from https://github.com/cloudflare/cloudflared/releases. It needs no account.",
    ),
    "ngrok": Program(
        # Its inspector would show every request's token to any user of this machine.
        ("ngrok", "http", "{url}", "--log=stdout", "--log-format=json", "--inspect=false"),
        re.compile(rf'^(?=.*started tunnel).*\burl(?:":"|=)({ORIGIN})'),
        our_flags=True,
        how_to_get="Install it from https://download.ngrok.com, and run `ngrok config add-authtoken TOKEN`.",
    ),
    "tailscale": Program(
        # Without --bg, the funnel closes when the program ends.
        ("tailscale", "funnel", "{url}"),
        re.compile(rf"^\s*({ORIGIN})/?\s*$"),
        our_flags=True,
        how_to_get="Install it from https://tailscale.com/download, and run `tailscale up`.",
    ),
}


def find_program(given: str) -> Program:
    """One of the built-in names, or a command line, which is split into words and meets no shell."""
    try:
        words = shlex.split(given)
    except ValueError as error:
        raise InvalidInput(f"--tunnel cannot be split into words: {str(error).lower()}.") from None
    if not words:
        raise InvalidInput(f"--tunnel is empty. {Program.how_to_get}")
    if operator := next((word for word in words if word in ("|", "||", "&&", "&", ";", ">", "2>&1")), None):
        raise InvalidInput(f"--tunnel runs no shell, so {operator} would not work. Put that in a script.")
    words[0] = os.path.expanduser(words[0])  # noqa: PTH111 - Path's raises for an unknown user
    program = Program(tuple(words))
    if known := BUILT_IN.get(program.name):
        own_flags = replace(known, argv=program.argv, our_flags=False)
        program = own_flags if words[1:] else replace(known, argv=(words[0], *known.argv[1:]))
    if not shutil.which(words[0]):
        raise SetupError(f"There is no program {words[0]} on PATH. {program.how_to_get}")
    return program
