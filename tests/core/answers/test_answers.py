"""Answers stand without gold, keep what came with them, and know their items."""

import fieldscore
from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.answers.table import answer_rows
from fieldscore.core.base.options import Options
from fieldscore.core.inputs.runs import open_run
from fieldscore.core.results.result import table_of

SCHEMA = fieldscore.Schema({"total": "number", "lines": {"type": "list[record]", "fields": {"sku": "text"}}})
ANSWER = {"total": {"value": 5, "page": 2}, "lines": [{"sku": "B"}, None, {"sku": "X"}]}
PREDICTIONS = [{"id": "a", "prediction": ANSWER, "seconds": 1.5}]


def test_answers_are_read_without_gold():
    ((_, prediction),) = open_run(PREDICTIONS, [{"id": "a", "state": "text"}], SCHEMA, Options(), needs_gold=False)
    found = answer_rows(SCHEMA.root, AnswerReader(Options()).read(SCHEMA, prediction))
    assert [(str(address), answer.value, answer.details) for address, _, answer in found] == [
        ("total", 5, {"page": 2}),
        ("lines[0].sku", "B", None),
        ("lines[2].sku", "X", None),
    ]
    assert prediction.details == {"seconds": 1.5}


def test_a_verdict_knows_its_items_and_what_came_with_its_answer():
    gold = {"id": "a", "total": 5, "lines": [{"sku": "A"}, {"sku": "B"}]}
    evidence = table_of(fieldscore.score(PREDICTIONS, [gold], SCHEMA)).evidence
    items = [evidence.items[at] for at in evidence.item_of_row[1:]]
    assert [(item.gold_position, item.answer_position) for item in items] == [(0, None), (1, 0), (None, 2)]
    assert (evidence.details, evidence.case_details) == ({0: {"page": 2}}, [{"seconds": 1.5}])
