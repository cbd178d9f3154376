"""Citations: whether the document bears them out, and whether they are the gold's."""

import json
import pickle

import numpy as np
import pytest

import fieldscore
from fieldscore.core.grounding.pages import Page, Paged

TOTAL, CASH = [0.1, 0.0, 0.2, 0.1], [0.1, 0.1, 0.2, 0.2]


class Printed(Paged):
    """Each word is a tenth of the page wide, and each line a tenth high."""

    has_text, digest = True, None

    def __init__(self, *texts):
        self.texts = texts

    def pages(self):
        return list(map(self.page, self.texts))

    def page(self, text):
        words, boxes, start = [], [], 0
        for down, line in enumerate(text.split("\n")):
            for across, word in enumerate(line.split(" ")):
                words.append((start, start + len(word)))
                boxes.append((across / 10, down / 10, (across + 1) / 10, (down + 1) / 10))
                start += len(word) + 1
        return Page(text, np.array(words, np.int32), np.array(boxes, np.float32))

    def count_images(self):
        return 0

    def images(self, pages, *_):
        return []


RECEIPT = Printed("CORNER CAFE\nTea and cake", "Total 7.00\nCash 10.00\nPaid in full")


def falseness(field, answer, state=RECEIPT):
    case = {"state": state, "gold": {"x": None}}
    return fieldscore.score([{"x": answer}], [case], {"x": field}, ground=True)["false_citation"]


@pytest.mark.parametrize(
    ("cited", "expected"),
    [
        ({}, None),
        ({"page": None, "quote": " ", "evidence": "It is at the bottom"}, None),
        ({"page": 2}, 0),
        ({"page": "2"}, 0),
        ({"page": [1, 2]}, 0),
        ({"page": 1}, 1),
        ({"page": 99}, 1),
        ({"page": [2, 99]}, 1),
        ({"page": 2, "box": TOTAL}, 0),
        ({"box": TOTAL}, 0),
        ({"page": 2, "box": [0, 0, 1, 0.1]}, 0),
        ({"page": 2, "box": CASH}, 1),
        ({"page": 1, "box": TOTAL}, 1),
        ({"quote": "total  7.00"}, 0),
        ({"quote": "“Total … 10.00”"}, 0),
        ({"quote": "Amount due 7.00"}, 1),
        ({"quote": ["Total 7.00", "Amount due"]}, 1),
        ({"quote": "Total 7.00", "page": 2, "box": TOTAL}, 0),
        ({"quote": "Total 7.00", "page": 1}, 1),
    ],
)
def test_what_the_document_bears_out(cited, expected):
    assert falseness("number", {"value": 7, **cited}) == expected


@pytest.mark.parametrize(
    "cited", [{"page": 0}, {"page": "iv"}, {"page": True}, {"box": [100, 0, 200, 100]}, {"box": 3}]
)
def test_a_page_or_box_in_another_form_is_false_and_named(cited):
    with pytest.warns(fieldscore.InputWarning, match="left, top, right, bottom"):
        assert falseness("number", {"value": 7, **cited}) == 1


def test_a_value_that_is_not_printed_rests_on_its_quote():
    assert falseness("number", {"value": 3, "page": 2}) == 1
    assert falseness("number", {"value": 3, "page": 2, "quote": "Cash 10.00"}) == 0
    assert [falseness("boolean", {"value": True, "page": page}) for page in (2, 3)] == [0, 1]


def test_each_item_of_a_list_is_checked():
    assert falseness("list[text]", [{"value": "tea", "page": 1}, "scone", {"value": "cash", "page": 2}]) == 0
    assert falseness("list[text]", [{"value": "tea", "page": 2}, {"value": "cash", "page": 1}]) == 1
    assert falseness("list[text]", {"value": ["tea", "cash"], "page": [1, 2]}) == 0
    assert falseness("list[text]", {"value": ["tea", "cash"], "page": [2, 1]}) == 1


def test_the_page_of_a_text_with_no_pages_is_not_called_false():
    with pytest.warns(fieldscore.InputWarning, match="no pages"):
        assert falseness("number", {"value": 7, "page": 3}, "Total 7") is None
    assert falseness("number", {"value": 7, "quote": "Sum 7"}, "Total 7") == 1


def at(value, page=1, box=TOTAL):
    return {"value": value, "page": page, "box": box}


NUMBERS = dict.fromkeys("abcde", "number")


def test_page_and_box_f1_by_hand():
    gold = {"a": at(1), "b": at(2), "c": at(3), "d": at(4), "e": 5}
    answer = {"a": at(1, box=[0.1, 0, 0.29, 0.1]), "b": at(2, box=CASH), "c": at(0), "d": 4, "e": at(5)}
    result = fieldscore.score([answer], [gold], NUMBERS)
    assert (result["page_f1"], result["box_f1"]) == pytest.approx((2 * 2 / (4 + 3), 2 * 1 / (4 + 3)))
    assert result.where(field="b")["page_f1"] == 1
    assert pickle.loads(pickle.dumps(result))["box_f1"] == result["box_f1"]


def test_they_are_means_over_the_cases_whose_gold_has_them():
    golds = [dict.fromkeys("abcde", at(1)), {"a": at(1)}, {"a": 1}, {"a": {"value": 1, "page": 2}}]
    answers = [golds[0], "sorry", golds[1], {"a": at(1, 2)}]
    result = fieldscore.score(answers, golds, NUMBERS)
    assert (result["page_f1"], result["box_f1"]) == pytest.approx((2 / 3, 1 / 2))
    assert fieldscore.score([golds[1]], [golds[2]], NUMBERS)["page_f1"] is None


