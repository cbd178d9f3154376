"""A schema as a run scores it: with the options of `matching`, or under `published` rules with none."""

import copy
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from ..base.errors import InputError, errors_at
from ..base.matching_file import read_matching
from ..base.options import Options
from ..base.wording import show, suggest
from ..fields.containers import RecordField
from ..fields.field import SCALARS, Field
from ..fields.schema import Schema
from ..fields.tuning.checking import MATCHING_OPTIONS, checked
from ..matching.rules import RULES
from ..matching.similarity import GRADED

_KNOWN = sorted(MATCHING_OPTIONS | {"decimals", "rel_tol", "abs_tol"})
_RIVALS = {"compare": "similarity", "similarity": "compare"}


class MatchingError(InputError):
    """A fault of the options, and not of the case at which it came to light."""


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

    def on(self, schema: Schema) -> Schema:
        if not (self._entries or schema.has_matching_options):
            return schema
        if schema not in self._schemas:
            declared = schema.root.to_dict()["fields"]
            try:
                scored = self._schemas[schema] = schema.redeclared(self._members(schema.root, declared, False))
            except InputError as error:
                raise MatchingError(f"matching: {error}") from None
            for _, field in scored.root.every_field():
                if field.scalar:
                    field.scalar.follow(self._options)
        return self._schemas[schema]

    def check_keys(self) -> None:
        """Once every case has been seen."""
        for key in self._unused if self._paths else ():
            last = key.rpartition(".")[2]
            near = sorted(path for path in self._paths if path.rpartition(".")[2] == last)
            remedy = f"Did you mean {show(near[0])}?" if near else suggest(key, sorted(self._paths))
            raise InputError(f"matching: the key {show(key)} matches no field of any case. {remedy}")

    def _members(self, record: RecordField, declared: dict[str, Any], is_weighed: bool) -> dict[str, Any]:
        specs = copy.copy(declared)
        for name, field in record.fields.items():
            options = self._options_of(field, declared[name].get("options", {}), is_weighed)
            specs[name] = declared[name] | {"options": options}
            if field.record and field.record.names <= (inner := field.inner_specs(declared[name])).keys():
                inner = self._members(field.record, inner, is_weighed or "weight" in options)
                specs[name] = field.with_inner_specs(specs[name], inner)
        return specs

    def _options_of(self, field: Field, own: Mapping[str, Any], is_weighed: bool) -> dict[str, Any]:
        """Patterns from the widest, then the schema's own options, and last the key that is the field's path."""
        self._paths.add(field.path)
        options: dict[str, Any] = {}
        for key in self._patterns:
            if fnmatchcase(field.path, key.replace("[", "[[]").replace("?", "[?]")):
                self._unused.pop(key, None)
                fitting = {name: each for name, each in self._entries[key].items() if field.takes(name)}
                if key == "*" and (field.record or is_weighed):
                    fitting.pop("weight", None)
                _overlay(options, fitting)
        _overlay(options, own)
        stated = set(own)
        for key in (field.path, *[f"{field.path}[]"] * bool(field.item)):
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


def _entry(key: str, given: Mapping[str, Any]) -> dict[str, Any]:
    subject = f"matching: {show(key)}"
    for name in given:
        if name not in _KNOWN:
            raise InputError(f"{subject} has the unknown option {show(name)}. {suggest(name, _KNOWN)}")
    if "from" in given and "*" in key:
        raise InputError(f'{subject} is a pattern, but "from" is about one field. Give that field\'s path.')
    with errors_at("matching"):
        SCALARS["number"](key, "", {name: each for name, each in given.items() if name not in MATCHING_OPTIONS})
    return checked(given, subject)
