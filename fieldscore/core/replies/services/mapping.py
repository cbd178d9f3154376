"""A document service's fields as answers to a schema, which the service never saw."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...base.errors import warn
from ...base.failures import Reading
from ...base.options import Options
from ...base.paths import steps_of
from ...base.wording import listed
from ...fields.aliases import cached_spelling
from ...fields.containers import RecordField
from ...fields.field import Field, Scalar
from ...fields.shapes import RESHAPED
from ..reasons import other_fields
from .found import ServiceFields, is_mention

_MOST_NAMED = 40


class ServiceMapping:
    """Maps a service's fields to a schema's. Others are silently ignored, since a service returns all it knows."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._is_answered: dict[str, bool] = {}
        self._spare: set[str] = set()

    @cached_property
    def _for_made_values(self) -> Options:
        return replace(self._options, decimal=".")

    def answers(self, root: RecordField, found: ServiceFields) -> Reading:
        answers = self._record(root, found)
        if found and not answers:
            return other_fields(
                f': {found.service}\'s has {_names(set(found))}. Name the one for each field with "from"'
            )
        return answers

    def warn(self) -> None:
        never = sorted(path for path, is_answered in self._is_answered.items() if not is_answered)
        if never and self._spare and any(self._is_answered.values()):
            warn(f'No response has {listed(never)}. If it is one of {_names(self._spare)}, say so with "from".')

    def _record(self, record: RecordField, found: dict[Any, Any]) -> dict[str, Any]:
        used: set[Any] = set()
        answers = self._members(record, found, used, "")
        self._spare.update(map(str, found.keys() - used))
        return answers

    def _members(self, record: RecordField, found: dict[Any, Any], used: set[Any], prefix: str) -> dict[str, Any]:
        """A record's answers. Services keep most fields flat, so `VendorName` may answer `vendor.name`."""
        answers = {}
        for name, field in record.fields.items():
            keys = _keys_for(source := field.options.get("from"), found, ())
            if source and not keys and (reached := _at_path(found, steps := steps_of(source))):
                used.update(_keys_for(steps[0], found, ()))
                self._is_answered[field.path] = True
                answers[name] = (
                    _with_structure(reached[0]) if isinstance(field, RESHAPED) else self._field(field, _flat(reached))
                )
                continue
            keys = keys or _keys_for(prefix + name, found, record.names)
            if not keys and field.own_record:
                if inner := self._members(field.own_record, found, used, f"{prefix}{name} "):
                    answers[name] = inner
                continue
            self._is_answered[field.path] = self._is_answered.get(field.path) or bool(keys)
            used.update(keys)
            if keys and isinstance(field, RESHAPED):
                answers[name] = _with_structure(found[keys[0]])
            elif keys:
                answers[name] = self._field(field, _flat([found[key] for key in keys]))
        return answers

    def _field(self, field: Field, found: list[Any]) -> Any:
        if field.record:
            groups = [self._group(field.record, each) for each in found]
            return groups if field.item or len(groups) != 1 else groups[0]
        if not field.scalar or not all(map(is_mention, found)):
            return found
        answers = [
            {"value": value, **_beside(each)}
            for each in found
            if (value := self._value(field.scalar, each)) is not None
        ]
        if not answers and found:  # The service may still say how sure it is that there is none.
            return {"value": None, "confidence": found[0].get("confidence")}
        if field.item or not answers:
            return answers
        # The gold has no say in the choice: it is the one that a program would take.
        best = max(answers, key=lambda each: each["confidence"] if type(each["confidence"]) in (int, float) else 0)
        others = [each["value"] for each in answers if each["value"] != best["value"]]
        return best | {"also_found": others} if others else best

    def _group(self, record: RecordField, found: Any) -> Any:
        if not is_mention(found):
            return self._record(record, found) if isinstance(found, dict) else found
        return self._record(record, _parts(found)) or found["value"]

    def _value(self, scalar: Scalar, found: dict[str, Any]) -> Any:
        """The service's own value if the field can take it, or else the printed text as `coerce` reads it."""
        value = text = found["value"]
        if value is None or scalar.read(value) is not None:
            return value
        if "text" in found:
            text = found["text"]
            made = scalar.coerce(value, self._for_made_values)
            if text is None or (not scalar.is_free_text and scalar.read(made) is not None):
                return made
        return text if scalar.read(text) is not None else scalar.coerce(text, self._options)


def _beside(found: dict[str, Any]) -> dict[str, Any]:
    """What a mention says about its value."""
    return {"confidence": found.get("confidence")} | {key: found[key] for key in ("page", "box") if key in found}


def _parts(found: dict[str, Any]) -> dict[str, list[Any]]:
    """The parts of a mention, such as an amount's currency, each as mentions."""
    return {
        name: [each if is_mention(each) else {"value": each, "text": None, **_beside(found)} for each in some]
        for name, part in found.get("parts", {}).items()
        if (some := part if isinstance(part, list) else [part])
    }


def _flat(held: list[Any]) -> list[Any]:
    return [each for some in held for each in (some if isinstance(some, list) else [some])]


def _at_path(found: dict[Any, Any], steps: list[str]) -> list[Any]:
    """All that a path leads to. A name that was found once is a list of one, so the path may give a position or not."""
    reached: list[Any] = [found]
    for step in steps:
        groups = (_parts(each) if is_mention(each) else each for each in _flat(reached) if isinstance(each, dict))
        named = [group[key] for group in groups for key in _keys_for(step, group, ())]
        reached = named or [each for at, each in enumerate(_flat(reached)) if str(at) == step]
    return reached


def _keys_for(name: str | None, found: dict[Any, Any], taken: Collection[str]) -> list[Any]:
    if name is None or name in found:
        return [] if name is None else [name]
    wanted = cached_spelling(name)
    return [key for key in found if cached_spelling(str(key)) == wanted and key not in taken]


def _with_structure(found: Any) -> Any:
    """A service's value as an answer with its structure kept, for a field that declares no members."""
    if is_mention(found):
        return {"value": found["value"], **_beside(found)}
    if isinstance(found, dict):
        return {name: _with_structure(each) for name, each in found.items()}
    return list(map(_with_structure, found)) if isinstance(found, list) else found


def _names(names: set[str]) -> str:
    shown = ", ".join(f'"{name[:60]}"' for name in sorted(map(str, names))[:_MOST_NAMED])
    return shown if len(names) <= _MOST_NAMED else f"{shown} and {len(names) - _MOST_NAMED} more"
