"""`typed-extraction label`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli import serving
from fieldscore.cli.flags import as_flags, takes_flags
from fieldscore.cli.inputs import CaseInputs, run_names
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.options import Options
from fieldscore.labelling.page import serve
from fieldscore.labelling.session import OPTIONS, Labelling
from fieldscore.report.plain import plain

_OF_CASES = options_of(CaseInputs)


@takes_flags([*_OF_CASES, *OPTIONS])
def label(
    source: Annotated[
        str,
        typer.Argument(
            metavar="DOCUMENTS", help="A folder of documents, cases that need no gold, or a family.", show_default=False
        ),
    ],
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Each system's predictions.", show_default=False)
    ],
    labels: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Where the answers are kept. Give it again to go on.", show_default=False),
    ],
    budget: Annotated[int | None, typer.Option(metavar="N", help="How many questions to plan for.")] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Label whole documents, for complete gold.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Chooses the sample of a new file.")] = None,
    name: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="What to call each system, once for each run.")
    ] = None,
    host: serving.HostOption = serving.LOOPBACK,
    port: serving.PortOption = 0,
    no_browser: serving.NoBrowserFlag = False,
    who: serving.WhoOption = None,
    **flags: Any,
) -> None:
    """Make gold by answering questions in a browser, mostly where the systems differ."""
    of_cases = {each.name: flags.pop(each.name) for each in _OF_CASES}
    options = {name: value for name, value in flags.items() if value is not None}
    inputs = CaseInputs(source, Options(**options), **of_cases)
    named = dict(zip(run_names(runs, name), runs, strict=True))
    settings = {"whole": whole, "who": who, "seed": seed, "folder": inputs.documents, **options}
    with Labelling(labels, inputs.references, named, inputs.schema, budget, **settings) as job:
        serve(job, host, port, open_browser=not no_browser)
        print(*map(plain, serving.summary(job)), sep="\n")
        if job.progress["done"]:
            used = replace(inputs.options, coerce=job.options.coerce, matching=None)  # The file holds the matching.
            words = ["compare" if runs[1:] else "score", str(labels), *map(str, runs), *as_flags(OPTIONS, used)]
            words += [word for each in name or () for word in ("--name", each) if runs[1:]]
            print(plain(f"Next: typed-extraction {shlex.join(words)}"))
