"""What may skip review under a promise. `threshold` and `calibrate` both go by this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np

from ..base.errors import InputError
from ..base.wording import clip, counted, percent, show
from ..judging.evidence import Mask
from .checked import KINDS, NULL, VALUE, Checked
from .threshold_search import Cuts, Search, search_cuts
from .weak_fields import WeakField, weak_fields

UNITS = ("field", "document")
_FIELDS_NAMED = 5


def check_max_error(max_error: object) -> None:
    if not isinstance(max_error, Real) or not 0 < float(max_error) < 1:
        raise InputError(
            f"The error to allow must lie between 0 and 1, as 0.05 or 5% does, but is {show(max_error)}.",
            about="max_error",
        )


def check_unit(unit: object) -> None:
    if not isinstance(unit, str) or unit not in UNITS:
        raise InputError(f'The unit to review must be "field" or "document", but is {show(unit)}.')


@dataclass(frozen=True)
class Promise:
    """With confidence `level`, at most `max_error` of the accepted values are wrong, and of the accepted nulls."""

    max_error: float
    level: float
    unit: str

    def __str__(self) -> str:
        return f"an error of at most {self.max_error * 100:g}% with {self.level * 100:g}% confidence"

    def noun(self, kind: str) -> str:
        """What is accepted of one kind, in the plural."""
        return f"{kind}s" if self.unit == "field" else "all-null documents" if kind == NULL else "documents with values"


class Units:
    """The fields or whole cases that are accepted or reviewed, once the `weak` fields are held back."""

    def __init__(self, checked: Checked, unit: str, weak: Iterable[WeakField] = ()) -> None:
        held_back = np.zeros(len(checked.wrong), bool)
        for each in weak:
            for kind in each.review:
                held_back |= (checked.field == checked.field_names.index(each.field)) & checked.is_of(kind)
        self.fields = replace(
            checked, confidence=np.where(held_back & np.isfinite(checked.confidence), np.nan, checked.confidence)
        )
        self.units, self.unit_of_field = (
            (self.fields, np.arange(len(held_back))) if unit == "field" else self.fields.by_case()
        )

    def cuts(self, kind: str | None = None) -> Cuts:
        own = self.units if kind is None else self.units.take(self.units.is_of(kind))
        return Cuts.of(own.confidence, own.wrong, own.document, own.weight)

    def passing(self, thresholds: Mapping[str, float | None]) -> Mask:
        value, null = (np.nan if (each := thresholds[kind]) is None else each for kind in (VALUE, NULL))
        return self.units.confidence >= np.where(self.units.is_null, null, value)


@dataclass(frozen=True)
class Acceptance:
    """A search for each kind of answer, and what its thresholds accept."""

    promise: Promise
    of: Units
    searches: dict[str, Search]
    weak: list[WeakField]
    before_holding_back: dict[str, Search]

    @property
    def thresholds(self) -> dict[str, float | None]:
        return {kind: search.threshold for kind, search in self.searches.items()}

    @cached_property
    def accepted(self) -> Mask:
        """For each field."""
        return self.of.passing(self.thresholds)[self.of.unit_of_field]

    @property
    def left_out(self) -> Mask:
        """The accepted fields of line items that the model left out."""
        return self.accepted & self.of.fields.is_lost

    def figures(self) -> dict[str, float | None]:
        """`coverage`, `error` and its bound count the promise's unit. The others count fields."""
        units, passing, fields, accepted = (
            self.of.units,
            self.of.passing(self.thresholds),
            self.of.fields,
            self.accepted,
        )
        bounds = [float(each.bound[each.chosen]) for each in self.searches.values() if each.chosen is not None]
        return {
            "coverage": units.share(passing, np.ones_like(passing)) or 0.0,
            "error": units.share(units.wrong, passing),
            "error_bound": max(bounds, default=None),
            **{f"{kind}_coverage": fields.share(accepted, fields.is_of(kind)) for kind in KINDS},
            **{f"{kind}_error": fields.share(fields.wrong, accepted & fields.is_of(kind)) for kind in KINDS},
        }

    def unaccepted_kinds(self) -> list[str]:
        """The kinds that occur with a confidence, and yet have no threshold."""
        return [kind for kind, search in self.searches.items() if search.chosen is None and len(search.cuts.confidence)]


def find_acceptance(checked: Checked, promise: Promise) -> Acceptance:
    """Search for each kind's threshold. Then hold back any field that is far over the target, and search again."""
    weak: dict[str, WeakField] = {}
    searches: dict[str, Search] = {}
    first = None
    while True:
        units = Units(checked, promise.unit, weak.values())
        for kind in KINDS:
            search = search_cuts(units.cuts(kind), promise.max_error, promise.level)
            # With all of a kind held back, the earlier search says best why it has no threshold.
            is_emptied = kind in searches and not len(search.cuts.confidence)
            searches[kind] = replace(searches[kind], chosen=None) if is_emptied else search
        first = first or dict(searches)
        tried = units.passing({kind: search.last_tried for kind, search in searches.items()})[units.unit_of_field]
        found = weak_fields(
            checked, tried & np.isfinite(checked.confidence) & ~checked.is_lost, promise.max_error, promise.level
        )
        if not (far := [each for each in found if each.review]):
            break
        for each in far:
            earlier = weak.get(each.field)
            weak[each.field] = replace(earlier, review=list(KINDS)) if earlier else each
    if all(search.chosen is None for search in searches.values()):
        return Acceptance(promise, units, searches, [], first)
    return Acceptance(promise, units, searches, [*weak.values(), *(e for e in found if e.field not in weak)], first)


def on_left_out(left_out: Mask) -> str:
    if not (count := int(left_out.sum())):
        return ""
    return f" Line items that the model left out ({counted(count, 'field')}) count as wrong values wherever they pass."


def on_weak_fields(weak: list[WeakField]) -> str:
    far, over = [each for each in weak if each.review], [each for each in weak if not each.review]
    sentences = (("Far over the target, and so always reviewed", far), ("Over the target", over))
    return "".join(f" {start}: {named_fields(fields)}." for start, fields in sentences if fields)


def named_fields(weak: list[WeakField]) -> str:
    named = [
        f"{clip(each.field)} ({percent(each.value_error)} of its confident values are wrong)"
        if (each.value_error or 0) >= each.error
        else f"{clip(each.field)} ({percent(each.error)} of its confident answers are wrong)"
        for each in weak[:_FIELDS_NAMED]
    ]
    return ", ".join(named) + (f", and {len(weak) - len(named):,} more" if len(weak) > len(named) else "")
