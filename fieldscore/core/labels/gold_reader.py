"""Checking gold against its schema, and flattening it to one entry for each leaf."""

from functools import partial
from itertools import filterfalse
from sys import intern
from types import NoneType
from typing import Any

from ..base.errors import GOLD, SWAPPED, InputError, warn
from ..base.keyed import ROWS
from ..base.limits import MAX_LINE_ITEMS
from ..base.options import Options
from ..base.values import JSON_ATOMS, fold, to_json_type
from ..base.wording import listed, show, suggest
from ..fields.containers import RecordField
from ..fields.envelopes import ABOUT_AN_ANSWER, SCORES, unwrap
from ..fields.field import UNLABELLED, Field
from ..grounding.citations import citation, of_items
from .gold import GOLD_ENVELOPE_KEYS, NO_SOURCE, UNSPECIFIED, CitedGold, GoldLeaves, UnreadableCell, accepted
from .gold_faults import EXTRA, UNREADABLE, GoldFaults

OF_ONE_ROW = 'If the schema describes one row of an array, put it under "items" beside "type": "array".'
_READ_IN_PLACE = JSON_ATOMS | {list}
_ALLOWED_BESIDE_GOLD = GOLD_ENVELOPE_KEYS | ABOUT_AN_ANSWER  # Gold is often a model's answer, corrected.


def warn_of_scores() -> None:
    warn("The gold has confidences, as predictions do. Check that it holds the right answers.", about=GOLD)


