"""Reading results, which anybody may have written."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.json_text import with_unique_keys
from fieldscore.core.base.wording import show
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.measures.measure import COUNTS, MEASURES
from fieldscore.core.stats.sums import Sums
from fieldscore.leaderboard.facts import Facts
from fieldscore.leaderboard.migration import measures_at_worst
from fieldscore.leaderboard.submission import FORMAT, VERSION, Submission, differing

SHIPPED = Path(__file__).with_name("results")
Folder = str | os.PathLike[str] | None

_MOST_BYTES = 16 * 2**20
_MOST_FAMILIES = 1000
_LARGEST = 1e15
_ROUNDING = 1e-9
_REMEDY = "Write it again with submit."


def result_files(folder: Folder = None) -> list[Path]:
    """The JSON files in a folder and those below it, but for hidden ones. By default, the package's own."""
    root = SHIPPED if folder is None else Path(folder)
    if not root.is_dir():
        raise InputError("there is no such folder. Give the folder that holds the results of submit.", at=root)
    found = (path for path in root.rglob("*") if path.suffix.lower() == ".json" and path.is_file())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(root).parts))


def read_results(folder: Folder = None) -> dict[Path, Submission]:
    if not (paths := result_files(folder)):
        raise InputError("there are no results in this folder. Write some with submit.", at=folder or SHIPPED)
    return {path: read_result(path) for path in paths}


def read_result(path: Path) -> Submission:
    with errors_at(str(path)):
        return _submission(_content(path))


def _content(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"a result has at most {_MOST_BYTES >> 20} MB. Move this file out of the folder.")
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=with_unique_keys)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this cannot be read as JSON ({error}). {_REMEDY}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("this is no result of submit. Move it out of the folder.")
    if content.get("version") not in (1, VERSION):
        version = show(content.get("version"))
        raise InputError(f"its format has version {version}, and the latest here is {VERSION}. Upgrade the package.")
    return content


def _submission(content: dict[str, Any]) -> Submission:
    facts, measures, interval = map(content.get, ("facts", "measures", "interval"))
    if not isinstance(facts, dict) or "model" not in facts or set(facts) - {each.name for each in fields(Facts)}:
        raise _damaged("facts")
    for key in ("cases", "signature", "pairing"):
        if not isinstance(content.get(key), str) or not 0 < len(content[key]) <= 2000:
            raise _damaged(key)
    if not isinstance(measures, dict) or any(measures.get(name) is None for name in (HEADLINE, "cases", "fields")):
        raise _damaged("measures")
    known: dict[str, Any] = dict.fromkeys((*COUNTS, *MEASURES)) | _measures(content, "measures")
    if content["version"] == 1:
        stored, known = known, measures_at_worst(known)
        as_scored = differing(stored, known)
    else:
        as_scored = _measures(content, "as_scored")
    sums, headline = _sums(content.get("sums"), known["cases"]), known[HEADLINE]
    if abs(sums.rate - headline) > _ROUNDING:
        raise InputError(f"its sums give a headline of {sums.rate:.10g}, but it states {headline:.10g}. {_REMEDY}")
    if not isinstance(interval, list) or len(interval) != 2:
        raise _damaged("interval")
    low, high = interval
    if not (_is_number(low, 0, headline) and _is_number(high, headline, 1)):
        raise _damaged("interval")
    cases, signature, pairing = content["cases"], content["signature"], content["pairing"]
    return Submission(Facts(**facts), cases, signature, known, as_scored, (low, high), pairing, sums)


def _measures(content: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(given := content.get(key), dict):
        raise _damaged(key)
    known = {name: given[name] for name in (*COUNTS, *MEASURES) if name in given}
    for name, value in known.items():
        low, high = MEASURES[name].range if name in MEASURES else (0, _LARGEST)
        if value is not None and not _is_number(value, low - _ROUNDING, high + _ROUNDING):
            raise _damaged(f"{key}.{name}")
    return known


def _sums(families: Any, cases: float) -> Sums:
    if not isinstance(families, dict) or not 0 < len(families) <= _MOST_FAMILIES:
        raise _damaged("sums")
    labels = sorted(families)
    tables = [_cells(families[label]) for label in labels]
    document, right, whole = np.concatenate(tables, axis=1)
    # The test makes arrays as long as the highest number.
    if document.max() >= min(cases, _MOST_BYTES) or (right > whole + _ROUNDING).any() or (whole < _ROUNDING).any():
        raise _damaged("sums")
    group = np.repeat(np.arange(len(labels)), [table.shape[1] for table in tables])
    return Sums(labels, group, document.astype(np.intp), right, whole, is_count=False)


def _cells(family: Any) -> np.ndarray:
    columns = [family.get(name) if isinstance(family, dict) else None for name in ("document", "right", "fields")]
    lists = [each for each in columns if isinstance(each, list) and each and all(map(_is_number, each))]
    if len(lists) < len(columns) or len(set(map(len, lists))) > 1:
        raise _damaged("sums")
    cells = np.array(lists, float)
    if (cells[0] % 1).any() or (np.diff(cells[0]) <= 0).any():
        raise _damaged("sums")
    return cells


def _is_number(value: Any, low: float = 0, high: float = _LARGEST) -> bool:
    return type(value) in (int, float) and low <= value <= high and abs(value) <= _LARGEST


def _damaged(key: str) -> InputError:
    return InputError(f"{show(key)} is missing or is not as submit writes it. {_REMEDY}")
