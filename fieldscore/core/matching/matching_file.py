"""The `matching` option: reading it, hashing it for the signature, and applying it to a schema."""

import hashlib
import json
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from ..base.errors import InputError, errors_at
from ..base.json_text import parse_structure
from ..base.options import Options
from ..base.wording import show, suggest
from .function_identity import in_plain_values
from .options import MATCHING_OPTIONS, PRECISION, checked
from .rules import RULES
from .similarity import GRADED

if TYPE_CHECKING:
    from ..fields.field import Field
    from ..fields.schema import Schema

_MOST_KEYS = 1000
_KNOWN = sorted(MATCHING_OPTIONS.union(PRECISION))
_RIVALS = {"compare": "similarity", "similarity": "compare"}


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


def matching_digest(given: Any) -> str:
    """A short hash of the `matching` option, for the signature."""
    entries = read_matching(given)
    plain = [[key, sorted(in_plain_values(entries[key]), key=lambda pair: pair[0])] for key in sorted(entries)]
    return hashlib.sha256(json.dumps(plain, default=str).encode()).hexdigest()[:8]


class Matching:
    """Gives each schema of a run its options, and remembers which keys found a field."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._is_ignored = options.rules is not None and RULES[options.rules].ignores_matching
        entries = {} if options.matching is None else read_matching(options.matching)
        self._entries = {key: _entry(key, given) for key, given in entries.items()}
        self._patterns = sorted((key for key in self._entries if "*" in key), key=_specificity)
        self._unused = dict.fromkeys(key for key in self._entries if key != "*")
        self._paths: set[str] = set()
        self._schemas: dict[Schema, Schema] = {}

    def on(self, schema: "Schema") -> "Schema":
        """The schema as this run scores it. `published` rules remove its matching options, and add none."""
        if not (self._entries or schema.has_matching_options):
            return schema
        if schema not in self._schemas:
            with errors_at("matching", about="matching"):
                self._schemas[schema] = schema.with_fields(self._members(schema.root, False))
            for _, field in self._schemas[schema].root.every_field():
                if field.scalar:
                    field.scalar.follow(self._options)
        return self._schemas[schema]

    def check_keys(self) -> None:
        """Raise for a key that matched no field. Call it once every case has been read."""
        for key in self._unused if self._paths else ():
            last = key.rpartition(".")[2]
            near = sorted(path for path in self._paths if path.rpartition(".")[2] == last)
            remedy = f"Did you mean {show(near[0])}?" if near else suggest(key, sorted(self._paths))
            raise InputError(
                f"the key {show(key)} matches no field of any case. {remedy}", at="matching", about="matching"
            )

    def _members(self, holder: "Field", has_weight: bool) -> "dict[str, Field]":
        """The fields inside `holder`, each with its options. `has_weight` says that a field around them sets one."""
        members = {}
        for name, field in holder.record.fields.items() if holder.record else ():
            options = self._options_of(field, has_weight)
            members[name] = field.with_options(options, self._members(field, has_weight or "weight" in options))
        return members

    def _options_of(self, field: "Field", has_weight: bool) -> dict[str, Any]:
        """A field's options. Narrower patterns override wider ones, then come its own options, then its path's."""
        own = field.options
        self._paths.add(field.path)
        options: dict[str, Any] = {}
        for key in self._patterns:
            if fnmatchcase(field.path, key.replace("[", "[[]").replace("?", "[?]")):
                self._unused.pop(key, None)
                fitting = {name: each for name, each in self._entries[key].items() if field.takes(name)}
                if key == "*" and (field.record or has_weight):
                    fitting.pop("weight", None)
                _overlay(options, fitting)
        _overlay(options, own)
        stated = set(own)
        for key in (field.path, f"{field.path}[]") if field.item else (field.path,):
            self._unused.pop(key, None)
            for name in (entry := self._entries.get(key, {})):
                if not field.takes(name):
                    inner = f"{field.record.path}.*" if field.record else None
                    remedy = f"Put it under {show(inner)}." if inner else "Remove it, or change the field's type."
                    raise InputError(f"field {show(key)} has type {field.type}, which takes no {name}. {remedy}")
            _overlay(options, entry)
            stated |= entry.keys()
        if "threshold" not in stated and "compare" not in options and options.get("similarity") not in GRADED:
            options.pop("threshold", None)
        return {name: own[name] for name in own if name not in MATCHING_OPTIONS} if self._is_ignored else options


def _specificity(pattern: str) -> tuple[int, str]:
    return len(pattern.replace("*", "")), pattern


def _overlay(options: dict[str, Any], more: Mapping[str, Any]) -> None:
    for name in more.keys() & _RIVALS.keys():
        if options.pop(_RIVALS[name], None):
            options.pop("threshold", None)
    options |= more


@errors_at("matching", about="matching")
def _entry(key: str, given: Mapping[str, Any]) -> dict[str, Any]:
    subject = show(key)
    for name in given:
        if name not in _KNOWN:
            raise InputError(f"{subject} has the unknown option {show(name)}. {suggest(name, _KNOWN)}")
    if "from" in given and "*" in key:
        raise InputError(f'{subject} is a pattern, but "from" is about one field. Give that field\'s path.')
    checked(given, subject, PRECISION)
    return checked(given, subject)
