"""What a result keeps of the files that it was read from."""

import filecmp
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fieldscore.core.base.errors import PREDICTIONS, warn
from fieldscore.core.matching.verdicts import HALLUCINATED, MISSED, WRONG
from fieldscore.core.results.result import Result, table_of
from fieldscore.readers import is_file
from fieldscore.readers.source import Source, Upload


def warn_if_own_gold(result: Result, predictions: Any, references: Any) -> None:
    """One file or folder may rightly hold gold beside answers, which shows in answers that differ from the gold."""
    if not (is_file(predictions) and is_file(references)):
        return
    ours, theirs = Source.of(predictions), Source.of(references)
    # One file that is uploaded twice arrives as two.
    are_copies = isinstance(predictions, Upload) and filecmp.cmp(ours.path, theirs.path, shallow=False)
    if (are_copies or ours.path.samefile(theirs.path)) and not table_of(result).has(WRONG, MISSED, HALLUCINATED).any():
        problem = "this is both the gold and the predictions, so it was probably scored against itself."
        warn(problem, at=ours.name, about=PREDICTIONS)


def with_origin(result: Result, warnings: Iterable[str], predictions: Any, *others: Any) -> Result:
    """`others` is whatever else the run was given. What is not a file is passed over."""
    names = [_name(each) for each in (predictions, *others)]
    paths = tuple(filter(None, names))
    return replace(result, _origin=replace(result._origin, warnings=tuple(warnings), predictions=names[0], paths=paths))


def _name(given: Any) -> str | None:
    return given.name if isinstance(given, Upload) else os.fspath(given) if is_file(given) else None
