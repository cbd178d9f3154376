"""LongListBench: insurance and trucking documents with hundreds or thousands of rows."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from fieldscore.families._family import Family, Json, Licence, Pin, case, derived, github, number, read_json
from fieldscore.families._longlist.schemas import rows_field

_PREFIX = github("kaydotai/longlistbench", "629ed9757f4232ecc3fb26b0329ad88e15af668c")
_NOTICE, *_TEST = (
    Pin("longlist", _PREFIX, path, int(size), digest)
    for digest, size, path in map(
        str.split, (files(__package__) / "_longlist/pins.txt").read_text("utf-8").splitlines()
    )
)


def _typed(value: Any, declared: Json) -> Any:
    """Convert a cell to its column's type. Upstream keeps dates and some amounts as printed, and blanks as `""`."""
    if value in (None, "", []):
        return None
    if "fields" in declared:
        return _record(value, declared["fields"])
    if declared["type"] == "date":
        return datetime.strptime(value, "%m/%d/%Y" if len(value) == 10 else "%m/%d/%y").date().isoformat()
    if declared["type"] == "number" and isinstance(value, str):
        return number(value.replace("$", "").replace(",", ""))
    # The generator's sums carry float noise, such as 2009.7199999999998 for a printed 2,009.72.
    return round(value, 6) if isinstance(value, float) else value


def _record(row: Json, columns: Json) -> Json:
    if unknown := row.keys() - columns.keys():
        raise ValueError(f"a row has the unknown column {min(unknown)}")
    return {name: _typed(row.get(name), declared) for name, declared in columns.items()}


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    by_name = {path.name: path for path in paths}
    for document in read_json(by_name["manifest.json"])["instances"]:
        name, template = document["id"], document["template"]
        declared = rows_field(template)
        rows = [_record(row, declared["fields"]) for row in read_json(by_name[f"{name}.json"])]
        state = by_name[f"{name}.md"].read_text(encoding="utf-8")
        yield case(name, state, {"rows": (declared, derived(rows))}, template=template)


FAMILY = Family(
    name="longlist",
    title="Long lists of rows in insurance and trucking documents",
    homepage="https://github.com/kaydotai/longlistbench",
    licence=Licence("mit", "MIT", _NOTICE.url, notice=_NOTICE),
    credit=(
        "Fedoruk, Shchoholiev, Mehta and Rohra. Their generator made the values and the labels, in layouts that follow "
        "real documents, and a model transcribed the pages."
    ),
    citation="Fedoruk, Shchoholiev, Mehta and Rohra. LongListBench, version 2.2.1. 2026.",
    changes=(
        "The state is the transcript, with its few misreadings. The one field, rows, has columns that we typed and "
        "described, and that match by the authors' rules. Dates become ISO dates, amounts numbers, and blanks null. "
        "A document is exact only if every row is, so read row_recall too."
    ),
    splits={"test": tuple(_TEST)},
    convert=_convert,
)
