"""Saving an inferred schema, and giving it again, changes no score."""

import pytest

import fieldscore

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


@pytest.mark.parametrize("saving", [["schema.yaml"], ["schema.json", "--json-schema"]])
@pytest.mark.parametrize("flags", [[], ["--coerce"]])
def test_in_the_command(cli, root, tmp_path, saving, flags):
    gold, answers = (root / "examples/tutorial" / name for name in ("gold.xlsx", "small.jsonl"))
    reading, saved = ["--not-labelled", "?"], tmp_path / saving[0]
    assert cli("schema", gold, *reading, "--out", saved, *saving[1:]).status == 0
    inferred, given = (
        cli("score", gold, answers, *reading, *flags, "--json", *more).json for more in ([], ["--schema", saved])
    )
    assert inferred == given and given["exact"] > 0.5


@pytest.mark.parametrize(
    "answer",
    [
        "{'due_date': '2024-03-05', 'total': 5}",
        {"choices": [{"message": {"content": '{"Due Date": "2024-03-05", "total": 5}'}}]},
    ],
)
def test_loose_names_leave_the_rest_of_the_reading_as_it_is(save, answer):
    gold = save("gold.csv", "Due Date,total\n2024-03-05,5\n")
    for schema in (None, {"Due Date": "date", "total": "number"}):
        assert fieldscore.score([answer], gold, schema, coerce=True)["exact"] == 1


def test_loose_names_leave_the_advice_on_at_and_the_option_from(save):
    gold, schema = save("gold.csv", "Due Date,total\n2024-03-05,5\n"), {"Due Date": "date", "total": "number"}
    with pytest.warns(fieldscore.InputWarning, match="add --at data"):
        fieldscore.score([{"data": {"Due Date": "2024-03-05", "total": 5}}], gold, schema)
    answer = {"due_date": "2024-03-05", "Total": 4, "gross": 5}
    assert fieldscore.score([answer], gold, schema, matching={"total": {"from": "gross"}})["exact"] == 1
