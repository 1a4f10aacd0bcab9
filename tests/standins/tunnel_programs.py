"""cloudflared, ngrok and tailscale as programs that print what the real ones print, and open nothing.

Each refuses the flags that the real one does not know. `Tunnels(folder)` installs them there, and each run
leaves its id, arguments and environment in a file. Run N names the host `run-N`.
"""

import argparse
import json
import os
import signal
import sys
from pathlib import Path

DOMAINS = {"cloudflared": "trycloudflare.com", "ngrok": "ngrok-free.app", "tailscale": "tail1234.ts.net"}
DOMAINS["other"] = "tunnel.example"


class Tunnels:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in DOMAINS:
            (folder / name).write_text(f"#!{sys.executable} -IS\n{Path(__file__).read_text()}")
            (folder / name).chmod(0o755)

    def runs(self):
        return [json.loads(file.read_text()) for file in sorted(self.folder.glob("run-*.json"))]

    def fail(self, failing=True):
        (self.folder / "fail").touch() if failing else (self.folder / "fail").unlink()


def cloudflared(parser, url, failing):
    parser.add_argument("command", choices=["tunnel"])
    parser.add_argument("--no-autoupdate", action="store_true")
    parser.add_argument("--url", required=True)
    target = parser.parse_args().url
    log("Thank you for trying Cloudflare Tunnel. See https://www.cloudflare.com/website-terms/")
    log("Requesting new quick Tunnel on trycloudflare.com...")
    if failing:
        sys.exit('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no such host')
    log("|  Your quick Tunnel has been created! Visit it at (it may take some time to be reachable):  |")
    log(f"|  {url}      |")
    log("Registered tunnel connection connIndex=0")
    return target


def log(text):
    print(f"2026-01-01T10:00:00Z INF {text}", file=sys.stderr, flush=True)


def ngrok(parser, url, failing):
    parser.add_argument("command", choices=["http"])
    parser.add_argument("target")
    parser.add_argument("--log", default="false")
    parser.add_argument("--log-format", choices=["term", "logfmt", "json"], default="term")
    parser.add_argument("--inspect", choices=["true", "false"])
    given = parser.parse_args()
    if failing:
        sys.exit(
            "ERROR:  authentication failed: see https://dashboard.ngrok.com/signup\nERROR:  ERR_NGROK_4018"
        )
    lines = [
        {"addr": "127.0.0.1:4040", "lvl": "info", "msg": "starting web service", "obj": "web"},
        {"addr": given.target, "lvl": "info", "msg": "started tunnel", "obj": "tunnels", "url": url},
    ]
    for line in lines if given.log == "stdout" else ():
        plain = " ".join(f"{key}={json.dumps(text) if ' ' in text else text}" for key, text in line.items())
        print(json.dumps(line, separators=(",", ":")) if given.log_format == "json" else plain, flush=True)
    return given.target


def tailscale(parser, url, failing):
    parser.add_argument("command", choices=["funnel"])
    parser.add_argument("target")
    target = parser.parse_args().target
    if failing:
        print("Funnel is not enabled on your tailnet.\nTo enable, visit:\n")
        sys.exit("         https://login.tailscale.com/f/funnel?node=n1")
    print(f"Available on the internet:\n\n{url}/\n|-- proxy {target}\n\nPress Ctrl+C to exit.", flush=True)
    return target


def other(parser, url, failing):
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--label")
    port = parser.parse_args().port
    print("Welcome! See https://tunnel.example/docs/ and https://admin.tunnel.example/ for more.")
    print(f"your url is: \x1b[32m{url}\x1b[0m\r", flush=True)
    return f"http://127.0.0.1:{port}"


def main():
    program = Path(sys.argv[0])
    number = len([*program.parent.glob("run-*.json")]) + 1
    url = f"https://run-{number}.{DOMAINS[program.name]}"
    parser = argparse.ArgumentParser(allow_abbrev=False)
    target = globals()[program.name](parser, url, (program.parent / "fail").exists())
    run = {"pid": os.getpid(), "url": url, "target": target, "argv": sys.argv[1:], "env": dict(os.environ)}
    draft = program.parent / "draft"
    draft.write_text(json.dumps(run))
    draft.replace(program.parent / f"run-{number}.json")
    signal.pause()


if __name__ == "__main__":
    main()
