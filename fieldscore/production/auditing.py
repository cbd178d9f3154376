"""From a filled-in review sheet to a verdict on the policy, corrected predictions, and gold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from fieldscore.core.base.errors import InputError, errors_at, warn
from fieldscore.core.base.limits import MAX_LINE_ITEMS
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import counted, percent, show
from fieldscore.core.cases.case import Case, read_cases
from fieldscore.core.cases.gold import UNSPECIFIED, GoldLeaves, read_gold
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field, Scalar
from fieldscore.core.fields.shapes.reshaping import reshaped
from fieldscore.core.judging.judge import judge_leaf
from fieldscore.core.loading.open_gold import open_gold
from fieldscore.core.matching.rules import RULES, Rules
from fieldscore.core.matching.verdicts import CORRECT, CORRECT_NULL
from fieldscore.core.stats.acceptance import Promise, named_fields
from fieldscore.core.stats.checked import KINDS, NULL, VALUE
from fieldscore.core.stats.weak_fields import WeakField
from fieldscore.outputs import CHECKED_GOLD, CORRECTED, check_outputs
from fieldscore.production import routed
from fieldscore.production.audit_files import Finding, write_corrected, write_gold
from fieldscore.production.batch import File, as_list, as_policy, options_of_batch, repeatable, without_gold
from fieldscore.production.policy import Policy
from fieldscore.production.promise import ALL, Drawn, Estimate, Status, estimate
from fieldscore.production.review_marks import (
    Mark,
    check_answer_is_untouched,
    check_survived,
    read_corrections,
    read_marks,
)
from fieldscore.production.review_sheet import FAILED, RIGHT, SHOULD_BE_NULL, shown
from fieldscore.production.routed import RoutedCase, Slot
from fieldscore.production.sampling import Sample
from fieldscore.readers import open_files
from fieldscore.readers.originals import open_documents


@dataclass(frozen=True)
class Audit:
    """Whether accepted answers, or documents, are wrong no more often than the policy promised."""

    status: Status
    message: str
    unit: str
    max_error: float
    level: float
    error: float | None  # Estimated for all that was accepted,
    interval: tuple[float, float]
    value_error: float | None  # and for each kind on its own. Both are None for a kind of which none was accepted.
    value_interval: tuple[float, float] | None
    null_error: float | None
    null_interval: tuple[float, float] | None
    fields_over_target: list[WeakField]  # Any that is far over it breaks the promise.
    accepted: int  # These four count the unit.
    sampled: int
    checked: int
    wrong: int
    skipped: int  # Blank or unfinished, above the last row of the sample that is filled in.
    to_review: int  # These three count answers.
    reviewed: int
    corrected: int  # In the sample too.
    counted: int  # Lists whose line items were counted,
    left_out: int  # and the items that the model left out of them.

    def summary(self) -> dict[str, Any]:
        """Every attribute, JSON-native."""
        return {name: list(each) if isinstance(each, tuple) else each for name, each in asdict(self).items()}


def audit(
    predictions: File,
    cases: Any,
    policy: Policy | File,
    review: File | Iterable[File],
    *,
    out: File | None = None,
    gold: File | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    list_separator: str | None = None,
    id_column: str | None = None,
    encoding: str | Iterable[str] | None = None,
    documents: File | None = None,
) -> Audit:
    """Read a filled-in review sheet, and say whether the policy's promise held.

    Args:
        predictions: The file that `route` wrote.
        cases: Those that were routed, in the same order.
        policy: The one that they were routed by, or its file.
        review: The sheet, or several, as xlsx or CSV. A row that is blank or deleted is unchecked.
        out: Where to write the predictions, corrected.
        gold: Where to write the checked answers as cases, each with the chance that it had of being checked.
        date_order: How to read a correction such as 03/04/2024.
        decimal: How to read a correction such as 1.250.
        list_separator: What parts the items of a corrected list.
        id_column: As for `score`.
        encoding: As for `score`.
        documents: As for `score`.

    Raises:
        InputError: A row cannot be read, or the files are not of one batch. A broken promise is reported, not raised.
    """
    sheets, chosen, cases = as_list(review), as_policy(policy), repeatable(cases)
    check_outputs([(out, CORRECTED), (gold, CHECKED_GOLD)], [predictions, cases, policy, *sheets])
    options = options_of_batch(chosen, id_column=id_column, encoding=encoding)
    of_cells = options_of_batch(chosen, date_order=date_order, decimal=decimal, list_separator=list_separator)
    folder = open_documents(documents, options.encoding)

    def batch() -> Iterator[RoutedCase]:
        given = without_gold(open_files(None, cases, options.encoding)[1], chosen, options)
        opened = open_gold(given, chosen.schema, options)
        read = read_cases(opened.records, opened.schema, options, needs_gold=False)
        return routed.read_routed(predictions, map(folder, read) if folder else read, chosen)

    tally = _Tally(read_marks(sheets, encoding), chosen.unit)
    for each in batch():
        tally.add(each)
    findings = tally.findings(options, of_cells)
    found = _verdict(tally, findings, chosen)
    if out:
        write_corrected(out, batch(), findings)
    if gold and not findings:
        warn(f"{gold} was not written, since no row is filled in.")
    elif gold:
        write_gold(gold, batch(), findings)
    return found


class _Tally:
    """What one pass over the batch finds. It keeps only the marked answers and the sample."""

    def __init__(self, rows: dict[str, Mark], unit: str) -> None:
        self._rows, self._unit = rows, unit
        self.marks = {key: mark for key, mark in rows.items() if not mark.is_blank}
        self.to_review = self.reviewed = 0
        self.sample: Sample[Drawn] = Sample(unit, 0, 0)
        self.marked: dict[str, tuple[Case, Slot, bool]] = {}
        self._asked: Counter[tuple[bool, str]] = Counter()
        self._filled: Counter[tuple[bool, str]] = Counter()
        self._is_first = True

    def add(self, each: RoutedCase) -> None:
        case = each.case
        if self._is_first:
            self.sample = Sample(self._unit, each.sample, each.seed, is_stratified=each.version > 1)
            self._is_first = False
        for slot in (*each.slots, *routed.item_counts(case.schema.root, each.prediction)):
            if (key := routed.row_key(case.id, slot)) in self._rows:
                check_answer_is_untouched(FAILED if each.has_failed else shown(slot.entry["value"]), self._rows[key])
            if is_marked := key in self.marks:
                self.marked[key] = case, slot, each.has_failed
            if not slot.entry["accept"]:
                self.to_review += 1
                self.reviewed += is_marked
                self._asked[each.has_failed, slot.field.path] += 1
                self._filled[each.has_failed, slot.field.path] += is_marked

        def drawn(slots: list[Slot]) -> Drawn:
            return Drawn(case, {routed.row_key(case.id, slot): slot for slot in slots})

        self.sample.add(case, each.prediction, each.slots, drawn)

    def _chances(self) -> dict[str, float]:
        """The chance of being put in the sheet, times that of then being filled in."""
        chances: dict[str, float] = {}
        for stratum in self.sample.strata().values():
            paths = {key: slot.field.path for drawn in stratum.drawn for key, slot in drawn.slots.items()}
            asked, filled = Counter(paths.values()), Counter(path for key, path in paths.items() if key in self.marks)
            drawn = len(stratum.drawn) / max(stratum.population, 1)
            chances |= {key: drawn * filled[path] / asked[path] for key, path in paths.items()}
        for key, (_, slot, has_failed) in self.marked.items():
            if not slot.entry["accept"]:
                chances[key] = self._filled[has_failed, slot.field.path] / self._asked[has_failed, slot.field.path]
        return chances

    def findings(self, options: Options, of_cells: Options) -> dict[str, Finding]:
        chances = self._chances()
        if strays := [mark for key, mark in self.marks.items() if key not in chances]:
            raise InputError(
                f"{strays[0].place}: this row is not of this batch ({counted(len(strays), 'such row')}). "
                "Give the routed file that was written with the sheet."
            )
        marked = [(slot.field, self.marks[key]) for key, (_, slot, _) in self.marked.items()]
        findings, corrections = {}, read_corrections(marked, of_cells)
        for (key, (case, slot, _)), correction in zip(self.marked.items(), corrections, strict=True):
            check_survived(self.marks[key], slot.field, correction, case.state)
        for (key, (case, slot, has_failed)), correction in zip(self.marked.items(), corrections, strict=True):
            mark, answer = self.marks[key], slot.entry["value"]
            with errors_at(mark.place):
                value, is_right = _settle(case, slot.field, answer, mark, correction, has_failed, options)
                if slot.values_in_an_item and (value or 0) not in range(MAX_LINE_ITEMS + 1):
                    raise InputError(f"{show(value)} is no count. Type how many items the document has in this list.")
            findings[key] = Finding(value, is_right, chances[key])
        return findings


def _settle(
    case: Case, field: Field, answer: Any, mark: Mark, correction: Any, has_failed: bool, options: Options
) -> tuple[Any, bool]:
    """The right value, and whether the answer counts as the same by the policy's rules."""
    if mark.verdict == RIGHT and has_failed:
        raise InputError(f'this document failed, so no answer is right. Type the value, or choose "{SHOULD_BE_NULL}".')
    rules = RULES[options.rules] if options.rules else case.rules
    value = answer if mark.verdict == RIGHT and mark.correction is None else correction
    read = _as_read(field, field.scalar, value, rules) if mark.correction is None and field.scalar else value
    alone = RecordField("", "", {"": field})
    try:
        gold = read_gold(alone, {"": reshaped(field, read)}, GoldLeaves([], []), UNSPECIFIED).values[0]
    except InputError:
        if mark.correction is not None:
            raise
        raise field.error(
            f"is marked right, but {show(answer)} is not {field.expected}. Type it as a correction."
        ) from None
    if field.record:  # An answer that has items has a row for each, so this one is null or malformed.
        is_right = gold is None and answer is None
    else:
        is_right = judge_leaf(field, gold, answer, rules).outcome in (CORRECT, CORRECT_NULL)
    if mark.verdict == RIGHT and not is_right:
        raise InputError("this is marked right, but has a correction that differs. Keep one of the two.")
    if mark.verdict not in (None, RIGHT, SHOULD_BE_NULL) and is_right and not has_failed:
        warn(f"{mark.place}: this is marked wrong, but the policy's rules take the correction for the same value.")
    return read, is_right and not has_failed


