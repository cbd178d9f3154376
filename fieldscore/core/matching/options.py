"""The names of the matching options, and the checks of their values."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..base.errors import InputError
from ..base.rates import read_rate
from ..base.values import to_json_type
from ..base.wording import show, suggest
from .numbers import Number, as_number
from .patterns import substitution
from .rewriting import IGNORABLE
from .similarity import GRADED

OF_ANY_FIELD = ("weight", "from", "ordered")
OF_VALUES = ("compare", "threshold", "null_words", "null_values")
OF_SPELLING = ("ignore", "strip", "replace", "aliases")
OF_TEXT = (*OF_SPELLING, "read_as", "similarity")
MATCHING_OPTIONS = frozenset((*OF_ANY_FIELD, *OF_VALUES, *OF_TEXT))
PRECISION = ("decimals", "rel_tol", "abs_tol")  # Apart from the others, because `published` rules keep these.
SIMILARITIES = ("equal", "exact", *GRADED)
READABLE = ("date", "time", "number", "boolean")
_MOST_REPLACEMENTS = 100


def _need(is_met: bool, remedy: str) -> None:
    if not is_met:
        raise InputError(remedy)


def _texts(given: Any) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    is_list = isinstance(texts, list | tuple) and all(isinstance(each, str) for each in texts)
    _need(is_list, "Give a list of strings, with any numbers in quotes.")
    return list(texts)


def _values(given: Any) -> list[Any]:
    values = [to_json_type(each) for each in (given if isinstance(given, list | tuple) else [given])]
    _need(
        all(isinstance(each, str | bool) or as_number(each) is not None for each in values), "Give a list, as in [0]."
    )
    return [each if isinstance(each, str | bool) else as_number(each) for each in values]


def _some_of(known: Any) -> Callable[[Any], list[str]]:
    def check(given: Any) -> list[str]:
        for name in (names := _texts(given)):
            _need(name in known, suggest(name, known))
        return [name for name in known if name in names]

    return check


def _number(is_allowed: Callable[[Number], bool], remedy: str, *, as_float: bool = False) -> Callable[[Any], Any]:
    def check(given: Any) -> Any:
        _need((number := as_number(to_json_type(given))) is not None and is_allowed(number), remedy)
        return float(given) if as_float else number

    return check


def _as_it_is(is_fit: Callable[[Any], bool], remedy: str) -> Callable[[Any], Any]:
    def check(given: Any) -> Any:
        _need(is_fit(given), remedy)
        return given

    return check


def _strip(given: Any) -> str:
    _need(isinstance(given, str), "Give one regular expression, with | between its alternatives.")
    substitution(given, "")
    return given


def _replace(given: Any) -> list[list[str]]:
    """The replacements as a list of pairs, since their order matters and some stores sort an object's keys."""
    remedy = f"Map up to {_MOST_REPLACEMENTS} regular expressions to their replacements, each a string."
    pairs = list(given.items()) if isinstance(given, Mapping) else given
    _need(isinstance(pairs, list | tuple) and len(pairs) <= _MOST_REPLACEMENTS, remedy)
    for pair in pairs:
        _need(isinstance(pair, list | tuple) and list(map(type, pair)) == [str, str], remedy)
        substitution(*pair)
    return list(map(list, pairs))


def _aliases(given: Any) -> list[list[str]]:
    if isinstance(given, Mapping):
        given = [[name, *_texts(others)] for name, others in given.items()]
    is_grouped = isinstance(given, list | tuple) and all(isinstance(each, list | tuple) and each for each in given)
    _need(is_grouped, 'Map each value to its other spellings, as in {"NY": ["New York"]}.')
    return sorted(map(_texts, given))


_fraction = _number(lambda n: 0 <= n < 1, "Give a fraction from 0 to below 1.")
_CHECKS: dict[str, Callable[[Any], Any]] = {
    "weight": _number(lambda n: 0 <= n <= 1e6, "Give a number from 0 to 1,000,000.", as_float=True),
    "threshold": _number(lambda n: 1e-6 <= n <= 1, "Give a number above 0, and at most 1.", as_float=True),
    "from": _as_it_is(
        lambda given: isinstance(given, str) and bool(given), "Give the prediction's key or path, as a string."
    ),
    "ordered": _as_it_is(lambda given: isinstance(given, bool), "Give true or false."),
    "compare": _as_it_is(callable, "Give a Python function of the gold and the answer."),
    "similarity": _as_it_is(lambda given: given in SIMILARITIES, f"Use one of {', '.join(SIMILARITIES)}."),
    "null_words": _texts,
    "null_values": _values,
    "ignore": _some_of(IGNORABLE),
    "read_as": _some_of(READABLE),
    "strip": _strip,
    "replace": _replace,
    "aliases": _aliases,
    "decimals": _number(lambda n: n in range(-20, 21), "Give a whole number from -20 to 20."),
    "rel_tol": lambda given: _fraction(read_rate(to_json_type(given))),
    "abs_tol": _number(lambda n: 0 <= n < 1e300, "Give a number of 0 or more."),
}


def checked(options: Mapping[str, Any], subject: str, names: Collection[str] = MATCHING_OPTIONS) -> dict[str, Any]:
    """The options, with those in `names` checked and put in their standard form."""
    found = dict(options)
    for name in sorted(options.keys() & names):
        try:
            found[name] = _CHECKS[name](options[name])
        except InputError as error:
            remedy = str(error)
            raise InputError(f"{subject} has {name} {show(options[name])}. {remedy[0].upper()}{remedy[1:]}") from None
    return found


def threshold_problem(options: Mapping[str, Any]) -> str | None:
    similarity = options.get("similarity")
    if "compare" in options:
        return "has both compare and a similarity. Keep one." if similarity else None
    if "threshold" in options:
        return None if similarity in GRADED else f"has a threshold. Add a similarity: one of {', '.join(GRADED)}."
    is_lacking = similarity in GRADED and similarity != "anls"
    return f"has the similarity {similarity}. Add a threshold, such as 0.8." if is_lacking else None
