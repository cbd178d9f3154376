"""`typed-extraction cases`: a family's cases, or a file of labels, as JSONL."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from fieldscore.core.labels.case import limit_cases
from fieldscore.families import NAMES, load_cases
from fieldscore.readers import labels
from fieldscore.readers.source import Source


def cases(
    family: Annotated[str, typer.Argument(help=f"A file of labels, or one of {', '.join(NAMES)}.", show_default=False)],
    split: Annotated[str, typer.Option(help="test, or train or validation where the family has one.")] = "test",
    limit: Annotated[
        int | None, typer.Option(min=1, help="Take a fixed sample of at most this many cases from each family.")
    ] = None,
    data_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Read upstream files from DIR/<family>/ and download nothing.")
    ] = None,
) -> None:
    """Print a benchmark family's cases, or those in a file of labels, one JSON object a line."""
    if family not in NAMES and Path(family).is_file():
        every = [case for _, case in labels.read(Source.of(family))]
    else:
        every = load_cases(family, split=split, data_dir=data_dir)
    chosen = limit_cases(every, limit)
    # Escaped to ASCII, a line is the same whatever encoding the shell redirects it in, and is safe on a terminal.
    sys.stdout.writelines(json.dumps(case) + "\n" for case in chosen)
    sys.stdout.flush()
