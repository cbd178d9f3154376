"""Folders as other people's benchmarks and runs leave them."""

import json
import random
import warnings

import pytest

import fieldscore
from fieldscore import InputError
from fieldscore.api import read_references
from fieldscore.core.base.errors import InputWarning
from fieldscore.core.base.options import Options
from fieldscore.core.inputs.runs import open_run

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.core.base.errors.InputWarning")
SCHEMA = {"total": "number"}


@pytest.fixture
def folder(tmp_path):
    def write(name, files):
        (tmp_path / name).mkdir()
        for stem, value in files.items():
            (tmp_path / name / f"{stem}.json").write_text(json.dumps(value))
        return tmp_path / name

    return write


def totals(suffix="", **more):
    return {f"a{suffix}": {"total": 1}, f"a_b{suffix}": {"total": 2}, f"c.1{suffix}": {"total": 3}} | more


@pytest.mark.parametrize("ours", ["", ".gold", "_truth", ".pdf"])
@pytest.mark.parametrize("theirs", ["", ".pred", "_ocr_gpt-4.1_predicted", ".pdf.out"])
@pytest.mark.parametrize("limit", [None, 2])
def test_files_pair_through_constant_suffixes(folder, ours, theirs, limit):
    run = folder("run", totals(theirs, _report={"total": 3, "model": "x", "seconds": 2}))
    with pytest.warns(InputWarning, match='passed over 1 file.*"_report"'):
        result = fieldscore.score(run, folder("gold", totals(ours)), SCHEMA, limit=limit)
    assert (result["cases"], result["exact"]) == (limit or 3, 1)


def test_a_folder_with_a_suffix_pairs_with_records(folder):
    records = [{"id": key} | value for key, value in totals().items()]
    assert fieldscore.score(records, folder("gold", totals(".gold")), SCHEMA)["exact"] == 1
    assert fieldscore.score(folder("run", totals("_pred")), records, SCHEMA)["exact"] == 1


@pytest.mark.parametrize(
    ("gold", "run", "problem"),
    [
        (["a_1", "b_1"], ["a_2", "b_2"], "no case has the id"),
        (["scan_a"], ["scan_b"], "no case has the id"),
        (["a", "b"], ["a", "b", "c"], 'no case has the id "c"'),
        (["a", "b"], ["a_x", "b_x", "a_y", "b_y"], "its own folder"),
        (["a", "b", "c"], ["a_x", "b_x", "c_y"], 'no case has the id "c_y"'),
    ],
)
def test_doubtful_names_are_not_paired(folder, gold, run, problem):
    gold, run = (folder(name, {s: {"total": 1} for s in stems}) for name, stems in (("g", gold), ("r", run)))
    with pytest.raises(InputError, match=problem):
        fieldscore.score(run, gold, SCHEMA, missing="skip")


def test_gold_and_predictions_may_share_a_folder(folder):
    both = folder("both", totals(".gold") | totals(".pred") | {"a.pred": {"total": 9}})
    assert fieldscore.score(both, both, SCHEMA)["exact"] == pytest.approx(2 / 3)


def test_each_case_has_its_own_schema(folder):
    schemas = folder("schemas", {"a.schema": {"id": "text", "n": "text"}, "b.schema": {"n": "number"}, "z.schema": 1})
    gold = folder("gold", {"a": {"id": "X-1", "n": "one"}, "b": {"n": 1}})
    result = fieldscore.score(folder("run", {"a": {"id": "X-2", "n": "one"}, "b": {"n": 1}}), gold, schemas)
    assert (result["fields"], [(row["id"], row["field"]) for row in result.mistakes()]) == (3, [("a", "id")])
    assert result.signature.startswith("rules:strict")
    with pytest.raises(InputError, match='no schema for 1 case: "c"'):
        fieldscore.score({}, {"b": {"n": 1}, "c": {"n": 1}}, schemas)


def test_a_later_schema_may_have_a_field_called_id(folder):
    schemas = folder("schemas", {"a": SCHEMA, "b": {"id": "text"}})
    gold = folder("gold", {"a": {"total": 1}, "b": {"id": "X"}})
    assert fieldscore.score(gold, gold, schemas)["exact"] == 1


def test_an_array_is_one_case_of_rows(folder):
    gold = folder("gold", {"a": [{"n": 1}, {"n": 2}], "b": [{"n": 3}], "c": []})
    result = fieldscore.score(folder("run", {"a": [{"n": 2}, {"n": 1}], "b": [{"n": 4}], "c": []}), gold)
    assert {(row["id"], row["field"]) for row in result.mistakes()} == {("b", "rows[].n")}


def test_at_keeps_the_other_keys_as_details():
    given = [{"id": "a", "cost": 0.5, "out": [{"fields": {"total": 1}}]}]
    schema = fieldscore.Schema(SCHEMA)
    ((_, prediction),) = open_run(given, [{"id": "a", "total": 1}], schema, Options(at="out.0.fields"))
    assert (prediction.answers, prediction.details) == ({"total": 1}, {"cost": 0.5})


@pytest.mark.parametrize("wrap", [dict, json.dumps, lambda x: {"prediction": x}, lambda x: f"Here: {json.dumps(x)}"])
def test_at_reads_any_form_of_prediction(wrap):
    result = fieldscore.score([wrap({"data": {"total": 1}}), wrap({"total": 1})], [{"total": 1}] * 2, SCHEMA, at="data")
    assert result["exact"] == 0.5


