"""The paths that predictions answer, which inferring a schema asks about."""

from collections.abc import Iterable
from typing import Any

from ..answers.predictions import as_record, read_prediction
from ..base.limits import MAX_SCHEMA_DEPTH
from ..base.located import Located
from ..base.values import spelling, to_json_type
from ..fields.aliases import Aliases


def answered_paths(predictions: Located, names: list[str], header: Iterable[str] = ()) -> set[str]:
    """Every path that a column or some prediction's answers have, as `spelling` gives it."""
    paths = set(header)

    def collect(given: Any, path: str = "", depth: int = 0) -> None:
        given = to_json_type(given) if depth <= MAX_SCHEMA_DEPTH else None
        for key, member in given.items() if isinstance(given, dict) else ():
            paths.add(f"{path}.{key}")
            collect(member, f"{path}.{key}", depth + 1)
        for item in given if isinstance(given, list) else ():
            collect(item, path, depth + 1)

    declared = Aliases(names)
    for place, given in predictions:
        collect(read_prediction(as_record(given, place, declared), declared, place).answers)
    return set(map(spelling, paths))
