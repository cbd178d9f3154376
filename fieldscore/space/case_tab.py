"""Try a case: type a schema, a gold and a prediction, and see each field's verdict."""

from typing import Any

import gradio as gr
from markupsafe import Markup

from fieldscore import api
from fieldscore.core.base.errors import GOLD, PREDICTIONS, SCHEMA, errors_at, warn
from fieldscore.core.base.located import Located
from fieldscore.core.fields.schema import Schema
from fieldscore.core.replies.reply_json import find_object
from fieldscore.report.html.mistakes import verdicts_view
from fieldscore.report.html.page import render
from fieldscore.space import samples
from fieldscore.space.advice.slips import reply_slip, typed_document, typed_slip
from fieldscore.space.case_document import MOST_PAGES, read_upload
from fieldscore.space.controls import rules_and_coerce
from fieldscore.space.forms import Form
from fieldscore.space.notices import noticing
from fieldscore.space.transfers import KEPT_SECONDS, Given
from fieldscore.space.widgets import PRIVATE, upload, view

_BOXES = {GOLD: "Gold", PREDICTIONS: "Prediction", SCHEMA: "Schema", "rules": "Rules", "coerce": "Coerce"}


def _compiled(text: str) -> Schema:
    fields = typed_document(text, "Schema")
    with errors_at("Schema"):
        return Schema(fields)


def judge(
    document: str, file: Given, schema: str, gold: str, prediction: str, rules: str, coerce: bool, last: dict[str, Any]
) -> Markup:
    """Score one typed case. The prediction is read as a raw reply, and the schema and gold as JSON or YAML.

    An uploaded `file` takes the place of the typed `document`. `last` is as for `read_upload`.
    """
    verdicts = Markup()
    schema, gold, prediction = (text or "" for text in (schema, gold, prediction))
    with noticing(_BOXES) as notices:
        editor, slip = "schema", typed_slip(schema)
        fields = _compiled(schema)
        editor, slip = "gold", typed_slip(gold)
        case = {"gold": typed_document(gold, "Gold"), "state": read_upload(file, last) if file else document}
        predictions, cases = Located("Prediction", [("Prediction", prediction)]), Located("Gold", [("Gold", case)])
        result = api.score(predictions, cases, fields, rules or None, coerce=coerce)
        editor, slip = "prediction", reply_slip(prediction) if result["failed"] else None
        if slip:
            warn(slip.error("Prediction"))
        elif result["failed"] and not result.warnings and not isinstance(reason := find_object(prediction), dict):
            warn(f"Prediction: {reason}.")
        verdicts = verdicts_view(result)
    return notices.view() + (render("space_slip.html", editor=editor, slip=slip) if slip else "") + verdicts


def _editor(text: str, label: str) -> gr.Code:
    return gr.Code(text, "json", label=label, elem_id=label.lower(), max_lines=24, wrap_lines=True, buttons=[])


def add() -> None:
    example = samples.SCHEMA, samples.GOLD, samples.PREDICTION
    with gr.Row():
        with gr.Column(min_width=320):
            texts = [
                gr.Textbox(samples.DOCUMENT, label="Document", lines=3, max_lines=10),
                upload(f"Or a PDF or image, of up to {MOST_PAGES} pages", "case-file"),
                *map(_editor, example, ("Schema", "Gold", "Prediction")),
            ]
        with gr.Column(min_width=320):
            with gr.Row(elem_classes="beside-fields"):
                rules, coerce = rules_and_coerce().values()
            button = gr.Button("Score this case", variant="primary", elem_id="case-score")
            names = "document", "file", "schema", "gold", "prediction", "rules", "coerce"
            form = Form("case", dict(zip(names, [*texts, rules, coerce], strict=True)), is_quick=True)
            with form.answer():
                verdicts = view(judge(samples.DOCUMENT, None, *example, "", False, {}), "case-result")
    form.keep()
    form.on(button, judge, [verdicts], also=[gr.State({}, time_to_live=KEPT_SECONDS)])
    gr.on([rules.change, coerce.change], None, js="() => fsForm('case').scoreSoon()", **PRIVATE)
