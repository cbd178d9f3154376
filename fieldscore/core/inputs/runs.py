"""A run in any shape, as its cases, each with its prediction."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..answers.predictions import Prediction
from ..base.errors import GOLD, Advice, Code, warn
from ..base.keyed import FolderRecords
from ..base.located import read_ahead
from ..base.options import Options
from ..fields.schema import Schema
from ..labels.case import Case, limit_cases, read_cases
from .answer_path import PathFinder
from .case_schemas import SchemasById
from .conventions import GoldConventions
from .joining import Joining, join
from .open_gold import open_gold
from .open_predictions import PredictionSource


def open_run(
    predictions: Any,
    references: Any,
    schema: Schema | SchemasById | None,
    options: Options,
    *,
    needs_gold: bool = True,
    may_be_a_part: bool = False,
) -> Iterator[tuple[Case, Prediction]]:
    """Each case with its prediction. Both are streamed, unless `limit` or a sheet needs all the cases first."""
    source = PredictionSource(predictions, options)
    gold = open_gold(references, schema, options, source.answered, needs_gold=needs_gold)
    gold.warn_if_inferred()
    cases: Iterable[Case] = read_ahead(read_cases(gold.records, gold.schema, options, needs_gold=needs_gold), GOLD)

    def all_cases() -> list[Case]:
        nonlocal cases
        cases = list(cases)
        return cases

    conventions = gold.conventions or GoldConventions(options)
    records, is_sheet = source.open(gold.schema, all_cases, conventions)
    finder = PathFinder(records) if options.at is None and not is_sheet else None
    records = finder.records if finder else records
    population = [] if options.limit is None else all_cases()
    if options.limit is not None:
        cases = limit_cases(population, options.limit)
    is_unused = options.null_words or ((options.date_order or options.decimal) and not is_sheet)
    if is_unused and not options.coerce and not gold.conventions:
        warn(
            Advice("Null words, date order and decimal mark apply to answers only with {coerce}"),
            Advice(" (coerce=True)", code=Code.IN_PYTHON),
            ", which is off. A document service's text is read by them either way.",
            about="coerce",
        )
    declared = {name for own in gold.own_schemas for name in own.fields}
    gold_is_folder, run_is_folder = (isinstance(each, FolderRecords) for each in (references, predictions))
    how = Joining(options.missing, population, declared, gold_is_folder, run_is_folder, may_be_a_part, gold.left_out)
    joined = join(cases, records, how)
    run = conventions.watching(pair for pair in joined if not (pair[0].watched and pair[0].watched.is_left_out))
    if options.id_column is not None and needs_gold:  # Documents without gold come with their ids already taken.
        run = _then(run, lambda: source.check_id_column(gold.keys))
    return finder.watching(run) if finder else run


def _then(run: Iterator[tuple[Case, Prediction]], check: Callable[[], None]) -> Iterator[tuple[Case, Prediction]]:
    yield from run
    check()
