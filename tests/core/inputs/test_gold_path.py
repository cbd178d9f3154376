import json
import shutil

import pytest

import fieldscore
from fieldscore import InputError, InputWarning

SCHEMA = {"total": "number", "state": "text"}
RIGHT = {"total": 5, "state": "Ohio"}
ANSWERS = [{"id": "b", "total": 1, "state": "Ohio"}, {"id": "a", **RIGHT}]


@pytest.mark.parametrize(
    ("wrap", "options"),
    [
        (lambda name: {"id": name, "by": "x", "labels": {"fields": RIGHT}}, {"gold_at": "labels.fields"}),
        (lambda name: {"id": name, "labels": [json.dumps(RIGHT)]}, {"gold_at": "labels[0]"}),
        (lambda name: {"fields": RIGHT | {"id": name}}, {"gold_at": "fields"}),
        (lambda name: {"file": name, "gold": {"v": RIGHT}}, {"gold_at": "gold.v", "id_column": "file"}),
        (lambda name: {"v": RIGHT | {"file": name}}, {"gold_at": "v", "id_column": "file"}),
    ],
)
@pytest.mark.parametrize("schema", [SCHEMA, None])
@pytest.mark.filterwarnings("ignore:No schema was given")
def test_wrapped_gold_scores_and_signs_as_bare_gold_does(wrap, options, schema):
    bare = fieldscore.score(ANSWERS, [{"id": name, "gold": RIGHT} for name in "ab"], SCHEMA)
    result = fieldscore.score(ANSWERS, [wrap("a"), wrap("b")], schema, **options)
    assert (result["exact"], result.signature) == (0.75, bare.signature)


def test_a_column_of_a_table_may_hold_the_wrapper(tmp_path):
    cell = json.dumps({"parse": RIGHT}).replace('"', '""')
    (path := tmp_path / "gold.csv").write_text(f'id,truth\na,"{cell}"\nb,"{cell}"\n')
    assert fieldscore.score(ANSWERS, path, SCHEMA, gold_at="truth.parse")["exact"] == 0.75


@pytest.mark.parametrize("second", [{}, {"v": None}])
def test_a_case_with_nothing_at_the_path_is_never_all_null(second):
    with pytest.raises(InputError, match=r'references\[1\].*no gold at "v"'):
        fieldscore.score(ANSWERS, [{"id": "a", "v": RIGHT}, {"id": "b", **second}], SCHEMA, gold_at="v")


def test_gold_that_looks_wrapped_names_the_option():
    gold = [{"id": name, "labels": {"fields": RIGHT}} for name in "ab"]
    with pytest.raises(InputError, match=r"add --gold-at labels\.fields"):
        fieldscore.score(ANSWERS, gold, SCHEMA)
    with pytest.warns(InputWarning) as warned:
        fieldscore.score(ANSWERS, gold)
    assert any("add --gold-at labels.fields" in str(each.message) for each in warned)


@pytest.mark.filterwarnings("ignore:No schema was given")
def test_azures_invoices_score_as_they_lie_and_a_picture_beside_a_pdf_costs_no_text(shared, tmp_path):
    folder = shared / "theirs/azure-invoices/samples/assets/invoices"
    answers = {path.stem: json.loads(path.read_text())["0_expected"] for path in folder.glob("*.json")}
    assert fieldscore.score(answers, folder, gold_at="0_expected")["exact"] == 1
    with pytest.warns(InputWarning) as warned:
        fieldscore.score({name: json.dumps(each) for name, each in answers.items()}, folder)
    assert any("add --gold-at 0_expected." in str(each.message) for each in warned)
    for suffix in (".json", ".pdf"):
        shutil.copy(folder / f"invoice_1{suffix}", tmp_path)
    (tmp_path / "invoice_1.png").write_bytes(b"never opened")
    one = {"invoice_1": {"invoice_id": "3847193", "vendor_name": "Nowhere Ltd"}}
    result = fieldscore.score(one, tmp_path, gold_at="0_expected", documents=tmp_path, ground=True, ocr="off")
    assert result["ungrounded"] == 0.5
