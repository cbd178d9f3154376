"""Which of a value's places is the right one, and when that is only a guess."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fieldscore
from tests.views.printed import GOLD, HEIGHT, SCHEMA, WIDTH, line_y, write_order

LINE = {"item": "text", "qty": "number", "price": "number"}


def verdicts(text, answer, schema):
    result = fieldscore.score([answer], [{"state": text, "gold": answer}], schema, ground=True)
    return result.to_pandas().set_index("address")


def marked(text, answer, schema):
    """The text with each place in brackets, after its row's position or its field's name. A guess has a `?`."""
    names = {}
    for address, row in verdicts(text, answer, schema).iterrows():
        for span, is_guess in zip(row["place"] or (), row["guess"] or (), strict=True):
            if span:
                name = "".join(re.findall(r"\[([0-9]+)\]", address)) or address
                names.setdefault(tuple(span), []).append(name + "?" * is_guess)
    for (start, end), own in sorted(names.items(), reverse=True):
        text = f"{text[:start]}[{','.join(sorted(own))}:{text[start:end]}]{text[end:]}"
    return text


def unmarked(text):
    return re.sub(r"\[[^:\]]*:|\]", "", text)


def table(fields):
    return {"lines": {"type": "list[record]", "fields": fields}}


def lines(*rows, schema=LINE):
    return {"lines": [dict(zip(schema, row, strict=True)) for row in rows]}, table(schema)


@pytest.mark.parametrize(
    ("expected", "rows"),
    [
        pytest.param(
            "2 parcels\n[1:Nut] [1:2] [1:5.00]\n[2:Bolt] [2:2] [2:7.00]\n[0:Nut] [0:3] [0:7.00]",
            [("Nut", 3, 7), ("Nut", 2, 5), ("Bolt", 2, 7)],
            id="a row's values lie together",
        ),
        pytest.param(
            "[0:Nut] [0:2] [0:5.00]\n[1:Bolt] [1:1] [1:7.00]\n[2:Nut] [2:2] [2:5.00]",
            [("Nut", 2, 5), ("Bolt", 1, 7), ("Nut", 2, 5)],
            id="equal rows have a line each",
        ),
        pytest.param(
            "[0:Nut] [0:2] [0:5.00]; [1:Bolt] [1:2] [1:7.00]; [2:Pin] [2:2] [2:5.00]",
            [("Nut", 2, 5), ("Bolt", 2, 7), ("Pin", 2, 5)],
            id="rows share a line where the document does",
        ),
        pytest.param(
            "[0:Nut]\n[0:2] x [0:5.00]\n[1:Bolt]\n[1:2] x [1:7.00]\n[2:Pin]\n[2:2] x [2:5.00]",
            [("Nut", 2, 5), ("Bolt", 2, 7), ("Pin", 2, 5)],
            id="a row takes two lines",
        ),
        pytest.param(
            "[0:Nut] [0:2] [0:5.00]\n[1:Bolt] [1:1] [1:7.00]\nNut 3 8.00",
            [("Nut", 2, 5), ("Bolt", 1, 7)],
            id="a row that the answer leaves out is left alone",
        ),
        pytest.param(
            "[0,2?:Nut] [0,2?:2] [0,2?:5.00]\n[1:Bolt] [1:1] [1:7.00]",
            [("Nut", 2, 5), ("Bolt", 1, 7), ("Nut", 2, 5)],
            id="a row that the answer repeats is a guess",
        ),
        pytest.param(
            "[0:Nut] [0:2] [0:5.00]\n[1:Bolt] 1 [1:7.00]\n[2:Pin] [1?,2:4] [2:9.00]",
            [("Nut", 2, 5), ("Bolt", 4, 7), ("Pin", 4, 9)],
            id="a value from another row is a guess",
        ),
    ],
)
def test_a_line_item_is_placed_as_a_row(expected, rows):
    assert marked(unmarked(expected), *lines(*rows)) == expected


@pytest.mark.parametrize("schema", [LINE, dict(reversed(LINE.items()))])
@pytest.mark.parametrize("others", ["Nut 2 5\nBolt 3 7\n", "Item Qty Price\n"])
def test_equal_values_keep_the_order_of_their_columns(schema, others):
    rows = [("Nut", 2, 5), ("Bolt", 3, 7)] * others.startswith("Nut") + [("Pin", 4, 4)]
    text, (answer, _) = f"{others}Pin 4 4", lines(*rows)
    places, last = verdicts(text, answer, table(schema))["place"], f"lines[{len(rows) - 1}]"
    assert (places[f"{last}.qty"], places[f"{last}.price"]) == (
        [[len(text) - 3, len(text) - 2]],
        [[len(text) - 1, len(text)]],
    )


def test_a_column_that_mostly_repeats_an_earlier_one_keeps_its_own_place():
    rows = [("Iowa", 5, 0, 5), ("Ohio", 6, 0, 6), ("Utah", 7, 1, 8), ("Maine", 0, 0, 0)]
    schema = {"state": "text", "known": "number", "unknown": "number", "total": "number"}
    text = "Iowa 5 0 5\nOhio 6 0 6\nUtah 7 1 8\nMaine 0 0 0"
    places = verdicts(text, *lines(*rows, schema=schema))["place"]
    assert [places[f"lines[3].{name}"][0][0] - text.index("Maine") for name in schema] == [0, 6, 8, 10]


def test_rows_share_the_value_of_their_heading():
    expected = (
        "Unit [0,1:118]\n[0:Iowa] [0:20.5]\n[1:Ohio] [1:31.0]\nUnit 118 total 51.5\n"
        "Unit [2,3:240]\n[2:Iowa] [2:20.5]\n[3:Utah] [3:118]\nUnit 240 total 138.5"
    )
    rows = [("118", "Iowa", 20.5), ("118", "Ohio", 31), ("240", "Iowa", 20.5), ("240", "Utah", 118)]
    schema = {"unit": "text", "state": "text", "miles": "number"}
    assert marked(unmarked(expected), *lines(*rows, schema=schema)) == expected


@given(
    st.lists(
        st.tuples(st.sampled_from(["Nut", "Bolt", "Pin"]), st.integers(1, 3), st.integers(5, 7)), min_size=1, max_size=8
    ),
    st.randoms(),
)
def test_each_row_has_a_line_that_reads_as_it_does_in_any_order_of_the_answer(rows, random):
    text = "".join(f"{item} | {qty} | {price}.00\n" for item, qty, price in rows)
    answered = random.sample(rows, len(rows))
    places, taken = verdicts(text, *lines(*answered))["place"], set()
    for at, row in enumerate(answered):
        (line,) = {text.count("\n", 0, places[f"lines[{at}].{name}"][0][0]) for name in LINE}
        assert rows[line] == row and line not in taken
        taken.add(line)


@pytest.mark.parametrize(
    "expected",
    [
        "TOTAL QTY 7\nTOTAL [total:7.00]",
        "TOTAL QTY 7\nTOTAL DUE [total?:7.00]\nCASH 7.00",
        "Sub total 7.00\nTotal [total:7.00]\nCash 7.00",
        "Tax     Total\n7.00    [total:7.00]",
        "Tea [total?:7.00]\nCash 7.00",
        "Tea [total:7.00]\nCash 10.00",
        "# Page 7\nCall +7 415 555 0132\nfor [total:seven] of them",
    ],
)
def test_a_single_value_goes_by_its_label_and_is_otherwise_a_guess(expected):
    assert marked(unmarked(expected), {"total": 7}, {"total": "number"}) == expected


def test_total_qty_does_not_settle_a_total():
    assert verdicts("TOTAL QTY 7\nCASH 7.00", {"total": 7}, {"total": "number"})["guess"]["total"] == [True]


def test_the_verdicts_have_the_page_of_each_item():
    row = verdicts("tea\fcake", {"items": ["cake", "jam", "tea"]}, {"items": "list[text]"}).loc["items"]
    assert (row["page"], row["box"]) == ([2, None, 1], [None] * 3)


def test_the_verdicts_have_the_page_and_box_of_a_value_in_a_pdf(tmp_path):
    write_order(tmp_path / "a.pdf")
    result = fieldscore.score([GOLD], [{"id": "a", "gold": GOLD}], SCHEMA, ground=True, documents=tmp_path)
    row = result.to_pandas().set_index("address").loc["lines[3].colour"]  # Every row is grey.
    ((left, top, right, bottom),) = row["box"]
    assert (row["page"], row["guess"]) == ([2], [False])
    assert (left * WIDTH, right * WIDTH) == pytest.approx((190, 213), abs=2)
    assert line_y(3) - 14 < top * HEIGHT < line_y(3) - 4 < bottom * HEIGHT < line_y(3) + 5
