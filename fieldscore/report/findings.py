"""The few causes that cost a result most, each with an example and what to try."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from fieldscore.core.base.errors import Advice, Code, Notice, Part
from fieldscore.core.base.options import DEFAULTS, Options
from fieldscore.core.base.wording import clip, counted, show
from fieldscore.core.judging.causes import Cause, same_when_read_as
from fieldscore.core.judging.judge import judge_leaf
from fieldscore.core.judging.table import Table
from fieldscore.core.labels.gold import accepted
from fieldscore.core.matching.rewriting import IGNORABLE
from fieldscore.core.matching.rules import PUBLISHED
from fieldscore.core.matching.verdicts import EXACT_OUTCOMES
from fieldscore.core.results.cause_costs import CauseCost, costs_of_causes
from fieldscore.core.results.comparison import Comparison
from fieldscore.core.results.result import Result, table_of
from fieldscore.report.plain import json_native

_SHOWN, _MOST_PATHS, _MOST_TRIED, _LONGEST_PREFIX = 4, 3, 2_000, 30
_FEWEST_REPEATS, _CELLS_SEEN = 3, 20
_ROW_KEYS = ("id", "gold_row", "answer_row")
_OF_ROWS = (Cause.LOST_ROW, Cause.EXTRA_ROW, Cause.REPEATED_ROW)
_TO_TRY = {
    Cause.FAILED: "Read the reason of one. If replies are cut off, allow more tokens.",
    Cause.LOST_ROW: "Ask for every row in the prompt, and split long tables into windows.",
    Cause.EXTRA_ROW: "Say in the list's description which rows do not belong, such as totals.",
    Cause.REPEATED_ROW: "Check whether windows or pages overlap, or the model loops.",
    Cause.BLANK: "Say in the prompt to answer null where the document is silent.",
    Cause.LEFT_OUT: "Say in the field's description where it is printed, and check that OCR reads it.",
    Cause.SPACING: "Ask in the prompt to copy text exactly.",
    Cause.FORMAT: "Give the form in the field's description, or constrain the reply to the schema.",
    Cause.SIGN: "Say in the field's description which amounts are negative.",
    Cause.SCALE: 'Give the unit in the field\'s description, such as "in thousands, as printed".',
    Cause.DATE_ORDER: "Say in the prompt whether the documents put the day or the month first.",
    Cause.OTHER_ROW: "Check that the OCR keeps each row on one line, or send the page as an image.",
    Cause.OTHER_FIELD: "Say in both fields' descriptions what tells them apart.",
    Cause.CUT_SHORT: "Say in the field's description how much belongs to the value.",
    Cause.EXTRA_TEXT: "Say in the field's description what to leave out.",
    Cause.MISREAD: "Try better OCR, or a sharper image.",
    Cause.MADE_UP: "Say in the prompt to answer only what is printed, and otherwise null.",
    Cause.OTHER: "Read a few: a description may be unclear, or the gold wrong. Grounding shows what was made up.",
}


@dataclass(frozen=True)
class Finding:
    """All of a result's mistakes that have one cause."""

    cause: str
    points: float  # Of the headline, from 0 to 100.
    count: int
    fields: list[str]  # The costliest first. For whole rows, their lists.
    example: dict[str, Any]  # A verdict of the first field.
    repeats: int  # How many are in the example's column of its document, if that is one slip repeated.
    advice: Notice
    is_forgivable: bool  # Whether the advice is an option of scoring.
    is_estimated: bool  # Whether the figures are from a sample of a very large number of mistakes.

    @property
    def where(self) -> str:
        more = len(self.fields) - 1
        return clip(self.fields[0]) + (f" and {counted(more, 'more field')}" if more else "")

    @property
    def shown(self) -> str:
        """The example in words."""
        example = self.example
        start = f"In {show(example['id'])}"
        if self.cause == Cause.FAILED:
            return f"{start}, {clip(example['reason'], 120)}."
        if self.cause in _OF_ROWS:
            value = example["gold" if self.cause == Cause.LOST_ROW else "answer"]
            return f"{start}, the row with {show(json_native(value))}."
        answer, gold = (show(json_native(example[side])) for side in ("answer", "gold"))
        again = f", with {self.repeats - 1:,} more down that column" if self.repeats else ""
        return f"{start}, the answer is {answer} and the gold {gold}{again}."


def findings(result: Result, most: int = _SHOWN) -> list[Finding]:
    """The causes that cost most points, the costliest first."""
    costliest = list(costs_of_causes(table_of(result)).items())[:most]
    return [_finding(cause, own, result._origin.options or DEFAULTS) for cause, own in costliest]


def moved_causes(comparison: Comparison) -> dict[str, tuple[float, float]]:
    """The points that each cause cost before and after, for the few that changed most."""
    causes = list(comparison.causes.items())[: _SHOWN + 1]
    points = {cause: (100 * costs["baseline"], 100 * costs["value"]) for cause, costs in causes}
    return {cause: (before, after) for cause, (before, after) in points.items() if round(after - before, 1)}


