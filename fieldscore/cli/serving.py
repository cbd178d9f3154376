"""What the commands that open a page to answer on share."""

from typing import Annotated

import typer

from fieldscore.core.base.wording import counted
from fieldscore.labelling.job import Job
from fieldscore.labelling.page import serve
from fieldscore.report.plain import plain

LOOPBACK = "127.0.0.1"
_PANEL = "The page"

HostOption = Annotated[
    str,
    typer.Option(metavar="NAME", help="Where to listen. 0.0.0.0 shares the page with a team.", rich_help_panel=_PANEL),
]
PortOption = Annotated[
    int, typer.Option(metavar="N", min=0, max=65535, help="The port. 0 takes a free one.", rich_help_panel=_PANEL)
]
NoBrowserFlag = Annotated[bool, typer.Option("--no-browser", help="Only print the address.", rich_help_panel=_PANEL)]
WhoOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The name to save with answers. By default, your login.", rich_help_panel=_PANEL),
]


def ask(job: Job, host: str, port: int, no_browser: bool) -> None:
    """Serve the page until Ctrl+C, and then say how far the job has come."""
    serve(job, host, port, open_browser=not no_browser)
    print(*map(plain, _summary(job)), sep="\n")


def _summary(job: Job) -> list[str]:
    """The lines to print when the page is closed."""
    planned, done, skipped = (job.progress[name] for name in ("planned", "done", "skipped"))
    left_open = f", of which {skipped:,} skipped" if skipped else ""
    go_on = " Run the same command to go on." if done < planned else ""
    lines = ["", f"{done:,} of {counted(planned, 'question')} done{left_open}.{go_on}"]
    standing = job.standing() if done else {}
    for each in standing.get("estimates", ()):
        if each["value"] is not None:
            interval = "" if each["low"] is None else f" ({each['low']:.1%} to {each['high']:.1%})"
            lines.append(f"  {each['name']}: {each['value']:.1%}{interval}")
    return [*lines, *filter(None, [standing.get("sentence")])]
