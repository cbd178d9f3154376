"""`typed-extraction leaderboard`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli.decision_options import STANDARD_OUTPUT, put_markdown
from fieldscore.cli.inputs import JsonFlag
from fieldscore.cli.output import print_json
from fieldscore.leaderboard.markdown import board_markdown
from fieldscore.leaderboard.ranking import Ranking, rankings
from fieldscore.leaderboard.reading import read_results, result_files
from fieldscore.outputs import BOARD_MARKDOWN, BOARD_PAGE, check_outputs, write_output


def leaderboard(
    results: Annotated[
        Path | None, typer.Argument(help="A folder of results. By default, the benchmark's own.", show_default=False)
    ] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE.md", help="Write the board as Markdown.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a self-contained page.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank the results of submit. Each system gets the range of ranks that the paired test allows."""
    is_printed = markdown == STANDARD_OUTPUT
    markdown = None if is_printed else markdown
    check_outputs([(markdown, BOARD_MARKDOWN), (html, BOARD_PAGE)], result_files(results))
    tables = rankings(read_results(results))
    if markdown:
        write_output(markdown, BOARD_MARKDOWN, board_markdown(tables))
    if html:
        from fieldscore.leaderboard.page import page_of

        write_output(html, BOARD_PAGE, page_of(tables))
    if as_json:
        print_json({"tables": list(map(_summary, tables))})
    elif is_printed or not (markdown or html):
        put_markdown(STANDARD_OUTPUT, BOARD_MARKDOWN, board_markdown(tables))


def _summary(table: Ranking) -> dict[str, Any]:
    systems = [
        {
            "rank": row.rank,
            "worst_rank": row.worst_rank,
            **asdict(row.run.facts),
            "beats": [table.rows[at].run.facts.model for at in row.beats],
            "interval": list(row.run.interval),
            "measures": row.run.measures,
            "as_scored": row.run.as_scored,
            "families": row.run.families,
        }
        for row in table.rows
    ]
    return {"cases": table.cases, "signature": table.signature, "systems": systems}