def test_at_is_suggested_and_a_wrong_one_is_refused():
    run, gold = [{"result": {"data": {"total": 1}}}], [{"total": 1}]
    with pytest.warns(InputWarning, match=r"add --at result\.data\."):
        fieldscore.score(run, gold, SCHEMA)
    with pytest.raises(InputError, match=r'anything at "data"\. The first has "result"'):
        fieldscore.score(run, gold, SCHEMA, at="data")


def test_kinds_of_document_are_inferred_apart():
    gold = [dict.fromkeys(("date", "a", "b", "c"), 1), dict.fromkeys(("date", "x", "y", "z"), "text")]
    with pytest.warns(InputWarning, match="2 kinds"):
        assert fieldscore.score(gold, gold)["fields"] == 8


@pytest.mark.parametrize(("cases", "stated"), [(10, 8), (30, 5), (200, 4), (50, 12)])
def test_gold_that_leaves_out_its_nulls_is_one_kind(cases, stated):
    for seed in range(10):
        draw = random.Random(seed)
        gold = [{f"f{n}": 1 for n in draw.sample(range(20), stated)} for _ in range(cases)]
        assert len({case.schema for case in read_references(gold, None, Options())}) == 1


FAULTY_SCHEMA = {"total": "number", "items": {"type": "list[record]", "fields": {"n": "number", "name": "text"}}}
FAULTY = [
    {"total": "x", "note": 1},
    {"total": 2, "items": [{"n": "y", "name": "a", "page": 1}, {"n": "z", "name": "b"}]},
]


def test_all_faults_are_reported_by_kind():
    with pytest.raises(InputError) as caught:
        fieldscore.score([{}] * 3, [*FAULTY, 7], FAULTY_SCHEMA)
    for part in ("6 faults", "2 gold keys", "3 gold values", "1 case", "--extra-gold ignore", "--bad-gold skip"):
        assert part in str(caught.value)


def test_what_is_left_out_is_counted_and_signed():
    run = [{"total": 5}, {"total": 2, "items": [{"n": 1, "name": "b"}, {"n": 1, "name": "a"}]}]
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = fieldscore.score(run, FAULTY, FAULTY_SCHEMA, extra_gold="ignore", bad_gold="skip")
    assert [str(each.message)[:26] for each in caught] == ["Did not score 2 gold keys ", "Did not score 3 gold value"]
    assert (result["exact"], result["fields"]) == (1, 4)
    assert "|extra_gold:ignore|bad_gold:skip|" in result.signature
    with pytest.raises(InputError, match="3 faults"):
        fieldscore.score(run, FAULTY, FAULTY_SCHEMA, extra_gold="ignore")


def test_gold_for_another_schema_is_not_read_as_all_null():
    with pytest.raises(InputError, match="none of the schema's fields"):
        fieldscore.score([{}], [{"sum": 1}], SCHEMA, extra_gold="ignore")


def test_a_sheets_unreadable_cells_are_skipped_too(save):
    gold = save("gold.csv", "id,total\na,1\nb,soon\nc,later\n")
    run = {key: {"total": 1} for key in "abc"}
    assert fieldscore.score(run, gold, SCHEMA, bad_gold="skip")["fields"] == 1


def test_cases_with_no_prediction_can_be_left_out():
    with pytest.raises(InputError, match="--missing skip"):
        fieldscore.score({"a": {"total": 1}}, totals(), SCHEMA)
    with pytest.warns(InputWarning, match="scored 1 of 3 cases"):
        result = fieldscore.score({"a": {"total": 1}}, totals(), SCHEMA, missing="skip")
    assert (result["cases"], result["exact"], "|missing:skip|" in result.signature) == (1, 1, True)


@pytest.mark.parametrize(
    ("system", "published"), [("claude", 90.33), ("gpt", 93.54), ("gemini", 95.80), ("docupipe_high", 97.24)]
)
def test_docubench_is_within_a_point_of_its_published_scores(cli, shared, root, system, published):
    at = shared / "theirs/docubench"
    options = ("--schema", at / "schemas", "--at", "data", "--matching", root / "examples/matching/docubench.yaml")
    run = cli("score", at / "labels", at / "results" / system, *options, "--json")
    assert run.json["cases"] == 50
    assert 100 * run.json["macro_case_exact"] == pytest.approx(published, abs=1)


def test_extractbench_scores_one_against_itself(shared):
    results = [
        fieldscore.score(*[schema.parent / "pdf+gold"] * 2, schema, extra_gold="ignore", bad_gold="skip")
        for schema in (shared / "theirs/extract-bench").rglob("*-schema.json")
    ]
    assert sum(result["cases"] for result in results) == 29
    assert [result["exact"] for result in results] == [1] * 4


def test_longlistbench_scores_as_it_lies(cli, data_dir):
    run = data_dir / "predictions/longlist/benchmarks/results/claude_opus48_full_current_ocr_v2"
    done = cli("score", data_dir / "longlist/data/ground_truth", run, "--coerce", "--limit", 3, "--json")
    assert (done.json["cases"], "evaluation_report" in done.err) == (3, True)
    assert done.json["exact"] > 0.5
