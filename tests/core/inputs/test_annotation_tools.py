"""Label Studio's, DocILE's and langextract's files, as gold and as predictions."""

import json

import pytest

import fieldscore
from fieldscore import InputError, InputWarning, score

pytestmark = pytest.mark.filterwarnings("ignore:No schema was given")
TEXT = "Acme bills $1,200.50 for 2 bolts and 5 nuts. Pay Acme."
SCHEMA = {"vendor": "text", "total": "number"}
LINES = {"lines": {"type": "list[record]", "fields": {"item": "text", "qty": "number"}}}
RIGHT = {"vendor": "Acme", "total": 1200.5}


def result(key, kind, value, name="label", **more):
    return {"id": key, "from_name": name, "to_name": "doc", "type": kind, "value": value, **more}


def span(label, text, **more):
    start = TEXT.rindex(text)
    return result(text, "labels", {"start": start, "end": start + len(text), "text": text, "labels": [label]}, **more)


def relation(one, other):
    return {"type": "relation", "from_id": one, "to_id": other, "direction": "right"}


def task(key, *annotations, predictions=(), data=None):
    def entries(given):
        return [each if isinstance(each, dict) else {"id": 9, "result": each, "lead_time": 4.2} for each in given]

    about = {"id": key, "data": data or {"body": TEXT, "ref": f"r{key}"}, "created_at": "2024-03-05T10:00:00Z"}
    return about | {"annotations": entries(annotations), "predictions": entries(predictions)}


def extraction(label, text, **attributes):
    place = {"start_pos": TEXT.index(text), "end_pos": TEXT.index(text) + len(text)} if text in TEXT else None
    return {"extraction_class": label, "extraction_text": text, "char_interval": place, "attributes": attributes}


def document(key, *extractions, text=TEXT):
    return {"extractions": list(extractions), "text": text, "document_id": key}


def saved(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(map(json.dumps, value)) if path.suffix == ".jsonl" else json.dumps(value))
    return path


BOTH = [span("Vendor", "Acme"), span("total", "$1,200.50")]
CELLS = [span("item", "bolts"), span("qty", "2"), span("item", "nuts"), span("qty", "5")]


def test_an_export_is_gold_with_its_text():
    scored = score([{"id": "1", "vendor": "Birch", "total": 1200.5}], [task(1, BOTH)], SCHEMA, ground=True)
    assert (scored["exact"], scored["ungrounded"]) == (0.5, 0.5)
    assert list(fieldscore.infer_schema([task(1, BOTH)]).to_dict()) == ["Vendor", "total"]


@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_one_export_is_both_sides_and_a_task_with_no_prediction_is_not_scored_against_itself(tmp_path, schema):
    tasks = [task(1, BOTH, predictions=[BOTH]), task(2, BOTH, predictions=[BOTH[:1]]), task(3, BOTH), task(4, BOTH)]
    for each in tasks:
        saved(tmp_path / f"tasks/{each['id']}.json", each)
    for path in (saved(tmp_path / "export.json", tasks), tmp_path / "tasks"):
        assert score(path, path, schema)["exact"] == 3 / 8
    assert score(tasks, tasks, schema, at="annotations.0")["exact"] == 1


@pytest.mark.parametrize(
    "given", [[], [{"result": [], "was_cancelled": True}], [{"result": [], "reviews": [{"accepted": False}]}]]
)
def test_a_task_that_is_not_labelled_is_left_out_with_its_prediction(given):
    with pytest.warns(InputWarning, match='left out 1 document.*"1"'):
        scored = score({"1": RIGHT, "2": RIGHT}, [task(1, *given), task(2, *given, BOTH)], SCHEMA)
    assert scored["exact"] == 1


def test_an_empty_annotation_says_that_every_field_is_null():
    assert score([RIGHT, RIGHT], [task(1, []), task(2, BOTH)], SCHEMA)["exact"] == 0.5


