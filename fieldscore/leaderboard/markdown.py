"""The board as GitHub's Markdown."""

from itertools import compress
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
    columns = cells.columns(table)
    rows = [
        [
            cells.rank(row),
            _system(row.run.facts),
            escaped(f"{percent(row.run.headline)} ({cells.interval(row.run)})"),
            *(escaped(cells.measure(row.run, name)) for name in columns),
            escaped(cells.about(row.run)),
        ]
        for row in table.rows
    ]
    headings = ["Rank", "System", "Headline", *columns.values(), "About"]
    blocks = [f"## {escaped(cells.title(table))}", _table(headings, rows, f"><>{'>' * len(columns)}<")]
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
    """A Markdown table of rows that are already escaped, without its empty columns."""
    lines = [list(map(escaped, headings)), ["---" if side == "<" else "--:" for side in align], *rows]
    filled = list(map(any, zip(*rows, strict=True)))
    return "\n".join(f"| {' | '.join(compress(line, filled))} |" for line in lines)
