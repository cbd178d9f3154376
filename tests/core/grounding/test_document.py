"""Finding where a value stands."""

import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fieldscore
from fieldscore.core.base.address import ROOT
from fieldscore.core.fields import languages
from fieldscore.core.fields.schema import Schema
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.places import Sought, locate
from fieldscore.core.labels.case import read_cases
from fieldscore.core.labels.gold import accepted

DAYS = {"type": "duration", "options": {"unit": "days"}}
MINUTES = {"type": "duration", "options": {"unit": "minutes"}}
TABLE = 'n,ref,day,at,qty,price,sum\n5,00417,2018-06-29,21:30,2,100.00,"1,250"\n'


def places(state, kind, value, quote=None, name="x"):
    return spans(Document(state), Schema({name: kind}).root.leaves[0], value, quote)


def spans(document, field, value, quote=None):
    (found,) = locate(document, [Sought(ROOT.member(field.path), field, value, quote and {"quote": quote})])
    return found and [place and place.span for place in found]


@pytest.mark.parametrize(
    ("kind", "text", "value", "found"),
    [
        ("text", "Paid to  ACME\n\n Ltd today", "acme ltd", "ACME\n\n Ltd"),
        ("text", "the “Buyer’s” – fee", '"buyer\'s" - fee', "“Buyer’s” – fee"),
        ("text", "İİ Straße 4", "STRASSE", "Straße"),
        ("text", "a non-\nexclusive ofﬁce™", "non-exclusive office", "non-\nexclusive ofﬁce"),
        ("text", unicodedata.normalize("NFD", "un café noir"), "Café", "cafe\u0301"),
        ("text", "un café noir", "cafe", None),
        ("text", "concatenate", "cat", None),
        ("text", "7.50 on 7/8/2020", "7", None),
        ("text", "東京\n都に住む", "京都", "京\n都"),
        ("text", "anything", "", None),
        ("text", "Credit 317.28-\n4 cases", "317.28-", "317.28-"),
        ("text", "Credit 317.28-\n4 cases", "4 cases", "4 cases"),
        ("text", "Order 317-\n4", "317-4", "317-\n4"),
        ("text", "Order 317-4", "4", None),
        ("text", "at 12 Main St\nSpringfield.", "12 Main St., Springfield", "12 Main St\nSpringfield"),
        ("text", "ACME INC is inter-\nnational", "Acme, Inc. is international", "ACME INC is inter-\nnational"),
        ("text", "A12 and 1.5", "A-12", None),
        ("text", "1.5 and 1,5", "15", None),
        ("text", "Dated as of March 22, 2019", "2019-03-22", "March 22, 2019"),
        ("text", TABLE, "00417", "00417"),
        ("date", TABLE, "2018-06-29", "2018-06-29"),
        ("time", TABLE, "21:30", "21:30"),
        ("number", TABLE, 100, "100.00"),
        ("number", TABLE, 2100, None),
        ("number", TABLE, 1250, "1,250"),
        ("number", "Kaffee, klein\nSumme 3,50", 3.5, "3,50"),
        ("number", "rund 1,5 Mio. €", 1_500_000, "1,5 Mio"),
        ("number", "a loss of -$1.1M", -1_100_000, "1.1M"),
        ("number", "売上1.5万円", 15_000, "1.5万"),
        ("number", "5 m of rope", 5_000_000, None),
        ("date", "2018-06-01/2018-06-29", "2018-06-29", "2018-06-29"),
        ("time", "下午9:30, 午後9時30分, 오후 9:30, 9:30 p. m.", "09:30", None),
        ("time", "於下午9:30", "21:30", "下午9:30"),
        ("time", "à 21 h 30", "21:30", "21 h 30"),
        ("number", "Total 1.200,50 €", 1200.5, "1.200,50"),
        ("number", "Total 1 200,50 €", 1200.5, "1 200,50"),
        ("number", "Total $12.00.", 12, "12.00"),
        ("number", "RM7.00SR", 7, "7.00"),
        ("number", "7kg", 7, "7"),
        ("number", "5-7 days", 7, "7"),
        ("number", "112 or 12.5 or 3.12", 12, None),
        ("number", "INV-7 A7 7B 007 x_7 555-7 7-1234-5", 7, None),
        ("number", "7/8/2020, 7 June 2018, June 7, 2018, March 7, the 7th, 7:30, 7 pm, 10:07", 7, None),
        ("number", "1,250.00 -250 -$250 RM-250.00 250.00- ", 250, None),
        ("number", "owed -250", -250, "-250"),
        ("number", "loss (250)", -250, "250"),
        ("number", "items:\n- 250", 250, "250"),
        ("number", "1,250 at 3.50", 1.25, None),
        ("number", "1,250 à 3,50", 1.25, "1,250"),
        ("number", "bolt,2,15.50", 15.5, "15.50"),
        ("number", "$1.5 million", 1_500_000, "1.5 million"),
        ("number", "المجموع ١٢٥", 125, "١٢٥"),
        ("number", "48 boxes", "48", "48"),
        ("number", "48 boxes", {"n": 48}, None),
        ("date", "on 29 JUN 18 10:00", "2018-06-29", "29 JUN 18"),
        ("date", "due on the 3rd day of April, 2024", "2024-04-03", "3rd day of April, 2024"),
        ("date", "as of Sept. 30,\n1999.", "1999-09-30", "Sept. 30,\n1999"),
        ("date", "am 3. März 2024", "2024-03-03", "3. März 2024"),
        ("date", "dnia 29 czerwca 2018", "2018-06-29", "29 czerwca 2018"),
        ("date", "於2018年6月29日", "2018-06-29", "2018年6月29日"),
        ("date", "01/02/2024-03/04/2024", "2024-04-03", "03/04/2024"),
        ("date", "due 13 April 2024", "2024-04-03", None),
        ("date", "due March 8th at noon", "2024-03-08", "March 8th"),
        ("date", "the 29th of february", "2024-02-29", "29th of february"),
        ("date", "am 8. März", "2024-03-08", "8. März"),
        ("date", "March 8th, that is 8 March 2023", "2024-03-08", None),
        ("date", "1 March 8, 2019", "2024-03-01", None),
        ("date", "8 March 19", "2024-03-19", None),
        ("date", "5 may differ", "2024-05-05", None),
        ("date", "Rosa,20,01/21/2026,A", "2026-01-21", "01/21/2026"),
        ("datetime", "March 8th at five pm", "2024-03-08T17:00:00", "March 8th at five pm"),
        ("number", "8 Mar 12.50", 12.5, "12.50"),
        ("number", "a table for Two.", 2, "Two"),
        ("number", "twenty-two, two hundred, two pm, twofold, the twenty-second", 2, None),
        ("number", "the twenty-first", 20, None),
        (
            "number",
            "one million, two hundred and five thousand and six",
            1_205_006,
            "one million, two hundred and five thousand and six",
        ),
        ("number", "between one hundred and two hundred", 200, "two hundred"),
        ("number", "six and seven", 7, "seven"),
        ("number", "thirty (30) units", 30, "30"),
        (DAYS, "within three weeks", 21, "three weeks"),
        (DAYS, "three weeks or three (3) months", 3, None),
        (MINUTES, "one hour and thirty minutes", 90, "one hour and thirty minutes"),
        ("number", "Call +1 415 555 0132 or +1 (415) 555-0132.", 1, None),
        ("number", "Call +1 415 555 0132", 415, None),
        ("number", "up +12 500 000", 12_500_000, "12 500 000"),
        ("number", "change +5 12 30", 5, "5"),
        ("text", "Call +1 415 555 0132", "+1 415 555 0132", "+1 415 555 0132"),
        ("number", "# Page 2\nAcme   Page 2 of 9\f- page 2 -", 2, None),
        ("number", "Price per page 2", 2, "2"),
        ("number", "Roster\n\nName,Age,Miles\nAda,34,120\nBo,5,7\n\nEnd", 120, "120"),
        ("text", "inter\xadnational", "international", "inter\xadnational"),
        ("date", "host 10.1.12.24", "2024-12-01", None),
        ("time", "at 9:30 pm", "21:30:00", "9:30 pm"),
        ("time", "at 9:30 pm", "09:30:00", None),
        ("time", "6:15 in the evening", "18:15", "6:15 in the evening"),
        ("datetime", "on 2 May 2024 at 9:30 pm.", "2024-05-02T21:30:00", "2 May 2024 at 9:30 pm"),
        ("datetime", "2024-05-02T21:30:00Z", "2024-05-02T21:30:00Z", "2024-05-02T21:30:00"),
        ("datetime", "on 2 May 2024 at 9:30 pm.", "2024-05-02T10:00:00", None),
        (MINUTES, "took 1 hour 30 min", 90, "1 hour 30 min"),
        (DAYS, "thirty (30) days", 30, "(30) days"),
        (DAYS, "3 weeks", 21, "3 weeks"),
        (DAYS, "3 weeks", 3, None),
        (DAYS, "3 nights", 3, "3"),
    ],
)
def test_a_value_is_found_only_where_it_stands_whole(kind, text, value, found):
    (span,) = places(text, kind, value)
    assert (span and text[slice(*span)]) == found