def test_annotators_must_agree_unless_one_is_the_ground_truth():
    other = [BOTH[0], span("total", "2")]
    assert score([RIGHT], [task(1, BOTH, BOTH[::-1])], SCHEMA)["exact"] == 1
    assert score([RIGHT], [task(1, other, {"result": BOTH, "ground_truth": True})], SCHEMA)["exact"] == 1
    with pytest.raises(InputError, match='"total" differs between'):
        score([RIGHT], [task(1, BOTH, other)], SCHEMA)
    with pytest.warns(InputWarning, match="Did not score 1 gold value"):
        assert score([{"vendor": "Acme"}], [task(1, BOTH, other)], SCHEMA, bad_gold="skip")["exact"] == 1


def test_several_models_predictions_must_be_chosen_from():
    tasks = [task(1, BOTH, predictions=[BOTH, BOTH[:1]])]
    with pytest.raises(InputError, match=r"--at predictions\.0"):
        score(tasks, tasks, SCHEMA)
    assert score(tasks, tasks, SCHEMA, at="predictions.1")["exact"] == 0.5


def test_a_repeated_label_is_never_settled_by_its_order():
    twice = [*BOTH, span("total", "2")]
    with pytest.raises(InputError, match=r'"total" takes one value.*Make it a list'):
        score([RIGHT], [task(1, twice)], SCHEMA)
    assert (
        score([{"total": [2, 1200.5], "vendor": "Acme"}], [task(1, twice)], SCHEMA | {"total": "list[number]"})["exact"]
        == 1
    )
    assert score([RIGHT], [task(1, [*BOTH, BOTH[0] | {"id": "again"}])], SCHEMA)["exact"] == 1
    assert score([task(1, predictions=[twice])], [RIGHT], SCHEMA)["exact"] == 0.5
    ranked = [BOTH[0], span("total", "2", score=0.2), span("total", "$1,200.50", score=0.9)]
    assert score([task(1, predictions=[ranked])], [RIGHT], SCHEMA)["exact"] == 1


def test_relations_make_line_items():
    linked = [*CELLS, relation("bolts", "2"), relation("5", "nuts")]
    lines = [{"item": "nuts", "qty": 5}, {"item": "bolts", "qty": 2}]
    assert score([{"lines": lines}], [task(1, linked)], LINES)["exact"] == 1
    assert score([task(1, predictions=[linked])], [{"lines": lines}], LINES)["exact"] == 1
    assert (
        score([{"item": ["bolts", "nuts"]}], [task(1, [*linked[::2], linked[-1]])], {"item": "list[text]"})["exact"]
        == 1
    )
    with pytest.raises(InputError, match="Link each item's values"):
        score([{"lines": lines}], [task(1, CELLS)], LINES)


def test_a_box_has_its_transcription_its_page_and_its_files_name():
    box = {"x": 10, "y": 20, "width": 30, "height": 5, "rotation": 0}
    parts = [("rectangle", {}), ("labels", {"labels": ["vendor"]}), ("textarea", {"text": ["Acme"]})]
    region = [result("a", kind, box | value, kind, item_index=1) for kind, value in parts]
    whole = result("b", "number", {"number": 1200.5}, "total")
    tasks = [task(1, [*region, whole], predictions=[region], data={"ocr": "/data/upload/3/0a1b2c3d-inv%201.png"})]
    for page, expected in ((2, 1), (1, 0)):
        cited = {
            "id": "inv 1",
            "vendor": {"value": "Acme", "page": page, "box": [0.1, 0.2, 0.4, 0.25]},
            "total": 1200.5,
        }
        scored = score([cited], tasks, SCHEMA, id_column="ocr")
        assert (scored["exact"], scored["box_f1"]) == (1, expected)
    assert score(tasks, tasks, SCHEMA, id_column="ocr")["box_f1"] == 1
    with pytest.raises(InputError, match="region with no text"):
        score([RIGHT], [task(1, [*region[:2], whole])], SCHEMA)


