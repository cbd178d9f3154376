"""Requests with no document, which tell what a server refuses when its words do not."""

import io
from collections.abc import Collection, Iterator
from typing import Any

from fieldscore.core.base.errors import require
from fieldscore.runner.connection import meanings
from fieldscore.runner.connection.meanings import Meaning
from fieldscore.runner.prompts import image_part
from fieldscore.runner.settings import Settings

Body = dict[str, Any]

LENGTH_NAMES = ("max_tokens", "max_completion_tokens")
_NO_DOCUMENT = "Reply with the word OK."
_SHORT_REPLY = 256


def has_images(body: Body) -> bool:
    return not isinstance(body["messages"][0]["content"], str)


def probes(refused: Body, settings: Settings) -> Iterator[tuple[Meaning | None, Body]]:
    """The refused request without its document, and then without one more thing each time.

    Each comes with what it means if it is the first to be answered. None means that the document is at fault.
    """
    body = refused | _saying([_blank_page(), {"type": "text", "text": _NO_DOCUMENT}] if has_images(refused) else None)
    yield None, body
    if "response_format" in body:
        yield meanings.NO_SCHEMA, (body := _without(body, ["response_format"]))
    if "logprobs" in body:
        yield meanings.NO_LOGPROBS, (body := _without(body, ["logprobs", "top_logprobs"]))
    if shorter := {name: _SHORT_REPLY for name in LENGTH_NAMES if name in body and settings.max_tokens > _SHORT_REPLY}:
        yield meanings.REPLY_TOO_LONG, (body := body | shorter)
    if has_images(body):
        yield meanings.NO_IMAGES, (body := body | _saying(None))
    if settings.extra_body:
        yield meanings.EXTRA_REFUSED, _without(body, settings.extra_body)


def _saying(parts: list[dict[str, Any]] | None) -> Body:
    return {"messages": [{"role": "user", "content": parts or _NO_DOCUMENT}]}


def _without(body: Body, keys: Collection[str]) -> Body:
    return {key: value for key, value in body.items() if key not in keys}


def _blank_page() -> dict[str, Any]:
    page = io.BytesIO()
    require("PIL.Image", "Sending images").new("RGB", (256, 256), "white").save(page, "JPEG")
    return image_part(page.getvalue())
