"""Measures and the views of a result, worked by hand."""

import dataclasses
import gc

import pytest

import fieldscore

FIELDS = {"n": "number", "t": "text"}
CASES = [
    {
        "id": "1",
        "family": "big",
        "fields": FIELDS,
        "gold": {"n": {"value": 1, "source": "span"}},
        "tags": {"lang": "en"},
    },
    {
        "id": "2",
        "family": "big",
        "fields": FIELDS,
        "gold": {"n": 1, "t": "red bolt"},
        "tags": {"lang": "de", "type": 7},
    },
    {"id": "3", "family": "big", "fields": FIELDS, "gold": {"n": 1}},
    {"id": "4", "family": "small", "fields": FIELDS, "gold": {"n": 1}},
]
PREDICTIONS = [
    {"id": "1", "prediction": {"n": {"value": 1, "confidence": 0.9}}},  # correct, correct_null
    {"id": "2", "prediction": {"n": "1", "t": {"value": "red", "confidence": 0.3}}},  # invalid, wrong
    {"id": "3", "error": "timeout"},  # failed, failed
    {"id": "4", "prediction": {"t": {"value": "x", "confidence": 0.8}}},  # missed, hallucinated
]


@pytest.fixture(scope="module")
def result():
    return fieldscore.score(PREDICTIONS, CASES)


def test_every_measure(result):
    summary = result.summary()
    assert summary.pop("by_type") == {"number": {"n": 4, "exact": 0.25}, "text": {"n": 4, "exact": 0.25}}
    assert summary.pop("by_source") == {"span": {"n": 1, "exact": 1.0}, "unspecified": {"n": 4, "exact": 0.0}}
    assert summary.pop("by_family")["small"] == {
        "n": 2,
        "exact": 0,
        "partial": 0,
        "null_share": 0.5,
        "hallucination": 1,
        "miss": 1,
        "exact_present": 0,
        "p_null_auroc": None,
    }
    assert summary.pop("signature").startswith("rules:benchmark|version:3|gold:")
    assert summary == pytest.approx(
        {
            "fields": 8,
            "cases": 4,
            "exact": 2 / 8,
            "partial": (2 + 2 / 3) / 8,
            "macro_exact": 0.25,
            "macro_family_exact": (2 / 6 + 0) / 2,
            "macro_family_exact_present": (1 / 4 + 0) / 2,
            "macro_case_exact": (1 + 0 + 0 + 0) / 4,
            **dict.fromkeys(("row_precision", "row_recall", "row_f1", "row_invented", "row_lost", "ungrounded")),
            **dict.fromkeys(("false_citation", "page_f1", "box_f1")),
            **dict.fromkeys(("cost_per_1000", "latency_median", "latency_p95")),
            "null_share": 3 / 8,
            "hallucination": 1 / 2,
            "miss": 1 / 4,
            "exact_present": 1 / 5,
            "p_null_auroc": None,
            "ece": (0.1 + 0.3 + 0.8) / 3,
            "brier": (0.01 + 0.09 + 0.64) / 3,
            "exact_at_90_coverage": 1 / 3,
            "aurc": (0 + 1 / 2 + 2 / 3) / 3,
            "null_baseline": (2 / 6 + 1 / 2) / 2,
            "precision": 1 / 4,
            "recall": 1 / 5,
            "f1": 2 / 9,
            "case_exact": 1 / 4,
            "invalid": 1 / 8,
            "failed": 2 / 8,
            "confidence_coverage": 3 / 8,
        }
    )


def test_with_nothing_to_measure_every_key_is_still_there(result):
    for empty in (fieldscore.score([], []), result.where(type="date")):
        summary = empty.summary()
        assert summary.keys() == result.summary().keys()
        assert {summary[key] for key in ("exact", "macro_exact", "aurc", "ece", "case_exact", "null_baseline")} == {
            None
        }
        assert empty.mistakes() == []
        assert empty.to_pandas().empty


def with_confidences(confidences, answers, rules="benchmark"):
    predictions = [{"f": {"value": value, "confidence": c}} for c, value in zip(confidences, answers, strict=True)]
    return fieldscore.score(predictions, [{"f": 1}] * len(answers), {"f": "number"}, rules)


@pytest.mark.parametrize("edge", [0.3, 0.6, 0.7])
def test_a_confidence_on_a_tenth_opens_its_bin(edge):
    assert with_confidences([edge, edge + 0.05], [1, 2])["ece"] == pytest.approx(abs(2 * edge + 0.05 - 1) / 2)
    assert with_confidences([edge, edge + 0.05], [1, 2], "published")["ece"] == pytest.approx(1.05 / 2)


