"""The board as GitHub's Markdown."""

from urllib.parse import quote

from fieldscore.core.base.wording import percent
from fieldscore.leaderboard import cells
from fieldscore.leaderboard.facts import Facts
from fieldscore.leaderboard.ranking import Ranking
from fieldscore.report.files.markdown import escaped


def board_markdown(tables: list[Ranking]) -> str:
    blocks = (block for table in tables for block in _section(table))
    return "\n\n".join(["# Leaderboard", cells.INTRODUCTION, *blocks, cells.KEY]) + "\n"


def _section(table: Ranking) -> list[str]:
    rows = [
        [
            cells.rank(row),
            _system(row.run.facts),
            escaped(f"{percent(row.run.headline)} ({cells.interval(row.run)})"),
            *(escaped(cells.measure(row.run, name)) for name in cells.COLUMNS),
            escaped(cells.about(row, table)),
        ]
        for row in table.rows
    ]
    headings = ["Rank", "System", "Headline", *cells.COLUMNS.values(), "About"]
    blocks = [f"## {escaped(table.cases)}", _table(headings, rows, f"><>{'>' * len(cells.COLUMNS)}<")]
    if len(table.families) > 1:
        rows = [
            [escaped(row.run.facts.model), *(escaped(percent(share)) for share in row.run.families.values())]
            for row in table.rows
        ]
        blocks.append(_table(["Exact, by family", *table.families], rows, "<" + ">" * len(table.families)))
    return [*blocks, f"{cells.scope(table)}. Signature: {escaped(table.signature)}"]


def _system(facts: Facts) -> str:
    name = escaped(facts.model)
    if facts.link:
        name = f"[{name}]({quote(facts.link, safe=':/?#@&=+%,;')})"
    return f"{name} *(floor)*" if facts.floor else name


def _table(headings: list[str], rows: list[list[str]], align: str) -> str:
    """A Markdown table of rows that are already escaped."""
    lines = [list(map(escaped, headings)), ["---" if side == "<" else "--:" for side in align], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
