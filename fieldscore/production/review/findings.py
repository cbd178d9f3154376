"""What a person's marks say of a routed batch, and the chance that each answer had of being checked."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

from fieldscore.core.answers.table import AnswerRow
from fieldscore.core.base.errors import InputError, errors_at, warn
from fieldscore.core.base.limits import MAX_LINE_ITEMS
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import counted, show
from fieldscore.core.judging.judge import judge_leaf
from fieldscore.core.labels.gold_reader import read_label
from fieldscore.core.matching.rules import Rules, named_rules
from fieldscore.core.matching.verdicts import CORRECT, CORRECT_NULL
from fieldscore.production.audit_files import Finding
from fieldscore.production.promise import Drawn
from fieldscore.production.review.marks import (
    Mark,
    check_answer_is_untouched,
    check_survived,
    read_corrections,
)
from fieldscore.production.review.saved import Saved
from fieldscore.production.review.sheet import FAILED, RIGHT, SHOULD_BE_NULL, shown
from fieldscore.production.routed_case import COUNT_FIELD, RoutedCase, is_accepted
from fieldscore.production.sampling import Sample, kind_of
from fieldscore.report.plain import json_native


class Tally:
    """What one pass over the batch finds. It keeps only the marked answers and the sample."""

    def __init__(self, rows: dict[str, Mark], saved: Saved, batch: Iterable[RoutedCase]) -> None:
        self.marks = {key: mark for key, mark in rows.items() if not mark.is_blank}
        self._labels = saved.labels
        self.marked: dict[str, tuple[RoutedCase, AnswerRow]] = {}
        self._to_review: dict[bool, list[tuple[str, str]]] = {False: [], True: []}  # By whether the case failed.
        self.documents = 0
        sample: Sample[Drawn] | None = None
        for routed in batch:
            self.documents += 1
            sample = sample or Sample(routed.stamp | {"sample": max(routed.stamp["sample"], saved.sample)})
            self._add(routed, rows)
            sample.add(routed, partial(Drawn.of, routed))
        self.strata = (sample or Sample({"unit": "field", "sample": 0, "seed": 0, "version": 1})).strata()
        self._chances: dict[str, float] = {}
        self._skipped: dict[str, float] = {}
        self._unseen: set[str | bool] = set()  # The parts of the sheet in which nothing is filled in.
        for has_failed, asked in self._to_review.items():
            self._weigh(has_failed, [[each] for each in asked], len(asked))
        for name, stratum in self.strata.items():
            groups = [[(key, row.field.path) for key, row in each.answers.items()] for each in stratum.drawn]
            self._weigh(name, groups, stratum.population)

    def _add(self, routed: RoutedCase, rows: dict[str, Mark]) -> None:
        for row in (*routed.scored, *routed.counts):
            if (key := routed.key(row)) in rows:
                check_answer_is_untouched(FAILED if routed.has_failed else shown(row.answer.value), rows[key])
            if key in self.marks or key in self._labels:
                self.marked[key] = routed, row
            if not is_accepted(row):
                self._to_review[routed.has_failed].append((key, row.field.path))

    def _weigh(self, part: str | bool, asked: list[list[tuple[str, str]]], population: int) -> None:
        """Work out the chances of one part of the sheet. `asked` has the keys and fields of each entry, in order.

        A person got as far as the last entry with a mark. Blank rows before it are made up for by the others of their
        field, since people filter a sheet by field (weighting classes: Little and Rubin, 2002, section 3.3).
        """
        reached = max(
            (at + 1 for at, rows in enumerate(asked) if any(key in self.marked for key, _ in rows)), default=0
        )
        if not reached:
            self._unseen.add(part)
        rows = [row for entry in asked[:reached] for row in entry]
        seen, filled = Counter(path for _, path in rows), Counter(path for key, path in rows if key in self.marked)
        for key, path in rows:
            if key in self.marked:
                self._chances[key] = reached / population * filled[path] / seen[path]
            else:
                self._skipped[key] = reached / population

    @property
    def to_review(self) -> int:
        return sum(map(len, self._to_review.values()))

    def skipped(self, routed: RoutedCase, row: AnswerRow) -> float | None:
        """For an answer that was passed over, its chance of being asked. It is 0 if nothing like it was checked."""
        together = routed.scored if routed.stamp["unit"] == "document" else [row]
        part = kind_of(together) if is_accepted(row) else routed.has_failed
        return 0.0 if part in self._unseen else self._skipped.get(routed.key(row))

    def findings(self, options: Options, of_cells: Options) -> dict[str, Finding]:
        if strays := [mark for key, mark in self.marks.items() if key not in self._chances]:
            raise InputError(
                f"this row is not of this batch ({counted(len(strays), 'such row')}). "
                "Give the routed file that was written with the sheet.",
                at=strays[0].place,
            )
        in_sheet = {key: each for key, each in self.marked.items() if key in self.marks}
        corrections = read_corrections([(row.field, self.marks[key]) for key, (_, row) in in_sheet.items()], of_cells)
        findings, places = {}, {key: mark.place for key, mark in self.marks.items()}
        for (key, (routed, row)), correction in zip(in_sheet.items(), corrections, strict=True):
            check_survived(mark := self.marks[key], row.field, correction, routed.case.state)
            with errors_at(mark.place):
                value, right = _settle(routed, row, mark, correction, options)
                if row.field is COUNT_FIELD and (value or 0) not in range(MAX_LINE_ITEMS + 1):
                    raise InputError(f"{show(value)} is no count. Type how many items the document has in this list.")
            findings[key] = Finding(value, right, self._chances[key])
        for key, labels in self._labels.items():
            for place, value in labels:
                with errors_at(place):
                    found = Finding(*_of_label(*self.marked[key], value, options), self._chances[key])
                    first, at = findings.setdefault(key, found), places.setdefault(key, place)
                    if not (first.is_right and found.is_right) and json_native(first.value) != found.value:
                        raise InputError(f"the same answer is marked otherwise at {at}. Make the two agree.")
        return findings


def is_right(routed: RoutedCase, row: AnswerRow, value: Any, options: Options) -> bool:
    """Whether the answer counts as the same as a person's value, by the policy's rules."""
    field, answer, gold = row.field, row.answer.value, read_label(row.field, value)
    if routed.has_failed:
        return False
    if field.record:  # An answer that has items has a row for each, so this one is null or malformed.
        return gold is None and answer is None
    return judge_leaf(field, gold, answer, _rules(routed, options)).outcome in (CORRECT, CORRECT_NULL)


def _rules(routed: RoutedCase, options: Options) -> Rules:
    return named_rules(options.rules) or routed.case.rules


def _of_label(routed: RoutedCase, row: AnswerRow, label: Any, options: Options) -> tuple[Any, bool]:
    """The value that a person gave on the page, and whether the answer is right. Of several, one is kept."""
    right = is_right(routed, row, label, options)
    value, several = (label, None) if row.field.record else row.field.unwrap(label)
    return row.field.as_gold(row.answer.value, _rules(routed, options)) if several and right else value, right


def _settle(routed: RoutedCase, row: AnswerRow, mark: Mark, correction: Any, options: Options) -> tuple[Any, bool]:
    """The value that a row of the sheet gives, and whether the answer is right."""
    field, answer = row.field, row.answer.value
    if mark.verdict == RIGHT and routed.has_failed:
        raise InputError(f'this document failed, so no answer is right. Type the value, or choose "{SHOULD_BE_NULL}".')
    is_confirmed = mark.verdict == RIGHT and mark.correction is None
    value = field.as_gold(answer, _rules(routed, options)) if is_confirmed else correction
    try:
        right = is_right(routed, row, value, options)
    except InputError:
        if not is_confirmed:
            raise
        raise field.error(
            f"is marked right, but {show(answer)} is not {field.expected}. Type it as a correction."
        ) from None
    if mark.verdict == RIGHT and not right:
        raise InputError("this is marked right, but has a correction that differs. Keep one of the two.")
    if mark.verdict not in (None, RIGHT, SHOULD_BE_NULL) and right:
        warn("this is marked wrong, but the policy's rules take the correction for the same value.", at=mark.place)
    return value, right
