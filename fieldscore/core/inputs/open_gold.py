"""Whatever holds gold in memory, as records."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..base.errors import GOLD, SCHEMA, SWAPPED, Advice, Code, InputError, errors_at, reading, warn
from ..base.keyed import Keyed, KeyedRecords, keyed_reference
from ..base.located import Answered, Located, as_id, as_object, peek
from ..base.options import Options
from ..base.paths import opened, steps_of
from ..base.values import to_json_type
from ..base.wording import counted, listed, show
from ..fields.envelopes import score_of_sibling
from ..fields.schema import Schema
from ..labels.case import WithSchema
from ..labels.gold_reader import warn_of_scores
from ..replies.annotations import Tool, tool_of
from ..replies.annotations.label_studio import check_not_minimal
from .case_schemas import SchemasById
from .conventions import GoldConventions
from .gold_path import check_not_wrapped, gold_taken_at
from .sheets.workbook import Workbook
from .sources import Keys, shaped, with_id_from

_SHOWN_FIELDS = 12


@dataclass(frozen=True)
class OpenedReferences:
    """References that `read_cases` takes. `schema` is None where each case carries its own."""

    records: Located
    schema: Schema | None
    is_inferred: bool = False
    set_aside: tuple[str, ...] = ()  # Keys that inferring took for ours, such as `state`, and so for no field.
    own_schemas: tuple[Schema, ...] = ()  # Those that come with the records, if any do.
    conventions: GoldConventions | None = None  # How numbers and dates are written, if the gold has them as text.
    keys: Keys = field(default_factory=dict)  # Of the records read so far, if there is an `id_column` to look for.
    left_out: Sequence[str] = ()  # The ids of documents that nobody labelled.

    def warn_if_inferred(self) -> None:
        if self.is_inferred and self.own_schemas:
            warn(
                f"No schema was given, and the gold holds {counted(len(self.own_schemas), 'kind')} of document, so "
                "one was inferred for each kind. To choose the fields yourself, ",
                Advice("give one schema, or a folder with one for each case ({schema}).", code=Code.GIVE_SCHEMA),
                self._left_out,
                about=SCHEMA,
            )
        if self.is_inferred and self.schema is not None:
            leaves, name = self.schema.root.leaves, self.records.name
            shown = ", ".join(f"{show(leaf.path)} {leaf.type}" for leaf in leaves[:_SHOWN_FIELDS])
            more = f" and {len(leaves) - _SHOWN_FIELDS:,} more" if len(leaves) > _SHOWN_FIELDS else ""
            how = "`typed-extraction schema {} {out:schema.yaml}`"
            how = "fieldscore.infer_schema({})" if name == "references" else how
            save = Advice(
                f" Save it with {how}, check it, and give it as the schema ({{schema}}).", name, Code.SAVE_SCHEMA
            )
            inferred = f"No schema was given, so one was inferred from the gold: {shown}{more}."
            warn(inferred, save, self._left_out, about=SCHEMA)

    def warn_of_keys_left_out(self) -> None:
        if self.set_aside:
            warn(f"The schema was inferred.{self._left_out}", about=SCHEMA)

    @property
    def _left_out(self) -> str:
        if not self.set_aside:
            return ""
        return f" It leaves out {listed(self.set_aside)}, as being about the case. To score such a key, add it."


def _is_model(value: Any) -> bool:
    return hasattr(value, "model_json_schema") and not isinstance(value, type)


@reading(GOLD)
def open_gold(
    references: Any,
    schema: Schema | SchemasById | None,
    options: Options,
    answered: Answered = lambda keys: (),
    *,
    needs_gold: bool = True,
) -> OpenedReferences:
    """Open the gold with its schema: the one given, the cases' own, their pydantic model's, or an inferred one."""
    declared = schema.fields if isinstance(schema, Schema) else {}
    if (path := options.gold_at) is None:
        source = shaped(references, "references", declared)
    else:
        source = shaped(references, "references", {**declared, path: None, steps_of(path)[0]: None})
        source = gold_taken_at(path, source, declared, options, needs_gold)
    if isinstance(source, Located):
        head, rows = peek(source)
        source = replace(source, rows=rows)
        first = head and (head[1].record if isinstance(head[1], Keyed) else head[1])
        first = opened(first) if isinstance(first, str) else first
        if tool := tool_of(first, declared):
            return _open_annotated(tool, source, schema, options, needs_gold)
        is_plain = type(first) is dict and "annotation_id" not in first and not declared.keys().isdisjoint(first)
        if head and needs_gold and path is None and not is_plain:
            with errors_at(head[0]):
                check_not_minimal(first, schema is not None)
                if isinstance(schema, Schema):
                    check_not_wrapped(first, schema.root)
    if isinstance(schema, SchemasById):
        return _open_by_id(source, schema, options)
    if isinstance(source, Workbook):
        return _open_workbook(source, schema, options, answered)
    return _open_records(source, schema, options, answered)


def _open_annotated(
    tool: Tool, source: Located, schema: Schema | SchemasById | None, options: Options, needs_gold: bool
) -> OpenedReferences:
    from .annotated_gold import AnnotatedGold  # Other runs start sooner.

    gold = AnnotatedGold(tool, source, options, needs_gold)
    common = OpenedReferences(source, None, conventions=gold.conventions, keys=gold.keys, left_out=gold.left_out)
    if isinstance(schema, SchemasById):
        own = schema.of([about["id"] or place for place, about, _ in gold.documents])
        pairs = zip(gold.records([each.root for each in own]), own, strict=True)
        rows = [(place, WithSchema(record, each)) for (place, record), each in pairs]
        return replace(common, records=Located(source.name, rows), own_schemas=tuple(own))
    one = schema or _compile(gold.inferred_fields(), source.name)
    records = Located(source.name, list(gold.records([one.root] * len(gold.documents))))
    return replace(common, records=records, schema=one, is_inferred=schema is None)


def documents_in(book: Workbook, schema: Schema | None, options: Options) -> Workbook | Located:
    """A sheet of documents as records, or the workbook itself if it has columns of gold."""
    from .sheets.headers import columns_of, find_body
    from .sheets.records import check_id_column, whole_records

    columns = list(columns_of(schema.root)) if schema else []
    names = [options.id_column or "id", "state", "fields", *(column.name for column in columns)]
    body = find_body(book, names, options, is_gold=True)
    if schema:
        with suppress(InputError):
            body.check_covers(schema.root, body.match(columns))
            return book
    check_id_column(body, options)
    records = whole_records(body, book.name, options)
    if (tag := options.cluster) is None or body.find(tag) is None:
        return records
    return Located(book.name, [(place, each | {"tags": {tag: each.get(tag.lower())}}) for place, each in records])


def _open_by_id(source: Located | Workbook, schemas: SchemasById, options: Options) -> OpenedReferences:
    if isinstance(source, Workbook):
        raise InputError("a sheet has one set of columns. Give it one schema, not a folder of them.", at=source.name)
    rows = list(source)
    named = Located(source.name, rows)
    ids = []
    keys: Keys = {}
    for place, each in named if options.id_column is None else with_id_from(options.id_column, named, {}, keys):
        with errors_at(place):
            if (own := as_id(each.id if isinstance(each, Keyed) else as_object(each, "a case").get("id"))) is None:
                raise InputError(f'this case has no id, so it has no schema in {schemas.name}. Give it an "id".')
        ids.append(own)
    own_schemas = schemas.of(ids)
    records = [
        (place, WithSchema(reference, schema))
        for row, schema in zip(rows, own_schemas, strict=True)
        for place, reference in _open_records(replace(source, rows=[row]), schema, options, lambda keys: ()).records
    ]
    return OpenedReferences(Located(source.name, records), None, own_schemas=tuple(own_schemas), keys=keys)


def _open_kinds(records: Located, kinds: list[tuple[dict[str, Any], list[int]]]) -> OpenedReferences:
    rows, schemas = list(records), tuple(_compile(fields, records.name) for fields, _ in kinds)
    for schema, (_, positions) in zip(schemas, kinds, strict=True):
        for at in positions:
            place, record = rows[at]
            rows[at] = place, WithSchema(record, schema)
    return OpenedReferences(Located(records.name, rows), None, True, own_schemas=schemas)


def _open_workbook(book: Workbook, schema: Schema | None, options: Options, answered: Answered) -> OpenedReferences:
    from .infer_schema import infer_from_sheet  # A run without sheets starts sooner.
    from .sheets.records import check_id_column, gold_body, gold_records, holds_whole_cases, whole_records

    body = gold_body(book, schema, options)
    check_id_column(body, options)
    keys = dict.fromkeys(body.header)
    if holds_whole_cases(body, schema):
        records = whole_records(body, book.name, options)
        return replace(_open_records(records, schema, replace(options, id_column=None), answered), keys=keys)
    set_aside: tuple[str, ...] = ()
    if is_inferred := schema is None:
        if "prediction" in keys:
            _check_not_predictions((place, dict(zip(body.header, row, strict=False))) for place, row in body.rows)
        with errors_at(body.place):
            check_not_minimal(keys, has_schema=False)
        fields, set_aside = infer_from_sheet(body, options, answered)
        schema = _compile(fields, book.name)
    assert schema is not None
    paths = {leaf.path for leaf in schema.root.leaves}
    if any(score_of_sibling(header, paths) for header in keys if header not in paths):
        warn_of_scores()
    conventions = GoldConventions(options)
    records = gold_records(body, book.name, schema, options, conventions)
    return OpenedReferences(records, schema, is_inferred, set_aside, conventions=conventions, keys=keys)


def _open_records(records: Located, schema: Schema | None, options: Options, answered: Answered) -> OpenedReferences:
    name, is_keyed, must_infer = records.name, isinstance(records, KeyedRecords), False
    if schema is None:
        head, rows = peek(records)
        records = Located(name, rows)
        if head:
            first = head[1].record if is_keyed else head[1]
            schema = Schema(type(first)) if _is_model(first) else None
            must_infer = schema is None and not _carries_schema(first, answered)
            if must_infer:
                records = Located(name, list(records))
                _check_not_predictions((place, each.record if is_keyed else each) for place, each in records)
    declared = schema.fields if schema else {}
    if is_keyed:
        records = _as_references(records, declared)
    keys: Keys = {}
    if options.id_column is not None:
        records = _as_references(with_id_from(options.id_column, records, declared, keys), declared)
    set_aside: tuple[str, ...] = ()
    if must_infer:
        from .infer_schema import infer_from_records

        records = Located(name, list(records))
        kinds, set_aside = infer_from_records(records, options, answered)
        if len(kinds) > 1:
            return replace(_open_kinds(records, kinds), set_aside=set_aside, keys=keys)
        schema = _compile(kinds[0][0], name)
    return OpenedReferences(records, schema, must_infer, set_aside=set_aside, keys=keys)


def _check_not_predictions(records: Iterable[tuple[str, Any]]) -> None:
    """Refuse to infer a schema from predictions, since one model's answers would be the gold for another's.

    Their `prediction` holds an object, as such or in a reply. A plain value, such as "rain", is a field's.
    """
    for place, record in records:
        record = opened(record)
        if not isinstance(record, dict) or "gold" in record or "{" not in str(to_json_type(record.get("prediction"))):
            continue
        raise InputError(
            f'this has "prediction" and no "gold", so it holds predictions. Give the right answers here. {SWAPPED} ',
            'If "prediction" is a field, ',
            Advice("give a schema ({schema}).", code=Code.GIVE_SCHEMA),
            at=place,
        )


def _compile(fields: dict[str, Any], name: str) -> Schema:
    if not fields:
        remedy = Advice("Give a schema ({schema}).", code=Code.GIVE_SCHEMA)
        raise InputError('there are no "fields", and no gold to infer them from. ', remedy, at=name)
    with errors_at(name):
        return Schema(fields)


def _carries_schema(reference: Any, answered: Answered) -> bool:
    try:
        case = as_object(reference, "a case")
    except InputError:
        return True  # Reading it as a case will say what is wrong with it.
    return case.get("fields") is not None and ("gold" in case or "fields" not in answered(list(map(str, case))))


def _as_references(records: Located, declared: Mapping[str, Any]) -> Located:
    rows = ((place, keyed_reference(each, declared) if isinstance(each, Keyed) else each) for place, each in records)
    return Located(records.name, rows)
