"""SROIE: the seller, date and total in transcripts of shop receipts."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from fieldscore.families._family import CC_BY, Family, Json, Pin, as_written, case, field, github, gold, letters, number

_PREFIX = github("jsdnrs/ICDAR2019-SROIE", "77c4c11490e3c4179ee22f86611569c71c04b5f9")
_TEST = Pin(
    "sroie",
    _PREFIX,
    "data/test/metadata.jsonl",
    837_578,
    "c2d8855f09acd9c53121feb15e7d833616eed72f0eaecbe7cfe7448f07f69d20",
)
_TRAIN = Pin(
    "sroie",
    _PREFIX,
    "data/train/metadata.jsonl",
    1_457_201,
    "101843b34710136a7a12d03343365e0ede2ac6e211d78ca5a2860e0dfc8da81f",
)
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_OWNER = re.compile(r"OWNED BY ?:?\s*(.+? BHD)")
# The data set was made for a competition in 2019. A later year means that a two-digit one was misread.
_LAST_YEAR = 2019


def _date(printed: str) -> str | None:
    """A printed date in ISO 8601, or None. The day is taken to come before the month unless that is impossible."""
    parts = [
        _MONTHS.index(part[:3]) + 1 if part[:3] in _MONTHS else part for part in re.findall(r"[A-Z]+|\d+", printed)
    ]
    if len(parts) != 3 or not all(str(part).isdigit() for part in parts):
        return None
    first, second, third = map(int, parts)
    year = third if third > 99 else 2000 + third
    if first > 99:
        orders = [(first, second, third)]
    elif isinstance(parts[0], int):
        orders = [(year, first, second)]
    else:
        orders = [(year, second, first), (year, first, second)]
    for order in orders:
        try:
            return date(*order).isoformat() if order[0] <= _LAST_YEAR else None
        except ValueError:
            continue
    return None


def _total(printed: str) -> float | None:
    found = re.fullmatch(r"(?:RM|\$)? ?(-?\d[\d,]*(?:\.\d+)?)", printed)
    return number(found[1].replace(",", "")) if found else None


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    for line in filter(bytes.strip, paths[0].read_bytes().splitlines()):
        receipt = json.loads(line)
        state = "\n".join(receipt["words"])
        company, day, total = ((receipt["entities"].get(key) or "").strip() for key in ("company", "date", "total"))
        candidates = {
            "company": (
                field("text", "The seller's name (the registered one, if printed), without its registration number."),
                company if letters(company) and letters(company) in letters(state) else None,
            ),
            "date": (
                field("date", "The date of the purchase. These receipts usually print the day before the month."),
                _date(day.upper()) if day in state else None,
            ),
            "total": (
                field("number", "The total to pay, after tax and rounding, without the currency.", decimals=2),
                _total(total) if total.lstrip("RM$ -") in state else None,
            ),
        }
        entries = {
            name: (asked, gold(value, state)) for name, (asked, value) in candidates.items() if value is not None
        }
        if "company" in entries:
            # A shop's owner is the registered seller, so it is as right as the shop's name that upstream labels.
            forms = [as_written(company, state), company, *_OWNER.findall(state)]
            entries["company"] = entries["company"][0], gold(forms[0], state, forms)
        dropped["labels that are not in the transcript, or cannot be read"] += len(candidates) - len(entries)
        dropped["addresses, which the transcripts cut short"] += 1
        if entries:
            yield case(receipt["key"], state, entries)


FAMILY = Family(
    name="sroie",
    title="Shop receipts",
    homepage="https://github.com/jsdnrs/ICDAR2019-SROIE",
    licence=CC_BY,
    credit=(
        "The organisers of the ICDAR 2019 SROIE competition, who do not say who labelled it. The files, their "
        "statement of the licence and the labels of 14 test receipts come from a conversion by jsdnrs."
    ),
    citation="Huang and others. ICDAR2019 Competition on Scanned Receipt OCR and Information Extraction. ICDAR 2019.",
    changes="The state is the transcript, not the image, and its lines end at their first comma. No field is null.",
    splits={"test": (_TEST,), "train": (_TRAIN,)},
    convert=_convert,
)