class GoldReader:
    """Reads gold. A key that the schema lacks and a value that cannot be read go to `faults`, and are not scored."""

    def __init__(self, options: Options, faults: GoldFaults) -> None:
        self._options, self._faults = options, faults
        # The texts that are not values: words for null, and the marker for "not labelled".
        self._special = {*(options.nulls if options.coerce else ()), *map(fold, filter(None, [options.not_labelled]))}
        self._place, self._keeps_null_items = "", False
        self._has_scores = False
        self._cited: list[CitedGold] = []

    def read(
        self, root: RecordField, given: dict[Any, Any], place: str, *, keeps_null_items: bool = False
    ) -> GoldLeaves:
        self._place, self._keeps_null_items, self._cited = place, keeps_null_items, []
        gold = _as_scored(root, self._members(root, given, GoldLeaves([], []), UNSPECIFIED))
        gold.cited = self._cited or None
        return gold

    def _members(self, record: RecordField, given: dict[Any, Any], into: GoldLeaves, source: str) -> GoldLeaves:
        if not record.names.issuperset(given):
            given = record.with_others(record.aliases.named(given, {}))
            self._note_extra_keys(record, given)
        if record.remarks:
            given = dict.fromkeys(record.remarks, UNLABELLED) | given
        values, sources, special = into.values, into.sources, self._special
        for name, field, plain_type in record.members:
            value = entry = given.get(name)
            # The usual golds are read in place, which halves the time that a case takes.
            own_source = source
            if type(entry) is dict:
                if len(entry) == 2 and type(named := entry.get("source")) is str:
                    value, own_source = entry.get("value", entry), intern(named) or source
                elif len(entry) == 1:
                    value = entry.get("value", entry)
            if field.record or (special and not _is_as_written(field, value, special)):
                self._field(field, entry, into, source)
                continue
            if type(value) is not plain_type:
                if value is None or (type(value) is list and not value):
                    value, own_source = None, NO_SOURCE
                elif (
                    type(value) not in _READ_IN_PLACE
                    or (type(value) is list and type(value[0]) is dict)
                    or (value := field.read(value)) is None
                ):
                    self._field(field, entry, into, source)
                    continue
            values.append(value)
            sources.append(own_source)
        return into

    def _note_extra_keys(self, record: RecordField, given: dict[Any, Any]) -> None:
        if not record.path and self._options.extra_gold == "ignore" and record.names.isdisjoint(given):
            raise InputError(
                f"this has none of the schema's fields, only {listed(given)}. Check that it is its schema."
            )
        for name in given:
            if name not in record.names and not (name in record.about and given[name] is None):
                path = f"{record.path}.{name}" if record.path else str(name)
                message = "" if self._faults.has(EXTRA, path) else _undeclared(record, name, path)  # It is slow.
                self._faults.add(EXTRA, path, message, at=self._place)

    def _field(self, field: Field, entry: Any, into: GoldLeaves, source: str) -> GoldLeaves:
        """Add the gold of each of the field's leaves."""
        try:
            if isinstance(entry, UnreadableCell):
                self._faults.add(UNREADABLE, field.path, entry.error)
                entry = UNLABELLED
            value, alternatives, source = self._opened(field, entry, source)
            if value is not None and value is not UNLABELLED:
                self._note_citation(field, entry, into)
                if not field.record:
                    value = self._leaf(field, value, alternatives)
                elif field.item:
                    value = self._line_items(field, field.record, value, source)
                elif isinstance(value, dict):
                    return self._members(field.record, value, into, source)
                else:
                    raise field.unreadable(value)
        except InputError as error:
            self._faults.add(UNREADABLE, field.path, error, at=self._place)
            value = UNLABELLED
        for leaf in field.own_record.leaves if field.own_record else [field]:
            into.add(UNLABELLED if leaf.is_remark and leaf is not field else value, source)
        return into

    def _note_citation(self, field: Field, entry: Any, into: GoldLeaves) -> None:
        """Keep any page or box beside a value or beside its items. A record's holds for each of its leaves."""
        value, details = field.unwrap(entry)
        if type(value) is list and not field.record:
            details = (details or {}) | of_items([unwrap(item)[1] for item in value])
        if (cited := citation(details)) and (cited.regions or cited.is_malformed):
            leaves = field.own_record.leaves if field.own_record else [field]
            self._cited += (CitedGold(into, leaf, cited._replace(quotes=())) for leaf in leaves)

    def _opened(self, field: Field, entry: Any, source: str) -> tuple[Any, list[Any], str]:
        """A field's gold value, its alternatives and its source. The value is None for null, or UNLABELLED."""
        value, envelope = field.unwrap(entry)
        alternatives: Any = []
        if envelope:
            if not self._has_scores and any(envelope.get(score) is not None for score in SCORES):
                self._has_scores = True
                warn_of_scores()
            if key := next(filterfalse(_ALLOWED_BESIDE_GOLD.__contains__, envelope), None):
                raise field.error(
                    f"has the unknown key {show(key)} in its gold. {suggest(key, sorted(GOLD_ENVELOPE_KEYS))}"
                )
            if type(source := to_json_type(envelope.get("source") or source)) is not str:
                raise field.error(f'has the source {show(source)}. Write it as a string, such as "span".')
            alternatives = to_json_type(envelope.get("alternatives"))
            if alternatives is not None and not isinstance(alternatives, list):
                raise field.error(f"has the alternatives {show(alternatives)}. Write them as a list.")
            if alternatives and field.record:
                raise field.error("holds records, so it cannot have alternatives. Give them on its leaves.")
        elif type(value) is dict and not field.record:
            raise field.error(f'has the gold {show(value)}, with no "value". Give {{"value": …}} or the bare value.')
        if self._options.marks_unlabelled(value) and not field.is_key:
            return UNLABELLED, [], source
        is_null = value is None or (type(value) is list and not value)
        if is_null and alternatives:
            warn(f"Field {show(field.path)} has alternatives to a null gold. They are ignored: only null is right.")
        reshape = field.reshape_with_nulls if self._keeps_null_items else field.reshape
        return None if is_null else reshape(self._without_null_words(field, value)), alternatives or [], source

    def _without_null_words(self, field: Field, value: Any) -> Any:
        """The value without blanks and words for null, if `coerce` is on, since answers are read that way too."""
        if not self._options.coerce:
            return value
        means_null = (
            partial(field.scalar.means_null, options=self._options) if field.scalar else self._options.means_null
        )
        if isinstance(value, list) and field.item and field.scalar:
            return [item for item in value if not means_null(unwrap(item)[0])] or None
        return None if means_null(value) else value

    def _leaf(self, field: Field, given: Any, alternatives: list[Any]) -> Any:
        if (value := field.read(given)) is None:
            raise field.unreadable(given)
        others = []
        for alternative in map(to_json_type, alternatives):
            if alternative is None or alternative == []:
                warn(f"Field {show(field.path)} has null as an alternative to a value. It is ignored: null is a miss.")
            elif (alternative := self._without_null_words(field, alternative)) is not None:
                others.append(self._leaf(field, alternative, []))
        return (value, *field.in_order(others)) if others else value

    def _line_items(self, field: Field, record: RecordField, given: Any, source: str) -> list[GoldLeaves] | None:
        if not isinstance(given, list) or len(given) > MAX_LINE_ITEMS:
            raise field.unreadable(given)
        items = self._table(record, given, source) or [
            self._members(record, each, GoldLeaves([], [], at), source)
            if type(each) is dict and "value" not in each
            else self._field(record, each, GoldLeaves([], [], at), source)
            for at, each in enumerate(given)
        ]
        if record.weightless or record.with_null_values:
            items = [_as_scored(record, item) for item in items]
        # An item whose leaves are all null is null, and so is a list of nothing else.
        if not self._keeps_null_items:
            items = [item for item in items if any(item.sources) or not _is_null(record, item)]
        if record.is_keyed:
            for item, suffix in zip(items, field.suffixes([item.values[0] for item in items]), strict=True):
                item.suffix = suffix
        return items or None

    def _table(self, record: RecordField, rows: list[Any], source: str) -> list[GoldLeaves] | None:
        """Rows of bare values, read by column, which takes half the time. None if any value needs more care."""
        if (columns := record.plain_columns(rows)) is None:
            return None
        for field, column in zip(record.leaves, columns, strict=True):
            kinds, special = set(map(type, column)), self._special
            if special and str in kinds and not all(_is_as_written(field, each, special) for each in set(column)):
                return None
            if kinds - {field.plain_type, NoneType}:
                nulls = column.count(None) if NoneType in kinds else 0
                column[:] = [each if each is None else field.read(each) for each in column]
                if column.count(None) > nulls:
                    return None
        whole = [source] * len(columns)  # Shared by the rows that have no null.
        return [
            GoldLeaves(list(row), [NO_SOURCE if each is None else source for each in row] if None in row else whole, at)
            for at, row in enumerate(zip(*columns, strict=True))
        ]


