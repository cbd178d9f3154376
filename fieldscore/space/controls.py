"""The declared options as boxes of a form, and the boxes' values as options."""

from typing import Any

import gradio as gr

from fieldscore.core.base.declarations import Option
from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.wording import show
from fieldscore.core.matching.matching_file import read_matching
from fieldscore.space.advice.slips import typed_document
from fieldscore.space.advice.wording import OPTIONS
from fieldscore.space.widgets import lines, menu


def control(option: Option, *, min_width: int = 200, explained: bool = True) -> Any:
    """The input box for an option. Its note names the flag, which is how the manual refers to it."""

    def about(note: str) -> dict[str, Any]:
        return {"info": note, "min_width": min_width}

    if option.choices:
        choices = [(words, value or "") for value, words in option.choices.items()]
        return menu(choices, option.label, **about(option.flag if explained else ""))
    if option.takes is bool:
        return gr.Checkbox(option.default, label=option.label, **about(option.help))
    if option.takes is int:
        return gr.Number(0, label=option.label, **about(f"{option.flag}, or 0 for all"))
    if option.takes is dict:
        return gr.Textbox("", label=option.label, lines=2, max_lines=12, **about(f"{option.flag}, as YAML or JSON"))
    if option.takes is list:
        return gr.Textbox("", label=option.label, max_lines=5, **about(f"{option.flag}, one a line"))
    return gr.Textbox("", label=option.label, max_lines=1, **about(option.flag))


def rules_and_coerce() -> dict[str, Any]:
    """The two options that every form shows."""
    return {name: control(OPTIONS[name], min_width=140, explained=False) for name in ("rules", "coerce")}


def option_values(boxes: dict[str, Any]) -> dict[str, Any]:
    """Keywords for `score`. An empty box leaves its option at the default."""
    return {name: _value(OPTIONS[name], given) for name, given in boxes.items() if given}


def _value(option: Option, given: Any) -> Any:
    if option.takes is int and (given < 1 or not float(given).is_integer()):
        problem = f"The {option.name} must be a whole number, but is {show(given)}."
        raise InputError(f"{problem} Leave it empty for all.", about=option.name)
    if option.takes is dict:  # The box holds the document itself. Its text is never taken for a path.
        document = typed_document(given, option.label) if given.strip() else None
        with errors_at(option.label):
            return None if document is None else read_matching(document)
    return lines(given) if option.takes is list else option.takes(given)
