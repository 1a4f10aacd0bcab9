"""The floor: Starlette to aiohttp and back, with no token, store, history, tools, stream or log."""

import sys
from contextlib import asynccontextmanager

import aiohttp
import orjson
import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

PORT, MODEL_URL = int(sys.argv[1]), sys.argv[2] + "/chat/completions"


@asynccontextmanager
async def lifespan(app):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        yield {"http": http}


async def webhook(request):
    message = {"role": "user", "content": orjson.loads(await request.body())["message"]}
    body = orjson.dumps({"model": "instant", "messages": [message]})
    async with request.state.http.post(MODEL_URL, data=body) as response:
        answer = orjson.loads(await response.read())["choices"][0]["message"]["content"]
    return Response(orjson.dumps({"response": answer}), media_type="application/json")


async def acknowledge(request):
    orjson.loads(await request.body())
    return Response(b'{"status":"ok"}', media_type="application/json")


routes = [Route("/webhook", webhook, methods=["POST"]), Route("/telegram", acknowledge, methods=["POST"])]
uvicorn.run(Starlette(routes=routes, lifespan=lifespan), port=PORT, log_level="error", access_log=False)
