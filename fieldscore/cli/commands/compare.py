"""`typed-extraction compare`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fieldscore.cli import decision_options as shared
from fieldscore.cli.inputs import JsonFlag, NoPassagesFlag, ScoringInputs, check_no_passages, run_names, takes_inputs
from fieldscore.cli.output import print_json
from fieldscore.core.base.errors import InputError
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.results.standings import Standings, rank
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.files import write_text
from fieldscore.outputs import CHANGES, COMPARISON, REPORT, check_outputs
from fieldscore.report.plain import json_native


@takes_inputs
def compare(
    inputs: ScoringInputs,
    predictions: Annotated[
        list[Path],
        typer.Argument(
            help="Two or more files or folders. Of any two, the earlier is the baseline.", show_default=False
        ),
    ],
    name: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="What to call each system, once for each file.")
    ] = None,
    measure: Annotated[str, typer.Option(metavar="NAME", help="The measure or slice that decides.")] = HEADLINE,
    unpaired: Annotated[
        bool, typer.Option("--unpaired", help="Compare different documents, given as CASES_A A CASES_B B.")
    ] = False,
    markdown: shared.MarkdownOption = None,
    fields: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="Write every field that was fixed or broken.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write the second system's report, against the first.")
    ] = None,
    no_passages: NoPassagesFlag = False,
    level: shared.LevelOption = 0.95,
    seed: shared.SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Say which system is better. Three or more are printed as Markdown."""
    check_level_and_seed(level, seed)
    table = shared.markdown_file(markdown, fields, report, as_json=as_json)
    check_outputs([(table, COMPARISON), (fields, CHANGES), (report, REPORT)], [*inputs.files, *predictions])
    golds = [inputs] * len(predictions)
    if unpaired:
        if len(predictions) < 3 or len(predictions) % 2 == 0:
            raise InputError("With --unpaired, each run follows its own cases: compare CASES_A A CASES_B B --unpaired.")
        if fields or report:
            raise InputError("--fields and --report show fixed and broken fields, which --unpaired has none of.")
        golds = [inputs, *(replace(inputs, cases=str(path)) for path in predictions[1::2])]
        predictions = predictions[::2]
    if len(predictions) < 2:
        raise InputError("Comparing needs two or more files of predictions. To measure one, use score.")
    names = run_names(predictions, name)
    if fields and fields.suffix.lower() != ".jsonl":
        raise InputError("changed fields are written as JSON Lines. End the name in .jsonl.", at=fields)
    check_no_passages(no_passages, report)
    if report and (len(predictions), measure, level, seed) != (2, HEADLINE, 0.95, 0):
        raise InputError("--report shows two systems, with the default --measure, --level and --seed. Run it so.")
    with shared.offering(None if unpaired else "give CASES_A A CASES_B B --unpaired"):
        results = {label: gold.score(path) for label, gold, path in zip(names, golds, predictions, strict=True)}
    standings = rank(results, measure=measure, level=level, seed=seed, unpaired=unpaired)
    if fields:
        _write_changes(standings, fields)
    if report:
        from fieldscore.report.html.result import write_report

        given = (names[1], names[0]) if name else None  # Ours may be whole paths, which a shared page is not to hold.
        write_report(results[names[1]], report, baseline=results[names[0]], names=given, passages=not no_passages)
    _show(standings, markdown, as_json)


def _show(standings: Standings, markdown: Path | None, as_json: bool) -> None:
    prints_markdown = markdown == shared.STANDARD_OUTPUT or (len(standings.results) > 2 and not as_json)
    for path in dict.fromkeys(filter(None, (markdown, shared.STANDARD_OUTPUT if prints_markdown else None))):
        from fieldscore.report.files.markdown import standings_markdown

        shared.put_markdown(path, COMPARISON, standings_markdown(standings))
    if as_json:
        print_json(standings.summary())
    elif not prints_markdown:
        from fieldscore.report.terminal.decisions import print_comparison

        print_comparison(standings)


def _write_changes(standings: Standings, path: Path) -> None:
    rows = (
        {"system": pair.names[0], "baseline": pair.names[1], "change": kind, **change}
        for pair in standings.comparisons
        for kind, changes in (("broken", pair.broken), ("fixed", pair.fixed))
        for change in changes
    )
    write_text(path, "".join(json.dumps(json_native(row), ensure_ascii=False) + "\n" for row in rows))
