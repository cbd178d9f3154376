"""A result as a compact table, for a notebook."""

from html import escape
from typing import Any

from ..base.wording import counted, percent

_COLUMNS = {"exact": "Exact", "null_baseline": "Always null", "hallucination": "Hallucination", "miss": "Miss"}
_MOST_FAMILIES = 12


def _text(text: str) -> str:
    """Text escaped for a notebook. Each `$` gets its own element, or Jupyter would read `$…$` as mathematics."""
    return escape(text.encode("utf-8", "backslashreplace").decode()).replace("$", "<span>$</span>")


def _row(name: str, result: Any, measures: list[str]) -> str:
    cells = "".join(
        f"<td>{cell}</td>" for cell in (f"{result['fields']:,}", *(escape(percent(result[m])) for m in measures))
    )
    return f'<tr><th style="text-align: left">{_text(name)}</th>{cells}</tr>'


def result_html(result: Any) -> str:
    """The headline, then a row for each family. It sets no colours, so it follows the notebook's theme."""
    families = result.by("family")
    rows = [_row("Headline", result, ["macro_family_exact", *list(_COLUMNS)[1:]])]
    if len(families) > 1:
        rows += [_row(name, part, list(_COLUMNS)) for name, part in list(families.items())[:_MOST_FAMILIES]]
    notes = [counted(result["cases"], "case"), result.signature]
    if len(families) > _MOST_FAMILIES:
        notes.insert(1, f"{_MOST_FAMILIES} of {len(families):,} families shown")
    headings = "".join(f"<th>{heading}</th>" for heading in ("", "Fields", *_COLUMNS.values()))
    return (
        f"<table><thead><tr>{headings}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        f"<small>{_text(' · '.join(notes))}</small>"
    )
