"""What a calibrated policy accepts, and whether it keeps its promise.

    python -m benchmarks.calibration squad DATA_DIR [SPLITS]
    python -m benchmarks.calibration simulation [TRIALS]

Both fit with `fieldscore.calibrate`, and apply the policy to other documents with their gold unread. DATA_DIR holds
SQuAD 2.0 and ELECTRA's run on it. Splits and trials are seeded by their number.
"""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

import fieldscore
from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.inputs.runs import open_run
from fieldscore.core.stats.checked import KINDS
from fieldscore.production.policy import Policy
from fieldscore.production.signals import Assessed

Records = list[dict[str, Any]]
_ABSTAINS_ABOVE = -2.75  # The null score that ELECTRA's own evaluation chose.
_BAD_SHARE, _BAD_ERROR = 0.02, 0.7
_FIELDS = {f"f{at}": "number" for at in range(8)}


class Drawn(NamedTuple):
    predictions: Records
    cases: Records
    chance: Any  # Of being wrong in an ordinary document. It has a row for each document and a column for each field.
    is_null: Any
    lost: Any  # Whether each document's list has lost a row.


def assessed(policy: Policy, predictions: Records, documents: Records) -> list[list[Assessed]]:
    reader = AnswerReader(policy.options)
    run = open_run(predictions, documents, policy.schema, policy.options, needs_gold=False)
    return [policy.assess(case, reader.read(case.schema, prediction)) for case, prediction in run]


def question_ids(data_dir: Path) -> dict[str, list[str]]:
    """For each case of `squad2`, SQuAD's own ids, by which published runs are keyed."""
    articles = json.loads((data_dir / "squad2/dataset/dev-v2.0.json").read_bytes())["data"]
    return {
        f"squad2/{article['title']}-{at}": [question["id"] for question in paragraph["qas"]]
        for article in articles
        for at, paragraph in enumerate(article["paragraphs"])
    }


def electra(data_dir: Path) -> tuple[Records, Records]:
    """Predictions and cases. `p_null` is the logistic of the null odds, and confidence that of the side taken."""
    folder = data_dir / "predictions/squad2-electra/data"
    texts, odds = (json.loads((folder / f"squad_{name}.json").read_text("utf-8")) for name in ("preds", "null_odds"))

    def answer(question: str) -> dict[str, Any]:
        p_null = float(expit(odds[question] - _ABSTAINS_ABOVE))
        value = texts[question] or None if odds[question] <= _ABSTAINS_ABOVE else None
        return {"value": value, "confidence": p_null if value is None else 1 - p_null, "p_null": p_null}

    cases = fieldscore.load_cases("squad2", data_dir=data_dir)
    asked = question_ids(data_dir)
    return [{"id": case["id"], "prediction": {id: answer(id) for id in asked[case["id"]]}} for case in cases], cases


def squad_split(predictions: Records, cases: Records, seed: int, max_error: float = 0.03) -> dict[str, float]:
    halves = np.array_split(np.random.default_rng(seed).permutation(len(cases)), 2)
    fitted, routed = (([predictions[at] for at in half], [cases[at] for at in half]) for half in halves)
    policy = fieldscore.calibrate(*fitted, max_error=max_error)
    found = assessed(policy, *routed)
    calibrated = [
        {each.field.path: {"value": each.answer.value, "confidence": each.chance} for each in own} for own in found
    ]
    result = fieldscore.score(calibrated, routed[1])
    wrong = {row["field"] for row in result.mistakes()}
    answers = [each for own in found for each in own]
    accepted = [each for each in answers if each.accept]
    raw = fieldscore.score(*fitted).threshold(max_error)
    return {
        "accepted": len(accepted) / len(answers),
        "values accepted": float(np.mean([each.accept for each in answers if each.answer.value is not None])),
        "raw confidence": raw.coverage,
        **{
            f"{kind} error": _mean([each.field.path in wrong for each in accepted if each.signals["form"] == kind])
            for kind in KINDS
        },
        "ece": result["ece"],
    }


def _mean(wrong: Any) -> float:
    return float(np.mean(wrong)) if len(wrong) else 0.0


