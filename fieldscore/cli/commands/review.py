"""`typed-extraction review`."""

import shlex
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import typer

from fieldscore.cli import serving
from fieldscore.cli.flags import as_flags, takes_flags
from fieldscore.cli.inputs import BatchArgument, CaseInputs, PolicyOption, RoutedArgument
from fieldscore.core.base.declarations import options_of
from fieldscore.labelling.reviewing import Reviewing
from fieldscore.production.batch import CORRECTION_OPTIONS, FILE_OPTIONS
from fieldscore.production.routing import SAMPLE
from fieldscore.report.plain import plain

_OF_FILES = options_of(CaseInputs, "documents") + FILE_OPTIONS


@takes_flags(_OF_FILES + CORRECTION_OPTIONS)
def review(
    cases: BatchArgument,
    routed: RoutedArgument,
    policy: PolicyOption,
    labels: Annotated[Path, typer.Option(metavar="FILE", help="Where the answers are kept. Give it again to go on.")],
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"How many accepted answers, or documents, to audit: route's, or {SAMPLE}."),
    ] = None,
    host: serving.HostOption = serving.LOOPBACK,
    port: serving.PortOption = 0,
    no_browser: serving.NoBrowserFlag = False,
    who: serving.WhoOption = None,
    **given: Any,
) -> None:
    """Check a routed batch in a browser: the answers that were not accepted, and a sample for the audit."""
    with Reviewing(labels, cases, routed, policy, sample=sample, who=who, **given) as job:
        serving.ask(job, host, port, no_browser)
    words = ["audit", *map(str, (cases, routed, labels, "--policy", policy))]
    words += as_flags(_OF_FILES, SimpleNamespace(**given))
    print(plain(f"Next: typed-extraction {shlex.join(words)}"))
