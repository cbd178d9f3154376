"""The routed file: ordinary predictions, in which each answer says whether it is accepted."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fieldscore.core.answers.predictions import Prediction
from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.answers.table import Answers, answer_rows
from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import listed, show
from fieldscore.core.inputs.open_gold import open_gold
from fieldscore.core.labels.case import Case, read_cases
from fieldscore.documents import open_batch
from fieldscore.production.batch import File, repeatable, without_gold
from fieldscore.production.policy import Policy
from fieldscore.production.routed_case import PROMISE, VERSION, RoutedCase
from fieldscore.readers import is_file, jsonl, open_files
from fieldscore.readers.source import Source

_OTHER_DOCUMENTS = "the documents are not those that were routed"


def as_line(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def open_routed(
    path: File, cases: Any, policy: Policy, options: Options, documents: File | None, besides: list[Any]
) -> Callable[[], Iterator[RoutedCase]]:
    """A function that reads the batch from its start. `besides` are files that may lie among the documents."""
    cases, folder = open_batch(repeatable(cases), documents, options, [path, *besides])

    def batch() -> Iterator[RoutedCase]:
        references = without_gold(open_files(None, cases, options.encoding)[1], policy.schema, options)
        opened = open_gold(references, policy.schema, options, needs_gold=False)
        read = read_cases(opened.records, opened.schema, options, needs_gold=False)
        return _read_routed(path, map(folder, read) if folder else read, policy)

    return batch


def _read_routed(path: File, cases: Iterable[Case], policy: Policy) -> Iterator[RoutedCase]:
    if not is_file(path):
        raise InputError(f"The routed predictions must be the file that route wrote, but are {show(path)}.")
    reader = AnswerReader(Options(), follows_from=False)  # The file holds the answers as they were read.
    cases, waiting = iter(cases), dict[str, Case]()  # A service's log is in the order in which documents came.
    for place, record in jsonl.read(Source.of(path)):
        with errors_at(place):
            _check_stamp(record, policy)
            id = str(record.get("id"))
            while id not in waiting and (case := next(cases, None)):
                waiting[case.id] = case
            if id not in waiting:
                raise InputError(f"{_OTHER_DOCUMENTS}: none has the id {show(id)}, or it is routed twice.")
            found = _read(waiting.pop(id), record, reader)
        yield found
    if left := [*waiting, *(case.id for case in cases)]:
        raise InputError(f"{_OTHER_DOCUMENTS}: this has nothing for {listed(left)}.", at=path)


def _read(case: Case, record: dict[str, Any], reader: AnswerReader) -> RoutedCase:
    if "error" in record:
        return RoutedCase.failed(case, str(record["error"]), record["routed"])
    given = record.get("prediction")
    if isinstance(given, dict) and isinstance(answers := reader.read(case.schema, Prediction(case.id, given)), Answers):
        rows = {row.address: row for row in answer_rows(case.schema.root, answers)}
        if all("accept" in (row.answer.details or {}) for row in rows.values() if row.is_scored):
            return RoutedCase(case, answers, rows, None, record["routed"])
    raise InputError("this does not fit the document's fields. Give the file as route wrote it.")


def _check_stamp(record: Any, policy: Policy) -> None:
    if not isinstance(record, dict) or not isinstance(stamp := record.get("routed"), dict):
        raise InputError("these predictions were not routed. Give the file that route wrote with --out.")
    if stamp.get("version") not in (1, VERSION):
        raise InputError(f"this routed file has version {show(stamp.get('version'))}. Upgrade typed-extraction.")
    if type(stamp.get("sample")) is not int or type(stamp.get("seed")) is not int:
        raise InputError("this does not say how its sample was drawn. Give the file as route wrote it.")
    if any(stamp.get(name) != getattr(policy, name) for name in PROMISE):
        raise InputError(
            "this was routed with another promise than the policy's. Give the policy that it was routed by."
        )
