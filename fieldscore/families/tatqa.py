"""TAT-QA: figures and phrases to be found in a table and paragraphs from a financial report."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from fieldscore.core.fields.mentions.searchable import Span
from fieldscore.families._family import (
    CC_BY,
    Family,
    Json,
    Pin,
    as_written,
    case,
    exact,
    field,
    github,
    gold,
    letters,
    number,
    read_json,
    starts_of,
)
from fieldscore.families._matching import quotations

_PREFIX = github("NExTplusplus/TAT-QA", "870accc41953dcde885aabeb963d94aabdc0fbc3")
_TEST = Pin(
    "tatqa",
    _PREFIX,
    "dataset_raw/tatqa_dataset_test_gold.json",
    2_167_546,
    "c4d08418359c1d76468dec420ee748a37f48c06b63cb8ec2766f19d5d314b597",
)
_DEV = Pin(
    "tatqa",
    _PREFIX,
    "dataset_raw/tatqa_dataset_dev.json",
    1_637_431,
    "8da095a819af6db3c14877c6df2d4d29960e41d1a63dd1fa853507bd2a616af5",
)
_DIGITS = r"\d+(?:,\d{3})*(?:\.\d+)?"
_FIGURE = re.compile(rf"[$€£]? *(?P<sign>[-−(+])? *[$€£]? *(?P<digits>{_DIGITS}) *%? *\)? *(?:%|thousand|[mb]illion)?")
_PRINTED = re.compile(rf"(?P<sign>\( *[$€£]? *(?={_DIGITS} *%? *\))|(?<![\w%])[-−][$€£]?)?(?P<digits>{_DIGITS})")
_AS_PRINTED = "as printed, not multiplied out: 5 for $5 million or 5%. A figure in brackets is negative."


def _value(figure: re.Match[str]) -> float:
    size = number(figure["digits"].replace(",", ""))
    return size if figure["sign"] in (None, "+") else -size


def _figures(question: str, figures: list[re.Match[str]], many: bool, state: str) -> tuple[Json, Json] | None:
    printed = {_value(figure) for figure in _PRINTED.finditer(state)}
    values = [_value(figure) for figure in figures]
    # Some labels leave out the brackets that the table prints. Both signs are then right.
    signed = [value if value in printed else -value for value in values]
    if not printed.issuperset(signed):
        return None
    kind = "list[number]" if many else "number"
    description = f"{question} Give {'each' if many else 'the'} number {_AS_PRINTED}"
    if any(re.search("[$€£]", figure[0]) for figure in figures):
        places = max(2, *(len(figure["digits"].partition(".")[2]) for figure in figures))
        declared = field(kind, description, decimals=places)
    else:
        declared = exact(kind, description)
    return declared, gold(values, state, [signed]) if many else gold(values[0], state, signed)


def _entry(question: Json, state: str, text: str) -> tuple[Json, Json] | None:
    asked, answers = question["question"].strip(), [str(answer).strip() for answer in question["answer"]]
    many = len(answers) > 1
    figures = [figure for answer in answers if (figure := _FIGURE.fullmatch(answer))]
    if not answers or not all(letters(answer) and letters(answer) in text for answer in answers):
        return None
    if len(figures) == len(answers):
        return _figures(asked, figures, many, state)
    quotes = [as_written(answer, state) for answer in answers]
    if many:
        declared = field("list[text]", f"{asked} Quote each item from the document.", **quotations(quotes))
        return declared, gold(quotes, state, [answers])
    return field("text", f"{asked} Quote the document.", **quotations(quotes)), gold(quotes[0], state, answers)


def _laid_out(report: Json) -> tuple[str, Callable[[str, list[int]], Span]]:
    """The report as text, and what turns upstream's place of an answer, a cell or part of a paragraph, into a span."""
    rows = report["table"]["table"]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    paragraphs = sorted(report["paragraphs"], key=lambda paragraph: paragraph["order"])
    parts = ["\n".join(lines), *(paragraph["text"] for paragraph in paragraphs)]
    names = ["table", *(f"paragraph_{paragraph['order']}" for paragraph in paragraphs)]

    def span_of(part: str, place: list[int]) -> Span:
        if part == "table":
            row, column = place
            start = starts_of(rows[row], " | ", starts_of(lines, "\n")[row] + len("| "))[column]
            return start, start + len(rows[row][column])
        start = starts_of(parts, "\n\n")[names.index(part)]
        return start + place[0], start + place[1]

    return "\n\n".join(parts), span_of


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    for report in read_json(paths[0]):
        state, span_of = _laid_out(report)
        text, entries, offsets = letters(state), {}, {}
        for question in report["questions"]:
            if question["answer_type"] not in ("span", "multi-span"):
                dropped["questions that need arithmetic or counting"] += 1
            elif entry := _entry(question, state, text):
                entries[question["uid"]] = entry
                places = (place for mapping in question.get("mappings", ()) for place in mapping.items())
                offsets[question["uid"]] = [span_of(*place) for place in places]
            else:
                dropped["answers that are not in the document"] += 1
        if entries:
            yield case(report["table"]["uid"], state, entries, offsets)
        else:
            dropped["documents with no question left"] += 1


FAMILY = Family(
    name="tatqa",
    title="Figures and phrases in financial reports",
    homepage="https://github.com/NExTplusplus/TAT-QA",
    licence=CC_BY,
    credit="The authors of TAT-QA, whose annotators wrote the questions and answers.",
    citation=(
        "Zhu and others. TAT-QA: A Question Answering Benchmark on a Hybrid of Tabular and Textual Content in "
        "Finance. ACL 2021."
    ),
    changes=(
        "Each question whose answer occurs in the document is a field, named by its id. Figures are numbers as "
        "printed, without their scale. A list's order is not scored. No field is null."
    ),
    splits={"test": (_TEST,), "validation": (_DEV,)},
    convert=_convert,
)