def test_a_page_number_is_a_value_for_a_field_that_asks_for_one():
    assert places("# Page 2", "number", 2, name="source_page") == [(7, 8)]


def test_form_feeds_part_a_text_into_pages():
    document = Document("one\ftwo\f\ffour\f")
    assert [document.place((at, at + 3))[1:3] for at in (0, 4, 9)] == [(1, None), (2, None), (4, None)]
    assert (len(document.pages), Document("one\n\ntwo").place((5, 8)).page) == (4, None)


def test_booleans_and_choices_have_no_place_and_null_has_no_entry():
    assert places("true", "boolean", True) is None
    assert places("red", {"type": "text", "options": {"choices": ["red"]}}, "red") is None
    union = {"type": "union", "options": {"types": ["boolean", "number"]}}
    assert (places("true 1", union, True), places("true 1", union, 1)) == (None, [(5, 6)])
    assert places("null", "text", None) == []


def test_each_item_of_a_list_has_its_own_place():
    assert places("5, 6 and 5", "list[number]", [5, 9, 5]) == [(0, 1), None, (9, 10)]


def test_the_quote_comes_first_then_the_name_and_the_spelling():
    text = "7 High Street\nTea 7.00\nTotal 7.00\nCash 7.00"
    assert places(text, "number", 7, name="grand_total") == [(29, 33)]
    assert places(text, "number", 7, "cash  7.00", name="total") == [(39, 43)]
    assert places(text, "number", 7, "no such words", name="total") == [(29, 33)]
    assert places(text, {"type": "number", "options": {"decimals": 2}}, 7) == [(18, 22)]
    assert places("ACME or Acme", "text", "Acme") == [(8, 12)]


