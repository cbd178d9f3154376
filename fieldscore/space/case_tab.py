"""Try a case: type a schema, a gold and a prediction, and see each field's verdict."""

import gradio as gr
from markupsafe import Markup

from fieldscore import api
from fieldscore.core.base.errors import GOLD, PREDICTIONS, SCHEMA, errors_at, warn
from fieldscore.core.base.located import Located
from fieldscore.core.fields.schema import Schema
from fieldscore.core.replies.reply_json import find_object
from fieldscore.report.html.mistakes import verdicts_view
from fieldscore.space import samples
from fieldscore.space.advice.slips import json_slip, typed_document
from fieldscore.space.controls import rules_and_coerce
from fieldscore.space.forms import Form
from fieldscore.space.notices import noticing
from fieldscore.space.widgets import PRIVATE, view

_BOXES = {GOLD: "Gold", PREDICTIONS: "Prediction", SCHEMA: "Schema", "rules": "Rules", "coerce": "Coerce"}


def _compiled(text: str) -> Schema:
    fields = typed_document(text, "Schema")
    with errors_at("Schema"):
        return Schema(fields)


def judge(document: str, schema: str, gold: str, prediction: str, rules: str, coerce: bool) -> Markup:
    """Score one typed case. The prediction is read as a raw reply, and the schema and gold as JSON or YAML."""
    verdicts = Markup()
    schema, gold, prediction = (text or "" for text in (schema, gold, prediction))
    with noticing(_BOXES) as notices:
        fields = _compiled(schema)
        case = {"state": document, "gold": typed_document(gold, "Gold")}
        predictions, cases = Located("Prediction", [("Prediction", prediction)]), Located("Gold", [("Gold", case)])
        result = api.score(predictions, cases, fields, rules or None, coerce=coerce)
        if (result["failed"] or result["miss"]) and (slip := json_slip(prediction, "Prediction")):
            warn(slip)
        elif result["failed"] and not result.warnings and not isinstance(reason := find_object(prediction), dict):
            warn(f"Prediction: {reason}.")
        verdicts = verdicts_view(result)
    return notices.view() + verdicts


def _editor(text: str, label: str) -> gr.Code:
    return gr.Code(text, "json", label=label, elem_id=label.lower(), max_lines=24, wrap_lines=True, buttons=[])


def add() -> None:
    example = samples.DOCUMENT, samples.SCHEMA, samples.GOLD, samples.PREDICTION
    with gr.Row():
        with gr.Column(min_width=320):
            texts = [
                gr.Textbox(example[0], label="Document", lines=3, max_lines=10),
                *map(_editor, example[1:], ("Schema", "Gold", "Prediction")),
            ]
        with gr.Column(min_width=320):
            with gr.Row(elem_classes="beside-fields"):
                rules, coerce = rules_and_coerce().values()
            button = gr.Button("Score this case", variant="primary", elem_id="case-score")
            names = "document", "schema", "gold", "prediction", "rules", "coerce"
            form = Form("case", dict(zip(names, [*texts, rules, coerce], strict=True)), is_quick=True)
            with form.answer():
                verdicts = view(judge(*example, "", False), "case-result")
    form.keep()
    form.on(button, judge, [verdicts], trigger_mode="always_last")
    gr.on([rules.change, coerce.change], None, js="() => fsForm('case').scoreSoon()", **PRIVATE)
