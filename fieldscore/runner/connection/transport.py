"""Carrying requests to a server and its responses back, whatever they say."""

import asyncio
import json
import re
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import jiter

from fieldscore.core.base.errors import Advice, InputError, require
from fieldscore.core.base.wording import show
from fieldscore.runner.connection import keys

TIMED_OUT, DISCONNECTED = -1, -2  # In place of a status, when none came.
_CONNECT_SECONDS, _LISTING_SECONDS = 10.0, 30.0
_SENDING_SECONDS = 0.001
_HOST_AND_PORT = re.compile(r"(?:\[[^][]+\]|[^][\\:]+)(?::[0-9]*)?")  # URL parsers disagree about any other form.
_NEEDED_HEADERS = frozenset(
    {"host", "connection", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
    | {"authorization", "cookie"}
)
_NO_PROXIES = dict.fromkeys(("http://", "https://", "all://"))


@dataclass(frozen=True)
class Response:
    status: int
    body: Any  # Its JSON, or else its text.
    headers: Mapping[str, str] = field(default_factory=dict)


class Transport:
    def __init__(self, base_url: str, timeout: float, key_variable: str | None) -> None:
        self.url = _checked_url(base_url)
        self.key = keys.key_for(self.url, key_variable)
        self._openai = require("openai", "Running a model")
        limits = self._openai.Timeout(timeout, connect=_CONNECT_SECONDS)
        secret = self.key.secret or "none"
        # Stated outright, or the client would prefer one that OPENAI_CUSTOM_HEADERS holds.
        headers = None if self.key.variable == keys.KEY_VARIABLE else {"Authorization": f"Bearer {secret}"}
        http = self._openai.DefaultAsyncHttpxClient(
            event_hooks={"request": [_without_openai_settings]},
            mounts=_NO_PROXIES if keys.is_loopback(self.url) else None,  # Through a proxy, the key would leave here.
        )
        # The client's own retries pause only the request that was told to wait, and ignore a long Retry-After.
        self._client = self._openai.AsyncOpenAI(
            base_url=self.url, api_key=secret, default_headers=headers, http_client=http, timeout=limits, max_retries=0
        )
        self._turn_to_read = asyncio.Lock()

    async def close(self) -> None:
        await self._client.close()

    async def list_models(self) -> Response:
        return await self._response(self._client.get("/models", cast_to=bytes, options={"timeout": _LISTING_SECONDS}))

    async def complete(self, body: dict[str, Any]) -> Response:
        # As bytes: building the client's models of 20 rivals a token takes longer than a fast server does.
        return await self._response(self._client.post("/chat/completions", body=body, cast_to=bytes))

    async def _response(self, request: Awaitable[bytes]) -> Response:
        try:
            raw = await request
        except self._openai.APIStatusError as error:
            return Response(error.status_code, parsed(error.response.content), error.response.headers)
        except self._openai.APIConnectionError as error:
            status = TIMED_OUT if isinstance(error, self._openai.APITimeoutError) else DISCONNECTED
            return Response(status, str(error.__cause__ or "") or str(error))
        # Replies that arrive together would all be read before any next request left, and the server would sit idle.
        async with self._turn_to_read:
            await asyncio.sleep(_SENDING_SECONDS)
        return Response(200, parsed(raw))


async def _without_openai_settings(request: Any) -> None:
    """Remove the headers that the client took from the environment, unless the host is trusted. It covers redirects.

    The client itself drops the key when it is redirected to another server.
    """
    if not keys.is_trusted(str(request.url)):
        for name in set(request.headers) - _NEEDED_HEADERS:
            del request.headers[name]


def parsed(raw: bytes) -> Any:
    with suppress(ValueError):
        return jiter.from_json(raw)
    # The fast reader refuses a byte-order mark, half a surrogate pair, and a token that is part of a character.
    text = raw.decode("utf-8-sig", "replace")
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _checked_url(base_url: Any) -> str:
    """The base URL, validated. It is never empty, or the client would send the documents to its default host."""
    url = base_url.strip() if isinstance(base_url, str) else ""
    if "@" in url or "?" in url:
        raise InputError(Advice("The base URL holds a login or a query. Remove it, and give a key with {api_key_env}."))
    with suppress(ValueError):
        parts = urlsplit(url)
        has_host = _HOST_AND_PORT.fullmatch(parts.netloc) and parts.port != 0
        if parts.scheme in ("http", "https") and has_host and url.isprintable():
            return url.rstrip("/").removesuffix("/chat/completions")
    raise InputError(f"The base URL is {show(base_url)}. Write it like http://127.0.0.1:8080/v1.")
