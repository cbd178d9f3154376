"""An answer that is its own gold is right, under every option."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fieldscore

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")

LEAVES = {
    "text": "text",
    "texts": "list[text]",
    "number": "number",
    "pick": {"type": "text", "options": {"choices": ["None", "Some"]}},
}
SCHEMA = LEAVES | {"record": {"type": "record", "fields": LEAVES}, "rows": {"type": "list[record]", "fields": LEAVES}}
TEXT = st.sampled_from(["", " ", "None", "n/a", "NULL", "k. A.", "?", "1.200", "['a']", "the", "."]) | st.text(
    max_size=4
)
VALUES = {
    "text": st.none() | TEXT,
    "texts": st.lists(TEXT, max_size=3),
    "number": st.none() | st.floats(allow_nan=False, allow_infinity=False),
    "pick": st.sampled_from([None, "None", "Some"]),
}
RECORD = st.fixed_dictionaries({}, optional=VALUES)
GOLD = st.fixed_dictionaries(VALUES | {"record": RECORD, "rows": st.lists(RECORD, max_size=4)})
OPTIONS = st.fixed_dictionaries(
    {"rules": st.sampled_from(["strict", "benchmark", "published"]), "coerce": st.booleans()},
    optional={"null_words": st.just(["k. A.", "?"]), "decimal": st.just(","), "date_order": st.just("dmy")},
)


@given(GOLD, OPTIONS)
def test_it_scores_one(gold, options):
    assert fieldscore.score([gold], [gold], SCHEMA, **options).mistakes() == []


def test_under_coerce_a_blank_is_null_in_gold_of_any_type():
    gold = {"due": "", "total": {"value": "N/A"}, "name": {"value": "A", "alternatives": ["none"]}}
    result = fieldscore.score([{"name": "A"}], [gold], {"due": "date", "total": "number", "name": "text"}, coerce=True)
    assert (result["exact"], result["null_share"]) == (1, 2 / 3)
