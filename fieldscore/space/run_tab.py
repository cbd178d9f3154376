"""Score a run: the form, and the /score endpoint that takes the same values."""

import inspect
from dataclasses import replace
from typing import Any

import gradio as gr

from fieldscore.report.html.result import DEFAULT_MAX_ERROR
from fieldscore.space import samples
from fieldscore.space.advice.wording import OPTIONS, RUN_BOXES
from fieldscore.space.catalog import GENERATED, Catalog
from fieldscore.space.controls import control, rules_and_coerce
from fieldscore.space.forms import Form
from fieldscore.space.notices import noticing
from fieldscore.space.runs import ARGUMENTS, Run, score_run, write_template
from fieldscore.space.transfers import json_download, outbox
from fieldscore.space.widgets import (
    EXAMPLE_NOTE,
    ONE_AT_A_TIME,
    PRIVATE,
    download_buttons,
    empty,
    menu,
    offering,
    split_menu,
    upload,
    view,
)

Controls = dict[str, Any]  # By the names in ARGUMENTS.

_OWN_CASES = ""
_DOWNLOADS = ("report", "summary", "verdicts", "schema")
_PROMPT = empty("Upload predictions, with your own cases or for a family. Or see the example.")
_SAVE = """(file) => {
  if (file) Object.assign(document.createElement("a"), { href: file.url, download: file.orig_name }).click();
}"""


def _more_options(placed: Controls) -> Controls:
    """A box for each option that has none yet, four to a row."""
    controls: Controls = {}
    left = [name for name in ARGUMENTS if name not in placed]
    for start in range(0, len(left), 4):
        with gr.Row():
            controls |= {
                name: control(OPTIONS[name]) if name in OPTIONS else _max_error() for name in left[start : start + 4]
            }
    return controls


def _max_error() -> gr.Textbox:
    label, info = RUN_BOXES["max_error"], "--max-error, as 0.05 or 5%"
    return gr.Textbox(str(DEFAULT_MAX_ERROR), label=label, info=info, max_lines=1, min_width=200)


def _add_endpoint(catalog: Catalog, controls: Controls) -> None:
    def score(*values: Any) -> tuple[Any, ...]:
        """Score predictions against uploaded cases or a family. Returns the summary, warnings, verdicts and report."""
        scored, notices = score_run(Run.of(values), catalog)
        if scored is None:
            raise gr.Error(str(notices.error), print_exception=False)
        return scored.summary, notices.warnings, str(scored.verdicts_file), str(scored.report_file)

    # A caller gives one file for each, and may name any split without first choosing the family.
    files = {name: gr.File(label=name, visible=False) for name in ("predictions", "cases", "schema", "baseline")}
    names = {name: gr.Textbox(getattr(Run, name), label=name, visible=False) for name in ("family", "split")}
    outputs = [
        *(gr.JSON(label=name, visible=False) for name in ("summary", "warnings")),
        *(gr.File(label=name, visible=False) for name in ("verdicts", "report")),
    ]
    inputs = [(controls | files | names)[name] for name in ARGUMENTS]
    required, *optional = (inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in ARGUMENTS)
    defaults = (each.replace(default=box.value) for each, box in zip(optional, inputs[1:], strict=True))
    score.__signature__ = inspect.Signature([required, *defaults])  # type: ignore[attr-defined]
    gr.Button(visible=False).click(score, inputs, outputs, api_name="score", **ONE_AT_A_TIME)


def _add_template(catalog: Catalog, controls: Controls, button: gr.Button, shown: gr.HTML) -> None:
    def template(family: str, split: str, limit: float | None) -> tuple[Any, Any]:
        with noticing(RUN_BOXES) as notices:
            return str(write_template(catalog, family, split, limit)), gr.skip()
        return None, notices.view()

    file = gr.File(visible="hidden")
    inputs = [controls[name] for name in ("family", "split", "limit")]
    made = button.click(template, inputs, [file, shown], show_progress_on=controls["family"], **PRIVATE)
    made.success(None, file, js=_SAVE, **PRIVATE)


def add(catalog: Catalog) -> None:
    def score(*values: Any) -> list[Any]:
        *arguments, name, baseline_name = values
        run = replace(Run.of(arguments), names=(name or "", baseline_name or ""), may_be_from_folders=True)
        # Once a family is chosen, files of cases are out of sight and must not count.
        return outputs(replace(run, cases=None, schema=None) if run.family else run)

    def outputs(run: Run) -> list[Any]:
        scored, notices = score_run(run, catalog)
        if scored is None:
            return [notices.view(), *offering([None] * len(_DOWNLOADS))]
        schema_file = json_download("schema.json", scored.schema) if scored.schema else None
        files = scored.report_file, json_download("summary.json", scored.summary), scored.verdicts_file, schema_file
        return [scored.view, *offering(files)]

    def example() -> list[Any]:
        folder = outbox()
        systems = {folder / "made-up-system.jsonl": 0.16, folder / "made-up-baseline.jsonl": 0.24}
        for path, mistakes in systems.items():
            samples.write_system(path, catalog.cases(GENERATED, "test"), mistakes)
        system, baseline = map(str, systems)
        shown, *downloads = outputs(Run(system, family=GENERATED, baseline=baseline))
        return [EXAMPLE_NOTE + shown, *downloads]

    def shown_for(family: str) -> list[Any]:
        return [gr.update(visible=is_shown) for is_shown in (not family, bool(family))]

    controls: Controls = {}
    with gr.Row():
        with gr.Column(min_width=320):
            family = controls["family"] = menu([("my own files", _OWN_CASES), *catalog.splits], "Cases")
            with gr.Row() as own:
                controls["cases"] = upload("Cases or gold", "cases")
                controls["schema"] = upload("Schema (optional)", "schema-file")
            with gr.Row(visible=False, elem_classes="beside-fields") as of_family:
                controls["split"] = split_menu(catalog, family, keeps_choice=True)
                template = gr.Button("Download a predictions template", size="md", min_width=200)
        with gr.Column(min_width=320):
            with gr.Row(elem_classes="beside-fields"):
                controls |= rules_and_coerce()
            with gr.Row():
                controls["predictions"] = upload("Predictions", "predictions")
                controls["baseline"] = upload("Baseline (optional)", "baseline")
            with gr.Row():
                names = {
                    f"{key}_name": gr.Textbox("", label=f"Name of the {key} (optional)", max_lines=1, min_width=240)
                    for key in ("system", "baseline")
                }
    with gr.Accordion("More options", open=False):
        controls |= _more_options(controls)
    with gr.Row(equal_height=True):
        button, see_example = gr.Button("Score the run", variant="primary", scale=2), gr.Button("See an example")
    form = Form("run", {name: controls[name] for name in ARGUMENTS} | names)
    with form.answer():
        downloads = download_buttons(*(f"Download the {name}" for name in _DOWNLOADS))
        shown = view(_PROMPT, "run-result")

    family.change(shown_for, family, [own, of_family], show_progress="hidden", **PRIVATE)
    form.keep()
    form.on(button, score, [shown, *downloads], **ONE_AT_A_TIME)
    form.on(see_example, example, [shown, *downloads], reads=False, **ONE_AT_A_TIME)
    _add_template(catalog, controls, template, shown)
    _add_endpoint(catalog, controls)
