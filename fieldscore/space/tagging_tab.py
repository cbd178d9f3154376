"""Tagging: score a tagger's CoNLL file against the gold's."""

import re
from pathlib import Path
from typing import Any

import gradio as gr
from markupsafe import Markup

from fieldscore.core.base.errors import GOLD, PREDICTIONS
from fieldscore.readers.conll import score_conll
from fieldscore.report.html.page import render, write_page
from fieldscore.report.html.tagging import scope, tagging_view
from fieldscore.space import samples
from fieldscore.space.advice.file_kinds import notice_swap
from fieldscore.space.advice.wording import GOLD_TAGS, PREDICTED_TAGS
from fieldscore.space.forms import Form
from fieldscore.space.notices import noticing
from fieldscore.space.transfers import Given, json_download, outbox, uploaded
from fieldscore.space.widgets import (
    EXAMPLE_NOTE,
    ONE_AT_A_TIME,
    download_buttons,
    empty,
    lines,
    menu,
    offering,
    upload,
    view,
)

_BATCH_SIZE = 64
_BOXES = {GOLD: GOLD_TAGS, PREDICTIONS: PREDICTED_TAGS} | {
    name: name.replace("_", " ").capitalize() for name in ("scheme", "batch_size", "gold_column", "predicted_column")
}
_BOXES["encoding"] = "Text encoding"


def _column(box: str | None) -> Any:
    """A column's number. Other text is returned as it is, for the reader to refuse with a message."""
    text = (box or "").strip()
    return int(text) if re.fullmatch(r"-?\d{1,6}", text) else text or None


def score(
    gold: Given,
    predicted: Given,
    scheme: str,
    batch_size: int,
    encoding: str,
    gold_column: str = "",
    predicted_column: str = "",
) -> list[Any]:
    shown = Markup()
    downloads: list[Path | None] = [None, None]
    with noticing(_BOXES) as notices:
        files = uploaded(gold, GOLD_TAGS), uploaded(predicted, PREDICTED_TAGS)
        gold_path, predicted_path = (Path(file.path) for file in files)
        notice_swap(gold_path, predicted_path, PREDICTED_TAGS)
        result = score_conll(
            *files,
            scheme=scheme or None,
            encoding=lines(encoding),
            gold_column=_column(gold_column),
            predicted_column=_column(predicted_column),
        )
        body, report = tagging_view(result, batch_size=batch_size), outbox() / "report.html"
        about = f"{predicted_path.name} against {gold_path.name} · {scope(result)}"
        batches = {"batch_size": batch_size, "batch_accuracy": result.batch_accuracy(batch_size)}
        summary = result.summary(intervals=True) | {"confusion": result.confusion()} | batches
        shown = render("space_result.html", scope=about, body=body)
        downloads = [report, json_download("summary.json", summary)]
    if shown:  # Only now are the warnings worded.
        write_page(report, notices.view() + body, title="Tagging report", subtitle=about)
    return [notices.view() + shown, *offering(downloads)]


def _example() -> list[Any]:
    """Score made-up files, leaving the form unchanged."""
    folder = outbox()
    files = {folder / "made-up-gold.conll": 0.0, folder / "made-up-tagger.conll": 0.25}
    for path, mistakes in files.items():
        samples.write_tags(path, mistakes)
    gold, predicted = map(str, files)
    shown, *downloads = score(gold, predicted, "", _BATCH_SIZE, "")
    return [EXAMPLE_NOTE + shown, *downloads]


def add() -> None:
    with gr.Row():
        files = [upload(GOLD_TAGS, "gold-tags"), upload(PREDICTED_TAGS, "predicted-tags")]
    with gr.Row():
        scheme = menu([("any", ""), "IOB1", "IOB2", "BIOES"], "Scheme")
        batch_size = gr.Number(_BATCH_SIZE, label="Batch size", precision=0, min_width=140)
        encoding = gr.Textbox("", label="Text encoding", placeholder="UTF-8", max_lines=2, min_width=140)
        columns = [
            gr.Textbox("", label=label, placeholder="the one with tags", max_lines=1, min_width=140)
            for label in ("Gold column", "Predicted column")
        ]
    with gr.Row(equal_height=True):
        button, example = gr.Button("Score the tags", variant="primary", scale=2), gr.Button("See a tagging example")
    form = Form("tagging", {str(box.label): box for box in (*files, scheme, batch_size, encoding, *columns)})
    with form.answer():
        downloads = download_buttons("Download the tagging report", "Download the tagging summary")
        shown = view(empty("Upload two CoNLL files: a token on each line, with its tag last."), "tagging-result")
    form.keep()
    form.on(button, score, [shown, *downloads], **ONE_AT_A_TIME)
    form.on(example, _example, [shown, *downloads], reads=False, **ONE_AT_A_TIME)
