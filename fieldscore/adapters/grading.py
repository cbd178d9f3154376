"""One reply as one number that is safe to optimise, and its mistakes in words."""

from dataclasses import dataclass
from typing import Any

from fieldscore.core import scoring
from fieldscore.core.answers.predictions import PredictionRecord
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.located import as_object
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import show
from fieldscore.core.inputs.case_schemas import SchemasById
from fieldscore.core.results.result import Result
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.schemas import load_schemas

_MISTAKES_TOLD = 20


@dataclass(frozen=True)
class Grade:
    result: Result

    @property
    def value(self) -> float:
        """F1 over values, so a null earns nothing. If neither side has a value, it is 1, or 0 for a failed case."""
        value = self.result["f1"]
        if value is None and (value := self.result["exact"]) is None:
            raise InputError("this gold has no field to score. Label one, or leave the case out.")
        return float(value)

    @property
    def feedback(self) -> str:
        mistakes = self.result.mistakes()
        if not mistakes:
            return "Every field is right."
        if mistakes[0]["outcome"] == "failed":
            return f"No answer could be read, so {mistakes[0]['reason']}."
        lines = [f"Mistakes in {len(mistakes)} of {self.result['fields']} fields:"]
        lines += map(_in_words, mistakes[:_MISTAKES_TOLD])
        if len(mistakes) > _MISTAKES_TOLD:
            lines.append(f"- and {len(mistakes) - _MISTAKES_TOLD} more.")
        return "\n".join(lines)


def _in_words(row: dict[str, Any]) -> str:
    return f"- {row['address']}: answered {show(row['answer'])}, expected {show(row['gold'])} ({row['reason']})."


class Grader:
    """A schema and options, read once for many replies."""

    def __init__(self, schema: Any, options: dict[str, Any]) -> None:
        # The benchmark's rules accept half of a passage's words, which an optimiser would learn to use.
        options = options | {"rules": options.get("rules") or "strict"}
        self.options = with_matching_read(Options(**options))
        compiled = load_schemas(schema, encoding=self.options.encoding)
        if isinstance(compiled, SchemasById):
            raise InputError('A folder of schemas cannot be used here. Give one, or cases with their own "fields".')
        self.schema = compiled

    def __call__(self, reply: Any, gold: Any) -> Grade:
        if self.schema is None and not {"fields", "gold"} <= as_object(gold, "the gold").keys():
            raise InputError('there is no schema. Give one, or give as gold whole cases with "fields" and "gold".')
        # In our own wrapper, nothing that the model writes can pass for an id or for a fault in the user's input.
        return Grade(scoring.score([PredictionRecord(prediction=reply)], [gold], self.schema, self.options))
