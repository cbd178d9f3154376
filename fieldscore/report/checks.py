"""`check`, and what it returns."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, errors_at, reading
from fieldscore.core.base.rates import read_rate
from fieldscore.core.base.wording import show
from fieldscore.core.results.comparison import failure_note, sample_note
from fieldscore.core.results.gate_checks import GateResults, check_gates, validate
from fieldscore.core.results.gates import read_gates
from fieldscore.core.results.result import Result
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.readers import is_file
from fieldscore.readers.documents import load_document


class Checks(GateResults):
    """What each gate found. It is true only if every gate passed, so `assert checks` is a whole test."""

    def to_markdown(self) -> str:
        """A table for a pull request."""
        from fieldscore.report.files.markdown import checks_markdown

        return checks_markdown(self)

    def to_junit(self) -> str:
        """JUnit XML, with a test for each gate."""
        from fieldscore.report.files.junit import checks_junit

        return checks_junit(self)


def load_gates(source: Mapping[str, Any] | str | os.PathLike[str]) -> Callable[..., Checks]:
    """Read gates now, so that a bad file is reported before any scoring. Returns the function that checks them."""
    place = str(source) if is_file(source) else "gates"
    with reading("gates"):
        given = load_document(Path(source)) if isinstance(source, str | os.PathLike) else source
    with errors_at(place, about="gates"):
        gates = read_gates(given)

    def check_result(
        result: Result, baseline: Result | None, level: float, seed: int, unpaired: bool = False
    ) -> Checks:
        with errors_at(place, about="gates"):
            validate(gates, result, has_baseline=baseline is not None)
        notes = list(filter(None, (sample_note(result), failure_note("the system", result))))
        return Checks(check_gates(gates, result, baseline, level, seed, unpaired), result.signature, notes)

    return check_result


def check(
    result: Result,
    gates: Mapping[str, Any] | str | os.PathLike[str],
    *,
    baseline: Result | None = None,
    level: float = 0.95,
    seed: int = 0,
    unpaired: bool = False,
) -> Checks:
    """Hold a result to gates.

    Args:
        result: What `score` returned.
        gates: For each measure or slice, any of `min`, `max`, `max_drop`, `min_n` and `bound`; or a YAML file of that.
        baseline: Another system's result on the same cases, for `max_drop`.
        level: The confidence of intervals, and of a drop's being beyond noise.
        seed: For the permutation test.
        unpaired: The baseline was scored on other documents, so a drop is judged by a two-sample test.

    Raises:
        InputError: A name or key does not exist, or a limit makes no sense. A gate that fails is reported, not raised.
    """
    level = read_rate(level)
    check_level_and_seed(level, seed)
    if not isinstance(result, Result):
        raise InputError(f"Only a result can be checked, not {show(result)}. Call fieldscore.score first.")
    return load_gates(gates)(result, baseline, level, seed, unpaired)
