"""`label --gold`, with a stand-in for the time that its page is open."""

import json

import pytest

from fieldscore.cli import serving

LINE = {"type": "object", "properties": {"name": {"type": "string"}, "qty": {"type": "number"}}}
PARTS = LINE | {"properties": LINE["properties"] | {"parts": {"type": "array", "items": LINE}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "total": {"type": "number"},
        "vendor": {"type": "object", "properties": {"city": {"type": "string"}}},
        "fees": {"type": "object", "additionalProperties": {"type": "number"}},
        "grid": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}},
        "free": {},
        "lines": {"type": "array", "items": PARTS},
    },
}
BOLT, NUT, PIN, CAP = ({"name": name, "qty": at} for at, name in enumerate(("bolt", "nut", "pin", "cap"), 1))
TRUTH = {
    "total": 5,
    "vendor": {"city": "Oslo"},
    "fees": {"late": 2, "post": 3},
    "grid": [[1, 2], [3, 4]],
    "free": {"a": {"b": 1}, "c": "x"},
    "lines": [NUT | {"parts": [PIN, CAP]}, PIN | {"parts": [BOLT]}],
}
FLAWED = {
    "total": {"value": 50, "source": "span"},
    "fees": {"gone": 1, "late": 20},
    "grid": [[1, 2]],
    "free": {"a": {"b": 2}},
    "lines": [BOLT, NUT | {"qty": 20, "parts": [PIN | {"qty": 9}], "note": "kept"}, CAP],
}


@pytest.fixture
def correct(cli, file, monkeypatch):
    """Run the command, settling each question with `choose(question)`."""

    def run(choose, gold, *words):
        def answer_all(job, host, port, open_browser):
            for question in job:
                question.settle(choose(question))

        monkeypatch.setattr(serving, "serve", answer_all)
        return cli("label", gold, *words, "--gold", gold, "--labels", file)

    return run


def of_runs(question):
    return question.answers["a"]


@pytest.fixture
def given(jsonl, save):
    gold = jsonl("gold.jsonl", [{"id": "d", "tags": {"t": 1}, "gold": FLAWED}, {"id": "e", "total": 1}])
    runs = [jsonl(f"{name}.jsonl", [{"id": "d", "prediction": TRUTH}, {"id": "e", "total": 1}]) for name in "ab"]
    return gold, *runs, "--schema", save("schema.json", json.dumps(SCHEMA)), "--extra-gold", "ignore"


def test_every_shape_is_corrected_and_the_rest_is_kept(cli, correct, given, file):
    gold, run, _, *flags = given
    before, said = gold.read_bytes(), correct(of_runs, *given)
    assert said.status == 0 and "The ranking stays: a, b." in said.out, said.err
    out = file.with_suffix(".corrected.jsonl")
    assert cli("score", out, run, *flags, "--json").json["exact"] == 1 and gold.read_bytes() == before
    first, second = map(json.loads, out.read_text().splitlines())
    assert first["tags"] == {"t": 1} and first["gold"]["lines"][0]["note"] == "kept"
    assert first["gold"]["total"] == {"value": 5, "source": "span"} and first["gold"]["fees"] == TRUTH["fees"]
    assert second == {"id": "e", "gold": {"total": 1}}
    assert cli("compare", out, *given[1:], "--json").json["suspect_gold"] == []


def test_choosing_the_gold_changes_nothing(cli, correct, given, file):
    gold, run, _, *flags = given
    assert "0 corrections" in correct(lambda question: next(iter(question.answers.values())), *given).out
    old, new = (cli("score", each, run, *flags, "--json").json for each in (gold, file.with_suffix(".corrected.jsonl")))
    assert old == new


def test_a_sheet_without_a_schema_and_a_ranking_that_changes(cli, correct, jsonl, save, tmp_path):
    gold = save("gold.csv", "Doc,zip,total\n1,01234,10\n2,5,20\n3,6,30\n")
    answers = {"c": (10, 20, 9), "a": (1, 2, 30), "b": (1, 2, 8)}
    runs = [
        jsonl(f"{name}.jsonl", [{"id": at, "total": total} for at, total in enumerate(totals, 1)])
        for name, totals in answers.items()
    ]
    flags, out = ["--id-column", "Doc"], tmp_path / "new.jsonl"
    listed = cli("compare", gold, *runs, *flags).out
    assert "The gold may be wrong in 5 places" in listed and "3 of 3 runs give no value" in listed
    choose = lambda question: of_runs(question) or question.candidates[0]  # noqa: E731
    said = correct(choose, gold, *runs, *flags, "--out", out)
    assert "2 corrections to the gold. The ranking changes from c, a, b to a, b, c." in said.out, said.err
    assert cli("score", out, runs[1], *flags, "--json").json["exact"] == 0.5


def test_no_file_is_lost_and_answers_stay_with_their_gold(correct, given, file, jsonl):
    out = file.with_suffix(".corrected.jsonl")
    assert "one of the inputs" in correct(of_runs, *given, "--out", given[0]).err and not file.exists()
    assert "2 of 2 questions" in correct(of_runs, *given, "--budget", "2").out
    assert correct(of_runs, *given).status == 0
    out.write_text(out.read_text().replace("Oslo", "Bergen"))
    assert "so it is kept" in correct(of_runs, *given).err
    out.unlink()
    jsonl("gold.jsonl", [{"id": "d", "total": 7}, {"id": "e", "total": 1}])
    assert "about other gold" in correct(of_runs, *given).err and not out.exists()
