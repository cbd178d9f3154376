"""What the model is told, and the JSON Schema that constrains its reply. Neither ever sees the gold."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import show
from fieldscore.core.fields.containers import RecordField, object_schema
from fieldscore.core.fields.field import Field, Use

DEFAULT_TEMPLATE = """\
Read the document and fill in these fields. Answer null for a field that the document does not give.

Fields:
{fields}

Document:
{state}

Reply with one JSON object that has every field."""

_STATE_CONFIDENCE = """

Write each field as {"value": ..., "confidence": ..., "p_null": ...}. "confidence" is the probability, from 0 to 1, \
that your answer is right, be it a value or null. "p_null" is the probability that the document lacks the field."""

_PLACEHOLDER = re.compile(r"\{(state|fields)\}")
_HASH = re.compile(r"[0-9a-f-]{20,}")


def check_template(template: object) -> None:
    if not isinstance(template, str):
        raise InputError(f"The template is {show(template)}. Give its text.")
    if "{state}" not in template:
        raise InputError("The template has no {state}, so the model would not see the document. Add it.")


def as_asked(root: RecordField) -> RecordField:
    """The fields as the model sees them: one that is named by a hash, as a question is, becomes `answer_3`.

    A hash tells the model nothing, costs some 25 tokens to write, and tempts a small model to copy it as the value.
    """
    names = [
        f"answer_{at}" if field.description and _HASH.fullmatch(name) else name
        for at, (name, field) in enumerate(root.fields.items(), 1)
    ]
    if names == list(root.fields) or len(set(names)) < len(names):
        return root
    return RecordField("", "", dict(zip(names, root.fields.values(), strict=True)))


def write_prompt(template: str, root: RecordField, state: str, *, stated: bool) -> str:
    """Fill in the template's two placeholders in one pass, so that all other braces stay as they are."""
    parts = {"state": state, "fields": "\n".join(_describe(root))}
    prompt = _PLACEHOLDER.sub(lambda found: parts[found[1]], template) + (_STATE_CONFIDENCE if stated else "")
    return prompt.encode("utf-8", "replace").decode()  # Half of a surrogate pair cannot be sent.


def write_parts(
    template: str, root: RecordField, images: list[dict[str, Any]], *, stated: bool
) -> list[dict[str, Any]]:
    """A prompt with images where the template first has {state}."""
    before, _, after = template.partition("{state}")
    first, last = write_prompt(before, root, "", stated=False), write_prompt(after, root, "", stated=stated)
    parts: list[dict[str, Any]] = [{"type": "text", "text": first}, *images, {"type": "text", "text": last}]
    return [part for part in parts if "text" not in part or part["text"].strip()]  # Some servers refuse a blank one.


def image_part(jpeg: bytes) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}


def _describe(record: RecordField, indent: str = "") -> Iterator[str]:
    for name, field in record.fields.items():
        line = f"{indent}- {json.dumps(name, ensure_ascii=False)} ({field.asked_as})"
        yield f"{line}: {field.description}" if field.description else line
        if field.record:
            yield from _describe(field.record, f"{indent}  ")


def reply_schema(root: RecordField, *, stated: bool) -> dict[str, Any]:
    """The reply's JSON Schema. Every field is required and nullable, and with `stated` has its probabilities."""
    if not stated:
        return root.schema_for(Use.DECODING)
    return object_schema({name: _with_probabilities(field) for name, field in root.fields.items()})


def simpler_forms(schema: dict[str, Any]) -> Iterator[tuple[dict[str, Any], bool]]:
    """The forms to try if a reply's schema is refused, each with whether it allows more replies.

    Every form allows null for every field, or the model would be made to invent values.
    """
    # Anthropic refuses an enum beside a list of types, and the enum says as much alone.
    yield _rewritten(schema, lambda node: {"type"} if "enum" in node else set()), False
    # These are what make a schema too complex for Gemini.
    yield _rewritten(schema, lambda node: {"enum", "format", "pattern"}), True


def _rewritten(node: dict[str, Any], unwanted: Callable[[dict[str, Any]], set[str]]) -> dict[str, Any]:
    kept = {keyword: value for keyword, value in node.items() if keyword not in unwanted(node)}
    if "properties" in kept:
        kept["properties"] = {name: _rewritten(member, unwanted) for name, member in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = _rewritten(kept["items"], unwanted)
    if "anyOf" in kept:
        kept["anyOf"] = [_rewritten(member, unwanted) for member in kept["anyOf"]]
    return kept


def _with_probabilities(field: Field) -> dict[str, Any]:
    if field.own_record:
        return reply_schema(field.own_record, stated=True)
    number = {"type": "number"}
    return object_schema({"value": field.json_schema(Use.DECODING), "confidence": number, "p_null": number})
