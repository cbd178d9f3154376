"""The dates, periods and names that CUAD's annotators typed in beside the clauses."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from fieldscore.core.fields.mentions.searchable import Span
from fieldscore.families import cuad
from fieldscore.families._family import CC_BY, Family, Json, Pin, as_written, case, exact, field, github, gold, letters
from fieldscore.families._matching import NAMES

_CLAUSES = Pin(
    "cuad_terms",
    github("maastrichtlawtech/law3027-advanced-legal-analytics", "77c8f5a3cc2e6e5e3793b43f84a3bc097a414f9e"),
    "data/CUAD_v1/master_clauses.csv",
    3_955_428,
    "4da237bec677bf5b02212d523857cd57a801adde60e8021de063c8cc06823720",
)
_PERIOD = re.compile(r"(?:successive )?(\d+) (day|month|year)s?", re.IGNORECASE)
_REMARK = re.compile(r"\b(referred to|individually|collectively)\b")
# What annotators typed where the contract leaves a party's name blank.
_ROLE = re.compile(r"(the|an?) [a-z]+|Agent")
_NOT_ONE_VALUE = "answers that are not one plain value (perpetual, redacted, several, or blank beside a clause)"
_NOT_IN_TEXT = "answers that the contract's text does not bear out"

# A reader takes the annotators' answer and the contract's `letters`, and returns the value and its alternatives.
Reader = Callable[[str, str], list[Any]]


class _Unusable(Exception):
    """Raised for an answer that cannot be gold. Its message is the reason for dropping it."""


def _day(answer: str) -> datetime:
    try:
        return datetime.strptime(answer, "%m/%d/%y")
    except ValueError:
        raise _Unusable(_NOT_ONE_VALUE) from None


def _stated_date(answer: str, text: str) -> list[Any]:
    day = _day(answer)
    if not _is_written(day, text):
        raise _Unusable(_NOT_IN_TEXT)
    return [day.date().isoformat()]


def _expiry(answer: str, text: str) -> list[Any]:
    return [_day(answer).date().isoformat()]


def _is_written(day: datetime, text: str) -> bool:
    """Whether the date is among a text's letters and digits, in words or figures and in either order."""
    name = "jan feb mar apr may jun jul aug sep oct nov dec".split()[day.month - 1]  # noqa: SIM905
    month, year = f"(?:{name}[a-z]{{0,6}}|0?{day.month})", f"(?:{day.year // 100})?{day:%y}"
    ordinal = f"(?:0?{day.day}(?:st|nd|rd|th)?{'|first' if day.day == 1 else ''})"
    forms = f"{month}{ordinal}{year}|{ordinal}(?:day)?(?:of)?{month}{year}|{day.year}{month}{ordinal}"
    return re.search(forms, text) is not None


def _period(answer: str) -> tuple[int, str]:
    if not (found := _PERIOD.fullmatch(answer)):
        raise _Unusable(_NOT_ONE_VALUE)
    return int(found[1]), found[2].lower()


def _months(answer: str, text: str) -> list[Any]:
    count, unit = _period(answer)
    if unit == "day":
        raise _Unusable(_NOT_ONE_VALUE)
    return [count * 12 if unit == "year" else count]


def _days(answer: str, text: str) -> list[Any]:
    count, unit = _period(answer)
    # The annotators wrote "12 months" and "1 year" for one another.
    if (count, unit) in ((12, "month"), (1, "year")):
        return [365, 360]
    return [count * {"day": 1, "month": 30, "year": 365}[unit]]


def _jurisdiction(answer: str, text: str) -> list[Any]:
    place = answer.partition(",")[0].removeprefix("Province of ")
    if not letters(place) or ";" in answer:
        raise _Unusable(_NOT_ONE_VALUE)
    if letters(place) not in text:
        raise _Unusable(_NOT_IN_TEXT)
    return [place, answer, *(["China", "PRC"] if place == "People's Republic of China" else [])]


def _title(answer: str, text: str) -> list[Any]:
    if letters(answer) not in text:
        raise _Unusable(_NOT_IN_TEXT)
    return [answer]


def _parties(answer: str, text: str) -> list[Any]:
    # An entry is a name and then, in brackets or quotation marks, what the contract calls that party for short.
    entries = re.sub(r"\([^()]*[\"“”][^()]*\)|\[[^][]*;[^][]*\]", '"', answer).split(";")
    names = [re.sub(r"\(?[\"“”].*|(\s*\([^()]*\))+\s*$", "", entry).strip(" ,(") for entry in entries]
    names = [re.sub(r"(?i) and its affiliates$", "", name) for name in names]
    short = {letters(name) for name in re.findall(r"[\"“]([^\"“”]+)[\"”]", answer)}
    short |= {letters(name.split()[0]) for name in names if name}
    # Some entries only join short names, to say that together they are "the Parties".
    names = [name for name in dict.fromkeys(names) if name and not (_all_short(name, short) or _REMARK.search(name))]
    if not names or any("[" in name or not letters(name) or _ROLE.fullmatch(name) for name in names):
        raise _Unusable(_NOT_ONE_VALUE)
    if any(letters(name) not in text for name in names):
        raise _Unusable(_NOT_IN_TEXT)
    return [names]


