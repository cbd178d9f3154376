"""A routed batch and its audit in the terminal."""

from fieldscore.core.base.wording import counted, percent
from fieldscore.production.auditing import Audit
from fieldscore.production.routing import Routing
from fieldscore.report.terminal.layout import figures, print_view, text

_STYLES = {"held": "bold green", "broken": "bold red", "too few to tell": "bold yellow", "measured": "bold"}


def print_routing(done: Routing) -> None:
    rows = [
        ("Answers accepted", done.accepted, _share(done.accepted, done.answers)),
        ("Answers to review", done.to_review, _share(done.to_review, done.answers)),
        ("Documents accepted whole", done.accepted_documents, _share(done.accepted_documents, done.documents)),
        *([("Documents that failed", done.failed, "all their fields are to review")] if done.failed else []),
        *([("Sample for the audit", done.sampled, "rows, first in the sheet")] if done.sheets else []),
    ]
    sheets = f"Fill in {', '.join(done.sheets)}, and then run audit."
    _print(rows, sheets if done.sheets else "Now run review, and then audit. For a sheet, add --review.", "bold")
    if done.checks is not None:
        style = "bold green" if done.checks.passed else "bold red"
        print_view([], *(text(line, style) for line in str(done.checks).split("\n")))


def print_audit(found: Audit) -> None:
    noun = "answers" if found.unit == "field" else "documents"
    lists = f"of {counted(found.counted, 'counted list')}"
    rows = [
        ("Sample checked", found.checked, f"of {found.sampled:,} drawn from {found.accepted:,} accepted {noun}"),
        ("Wrong among those", found.wrong, ""),
        *([("Line items left out", found.left_out, lists)] if found.counted else []),
        ("Other answers reviewed", found.reviewed, _share(found.reviewed, found.to_review)),
        ("Answers corrected", found.corrected, ""),
    ]
    _print(rows, found.message, _STYLES[found.status])


def _share(part: int, whole: int) -> str:
    return f"{percent(part / whole)} of {whole:,}" if whole else ""


def _print(rows: list[tuple[str, int, str]], message: str, style: str) -> None:
    print_view([figures([(name, f"{count:,}", remark) for name, count, remark in rows])], text(message, style))
