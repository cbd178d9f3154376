"""A task and a scorer for Inspect. Only Inspect imports this, through the entry point in pyproject.toml."""

import json
import math
import os
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState, generate
from inspect_ai.util import registry_info

from fieldscore.adapters.grading import Grade
from fieldscore.adapters.samples import samples, score_samples
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.options import Options
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.readers.matching import with_matching_read

_REPORTED = (HEADLINE, "null_baseline", "exact_present", "hallucination", "miss", "invalid", "failed")


@metric(scores="unreduced")
def measures() -> Metric:
    """The measures over all replies of all epochs together. The headline is not a mean of the samples' scores."""

    def compute(scores: list[SampleScore]) -> dict[str, Any]:
        kept = [each.score.metadata for each in scores]
        if not kept:
            return {HEADLINE: math.nan}
        result = score_samples(kept, kept[0]["schema"], kept[0]["options"])
        return {name: result[name] for name in _REPORTED}

    return compute


# Inspect adds the package's name itself, except in an editable install, where it looks for a distribution so named.
_PREFIX = "" if registry_info(measures).name.startswith("fieldscore/") else "fieldscore/"


def _for_the_log(given: Any, name: str) -> Any:
    """The argument, if it is JSON. Inspect would log anything else as null, and rescore from that log."""
    given = os.fspath(given) if isinstance(given, os.PathLike) else given
    try:
        json.dumps(given)
    except TypeError:
        raise InputError(
            f'Inspect cannot keep this {name} in its log. Give JSON values, a path, or a model as "module:Class".'
        ) from None
    return given


@scorer(metrics=[measures()], name=f"{_PREFIX}fields")
def fields(schema: Any = None, rules: str | None = None, coerce: bool = False, matching: Any = None) -> Scorer:
    """Judge a reply against a target that holds the gold as JSON. A sample's own score is its share of exact fields."""
    schema = _for_the_log(schema, "schema")
    options: dict[str, Any] = {"rules": rules, "coerce": coerce, "matching": _for_the_log(matching, "matching")}
    with_matching_read(Options(**options))  # A bad option is refused before any request is paid for.

    async def judge(state: TaskState, target: Target) -> Score:
        output, reply = state.output, None
        if output.choices and not output.error:
            reply = [{"role": "assistant", "content": output.completion, "stop_reason": output.stop_reason}]
        kept = {"reply": reply, "target": target.text, "asked_as": state.metadata.get("asked_as") or {}}
        result = score_samples([kept], schema, options)
        return Score(
            value=result["exact"] or 0.0,
            answer=output.completion,
            explanation=Grade(result).feedback,
            metadata=kept | {"schema": schema, "options": options},
        )

    return judge


@task(name=f"{_PREFIX}extraction")
def extraction(
    cases: str = "all",
    split: str = "test",
    data_dir: str | None = None,
    limit: int | None = None,
    schema: Any = None,
    rules: str | None = None,
    coerce: bool = False,
    matching: Any = None,
) -> Task:
    """Ask for the fields of the cases of a family, `all`, `full` or a file. The arguments are the flags of `score`."""
    return Task(
        dataset=MemoryDataset([Sample(**each) for each in samples(cases, schema, split, data_dir, limit)], str(cases)),
        solver=generate(),
        scorer=fields(schema, rules, coerce, matching),
        config=GenerateConfig(temperature=0),
        # A request that fails is a failed case. Left out, it would flatter a model that fails on the hard ones.
        fail_on_error=False,
        score_on_error=True,
    )
