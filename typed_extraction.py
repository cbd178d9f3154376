"""Typed extraction as a Hugging Face `evaluate` metric."""

from typing import Any

import datasets
import evaluate

from fieldscore.core.base.declarations import described, options_of
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import show, suggest
from fieldscore.core.inputs.tables.batches import keep_batch, keep_one, kept_schema, restore
from fieldscore.core.scoring import score
from fieldscore.core.tagging.result import tagging_summary

_DESCRIPTION = """\
A model reads a document and fills a schema of typed fields, or answers null where the document is silent. This metric
says how often it is right, how often it invents a value, how often it misses one, and whether its confidence can route
work to a person. The "tagging" configuration scores token taggers: masked accuracy and entity F1.
"""

_FIELD_INPUTS = """
Args:
    predictions: For each case, {field: answer} or {"id": ..., "prediction": ...}, as a dict, a JSON string or a model's
        raw reply. An answer is a value, None, or {"value": ..., "confidence": ..., "p_null": ...}.
    references: Cases with "fields" and "gold", such as the rows of the typed-extraction dataset. With a schema, simply
        {field: gold}.
    schema: The fields of every case: {name: type}, a JSON Schema or a pydantic model. The types are text, number, date,
        time, datetime, duration, boolean, list and record.
{options}
    flat: Return only numbers, with slices named like exact_family_cuad, for Trainer and experiment trackers.

Returns:
    Rates from 0 to 1, or None where one is undefined. Among them:
    macro_family_exact: The headline, the share of right fields averaged over families. Read it beside null_baseline.
    hallucination: Invented values over fields whose gold is null.
    miss: Null answers over fields whose gold has a value.
    ece, brier, aurc, exact_at_90_coverage: What the confidence is worth.
    signature: The rules, the options and a fingerprint of the gold. Quote it with the numbers.

Examples:
    >>> metric = evaluate.load("LocalLLaMA/typed-extraction")
    >>> results = metric.compute(
    ...     predictions=[{"vendor": "acme ltd.", "total": 1200, "due": "2024-04-01", "parties": None}],
    ...     references=[{"vendor": "Acme Ltd", "total": 1200.0, "due": None, "parties": ["Acme Ltd", "Birch & Co"]}],
    ...     schema={"vendor": "text", "total": "number", "due": "date", "parties": "list[text]"},
    ... )
    >>> results["exact"], results["hallucination"], round(results["miss"], 2)
    (0.5, 1.0, 0.33)
""".replace("{options}", described(options_of(Options), 4))

_TAGGING_INPUTS = """
Args:
    predictions: For each sentence, its tags, its tag ids, or a score for every token and tag.
    references: For each sentence, its tags or tag ids. Positions whose label is `pad` (-100) are left out.
    label_names: The tag that each id stands for.
    scheme: "IOB1", "IOB2" or "BIOES", to count only entities that are well formed in it.
    intervals: Add 95% intervals, with a sentence as the unit.
    flat: Return only numbers.

Returns:
    token_accuracy, and on exact spans entity_precision, entity_recall, entity_f1 and by_type.

Examples:
    >>> metric = evaluate.load("LocalLLaMA/typed-extraction", "tagging")
    >>> results = metric.compute(predictions=[["B-PER", "O", "O", "O"]], references=[["B-PER", "O", "B-LOC", "O"]])
    >>> results["token_accuracy"], results["entity_precision"], results["entity_recall"]
    (0.75, 1.0, 0.5)
"""

_INPUTS = {"default": _FIELD_INPUTS, "tagging": _TAGGING_INPUTS}


class TypedExtraction(evaluate.Metric):
    """Inputs are kept as JSON in string columns, because Arrow's own types would change numbers and merge keys."""

    def _info(self) -> evaluate.MetricInfo:
        if self.config_name not in _INPUTS:
            raise InputError(
                f"There is no configuration {show(self.config_name)}. {suggest(self.config_name, _INPUTS)}"
            )
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation="",
            inputs_description=_INPUTS[self.config_name],
            features=datasets.Features(dict.fromkeys(("predictions", "references"), datasets.Value("large_string"))),
            license="Apache-2.0",
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Add one prediction and its reference."""
        # `evaluate.combine` passes a single example under the plural names.
        prediction, reference = plural.pop("predictions", prediction), plural.pop("references", reference)
        super().add(prediction=keep_one(prediction), reference=keep_one(reference, is_reference=True), **plural)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **others: Any) -> None:
        """Add anything that `compute` takes. Without ids, give as many predictions as references."""
        predictions, references = keep_batch(predictions, references, holds_tags=self.config_name == "tagging")
        super().add_batch(predictions=predictions, references=references, **others)

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> dict[str, Any] | None:
        """Score these inputs and all that were added. With several processes, only the first gets a result."""
        if self.num_process == 1 and self.writer is None:
            return self._summarise(predictions, references, **options)  # Nothing was added, so nothing needs keeping.
        return super().compute(predictions=predictions, references=references, **options)

    def _compute(self, *, predictions: list[str], references: list[str], **options: Any) -> dict[str, Any]:
        if options.get("schema") is None and (schema := kept_schema(references)):
            options["schema"] = schema
        column = options.get("id_column")
        return self._summarise(
            restore(predictions, "predictions", column), restore(references, "references", column), **options
        )

    def _summarise(self, predictions: Any, references: Any, **options: Any) -> dict[str, Any]:
        if self.config_name == "tagging":
            return tagging_summary(predictions, references, **options)
        flat, schema = options.pop("flat", False), options.pop("schema", None)
        return score(predictions, references, schema, Options(**options)).summary(flat=flat)