def test_a_regions_values_and_an_extractions_attributes_make_a_record():
    schema = {"item": {"type": "list[record]", "fields": {"text": "text", "qty": "number"}}}
    tasks = [task(1, [span("item", "bolts"), result("bolts", "number", {"number": 2}, "qty")])]
    for qty, expected in (("2", 1), ("3", 0.5)):
        run = [document("1", extraction("item", "bolts", qty=qty))]
        assert score(run, tasks, schema)["exact"] == score(tasks, run, schema, at="annotations.0")["exact"] == expected


def test_the_minimal_export_is_refused():
    record = {"id": 1, "text": TEXT, "label": [BOTH[0]["value"]], "annotator": 1, "annotation_id": 2, "lead_time": 3}
    with pytest.raises(InputError, match=r"JSON-MIN.*Export the project as JSON"):
        score([RIGHT], [record])


def test_printed_gold_with_two_readings_asks():
    gold = [document("a", extraction("due", "03/04/2024"))]
    with pytest.raises(InputError, match="--date-order"):
        score([{"due": "2024-04-03"}], gold, {"due": "date"})
    assert score([{"due": "2024-04-03"}], gold, {"due": "date"}, date_order="dmy")["exact"] == 1


@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_langextract_on_both_sides_in_files_and_folders(tmp_path, schema):
    both = [extraction("vendor", "Acme"), extraction("total", "$1,200.50")]
    gold, run = [document("a", *both), document("b", *both)], [document("b"), document("a", *both)]
    for side, records in (("gold", gold), ("run", run)):
        saved(tmp_path / f"{side}.jsonl", records)
        saved(tmp_path / f"{side}.json", records[-1] | {"document_id": "a"})
        for each in records:
            saved(tmp_path / f"{side}/{each['document_id']}.json", each | {"document_id": "doc_0a1b2c3d"})
    for suffix, expected in ((".jsonl", 0.5), ("", 0.5), (".json", 1)):
        scored = score(tmp_path / f"run{suffix}", tmp_path / f"gold{suffix}", schema, ground=True)
        assert (scored["exact"], scored["ungrounded"]) == (expected, 0)


def test_random_ids_join_by_position_only_if_the_texts_agree():
    def run(prefix, *texts):
        return [document(f"doc_{prefix}{len(text):07}", extraction("vendor", text), text=text) for text in texts]

    assert score(run("a", "Acme", "Birch"), run("b", "Acme", "Birch"))["exact"] == 1
    with pytest.raises(InputError, match="another text"):
        score(run("a", "Birch", "Acme"), run("b", "Acme", "Birch"))


def test_labels_that_the_schema_lacks_are_reported():
    found = [document("a", extraction("vendor", "Acme"), extraction("item", "nuts"))]
    with pytest.raises(InputError, match='"item", which the schema does not declare'):
        score([RIGHT], found, SCHEMA)
    with pytest.raises(InputError, match='The labels are "vendor"'):
        score([{}], found, {"due": "date"}, extra_gold="ignore")
    with pytest.warns(InputWarning, match='schema lacks: "item"'):
        assert (
            score(
                found,
                [{"seller": {"name": "Acme"}}],
                {"seller": {"type": "record", "fields": {"name": {"type": "text", "options": {"from": "vendor"}}}}},
            )["exact"]
            == 1
        )


def test_a_schema_that_declares_a_tools_key_keeps_it_as_a_field():
    record = document("a", {"extraction_class": "x", "extraction_text": "y"})
    schema = {"extractions": "any", "text": "text", "document_id": "text"}
    assert score([record | {"text": "other"}], [record], schema)["exact"] == 3 / 4


