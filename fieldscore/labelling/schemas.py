"""The schemas in a file of labels."""

from typing import Any

from fieldscore.core.base.errors import InputError, warn
from fieldscore.core.base.wording import listed
from fieldscore.core.fields.schema import Schema
from fieldscore.core.labels.case import Case
from fieldscore.core.matching.rules import STRICT
from fieldscore.report.plain import json_native


def stored_schema(case: Case) -> Any:
    """A case's schema as JSON, with its matching options. Its form chooses the case's rules."""
    return json_native(
        _without_functions(case.schema.to_json_schema() if case.rules is STRICT else case.schema.to_dict())
    )


def _without_functions(given: Any) -> Any:
    if not isinstance(given, dict):
        return [_without_functions(each) for each in given] if isinstance(given, list) else given
    left_out = ("compare", "threshold") if callable(given.get("compare")) else ()
    return {key: _without_functions(each) for key, each in given.items() if key not in left_out}


def check_schema(before: Any, now: Any, file: str) -> None:
    """Refuse other fields, types or choices than those that were labelled. Matching options may change."""
    if before == now:
        return
    old, new = ({field.path: field for _, field in Schema(each).root.every_field()} for each in (before, now))
    kinds = [
        {
            path: ((field.item or field).type, field.type, field.options.get("choices"), not field.weight)
            for path, field in each.items()
        }
        for each in (old, new)
    ]
    if changed := sorted(path for path in old.keys() | new.keys() if kinds[0].get(path) != kinds[1].get(path)):
        raise InputError(
            f"these labels are for another schema, which differs in {listed(changed)}. "
            "Give the schema that they were made with, or start another file.",
            at=file,
        )
    if reworded := [path for path in new if old[path].description != new[path].description]:
        warn(f"the description of {listed(reworded)} has changed. Its labels are kept.", at=file)
