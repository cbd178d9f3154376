"""`at`: answers that are nested inside each prediction."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..answers.predictions import Prediction, PredictionRecord
from ..base.errors import Advice, InputError, warn
from ..base.keyed import ROWS, Keyed
from ..base.located import Located
from ..base.paths import ABSENT, follow, opened, steps_of
from ..base.wording import listed, show
from ..fields.containers import RecordField
from ..labels.case import Case
from ..replies.reply_json import find_object

_LOOKED_AT = 5  # Predictions, and levels of each, in search of a path to suggest.


def taken_at(path: str, records: Located) -> Located:
    """The predictions with the value at `path` as their answers, and their other keys kept beside it."""
    steps = steps_of(path)

    def rows() -> Iterator[tuple[str, Any]]:
        is_found, keys = False, None
        for place, given in records:
            record = opened(given.record if isinstance(given, Keyed) else given)
            outer = record if isinstance(record, dict) else {}
            route, answers = [path], outer.get(path, ABSENT)
            if answers is ABSENT:
                route, answers = steps, follow(record, steps)
            if answers is ABSENT:
                answers = _in_reply(outer.get("prediction", record), steps)
            wrapper = PredictionRecord(_without(outer, route), prediction=answers)
            if "custom_id" in wrapper:
                wrapper["id"] = wrapper.pop("custom_id")
            if answers is ABSENT:
                wrapper.update(prediction=None, error=outer.get("error") or f"it has nothing at {show(path)}")
                keys = keys or (list(outer) if not outer.get("error") else None)
            else:
                is_found = True
            yield place, Keyed(given.id, wrapper) if isinstance(given, Keyed) else wrapper
        if keys and not is_found:
            problem = f"no prediction has anything at {show(path)}. The first has {listed(keys)}. "
            raise InputError(problem, Advice("Correct {at}."), at=records.name)

    return replace(records, rows=rows(), are_parsed=False)


def _in_reply(reply: Any, steps: list[str]) -> Any:
    reply = opened(reply)
    return follow(find_object(reply, steps[:1]) if isinstance(reply, str) else reply, steps)


def _without(holder: dict[Any, Any], steps: list[str]) -> dict[Any, Any]:
    rest = {key: value for key, value in holder.items() if key != steps[0]}
    inner = holder.get(steps[0])
    if steps[1:] and isinstance(inner, dict) and (beside := _without(inner, steps[1:])):
        rest[steps[0]] = beside
    return rest


class PathFinder:
    """Says where the fields are, if no prediction has any at its top."""

    def __init__(self, records: Located) -> None:
        self._head: list[Any] = []
        rows = iter(records)
        self.records = replace(records, rows=itertools.chain(map(self._kept, itertools.islice(rows, _LOOKED_AT)), rows))

    def _kept(self, row: tuple[str, Any]) -> tuple[str, Any]:
        self._head.append(row[1].record if isinstance(row[1], Keyed) else row[1])
        return row

    def watching(self, run: Iterator[tuple[Case, Prediction]]) -> Iterator[tuple[Case, Prediction]]:
        return itertools.chain(self._until_answered(run), run)

    def _until_answered(self, run: Iterator[tuple[Case, Prediction]]) -> Iterator[tuple[Case, Prediction]]:
        names: set[str] = set()
        wrapper = None
        for case, prediction in run:
            yield case, prediction
            if any(key in case.schema.answer_keys for key in prediction.answers):
                return
            names |= case.schema.root.names
            # A file whose object has none of the fields has no answers, so its own keys are looked at.
            given = prediction.answers or (opened(self._head[0]) if self._head else None)
            if wrapper is None and isinstance(given, dict):
                wrapper = _record_answered(case.schema.root, given) or ""
        if path := next(filter(None, (path_to(names, record) for record in self._head)), None):
            remedy = Advice(' To read them from "{}", {add at:{}}.', path)
            warn("No prediction has the schema's fields at its top.", remedy)
        elif wrapper:
            remedy = Advice(' If the gold is all inside "{}", {add gold_at:{}}.', wrapper)
            warn("No prediction has the schema's fields at its top.", remedy)


def _record_answered(record: RecordField, answers: Collection[Any]) -> str | None:
    """The path of a record whose fields the answers have at their top."""
    for inner in filter(None, (field.own_record for field in record.fields.values())):
        if path := _record_answered(inner, answers) if inner.names.isdisjoint(answers) else inner.path:
            return path
    return None


def path_to(names: Collection[str], record: Any) -> str | None:
    """The path to the object that has the most of these fields, and the shallowest if several tie."""
    best, level = (0, ""), [("", opened(record))]
    for _ in range(_LOOKED_AT):
        level = [(f"{path}.{key}", value) for path, held in level for key, value in _members(held)]
        for path, held in level:
            is_table = ROWS in names and isinstance(held, list) and bool(held)
            count = sum(key in names for key in held) if isinstance(held, dict) else int(is_table)
            best = (count, path[1:]) if count > best[0] else best
    return best[1].removeprefix("prediction.") if best[1] != "prediction" else None


def _members(held: Any) -> Iterable[tuple[Any, Any]]:
    return held.items() if isinstance(held, dict) else enumerate(held[:1]) if isinstance(held, list) else ()
