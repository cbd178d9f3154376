"""The options of the commands that open a page to answer on."""

from typing import Annotated

import typer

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
