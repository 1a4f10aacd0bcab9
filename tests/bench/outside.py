"""The outside world at no cost: a model and a Bot API that answer at once, in a process of their own.

A model's address is /<pieces in a stream>/<seconds of delay>/v1. These check nothing; tests/standins does.
"""

import asyncio
import itertools
import sys
from functools import cache

import orjson
import uvloop
from aiohttp import web

ANSWER = (
    "Here is what I found, in about as many words as a short answer has. " * 4 + "That is all there is to it."
)
USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
HEAD = {"id": "c1", "created": 1, "model": "instant"}
WHOLE = orjson.dumps(
    HEAD
    | {"object": "chat.completion", "usage": USAGE}
    | {
        "choices": [
            {"index": 0, "message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}
        ]
    }
)
message_ids = itertools.count(1)


@cache
def stream(pieces):
    size = -(-len(ANSWER) // pieces)
    deltas = [
        {"role": "assistant"},
        *({"content": ANSWER[at : at + size]} for at in range(0, len(ANSWER), size)),
    ]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks += [
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": USAGE},
    ]
    events = [orjson.dumps(HEAD | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return b"".join(b"data: %s\n\n" % event for event in [*events, b"[DONE]"])


async def complete(request):
    streamed = orjson.loads(await request.read()).get("stream")
    if delay := float(request.match_info["delay"]):
        await asyncio.sleep(delay)
    if streamed:
        return web.Response(body=stream(int(request.match_info["pieces"])), content_type="text/event-stream")
    return web.Response(body=WHOLE, content_type="application/json")


async def bot_api(request):
    result = {
        "username": "bench_bot",
        "url": "set",
        "pending_update_count": 0,
        "message_id": next(message_ids),
    }
    return web.json_response({"ok": True, "result": result})


if __name__ == "__main__":
    app = web.Application(client_max_size=2**24)
    app.add_routes(
        [web.post("/{pieces}/{delay}/v1/chat/completions", complete), web.post("/{bot}/{method}", bot_api)]
    )
    web.run_app(
        app, host="127.0.0.1", port=int(sys.argv[1]), backlog=4096, print=None, loop=uvloop.new_event_loop()
    )