def test_a_state_that_is_no_text_is_searched_as_the_json_that_a_model_reads():
    state = {"note": 'To\nthe "Büro"'}
    text = json.dumps(state, ensure_ascii=False)
    ((start, end),) = places(state, "text", 'the "büro"')
    assert (Document(state).text, text[start:end]) == (text, 'the \\"Büro\\"')


def test_ordinary_words_beside_digits_load_no_more_languages(monkeypatch):
    tiers, load = [], languages.vocabulary
    monkeypatch.setattr(languages, "vocabulary", lambda tier: tiers.append(tier) or load(tier))
    for kind, value in (("number", 3), ("date", "2020-01-01"), ("time", "10:00"), (DAYS, 4)):
        places("12 widgets 2018, 31 February 2018, 5 foo 10:30 bar 7 zł P1DD 1:30", kind, value)
    assert max(tiers) < 2


@given(st.text("aİß\n\t\xa0 .é-\u200b", max_size=30), st.text(max_size=20))
def test_a_span_is_a_place_in_the_document_whatever_stands_before_it(before, after):
    text = f"{before}; Zq7  x \n{after}"
    assert text[slice(*places(text, "text", "zq7 x")[0])] == "Zq7  x"


@given(st.lists(st.sampled_from([*"0127 .,:/-()e\nhP٣年月日'", "May", "pm", "days", "2020", "12"]), max_size=25))
def test_any_text_can_be_searched(pieces):
    text = "".join(pieces)
    for kind, value in (("number", 12), ("datetime", "2020-05-12T00:00:00"), ("time", "12:00"), (DAYS, 1)):
        (span,) = places(text, kind, value)
        assert span is None or 0 <= span[0] < span[1] <= len(text)


@pytest.mark.filterwarnings("ignore:.*differs from the pinned")
@pytest.mark.parametrize("family", ["sroie", "sgd", "cuad"])
def test_nearly_all_gold_that_was_copied_from_a_document_is_found(shared, family):
    found = []
    for case in read_cases(fieldscore.load_cases(family, data_dir=shared / "data")):
        document = Document(case.state)
        for field, gold, source in zip(case.schema.root.leaves, case.gold.values, case.gold.sources, strict=True):
            if source == "span":
                found += spans(document, field, accepted(gold)[0]) or []
    assert found.count(None) <= 0.03 * len(found) > 0
