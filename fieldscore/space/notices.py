"""What the command prints on standard error, gathered for the one visitor whom it concerns."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from fieldscore.core.base.errors import Code, InputError, InputWarning, Notice
from fieldscore.report.html.page import render
from fieldscore.space.advice.wording import Boxes, on_page

_heard: ContextVar[list[InputWarning] | None] = ContextVar("heard", default=None)


@dataclass
class Notices:
    warnings: list[str] = field(default_factory=list)
    error: str | None = None

    def view(self) -> Markup:
        return render("space_notices.html", notices=self)


def collect_warnings() -> None:
    """Set once for the process: `catch_warnings` around each request would mix those of requests that overlap."""
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        heard = _heard.get()
        if heard is not None and isinstance(message, InputWarning):
            heard.append(message)
        else:
            show(message, category, *place, **more)

    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = collect


@contextmanager
def holding_warnings() -> Iterator[list[InputWarning]]:
    """Gather the block's warnings, which then go no further."""
    heard: list[InputWarning] = []
    token = _heard.set(heard)
    try:
        yield heard
    finally:
        _heard.reset(token)


@contextmanager
def noticing(boxes: Boxes, *folders: Path) -> Iterator[Notices]:
    """Word the block's warnings, and any InputError that ends it. Files are named without the server's `folders`."""
    notices, raised = Notices(), None

    def worded(notice: Notice) -> str:
        text = on_page(notice, boxes, has_result=raised is None)
        for folder in folders:
            text = text.replace(f"{folder}{os.sep}", "").replace(f"{folder}: ", "")
        return text

    with holding_warnings() as heard:
        try:
            yield notices
        except InputError as error:
            raised = error
    # Swapped files explain whatever error they led to, so they come first.
    causes = [each for each in heard if raised and each.code is Code.LOOKS_SWAPPED]
    notices.warnings = list(dict.fromkeys(worded(each) for each in heard if each not in causes))
    notices.error = "\n\n".join(map(worded, [*causes, raised])) if raised else None
