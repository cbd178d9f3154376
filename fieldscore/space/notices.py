"""What the command prints on standard error, gathered for the one visitor whom it concerns."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from fieldscore.core.base.errors import Code, InputError, Notice, noting_warnings
from fieldscore.report.html.page import render
from fieldscore.space.advice.wording import Boxes, on_page


@dataclass
class Notices:
    warnings: list[str] = field(default_factory=list)
    error: str | None = None

    def view(self) -> Markup:
        return render("space_notices.html", notices=self)


@contextmanager
def noticing(boxes: Boxes, *folders: Path) -> Iterator[Notices]:
    """Word the block's warnings, and any InputError that ends it. Files are named without the server's `folders`."""
    notices, raised = Notices(), None

    def worded(notice: Notice) -> str:
        text = on_page(notice, boxes, has_result=raised is None)
        for folder in folders:
            text = text.replace(f"{folder}{os.sep}", "").replace(f"{folder}: ", "")
        return text

    with noting_warnings({}, silently=True) as heard:
        try:
            yield notices
        except InputError as error:
            raised = error
    # Swapped files explain whatever error they led to, so they come first.
    causes = [each for each in heard.values() if raised and each.code is Code.LOOKS_SWAPPED]
    notices.warnings = list(dict.fromkeys(worded(each) for each in heard.values() if each not in causes))
    notices.error = "\n\n".join(map(worded, [*causes, raised])) if raised else None
