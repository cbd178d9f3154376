"""The `matching` option as plain data: paths and patterns, each with options for the fields that it names."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ..base.errors import InputError
from ..base.json_text import parse_structure
from ..base.wording import show
from .function_identity import function_identity

_MOST_KEYS = 1000


def read_matching(given: Any) -> dict[str, dict[str, Any]]:
    """Read a mapping, or JSON text of one. A path is never opened here, since the text may come from a stranger."""
    entries = parse_structure(given.strip()) if isinstance(given, str) else given
    if not isinstance(entries, Mapping):
        raise InputError(f'matching is {show(given)}. Map fields to options, as in {{"*": {{"ignore": ["spaces"]}}}}.')
    if len(entries) > _MOST_KEYS:
        raise InputError(f"matching has more than {_MOST_KEYS:,} keys. Use patterns, such as rows[].*.")
    for key, options in entries.items():
        if not isinstance(key, str):
            raise InputError(f"matching has the key {show(key)}, which is not a string. Put it in quotes.")
        if not isinstance(options, Mapping):
            raise InputError(f'matching gives {show(key)} {show(options)}. Give options, as in {{"weight": 2}}.')
    return {key: dict(options) for key, options in entries.items()}


def in_plain_values(value: Any) -> Any:
    """An option as plain values, for a signature."""
    if isinstance(value, Mapping):
        return [[str(key), in_plain_values(each)] for key, each in value.items()]
    if isinstance(value, list | tuple):
        return list(map(in_plain_values, value))
    return function_identity(value) if callable(value) else value


def matching_digest(given: Any) -> str:
    """A short hash of the `matching` option, for the signature."""
    entries = read_matching(given)
    plain = [[key, sorted(in_plain_values(entries[key]), key=lambda pair: pair[0])] for key in sorted(entries)]
    return hashlib.sha256(json.dumps(plain, default=str).encode()).hexdigest()[:8]
