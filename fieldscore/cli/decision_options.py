"""What the commands that rank, gate or set a threshold share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from fieldscore.core.base.errors import Code, InputError
from fieldscore.core.base.rates import read_rate
from fieldscore.core.base.wording import show
from fieldscore.outputs import Kind, write_output

STANDARD_OUTPUT = Path("-")


def rate(given: str | float) -> float:
    """A flag's value, written as 0.02 or as 2%."""
    if isinstance(number := read_rate(given), str):
        raise typer.BadParameter(f"{show(given)} is not a rate. Write it as 0.02 or as 2%.")
    return number


LevelOption = Annotated[float, typer.Option(metavar="P", parser=rate, help="The confidence of intervals and verdicts.")]
MAX_ERROR = typer.Option(
    metavar="E", parser=rate, help="The share of what is accepted that may be wrong, such as 0.05 or 5%."
)
MaxErrorOption = Annotated[float, MAX_ERROR]
UnitOption = Annotated[
    str, typer.Option(metavar="field|document", help="What is accepted or reviewed: each field, or whole documents.")
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="For the permutation test.")]
MarkdownOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write Markdown, as for a pull request. With -, print it.")
]


def markdown_file(markdown: Path | None, *others: Path | None, as_json: bool) -> Path | None:
    """The file that `--markdown` names, or None if it is printed."""
    if STANDARD_OUTPUT in others or (markdown == STANDARD_OUTPUT and as_json):
        raise InputError("Only --markdown can be printed with -, and not beside --json. Give the name of a file.")
    return None if markdown == STANDARD_OUTPUT else markdown


@contextmanager
def offering(unpaired: str | None) -> Iterator[None]:
    """Where predictions are for other cases, add how to compare different documents, if that is given."""
    try:
        yield
    except InputError as error:
        if unpaired and error.code in (Code.OTHER_CASES, Code.LOOKS_SWAPPED):
            raise InputError(error, f" To compare different documents, {unpaired}.") from None
        raise


def put_markdown(path: Path, kind: Kind, text: str) -> None:
    if path != STANDARD_OUTPUT:
        write_output(path, kind, text)
        return
    # Markdown is UTF-8 even where a pipe's encoding is not, as on Windows.
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
