"""The ways in which compatible servers differ from OpenAI."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.standins.openai_server import USAGE, chunk, event, fail, raw, say, whole
from tests.support.deployment import text_of

STOP = chunk({}, "stop")


def text(content, finish_reason=None):
    return chunk({"content": content}, finish_reason)


def piece(name=None, arguments=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def calls(*pieces):
    return chunk({"tool_calls": list(pieces)})


A, B = '{"schema":"a"}', '{"schema":"b"}'
TWO_CALLS = {
    "no index, one chunk": [calls(piece("produce", A, id="x"), piece("produce", B, id="y"))],
    "no index, continued": [
        calls(piece("produce", A[:5], id="x")),
        calls(piece(None, A[5:])),
        calls(piece("produce", B, id="y")),
    ],
    "index always 0": [
        calls(piece("produce", A, id="x", index=0)),
        calls(piece("produce", B, id="y", index=0)),
    ],
    "no id": [calls(piece("produce", A, index=0)), calls(piece("produce", B, index=1))],
    "no id, index always 0": [calls(piece("produce", A, index=0)), calls(piece("produce", B, index=0))],
    "one id for both": [calls(piece("produce", A, id="x", index=0), piece("produce", B, id="x", index=1))],
    "first index 1, interleaved": [
        calls(piece("produce", A[:5], id="x", index=1), piece("produce", B[:5], id="y", index=2)),
        calls(piece(None, A[5:], index=1), piece(None, B[5:], index=2)),
    ],
    "name in every piece": [
        calls(piece("produce", A[:5], id="x", index=0)),
        calls(piece("produce", A[5:], id="", index=0)),
        calls(piece("produce", B, id="y", index=1)),
    ],
    "arguments as objects": [
        calls(piece("produce", json.loads(A), id="x"), piece("produce", json.loads(B), id="y"))
    ],
}


@pytest.mark.parametrize("chunks", TWO_CALLS.values(), ids=TWO_CALLS)
def test_tool_calls_are_assembled_whatever_the_finish_reason(user, model, chunks):
    model.on("call twice", raw(*chunks, STOP))
    user.ask("call twice")
    assert model.tool_results("call twice") == ["a", "b"]


HELLO = {
    "comments": raw(b": OPENROUTER PROCESSING\n\n", b"\n\n", text("Hello"), b": keep-alive\n\n", STOP),
    "CRLF, no space": raw(event(text("Hello")).replace(b"\n", b"\r\n").replace(b"data: ", b"data:"), STOP),
    "several data lines": raw(event(text("Hello")).replace(b', "model"', b',\ndata: "model"'), STOP),
    "empty first chunk": raw({"id": "", "object": "", "choices": []}, text("Hello"), STOP),
    "nulls": raw(chunk({"role": None, "content": None, "tool_calls": None}, usage=None), text("Hello"), STOP),
    "stop after every chunk": raw(text("Hel", "stop"), text("lo", "stop")),
    "tool_calls without calls": raw(text("Hello", "tool_calls")),
    "no DONE": raw(text("Hello"), STOP, done=False),
    "no finish reason": raw(text("Hello")),
    "no last blank line": raw(event(text("Hello", "stop")).rstrip(), done=False),
    "content as a list": raw(
        text([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hello"}]), STOP
    ),
    "think tags": raw(text("\n<th"), text("ink>secret</thi"), text("nk>\n\nHel"), text("lo"), STOP),
    "reasoning": raw(chunk({"reasoning": "secret"}), text("Hello"), STOP),
    "refusal": raw(chunk({"refusal": "Hello"}), STOP),
    "not streamed": whole(
        {"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}], "usage": USAGE}
    ),
}


@pytest.mark.parametrize("step", HELLO.values(), ids=HELLO)
def test_text_is_read_from_each_kind_of_stream(user, model, step):
    model.on("greet", step)
    frames = list(user.stream("greet"))
    assert text_of(frames) == frames[-1]["full_response"] == "Hello"
    assert model.asked == ["greet"]


def test_an_answer_cut_by_the_output_limit_says_so(user, model):
    model.on("long story", raw(text("Once upon", "length")))
    assert user.post("long story").json().items() >= {"response": "Once upon", "truncated": True}.items()


def test_an_emoji_split_between_chunks_is_whole_and_a_lone_half_is_replaced(user, model):
    model.on("emoji", raw(text("a\ud83d"), text("\ude42b\udc00"), text("\ud83d"), STOP))
    assert user.ask("emoji") == "a🙂b\ufffd\ufffd"


@settings(
    max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(pieces=st.lists(st.text(), max_size=6), size=st.integers(1, 40))
@pytest.mark.slow
def test_network_reads_may_split_lines_and_characters(user, model, pieces, size):
    pieces = ["x", *pieces]
    stream = b"".join(f"data: {json.dumps(text(each), ensure_ascii=False)}\n\n".encode() for each in pieces)
    model.on("split", raw(*(stream[start : start + size] for start in range(0, len(stream), size))))
    assert user.ask("split") == "".join(pieces)


def test_reasoning_and_signatures_go_back_to_the_server_that_wants_them(user, model):
    signature = {"google": {"thought_signature": "sig"}}
    detail = {"type": "reasoning.text", "index": 0}
    thinking = raw(
        chunk({"reasoning_content": "Let me ", "reasoning_details": [detail | {"text": "Let me "}]}),
        chunk(
            {"reasoning_content": "see.", "reasoning_details": [detail | {"text": "see.", "signature": "s"}]}
        ),
        calls(piece("produce", A, id="x", extra_content=signature)),
        STOP,
    )
    model.on("think", thinking)
    model.on("later", fail(400, "Corrupted thought signature."), say("Fine without."))
    user.ask("think")
    assert user.ask("later") == "Fine without."

    kept, dropped = (request["messages"][2] for request in model.requests("later"))
    assert kept["reasoning_content"] == "Let me see."
    assert kept["reasoning_details"] == [detail | {"text": "Let me see.", "signature": "s"}]
    assert kept["tool_calls"][0]["extra_content"] == signature
    assert (set(dropped), set(dropped["tool_calls"][0])) == (
        {"role", "content", "tool_calls"},
        {"id", "type", "function"},
    )
