"""Cases and predictions in, a result out. Start reading here."""

from collections.abc import Callable
from typing import Any

from .answers.reader import AnswerReader
from .base.errors import GOLD, PREDICTIONS, SCHEMA, noting_warnings, reading, warn
from .base.gc_tuning import collecting_rarely
from .base.options import Options
from .base.wording import counted
from .fields.schema import Schema
from .inputs.case_schemas import SchemasById
from .inputs.runs import open_run
from .judging.building import TableBuilder
from .judging.table import Table
from .labels.case import Case
from .matching.matching_file import matching_digest
from .matching.rules import named_rules
from .measures.measure import MOST_UNSEEN
from .results.result import Origin, Result


@collecting_rarely()
def score(
    predictions: Any, references: Any, schema: Any, options: Options, with_state: Callable[[Case], Case] | None = None
) -> Result:
    """Score values in memory. `fieldscore.score` documents the arguments. `with_state` gives a case its file."""
    settings = options.signature(matching_digest)  # Now, since a `compare` function may change as it runs.
    with noting_warnings({}) as heard, reading(PREDICTIONS):  # The code that reads any other input says so.
        compiled = schema if isinstance(schema, Schema | SchemasById | None) else _compile(schema)
        reader, builder = AnswerReader(options), TableBuilder(named_rules(options.rules))
        for case, prediction in open_run(predictions, references, compiled, options):
            builder.add(
                with_state(case) if with_state else case, reader.read(case.schema, prediction), prediction.details
            )
        reader.warn()
        table = builder.table(options.cluster, ground=options.ground)
        if table.evidence.sample:
            with reading(GOLD):
                _warn_of_sample(table)
    return Result(table, settings, _origin=Origin(options, tuple(heard)))


@reading(SCHEMA)
def _compile(schema: Any) -> Schema:
    return Schema(schema)


def _warn_of_sample(table: Table) -> None:
    if table.unseen_share > MOST_UNSEEN:
        warn(
            f"No score can be estimated from this gold: no label stands for {table.unseen_share:.0%} of the answers. "
            "Check some of every part of the review, or label this run's new line items."
        )
    elif count := int(table.unknown.sum()):
        warn(f"No label was given for {counted(count, 'sampled answer')}. Intervals and gates allow for any outcome.")
