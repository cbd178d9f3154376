"""The matcher that a text field's options call for."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..base.errors import InputError
from ..base.wording import show
from .matcher import KeyMatcher, Matcher
from .patterns import substitution
from .rewriting import IGNORABLE, Rewritten, SameText, Step, stages
from .rules import Rules
from .similarity import ANLS_THRESHOLD, GRADED, Similar

_GROWTH = 10_000  # Replacements that feed one another could otherwise fill the memory.
# Zero-padded digits are a code, and letters beside digits may be a unit or a name. Neither is just a number.
_NOT_AN_AMOUNT = re.compile(r"^0\d|[^\W\d]|%")


def _substituting(path: str, pairs: list[list[str]]) -> Callable[[str], str]:
    substitutions = [substitution(*pair) for pair in pairs]

    def step(text: str) -> str:
        longest = 2 * len(text) + _GROWTH
        try:
            for substitute in substitutions:
                if len(text := substitute(text)) > longest:
                    raise InputError("replace makes a value far longer. Check its patterns.")
        except InputError as error:
            raise InputError(error, at=f"field {show(path)}", about="matching") from None
        return text

    return step


def _aliasing(path: str, groups: list[list[str]], key: Callable[[str], Any]) -> Callable[[str], str]:
    meant: dict[Any, str] = {}
    for group in groups:
        for alias in group:
            if (first := meant.setdefault(key(alias), group[0])) != group[0]:
                raise InputError(
                    f"field {show(path)} has {show(alias)} as an alias of both {show(first)} and {show(group[0])}. "
                    "Keep one."
                )
    return lambda text: meant.get(key(text), text)


def _reading(readers: Mapping[str, Callable[[str], Any]], text: str) -> str:
    for kind, read in readers.items():
        if not (kind == "number" and _NOT_AN_AMOUNT.search(text)) and (value := read(text)) is not None:
            # As one word of letters and digits, which no later step can run into another value.
            return f"{kind}0{str(value).encode().hex()}"
    return text


def text_steps(
    path: str, options: Mapping[str, Any], equal: KeyMatcher, readers: Mapping[str, Callable[[str], Any]]
) -> list[Step]:
    steps: list[Step] = []
    if options.get("strip"):
        steps.append(("strip", _substituting(path, [[options["strip"], ""]])))
    if options.get("replace"):
        steps.append(("replace", _substituting(path, options["replace"])))
    if readers:
        steps.append(("read_as", partial(_reading, readers)))
    steps += [(f"ignore: {name}", IGNORABLE[name]) for name in options.get("ignore", ())]
    if options.get("aliases"):
        groups = [[stages(alias, steps)[-1] for alias in group] for group in options["aliases"]]
        steps.append(("aliases", _aliasing(path, groups, equal.key)))
    return steps


def text_matcher(
    path: str, options: Mapping[str, Any], usual: KeyMatcher, rules: Rules, readers: Mapping[str, Callable[[str], Any]]
) -> Matcher:
    similarity = options.get("similarity")
    inner = SameText() if similarity in ("exact", "anls") else usual
    if not (steps := text_steps(path, options, inner, readers)) and similarity not in GRADED:
        return inner
    word_steps = None
    if "spaces" in (ignored := options.get("ignore", ())):
        with_spaces = {**options, "ignore": [name for name in ignored if name != "spaces"]}
        word_steps = text_steps(path, with_spaces, inner, readers)
    equal = Rewritten(inner, steps, word_steps)
    if similarity not in GRADED:
        return equal
    return Similar(equal, similarity, options.get("threshold", ANLS_THRESHOLD), rules.tokens)
