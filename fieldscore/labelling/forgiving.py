"""Options that would settle many disputes at once, because the answers differ only in form."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from fieldscore.core.base.options import Options
from fieldscore.core.fields.field import Field
from fieldscore.core.matching.matching_file import read_matching
from fieldscore.core.matching.rules import Rules
from fieldscore.labelling.lineup import Unit
from fieldscore.labelling.question import Kind
from fieldscore.labelling.values import distinct, is_same
from fieldscore.readers.labels.gold import DISPUTED

COERCE, SPACES = "coerce", "spaces"
_FEWEST, _LEAST_SHARE, _EXAMPLES = 5, 0.05, 3  # Of the disputes.


class Offer(NamedTuple):
    """An option to put to the person once."""

    name: str
    disputes: int  # That it would settle.
    differ_in: str
    option: str
    examples: list[list[Any]]


def _coerced(field: Field, value: Any, options: Options) -> Any:
    return field.coerce(value, options)


def _without_spaces(field: Field, value: Any, options: Options) -> Any:
    if isinstance(value, list):
        return [_without_spaces(field, each, options) for each in value]
    is_ignored = isinstance(value, str) and field.takes("ignore") and "ignore" not in field.options
    return "".join(value.split()) if is_ignored else value


_FORGIVING: dict[str, tuple[Callable[[Field, Any, Options], Any], str, str]] = {
    COERCE: (_coerced, "format, or a blank against null", "--coerce"),
    SPACES: (_without_spaces, "spacing", 'the matching option {"*": {"ignore": ["spaces"]}}'),
}


def offers(units: list[Unit], options: Options, rules_of: Callable[..., Rules]) -> Iterator[Offer]:
    disputes = [unit.topic for unit in units if unit.stratum == DISPUTED]
    values = [topic for topic in disputes if topic.kind is Kind.VALUE and not topic.field.record]
    for name, (tidy, differ_in, option) in _FORGIVING.items():
        settled = []
        for topic in () if name == COERCE and options.coerce else values:
            field, rules = topic.field, rules_of(topic.case)
            first, *others = (None if each is None else tidy(field, each, options) for each in topic.answers.values())
            if all(is_same(field, first, each, rules) for each in others):
                answers = distinct(field, topic.answers.values(), rules)
                settled += [sorted(answers, key=repr)] if len(answers) > 1 else []
        if len(settled) >= max(_FEWEST, _LEAST_SHARE * len(disputes)):
            yield Offer(name, len(settled), differ_in, option, settled[:_EXAMPLES])


def with_accepted(options: Options, decided: dict[str, bool]) -> Options:
    """The options, with those that the person has accepted."""
    if decided.get(SPACES):
        matching = read_matching(options.matching or {})
        every = matching.setdefault("*", {})
        ignored = [every["ignore"]] if isinstance(every.get("ignore"), str) else every.get("ignore", [])
        every["ignore"] = list(dict.fromkeys([*ignored, "spaces"]))
        options = replace(options, matching=matching)
    return replace(options, coerce=True) if decided.get(COERCE) else options
