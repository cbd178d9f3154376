"""How near `label` comes to full gold, with that gold answering its questions.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.labelling ../shared [docubench] [squad] [equal]

Trials are seeded by their number. The runs are lined up once, and each trial draws a new sample.
"""

import json
import shutil
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import fieldscore
from benchmarks.calibration import electra, question_ids
from benchmarks.stand_in import StandIn
from fieldscore.api import read_references
from fieldscore.core.base.options import Options
from fieldscore.core.measures.measure import MEASURES
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.results.unasked import unseen_spread
from fieldscore.core.stats.permutation import compare_rates
from fieldscore.core.stats.sequential import allowing_for_looks
from fieldscore.core.stats.sums import sums_of
from fieldscore.labelling import plan
from fieldscore.labelling.question import Kind
from fieldscore.readers.labels.store import LABELS, Store

_BERT = "predictions/squad2/models/v2.0/BERT (single model) (Google AI Language).json"


class Pair(NamedTuple):
    runs: dict[str, Any]
    gold: Any
    schema: Any = None
    budget: int | None = None
    at: str | None = None


def docubench(shared: Path) -> list[Pair]:
    folder = shared / "theirs/docubench"
    runs = {each.name: each for each in sorted((folder / "results").iterdir()) if each.is_dir()}
    return [Pair(dict(two), folder / "labels", folder / "schemas", at="data") for two in combinations(runs.items(), 2)]


def squad(shared: Path) -> Pair:
    predictions, cases = electra(shared / "data")
    texts, asked = json.loads((shared / "data" / _BERT).read_bytes()), question_ids(shared / "data")
    bert = [{"id": id, "prediction": {each: texts.get(each) or None for each in own}} for id, own in asked.items()]
    return Pair({"electra": predictions, "bert": bert}, cases, budget=500)


