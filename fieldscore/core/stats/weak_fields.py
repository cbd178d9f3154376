"""Fields whose accepted answers are clearly worse than a promise allows."""

import dataclasses

import numpy as np

from ..judging.evidence import Floats, Mask
from .checked import KINDS, Checked

_FAR = 2  # Times the error allowed. One field may be a little over it, since the promise is about all together.


@dataclasses.dataclass(frozen=True)
class WeakField:
    field: str
    accepted: int
    error: float
    value_error: float | None  # Among the accepted answers that are not null.
    # The kinds of answer, "value" or "null", that are far over the target.
    review: list[str] = dataclasses.field(default_factory=list, hash=False)


def weak_fields(checked: Checked, accepted: Mask, max_error: float, level: float) -> list[WeakField]:
    """The fields that are shown to be over the target, worst first.

    Each is tested on its values and on its nulls, with Bonferroni's correction.
    """
    parts = [checked.take(accepted & checked.is_of(kind)) for kind in KINDS]
    errors, p_values = np.stack([_excess(part, max_error) for part in parts], axis=1)
    is_over = p_values * np.count_nonzero(~np.isnan(errors)) <= 1 - level
    is_far = is_over & (errors >= min(_FAR * max_error, (1 + max_error) / 2))
    every = checked.take(accepted)
    counts, overall = np.bincount(every.field, minlength=len(checked.field_names)), _excess(every, max_error)[0]
    return [
        WeakField(
            checked.field_names[at],
            int(counts[at]),
            float(overall[at]),
            None if np.isnan(errors[0, at]) else float(errors[0, at]),
            [kind for kind, far in zip(KINDS, is_far[:, at], strict=True) if far],
        )
        for at in sorted(np.flatnonzero(is_over.any(axis=0)).tolist(), key=lambda at: -np.nanmax(errors[:, at]))
    ]


def _excess(checked: Checked, target: float) -> Floats:
    """Two rows: each field's error, NaN if it has no answer, and the p-value of its being within the target.

    That is Hoeffding's bound (JASA 58, 1963, theorem 1) on Kish's effective number of documents.
    """
    fields, weight = len(checked.field_names), checked.weight
    pairs, pair_of_row = np.unique(checked.document * fields + checked.field, return_inverse=True)
    total = np.bincount(checked.field, weight, fields)
    squares = np.bincount(pairs % fields, np.bincount(pair_of_row, weight) ** 2, fields)
    with np.errstate(invalid="ignore"):
        error = np.bincount(checked.field, weight * checked.wrong, fields) / total
        over = error.clip(target, np.nextafter(1, 0))
        divergence = over * np.log(over / target) + (1 - over) * np.log((1 - over) / (1 - target))
        return np.array([error, np.exp(-(total**2) / squares * divergence)])
