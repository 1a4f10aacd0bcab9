"""Builds one model step from the chunks of a stream, or from a whole completion."""

import json
from collections.abc import Callable
from typing import Any

from agent_core.providers.chat_completions.calls import CallAssembler
from agent_core.providers.chat_completions.failures import classify
from agent_core.providers.protocol import Failure, ProviderError
from agent_core.providers.visible_text import VisibleText
from agent_core.sessions.transcript import ModelStep, Usage, said
from agent_core.text import Json, to_json, well_formed

JOINED_DETAIL_FIELDS = ("text", "summary", "data")


class Reply:
    def __init__(self, on_text: Callable[[str], None], source: str) -> None:
        self._source = source
        self._text = VisibleText(on_text)
        self._calls = CallAssembler()
        self._reasoning: list[str] = []
        self._details: list[Json] = []
        self._finish_reason: str | None = None
        self._model: str | None = None
        self._usage: Usage | None = None

    def add(self, chunk: Json) -> None:
        choice = (chunk.get("choices") or [{}])[0]
        if error := chunk.get("error") or choice.get("error") or (chunk.get("object") == "error" and chunk):
            raise _error_inside_200(error)
        self._model = chunk.get("model") or self._model
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        if usage := chunk.get("usage"):
            self._usage = {
                "input_tokens": _count(usage.get("prompt_tokens")),
                "output_tokens": _count(usage.get("completion_tokens")),
            }
        delta = choice.get("delta") or choice.get("message") or {}
        self._text.add(_text_of(delta.get("content")) + (delta.get("refusal") or ""))
        for piece in delta.get("tool_calls") or ():
            self._calls.add(piece)
        if (reasoning := delta.get("reasoning_content")) is not None:
            self._reasoning.append(reasoning)
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)

    def finish(self, *, ended: bool) -> ModelStep:
        if self._finish_reason == "error":
            raise ProviderError(Failure.RETRY, "The stream ended with an error.")
        if not (ended or self._finish_reason):
            raise ProviderError(Failure.RETRY, "The reply was cut off, or was no event stream.")
        step = said(self._text.finish())
        step["calls"] = self._calls.calls()
        if not (step["text"].strip() or step["calls"]):
            failures = {"content_filter": Failure.REFUSAL, "length": Failure.OUTPUT_LIMIT}
            detail = f"The answer was empty, with finish_reason {self._finish_reason!a}."
            raise ProviderError(failures.get(self._finish_reason or "", Failure.RETRY), detail)
        if self._finish_reason == "length":
            step["truncated"] = True
        if self._model:
            step["model"] = well_formed(self._model)
        if self._usage:
            step["usage"] = self._usage
        if data := self._opaque_data():
            step["opaque"] = {"source": self._source, "data": data}
        return step

    def _add_detail(self, piece: Json) -> None:
        """OpenRouter streams each reasoning block in pieces that share an index."""
        last = self._details[-1] if self._details else None
        if (
            last is None
            or "index" not in piece
            or any(last.get(key) != piece.get(key) for key in ("index", "type"))
        ):
            self._details.append(piece)
            return
        for key, value in piece.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in JOINED_DETAIL_FIELDS else value

    def _opaque_data(self) -> Json:
        """What DeepSeek, OpenRouter and Gemini demand back with the step."""
        message: Json = {}
        if self._reasoning:
            message["reasoning_content"] = "".join(self._reasoning)
        if self._details:
            message["reasoning_details"] = self._details
        if not (message or any(self._calls.extras())):
            return {}
        text = well_formed(
            json.dumps({"message": message, "calls": self._calls.extras()}, ensure_ascii=False)
        )
        data: Json = json.loads(text)
        to_json(data)  # raises now, as a malformed reply, if it could not be stored later
        return data


def _count(tokens: Any) -> int:
    return min(max(int(tokens or 0), 0), 2**32)


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    text: str = content or ""
    return text


def _error_inside_200(error: object) -> ProviderError:
    code = error.get("code") if isinstance(error, dict) else None
    return classify(code if isinstance(code, int) and code >= 400 else 500, json.dumps(error), {})
