"""Cases and predictions in, a result out. Start reading here."""

from collections.abc import Callable
from typing import Any

from .base.errors import InputError, noting_warnings
from .base.gc_tuning import collecting_rarely
from .base.options import Options
from .cases.answering import RunReader
from .cases.case import Case
from .cases.case_schemas import SchemasById
from .fields.schema import Schema
from .judging.building import TableBuilder
from .loading.runs import open_run
from .matching.rules import RULES
from .results.origin import Origin
from .results.result import Result


@collecting_rarely()
def score(
    predictions: Any, references: Any, schema: Any, options: Options, with_state: Callable[[Case], Case] | None = None
) -> Result:
    """Score values in memory. `fieldscore.score` documents the arguments. `with_state` gives a case its file."""
    settings = options.signature()  # Before a `compare` function has run, and perhaps changed what it holds.
    with noting_warnings({}) as heard:
        compiled = schema if isinstance(schema, Schema | SchemasById | None) else Schema(schema)
        reader, builder = RunReader(options), TableBuilder(RULES[options.rules] if options.rules else None)
        for case, prediction in open_run(predictions, references, compiled, options):
            builder.add(with_state(case) if with_state else case, reader.answers(case, prediction), prediction.details)
        reader.warn()
        table = builder.table(options.cluster, ground=options.ground)
        if any(case.checked for case in table.evidence.cases):
            raise InputError("This gold is an audit's sample, which only calibrate can weigh. Score whole cases.")
    return Result(table, settings, _origin=Origin(options, tuple(heard)))
