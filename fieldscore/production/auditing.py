"""From a person's review to a verdict on the policy, corrected predictions, and gold."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from fieldscore.core.base.declarations import takes_options
from fieldscore.core.base.errors import warn
from fieldscore.core.base.wording import counted, percent
from fieldscore.core.stats.acceptance import Promise, named_fields
from fieldscore.core.stats.checked import KINDS, NULL, VALUE
from fieldscore.core.stats.weak_fields import WeakField
from fieldscore.outputs import CHECKED_GOLD, CORRECTED, check_outputs
from fieldscore.production.audit_files import Finding, write_corrected, write_gold
from fieldscore.production.batch import (
    CORRECTION_OPTIONS,
    FILE_OPTIONS,
    File,
    as_list,
    as_policy,
    options_of_batch,
)
from fieldscore.production.policy import Policy
from fieldscore.production.promise import ALL, Estimate, Status, estimate
from fieldscore.production.review.findings import Tally
from fieldscore.production.review.marks import read_marks
from fieldscore.production.review.saved import read_saved
from fieldscore.production.routed import open_routed
from fieldscore.production.routed_case import COUNT_FIELD, is_accepted
from fieldscore.readers import is_database, is_file
from fieldscore.readers.source import Source


@dataclass(frozen=True)
class Audit:
    """Whether accepted answers, or documents, are wrong no more often than the policy promised."""

    status: Status
    message: str
    unit: str
    max_error: float | None
    level: float
    documents: int  # In the batch.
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


@takes_options(CORRECTION_OPTIONS + FILE_OPTIONS)
def audit(
    predictions: File,
    cases: Any,
    policy: Policy | File,
    review: File | Iterable[File],
    *,
    out: File | None = None,
    gold: File | None = None,
    documents: File | None = None,
    **given: Any,
) -> Audit:
    """Read a person's review, and say whether the policy's promise held.

    `date_order`, `decimal` and `list_separator` say how to read the corrections.

    Args:
        predictions: The file that `route` wrote.
        cases: Those that were routed.
        policy: The one that they were routed by, or its file.
        review: The file that `review` saved, or the sheet as xlsx or CSV, or several. A blank row is unchecked.
        out: Where to write the predictions, corrected.
        gold: Where to write the checked answers as cases, each with the chance that it had of being checked.
        documents: As for `score`.
        {options}

    Raises:
        InputError: A row cannot be read, or the files are not of one batch. A broken promise is reported, not raised.
    """
    files, chosen = as_list(review), as_policy(policy)
    check_outputs([(out, CORRECTED), (gold, CHECKED_GOLD)], [predictions, cases, policy, *files])
    options, of_cells = (options_of_batch(chosen, offered, given) for offered in (FILE_OPTIONS, CORRECTION_OPTIONS))
    batch = open_routed(predictions, cases, chosen, options, documents, [policy, *files, out, gold])
    saved = [each for each in files if is_file(each) and is_database(Source.of(each))]
    marks = read_marks([each for each in files if each not in saved], options.encoding)
    tally = Tally(marks, read_saved(saved, batch, chosen), batch())
    findings = tally.findings(options, of_cells)
    found = _verdict(tally, findings, chosen)
    if out:
        write_corrected(out, batch(), findings)
    if gold and not findings:
        warn(f"{gold} was not written, since nothing has been checked.")
    elif gold:
        write_gold(gold, batch(), findings, tally.skipped)
    return found


def _verdict(tally: Tally, findings: dict[str, Finding], policy: Policy) -> Audit:
    strata = tally.strata
    found = estimate(strata, findings, policy)
    counts = {key: row for key, (_, row) in tally.marked.items() if row.field is COUNT_FIELD}
    left_out = sum(findings[key].left_out(row) for key, row in counts.items())
    notes = [conclusion(found, policy)]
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
        documents=tally.documents,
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
        reviewed=sum(not is_accepted(row) for _, row in tally.marked.values()),
        corrected=sum(not each.is_right for key, each in findings.items() if key not in counts),
        counted=len(counts),
        left_out=left_out,
    )


def conclusion(found: Estimate, policy: Policy) -> str:
    return " ".join([_outcome(found, policy), *_gaps(found)])


def _gaps(found: Estimate) -> Iterator[str]:
    if found.rates[ALL].error is None:
        return
    if found.weak:
        yield f"Far over the target: {named_fields(found.weak)}."
    if found.skipped:
        yield (
            f"The sample has {found.skipped:,} skipped or unfinished, which the estimate takes for right and the "
            "interval allows to be wrong. Check every one from the top down, and mark the right ones too."
        )
    if found.lacks_counts:
        yield "Nothing that ends in (count) is checked, so any number of line items may have been left out."


def _outcome(found: Estimate, policy: Policy) -> str:
    noun, promise = (
        "answer" if policy.unit == "field" else "document",
        Promise(policy.max_error or 1, policy.level, policy.unit),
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
    if policy.max_error is None:
        return f"An estimated {rates} are wrong. The policy makes no promise."
    figures = f"an estimated {rates} are wrong, against a promise of at most {policy.max_error * 100:g}%."
    return {
        "held": f"The promise held: {figures}",
        "broken": f"The promise is broken: {figures} Review the accepted {noun}s too, and calibrate again.",
        "too few to tell": f"Too few to tell: {figures} Check more of the sample, or draw a larger one with --sample.",
    }[found.status(policy.max_error)]
