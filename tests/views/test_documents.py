"""Highlighting gold in documents, and marking differences."""

from hypothesis import given
from hypothesis import strategies as st

from fieldscore.core.base.wording import percent
from fieldscore.core.labels.case import read_cases
from fieldscore.core.measures.measure import MEASURES
from fieldscore.report.html.case_view import case_view
from fieldscore.report.html.passages import difference


@given(st.text(max_size=40), st.text(max_size=40))
def test_marking_a_difference_loses_no_text(gold, answer):
    assert ["".join(text for text, _ in side) for side in difference(gold, answer)] == [gold, answer]


def test_text_that_repeats_itself_is_marked_between_its_shared_ends():
    gold, answer = difference("." * 200 + "a" + "." * 200, "." * 200 + "b c" + "." * 200)
    assert [[text for text, is_marked in side if is_marked] for side in (gold, answer)] == [["a"], ["b c"]]


def test_a_number_is_marked_whole():
    assert difference("pay 1,200.50", "pay 1,200.05")[1] == [("pay ", False), ("1,200.05", True)]


def test_overlapping_gold_and_line_items_are_all_highlighted():
    fields = {"clause": "text", "city": "text", "lines": {"type": "list[record]", "fields": {"n": "number"}}}
    gold = {"clause": "law of Oslo", "city": "Oslo city", "lines": [{"n": 7}, {"n": 8}]}
    (case,) = read_cases([{"state": "The law of Oslo city: 7, 8", "fields": fields, "gold": gold}])
    html = case_view(case, {}, place="", credit="")
    for marked in ('"clause">law of <', '"clause, city">Oslo<', '"city"> city<', '"lines[].n">7<', '"lines[].n">8<'):
        assert f"title={marked}" in html


def test_the_annotated_span_is_marked_in_place_of_any_that_a_search_finds():
    (case,) = read_cases([{"state": "Oslo, or Oslo", "fields": {"city": "text"}, "gold": {"city": "Oslo"}}])
    html = case_view(case, {"city": [[9, 13]]}, place="", credit="")
    assert html.count("<mark") == 1 and ">Oslo, or <mark" in html


def test_rounding_never_claims_none_or_all():
    rates = (0, 0.0001, 0.9999, 1, None)
    assert [percent(rate) for rate in rates] == ["0.0%", "<0.1%", ">99.9%", "100.0%", "–"]
    assert [MEASURES["exact"].written_change(change) for change in (0.0, -0.0, -0.012)] == ["0.0", "0.0", "−1.2"]
