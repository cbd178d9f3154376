"""Parts that several tabs use. Visitors' text reaches the page only through `view`, escaped by a template."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr
from markupsafe import Markup

from fieldscore.space.catalog import Catalog

# For every listener but /score, so that the page's own wiring is no public interface and cannot take that name.
PRIVATE: dict[str, Any] = {"api_visibility": "private", "api_name": "page"}
# Scoring a file can take a core and a gigabyte, so those requests go one at a time.
ONE_AT_A_TIME: dict[str, Any] = {"concurrency_id": "files", "concurrency_limit": 1}
EXAMPLE_NOTE = Markup('<p class="fs-callout example">An example on made-up files, not on the form above.</p>')


def view(content: str = "", name: str | None = None) -> gr.HTML:
    reset = "watch('value', () => resetView(element));"
    return gr.HTML(content, elem_id=name, elem_classes="fs", apply_default_css=False, js_on_load=reset)


def empty(text: str) -> Markup:
    return Markup('<p class="fs-empty">{}</p>').format(text)


def upload(label: str, name: str) -> gr.File:
    """An upload box in which a new upload replaces the old. Gradio allows that only in a box for several files."""
    box = gr.File(label=label, elem_id=name, elem_classes="upload", file_count="multiple", min_width=240)
    box.upload(None, box, box, js=f"(files) => [lastUpload({name!r}, files)]", **PRIVATE)
    return box


def menu(choices: Sequence[str | tuple[str, str]], label: str, *, min_width: int = 140, info: str = "") -> gr.Dropdown:
    """A dropdown with its first choice selected."""
    first = choices[0] if isinstance(choices[0], str) else choices[0][1]
    return gr.Dropdown(choices, value=first, label=label, info=info, filterable=False, min_width=min_width)


def lines(text: str | None) -> list[str]:
    """The lines of a text box that are not blank. Each is one value of a repeatable flag."""
    return [line.strip() for line in (text or "").splitlines() if line.strip()]


def split_menu(catalog: Catalog, family: gr.Dropdown, *, keeps_choice: bool = False) -> gr.Dropdown:
    """A dropdown that lists the splits of the chosen family."""

    def splits_of(name: str, chosen: str) -> gr.Dropdown:
        choices = catalog.splits.get(name, ["test"])
        return gr.Dropdown(choices, value=chosen if keeps_choice and chosen in choices else choices[0])

    splits = menu(["test"], "Split", min_width=100)
    # A split that was kept over a reload is not yet among the choices, against which Gradio would check it.
    family.change(splits_of, [family, splits], splits, preprocess=False, show_progress="hidden", **PRIVATE)
    return splits


def download_buttons(*labels: str) -> list[gr.DownloadButton]:
    with gr.Row(equal_height=True):
        return [gr.DownloadButton(label, visible=False, size="md") for label in labels]


def offering(paths: Sequence[Path | None]) -> list[gr.DownloadButton]:
    """Updates for `download_buttons`. One with no file is hidden."""
    return [gr.DownloadButton(value=path and str(path), visible=path is not None) for path in paths]
