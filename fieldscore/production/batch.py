"""A batch's documents, read as its policy says."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fieldscore.core.base.declarations import Option, options_of
from fieldscore.core.base.errors import Advice, InputError, Part, errors_at
from fieldscore.core.base.keyed import Keyed
from fieldscore.core.base.located import as_object, peek
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import show
from fieldscore.core.fields.schema import Schema
from fieldscore.core.inputs.open_gold import documents_in
from fieldscore.core.inputs.sheets.workbook import Workbook
from fieldscore.core.inputs.sources import shaped
from fieldscore.production.policy import Policy
from fieldscore.readers import is_file

File = str | os.PathLike[str]
# A policy settles all the other options.
FILE_OPTIONS = options_of(Options, "id_column", "encoding", "ocr")
CORRECTION_OPTIONS = options_of(Options, "date_order", "decimal", "list_separator")
_NO_ONE_SCHEMA = (
    'this document has no "fields", and the policy has no one schema. ',
    'Give each document its "fields", or calibrate with one schema.',
)


def as_policy(given: Policy | File) -> Policy:
    if not isinstance(given, Policy | str | os.PathLike):
        raise InputError(f"The policy must be what calibrate returned, or its file, but is {show(given)}.")
    return given if isinstance(given, Policy) else Policy.load(given)


def options_of_batch(policy: Policy, offered: list[Option], given: dict[str, Any]) -> Options:
    """The policy's options, with those of `offered` that were given. A document with no prediction counts as failed."""
    own = {each.name: given[each.name] for each in offered if given.get(each.name) is not None}
    return replace(policy.options, limit=None, missing="fail", **own)


def without_gold(opened: Any, schema: Any, options: Options, if_no_schema: tuple[Part, ...] = _NO_ONE_SCHEMA) -> Any:
    """The documents, ready to be read as cases. No schema is ever inferred from their keys."""
    one = schema if isinstance(schema, Schema) else None
    given = shaped(opened, "references", one.fields if one else {})
    given = documents_in(given, one, options) if isinstance(given, Workbook) else given
    if schema or isinstance(given, Workbook):
        return given
    head, rows = peek(given)
    for place, first in [head] if head else ():
        with errors_at(place):
            if as_object(first.record if isinstance(first, Keyed) else first, "a case").get("fields") is None:
                raise InputError(*if_no_schema)
    return replace(given, rows=rows)


def check_runs_differ(runs: list[Any]) -> None:
    """Refuse a run that is given twice. It would agree with itself, which would look like a sign of being right."""
    for at, run in enumerate(runs):
        if is_file(run) and os.path.realpath(run) in (os.path.realpath(each) for each in runs[:at] if is_file(each)):
            raise InputError(Advice("this run is given twice. Give {also} another system's run."), at=run)


def repeatable(documents: Any) -> Any:
    return list(documents) if isinstance(documents, Iterator) else documents


def as_list(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)
