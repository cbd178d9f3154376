"""A pydantic model as a JSON Schema."""

from typing import Any, get_args

from ..base.errors import InputError
from ..base.located import ABOUT_THE_CASE
from ..base.values import field_names
from .aliases import PREDICTION_KEYS
from .envelopes import SCORES

# Renaming one of these would take apart the record or the envelope around a value.
_OUR_KEYS = {*PREDICTION_KEYS, *ABOUT_THE_CASE, *SCORES, "fields", "gold", "value", "source"}


def pydantic_schema(model: Any) -> dict[str, Any]:
    """A pydantic model's JSON Schema."""
    from pydantic.json_schema import GenerateJsonSchema

    class TellingDecimals(GenerateJsonSchema):
        """Gives a `Decimal` a pattern, since some versions write it exactly as they write `float | str`."""

        def decimal_schema(self, schema: Any) -> Any:
            written = super().decimal_schema(schema)
            for branch in written.get("anyOf", [])[1:]:
                branch.setdefault("pattern", r"^[-+.\deE]+$")
            return written

    try:
        return model.model_json_schema(schema_generator=TellingDecimals)
    except Exception as error:  # Whatever the model's own hooks raise.
        reason = str(error).partition("\n")[0]
        raise InputError(f"the model has no JSON Schema ({reason}). Give that field a plain type.") from None


def other_names(model: Any) -> dict[str, str]:
    """The schema's name for each other name of a field, at any depth. One that could mean two fields is left out."""
    meanings: dict[str, set[str]] = {}
    waiting, seen = [model], set()
    while waiting:
        waiting += get_args(kind := waiting.pop())
        if isinstance(kind, type) and hasattr(kind, "model_fields") and kind not in seen:
            seen.add(kind)
            waiting += [field.annotation for field in kind.model_fields.values()]
            for names in field_names(kind).values():
                for name in names:
                    meanings.setdefault(name, set()).add(names[0])
    single = {name: meant.pop() for name, meant in meanings.items() if len(meant) == 1 and name not in _OUR_KEYS}
    return {name: meant for name, meant in single.items() if name != meant}
