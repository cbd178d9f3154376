"""What an audit writes: the predictions corrected, and the checked answers as gold."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fieldscore.core.answers.table import Answer, AnswerRow
from fieldscore.core.grounding.document import Document
from fieldscore.core.labels import sampled
from fieldscore.core.matching.rules import STRICT
from fieldscore.files import replacing
from fieldscore.production.batch import File
from fieldscore.production.routed import as_line
from fieldscore.production.routed_case import RoutedCase, as_entry
from fieldscore.report.plain import json_native

VERSION = 1  # Of corrected predictions.
Skipped = Callable[[RoutedCase, AnswerRow], float | None]  # The chance of being asked, for one that was skipped.


class Finding(NamedTuple):
    """What a person found of one answer."""

    value: Any
    is_right: bool
    chance: float  # That the answer had of being checked.

    def left_out(self, count: AnswerRow) -> int:
        """For a list's count, how many more items the document has than the model gave."""
        return max(0, int(self.value or 0) - count.answer.value)


def write_corrected(path: File, batch: Iterable[RoutedCase], findings: dict[str, Finding]) -> None:
    _write(path, (_corrected(each, findings) for each in batch))


def write_gold(path: File, batch: Iterable[RoutedCase], findings: dict[str, Finding], skipped: Skipped) -> None:
    """Documents with nothing checked are there too, so that the batch's predictions join the cases."""
    _write(path, (_as_case(each, findings, skipped) for each in batch))


def _write(path: File, records: Iterator[dict[str, Any]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(map(as_line, records))


def _corrected(routed: RoutedCase, findings: dict[str, Finding]) -> dict[str, Any]:
    def entry(row: AnswerRow) -> dict[str, Any]:
        if (found := findings.get(routed.key(row))) is None:
            return as_entry(row.answer)
        details = (row.answer.details or {}) if found.is_right else {}
        review = {"accept": True, "review": "right" if found.is_right else "corrected"}
        return as_entry(Answer(json_native(found.value), 1.0, None, details | review))

    is_unanswered = routed.has_failed and not any(routed.key(row) in findings for row in routed.scored)
    outcome = {"error": routed.error} if is_unanswered else {"prediction": routed.in_shape(entry)}
    return {"id": routed.case.id, "corrected": {"version": VERSION}, **outcome}


def _as_case(routed: RoutedCase, findings: dict[str, Finding], skipped: Skipped) -> dict[str, Any]:
    case = routed.case
    found = {row.address: each for row in (*routed.scored, *routed.counts) if (each := findings.get(routed.key(row)))}
    checked: dict[str, Any] = {str(address): each.chance for address, each in found.items()}
    for count in routed.counts:
        if each := found.get(count.address):
            items, values = each.left_out(count), (count.answer.details or {})["values"]
            checked[str(count.address)] = {
                "chance": each.chance,
                "items_left_out": items,
                "values_left_out": round(items * values),
            }
    unchecked = ((row, skipped(routed, row)) for row in routed.scored if row.address not in found)

    def label(row: AnswerRow) -> Any:
        return {"value": json_native(found[row.address].value)} if row.address in found else sampled.NOT_CHECKED

    return {
        "id": case.id,
        "audited": {"version": sampled.VERSION},
        "family": case.family,
        # The form of a case's own schema chooses its rules.
        "fields": case.schema.to_json_schema() if case.rules is STRICT else case.schema.to_dict(),
        "gold": routed.in_shape(label),
        "checked": checked,
        "skipped": {str(row.address): chance for row, chance in unchecked if chance is not None},
        "answered": routed.in_shape(lambda row: {"value": row.answer.value}) if case.schema.root.has_line_items else {},
        "tags": json_native(case.tags),
        "state": json_native(Document.to_store(case.state)),
    }