def test_equal_rows_in_another_order_cite_rightly_but_not_one_row_twice():
    schema = {"rows": {"type": "list[record]", "fields": {"qty": "number"}}, "tags": "list[text]"}
    rows = [{"qty": at(1)}, {"qty": at(1, box=CASH)}]
    gold = {"gold": {"rows": rows, "tags": [at("x"), at("y", 2)]}}
    scores = [
        fieldscore.score([{"rows": each, "tags": [at("x"), at("y", 2)]}], [gold], schema)["box_f1"]
        for each in (rows, rows[::-1], rows[:1] * 2)
    ]
    assert scores == pytest.approx([1, 1, 2 / 3])


def test_the_signature_covers_the_golds_boxes():
    golds = (1, {"value": 1, "quote": "1"}, at(1), at(1.0), at(1, 2))
    plain, quoted, boxed, same, moved = (fieldscore.score([{}], [{"a": each}], NUMBERS)["signature"] for each in golds)
    assert plain == quoted and boxed == same and len({plain, boxed, moved}) == 3


def test_gold_whose_pages_count_from_0_scores_none():
    gold = {"a": at(1, 0), "b": at(2, 1)}
    with pytest.warns(fieldscore.InputWarning, match="none is scored"):
        result = fieldscore.score([gold], [gold], NUMBERS)
    assert (result["exact"], result["page_f1"]) == (1, None)


@pytest.mark.parametrize(
    ("pattern", "name", "value", "page", "box"),
    [
        ("azure/**/sample-invoice-output.json", "InvoiceId", "INV-100", 1, [7.49 / 8.5, 1.42 / 11, 8 / 8.5, 1.52 / 11]),
        ("document-ai/**/*.json", "invoice_id", "NO. 001", 1, [0.812, 0.161, 0.88, 0.174]),
        ("textract-parser/**/*multipage.json", "TOTAL", "$5,715.00", 2, [0.814, 0.555, 0.894, 0.569]),
    ],
)
def test_the_boxes_of_real_responses(shared, pattern, name, value, page, box):
    response = json.loads(next((shared / "theirs").glob(pattern)).read_bytes())
    scores = [
        fieldscore.score([response], [{name: at(value, on, box)}], {name: "text"})["box_f1"] for on in (page, page + 1)
    ]
    assert scores == [1, 0]


def azure(field, pages):
    documents = [{"fields": {"a": {"type": "number", "valueNumber": 1, "content": "1", **field}}}]
    return {"status": "succeeded", "analyzeResult": {"pages": pages, "documents": documents}}


def document_ai(reference, pages):
    return {"entities": [{"type": "a", "mentionText": "1", "pageAnchor": {"pageRefs": [reference]}}], "pages": pages}


SIZES = [{"pageNumber": 3, "width": 10, "height": 20}, {"pageNumber": 2, "width": 1000, "height": 1000}]
TILTED = [{"x": 1, "y": 0.1}, {"x": 1.9, "y": 0}, {"x": 2, "y": 1.9}, {"x": 1.1, "y": 2}]
SHARES = [{"x": 0.1}, {"x": 0.2}, {"x": 0.2, "y": 0.1}, {"x": 0.1, "y": 0.1}]
QUERY = {"BlockType": "QUERY", "Query": {"Alias": "a"}, "Relationships": [{"Type": "ANSWER", "Ids": ["1"]}]}
GEOMETRY = {"BoundingBox": {"Left": 0.1, "Top": 0, "Width": 0.1, "Height": 0.1}}


@pytest.mark.parametrize(
    ("response", "page", "box_f1"),
    [
        (azure({"boundingRegions": [{"pageNumber": 3, "polygon": [1, 0, 2, 0, 2, 2, 1, 2]}]}, SIZES), 3, 1),
        (azure({"bounding_regions": [{"page_number": 2}, {"page_number": 3, "polygon": TILTED}]}, SIZES), 3, 1),
        (azure({"boundingRegions": [{"pageNumber": 3, "polygon": [1, 0, 2, 0, 2, 2, 1, 2]}]}, []), 3, 0),
        (azure({"boundingRegions": [{"pageNumber": 3, "polygon": ["x", None, 2, {}]}]}, SIZES), 3, 0),
        (document_ai({"boundingPoly": {"normalizedVertices": SHARES}}, SIZES), 3, 1),
        (document_ai({"page": "1", "boundingPoly": {"normalizedVertices": SHARES}}, []), 2, 1),
        (document_ai({"page": "1"}, SIZES), 2, 0),
        ({"Blocks": [QUERY, {"BlockType": "QUERY_RESULT", "Id": "1", "Text": "1", "Geometry": GEOMETRY}]}, 1, 1),
    ],
)
def test_each_vendors_way_of_giving_a_place(response, page, box_f1):
    result = fieldscore.score([response], [{"a": at(1, page)}], {"a": "number"})
    assert (result["page_f1"], result["box_f1"]) == (1, box_f1)


def test_a_false_citation_is_a_signal(tmp_path):
    cases = [
        {"id": str(n), "state": f"Invoice {n}. Total {1000 + n}. Cash 5000", "gold": {"a": 1000 + n}}
        for n in range(400)
    ]
    answers = [
        {"id": str(n), "prediction": {"a": {"value": 1000 + n, "quote": f"Total {1000 + n}"}}} for n in range(400)
    ]
    for answer in answers[::4]:
        cases[int(answer["id"])]["gold"]["a"] = 5000
        answer["prediction"]["a"]["quote"] += " is due"
    policy = fieldscore.calibrate(answers, cases, {"a": "number"}, max_error=0.05)
    fieldscore.route(answers[:8], cases[:8], policy, out=tmp_path / "routed.jsonl")
    routed = map(json.loads, (tmp_path / "routed.jsonl").read_text("utf-8").splitlines())
    assert [each["prediction"]["a"]["accept"] for each in routed] == [False, True, True, True] * 2
