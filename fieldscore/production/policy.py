"""What to accept without review, and the file that says so."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from fieldscore.core.answers.table import Answers
from fieldscore.core.base.errors import Advice, InputError, errors_at, warn
from fieldscore.core.base.failures import Failure
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import counted, listed, show
from fieldscore.core.fields.schema import Schema
from fieldscore.core.labels.case import Case
from fieldscore.core.matching.matching_file import Matching
from fieldscore.core.stats.acceptance import check_max_error, check_unit
from fieldscore.core.stats.checked import KINDS, NULL, VALUE
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.files import write_text
from fieldscore.outputs import POLICY, check_outputs
from fieldscore.production.deciding import Decision, decide
from fieldscore.production.drift import Spread
from fieldscore.production.familiarity import Familiar
from fieldscore.production.model import Part
from fieldscore.production.signals import BLANK, CATEGORIES, MALFORMED, NUMBERS, Assessed, Why, with_signals
from fieldscore.readers.documents import load_document

FORMAT, VERSION = "typed-extraction policy", 2
# Those that say how answers are read and judged. The others are about one set of files.
CARRIED = (
    "rules",
    "coerce",
    "null_words",
    "date_order",
    "decimal",
    "list_separator",
    "cluster",
    "at",
    "matching",
    "ocr",
)


@dataclass(frozen=True, kw_only=True, repr=False)
class Policy:
    """Accepts the values, and the nulls, whose chance of being right reaches their threshold."""

    max_error: float | None  # None if it has a `review_share` instead, and so makes no promise.
    review_share: float | None = None
    level: float = 0.95
    unit: str = "field"
    thresholds: dict[str, float | None] = field(default_factory=lambda: dict.fromkeys(KINDS))  # None accepts none.
    schema: Schema | None = None  # None where each case carries its own.
    options: Options = field(default_factory=Options)
    other_runs: int = 0
    model: dict[str, Part] = field(default_factory=dict)  # By the answer's form. A malformed one has no part.
    unlabelled: frozenset[str] = frozenset()  # Fields that were answered often, and never labelled.
    weak: frozenset[tuple[str, str]] = frozenset()  # Each field and kind of answer that was far over the target.
    familiar: Familiar = field(default_factory=Familiar)
    models: frozenset[str] = frozenset()  # Those that the labelled run named,
    other_models: frozenset[str] = frozenset()  # and the other runs.
    documents: int = 1  # How many it learnt from.
    spreads: dict[str, Spread] = field(default_factory=dict)
    findings: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        aim = f"review_share={self.review_share}" if self.max_error is None else f"max_error={self.max_error}"
        return f"Policy({aim}, level={self.level}, unit={self.unit!r}, threshold={self.threshold})"

    @property
    def threshold(self) -> float | None:
        """The least chance that is accepted. None if nothing is."""
        return min((each for each in self.thresholds.values() if each is not None), default=None)

    @cached_property
    def _named_fields(self) -> frozenset[str]:
        return frozenset(name for part in self.model.values() for name in part.levels.get("field", ()))

    @cached_property
    def scored_schema(self) -> Schema | None:
        """The schema with its matching options."""
        return self.schema and Matching(self.options).on(self.schema)

    def decide(self, prediction: Any, document: Any = None, also: Iterable[Any] = (), *, id: Any = None) -> Decision:
        """Say which of one document's answers can skip review. It writes no file, and is safe in threads.

        Args:
            prediction: In any form that `score` takes for one case.
            document: Its text, its file as a `pathlib.Path`, or a case with `state` and any `id` and `fields`.
            also: The other systems' predictions for it, if the policy learnt from any.
            id: What to call it in `to_dict()`. By default the case's or prediction's id, or else the file's name.

        Raises:
            InputError: An argument needs fixing, or the answers are another model's. A bad reply goes to review.
        """
        return decide(self, prediction, document, also, id)

    def assess(self, case: Case, answers: Answers, others: Sequence[Answers | Failure] = ()) -> list[Assessed]:
        """One case's answers, each with its chance and whether it is accepted."""
        self.check_other_runs(len(others))
        return self.decided(with_signals(case, answers, others))

    def decided(self, assessed: list[Assessed]) -> list[Assessed]:
        forms = (each.signals["form"] for each in assessed if each.is_scored)
        of_document = NULL if all(form == NULL for form in forms) else VALUE
        for each in assessed:
            each.why = self._judge(each, of_document if self.unit == "document" else each.signals["form"])
        if self.unit == "document" and not all(each.accept for each in assessed):
            for each in assessed:
                each.why = Why.DOCUMENT if each.accept else each.why
        return assessed

    def check_other_runs(self, given: int) -> None:
        if given != self.other_runs:
            raise InputError(
                f"The policy learnt from {counted(self.other_runs, 'other run')}, but has {given} here. "
                "Give the same systems' runs with --also."
            )

    def check_model(self, name: str | None, *, is_other_run: bool) -> None:
        known = self.other_models if is_other_run else self.models
        if name is not None and known and name not in known:
            raise InputError(
                f"These answers are from the model {show(name)}, but the policy learnt from {listed(sorted(known))}, "
                "and promises nothing about another. Calibrate on this model's answers."
            )

    def _judge(self, each: Assessed, kind: str) -> Why:
        """Set an answer's chance, and say whether it is enough. What is not scored has nothing to review."""
        each.chance, obstacle = self.weigh(each)
        if not each.is_scored:
            return Why.NO_THRESHOLD if self.threshold is None else Why.LIKELY
        if obstacle:
            return obstacle
        if (each.field.path, each.signals["form"]) in self.weak:
            return Why.WEAK
        if (threshold := self.thresholds.get(kind)) is None:
            return Why.NO_THRESHOLD
        return Why.LIKELY if each.chance >= threshold else Why.UNLIKELY

    def weigh(self, each: Assessed) -> tuple[float, Why | None]:
        """An answer's chance, and what keeps it from passing at any threshold, if anything does."""
        if (part := self.model.get(form := each.signals["form"])) is None:
            return 0.0, Why.MALFORMED if form == MALFORMED else Why.UNFAMILIAR
        chance, is_familiar = part.chance(each.signals, self._named_fields)
        if self.max_error is None:  # With no promise to protect, the chance alone decides.
            return chance, Why.UNFAMILIAR if each.signals["document"] == BLANK else None
        if not (is_familiar and self.familiar.has_seen(each.signals)) or each.field.path in self.unlabelled:
            return chance, Why.UNFAMILIAR
        # Error that is left to spend is no reason to pass an answer that is probably wrong.
        return chance, None if chance >= min(0.5, 1 - self.max_error) else Why.UNLIKELY

    def summary(self) -> dict[str, Any]:
        """The promise, and what calibrating found, JSON-native."""
        promise = {name: getattr(self, name) for name in ("max_error", "review_share", "level", "unit", "threshold")}
        return promise | {f"{kind}_threshold": each for kind, each in self.thresholds.items()} | self.findings

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON. Only an earlier policy is replaced."""
        check_outputs([(path, POLICY)])
        stored = {
            "format": FORMAT,
            "version": VERSION,
            **{name: getattr(self, name) for name in ("max_error", "level", "unit", "thresholds", "other_runs")},
            "review_share": self.review_share,
            "findings": self.findings,
            "schema": self.schema and self.schema.to_dict(),
            "aliases": self.schema.other_names if self.schema else {},
            "options": {name: value for name in CARRIED if (value := getattr(self.options, name))},
            "model": {form: asdict(part) for form, part in self.model.items()},
            **{name: sorted(getattr(self, name)) for name in ("unlabelled", "weak", "models", "other_models")},
            "familiar": asdict(self.familiar),
            "documents": self.documents,
            "spreads": {name: asdict(spread) for name, spread in self.spreads.items()},
        }
        with errors_at(str(path)):
            write_text(path, json.dumps(stored, indent=1, allow_nan=False, default=_refuse) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Policy":
        stored = load_document(path)
        with errors_at(str(path)):
            if not isinstance(stored, dict) or stored.get("format") != FORMAT:
                raise InputError("this is not a policy. Make one with `typed-extraction calibrate`.")
            if stored.get("version") not in (1, VERSION):
                raise InputError(f"this policy has version {show(stored.get('version'))}. Upgrade typed-extraction.")
            try:
                return cls._from_dict(_from_version_1(stored, path) if stored["version"] == 1 else stored)
            except InputError:
                raise
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise InputError(f"this policy is damaged ({error!r}). Calibrate again.") from None

    @classmethod
    def _from_dict(cls, stored: dict[str, Any]) -> "Policy":
        check_aim(stored["max_error"], stored.get("review_share"))
        check_level_and_seed(stored["level"])
        check_unit(stored["unit"])
        if schema := None if stored["schema"] is None else Schema(stored["schema"]):
            schema.take_other_names(dict(stored["aliases"]))
        model = {form: Part.from_dict(part) for form, part in stored["model"].items()}
        for part in model.values():
            if unknown := (part.curves.keys() - NUMBERS) | (part.levels.keys() - CATEGORIES):
                raise KeyError(min(unknown))
        return cls(
            max_error=stored["max_error"],
            review_share=stored.get("review_share"),
            level=stored["level"],
            unit=stored["unit"],
            thresholds={kind: None if (each := stored["thresholds"][kind]) is None else float(each) for kind in KINDS},
            schema=schema,
            options=Options(**stored["options"]),
            other_runs=int(stored["other_runs"]),
            model=model,
            unlabelled=frozenset(stored["unlabelled"]),
            weak=frozenset((path, kind) for path, kind in stored["weak"]),
            familiar=Familiar(**stored["familiar"]),
            models=frozenset(stored["models"]),
            other_models=frozenset(stored["other_models"]),
            documents=int(stored["documents"]),
            spreads={name: Spread(**spread) for name, spread in stored["spreads"].items()},
            findings=dict(stored["findings"]),
        )


def check_aim(max_error: Any, review_share: Any) -> None:
    if (max_error is None) == (review_share is None):
        raise InputError(Advice("Give either {max_error} for a promise, or {review_share} for a share to review."))
    if review_share is None:
        check_max_error(max_error)
    elif not isinstance(review_share, int | float) or not 0 < review_share < 1:
        raise InputError(f"The share to review must be between 0 and 1, as in 0.1 or 10%, but is {show(review_share)}.")


def _from_version_1(stored: dict[str, Any], path: object) -> dict[str, Any]:
    warn("this policy bounds the error of values and nulls together, and not of each. Calibrate again.", at=path)
    thresholds = dict.fromkeys(KINDS, stored["threshold"])
    return stored | {"thresholds": thresholds, "weak": [], "familiar": {}, "models": [], "other_models": []}


def _refuse(value: Any) -> Any:
    raise InputError(f"a policy is JSON, and cannot hold the option {show(value)}. Use matching options that can be.")
