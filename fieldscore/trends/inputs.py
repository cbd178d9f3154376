"""Reading a trend's inputs, and their dates."""

import datetime
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.limits import MAX_LINE_BYTES
from fieldscore.core.base.wording import show
from fieldscore.core.results.result import Result
from fieldscore.leaderboard import submission
from fieldscore.leaderboard.reading import read_result
from fieldscore.production.auditing import Audit
from fieldscore.readers import jsonl
from fieldscore.readers.source import Source
from fieldscore.trends.audits import audit_period, is_audit
from fieldscore.trends.batches import batch_period
from fieldscore.trends.period import Period
from fieldscore.trends.results import result_period, stored_period

_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_KINDS = "a result that submit wrote, predictions that route wrote, or what audit --json printed"


def with_dates(inputs: Any) -> list[tuple[Any, Any]]:
    """Each input after the date that it was given, or after None."""
    if isinstance(inputs, Mapping):
        return list(inputs.items())
    if isinstance(inputs, str) or not isinstance(inputs, Iterable):
        raise InputError('A trend needs several dated inputs, as in {"2026-03-02": first, "2026-03-09": second}.')
    return [each if isinstance(each, tuple) and len(each) == 2 else _split(each) for each in inputs]


def _split(given: Any) -> tuple[str | None, Any]:
    if isinstance(given, str) and "=" in given and not os.path.exists(given):
        date, _, path = given.partition("=")
        return date, os.path.expanduser(path)  # No shell expands ~ here.
    return None, given


def read_periods(dated: list[tuple[Any, Any]]) -> list[tuple[str, Period]]:
    """Each period after its date, in order of time."""
    found: dict[tuple[str, str], Period] = {}
    settings: dict[str, tuple[str, str]] = {}
    for at, (stated, given) in enumerate(dated, 1):
        is_file = isinstance(given, str | os.PathLike)
        place = str(given) if is_file else f"input {at}"
        with errors_at(place):
            stated = None if stated is None else _as_date(stated)
        period = _from_file(Path(given)) if is_file else _from_object(given, place)
        with errors_at(place):
            date = stated or _own_date(period, given if is_file else None)
            if (date, period.source) in found:
                raise InputError(f"another input of this kind is dated {date} too. Give one for each date.")
            first, own = settings.setdefault(period.source, (place, period.settings))
            if own != period.settings:
                raise InputError(f"this has {period.settings}, but {first} has {own}. Follow those that are alike.")
        found[date, period.source] = period
    if not found:
        raise InputError(f"There is nothing to follow. Each input is {_KINDS}.")
    return [(date, found[date, source]) for date, source in sorted(found)]


def _as_date(given: Any) -> str:
    if isinstance(given, datetime.date):
        return given.isoformat()[:10]
    with suppress(ValueError):
        if isinstance(given, str) and _DATE.fullmatch(given):
            return datetime.date.fromisoformat(given).isoformat()
    raise InputError(f"{show(given)} is no date. Write it as YYYY-MM-DD.")


def _own_date(period: Period, path: Any) -> str:
    named = set(_DATE.findall(Path(path).name)) if path else set()
    if period.date or len(named) == 1:
        return _as_date(period.date or named.pop())
    example = f"2026-03-02={path}" if path else '{"2026-03-02": result}'
    raise InputError(f"this has no date of its own. Give it one, as in {example}.")


def _from_object(given: Any, place: str) -> Period:
    if isinstance(given, Result):
        return result_period(given)
    if isinstance(given, Audit):
        return audit_period(given.summary())
    raise InputError(f"{show(given)} is no Result, Audit or file. Call fieldscore.score first.", at=place)


def _from_file(path: Path) -> Period:
    if not path.is_file():
        raise InputError(f"there is no such file. Give {_KINDS}.", at=path)
    with path.open("rb") as file:
        if "routed" in _as_object(next(filter(bytes.strip, iter(lambda: file.readline(MAX_LINE_BYTES), b"")), b"")):
            return batch_period(jsonl.read(Source.of(path)))
        file.seek(0)
        content = _as_object(file.read(MAX_LINE_BYTES))
    run = read_result(path) if content.get("format") == submission.FORMAT else None
    with errors_at(str(path)):
        if run:
            return stored_period(run, content.get("trend"))
        if is_audit(content):
            return audit_period(content)
        raise InputError(f"this is not {_KINDS}. To follow gold, score it with submit first.")


def _as_object(text: bytes) -> dict[str, Any]:
    """The JSON object, or an empty one if it is anything else."""
    with suppress(ValueError, RecursionError):
        if isinstance(content := json.loads(text), dict):
            return content
    return {}
