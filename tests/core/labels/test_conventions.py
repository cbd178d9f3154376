"""An answer with two readings is asked about where the gold is written the other way, and never read by the gold."""

import json

import pytest

from fieldscore import InputError, score
from tests.readers.samples import quiet_score

COMMAS, DAY_FIRST = ["12,50", "3,75", "1,200"], ["23/11/2024", "03/04/2024"]
MINUTES = {"type": "duration", "options": {"unit": "minutes"}}
DOUBTS = [
    ("number", COMMAS, {"decimal": ","}),
    ("number", ["12,50", "3,75", "1.200"], {"decimal": ","}),
    ("list[number]", ["[12.5]", *COMMAS], {"decimal": ","}),
    (MINUTES, [f"{each} min" for each in COMMAS], {"decimal": ","}),
    ("date", DAY_FIRST, {"date_order": "dmy"}),
    ("datetime", ["11/23/2024 09:30", "03/04/2024 10:00"], {"date_order": "mdy"}),
]


def sheet(save, name, cells, header="v"):
    return save(name, f"id\t{header}\n" + "".join(f"d{at}\t{cell}\n" for at, cell in enumerate(cells)))


def assert_asks(run, settling, **options):
    [(name, value)] = settling.items()
    with pytest.raises(InputError, match=f'the gold writes .*--{name.replace("_", "-")} "?{value}'):
        score(*run, **options)
    assert score(*run, **options, **settling)["exact"] == 1


@pytest.mark.parametrize("wrap", [dict, json.dumps])
@pytest.mark.parametrize(("kind", "cells", "settling"), DOUBTS)
def test_answers_that_are_identical_to_their_gold(save, kind, cells, settling, wrap):
    answers = [wrap({"v": cell}) for cell in cells]
    assert_asks((answers, sheet(save, "gold.tsv", cells), {"v": kind}), settling, coerce=True)


def test_in_a_line_item_and_by_the_evidence_of_another_column(save):
    schema = {"net": "number", "lines": {"type": "list[record]", "fields": {"qty": "number"}}}
    gold = save("gold.csv", "id;net;lines[].qty\na;12,50;1200\n")
    assert_asks(([{"net": 12.5, "lines": [{"qty": "1.200"}]}], gold, schema), {"decimal": ","}, coerce=True)


@pytest.mark.parametrize(("kind", "cells", "settling"), [DOUBTS[0], DOUBTS[4]])
def test_a_document_services_text(save, kind, cells, settling):
    fields = ({"Type": {"Text": "V"}, "ValueDetection": {"Text": cell}} for cell in cells)
    responses = [{"ExpenseDocuments": [{"SummaryFields": [each]}]} for each in fields]
    assert_asks((responses, sheet(save, "gold.tsv", cells), {"v": kind}), settling)


@pytest.mark.filterwarnings("ignore:.*written otherwise")
@pytest.mark.parametrize(
    ("kind", "golds", "answers", "settling"),
    [
        ("number", COMMAS, ["12.5", "3.75", "1,200"], {"decimal": ","}),
        ("number", ["12.5", "3.75", "1,200"], COMMAS, {"decimal": "."}),
        ("date", DAY_FIRST, ["11/23/2024", "03/04/2024"], {"date_order": "dmy"}),
    ],
)
def test_a_sheet_of_predictions_whose_column_says_otherwise(save, kind, golds, answers, settling):
    assert_asks((sheet(save, "run.tsv", answers), sheet(save, "gold.tsv", golds), {"v": kind}), settling)


@pytest.mark.filterwarnings("ignore:Null words")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("kind", "golds", "answers", "settling"),
    [
        ("number", COMMAS, ["12.5", "3.75", "1.2"], {"decimal": ","}),
        ("number", ["1.200,00"], ["1.200"], {"decimal": ","}),
        ("date", ["03/04/2024"], ["2024-04-03"], {"date_order": "dmy"}),
        ("date", ["23/11/2024", "3 April 2024"], ["2024-11-23", "03/04/2024"], {"date_order": "dmy"}),
    ],
)
def test_read_as(kind, golds, answers, settling, order):
    run = ([{"v": each} for each in side[::order]] for side in (answers, golds))
    assert_asks((*run, {"v": "text"}), settling, matching={"v": {"read_as": [kind]}})


def test_nothing_is_asked_where_no_reading_is_in_doubt(save):
    commas, points = sheet(save, "commas.tsv", COMMAS), sheet(save, "points.tsv", ["12.50", "3.75", "1,200"])
    schema, clear = {"v": "number"}, [{"v": each} for each in ("12,50", "3.75", 1.2)]
    assert quiet_score(clear, commas, schema, coerce=True)["exact"] == 1
    assert quiet_score([{"v": each} for each in COMMAS], points, schema, coerce=True)["exact"] == 1
    assert quiet_score([{"v": each} for each in COMMAS], commas, schema)["invalid"] == 1
    assert quiet_score(sheet(save, "run.tsv", ["12.5", "3.75", "1.200"]), commas, schema)["exact"] == 1
    assert quiet_score(commas, commas, schema)["exact"] == 1
    texts = [{"v": each} for each in COMMAS]
    assert quiet_score(texts, texts, {"v": "text"}, matching={"v": {"read_as": ["number"]}})["exact"] == 1
