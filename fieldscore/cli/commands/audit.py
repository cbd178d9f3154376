"""`typed-extraction audit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli.flags import takes_flags
from fieldscore.cli.inputs import BatchArgument, CaseInputs, JsonFlag, PolicyOption, RoutedArgument
from fieldscore.cli.output import print_json
from fieldscore.core.base.declarations import options_of
from fieldscore.production import auditing
from fieldscore.production.batch import CORRECTION_OPTIONS, FILE_OPTIONS
from fieldscore.trends.audits import FORMAT, VERSION

BROKEN = 1


@takes_flags(options_of(CaseInputs, "documents") + CORRECTION_OPTIONS + FILE_OPTIONS)
def audit(
    cases: BatchArgument,
    routed: RoutedArgument,
    reviews: Annotated[
        list[Path], typer.Argument(help="The file that review saved, or sheets as xlsx or CSV.", show_default=False)
    ],
    policy: PolicyOption,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the corrected predictions.")] = None,
    gold: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the checked answers as gold.")] = None,
    as_json: JsonFlag = False,
    **given: Any,
) -> None:
    """Read a person's review, and say whether the policy's promise held. Exits with 1 if it is broken."""
    found = auditing.audit(routed, cases, policy, reviews, out=out, gold=gold, **given)
    if as_json:
        print_json({"format": FORMAT, "version": VERSION, **found.summary()})
    else:
        from fieldscore.cli.batch_views import print_audit

        print_audit(found)
    if found.status == "broken":
        raise typer.Exit(BROKEN)
