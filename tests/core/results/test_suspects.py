"""Which gold is suspect, and in what order."""

import pytest

import fieldscore
from benchmarks import suspects as benchmark

LINE = {"name": "text", "qty": "number", "price": "number"}
SCHEMA = {"vendor": "text", "total": "number", "lines": {"type": "list[record]", "fields": LINE}}
BOLT, NUT, PIN = ({"name": name, "qty": at, "price": at + 0.5} for at, name in enumerate(("bolt", "nut", "pin"), 1))


def suspects(gold, *answers, state=None, **options):
    cases = [{"id": "d", "gold": gold, "state": state}]
    runs = {f"r{at}": fieldscore.score([each], cases, SCHEMA, **options) for at, each in enumerate(answers)}
    return fieldscore.rank(runs).suspect_gold


def brief(found):
    return [(each["address"], each["gold"], each["answer"]) for each in found]


def test_most_runs_must_give_one_answer_and_more_votes_come_first():
    gold, other = {"vendor": "Acme", "total": 1}, {"vendor": "Apex", "total": 2}
    found = suspects(gold, other, other, gold | {"vendor": "APEX"})
    assert brief(found) == [("vendor", "Acme", "Apex"), ("total", 1, 2)]
    assert (found[1]["id"], found[1]["runs"], found[1]["why"]) == ("d", ["r0", "r1"], "2 of 3 runs give this answer.")
    assert not suspects({"total": 1}, {"total": 2}, {"total": 3}, {"total": 4})
    assert not suspects({"total": 1}, {"total": 2}, {"total": 2}, {"total": 1}, {"total": 1})


def test_answers_are_equal_by_the_matching_options():
    answers = {"vendor": "A-pex"}, {"vendor": "Ap ex"}
    assert not suspects({"vendor": "Acme"}, *answers)
    assert suspects({"vendor": "Acme"}, *answers, matching={"vendor": {"ignore": ["spaces", "punctuation"]}})


def test_null_is_gold_and_an_answer_but_failures_and_malformed_answers_are_no_votes():
    assert brief(suspects({"total": 1}, *[{"vendor": "Acme"}] * 2)) == [("total", 1, None), ("vendor", None, "Acme")]
    assert not suspects({"total": 1}, "sorry", "sorry", {"total": 1})
    assert not suspects({"total": 1}, *[{"total": "one"}] * 2)
    assert suspects({"total": 1}, "sorry", "sorry", *[{"total": 2}] * 2)[0]["why"] == "2 of 2 runs give this answer."


def test_line_items_go_by_the_golds_positions_in_any_order():
    changed, gold = NUT | {"qty": 7}, {"lines": [BOLT, NUT]}
    found = suspects(
        gold, {"lines": [changed, PIN, BOLT]}, {"lines": [PIN | {"qty": 9}, BOLT, changed]}, {"lines": [PIN]}
    )
    assert brief(found) == [("lines[2]", None, PIN), ("lines[1].qty", 2, 7)]
    assert brief(suspects(gold, *[{"lines": [BOLT]}] * 2)) == [("lines[1]", NUT, None)]
    assert not suspects({}, {"lines": [BOLT]}, {"lines": [NUT]})


def test_one_run_is_enough_if_the_document_has_its_answer_and_lacks_the_gold():
    answers = {"total": 1250}, {"total": 125}
    (found,) = suspects({"total": 125}, *answers, state="Total: 1,250.00")
    assert found["why"] == "1 of 2 runs gives this answer. The document has it, and lacks the gold."
    assert not suspects({"total": 125}, *answers, state="Total: 125 of 1,250.00")


def test_the_document_orders_equal_votes():
    found = suspects({"vendor": "Acme", "total": 1}, *[{"vendor": "Apex", "total": 2}] * 2, state="Apex, total 1")
    assert [each["address"] for each in found] == ["vendor", "total"]


def test_errors_planted_in_docubench_come_first(shared):
    with pytest.warns(fieldscore.InputWarning):
        (errors,) = benchmark.found(shared / "theirs/docubench", [3])
    assert len(errors) == 50 and sum(is_found for _, is_found in errors) >= 40