@pytest.mark.parametrize(
    "bad", [85, -0.1, float("nan"), "high", "0.9", True, [0.5], 10**400], ids=lambda v: repr(v)[:9]
)
def test_an_unusable_confidence_is_left_out_with_a_warning(bad):
    with pytest.warns(fieldscore.InputWarning, match="Left out the confidence of 1 field"):
        result = with_confidences([bad, 1], [2, 1])
    assert (result["confidence_coverage"], result["brier"]) == (0.5, 0)


def test_rows_keep_their_own_scores_and_sources_through_a_long_run():
    confidences = [None] * 1500 + ["high", *(at / 2000 for at in range(2000)), 7]
    cases = [{"n": {"value": at, "source": f"s{at % 3}"}} for at in range(len(confidences))]
    predictions = [{"n": {"value": at, "confidence": given}} for at, given in enumerate(confidences)]
    with pytest.warns(fieldscore.InputWarning, match='of 2 fields, such as "high"') as warned:
        result = fieldscore.score(predictions, cases, {"n": "number"})
    rows = result.by("source")["s1"].to_pandas().dropna(subset="confidence")
    assert dict(zip(rows["gold"], rows["confidence"], strict=True)) == {
        at: confidences[at] for at in range(1501, 3501, 3)
    }
    assert len(warned) == 1


def test_scoring_leaves_the_garbage_collector_as_it_was_even_after_an_error():
    before = gc.get_threshold()
    with pytest.raises(fieldscore.InputError):
        fieldscore.score([{}], [{"n": "one"}], {"n": "number"})
    assert gc.get_threshold() == before


def test_slices_are_results_and_have_names(result):
    assert result.by("lang").keys() == {"de", "en", "nan"}
    assert result.by("field")["t"]["hallucination"] == result["hallucination_field_t"] == 0.5
    assert result.where(family="big", type=["number", "date"])["fields"] == 3
    assert result.where(tag_type=7)["cases"] == 1
    assert "where:family=big" in result.where(family="big").signature
    with pytest.raises(fieldscore.InputError, match='Did you mean "family"'):
        result.by("famly")
    with pytest.raises(KeyError, match='Did you mean "exact_family_big"'):
        result["exact_family_bug"]


def test_the_flat_summary_holds_only_numbers(result):
    flat = result.summary(flat=True)
    assert {type(number) for number in flat.values()} == {int, float}
    assert (flat["exact_family_big"], flat["miss_type_number"], flat["exact_source_span"]) == (1 / 3, 1 / 3, 1)
    assert all(result[name] == number for name, number in flat.items())


def test_mistakes_come_most_confident_first_with_their_evidence(result):
    first, second, *rest = result.mistakes()
    assert (first["id"], first["gold"], first["answer"], first["outcome"]) == ("4", None, "x", "hallucinated")
    assert (second["confidence"], second["lang"], len(rest)) == (0.3, "de", 4)
    assert "the case failed: timeout" in {row["reason"] for row in rest}
    assert list(result.to_pandas().columns) == list(first)


def test_a_result_is_immutable(result):
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.signature = ""


def signature(fields, gold, family="default"):
    return fieldscore.score([{}], [{"family": family, "fields": fields, "gold": gold}]).signature


def test_the_fingerprint_follows_meaning_and_not_spelling():
    short = signature({"n": "number", "at": "time", "l": "list[text]"}, {"n": 2.0, "at": "09:30", "l": ["x", "y"]})
    fields = {"l": {"type": "list", "item_type": "text"}, "at": {"type": "time", "description": "When"}, "n": "number"}
    gold = {"n": {"value": 2}, "at": "09:30:00", "l": {"value": ["y", "x"], "alternatives": []}}
    assert signature(fields, gold) == short
    changed = [
        signature(fields, gold | {"n": 3}),
        signature(fields, gold | {"n": {"value": 2, "alternatives": [3]}}),
        signature(fields | {"n": {"type": "number", "options": {"decimals": 1}}}, gold),
        signature(fields | {"extra": "text"}, gold),
        signature(fields, gold, family="other"),
    ]
    assert len({short, *changed}) == 6


def test_the_fingerprint_is_the_same_in_every_release(root):
    result = fieldscore.score(root / "examples/system_a.jsonl", root / "examples/cases.jsonl")
    assert result.signature == "rules:benchmark|version:3|gold:c453aa96844fb620"


def test_editing_the_inputs_or_the_rows_afterwards_leaves_the_signature_alone():
    def scored():
        gold = {"parties": {"value": ["Acme"], "alternatives": [["Acme Ltd"]]}}
        return gold, fieldscore.score([{"parties": ["Bolt"]}], [gold], {"parties": "list[text]"})

    gold, result = scored()
    (row,) = result.mistakes()
    for items in (gold["parties"]["value"], gold["parties"]["alternatives"][0], row["gold"], row["alternatives"][0]):
        items.append("Cole")
    assert result.signature == scored()[1].signature