def _as_read(field: Field, scalar: Scalar, answer: Any, rules: Rules) -> Any:
    """The value that an answer is taken for, where only the matching options make it one, as with a choice's alias."""

    def read(item: Any) -> Any:
        return item if item is None or scalar.read(item) is not None else scalar.read_answer(item, rules) or item

    return list(map(read, answer)) if field.item and isinstance(answer, list) else read(answer)


def _verdict(tally: _Tally, findings: dict[str, Finding], policy: Policy) -> Audit:
    strata = tally.sample.strata()
    found = estimate(strata, findings, policy)
    counts = {key: slot for key, (_, slot, _) in tally.marked.items() if slot.values_in_an_item}
    left_out = sum(findings[key].left_out(slot) for key, slot in counts.items())
    notes = [_conclusion(found, policy), *_gaps(found)]
    if left_out:
        notes.append(
            f"That counts as mistakes the {counted(left_out, 'line item')} that the model left out of "
            f"{counted(len(counts), 'counted list')}. The corrected predictions still lack them."
        )
    values, nulls = found.rates.get(VALUE), found.rates.get(NULL)
    return Audit(
        status=found.status(policy.max_error),
        message=" ".join(notes),
        unit=policy.unit,
        max_error=policy.max_error,
        level=policy.level,
        error=found.rates[ALL].error,
        interval=found.rates[ALL].interval,
        value_error=values.error if values else None,
        value_interval=values.interval if values else None,
        null_error=nulls.error if nulls else None,
        null_interval=nulls.interval if nulls else None,
        fields_over_target=found.weak,
        accepted=sum(strata[kind].population for kind in KINDS),
        sampled=found.sampled,
        checked=found.checked,
        wrong=found.wrong,
        skipped=found.skipped,
        to_review=tally.to_review,
        reviewed=tally.reviewed,
        corrected=sum(not each.is_right for key, each in findings.items() if key not in counts),
        counted=len(counts),
        left_out=left_out,
    )


