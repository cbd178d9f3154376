"""The review sheet keeps a document's rows together, and its top is a random sample wherever a person stops."""

import itertools
import random
from collections import Counter

import pytest

from fieldscore.production import sampling
from tests.production.test_routing_and_audit import LINES, RIGHT, Batch, sure

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


def tables(*lengths):
    return [{"lines": [{"sku": sure(f"s{at}"), "qty": sure(None)} for at in range(length)]} for length in lengths]


def test_a_documents_rows_are_together_in_each_hundred(tmp_path):
    rows = Batch(tmp_path, tables(*[50] * 5), {"lines": LINES}, sample=295).rows()
    assert len(rows) == 300
    for start in (0, 100, 200):
        runs = [name for name, _ in itertools.groupby(row["document"] for row in rows[start : start + 100])]
        assert len(set(runs)) == 5 and len(runs) <= 6


@pytest.mark.parametrize("stop", [7, 100, 133])
def test_stopping_anywhere_skips_nothing(tmp_path, stop):
    batch = Batch(tmp_path, tables(90, 3, 20, 8), {"lines": LINES}, sample=200)
    top = {row["key"] for row in batch.rows()[:stop]}
    found = batch.audit(lambda row: RIGHT if row["key"] in top else {})
    assert (found.checked + found.counted, found.skipped) == (stop, 0)


def test_a_long_documents_rows_are_as_likely_to_be_at_the_top_as_a_short_ones():
    chance, documents, tops = random.Random(0), ["long"] * 16 + list("abcd"), Counter()
    for _ in range(4000):
        entries = [sampling._Entry(chance.getrandbits(64), at, name, "value", at) for at, name in enumerate(documents)]
        tops.update(entry.kept for entry in sampling._by_document(sorted(entries))[:5])
    assert [tops[at] / 4000 for at in range(20)] == pytest.approx([5 / 20] * 20, abs=0.025)
