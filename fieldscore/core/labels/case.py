"""References, validated into cases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypeVar

from ..base.errors import Advice, Code, InputError
from ..base.keyed import ROWS
from ..base.located import ABOUT_THE_CASE, about_the_case, as_id, as_object, located
from ..base.options import Options
from ..base.values import tidy_label, to_json_type
from ..base.wording import show
from ..fields.schema import Schema, SchemaCache
from ..matching.matching_file import Matching
from ..matching.rules import BENCHMARK, STRICT, Rules
from .gold import GoldLeaves
from .gold_faults import BROKEN, GoldFaults
from .gold_reader import GoldReader
from .sampled import Sampling, Watched, read_sampled, read_watched

DEFAULT_FAMILY = "default"
_NOT_GOLD = frozenset({"id", *ABOUT_THE_CASE})
_NO_GOLD = 'this case has no gold, so it cannot be scored. Label it, with "gold": {} if every field is null.'
_NO_TAGS: dict[str, Any] = {}


@dataclass(slots=True)
class Case:
    id: str  # `#3` for the third case, if it has no id of its own.
    has_id: bool
    family: str
    state: Any
    tags: dict[str, Any]
    schema: Schema
    gold: GoldLeaves
    place: str
    rules: Rules  # Those that judge it unless the user names others.
    sampling: Sampling | None = None  # If only a sample of its answers is labelled.
    watched: Watched | None = None


@dataclass(frozen=True, slots=True)
class WithSchema:
    """A reference, and the schema to read it by."""

    reference: Any
    schema: Schema


AnyCase = TypeVar("AnyCase", Case, dict[str, Any])


def read_cases(
    references: Any,
    schema: Schema | None = None,
    options: Options | None = None,
    *,
    needs_gold: bool = True,
    to_ask: bool = False,
) -> Iterator[Case]:
    """Validate references one at a time. A `schema` takes the place of any that the cases carry.

    After a fault no more cases are given, but the rest are still checked, so that all faults are reported together.
    A case that is read `to_ask` a model may lack gold.
    """
    options = options or Options()
    schemas, faults, matching = SchemaCache(), GoldFaults(options), Matching(options)
    reader = GoldReader(options, faults)
    places: dict[str, str] = {}
    only_ids = 0
    for position, (place, reference) in enumerate(faults.until_unreadable(located(references, "references")), 1):
        if type(reference) is WithSchema:
            reference, schema = reference.reference, reference.schema
        try:
            record = as_object(_as_rows(reference, schema), "a case")
            if not needs_gold or (to_ask and not _has_gold(record, schema)):
                record = _without_gold(record, schema)
            elif schema is not None and not _has_gold(record, schema):
                # Gold may leave its nulls out, so an id alone is all null, but only among cases that have gold.
                if "state" in record:
                    raise InputError(_NO_GOLD)
                only_ids += 1
            case = _read_case(record, schema, schemas, position, place, reader, matching)
            if "labelling" in record and "gold" in record:
                case.watched = read_watched(record["labelling"], options)
            if case.id in places:
                raise InputError(f"the id {show(case.id)} is also at {places[case.id]}. Give each case its own id.")
        except InputError as error:
            if error.about == "matching":  # It only came to light at this case.
                raise
            faults.add(BROKEN, str(error), error, at=place)
            continue
        places[case.id] = place
        if not faults.are_fatal:
            yield case
    faults.report()
    if 1 < only_ids == len(places):
        raise InputError(f"{_NO_GOLD}", at=next(iter(places.values())))
    matching.check_keys()


def _as_rows(reference: Any, schema: Schema | None) -> Any:
    """The reference, with an array put under `rows` if the schema describes an array."""
    is_array = type(reference) is not dict and schema is not None and schema.fields.keys() == {ROWS}
    return {ROWS: reference} if is_array and isinstance(to_json_type(reference), list) else reference


def _has_gold(record: dict[Any, Any], schema: Schema | None) -> bool:
    if "gold" in record or schema is None:
        return "gold" in record
    return not record or not _NOT_GOLD.issuperset(record) or not schema.root.names.isdisjoint(record)


def _without_gold(record: dict[Any, Any], schema: Schema | None) -> dict[Any, Any]:
    """The record with empty gold, so that any gold in it is not read."""
    about: dict[str, Any] = about_the_case(record, ()) | {"fields": record.get("fields"), "gold": {}}
    return about_the_case(record, schema.fields) if schema and "gold" in schema.fields else about


def _read_case(
    record: dict[Any, Any],
    schema: Schema | None,
    schemas: SchemaCache,
    position: int,
    place: str,
    reader: GoldReader,
    matching: Matching,
) -> Case:
    rules = STRICT
    if schema is None:
        if record.get("fields") is None:
            raise InputError(
                'this case has no "fields". Add them, or ', Advice("give a schema ({schema}).", code=Code.GIVE_SCHEMA)
            )
        if "gold" not in record:
            raise InputError('this case has no "gold". Add it, as {} if every field is null.')
        schema, gold = schemas.compile(record["fields"]), record["gold"]
        rules = BENCHMARK if schema.is_in_our_form else STRICT  # Such a case is in the benchmark's format.
    elif "gold" in record and "gold" not in schema.fields:
        gold = record["gold"]
    elif schema.root.names.issuperset(record):
        record, gold = {}, record
    else:
        about = about_the_case(record, schema.fields)
        record, gold = about, {name: entry for name, entry in record.items() if name not in about}

    if type(gold) is not dict:
        gold = as_object(gold, '"gold"')
    schema = matching.on(schema)
    if schema.padding:
        gold = {name: entry for name, entry in gold.items() if entry is not None or name not in schema.padding}
    own_id, family, tags = record.get("id"), record.get("family"), record.get("tags")
    if own_id is not None and type(own_id) is not str:
        own_id = as_id(own_id)
    if family is not None and type(family) is not str and not isinstance(family := to_json_type(family), str | None):
        raise InputError(f"the family {show(family)} is not a string. Put it in quotes.")
    if "audited" in record or record.get("checked"):
        leaves, sampling = read_sampled(record, schema.root, gold, reader, place)
    else:
        leaves, sampling = reader.read(schema.root, gold, place), None
    return Case(
        f"#{position}" if own_id is None else own_id,
        own_id is not None,
        (family and tidy_label(family)) or DEFAULT_FAMILY,
        record.get("state"),
        _NO_TAGS if tags is None else dict(as_object(tags, '"tags"')),
        schema,
        leaves,
        place,
        rules,
        sampling,
    )


def limit_cases(cases: Iterable[AnyCase], limit: int | None) -> list[AnyCase]:
    """At most `limit` cases of each family, in their own order. Cases are `Case` objects or long-form dicts.

    Those whose ids hash lowest are kept, so the choice ignores order and a larger sample holds a smaller one.
    """
    cases = list(cases)
    if limit is None:
        return cases
    families = defaultdict(list)
    for at, case in enumerate(cases):
        family, case_id = (case.family, case.id) if isinstance(case, Case) else (case["family"], case["id"])
        families[family].append((sha256(case_id.encode("utf-8", "surrogatepass")).digest(), at))
    return [cases[at] for at in sorted(at for members in families.values() for _, at in sorted(members)[:limit])]