class Trials:
    """Labels one pair of runs again and again."""

    def __init__(self, pair: Pair, folder: Path) -> None:
        lenient: dict[str, Any] = {"at": pair.at, "extra_gold": "ignore", "bad_gold": "skip"}
        gold = read_references(pair.gold, pair.schema, Options(**lenient))
        self.full = [fieldscore.score(run, pair.gold, pair.schema, **lenient) for run in pair.runs.values()]
        documents = [{"id": case.id} for case in gold] if pair.schema else pair.gold
        self._blank, self._budget = folder / "blank", pair.budget
        self._blank.unlink(missing_ok=True)
        self.job = fieldscore.Labelling(self._blank, documents, pair.runs, pair.schema, pair.budget, seed=0, at=pair.at)
        self._person = StandIn(self.job, gold)

    def label(self, seed: int) -> Iterator[int]:
        """Answer a new sample's questions, giving their number so far."""
        job = self.job
        job.store.close()
        job.store = Store(shutil.copy(self._blank, self._blank.with_name("labels")), LABELS)
        job._seed = f"{seed}\0".encode()
        job.topics = {unit.topic.key: unit.topic for unit in plan.sampled(job._units, self._budget, 2, job.draw)}
        job.store.set("plans", [job.store.get("plans")[0] | {"ends_at": len(job.topics)}])
        for answered, key in enumerate(job.topics, 1):
            self._person.answer(job.question(key))
            yield answered

    def accuracy(self, seed: int) -> dict[str, float]:
        """Errors in points at the plan's end, and whether the intervals held there and halfway."""
        truths = [each["exact"] for each in self.full]
        difference, found = truths[0] - truths[1], {}
        for answered in self.label(seed):
            if answered in (len(self.job.topics) // 2, len(self.job.topics)):
                results = list(self.job.results().values())
                change = fieldscore.compare(results[0], results[1])["exact"]
                held = [_holds(each.interval("exact"), truth) for each, truth in zip(results, truths, strict=True)]
                when = "" if answered == len(self.job.topics) else " halfway"
                found[f"difference covered{when}"] = _holds((change.low, change.high), difference)
                found[f"scores covered{when}"] = sum(held) / 2
        rows = [each.field.record for each in self.job.topics.values() if each.kind is Kind.ROW]
        values = len(self.job.topics) + sum(len(each.leaves) - 1 for each in rows if each)
        return found | {
            "error of difference": 100 * ((change.difference or 0) - difference),
            **{f"error of score {at + 1}": 100 * (results[at]["exact"] - truths[at]) for at in (0, 1)},
            "questions, of values": len(self.job.topics) / self.full[0]["fields"],
            "with rows as their values": values / self.full[0]["fields"],
        }

    def false_verdicts(self, seed: int, swaps: int, every: int) -> list[bool]:
        """For each random swap of the runs by document, which makes them equal: whether any look gave a verdict."""
        is_swapped = np.random.default_rng(seed).random((swaps, len(self.job.cases))) < 0.5
        position, called = {id: at for at, id in enumerate(self.job.cases)}, np.zeros(swaps, bool)
        for answered in self.label(seed):
            is_end = answered == len(self.job.topics) or (self._budget is None and self._is_last_dispute(answered))
            if is_end or answered % every == 0:
                results = list(self.job.results().values())
                if all(each["exact"] is not None for each in results):
                    order = [position[case.id] for case in table_of(results[0]).evidence.cases]
                    called |= _verdicts(results, is_swapped[:, order])
        return [bool(each) for each in called]

    def _is_last_dispute(self, answered: int) -> bool:
        disputed = {unit.topic.key for unit in self.job._units if unit.stratum == plan.DISPUTED}
        return answered == max(at for at, key in enumerate(self.job.topics, 1) if key in disputed)


def _holds(interval: Any, truth: float) -> float:
    return float(interval is None or None in interval or interval[0] <= truth <= interval[1])


def _verdicts(results: list[Result], is_swapped: Any) -> list[bool]:
    """The test that `compare` makes, on each document's sums after swapping. Scoring again would be too slow."""
    exact, tables = MEASURES["exact"], [table_of(each) for each in results]
    evidence, own = tables[0].evidence, [sums_of(exact, table) for table in tables]
    assert evidence.watched
    documents, first_case = np.unique(evidence.documents.codes, return_index=True)
    cells = np.array([[np.bincount(s.document, each, len(documents)) for each in (s.part, s.whole)] for s in own])
    found, unseen = [], None
    for swap in is_swapped[:, first_case]:
        sides = (
            replace(own[0], group=documents * 0, document=documents, part=part, whole=whole)
            for part, whole in np.where(swap, cells[::-1], cells)
        )
        ours, theirs = sides
        test = compare_rates(ours, theirs, ours.rate - theirs.rate, 0.05, 0)
        unseen = unseen_spread(exact, tables[0], tables[1], evidence.watched, test) if unseen is None else unseen
        found.append(allowing_for_looks(test, evidence.watched, unseen).p_value < 0.05)
    return found


def _report(name: str, trials: list[dict[str, float]]) -> None:
    print(f"{name}: {len(trials)} trials")
    for key in trials[0]:
        values = np.array([each[key] for each in trials])
        errors = f"mean {values.mean():+.2f}, RMSE {np.sqrt((values**2).mean()):.2f}, most {abs(values).max():.2f}"
        print(f"  {key}: {errors if key.startswith('error') else f'{values.mean():.1%}'}", flush=True)


def main(shared: str, *parts: str) -> None:
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as name:
        folder, pairs = Path(name), docubench(Path(shared))
        if "docubench" in parts or not parts:
            every = []
            for at, pair in enumerate(pairs):
                trials = Trials(pair, folder)
                every += (own := [trials.accuracy(100 * at + seed) for seed in range(10)])
                _report(" and ".join(pair.runs), own)
            _report("DocuBench", every)
        if "squad" in parts or not parts:
            trials = Trials(squad(Path(shared)), folder)
            _report("SQuAD", [trials.accuracy(seed) for seed in range(100)])
        if "equal" in parts or not parts:
            for name, chosen in (("DocuBench", pairs[::2]), ("SQuAD", [squad(Path(shared))] * 3)):
                called = [Trials(pair, folder).false_verdicts(seed, 100, 10) for seed, pair in enumerate(chosen)]
                print(f"{name}, equal systems called different: {np.mean(called):.1%} of {np.size(called)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