@dataclass(frozen=True)
class World:
    """Each document has its own chance of error, and a few are mostly wrong while the model stays sure."""

    name: str
    max_error: float
    unit: str = "field"
    has_confidence: bool = True
    documents: int = 500
    null_share: float = 0.0  # Of the answers. Nulls are wrong far less often than values.
    copies: int = 1  # Of each labelled document.
    loses_a_row: float = 0.0  # The share of documents whose list of three lacks one. With 0 there is no list.

    @property
    def schema(self) -> dict[str, Any]:
        return _FIELDS | ({"lines": {"type": "list[record]", "fields": {"sku": "text"}}} if self.loses_a_row else {})

    def draw(self, rng: np.random.Generator, count: int) -> Drawn:
        shape = count, len(_FIELDS)
        doubt, is_null = rng.normal(size=shape), rng.random(shape) < self.null_share
        odds = -3.6 + np.linspace(-1.5, 1.5, shape[1]) + 1.3 * doubt + rng.normal(size=(count, 1)) - is_null
        wrong = rng.random(shape) < np.where(rng.random((count, 1)) < _BAD_SHARE, _BAD_ERROR, expit(odds))
        confidence = expit(3 - doubt) if self.has_confidence else np.full(shape, None)
        lost, predictions, cases = rng.random(count) < self.loses_a_row, [], []
        for at in range(count):
            answers = {name: None if is_null[at, k] else k for k, name in enumerate(_FIELDS)}
            gold = {name: 99 if wrong[at, k] else answers[name] for k, name in enumerate(_FIELDS)}
            answers = {
                name: {"value": answers[name], "confidence": confidence[at, k]} for k, name in enumerate(_FIELDS)
            }
            if self.loses_a_row:
                gold["lines"] = [{"sku": sku} for sku in "abc"]
                answers["lines"] = [{"sku": {"value": sku, "confidence": 0.99}} for sku in "abc"[int(lost[at]) :]]
            predictions.append(answers)
            cases.append({"state": f"Form no. {rng.bytes(8).hex()}", "gold": gold})
        return Drawn(predictions, cases, expit(odds), is_null, lost)

    def errors(self, run: Drawn, accepted: Any, accepted_rows: Any) -> dict[str, float]:
        """The expected error of each kind. `accepted_rows` counts, for each document, the line items that pass."""
        if self.unit == "document":
            passes = accepted.all(axis=1) & (accepted_rows == (3 - run.lost if self.loses_a_row else 0))
            is_right = (1 - _BAD_SHARE) * (1 - run.chance).prod(axis=1) + _BAD_SHARE * (1 - _BAD_ERROR) ** len(_FIELDS)
            is_wrong, is_null = 1 - is_right * ~run.lost, run.is_null.all(axis=1) & (not self.loses_a_row)
            return {
                "value": _mean(is_wrong[passes & ~is_null]),
                "null": _mean(is_wrong[passes & is_null]),
                "accepted": passes.mean(),
            }
        wrong = (1 - _BAD_SHARE) * run.chance + _BAD_SHARE * _BAD_ERROR
        values = wrong[accepted & ~run.is_null]
        passing = len(values) + accepted_rows.sum()
        value_error = (values.sum() + run.lost.sum()) / (passing + run.lost.sum()) if passing else 0.0
        return {"value": value_error, "null": _mean(wrong[accepted & run.is_null]), "accepted": accepted.mean()}

    def trials(self, count: int, population: int = 4000) -> dict[str, float]:
        """The true error is that over a large population. Its signals are worked out once, and weighed by each."""
        run, answers, found = self.draw(np.random.default_rng(10**6), population), None, defaultdict(list)
        for seed in range(count):
            drawn = self.draw(np.random.default_rng(seed), self.documents)
            labelled = drawn.predictions * self.copies, drawn.cases * self.copies, self.schema
            policy = fieldscore.calibrate(*labelled, max_error=self.max_error, unit=self.unit)
            answers = answers or assessed(policy, run.predictions, run.cases)
            passes = [[each.accept for each in policy.decided(own)] for own in answers]
            rows = np.array([sum(own[len(_FIELDS) :]) for own in passes])
            found["policy"].append(self.errors(run, np.array([own[: len(_FIELDS)] for own in passes]), rows))
            if self.has_confidence:
                found["threshold"].append(
                    self._by_threshold(run, fieldscore.score(*labelled).threshold(self.max_error, unit=self.unit))
                )
        return {
            f"{method}: {key}": _mean([each[key] if key == "accepted" else each[key] > self.max_error for each in own])
            for method, own in found.items()
            for key in (*KINDS, "accepted")
        }

    def _by_threshold(self, run: Drawn, found: Any) -> dict[str, float]:
        value, null = (np.inf if each is None else each for each in (found.value_threshold, found.null_threshold))
        confidence = np.array([[each[name]["confidence"] for name in _FIELDS] for each in run.predictions])
        is_null = (
            run.is_null if self.unit == "field" else run.is_null.all(axis=1, keepdims=True) & (not self.loses_a_row)
        )
        accepted = confidence >= np.where(is_null, null, value)
        for weak in found.fields_over_target:
            for kind in weak.review:
                at = list(_FIELDS).index(weak.field)
                accepted[:, at] &= run.is_null[:, at] != (kind == "null")
        return self.errors(run, accepted, (3 - run.lost) * (value <= 0.99 and self.loses_a_row > 0))


# In each world, accepting everything would break the promise.
WORLDS = (
    World("fields at 5%", 0.05),
    World("fields at 7%, no confidence", 0.07, has_confidence=False),
    World("documents at 40%", 0.4, unit="document"),
    World("sparse forms at 5%", 0.05, null_share=0.8, documents=1000),
    World("sparse documents at 25%", 0.25, unit="document", null_share=0.8),
    World("150 documents, 4 copies each, at 7%", 0.07, documents=150, copies=4),
    World("lost rows, fields at 6%", 0.06, loses_a_row=0.15),
    World("lost rows, documents at 50%", 0.5, unit="document", loses_a_row=0.15),
)


def _line(name: str, figures: dict[str, float]) -> None:
    print(f"{name}: " + ", ".join(f"{key} {value:.2%}" for key, value in figures.items()), flush=True)


def main(kind: str = "simulation", *arguments: str) -> None:
    if kind == "simulation":
        for world in WORLDS:
            _line(world.name, world.trials(int(arguments[0]) if arguments else 100))
        return
    run, splits = electra(Path(arguments[0])), []
    for seed in range(int(arguments[1]) if arguments[1:] else 10):
        splits.append(squad_split(*run, seed))
        _line(f"split {seed}", splits[-1])
    _line("mean", {key: float(np.mean([each[key] for each in splits])) for key in splits[0]})


if __name__ == "__main__":
    main(*sys.argv[1:])
