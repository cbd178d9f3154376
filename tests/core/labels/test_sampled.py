"""An audit's gold is a weighted sample that serves any run."""

import json
import random

import pytest

import fieldscore
from fieldscore.core.results.result import table_of
from fieldscore.report.html.outcomes import count_outcomes
from tests.production.test_routing_and_audit import LINES, RIGHT, Batch
from tests.production.test_stored_files import ANSWERS, OLD

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
FIELDS = {"total": "number", "note": "text", "lines": LINES}


def truth(count):
    rng = random.Random(0)
    return [
        {
            "total": rng.randrange(1000),
            "note": rng.choice([None, "urgent"]),
            "lines": [{"sku": f"K{rng.randrange(10**6)}", "qty": rng.randrange(1, 4)} for _ in range(4)],
        }
        for _ in range(count)
    ]


def answered(golds, seed, error, loses=0.0, invents=0.0):
    """Most mistakes have a low confidence, so an audit sees far more of them than the batch has."""
    rng = random.Random(seed)

    def answer(value):
        is_wrong = rng.random() < error
        wrong = 1000 + rng.randrange(1000) if isinstance(value, int) else "x"
        return {
            "value": wrong if is_wrong else value,
            "confidence": 0.5 if rng.random() < (0.9 if is_wrong else 0.05) else 0.99,
        }

    def rows(gold):
        kept = [row for row in gold[1:] if rng.random() >= loses] + gold[:1]
        made_up = [{"sku": "Total", "qty": 99}] if rng.random() < invents else []
        return [{"sku": {"value": row["sku"], "confidence": 0.99}, "qty": answer(row["qty"])} for row in kept + made_up]

    return [
        {"total": answer(each["total"]), "note": answer(each["note"]), "lines": rows(each["lines"])} for each in golds
    ]


def reviewer(golds, answers):
    """Fills in a row from the whole gold."""
    verdicts = fieldscore.score(answers, golds, FIELDS).to_pandas().to_dict("records")
    right = {
        (int(row["id"][1:]) - 1, row["field"].replace("[]", f"[{row['answer_row']}]")): row["gold"] for row in verdicts
    }

    def fill(row):
        at = int(row["document"])
        value = max(4, int(row["answer"])) if "count" in row["field"] else right.get((at, row["field"]))
        return (
            {"verdict": "null"}
            if value is None
            else RIGHT
            if str(value) == row["answer"]
            else {"correction": str(value)}
        )

    return fill


def with_ids(answers):
    return [{"id": f"{at:03}", "prediction": each} for at, each in enumerate(answers)]


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    golds = truth(400)
    answers = answered(golds, 1, 0.14, loses=0.05)
    batch = Batch(tmp_path_factory.mktemp("audit"), answers, FIELDS, sample=900)
    batch.audit(reviewer(golds, answers))
    return golds, answers, batch


def test_scores_are_weighted_and_the_order_of_rows_has_no_say(audited):
    golds, answers, batch = audited
    whole, sampled = fieldscore.score(answers, golds, FIELDS), fieldscore.score(batch.predictions, batch.gold)
    unweighted = sampled.to_pandas()["exact"].mean()
    assert unweighted < whole["exact"] - 0.08
    for name in ("exact", "hallucination", "miss", "f1", "exact_field_total", "ece", "aurc", "exact_at_90_coverage"):
        low, high = sampled.interval(name)
        assert low <= whole[name] <= high and high - low < 0.25, name
    backwards = with_ids([each | {"lines": each["lines"][::-1]} for each in answers])
    assert fieldscore.score(backwards, batch.gold).summary(flat=True) == pytest.approx(sampled.summary(flat=True))


def test_the_labels_serve_another_run(audited):
    golds, answers, batch = audited
    other = answered(golds, 2, 0.04, invents=0.1)
    old, new = (fieldscore.score(with_ids(each), batch.gold) for each in (answers, other))
    true_old, true_new = (fieldscore.score(each, golds, FIELDS)["exact"] for each in (answers, other))
    low, high = new.interval("exact")
    assert low <= true_new <= high
    change = fieldscore.compare(new, old)["exact"]
    assert change.low <= true_new - true_old <= change.high and change.verdict == "better"


def test_whole_cases_and_rows_cannot_be_estimated(audited):
    result = fieldscore.score(audited[2].predictions, audited[2].gold)
    assert [result[name] for name in ("case_exact", "macro_case_exact", "row_f1", "row_lost")] == [None] * 4
    [gate] = fieldscore.check(result, {"case_exact": {"min": 0.1}}).gates
    assert gate.status == "no data" and "cannot estimate" in gate.reason


def test_the_report_and_the_terminal_show_the_weighted_score(audited, cli, jsonl, tmp_path):
    batch = audited[2]
    exact = fieldscore.score(batch.predictions, batch.gold)["exact"]
    answers = jsonl("answers.jsonl", batch.predictions)
    run = cli(
        "score", batch.gold, answers, "--intervals", "--report", tmp_path / "report.html", "--baseline", batch.corrected
    )
    assert (
        run.status == 0
        and f"{exact:.1%}" in run.out
        and f"{exact:.1%}" in (tmp_path / "report.html").read_text("utf-8")
    )


def test_the_reports_bar_of_outcomes_is_weighted(audited):
    result = fieldscore.score(audited[2].predictions, audited[2].gold)
    counts = count_outcomes(table_of(result))
    assert (counts["correct"] + counts["correct_null"]) / sum(counts.values()) == pytest.approx(
        result["exact"], abs=0.002
    )


def test_a_review_that_nobody_did_gives_no_score(tmp_path):
    golds = truth(100)
    answers = answered(golds, 1, 0.14)
    batch, fill = Batch(tmp_path, answers, FIELDS), reviewer(golds, answers)
    batch.audit(lambda row: fill(row) if row["why"] == "sample" else None)
    result = fieldscore.score(batch.predictions, batch.gold)
    assert result["exact"] is None and "No score can be estimated" in result.warnings[0]


def test_skipping_the_mistakes_passes_no_gate_and_earns_no_threshold(tmp_path):
    golds = truth(300)
    answers = answered(golds, 1, 0.6)
    batch, fill = Batch(tmp_path, answers, FIELDS), reviewer(golds, answers)
    batch.audit(lambda row: RIGHT if fill(row) is RIGHT else {})
    result = fieldscore.score(batch.predictions, batch.gold)
    assert result.interval("exact")[0] < 0.65
    assert not fieldscore.check(result, {"exact": {"min": 0.7}})
    assert result.threshold(0.02).coverage < 0.35  # Only the codes, which are never wrong.
    assert fieldscore.calibrate(batch.predictions, batch.gold, max_error=0.05).summary()["coverage"] < 0.65


def test_version_1_scores_its_own_run_and_refuses_rows_in_another_order():
    assert fieldscore.score(ANSWERS, OLD / "checked.jsonl")["exact"] == pytest.approx(194 / 216)
    records = [json.loads(line) for line in ANSWERS.read_text("utf-8").splitlines()]
    for record in records:
        record["prediction"]["lines"].reverse()
    with pytest.raises(fieldscore.InputError, match="Run audit again"):
        fieldscore.score(records, OLD / "checked.jsonl")
