"""A single value of any of several types, as JSON Schema's `"type": ["string", "number"]` allows."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.options import Options
from ..base.values import cell_text
from ..base.wording import show
from ..matching.matcher import KeyMatcher, Matcher
from ..matching.options import OF_ANY_FIELD, checked
from ..matching.rules import Rules
from ..matching.verdicts import DIFFERENT, EQUAL_NORMALISED, Verdict
from .field import KEYWORD, SCALARS, Readings, Scalar, Use
from .mentions.searchable import Searchable, Span
from .number import DECIMAL


class UnionField(Scalar):
    """A value of the first of `types` that reads it, with text last. Each type takes the options that it knows."""

    type = "union"
    is_of_one_type = False

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        given = dict(options or {})
        types = given.pop("types", None)
        known = [name for name in SCALARS if name != self.type]
        own = {
            name: given.pop(name) for name in (*OF_ANY_FIELD, "compare", "null_words", "null_values") if name in given
        }
        if "compare" in own and "threshold" in given:
            own["threshold"] = given.pop("threshold")
        super().__init__(path, description, own)
        if not isinstance(types, list) or len(types) < 2 or not all(each in known for each in types):
            raise self.error(f"is a union with the types {show(types)}. Give two or more of {', '.join(known)}.")
        kinds = [SCALARS[name] for name in sorted(set(types), key=lambda name: (name == "text", name))]
        if unknown := [name for name in given if not any(_is_for(kind, name) for kind in kinds)]:
            raise self.error(f"has the option {show(unknown[0])}, which none of its types takes. Remove it.")
        self.members = [
            kind.declared(path, "", {name: value for name, value in given.items() if _is_for(kind, name)})
            for kind in kinds
        ]
        self.options = {"types": [kind.type for kind in kinds]} | checked(given, path) | self.options
        self.amounts = next((each for each in self.members if each.options.get("format") == DECIMAL), None)
        self.has_place = any(member.has_place for member in self.members)
        self.expected = " or ".join(member.expected_as_text for member in self.members)

    def known_options(self) -> tuple[str, ...]:
        members = getattr(self, "members", ())
        return *super().known_options(), *(name for member in members for name in member.option_names)

    def follow(self, options: Options) -> None:
        super().follow(options)
        for member in self.members:
            member.follow(options)

    def as_amount(self, answer: Any) -> Any:
        """The answer to compare with a gold number: 12.5 for "$12.50", with `coerce`, if the union takes decimals."""
        amount = self.amounts.coerce(answer, self._run) if self.amounts and self._run.coerce else None
        return amount if type(amount) in (int, float) else answer

    def read(self, value: Any) -> Any:
        return next((read for member in self.members if (read := member.read(value)) is not None), None)

    def member_of(self, value: Any) -> Scalar:
        return next(member for member in self.members if member.read(value) is not None)

    def spans(self, value: Any, document: Searchable) -> list[Span] | None:
        if self.read(value) is None:
            return super().spans(value, document)
        member = self.member_of(value)
        return member.spans(value, document) if member.has_place else None

    def new_matcher(self, rules: Rules) -> Matcher:
        return _ByMember(self, rules)

    def parse(self, text: str, options: Options) -> Readings:
        """A text's readings. If text is one of the types, 0042 stays text, unless the union takes decimals."""
        members = self.members if self.amounts else reversed(self.members)
        return next(filter(None, (member.parse(text, options) for member in members)), {})

    @property
    def asked_as(self) -> str:
        return " or ".join(member.asked_as for member in self.members)

    def schema_for(self, use: Use) -> dict[str, Any]:
        # Saved with the number before the string, it would be read back as pydantic's Decimal.
        members = self.members[::-1] if use is Use.SAVING else self.members
        schema: dict[str, Any] = {"anyOf": [member.schema_for(use) for member in members]}
        shared = {"types", *(name for member in self.members for name in member.options)}
        own = {name: value for name, value in self.options.items() if name not in shared}
        return schema | {KEYWORD: own} if own and use is Use.SAVING else schema


def _is_for(kind: type[Scalar], option: str) -> bool:
    return ("similarity" if option == "threshold" else option) in kind.option_names


class _ByMember(Matcher):
    """Compares values by their type's matcher. Those of two types match only if written alike, as 42 and "42"."""

    def __init__(self, field: UnionField, rules: Rules) -> None:
        self.field, self.rules = field, rules

    def key(self, value: Any) -> Hashable:
        return type(value).__name__, value

    def table(self, golds: Sequence[Any], answers: Sequence[Any]) -> NDArray[np.bool_]:
        matches = KeyMatcher().table(*(list(map(cell_text, side)) for side in (golds, answers)))
        for member in self.field.members:
            read = list(map(self.field.as_amount, answers)) if member is self.field.amounts else answers
            rows, columns = (
                [at for at, each in enumerate(side) if self.field.member_of(each) is member] for side in (golds, read)
            )
            if rows and columns:
                own = [golds[at] for at in rows], [read[at] for at in columns]
                matches[np.ix_(rows, columns)] = member.matcher(self.rules).table(*own)
        return matches

    def judge(self, gold: Any, answer: Any) -> Verdict:
        if (member := self.field.member_of(gold)) is self.field.amounts:
            answer = self.field.as_amount(answer)
        if member is self.field.member_of(answer):
            return member.matcher(self.rules).judge(gold, answer)
        return EQUAL_NORMALISED if cell_text(gold) == cell_text(answer) else DIFFERENT
