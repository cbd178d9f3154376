import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import fieldscore
from benchmarks import threshold_simulation
from fieldscore.core.stats.threshold_search import Cuts, search_cuts
from tests.core.runs import records, scored

ROW = {"type": "object", "properties": {"n": {"type": "number"}}}


def levels(*groups):
    """Cases from (letters, confidences, how many)."""
    rows = [(letters, confidences) for letters, confidences, count in groups for _ in range(count)]
    return scored([letters for letters, _ in rows], confidences=[confidences for _, confidences in rows])


def test_it_accepts_down_to_the_last_confidence_that_holds():
    found = levels(("rr", [0.9, 0.8], 150), ("rw", [0.9, 0.3], 50)).threshold(max_error=0.05)
    assert (found.threshold, found.coverage, found.error) == (0.8, 0.875, 0)
    assert (found.fields_to_review, found.cases_to_review) == (0.125, 0.25)
    assert 0 < found.error_bound <= 0.05


def test_a_field_without_a_confidence_is_reviewed():
    found = levels(("rr", [0.9, None], 100)).threshold(0.05)
    assert (found.threshold, found.coverage, found.cases_to_review) == (0.9, 0.5, 1)


def test_ten_perfect_documents_cannot_certify_one_percent():
    found = levels(("r" * 100, [0.99] * 100, 10)).threshold(0.01)
    assert (found.threshold, found.coverage, found.error_bound, found.fields_to_review) == (None, 0, None, 1)
    assert "10 documents" in found.message and "at least 299" in found.message


@pytest.mark.parametrize("fields", [1, 10])
def test_the_documents_that_it_asks_for_are_just_enough(fields):
    found = [levels(("r" * fields, [0.99] * fields, count)).threshold(0.01).threshold for count in (298, 299)]
    assert found == [None, 0.99]


@pytest.mark.parametrize(
    ("groups", "reason"),
    [
        ([("r", [None], 100)], "No field has a confidence"),
        ([("r", [0.9], 70), ("w", [0.9], 30)], "Allow more error"),
        ([("r", [0.9], 97), ("w", [0.9], 3)], "More cases may settle it"),
    ],
)
def test_a_refusal_says_why(groups, reason):
    found = levels(*groups).threshold(0.05)
    assert found.threshold is None and reason in found.message


@pytest.mark.parametrize(("errors", "cases"), [(0, 60), (1, 100), (5, 200), (40, 1000)])
def test_cases_of_one_field_get_clopper_and_pearsons_bound(errors, cases):
    found = levels(("r", [0.9], cases - errors), ("w", [0.9], errors)).threshold(0.5)
    assert found.error_bound == pytest.approx(stats.beta.ppf(0.95, errors + 1, cases - errors), rel=0.02)


def test_errors_that_share_documents_certify_less():
    sure = [0.9] * 10
    spread = levels(("r" * 10, sure, 70), ("w" + "r" * 9, sure, 30))
    together = levels(("r" * 10, sure, 97), ("w" * 10, sure, 3))
    assert (spread.threshold(0.05).threshold, together.threshold(0.05).threshold) == (0.9, None)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_bound_is_scipys_gamma_quantile_with_statsmodels_cluster_variance(is_weighted):
    random = np.random.default_rng(0)
    confidence, wrong, document = threshold_simulation.World(tail=0.5).run(random, 200)
    confidence, weights = confidence.round(1), random.uniform(1, 1 + 4 * is_weighted, len(wrong))
    cuts = Cuts.of(confidence, wrong, document, weights)
    for cut, bound in zip(cuts.confidence[1:], cuts.bound(0.95)[1:], strict=True):
        rows = confidence >= cut
        sizes = np.bincount(document[rows], weights[rows])
        unseen = np.sqrt(sizes.max() * (sizes @ sizes) / sizes.sum())
        fit = sm.WLS(np.append(wrong[rows], 1.0), np.ones(rows.sum() + 1), np.append(weights[rows], unseen / 2)).fit(
            cov_type="cluster", cov_kwds={"groups": np.append(document[rows], 200), "use_correction": False}
        )
        mean = fit.params[0]
        # Half of a document has twice the variance of a document of half the size.
        variance = fit.bse[0] ** 2 + (unseen / 2 * (1 - mean) / (sizes.sum() + unseen / 2)) ** 2
        gamma = stats.gamma.ppf(0.95, mean**2 / variance, scale=variance / mean)
        assert bound == pytest.approx(max(gamma, stats.beta.ppf(0.95, 1, sizes.sum() ** 2 / (sizes @ sizes))), rel=0.02)


def test_weights_undo_a_sample_that_favours_mistakes():
    wrong = np.arange(600) < 100
    arrays = np.full(600, 0.9), wrong, np.arange(600)
    assert search_cuts(Cuts.of(*arrays), 0.05).threshold is None
    found = search_cuts(Cuts.of(*arrays, np.where(wrong, 1, 10)), 0.05)
    assert (found.threshold, found.cuts.error[0]) == (0.9, pytest.approx(100 / 5100))


@pytest.mark.parametrize("documents", [20, 50, 300])
def test_the_promise_holds_for_both_units_on_unequal_documents(documents):
    for found in threshold_simulation.outcomes(threshold_simulation.WORLDS["mostly small"], documents, 200).values():
        exceeded, accepted = found.T
        assert exceeded.max() <= 0.06 and accepted.max() > 0.1


