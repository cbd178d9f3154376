"""Where each value of a reply's object occurs in its text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from fieldscore.core.base.json_text import parse_json
from fieldscore.core.replies.reply_json import find_object

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_LEXEME = re.compile(rf'{_STRING}|[{{}}\[\]:,]|[^\s{{}}\[\]:,"]++', re.DOTALL)
_FIRST_KEY = re.compile(rf"\{{(?=\s*+({_STRING}))", re.DOTALL)


@dataclass(slots=True)
class Span:
    start: int
    end: int
    members: dict[str | int, "Span"] = field(default_factory=dict)  # By key, or by position in a list.


def locate(text: str, answer: dict[str, Any]) -> Span | None:
    """The last place where the text spells `answer`, which was read from it."""
    first_key, spelt = next(iter(answer), None), json.dumps(answer)
    for opening in reversed(list(_FIRST_KEY.finditer(text))):
        if parse_json(opening[1]) != first_key:
            continue
        lexemes = _LEXEME.finditer(text, opening.start())
        try:
            span = _span(next(lexemes), lexemes)
        except (StopIteration, RecursionError):
            continue
        if json.dumps(find_object(text[span.start : span.end]), default=str) == spelt:
            return span
    return None


def _span(first: re.Match[str], rest: Iterator[re.Match[str]]) -> Span:
    span = Span(first.start(), first.end())
    if first[0] not in ("{", "["):
        return span
    while (lexeme := next(rest))[0] not in ("}", "]"):
        if lexeme[0] == ",":
            continue
        if first[0] == "[":
            span.members[len(span.members)] = _span(lexeme, rest)
        else:
            next(rest)  # The colon.
            span.members[str(parse_json(lexeme[0]))] = _span(next(rest), rest)
    span.end = lexeme.end()
    return span
