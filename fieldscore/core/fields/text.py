"""Free text, and text from a closed set of choices."""

import json
import math
import re
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, ClassVar

from ..base.errors import Advice
from ..base.options import BLANKS, Options
from ..base.values import cell_text, fold, to_json_type
from ..base.wording import listed, show
from ..matching.matcher import KeyMatcher, Matcher
from ..matching.normalising import strict_tokens
from ..matching.options import OF_SPELLING, OF_TEXT
from ..matching.overlap import OverlappingWords
from ..matching.rewriting import Rewritten, SameText
from ..matching.rules import STRICT, Rules
from ..matching.text import SameChoice, SameWords, SameWordsInAnyCase
from ..matching.text_steps import text_matcher, text_steps
from ..matching.verdicts import EQUAL, EQUAL_NORMALISED, Verdict
from .field import SCALARS, Readings, Scalar, settled
from .mentions.searchable import Searchable, Span

_TUNING = (*OF_TEXT, "compare")
_ISO_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_LOST_DIGITS = re.compile(r"\d[.,]\d+[eE]\+(?!0|10)\d\d")  # Excel shortens numbers of twelve digits or more.


class TextField(Scalar):
    type = "text"
    other_names = ("string", "str")
    json_names = ("string",)
    option_names: ClassVar[tuple[str, ...]] = ("choices", *OF_TEXT)
    expected = "a string"
    plain_type = str
    is_free_text = may_hold_commas = takes_cells_as_shown = True

    @classmethod
    def declared(cls, path: str, description: str, options: Mapping[str, Any]) -> Scalar:
        return (ChoiceField if "choices" in options else cls)(path, description, options)

    @classmethod
    def implied_options(cls, node: Mapping[str, Any]) -> dict[str, Any]:
        return {"choices": node["enum"]} if node.get("enum") else {}

    def read(self, value: Any) -> str | None:
        return value if isinstance(value, str) else None

    def new_matcher(self, rules: Rules) -> Matcher:
        if not self._is_tuned(rules):
            return (SameWordsInAnyCase if rules.tokens is strict_tokens else SameWords)(rules.tokens)
        readers = {kind: partial(self._read_as, SCALARS[kind]("")) for kind in self.options.get("read_as", ())}
        return text_matcher(self.path, self.options, SameWords(rules.tokens), rules, readers)

    def _is_tuned(self, rules: Rules) -> bool:
        return bool(self.options) and not rules.ignores_matching and not self.options.keys().isdisjoint(_TUNING)

    def _read_as(self, kind: Scalar, text: str) -> Any:
        return settled(kind.parse(text, self._run), kind.assumed_convention(self._run))

    def item_matcher(self, rules: Rules) -> Matcher:
        overlaps = rules.overlap_tokens and self.is_free_text and not self._is_tuned(rules)
        return OverlappingWords(rules) if overlaps else self.matcher(rules)

    def parse(self, text: str, options: Options) -> Readings:
        return {} if self.read(text) is None else {"": text}

    def text_of(self, value: Any) -> Any:
        return value if isinstance(value, float) and not math.isfinite(value) else cell_text(value)

    def remark(self, text: str, *, is_gold: bool) -> Advice | None:
        if self.is_free_text and is_gold and (fold(text) in BLANKS or text in ("-", "?")):
            return Advice(
                "has {}, which was read as text. If it is not, give it to {null_words} or {not_labelled}.", show(text)
            )
        return None

    def doubt_about(self, column: Mapping[str, Readings], options: Options) -> str | None:
        if self.is_free_text and (text := next(filter(_LOST_DIGITS.fullmatch, column), None)):
            return (
                f"has {text}, a code whose last digits a spreadsheet dropped. Format the column as text, and retype it."
            )
        return None

    def spans_of_read(self, value: str, document: Searchable) -> list[Span]:
        """Where the text occurs. An ISO date is also sought as a date, since documents seldom write it that way."""
        spans = document.spelt(value)
        return spans if spans or not _ISO_DATE.fullmatch(value) else SCALARS["date"]("").spans(value, document) or []

    def value_schema(self) -> dict[str, Any]:
        return {"type": "string"}


