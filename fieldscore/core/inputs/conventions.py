"""Stopping where a number or date has two readings, and the gold is written the other way than it was read.

The gold never changes how an answer is read. It only shows that the user must give `decimal` or `date_order`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..answers.predictions import Prediction
from ..answers.reader import AnswerReader
from ..answers.table import Items
from ..base.errors import GOLD, Advice, InputError
from ..base.failures import Failure
from ..base.options import Options
from ..base.wording import show
from ..fields.containers import RecordField
from ..fields.field import SCALARS, Field, Readings, Scalar, settled
from ..labels.case import Case
from ..labels.gold import GoldLeaves, accepted
from ..matching.rules import BENCHMARK
from ..replies.services.found import ServiceFields

Convention = tuple[str, str]  # An option and its value, such as ("decimal", ",").


def slot_for(option: str, value: str) -> str:
    """A convention as the template of an `Advice` names it."""
    return f"{{{option}:{value if value.isalpha() else show(value)}}}"


class GoldConventions:
    """How a run's gold writes numbers and dates, where no option says."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._shown: dict[Convention, str] = {}  # Those that answers are not read by, each with a text of the gold.
        self._columns: dict[str, tuple[Convention, str, set[Any]]] = {}  # By path, with a text and all values.
        self._doubts: dict[Convention, InputError] = {}  # Where `read_as` would match other texts under one.

    def see_column(self, field: Field, texts: Mapping[str, Readings]) -> None:
        """Note the texts of one column of a sheet of gold."""
        if not field.scalar or not (option := self._open_option(field.scalar)):
            return
        for text, readings in texts.items():
            if len(readings) == 1:
                [way] = readings
                self._see(field.scalar, text, readings)
                if field.path not in self._columns:
                    self._columns[field.path] = (option, way), text, {each.get(way) for each in texts.values()}

    def check_cell(self, field: Field, place: str, text: str, readings: Readings, value: Any) -> None:
        """Refuse a predicted cell that its column reads as `value`, if the gold's convention makes it a gold value."""
        if field.path in self._columns:
            convention, example, golds = self._columns[field.path]
            if (other := readings.get(convention[1], value)) != value and other in golds:
                problem = f"field {show(field.path)} has {show(text)}, which its column makes {value}"
                remedy = " If the two files really differ, type this one's cells as numbers and dates in a workbook."
                raise InputError(problem, _question(example, convention), remedy, at=place)

    def watching(self, run: Iterable[tuple[Case, Prediction]]) -> Iterator[tuple[Case, Prediction]]:
        """The run as it is, unless an answer would be read or matched otherwise under the gold's conventions."""
        usual = AnswerReader(self._options)
        others = {each: AnswerReader(self._under(each)) for each in self._shown}
        for case, prediction in run:
            if others and (self._options.coerce or isinstance(prediction.answers, ServiceFields)):
                for convention, other in others.items():
                    self._check_answers(
                        case, convention, *(each.read(case.schema, prediction) for each in (usual, other))
                    )
            # The benchmark's cases are scored with no options.
            if case.schema.has_matching_options and case.rules is not BENCHMARK and _reads_as(case.schema.root):
                self._check_read_as(case, usual.read(case.schema, prediction))
            yield case, prediction

    def _under(self, convention: Convention) -> Options:
        changed: dict[str, Any] = dict([convention])
        return replace(self._options, **changed)

    def _open_option(self, kind: Scalar) -> str | None:
        return kind.convention if kind.convention and getattr(self._options, kind.convention) is None else None

    def _see(self, kind: Scalar, text: str, readings: Readings) -> None:
        assumed = kind.assumed_convention(self._options)
        if assumed not in readings and len(set(readings.values())) == len(readings):
            for way in readings:
                self._shown.setdefault((str(kind.convention), way), text)

    def _check_answers(self, case: Case, convention: Convention, usual: Any, other: Any) -> None:
        for (field, ours), (_, theirs) in zip(
            *(_values(case.schema.root, each) for each in (usual, other)), strict=True
        ):
            if repr(ours) != repr(theirs):
                problem = f"the answer to field {show(field.path)} is {show(ours)} or {show(theirs)}"
                raise InputError(problem, _question(self._shown[convention], convention), at=case.place, about=GOLD)

    def _check_read_as(self, case: Case, answers: Any) -> None:
        """Raise if the gold's convention would change what `read_as` matches. The evidence may be in other cases."""
        golds, answered = (_texts(case.schema.root, side) for side in (case.gold, answers))
        for field, texts in golds.items():
            for kind in filter(self._open_option, (SCALARS[name]("") for name in _kinds(field))):
                self._see_texts(kind, (texts, answered.get(field, [])), field.path, case.place)
        for convention in filter(self._shown.__contains__, self._doubts):
            raise InputError(self._doubts[convention], _question(self._shown[convention], convention))

    def _see_texts(self, kind: Scalar, sides: tuple[list[str], list[str]], path: str, place: str) -> None:
        readings = {text: kind.parse(text, self._options) for side in sides for text in side}
        for text in sides[0]:
            self._see(kind, text, readings[text])
        if text := next((text for text, each in readings.items() if len(set(each.values())) > 1), ""):
            usual = _shared(sides, readings, kind.assumed_convention(self._options))
            for way in readings[text]:
                if _shared(sides, readings, way) != usual:
                    doubt = InputError(f"field {show(path)} has {show(text)}, with two readings", at=place, about=GOLD)
                    self._doubts.setdefault((str(kind.convention), way), doubt)


def _question(example: str, convention: Convention) -> Advice:
    remedy = f"Say how gold and answers are written, as with {slot_for(*convention)}."
    return Advice(", and the gold writes {}. " + remedy, show(example))


def _shared(sides: tuple[list[str], list[str]], readings: Mapping[str, Readings], way: str | None) -> int:
    """How many golds and answers have the same value under a convention."""
    values = {text: settled(each, way) for text, each in readings.items()}
    golds, answers = (Counter(text if values[text] is None else values[text] for text in side) for side in sides)
    return (golds & answers).total()


def _kinds(field: Field) -> list[str]:
    return field.scalar.options.get("read_as", []) if field.scalar else []


def _reads_as(record: RecordField) -> bool:
    return any(_kinds(field) for _, field in record.every_field())


def _values(record: RecordField, given: Any) -> Iterator[tuple[Field, Any]]:
    """Each leaf with its gold or its answer, in line items too. A failed case has none."""
    for leaf, value in () if isinstance(given, Failure) else zip(record.leaves, given.values, strict=True):
        if not leaf.record:
            yield leaf, value
        elif isinstance(value, Items) or (isinstance(given, GoldLeaves) and isinstance(value, list)):
            for item in value.records if isinstance(value, Items) else value:
                yield from _values(leaf.record, item)


def _texts(record: RecordField, given: Any) -> dict[Field, list[str]]:
    """The texts of each field that has `read_as`."""
    texts: dict[Field, list[str]] = {}
    for leaf, value in _values(record, given):
        for each in accepted(value) if _kinds(leaf) else ():
            texts.setdefault(leaf, []).extend(
                text for text in (each if isinstance(each, list) else [each]) if isinstance(text, str)
            )
    return texts
