"""What a name such as `exact_family_cuad` means. Names are looked up, since their spelling is ambiguous."""

from difflib import SequenceMatcher
from heapq import nlargest

from ..base.errors import InputError
from ..base.wording import show, suggest
from ..judging.evidence import SLICE_COLUMNS, slice_name
from ..judging.table import Table
from ..measures.measure import COUNTS, MEASURES, Measure


class UnknownName(InputError, KeyError):
    """A measure or slice that a result does not have."""

    __str__ = InputError.__str__  # KeyError's would put the message in quotes.


def meaning_of(name: str, table: Table) -> tuple[Measure, dict[str, str]]:
    """A name's measure or count, and the condition of its slice."""
    if whole := MEASURES.get(name) or COUNTS.get(name):
        return whole, {}
    numbers = COUNTS | MEASURES
    columns = (*SLICE_COLUMNS, *table.evidence.tags)
    stems = {slice_name(measure, column, ""): (measure, column) for measure in numbers for column in columns}
    found = [
        (measure, column, name.removeprefix(stem))
        for stem, (measure, column) in stems.items()
        if str(name).startswith(stem) and name.removeprefix(stem) in table.column(column)[1]
    ]
    if not found:
        meant = str(name).lower().replace("accuracy", "exact")  # By spelling alone, the nearest is "aurc".
        # There can be millions of slices, so only those that begin much like the name are candidates.
        alike = nlargest(3, stems, key=lambda stem: SequenceMatcher(None, meant[: len(stem)], stem).ratio())
        near = [stem + value for stem in alike for value in table.column(stems[stem][1])[1]]
        raise UnknownName(f"There is no measure or slice {show(name)}. {suggest(meant, [*numbers, *near])}")
    if len(found) > 1:
        meanings = " or ".join(f"{measure} where {column} is {show(value)}" for measure, column, value in found)
        raise UnknownName(f"{show(name)} could mean {meanings}. Rename the tag.")
    measure, column, value = found[0]
    return numbers[measure], {column: value}


def resolve(table: Table, name: str) -> tuple[Measure, Table]:
    """The measure that a name refers to, and the rows of its slice."""
    measure, conditions = meaning_of(name, table)
    return measure, sliced(table, conditions)


def sliced(table: Table, conditions: dict[str, str]) -> Table:
    for column, value in conditions.items():
        table = table.slice(column, value)
    return table


def title_of(name: str) -> str:
    """A measure's title. A slice goes by its name."""
    return MEASURES[name].title if name in MEASURES else name
