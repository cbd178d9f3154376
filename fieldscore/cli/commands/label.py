"""`typed-extraction label`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.api import read_references
from fieldscore.cli import serving
from fieldscore.cli.flags import as_flags, takes_flags
from fieldscore.cli.inputs import CaseInputs, run_names
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.options import Options
from fieldscore.labelling.correcting import Correcting
from fieldscore.labelling.session import OPTIONS, Labelling
from fieldscore.outputs import CORRECTED_GOLD, check_outputs
from fieldscore.report.plain import plain

_OF_CASES = options_of(CaseInputs)
_OF_GOLD = [each for each in options_of(Options) if each.name not in {"ground", *(own.name for own in OPTIONS)}]


@takes_flags([*_OF_CASES, *OPTIONS, *_OF_GOLD])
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
    gold: Annotated[
        str | None, typer.Option(metavar="FILE", help="Ask only about the suspect values of this gold.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.jsonl", help="Where the corrected gold goes. By default, beside --labels."),
    ] = None,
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
    """Make gold by answering questions in a browser, mostly where the systems differ. Or correct gold."""
    of_cases = {each.name: flags.pop(each.name) for each in _OF_CASES}
    options = {name: value for name, value in flags.items() if value is not None}
    inputs = CaseInputs(source, Options(**options), **of_cases)
    named = dict(zip(run_names(runs, name), runs, strict=True))
    if gold is not None:
        if whole:
            raise InputError("--gold asks only about suspect values. Leave out --whole.")
        out = out or labels.with_suffix(".corrected.jsonl")
        with _correcting(inputs, gold, named, labels, out, budget=budget, who=who, seed=seed) as correcting:
            if not correcting.topics:
                print("No gold is suspect, so there is nothing to ask.")
                return
            serving.ask(correcting, host, port, no_browser)
            if correcting.progress["done"] or out.exists():
                correcting.write(out)
                print(plain(f"Wrote the corrected gold to {out}. Use it in place of {gold}, with the same options."))
        return
    if unused := ["--out"] if out else as_flags(_OF_GOLD, inputs.options):
        raise InputError(f"{unused[0]} is for correcting gold. Add --gold FILE, or leave it out.")
    settings: dict[str, Any] = {"whole": whole, "who": who, "seed": seed, "folder": inputs.documents}
    settings |= {each.name: options[each.name] for each in OPTIONS if each.name in options}
    with Labelling(labels, inputs.references, named, inputs.schema, budget, **settings) as job:
        serving.ask(job, host, port, no_browser)
        if job.progress["done"]:
            used = replace(inputs.options, coerce=job.options.coerce, matching=None)  # The file holds the matching.
            words = ["compare" if runs[1:] else "score", str(labels), *map(str, runs), *as_flags(OPTIONS, used)]
            words += [word for each in name or () for word in ("--name", each) if runs[1:]]
            print(plain(f"Next: typed-extraction {shlex.join(words)}"))


def _correcting(
    documents: CaseInputs, gold: str, runs: dict[str, Path], labels: Path, out: Path, **settings: Any
) -> Correcting:
    inputs, options = replace(documents, cases=gold), documents.options
    if out.suffix.lower() != ".jsonl" or out.resolve() == labels.resolve():
        raise InputError("corrected gold is written as JSON Lines. Give it a name of its own in .jsonl.", at=out)
    check_outputs([(out, CORRECTED_GOLD)], [*inputs.files, *documents.files, *runs.values(), labels, options.matching])
    folder, states = documents.documents, {}
    if documents.cases != gold and folder is None:
        if Path(documents.cases).is_dir():
            folder = documents.cases
        else:
            cases = read_references(documents.references, inputs.compiled_schema, options)
            states = {case.id: case.state for case in cases}
    return Correcting(
        labels, inputs.references, runs, inputs.compiled_schema, options, folder=folder, states=states, **settings
    )
