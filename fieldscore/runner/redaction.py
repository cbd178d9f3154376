"""Keeping keys out of what a server says, which we print and store."""

import base64
import html
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

_PIECE = 8  # Characters. Servers cut, mask and wrap keys, so any piece this long is hidden, wherever it occurs.
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(/)|[nrt])")
_NAMES_A_SECRET = re.compile("key|token|secret|pass|auth|credential", re.IGNORECASE)
_HIDDEN = "[key]"


class Redactor:
    """Hides the key, and the extra body's texts, since any of those may be a key too."""

    def __init__(self, key: str, extra_body: Mapping[str, Any] | None) -> None:
        secrets = [secret for secret in (key, *_secrets(dict(extra_body or {}), "")) if secret]
        spellings = [spelling for secret in secrets if len(secret) >= _PIECE for spelling in _spellings(secret)]
        self._pieces = {text[at : at + _PIECE].lower() for text in spellings for at in range(len(text) - _PIECE + 1)}
        # A short one, such as a local server's "x", counts only as a whole word.
        words = [re.escape(secret) for secret in secrets if len(secret) < _PIECE]
        self._words = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(words)})(?![A-Za-z0-9])" if words else "(?!)")

    def __call__(self, text: str) -> str:
        """The text with each secret hidden. It is unchanged if it has none."""
        for reading in (text, _unescaped(text)):
            if (hidden := self._hidden(reading)) != reading:
                return self._hidden(_unescaped(hidden))
        return text

    def _hidden(self, text: str) -> str:
        parts: list[str] = []
        end = 0
        for at in range(len(text) - _PIECE + 1) if self._pieces else ():
            if text[at : at + _PIECE].lower() in self._pieces:
                parts += [text[end:at], _HIDDEN] if at > end or not parts else []
                end = at + _PIECE
        return self._words.sub(_HIDDEN, "".join([*parts, text[end:]]))


def _secrets(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _secrets(member, f"{name}.{key}")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets(item, name)
    elif isinstance(value, str) and (len(value) >= _PIECE or _NAMES_A_SECRET.search(name)):
        yield value


def _spellings(secret: str) -> Iterator[str]:
    """The secret, and its three Base64 forms, which depend on how many bytes come before it."""
    yield secret
    for skipped in range(3):
        yield base64.b64encode(secret.encode("utf-8", "replace")[skipped:]).decode()


def _unescaped(text: str) -> str:
    """The text without URL, HTML and JSON escapes. A proxy may have applied them twice."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else escape[3] or " "

    for _ in range(2):
        text = html.unescape(unquote(_ESCAPE.sub(character, text)))
    return text