def _all_short(name: str, short: set[str]) -> bool:
    parts = [letters(part) for part in re.split(",| and ", name) if letters(part)]
    return len(parts) > 1 and short.issuperset(parts)


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    with paths[1].open(encoding="utf-8-sig", newline="") as file:
        # One heading is spelt "Renewal- Answer".
        rows = [{key.replace("- ", "-"): cell for key, cell in row.items()} for row in csv.DictReader(file)]
    by_title = {_key(re.sub(r"(?i)\.pdf\W*$", "", row["Filename"])): row for row in rows}
    for contract in cuad.contracts(paths[0], split):
        row, state = by_title[_key(contract["title"])], contract["paragraphs"][0]["context"]
        text, entries, offsets = letters(state), {}, {}
        clauses = cuad.clauses(contract["paragraphs"][0])
        for name, (column, read, declared) in _fields().items():
            answer, clause = " ".join(row[f"{column}-Answer"].split()), row[column].strip()
            try:
                if not answer and clause != "[]":
                    raise _Unusable(_NOT_ONE_VALUE)
                values: list[Any] = read(answer, text) if answer else [None]
            except _Unusable as reason:
                dropped[str(reason)] += 1
                continue
            offsets[name] = clauses.get(column, [])
            if answer and name == "title":
                values = [as_written(answer, state), *values]
            elif answer and name == "parties":
                values = [[as_written(party, state) for party in values[0]], *values]
                offsets[name] = _naming(values[0], offsets[name], state)
            is_period = declared["type"] == "duration"
            entries[name] = declared, gold(values[0], "" if is_period else state, values)
        if not _accept_expiry(entries, text):
            del entries["expiration_date"]
            dropped[_NOT_IN_TEXT] += 1
        yield case(contract["title"].strip(), state, entries, offsets)


def _naming(parties: list[str], spans: list[Span], state: str) -> list[Span]:
    """The spans that name a party in full, since CUAD marks short names too. Empty unless every party has one."""
    own = [[span for span in spans if letters(party) in letters(state[slice(*span)])] for party in parties]
    return [span for each in own for span in each] if all(own) else []


def _accept_expiry(entries: dict[str, tuple[Json, Json]], text: str) -> bool:
    """Whether the expiry date is written or can be computed. A computed one gets a day's leeway as an alternative."""
    days = {
        name: datetime.fromisoformat(entry["value"])
        for name, (declared, entry) in entries.items()
        if declared["type"] == "date" and entry["value"]
    }
    end = days.pop("expiration_date", None)
    if end is None or _is_written(end, text):
        return True
    # A year from 1 May ends on 1 May for some annotators and on 30 April for others.
    anniversaries, day = {start.day for start in days.values()}, timedelta(days=1)
    others = [end - day] if end.day in anniversaries else [end + day] if (end + day).day in anniversaries else []
    entries["expiration_date"][1]["alternatives"] = [other.date().isoformat() for other in others]
    return bool(days)


def _fields() -> dict[str, tuple[str, Reader, Json]]:
    return {
        "title": ("Document Name", _title, field("text", "The contract's title, as written.")),
        "parties": (
            "Parties",
            _parties,
            field(
                "list[text]", 'The full name of each party, without short names or roles such as "Company".', **NAMES
            ),
        ),
        "agreement_date": ("Agreement Date", _stated_date, field("date", "The date on which the contract was made.")),
        "effective_date": (
            "Effective Date",
            _stated_date,
            field("date", "The date on which the contract says that it takes effect or that its term begins."),
        ),
        "expiration_date": (
            "Expiration Date",
            _expiry,
            field("date", "The date on which the initial term ends. If only its length is given, add it to the start."),
        ),
        "renewal_term": (
            "Renewal Term",
            _months,
            exact("duration", "The length of one renewal after the initial term, in months.", unit="months"),
        ),
        "renewal_notice": (
            "Notice Period To Terminate Renewal",
            _days,
            exact(
                "duration",
                "The notice needed to stop a renewal, in days. Count a month as 30 days and a year as 365.",
                unit="days",
            ),
        ),
        "governing_law": (
            "Governing Law",
            _jurisdiction,
            field(
                "text", 'The state, province or country whose law governs the contract: "Ohio", not "State of Ohio".'
            ),
        ),
    }


def _key(title: str) -> str:
    """A key that joins a file's name to a contract's title, which differ in punctuation and in their accents."""
    return re.sub(r"[^a-z0-9()]", "", unicodedata.normalize("NFKD", title).lower())


FAMILY = Family(
    name="cuad_terms",
    title="Dates, periods and parties in commercial contracts",
    homepage=cuad.FAMILY.homepage,
    licence=CC_BY,
    credit=f"{cuad.FAMILY.credit} The table of answers is a copy kept by a Maastricht University course.",
    citation=cuad.FAMILY.citation,
    changes=(
        "The contracts are those of cuad. Typed answers become ISO dates, months and days, and parties lose their "
        "short names. An expiry date that has to be computed may be the anniversary or the day before it."
    ),
    splits={"test": (cuad.ARCHIVE, _CLAUSES)},
    convert=_convert,
)
