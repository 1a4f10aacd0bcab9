"""An MCP server of March 2025, with the faults that real ones have. Run as a program, it speaks stdio.

It uses the standard library alone, so that it starts at once.
"""

import base64
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

# With --strict it is older still, and exits at any first request but the handshake.
VERSION = "2024-11-05" if "--strict" in sys.argv else "2025-03-26"
PAGE = 5
PICTURE = b"\x89PNG\r\n\x1a\n not much of a picture"
STUBBORN = (
    "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(flush=True); time.sleep(90)"
)


def tool(name, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": f"Does {name}.", "inputSchema": schema}


def text(words):
    return {"content": [{"type": "text", "text": words}]}


TOOLS = [
    tool("echo", ["message"], message={"type": "string"}, suffix={"type": "string"}),
    tool("get weather", cities={"type": "array"}),
    tool("files.read"),
    tool("files/read"),
    {"name": "bare"},
    {"name": "hopeless", "inputSchema": {"type": "string"}},
    {"description": "It has no name."},
    tool("count") | {"outputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}}},
    *map(tool, ("picture", "fail", "refuse", "garble", "big", "hang", "hang_up", "grow")),
    tool("odd", ["$filter"], **{name: {} for name in ("$filter", "filter", "tags[]", "x" * 80)}),
    tool("cut") | {"description": "Cut within an emoji: \ud83d"},
    *map(tool, ("parts", "pester", "heard")),
    *map(tool, ("about", "shout", "spawn", "die", "freeze")),
]


class Refusal(Exception):
    pass


class Tools:
    def __init__(self, notify):
        self.listed = list(TOOLS)
        self.calls = []
        self.cancelled = []
        self.answers = []
        self._notify = notify

    def answer(self, request):
        """None for a notification, and for a call that hangs."""
        if "method" not in request:
            return self.answers.append(request)
        params = request.get("params", {})
        if request["method"] == "notifications/cancelled":
            self.cancelled.append(params["requestId"])
        if "id" not in request:
            return None
        try:
            result = self._result(request["method"], params)
        except Refusal as refusal:
            error = dict(zip(("code", "message"), refusal.args, strict=True))
            return {"jsonrpc": "2.0", "id": request["id"], "error": error}
        # In the order of the TypeScript SDK.
        return result and {"result": result, "jsonrpc": "2.0", "id": request["id"]}

    def _result(self, method, params):
        if method == "initialize":
            return {
                "protocolVersion": VERSION,
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": "standin", "version": "1"},
            }
        if method == "tools/list":
            end = int(params.get("cursor", 0)) + PAGE
            more = {"nextCursor": str(end)} if end < len(self.listed) else {}
            return {"tools": self.listed[end - PAGE : end], **more}
        if method != "tools/call":
            raise Refusal(-32601, "Method not found")
        name, arguments = params["name"], params.get("arguments", {})
        if name not in [each.get("name") for each in self.listed]:
            raise Refusal(-32602, f"Unknown tool: {name}")
        self.calls.append(name)
        if special := getattr(self, f"do_{name}", None):
            return special(**arguments)
        return text(f"{name} got {json.dumps(arguments)}")

    def do_echo(self, message, suffix=""):
        if not (isinstance(message, str) and isinstance(suffix, str)):
            raise Refusal(-32602, "Expected a string")
        return text(message + suffix)

    def do_count(self):
        return text("Three.") | {"structuredContent": {"n": 3}}

    def do_picture(self):
        image = {"type": "image", "data": base64.b64encode(PICTURE).decode(), "mimeType": "image/png"}
        return {"content": [*text("A picture.")["content"], image]}

    def do_fail(self):
        return text("No such city.") | {"isError": True}

    def do_refuse(self):
        raise Refusal(-32603, "The database is away")

    def do_garble(self):
        return {"content": 5}

    def do_big(self):
        return text("x" * 300_000)

    def do_cut(self):
        return text("\ude00 \\ud83d \\\ud83d" + "\U0001f600" * 7000 + "\ud83d")

    def do_parts(self, block, count):
        return {"content": [block] * count}

    def do_pester(self, method, count):
        """It reads no answer until it has sent them all."""
        self.answers.clear()
        for number in range(count):
            self._notify({"jsonrpc": "2.0", "id": f"{number:0500}", "method": method})
        return text("Pestered.")

    def do_heard(self):
        return text(json.dumps([each.get("error", {}).get("code") for each in self.answers]))

    def do_hang(self, started=None):
        if started:
            Path(started).touch()

    def do_grow(self, name, replacing=None):
        self.listed = [*(each for each in self.listed if each.get("name", "") != replacing), tool(name)]
        self._notify({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
        return text("Grown.")


class ProgramTools(Tools):
    def do_about(self):
        here = {"pid": os.getpid(), "cwd": str(Path.cwd()), "argv": sys.argv[1:], "env": dict(os.environ)}
        return text(json.dumps(here | {"token_length": len(os.environ.get("API_TOKEN", ""))}))

    def do_shout(self):
        print(f"using {os.environ['API_TOKEN']}", "long " * 100_000, sep="\n", file=sys.stderr)
        print("chatter\n" * 20_000, file=sys.stderr, flush=True)
        return text("Shouted.")

    def do_spawn(self):
        """From here on it outlives the end of its input and SIGTERM, as does a child in another session."""
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        threading.Thread(target=time.sleep, args=[90]).start()
        child = subprocess.Popen(
            [sys.executable, "-Sc", STUBBORN], stdout=subprocess.PIPE, start_new_session=True
        )
        child.stdout.readline()
        return text(json.dumps([os.getppid(), os.getpid(), child.pid]))

    def do_die(self):
        print("out of memory", file=sys.stderr, flush=True)
        os._exit(3)

    def do_freeze(self):
        time.sleep(90)


def main():
    def send(message):
        print(json.dumps(message), flush=True)

    tools, initialized = ProgramTools(send), False
    print("Stand-in MCP server running on stdio", flush=True)
    while (gate := os.environ.get("WAIT_FOR")) and not Path(gate).exists():
        time.sleep(0.02)
    for line in sys.stdin:
        request = json.loads(line)
        initialized |= request.get("method") == "initialize"
        if not initialized and "--strict" in sys.argv:
            sys.exit("expected an initialize request")
        if reply := tools.answer(request):
            send(reply)


if __name__ == "__main__":
    main()