def read_label(field: Field, given: Any) -> Any:
    """Read the gold of one leaf, as a person gave it."""
    faults = GoldFaults(options := Options())
    gold = GoldReader(options, faults).read(RecordField("", "", {"": field}), {"": given}, "")
    if faults.are_fatal:
        raise faults.first
    return gold.values[0]


def _is_as_written(field: Field, value: Any, special: set[str]) -> bool:
    if type(value) is str:
        return fold(value) not in special and not field.options.get("null_words")
    return type(value) is not list


def _is_null(record: RecordField, item: GoldLeaves) -> bool:
    leaves = zip(record.leaves, item.values, strict=True)
    return all(value is None or not leaf.weight or (leaf.is_remark and value is UNLABELLED) for leaf, value in leaves)


def _as_scored(record: RecordField, golds: GoldLeaves) -> GoldLeaves:
    """The gold without the leaves of weight 0, and with null for each of its `null_values`."""
    for at in record.with_null_values:
        leaf, given = record.leaves[at], accepted(golds.values[at])
        if given and not leaf.record:
            first, *others = map(leaf.without_null_values, given)
            others = [each for each in others if each is not None]
            golds.values[at] = (first, *others) if others and first is not None else first
            golds.sources[at] = NO_SOURCE if first is None else golds.sources[at]
    for at in record.weightless:
        golds.values[at], golds.sources[at] = UNLABELLED, NO_SOURCE
    return golds


def _undeclared(record: RecordField, name: Any, path: str) -> str:
    if name in record.about:
        return (
            f"there is gold for {show(path)}, which the schema seems to ask of the model about its own answer. "
            "To score it as a field, give it the option weight: 1 in the schema."
        )
    remedy = suggest(name, record.fields) if record.fields else "Declare it, or remove its gold."
    remedy = {"prediction": SWAPPED, ROWS: OF_ONE_ROW}.get(path, remedy)
    return f"there is gold for field {show(path)}, which the schema does not declare. {remedy}"
