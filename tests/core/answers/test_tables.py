"""A table of bare values is read by column. It must score as it does when read value by value."""

import random

import pytest

from fieldscore import InputError, score

CELLS = {
    "text": ["a", "A b", "", "none", "?", 5, True],
    "number": [0, 1, 1.0, 2.5, True, "1", "$1,200.50", "1,200", "-0", "n/a", float("nan")],
    "date": ["2024-03-05", "20240305", "03/05/2024", "31.02.24", "1,000 miles", ""],
    "boolean": [True, False, 1, "yes"],
    "list[text]": ["a", ""],
}
OPTIONS = [
    {},
    {"coerce": True},
    {"coerce": True, "decimal": ",", "date_order": "mdy"},
    {"coerce": True, "null_words": ["1"]},
    {"coerce": True, "matching": {"*": {"null_words": []}}},
    {"coerce": True, "matching": {"*": {"null_words": ["a", "1"]}}},
    {"not_labelled": "?", "bad_gold": "skip"},
    {"matching": {"*": {"rel_tol": 0, "abs_tol": 0}}},
]


def outcome(answer, gold, kinds, options):
    schema = {"rows": {"type": "list[record]", "fields": kinds}}
    try:
        result = score([{"rows": answer}], [{"rows": gold}], schema, **options)
    except InputError as error:
        return str(error)
    return repr((result.summary(), result.mistakes()))


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_envelopes_change_nothing(options):
    chance, scored = random.Random(0), 0
    for _ in range(80):
        kinds = {name: chance.choice(list(CELLS)) for name in "ab"}
        answer, gold = (
            [{name: chance.choice([*CELLS[kind][:most], None]) for name, kind in kinds.items()} for _ in range(3)]
            for most in (None, chance.choice([2, 4, None]))
        )
        wrapped = ([{name: {"value": cell} for name, cell in row.items()} for row in rows] for rows in (answer, gold))
        found = outcome(answer, gold, kinds, options)
        assert found == outcome(*wrapped, kinds, options)
        scored += "signature" in found
    assert scored > 10


def test_numbers_with_no_tolerance_pair_only_with_their_equals():
    schema = {"rows": {"type": "list[record]", "fields": {"n": "number"}}}
    gold, answer = ({"rows": [{"n": n} for n in side]} for side in ([1, 2.5, 3], [3.0, True, 2.5000001]))
    assert score([answer], [gold], schema, matching={"*": {"rel_tol": 0, "abs_tol": 0}})["row_recall"] == 1 / 3


def test_a_null_gold_row_with_remarks_inside_it_excuses_no_invented_row():
    inner = {"type": "record", "fields": {"value": "text", "unit": "text", "confidence": "number"}}
    schema = {"rows": {"type": "list[record]", "fields": {"size": inner}}}
    gold, answer = ({"rows": [{"size": {"value": each}} for each in side]} for side in (["a", None], ["a", "b"]))
    result = score([answer], [gold], schema)
    assert (result["fields"], result["hallucination"], result["row_invented"]) == (3, 0.5, 0.5)
