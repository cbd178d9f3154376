"""Fitting the model. Only this needs scikit-learn."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from fieldscore.core.base.errors import require
from fieldscore.core.judging.evidence import Floats, Mask
from fieldscore.core.stats.checked import NULL, VALUE
from fieldscore.production.model import OTHER, Curve, Part
from fieldscore.production.signals import CATEGORIES, NUMBERS

_KNOTS = (0.01, 0.1, 0.25, 0.5, 0.75, 0.99)  # Quantiles.
_LOOSENESS = 1.0  # One over the strength of the ridge penalty.


class Design:
    """Answers of one form, as the columns of a regression. No label has a part in making them."""

    def __init__(self, signals: Sequence[dict[str, Any]], named_fields: Collection[str]) -> None:
        from scipy import sparse

        self.knots: dict[str, Floats] = {}
        self.levels: dict[str, list[str]] = {}
        blocks = {}
        for name in NUMBERS:
            numbers = np.array([each[name] for each in signals], np.float64)
            if (unknown := np.isnan(numbers)).all():
                continue
            knots = self.knots[name] = np.unique(np.quantile(numbers[~unknown], _KNOTS, method="nearest"))
            ramps = ((numbers[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
            blocks[name] = sparse.csr_matrix(np.column_stack([np.nan_to_num(ramps), unknown]))
        for name in CATEGORIES:
            given = [each[name] or OTHER for each in signals]
            given = [each if each in named_fields else OTHER for each in given] if name == "field" else given
            position = {level: at for at, level in enumerate(sorted(set(given)))}
            self.levels[name] = list(position)
            cells = np.arange(len(given)), [position[each] for each in given]
            blocks[name] = sparse.csr_matrix((np.ones(len(given)), cells))
        ends = np.cumsum([block.shape[1] for block in blocks.values()])
        self.columns = {name: slice(end - blocks[name].shape[1], end) for name, end in zip(blocks, ends, strict=True)}
        self.matrix = sparse.hstack(list(blocks.values()), format="csr")

    def fit(self, wrong: Mask, weights: Floats) -> Part | None:
        """From the answers that have a weight, if any has."""
        if not (used := weights > 0).any():
            return None
        matrix, right, weights = self.matrix[used], ~wrong[used], weights[used]
        weights = weights * weights.sum() / (weights**2).sum()  # They sum to what the sample is worth, by Kish's rule.
        if right.all() or not right.any():
            slopes, base = np.zeros(matrix.shape[1]), np.log((weights @ right + 0.5) / (weights @ ~right + 0.5))
        else:
            regression = require("sklearn.linear_model", "Calibrating").LogisticRegression(C=_LOOSENESS, max_iter=1000)
            regression.fit(matrix, right, sample_weight=weights)
            slopes, base = regression.coef_[0], regression.intercept_[0]
        is_seen = np.asarray(matrix.sum(axis=0)).ravel() > 0
        curves, levels = {}, {}
        for name, knots in self.knots.items():
            *steps, unknown = slopes[self.columns[name]].tolist()
            has_unknown = is_seen[self.columns[name]][-1]
            curves[name] = Curve(knots.tolist(), np.cumsum([0.0, *steps]).tolist(), unknown if has_unknown else None)
        for name, names in self.levels.items():
            own = zip(names, slopes[self.columns[name]].tolist(), is_seen[self.columns[name]], strict=True)
            levels[name] = {level: effect for level, effect, seen in own if seen}
        return Part(float(base), curves, levels)


class Fitter:
    """Fits the model to any share of one run's answers."""

    def __init__(self, signals: Sequence[dict[str, Any]], named_fields: Collection[str]) -> None:
        forms = np.array([each["form"] for each in signals])
        self._rows = {form: rows for form in (NULL, VALUE) if len(rows := np.flatnonzero(forms == form))}
        self._designs = {
            form: Design([signals[at] for at in rows.tolist()], named_fields) for form, rows in self._rows.items()
        }

    def fit(self, wrong: Mask, weights: Floats) -> dict[str, Part]:
        parts = {form: self._designs[form].fit(wrong[rows], weights[rows]) for form, rows in self._rows.items()}
        return {form: part for form, part in parts.items() if part}


def influences(model: dict[str, Part], signals: Sequence[dict[str, Any]]) -> dict[str, float]:
    """For each signal that has any, how far it moves an answer's log odds from their mean, on average."""
    moved: dict[str, float] = defaultdict(float)
    for form, part in model.items():
        own = [each for each in signals if each["form"] == form]
        effects = {name: [curve.at(each[name]) or 0.0 for each in own] for name, curve in part.curves.items()}
        for name, levels in part.levels.items():
            effects[name] = [levels.get(each[name], levels.get(OTHER, 0.0)) for each in own]
        for name, each in effects.items():
            moved[name] += float(np.abs(np.subtract(each, np.mean(each))).sum()) / len(signals)
    return {name: round(size, 2) for name, size in sorted(moved.items(), key=lambda pair: -pair[1]) if size >= 0.005}
