"""An annotation tool's records as gold."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..base.errors import InputError, errors_at, warn
from ..base.keyed import Keyed
from ..base.located import Located, about_the_case, as_id, as_object
from ..base.options import Options
from ..base.values import spelling
from ..base.wording import counted, listed
from ..fields.containers import RecordField
from ..fields.field import UNLABELLED, Field, Scalar
from ..labels.gold import UnreadableCell
from ..replies.annotations import Tool
from ..replies.annotations.fitting import Fitting, members_of
from ..replies.annotations.mentions import Labelled, Mention, by_label, rows_of
from .conventions import GoldConventions
from .sheets.cells import ColumnReader
from .sources import Keys, with_id_from

_LINE_ITEMS = "line_items"  # Their name in an inferred schema.
_TYPES = {bool: "boolean", int: "number", float: "number"}


class AnnotatedGold:
    """The documents of one tool's file or folder. Those that nobody labelled are left out, if gold is needed."""

    def __init__(self, tool: Tool, records: Located, options: Options, needs_gold: bool) -> None:
        self.name, self._options, self._needs_gold = records.name, options, needs_gold
        self.keys: Keys = {}
        self.conventions = GoldConventions(options)
        every = [self._document(tool, place, given) for place, given in records]
        self.documents = [each for each in every if each[2].versions or not needs_gold]
        self.left_out = [about["id"] or place for place, about, read in every if needs_gold and not read.versions]
        if not self.documents:
            raise InputError(
                f"no document in this file of {tool.name} is labelled. Export its annotations.", at=self.name
            )
        if self.left_out:
            count = counted(len(self.left_out), "document")
            warn(f"left out {count} with no annotation, or only cancelled ones: {listed(self.left_out)}.", at=self.name)

    def _document(self, tool: Tool, place: str, given: Any) -> tuple[str, dict[str, Any], Labelled]:
        with errors_at(place):
            record = as_object(given.record if isinstance(given, Keyed) else given, "a case")
            if tool.marks.isdisjoint(record) or not tool.recognises(record):
                raise InputError(f"this is not in {tool.name}'s format, as the first case is. Give one format.")
            read = tool.gold(record)
            own_id = given.id if isinstance(given, Keyed) and (read.id is None or read.has_random_id) else read.id
            if column := self._options.id_column:
                ((_, named),) = with_id_from(column, Located(place, [(place, record)]), {}, self.keys)
                own_id = named.id if isinstance(named, Keyed) else own_id
            text = {"state": read.text} if read.text else {}
            return place, text | about_the_case(record, ()) | {"id": as_id(own_id)}, read

    def inferred_fields(self) -> dict[str, Any]:
        return _inferred([version for _, _, read in self.documents for version in read.versions])

    def records(self, roots: Sequence[RecordField]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each document's reference, given its schema. All of a field's texts are read together, as a column is."""
        fitting = _GoldFitting(self._options)
        for (place, _, read), root in zip(self.documents, roots, strict=True):
            fitting.gold(root, read, place)
        if self._needs_gold and not fitting.has_values and (labels := _labels(each for _, _, each in self.documents)):
            problem = f"no text here is labelled with a field of the schema. The labels are {listed(labels)}. "
            raise InputError(problem, "Name the fields as those, and transcribe any boxes.", at=self.name)
        fitting.read_columns(self.conventions)
        for (place, about, read), root in zip(self.documents, roots, strict=True):
            yield place, about | ({"gold": fitting.gold(root, read, place)} if read.versions else {})


def _labels(documents: Iterator[Labelled]) -> Collection[str]:
    return by_label(each for read in documents for version in read.versions for each in version)


class _GoldFitting(Fitting):
    """Fits gold twice: first to collect each field's texts, and after `read_columns` with their values."""

    follows_from = False

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.columns: dict[Scalar, list[tuple[str, Any]]] = defaultdict(list)
        self._values: dict[Scalar, Iterator[Any]] = {}
        self._place, self.has_values = "", False
        self._unread: list[Any] = []

    def read_columns(self, conventions: GoldConventions) -> None:
        for field, cells in self.columns.items():
            reader = ColumnReader(field, self.options, is_gold=True, gold=conventions, is_typed=True)
            self._values[field] = iter(reader.read(cells))

    def gold(self, root: RecordField, read: Labelled, place: str) -> dict[str, Any]:
        self._place = place
        first, *others = [self.record(root, each) for each in read.versions] or [{}]
        gold = {name: each for version in (*others, first) for name, each in version.items()}
        for name, field in root.fields.items():
            if any(_said(each[name]) != _said(first[name]) for each in others):
                problem = "differs between the task's annotations. Mark one as the ground truth."
                gold[name] = self.fault(field, problem, None)
        return gold

    def _field(self, field: Field, mentions: list[Mention]) -> Any:
        self._unread = []
        gold = super()._field(field, mentions)
        return self._unread[0] if self._unread and not field.record else gold

    def value(self, scalar: Scalar | None, given: Any) -> Any:
        self.has_values = True
        if scalar is None:
            return given
        if not self._values:
            self.columns[scalar].append((self._place, given))
            return given
        value = next(self._values[scalar])
        if value is UNLABELLED or isinstance(value, UnreadableCell):  # It stands for the whole field.
            self._unread.append(value)
        return value

    def fault(self, field: Field, problem: str, answer: Any) -> Any:
        return UnreadableCell(InputError(field.error(problem), at=self._place))

    def about(self, mention: Mention) -> dict[str, Any]:
        return {key: each for key, each in mention.about.items() if key in ("page", "box")}


def _said(gold: Any) -> str:
    """Equal for two annotators' gold if it has the same values, in whatever order and at whatever places."""
    if isinstance(gold, list):
        return repr(sorted(map(_said, gold)))
    if not isinstance(gold, dict):
        return repr(gold)
    is_envelope = "value" in gold and not isinstance(gold["value"], dict | list | None)
    return repr(gold["value"] if is_envelope else [(key, _said(gold[key])) for key in sorted(gold)])


def _inferred(groups: Sequence[Sequence[Mention]]) -> dict[str, Any]:
    """A field for each label. It is a list if some group has two values for it, and a record if it has attributes."""
    labelled = defaultdict(list)
    names: dict[str, str] = {}
    for group in groups:
        single = (each._replace(label=names.setdefault(spelling(each.label), each.label)) for each in group)
        for label, mentions in by_label(each for each in single if each.row is None).items():
            labelled[label].append(mentions)
    fields: dict[str, Any] = {}
    for label, found in labelled.items():
        every = [each for mentions in found for each in mentions]
        kinds = {_TYPES.get(type(each.value), "text") for each in every}
        spec: dict[str, Any] = {"type": kinds.pop() if len(kinds) == 1 else "text"}
        if any(each.attributes for each in every):
            spec = {"type": "record", "fields": _inferred(list(map(members_of, every)))}
        is_list = any(len({each.content for each in mentions}) > 1 for mentions in found)
        fields[label] = spec | {"type": f"list[{spec['type']}]"} if is_list else spec
    if rows := [[each._replace(row=None) for each in row] for group in groups for row in rows_of(group)]:
        fields[_LINE_ITEMS] = {"type": "list[record]", "fields": _inferred(rows)}
    return fields
