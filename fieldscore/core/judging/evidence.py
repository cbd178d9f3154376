"""The evidence for the numbers: each row's case, field, gold, answer and verdict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.address import Address
from ..base.errors import GOLD, Advice, InputError, warn
from ..base.memory import Remembers
from ..base.values import tidy_label, to_json_type
from ..base.wording import show, suggest
from ..fields.field import Field
from ..grounding.citations import BOX_FORM, Region
from ..grounding.places import Places
from ..labels.case import Case
from ..labels.fingerprint import case_digest
from ..labels.gold import accepted
from ..labels.sampled import Watched
from ..matching.rules import Rules
from ..matching.verdicts import EXACT_OUTCOMES, FAILED, OUTCOMES, UNSCORED, Reason, Verdict
from .categorical import Categorical
from .causes import Cause, Causes
from .documents import documents_of
from .rows import Item, address_of
from .weighting import Sample

Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]
Floats = NDArray[np.float64]

SLICE_COLUMNS = ("family", "type", "field", "source", "cause")
ROW_KEYS = (
    *("id", "family", "field", "type", "source", "gold", "alternatives", "answer"),
    *("outcome", "exact", "partial", "confidence", "p_null", "reason"),
    *("gold_row", "answer_row"),
)
PLACE_KEYS = ("place", "page", "box", "guess")
MISSING_LABEL = "nan"


def slice_name(prefix: str, column: str, value: str) -> str:
    """`exact_family_cuad`. The flat summary, the gates and `scores_by` all name slices through this."""
    return f"{prefix}_{column}_{value}"


def label(value: Any) -> str:
    """A column's value as it is written in a slice's name."""
    return MISSING_LABEL if value is None else tidy_label(str(value))


@dataclass(eq=False, repr=False)
class Evidence(Remembers):
    """The evidence for all rows of a run. Slices share it, and index it with their `row`."""

    rules: Rules
    cases: list[Case]
    case_details: list[dict[Any, Any] | None]  # What came with each case's prediction.
    case_of_row: Codes
    field_of_row: list[Field]
    source_of_row: list[str]
    verdicts: Categorical[Verdict]
    golds: list[Any]
    answers: list[Any]
    details: dict[int, dict[Any, Any]]  # What came with an answer, for the rows that have any.
    items: list[Item]
    cluster: str | None = None  # The tag whose cases are one document.
    places: list[Places | None] | None = None  # For each row, if the answers were looked for.
    sample: Sample | None = None  # If only a sample of the answers is labelled.

    def __post_init__(self) -> None:
        self.false_citations: dict[int, bool] = {}  # With `places`, for each row whose citation could be checked.
        self.gold_regions = self._gold_regions()
        self._columns: dict[str, tuple[Codes, list[str]]] = {}
        if self.cluster is not None and self.cluster not in self.tags:
            problem = Advice("No case has the tag {} for {cluster}. ", show(self.cluster))
            raise InputError(problem, suggest(self.cluster, self.tags), about="cluster")

    @cached_property
    def documents(self) -> Categorical[str]:
        """The document of each case."""
        return documents_of(self.cases, None if self.cluster is None else self.tags[self.cluster])

    @cached_property
    def watched(self) -> Watched | None:
        """How far the labelling had come, if the gold is from `label`."""
        return next((case.watched for case in self.cases if case.watched), None)

    @cached_property
    def causes(self) -> Causes:
        return Causes(self)

    @cached_property
    def digests(self) -> list[bytes]:
        return list(map(case_digest, self.cases))

    @cached_property
    def item_of_row(self) -> Codes:
        """The innermost line item that each row belongs to, as a position in `items`, or -1."""
        codes = np.full(len(self.case_of_row), -1, np.intp)
        for at, item in enumerate(self.items):
            codes[item.start : item.end] = at
        return codes

    def _gold_regions(self) -> dict[int, tuple[Region, ...]]:
        """The pages and boxes of the gold, by row. There are none if any is malformed, since all may be."""
        found = {}
        for at, case in enumerate(self.cases):
            if not case.gold.cited:
                continue
            if any(each.citation.is_malformed for each in case.gold.cited):
                warn(
                    f"a page or box of the gold cannot be read, so none is scored. {BOX_FORM}",
                    at=case.place,
                    about=GOLD,
                )
                return {}
            cited = {(id(holder), leaf): said.regions for holder, leaf, said in case.gold.cited}
            for row in self.rows_of(at):
                holder = item.gold if (item := self.item_of(row)) else case.gold
                if accepted(self.golds[row]) and (regions := cited.get((id(holder), self.field_of_row[row]))):
                    found[row] = regions
        return found

    def rows_of(self, case: int) -> range:
        return range(*np.searchsorted(self.case_of_row, [case, case + 1]))

    def item_of(self, row: int) -> Item | None:
        return self.items[at] if self.items and (at := self.item_of_row[row]) >= 0 else None

    def address(self, row: int) -> Address:
        return address_of(self.field_of_row[row], self.item_of(row))

    def row_item(self, row: int) -> Item | None:
        return self.whole_rows[row] if self.whole_rows.codes[row] >= 0 else None

    @property
    def has_rows(self) -> bool:
        return bool(self.items and self.whole_rows.values)

    @cached_property
    def whole_rows(self) -> Categorical[Item]:
        """The outermost line item of each row, with the code -1 for none."""
        items = [item for item in self.items if not (item.is_entry or item.is_in_a_row)]
        sizes = np.array([item.end - item.start for item in items], np.intp)
        gaps = np.array([item.start for item in items], np.intp) - (sizes.cumsum() - sizes)
        codes = np.full(len(self.case_of_row), -1, np.int32)
        codes[np.arange(sizes.sum()) + gaps.repeat(sizes)] = np.arange(len(items)).repeat(sizes)
        return Categorical(codes, items)

    @cached_property
    def weight(self) -> Floats | None:
        """Each row's weight, or None if all are 1."""
        if not any(case.schema.has_matching_options for case in self.cases):
            return None
        weights = [field.weight for field in self.fields.values]
        return None if set(weights) <= {0, 1} else self.fields.column(weights, np.float64)

    @cached_property
    def fields(self) -> Categorical[Field]:
        return Categorical.of(self.field_of_row)

    @cached_property
    def sources(self) -> Categorical[str | None]:
        """The source of each row's gold, or None for a null gold."""
        named = Categorical.of(self.source_of_row)
        return Categorical(named.codes, [source or None for source in named.values])

    @cached_property
    def gold_null(self) -> Mask:
        sources, verdicts = self.sources, self.verdicts
        labelled = verdicts.column([verdict.code is not Reason.NOT_LABELLED for verdict in verdicts.values], bool)
        return sources.column([source is None for source in sources.values], bool) & labelled

    @cached_property
    def in_gold(self) -> Mask:
        return self.verdicts.column([verdict.in_gold for verdict in self.verdicts.values], bool)

    @cached_property
    def failed(self) -> Mask:
        """For each case, whether it failed."""
        rows = self.verdicts.column([verdict.outcome == FAILED for verdict in self.verdicts.values], bool)
        return np.bincount(self.case_of_row[rows], minlength=len(self.cases)) > 0

    @cached_property
    def tags(self) -> dict[str, Any]:
        """Each tag's column name, with its key. One named like a column of ours is called `tag_NAME`."""
        keys = {key for case in self.cases for key in case.tags}
        return dict(sorted((f"tag_{key}" if key in (*ROW_KEYS, "cause") else str(key), key) for key in keys))

    @property
    def own_columns(self) -> tuple[str, ...]:
        """The verdicts' columns before the tags."""
        return (*ROW_KEYS, "address", "cause", *(() if self.places is None else PLACE_KEYS))

    @property
    def tag_columns(self) -> dict[str, Any]:
        """`tags` as columns of the verdicts, where a tag such as `address` or `page` gets the prefix `tag_`."""
        return {f"tag_{name}" if name in self.own_columns else name: key for name, key in self.tags.items()}

    def digest_by_id(self) -> dict[str, bytes]:
        return {case.id: digest for case, digest in zip(self.cases, self.digests, strict=True)}

    def tagged(self, column: str) -> dict[str, str] | None:
        """Each case's label by its id, if the column is a tag."""
        if column not in self.tags:
            return None
        return dict(zip((case.id for case in self.cases), self._coded(column).values, strict=True))

    def column(self, name: str) -> tuple[Codes, list[str]]:
        """A code for each row and the sorted labels that the codes index. Rows in no slice have -1."""
        if name not in self._columns:
            coded = self._coded(name)
            labels = sorted(set(coded.values) - {None})
            position = {value: at for at, value in enumerate(labels)}
            self._columns[name] = coded.column([position.get(value, -1) for value in coded.values], np.intp), labels
        return self._columns[name]

    def _coded(self, name: str) -> Categorical[Any]:
        if name in ("type", "field"):
            return Categorical(
                self.fields.codes, [each.type if name == "type" else each.path for each in self.fields.values]
            )
        if name == "source":
            return self.sources
        if name == "cause":  # Every cause is a label, so that a gate on one that never occurs finds none.
            right = (*EXACT_OUTCOMES, UNSCORED)
            wrong = np.flatnonzero(
                self.verdicts.column([each.outcome not in right for each in self.verdicts.values], bool)
            )
            code, codes = (
                {cause: at for at, cause in enumerate((None, *Cause))},
                np.zeros(len(self.case_of_row), np.intp),
            )
            codes[wrong] = [code[self.causes[row]] for row in wrong.tolist()]
            return Categorical(codes, [cause and cause.value for cause in code])
        if name == "outcome":
            names = (*OUTCOMES, None)
            return Categorical(self.verdicts.codes, [names[verdict.outcome] for verdict in self.verdicts.values])
        if name == "family":
            families = Categorical.of([case.family for case in self.cases])
            return Categorical(families.codes.take(self.case_of_row), families.values)
        if name == "id":
            return Categorical(self.case_of_row, [case.id for case in self.cases])
        if name in self.tags:
            return Categorical(
                self.case_of_row, [label(to_json_type(case.tags.get(self.tags[name]))) for case in self.cases]
            )
        known = [*SLICE_COLUMNS, *self.tags]
        raise InputError(f"There is no column {show(name)} to slice by. {suggest(name, known)}")
