"""Errors and warnings as the page words them: each under the label of its box, and naming boxes in place of flags."""

from collections.abc import Mapping

from fieldscore.core.base import errors
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.errors import Advice, Code, Notice
from fieldscore.core.base.options import Options

Boxes = Mapping[str, str]  # The label of each box of a form, by the input or option that it holds.

CASES, SCHEMA, PREDICTIONS, BASELINE = "Cases or gold", "Schema", "Predictions", "Baseline"
GOLD_TAGS, PREDICTED_TAGS = "Gold tags", "Predicted tags"
DOCUMENT = "Document"
OPTIONS = {option.name: option for option in options_of(Options)}
RUN_BOXES = {name: option.label for name, option in OPTIONS.items()} | {
    errors.GOLD: CASES,
    errors.SCHEMA: SCHEMA,
    errors.PREDICTIONS: PREDICTIONS,
    "baseline": BASELINE,
    "max_error": "Error allowed without review",
}
_OWN_ADVICE = {
    Code.GIVE_SCHEMA: "upload a Schema.",
    Code.SAVE_SCHEMA: " Press “Download the schema”, check it, and upload it as the Schema.",
    Code.SAVE_MATCHING: "paste this into {matching}",
    Code.CHECK_PATH: "Check that it is the right file.",
    Code.IN_PYTHON: "",
}


def on_page(notice: Notice, boxes: Boxes, *, has_result: bool = True) -> str:
    """The message for a form with these boxes. Advice that the form gives no way to follow is left out."""

    def name_box(verb: str, option: str, value: str) -> str:
        box, choices = f"“{boxes[option]}”", OPTIONS[option].choices if option in OPTIONS else {}
        value = f"“{words}”" if (words := choices.get(value.strip('"'))) else value
        if verb:
            return f"{'Set' if verb.istitle() else 'set'} {box} to {value}"
        return f"{box} set to {value}" if value else box

    def worded(advice: Advice) -> str:
        if advice.code is Code.SAVE_SCHEMA and not has_result:
            return ""
        if advice.code is not None:
            own = _OWN_ADVICE[advice.code]
            advice = Advice(own[:1].upper() + own[1:] if advice.template[0].isupper() else own)
        return advice.worded(name_box) if all(option in boxes for option in advice.options) else ""

    label = boxes.get(notice.about or "")
    # The command places an option's fault at its flag or its file. Here the label says where it is.
    place = "" if notice.about in OPTIONS or notice.place == label else notice.place
    text = "".join(worded(part) if isinstance(part, Advice) else part for part in notice.parts)
    return ": ".join(filter(None, (label, place, text)))