def test_a_document_passes_whole_or_not_at_all():
    result = levels(("rr", [0.9, 0.8], 150), ("rw", [0.9, 0.3], 40), ("rw", [0.9, None], 9), ("ww", [0.9, 0.9], 1))
    found = result.threshold(0.05, unit="document")
    assert (found.threshold, found.coverage, found.error) == (0.8, 151 / 200, 1 / 151)
    assert found.cases_to_review == pytest.approx(found.fields_to_review) == 49 / 200
    assert found.error_bound == pytest.approx(stats.beta.ppf(0.95, 2, 150), rel=0.02)
    assert "No document has a confidence" in levels(("rr", [0.9, None], 99)).threshold(0.05, unit="document").message
    with pytest.raises(fieldscore.InputError, match='"field" or "document"'):
        result.threshold(0.05, unit="page")


@pytest.mark.parametrize("unit", ["field", "document"])
def test_cases_of_one_cluster_are_one_piece_of_evidence(unit):
    cases, predictions = records(["r"] * 100, confidences=[[0.9]] * 100, tags=[{"shop": at % 5} for at in range(100)])
    assert fieldscore.score(predictions, cases).threshold(0.05, unit=unit).threshold == 0.9
    assert "5 documents" in fieldscore.score(predictions, cases, cluster="shop").threshold(0.05, unit=unit).message


def invoices(answers):
    """Each has three line items in its gold."""
    schema = {"type": "object", "properties": {"rows": {"type": "array", "items": ROW}}}
    cases = [{"id": str(at), "gold": {"rows": [{"n": n} for n in (1, 2, 3)]}} for at in range(len(answers))]
    return fieldscore.score([{"id": str(at), **answer} for at, answer in enumerate(answers)], cases, schema)


def rows(*numbers):
    return {"prediction": {"rows": [{"n": {"value": n, "confidence": 0.99}} for n in numbers]}}


@pytest.mark.parametrize(("unit", "error"), [("field", 1 / 3), ("document", 1)])
def test_line_items_that_were_left_out_pass_unreviewed(unit, error):
    found = invoices([rows(1, 2)] * 200).threshold(0.05, unit=unit)
    assert found.threshold is None and "left out (200 fields)" in found.message
    assert [(point.coverage, point.error) for point in found.trade_off] == [(1, error)]


@pytest.mark.parametrize("unit", ["field", "document"])
def test_an_empty_list_passes_unless_it_is_doubted_and_a_failed_case_never_does(unit):
    doubted = {"prediction": {"rows": {"value": [], "confidence": 0.1}}}
    answers = [rows(1, 2, 3)] * 179 + [rows()] + [doubted] * 10 + [{"error": "timed out"}] * 10
    found = invoices(answers).threshold(0.05, unit=unit)
    assert (found.threshold, found.coverage, found.error, found.left_out) == (0.99, 0.9, 1 / 180, 3)


def test_mistakes_that_always_pass_do_not_hide_a_lower_threshold():
    confidence = np.append(np.linspace(0.5, 1, 4900), np.full(100, np.inf))
    assert search_cuts(Cuts.of(confidence, np.isinf(confidence), np.arange(5000)), 0.05).threshold == 0.5


def test_easy_nulls_do_not_hide_a_bad_field():
    found = levels(("n" * 19 + "r", [0.9] * 20, 150), ("n" * 19 + "w", [0.9] * 20, 150)).threshold(0.05)
    assert (found.coverage, found.error, found.value_error) == (0.95, 0, None)
    assert found.summary()["fields_over_target"] == [
        {"field": "f19", "accepted": 300, "error": 0.5, "value_error": 0.5, "review": ["value"]}
    ]
    assert "f19 (50.0%" in found.message


def test_a_field_that_chance_could_put_over_the_target_is_not_named():
    assert stats.binomtest(18, 300, 0.05, alternative="greater").pvalue > 0.05
    found = levels(("rrrr", [0.9] * 4, 282), ("rrrw", [0.9] * 4, 18)).threshold(0.05)
    assert (found.threshold, found.fields_over_target) == (0.9, [])


def test_too_few_documents_still_show_the_trade_off(cli, jsonl):
    cases, predictions = records(["rr", "rw"], confidences=[[0.9, 0.9], [0.9, 0.2]])
    command = ("threshold", jsonl("cases.jsonl", cases), jsonl("run.jsonl", predictions), "--max-error", 0.05)
    assert cli(*command, "--unit", "document", "--json").json["trade_off"] == [
        {"threshold": 0.9, "coverage": 0.5, "error": 0},
        {"threshold": 0.2, "coverage": 1, "error": 0.5},
    ]
    assert ["0.2", "100.0%", "25.0%"] in [line.split() for line in cli(*command).out.splitlines()]


@pytest.mark.parametrize("max_error", [0, 1, 5, -0.1, float("nan"), "5 in 100", "200%", None])
def test_an_error_that_is_no_share_is_refused(max_error):
    with pytest.raises(fieldscore.InputError, match="between 0 and 1"):
        scored(["r"]).threshold(max_error)