def test_dociles_sample_as_gold_and_in_its_form_for_predictions(shared, tmp_path):
    folder = shared / "theirs/docile/tests/data/sample-dataset/annotations"
    (path,) = folder.iterdir()
    given = json.loads(path.read_text())
    fields = [each | {"score": 0.9} for each in given["field_extractions"] + given["line_item_extractions"]]
    noise = fields[0] | {"text": "noise", "score": 1, "use_only_for_ap": True}
    run = saved(tmp_path / "run.json", {path.stem: [*fields, noise]})
    for gold in (folder, path):
        scored = score(run, gold)
        assert (scored["exact"], scored["page_f1"], scored["box_f1"]) == (1, 1, 1)
    inferred = fieldscore.infer_schema(folder).to_dict()
    assert inferred.keys() == {"line_items", *(each["fieldtype"] for each in given["field_extractions"])}
    due = {"value": 4585.49, "page": 1, "box": [0.804, 0.879, 0.877, 0.89]}
    with pytest.warns(InputWarning, match="Did not score"):
        scored = score({path.stem: {"amount_due": due}}, folder, {"amount_due": "number"}, extra_gold="ignore")
    assert (scored["exact"], scored["box_f1"]) == (1, 1)


def test_a_region_on_a_pdf_has_its_own_units():
    value = {"x": 0.1, "y": 0.2, "width": 0.3, "height": 0.05, "pageIndex": 2, "ocrtext": "Acme"}
    tasks = [task(1, [result("a", "ocrlabels", value | {"ocrlabels": ["vendor"]})], data={"pdf": "s3://b/a.pdf"})]
    assert score([{"vendor": {"value": "Acme", "page": 2, "box": [0.1, 0.2, 0.4, 0.25]}}], tasks)["box_f1"] == 1


def test_a_malformed_extraction_fails_its_case_but_is_an_error_in_gold():
    broken = [document("a", extraction("vendor", "Acme"), {"extraction_text": "x"})]
    assert score(broken, [{"vendor": "Acme"}], SCHEMA)["exact"] == 0
    with pytest.raises(InputError, match='no "extraction_class"'):
        score([RIGHT], broken, SCHEMA)


def test_a_tools_records_may_be_wrapped_be_json_strings_or_have_a_schema_each(tmp_path):
    one = document("a", extraction("vendor", "Acme"))
    assert score({"a": {"vendor": "Acme"}}, [json.dumps(one)])["exact"] == 1
    assert score({"b": {"vendor": "Acme"}}, [{"id": "b", "v": one}], gold_at="v")["exact"] == 1
    saved(tmp_path / "a.json", SCHEMA)
    assert score({"a": RIGHT}, [one], tmp_path)["exact"] == 0.5


def test_a_table_of_a_tools_records_is_read_as_its_file_is(tmp_path):
    import pandas as pd

    tasks = [task(1, BOTH, predictions=[BOTH]), task(2, BOTH, predictions=[BOTH[:1]])]
    pd.DataFrame(tasks).to_parquet(path := tmp_path / "tasks.parquet")
    for table in (pd.DataFrame(tasks), path, pd.read_parquet(path)):
        assert score(table, table)["exact"] == 0.75


def test_whole_numbers_that_a_table_made_floats_keep_their_page_and_row():
    def fields(kind):
        about = {"page": kind(1), "line_item_id": kind(1), "bbox": [0.1, 0.1, 0.2, 0.2]}
        return [
            about | {"fieldtype": "item", "text": "nuts"},
            about | {"fieldtype": "qty", "text": "5", "line_item_id": 1},
        ]

    scored = score({"a": fields(float)}, {"a": fields(int)}, LINES)
    assert (scored["exact"], scored["page_f1"]) == (1, 1)


def test_a_predicted_box_in_pixels_is_a_wrong_citation():
    good = {"fieldtype": "vendor", "text": "Acme", "page": 0, "bbox": [0.1, 0.1, 0.2, 0.2]}
    assert score({"a": [good | {"bbox": [100, 100, 200, 200]}]}, {"a": [good]})["box_f1"] == 0
