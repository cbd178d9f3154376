"""Templates, and the self-contained page that holds a view. The Space shows the same views without the page."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from fieldscore.core.base.wording import clip, counted, percent
from fieldscore.outputs import REPORT, write_output

# UTF-8 cannot hold half of a surrogate pair, and a browser drops or hides control characters.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")


def breakable(name: str) -> Markup:
    """A name that a narrow column may break after an underscore or a dot, sooner than in a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[_.])(?=[^\W_])", name))


def showable(text: str) -> str:
    return _UNSHOWABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fieldscore.report.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(percent=percent, clip=clip, counted=counted, thousands="{:,}".format)
    environment.filters.update(breakable=breakable)
    return environment


def render(template: str, /, **context: Any) -> Markup:
    """Fill in a file of `templates/`. Every value is escaped unless it is `Markup`."""
    return Markup(showable(_environment().get_template(template).render(context)))


def fitting(template: str, macro: str, calls: Iterable[Iterable[Any]], most_bytes: int) -> list[Markup]:
    """What a template's macro makes of each set of arguments, up to the first that no longer fits."""
    draw, parts = getattr(_environment().get_template(template).module, macro), []
    for arguments in calls:
        part = Markup(showable(draw(*arguments)))
        if (most_bytes := most_bytes - len(part.encode())) < 0:
            break
        parts.append(part)
    return parts


@cache
def asset(name: str) -> Markup:
    """The text of a style sheet or script. Each `views` file is followed by those of the lists of verdicts."""
    parts = ("views.", "crops.", "mistakes.") if name.startswith("views.") else ("views.",)
    names = [name.replace("views.", part) for part in parts] + (["print.css"] if name == "views.css" else [])
    folder = files("fieldscore.report.html") / "templates"
    return Markup("\n".join((folder / each).read_text(encoding="utf-8") for each in names))


def write_page(path: str | os.PathLike[str], body: Markup, *, title: str, subtitle: str = "") -> None:
    write_output(path, REPORT, page_text(body, title=title, subtitle=subtitle))


def page_text(body: Markup, *, title: str, subtitle: str = "") -> Markup:
    """A view as one HTML file, whose policy forbids every request and every script but ours."""
    script = asset("views.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"style": asset("views.css"), "script": script, "script_digest": digest}
    return render("page.html", body=body, title=title, subtitle=subtitle, **parts)
