import json

import numpy as np
import pytest
from scipy import stats

import fieldscore

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


def records(details, total=5):
    return [{"id": str(at), "prediction": {"total": total}, **each} for at, each in enumerate(details)]


def cases(count):
    return [
        {"id": str(at), "state": f"Bill {at}", "fields": {"total": "number"}, "gold": {"total": 5}}
        for at in range(count)
    ]


def scored(details):
    return fieldscore.score(records(details), cases(len(details)))


def test_each_spelling_is_read_and_a_failed_case_counts():
    given = records(
        [{"cost": 0.01, "latency_ms": 1000}, {"usage": {"cost": 0.02}, "time_sec": "2"}, {"cost": True, "seconds": -1}]
    )
    result = fieldscore.score([*given, {"id": "3", "error": "timeout", "costUSD": 0.06, "seconds": 60}], cases(4))
    assert (result["cost_per_1000"], result["latency_median"]) == (pytest.approx(30), 2)


def test_a_field_called_cost_is_no_cost():
    assert fieldscore.score([{"cost": 5}], [{"cost": 5}], {"cost": "number"})["cost_per_1000"] is None


def test_a_slower_and_dearer_system_is_worse_and_fails_its_gates():
    seconds = np.random.default_rng(0).lognormal(1, 0.3, 200)
    old, new = (
        scored([{"seconds": each * factor, "cost": each * factor / 100} for each in seconds]) for factor in (1, 1.5)
    )
    for name in ("cost_per_1000", "latency_median", "latency_p95"):
        found = fieldscore.compare(new, old)[name]
        assert found.verdict == "worse" and 0 <= found.low <= found.difference <= found.high
        assert fieldscore.compare(old, old)[name].verdict == "unchanged"
        assert not fieldscore.check(new, {name: {"max_drop": 0.1}}, baseline=old)


def test_compare_marks_the_unbeaten_and_the_report_shows_the_cost(cli, jsonl, tmp_path):
    runs = {"large": (0.02, 5), "small": (0.001, 6), "dear": (0.05, 6)}
    files = [jsonl(f"{name}.jsonl", records([{"cost": cost}] * 9, total)) for name, (cost, total) in runs.items()]
    gold = jsonl("cases.jsonl", cases(9))
    shown = " ".join(cli("compare", gold, *files).out.split())
    assert "| large | 20.00 | yes | | small | 1.00 | yes | | dear | 50.00 | |" in shown
    assert "Cost per 1,000 20.00" in " ".join(cli("score", gold, files[0], "--report", tmp_path / "r.html").out.split())
    assert "20.00" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_docubench_s_cost_and_time(shared):
    folder = shared / "theirs/docubench"
    result = fieldscore.score(folder / "results/docupipe_high", folder / "labels", folder / "schemas", at="data")
    given = [json.loads(path.read_bytes()) for path in (folder / "results/docupipe_high").iterdir()]
    assert result["cost_per_1000"] == pytest.approx(1000 * np.mean([each["cost"] for each in given]))
    assert result["latency_median"] == pytest.approx(np.median([each["time_sec"] for each in given]))


@pytest.mark.parametrize("count", [1, 5, 6, 20, 71, 72, 200])
@pytest.mark.parametrize(("name", "share"), [("latency_median", 0.5), ("latency_p95", 0.95)])
def test_a_latency_s_interval_is_scipy_s_and_unbounded_where_that_has_no_end(name, share, count):
    seconds = np.random.default_rng(count).lognormal(1, 0.8, count)
    low, high = stats.quantile_test(seconds, p=share).confidence_interval()
    expected = np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=np.inf)
    assert scored([{"seconds": each} for each in seconds]).interval(name) == expected


@pytest.mark.parametrize("count", [20, 80])
def test_the_95th_percentile_s_interval_covers(count):
    draws, truth = np.random.default_rng(0).lognormal(size=(200, count)), stats.lognorm.ppf(0.95, 1)
    found = (scored([{"seconds": each} for each in seconds]).interval("latency_p95") for seconds in draws)
    assert np.mean([low <= truth <= high for low, high in found]) >= 0.95


@pytest.mark.parametrize("count", [20, 80])
def test_the_interval_of_a_change_in_it_covers(count):
    draws, truth = np.random.default_rng(0).lognormal(size=(60, 2, count)), stats.lognorm.ppf(0.95, 1) / 2
    runs = ([scored([{"seconds": each} for each in seconds]) for seconds in (1.5 * new, old)] for new, old in draws)
    found = [fieldscore.compare(*pair)["latency_p95"] for pair in runs]
    ends = [(-np.inf if each.low is None else each.low, np.inf if each.high is None else each.high) for each in found]
    assert np.mean([low <= truth <= high for low, high in ends]) >= 0.95
    assert all(np.isfinite(ends).all(axis=1) == (count > 71))


def test_cases_of_one_document_count_as_one_latency():
    seconds = np.random.default_rng(0).lognormal(size=20)
    copies = [case | {"tags": {"file": str(at // 5)}} for at, case in enumerate(cases(100))]
    result = fieldscore.score(records([{"seconds": each} for each in seconds.repeat(5)]), copies, cluster="file")
    once = scored([{"seconds": each} for each in seconds])
    assert result.intervals(["latency_median", "latency_p95"]) == once.intervals(["latency_median", "latency_p95"])


@pytest.mark.parametrize("count", [1, 20])
def test_every_view_shows_an_unbounded_end(count, cli, jsonl, save, tmp_path):
    gold, details = jsonl("cases.jsonl", cases(count)), [{"seconds": at + 1, "cost": 1} for at in range(count)]
    run, other = (jsonl(name, records(details)) for name in ("a.jsonl", "b.jsonl"))
    assert cli("score", gold, run, "--intervals", "--json").json["intervals"]["latency_p95"][1] is None
    assert cli("compare", gold, run, other, "--json").json["systems"][0]["intervals"]["latency_p95"][1] is None
    assert " s to ∞" in cli("score", gold, run, "--intervals", "--report", tmp_path / "r.html").out
    assert " s to ∞" in (tmp_path / "r.html").read_text(encoding="utf-8")
    check = "check", gold, run, "--gates", save("gates.yaml", "latency_p95: {max: 1000, bound: interval}")
    checked = cli(*check, "--json", "--markdown", tmp_path / "g.md", "--junit", tmp_path / "g.xml")
    (gate,) = checked.json["gates"]
    assert (checked.status, gate["status"], gate["interval"][1]) == (1, "no data", None)
    assert "which needs more cases, is unbounded" in " ".join(cli(*check).out.split())