def _gaps(found: Estimate) -> Iterator[str]:
    if found.rates[ALL].error is None:
        return
    if found.weak:
        yield f"Far over the target: {named_fields(found.weak)}."
    if found.skipped:
        yield (
            f"The sample has {found.skipped:,} skipped or unfinished, which the estimate takes for right and the "
            f'interval allows to be wrong. Fill in every row from the top down, with "{RIGHT}" where it is.'
        )
    if found.lacks_counts:
        yield "No row that ends in (count) is filled in, so any number of line items may have been left out."


def _conclusion(found: Estimate, policy: Policy) -> str:
    noun, promise = (
        "answer" if policy.unit == "field" else "document",
        Promise(policy.max_error, policy.level, policy.unit),
    )
    if found.rates[ALL].error is None:
        return f"Too few to tell: no accepted {noun} has been checked."
    rates = " and ".join(
        f"{percent(rate.error)} of accepted {promise.noun(kind)} ({policy.level * 100:g}% interval "
        f"{percent(rate.interval[0])} to {percent(rate.interval[1])})"
        if rate.error is not None
        else f"an unknown share of accepted {promise.noun(kind)}"
        for kind, rate in found.rates.items()
        if kind != ALL
    )
    figures = f"an estimated {rates} are wrong, against a promise of at most {policy.max_error * 100:g}%."
    return {
        "held": f"The promise held: {figures}",
        "broken": f"The promise is broken: {figures} Review the accepted {noun}s too, and calibrate again.",
        "too few to tell": f"Too few to tell: {figures} Check more of the sample, or route with a larger --sample.",
    }[found.status(policy.max_error)]
