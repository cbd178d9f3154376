"""Every verdict with its reason, as CSV, JSON Lines or Parquet."""

import csv
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, require
from fieldscore.core.judging.evidence import PLACE_KEYS
from fieldscore.core.results.result import NUMBER_COLUMNS, Result, table_of
from fieldscore.files import replacing
from fieldscore.report.plain import json_native

_VALUE_COLUMNS = ("gold", "alternatives", "answer")
_FORMULA_STARTS = ("=", "+", "-", "@")


def _json(value: Any) -> str:
    return json.dumps(json_native(value), ensure_ascii=False)


def _columns(result: Result) -> list[str]:
    evidence = table_of(result).evidence
    return [*evidence.own_columns, *evidence.tag_columns]


def _cell(value: Any) -> Any:
    """A value as a CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    value = json_native(value)
    if isinstance(value, list | dict | bool):
        return _json(value) if value != [] else None
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def _write_csv(result: Result, path: Path) -> None:
    # The byte-order mark is what makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        # Quoting all text keeps a spreadsheet that splits at semicolons from finding a formula inside a cell.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, _columns(result)))
        writer.writerows(map(_cell, row.values()) for row in table_of(result).records())


def _write_jsonl(result: Result, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(f"{_json(row)}\n" for row in table_of(result).records())


def _write_parquet(result: Result, path: Path) -> None:
    """Write the verdicts as Parquet. A column has one type, so values are written as JSON and tags as text."""
    arrow, parquet = (require(module, "Writing Parquet") for module in ("pyarrow", "pyarrow.parquet"))
    columns: dict[str, list[Any]] = {name: [] for name in _columns(result)}
    as_json = {*_VALUE_COLUMNS, *PLACE_KEYS}.intersection(table_of(result).evidence.own_columns)
    for row in table_of(result).records():
        for name, value in row.items():
            if value is not None and name not in NUMBER_COLUMNS:
                text = _json(value) if name in as_json else str(value)
                value = text.encode("utf-8", "backslashreplace")
            columns[name].append(value)
    table = {name: arrow.array(values, NUMBER_COLUMNS.get(name, "string").lower()) for name, values in columns.items()}
    parquet.write_table(arrow.table(table), path)


_WRITERS = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet}


def verdict_writer(path: str | os.PathLike[str]) -> Callable[[Result], None]:
    """The function that writes a result to `path`. Call this before scoring, so that a bad name is found early."""
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise InputError(f"verdicts cannot be written in this format. End the name in {', '.join(_WRITERS)}.", at=path)

    def write_whole(result: Result) -> None:
        with replacing(path) as scratch:
            write(result, scratch)

    return write_whole