def _finding(cause: Cause, own: CauseCost, options: Options) -> Finding:
    table, costs, count = own.rows, own.costs.tolist(), round(len(own.rows) * own.stands_for)
    evidence, rows = table.evidence, table.row.tolist()
    paths = [evidence.field_of_row[row].path for row in rows]
    if cause in _OF_ROWS:
        paths = [path.rpartition("[]")[0] or path for path in paths]
    by_path: dict[str, float] = defaultdict(float)
    for path, cost in zip(paths, costs, strict=True):
        by_path[path] += cost
    fields = sorted(by_path, key=by_path.__getitem__, reverse=True)
    columns = list(zip(table.case.tolist(), paths, strict=True))
    ((column, repeats),) = Counter(each for each in columns if each[1] == fields[0]).most_common(1)
    first = columns.index(column)
    example, *others = table.take(np.arange(first, min(first + _CELLS_SEEN, len(rows)))).records()
    if cause in _OF_ROWS:  # Its longest text names a row best.
        cells = (each for each in (example, *others) if all(each[key] == example[key] for key in _ROW_KEYS))
        example = max(cells, key=lambda each: sum(map(str.isalpha, str(each["gold"] or each["answer"] or ""))))
    coercing = _coercing(own, options) if cause in (Cause.FORMAT, Cause.BLANK) else []
    matching = _matching(cause, table)
    forgiving = [*coercing, *([" "] if coercing and matching else []), *matching]
    repeats = repeats if own.stands_for == 1 and repeats >= _FEWEST_REPEATS and cause is not Cause.OTHER else 0
    advice = Notice(*(forgiving or [_TO_TRY[cause]]))
    return Finding(
        cause.value, 100 * sum(costs), count, fields, example, repeats, advice, bool(forgiving), own.stands_for > 1
    )


def _coercing(own: CauseCost, options: Options) -> list[Part]:
    """Advice to coerce, if that would make at least a third of these right."""
    table, evidence, fixed = own.rows, own.rows.evidence, 0
    for row in () if options.coerce else table.row.tolist():
        field, item = evidence.fields[row], evidence.item_of(row)
        # A lost item's row holds the answer to the whole list.
        if field.scalar and not (item and item.answer_position is None) and evidence.answers[row] is not None:
            answer = field.coerce(evidence.answers[row], options)
            verdict = judge_leaf(field, evidence.golds[row], answer, evidence.causes.rules(row))
            fixed += verdict.outcome in EXACT_OUTCOMES
    count = f"{fixed:,}" if own.stands_for == 1 else f"about {fixed * own.stands_for:,.0f}"
    return [Advice("{coerce}"), f" would make {count} right."] if 3 * fixed >= len(table) else []


def _matching(cause: Cause, table: Table) -> list[Part]:
    """Advice with the matching options that would forgive at least a third of these."""
    evidence, rows = table.evidence, table.row[:: len(table) // _MOST_TRIED + 1].tolist()
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in () if table.rules is PUBLISHED else rows:
        field, gold = evidence.fields[row], next(iter(accepted(evidence.golds[row])), None)
        option = _forgiving(cause, gold, json_native(evidence.answers[row]))
        if option and all(map(field.takes, option)):
            votes[json.dumps(option, ensure_ascii=False)][field.path] += 1
    best = max(votes, key=lambda option: votes[option].total(), default=None)
    if best is None or 3 * votes[best].total() < len(rows) or ("strip" in best and votes[best].total() < 2):
        return []
    paths = list(votes[best]) if len(votes[best]) <= _MOST_PATHS else ["*"]
    entries = ", ".join(f"{json.dumps(path, ensure_ascii=False)}: {best}" for path in paths)
    save = Advice("put this in a file for {matching}", code=Code.SAVE_MATCHING)
    return ["If that does not matter, ", save, f": {{{entries}}}"]


def _forgiving(cause: Cause, gold: Any, answer: Any) -> dict[str, Any] | None:
    """The matching option under which one mistake would be right."""
    if cause is Cause.BLANK:
        value = answer if gold is None else gold
        return None if isinstance(value, list) else {"null_values": [0 if type(value) is float else value]}
    if not (isinstance(gold, str) and isinstance(answer, str)):
        return None
    if gold.casefold() == answer.casefold():
        return {"ignore": ["case"]}
    if cause in (Cause.SPACING, Cause.FORMAT):
        for names in (["spaces"], ["punctuation"], ["spaces", "punctuation"], ["accents"]):
            if _without(names, gold) == _without(names, answer):
                return {"ignore": names}
        return {"read_as": [kind]} if (kind := same_when_read_as(gold, answer)) else None
    if cause in (Cause.CUT_SHORT, Cause.EXTRA_TEXT) and (prefix := _prefix(gold, answer)):
        return {"strip": "^" + re.escape(prefix).replace("\\ ", " ")}
    return None


def _without(names: list[str], text: str) -> str:
    for name in (*names, "case"):
        text = " ".join(IGNORABLE[name](text).split())
    return text


def _prefix(gold: str, answer: str) -> str:
    """The label that one text has in front of the other, such as `unit `."""
    shorter, longer = sorted((gold.strip().lower(), answer.strip().lower()), key=len)
    prefix = longer.removesuffix(shorter)
    if not shorter or prefix == longer or not 0 < len(prefix) <= _LONGEST_PREFIX or re.search(r"\d|^[-−]$", prefix):
        return ""
    return "" if prefix[-1].isalpha() and shorter[0].isalpha() else prefix
