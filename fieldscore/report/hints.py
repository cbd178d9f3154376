"""Notes on a result: what its figures hide, and what another option would change."""

import json
import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from fieldscore.core.base.errors import Advice, Code, Notice
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import counted, percent, show
from fieldscore.core.judging.judge import judge_leaf
from fieldscore.core.matching.rewriting import IGNORABLE
from fieldscore.core.matching.rules import MIXED, PUBLISHED
from fieldscore.core.matching.verdicts import CORRECT, INVALID, WRONG
from fieldscore.core.measures.expense import cost_per_1000, latency_median
from fieldscore.core.measures.whole_rows import row_invented, row_lost
from fieldscore.core.results.result import Result, table_of

_FEWEST, _LEAST_SHARE = 3, 0.1  # Of the wrong answers, for a hint to be worth its lines.
_MOST_PAIRS, _MOST_LINES, _LONGEST_PREFIX = 20_000, 8, 30
_IGNORING = (("spaces",), ("punctuation",), ("spaces", "punctuation"))
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[.,](?=\d)|(?<!\w)[-−(](?=\W?\d)")


def fixed_by_coerce(result: Result, options: Options) -> int:
    """How many of a result's `invalid` answers `coerce` would make right, with line items paired as they are."""
    table = table_of(result)
    evidence, fixed = table.evidence, 0
    for row in table.row[np.flatnonzero(table.has(INVALID))].tolist():
        field, item = evidence.fields[row], evidence.item_of(row)
        if not field.scalar or (item and item.answer_position is None):
            continue  # The row holds the answer to the whole list, not to this leaf.
        answer = field.coerce(evidence.answers[row], options)
        rules = evidence.cases[evidence.case_of_row[row]].rules if table.rules is MIXED else table.rules
        fixed += judge_leaf(field, evidence.golds[row], answer, rules).outcome == CORRECT
    return fixed


def concentration_note(result: Result) -> str | None:
    """A note if a fifth of a family's cases hold most of its fields, and so decide the headline."""
    for family, table in table_of(result).split("family").items():
        sizes = np.sort(np.bincount(table.case, table.scored))[::-1]
        cases = int(np.count_nonzero(sizes))
        most = int(np.searchsorted(sizes.cumsum(), sizes.sum() / 2, side="right")) + 1
        if most <= cases / 5:
            whose = "" if cases == result["cases"] else f" of {show(family)}"
            return (
                f"Of {counted(cases, 'case')}{whose}, the largest {most:,} hold{'s' if most == 1 else ''} "
                f"{sizes[:most].sum() / sizes.sum():.0%} of the fields. With every case counting alike, "
                f"Exact is {percent(result['macro_case_exact'])} (macro_case_exact)."
            )
    return None


def matching_note(result: Result) -> Notice | None:
    """A note with the matching options to use, if many wrong answers differ from their gold only in form."""
    table = table_of(result)
    evidence, wrong = table.evidence, table.row[np.flatnonzero(table.has(WRONG))].tolist()
    if len(wrong) < _FEWEST or table.rules is PUBLISHED:
        return None
    pairs = Counter(
        (field.path, gold, answer)
        for row in wrong
        if (field := evidence.fields[row]).scalar is field and field.takes("similarity")
        if type(gold := evidence.golds[row]) is str and type(answer := evidence.answers[row]) is str
    )
    ignored: Counter[tuple[str, tuple[str, ...]]] = Counter()
    prefixes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (path, gold, answer), count in pairs.most_common(_MOST_PAIRS):
        if names := _ignoring(gold, answer):
            ignored[path, names] += count
        elif prefix := _prefix(gold, answer):
            prefixes[path][prefix] += count
    entries: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    fixed: Counter[str] = Counter()
    is_widespread = len({path for path, _ in ignored}) > _MOST_LINES // 2
    for (path, names), count in ignored.items():
        entry = entries[key := "*" if is_widespread else path]
        entry["ignore"] = [name for name in IGNORABLE if name in (*names, *entry.get("ignore", ()))]
        fixed[key] += count
    for path, found in prefixes.items():
        prefix, count = found.most_common(1)[0]
        if count >= _FEWEST:
            entries[path]["strip"] = "^" + re.escape(prefix).replace("\\ ", " ")
            fixed[path] += count
    shown = dict(fixed.most_common(_MOST_LINES))
    if (total := sum(shown.values())) < max(_FEWEST, _LEAST_SHARE * len(wrong)):
        return None
    lines = (
        f"  {json.dumps(key, ensure_ascii=False)}: {json.dumps(entries[key], ensure_ascii=False)}" for key in shown
    )
    return Notice(
        f"Of {counted(len(wrong), 'wrong answer')}, {total:,} differ from the gold only by spacing, punctuation or a "
        "constant prefix. If that does not matter, ",
        Advice("put this in a YAML file for {matching}", code=Code.SAVE_MATCHING),
        ":\n" + "\n".join(lines),
    )


def _ignoring(gold: str, answer: str) -> tuple[str, ...]:
    """What to ignore for two texts to match. A sign or a decimal mark is never suggested."""
    for names in _IGNORING:
        texts = [gold.casefold(), answer.casefold()]
        for name in names:
            texts = [" ".join(IGNORABLE[name](text).split()) for text in texts]
        if texts[0] == texts[1]:
            return names if _BETWEEN_DIGITS.findall(gold) == _BETWEEN_DIGITS.findall(answer) else ()
    return ()


def _prefix(gold: str, answer: str) -> str:
    """The label that one text has in front of the other, such as `unit ` or `#`."""
    shorter, longer = sorted((gold.strip().lower(), answer.strip().lower()), key=len)
    prefix = longer.removesuffix(shorter)
    if not shorter or prefix == longer or not 0 < len(prefix) <= _LONGEST_PREFIX or re.search(r"\d|^[-−]$", prefix):
        return ""
    return "" if prefix[-1].isalpha() and shorter[0].isalpha() else prefix


def grounding_note(result: Result) -> str | None:
    """A note on how many wrong answers occur in their document, if they were searched for."""
    table = table_of(result)
    if (places := table.evidence.places) is None:
        return None
    sought = [each for row in table.row[table.scored & ~table.exact].tolist() if (each := places[row])]
    if not sought:
        return None
    found = sum(map(all, sought))
    return f"Wrong answers that stand in the document: {found:,}. Wholly or partly not in it: {len(sought) - found:,}."


def rows_note(result: Result) -> str | None:
    """How many line items were invented or lost whole, as against single values."""
    table = table_of(result)
    invented, lost = (round((measure(table) or 0) * measure.n(table)) for measure in (row_invented, row_lost))
    note = f"The model invented {counted(invented, 'row')} and lost {lost:,}."
    return f"{note} Hallucination and miss count their values." if invented or lost else None


def expense_notes(result: Result) -> list[str]:
    """Notes on a cost or latency that only some cases have, since it may not hold for the rest."""
    counts = {"a cost": cost_per_1000.n(table_of(result)), "a latency": latency_median.n(table_of(result))}
    cases = result["cases"]
    return [
        f"Only {count:,} of {counted(cases, 'case')} have {what}."
        for what, count in counts.items()
        if 0 < count < cases
    ]
