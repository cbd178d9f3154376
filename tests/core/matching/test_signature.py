"""Whatever moves a score is in the signature."""

import functools
import math
import operator
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pytest

from fieldscore import score
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.options import Options
from fieldscore.core.matching.function_identity import in_plain_values

TOLERANCE = 0


def within(gold, answer, tolerance):
    return abs(gold - answer) <= tolerance


def within_the_global(gold, answer):
    return abs(gold - answer) <= TOLERANCE


def plain(gold, answer):
    return math.isclose(gold, answer)


@dataclass(slots=True)
class Within:
    tolerance: object

    def __call__(self, gold, answer):
        return within(gold, answer, self.tolerance)

    def judge(self, gold, answer):
        return self(gold, answer)


def with_a_class_attribute(tolerance):
    return type("Judge", (), {"most": tolerance, "__call__": lambda self, a, b: within(a, b, self.most)})()


def without_source(tolerance):
    return eval(f"lambda gold, answer: abs(gold - answer) <= {tolerance}")


def on_one_line(tolerance):
    return (lambda a, b: abs(a - b) <= 1, lambda a, b: abs(a - b) <= 5)[tolerance > 1]


def beside_a_lock(tolerance):
    held = {"lock": threading.Lock(), "most": np.array([tolerance])}
    held["itself"] = held
    return lambda gold, answer: within(gold, answer, held["most"][0])


MAKERS = {
    "partial": lambda tolerance: functools.partial(within, tolerance=tolerance),
    "partial of a builtin": lambda tolerance: functools.partial(math.isclose, abs_tol=tolerance),
    "closure": lambda tolerance: lambda gold, answer: within(gold, answer, tolerance),
    "default": lambda tolerance: lambda gold, answer, most=tolerance: within(gold, answer, most),
    "keyword default": lambda tolerance: lambda gold, answer, *, most=tolerance: within(gold, answer, most),
    "object": lambda tolerance: Within(Decimal(tolerance)),
    "method": lambda tolerance: Within(tolerance).judge,
    "cached": lambda tolerance: functools.cache(Within(tolerance).judge),
    "class attribute": with_a_class_attribute,
    "no source": without_source,
    "one line": on_one_line,
    "lock": beside_a_lock,
}


def scored(compare, is_in_schema=False):
    if is_in_schema:
        return score([{"n": 13}], [{"n": 10}], {"n": {"type": "number", "options": {"compare": compare}}})
    return score([{"n": 13}], [{"n": 10}], {"n": "number"}, matching={"n": {"compare": compare}})


@pytest.mark.parametrize("is_in_schema", [False, True])
@pytest.mark.parametrize("kind", MAKERS)
def test_the_values_that_a_function_holds(kind, is_in_schema):
    narrow, wide, again = (scored(MAKERS[kind](tolerance), is_in_schema) for tolerance in (1, 5, 5))
    assert (narrow["exact"], wide["exact"]) == (0, 1)
    assert narrow.signature != wide.signature == again.signature


@pytest.mark.parametrize("is_in_schema", [False, True])
def test_a_global_counts_as_it_was_during_the_run(monkeypatch, is_in_schema):
    before = scored(within_the_global, is_in_schema)
    monkeypatch.setitem(globals(), "TOLERANCE", 5)
    assert scored(within_the_global, is_in_schema).signature != before.signature


def test_a_cache_that_fills_changes_nothing():
    cached = functools.cache(plain)
    assert scored(cached).signature == scored(cached).signature


def test_a_function_that_holds_nothing_is_known_by_its_name_and_source_alone():
    assert in_plain_values(plain) == ["plain", "def plain(gold, answer):\n    return math.isclose(gold, answer)"]
    assert in_plain_values(operator.eq) == ["eq"]


def identities():
    held = {"words": {"oak", "elm", "ash", "yew"}, "pattern": re.compile("a+"), "thing": object()}
    return [in_plain_values(each) for each in (functools.partial(within, held), *(make(1) for make in MAKERS.values()))]


def test_every_process_gives_the_same_digests(root):
    program = "from tests.core.matching.test_signature import identities; print(identities())"
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], cwd=root, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_a_list_separator_reads_a_sheet_of_answers(save):
    run = save("run.csv", "id,woods\na,oak/elm\n"), {"a": {"woods": ["oak", "elm"]}}, {"woods": "list[text]"}
    whole, split = score(*run), score(*run, list_separator="/")
    assert (whole["exact"], split["exact"]) == (0, 1)
    assert split.signature == whole.signature.replace("|gold", '|list_separator:"/"|gold')
    assert score(*run, list_separator="|").signature.count("|") == 3


@pytest.mark.filterwarnings("ignore:Null words")
def test_null_words_read_a_services_text_without_coerce():
    total = {"Type": {"Text": "TOTAL"}, "ValueDetection": {"Text": "k. A."}}
    run = [{"ExpenseDocuments": [{"SummaryFields": [total]}]}], [{"total": None}], {"total": "number"}
    invented, null = score(*run), score(*run, null_words=["k. A."])
    assert (invented["exact"], null["exact"]) == (0, 1) and invented.signature != null.signature


def test_each_option_is_in_the_signature_unless_it_cannot_move_a_score():
    through_the_gold = {"not_labelled", "sheet", "total_rows", "gold_at"}
    finds_the_answers = {"at", "id_column", "encoding"}
    elsewhere = {"rules", "ground", "ocr"}  # The result names its rules. The others bear only on grounding.
    samples = {str: "x", bool: True, int: 1, list: ["x"], dict: {"n": {"weight": 2}}}
    given = {each.name: [*each.choices][-1] if each.choices else samples[each.takes] for each in options_of(Options)}
    given["ocr"] = "off"
    unsigned = {name for name, value in given.items() if not Options(**{name: value}).signature(str)}
    assert unsigned == through_the_gold | finds_the_answers | elsewhere