class ChoiceField(TextField):
    """Text with the option `choices`. An answer is read as the one choice that it is spelt like."""

    option_names = ("choices", *OF_SPELLING)
    is_free_text = has_place = may_hold_commas = False

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        super().__init__(path, description, options)
        given = to_json_type(self.options["choices"])
        choices = [to_json_type(choice) for choice in given] if isinstance(given, list) else []
        if not choices or not all(isinstance(choice, str) for choice in choices):
            raise self.error(f"has the choices {show(given)}. Give a list of strings.")
        self.choices = dict.fromkeys(choices)
        self.options["choices"] = list(self.choices)
        self.expected = f"one of {listed(self.choices)}"
        self._spellings: dict[Any, dict[tuple[str, ...], str | None]] = {}

    def read(self, value: Any) -> str | None:
        if not isinstance(value, str):
            return None
        return value if value in self.choices else self._spelt_like(value, strict_tokens)

    def read_answer(self, answer: Any, rules: Rules) -> str | None:
        choice = self.read(answer)
        if choice is not None or not isinstance(answer, str):
            return choice
        if self._is_tuned(rules) and (choice := self._by_options.get(self._rewritten.key(answer))):
            return choice
        return self._spelt_like(answer, rules.tokens)

    @cached_property
    def _rewritten(self) -> Rewritten:
        words = SameWords(STRICT.tokens)
        return Rewritten(words, text_steps(self.path, self.options, words, {}))

    @cached_property
    def _by_options(self) -> dict[Any, str | None]:
        """The choice that each rewritten text means, or None where it could be two."""
        found: dict[Any, str | None] = {}
        for choice in self.choices:
            known = found.setdefault(key := self._rewritten.key(choice), choice)
            found[key] = known if known and self.new_matcher(STRICT).same(known, choice) else None
        return found

    def _spelt_like(self, text: str, tokens: Any) -> str | None:
        """The choice that normalises as `text` does, if there is just one."""
        if tokens not in self._spellings:
            spellings: dict[tuple[str, ...], str | None] = {(): None}
            for choice in self.choices:
                spelling = tuple(tokens(choice))
                spellings[spelling] = None if spelling in spellings else choice
            self._spellings[tokens] = spellings
        return self._spellings[tokens].get(tuple(tokens(text)))

    def new_matcher(self, rules: Rules) -> Matcher:
        """A matcher under which two choices match only if `aliases` joins them."""
        usual: KeyMatcher = SameChoice(rules.tokens)
        if not (self._is_tuned(rules) and "aliases" in self.options):
            return usual
        return Rewritten(usual, text_steps(self.path, {"aliases": self.options["aliases"]}, SameText(), {}))

    def judge(self, gold: str, answer: Any, rules: Rules) -> Verdict:
        verdict = super().judge(gold, answer, rules)
        if verdict is not EQUAL or answer == gold:
            return verdict
        is_by_options = self._is_tuned(rules) and self.read(answer) is None and self._rewritten.same(gold, answer)
        return self._rewritten.judge(gold, answer) if is_by_options else EQUAL_NORMALISED

    def means_null(self, answer: Any, options: Options) -> bool:
        """Whether the answer is a word for null. A word that is one of the choices is not."""
        return super().means_null(answer, options) and self.read(answer) is None

    @property
    def asked_as(self) -> str:
        return f"one of {json.dumps(list(self.choices), ensure_ascii=False)}"

    def value_schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.choices)}

    def definition(self) -> Any:
        others = sorted(each for each in self.scoring_options().items() if each[0] != "choices")
        return self.path, self.type, sorted(self.choices), *others
