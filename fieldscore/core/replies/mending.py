"""Reading broken JSON that has only one reading.

Libraries that repair JSON always return something: they close what was cut off and guess at the rest. This gives up.
"""

import re
from typing import Any

from ..base.json_text import parse_json
from ..base.limits import MAX_NESTING

_LONGEST = 2**20
_GAP = r"(?:\s++|(?://|\#)[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*+"
_SKIP = re.compile(_GAP)
_KEY = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|“[^”\n]{0,200}+”|[^\W\d][\w\\-]{0,200}+)\s*+:"""
_AFTER_MEMBER = re.compile(rf"""{_GAP}(?:,{_GAP}(?:\}}|{_KEY})|\}}|(?<=\s)(?=["'“]){_KEY})""")
_AFTER_ITEM = re.compile(rf"{_GAP}[,\]]")
_AFTER_KEY = re.compile(r"\s*+:")
_BARE_KEY = re.compile(r"[^\W\d](?:[\w-]|\\_)*+")
_ATOM = re.compile(r"[\w.+-]++")
_WORDS = {"null": None, "none": None, "undefined": None, "true": True, "false": False}
_CLOSING = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})++|\\x[0-9a-fA-F]{2}|\\U000[0-9a-fA-F]{5}|\\.", re.DOTALL)
_MOST_INNER_QUOTES = 100


def mend(text: str, start: int) -> tuple[Any, int] | None:
    """The value that starts there, and where it ends.

    >>> mend("{total: 5, 'paid': True, /* none */ 'note': None}", 0)[0]
    {'total': 5, 'paid': True, 'note': None}
    >>> mend('{"total": 1,200}', 0) is None
    True
    """
    parser = _Parser(text[start : start + _LONGEST])
    try:
        return parser.value(_AFTER_ITEM, 0), start + parser.at
    except ValueError:
        return None


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def value(self, follower: re.Pattern[str], depth: int) -> Any:
        if depth > MAX_NESTING:
            raise ValueError
        if self._takes("{"):
            return self._members(depth + 1)
        if self._takes("["):
            return self._items(depth + 1)
        if self._next() in _CLOSING:
            return self._string(follower)
        if (atom := self._match(_ATOM).lower()) in _WORDS:
            return _WORDS[atom]
        if not atom[-1].isdigit() or (number := parse_json(atom)) is None:
            raise ValueError
        return number

    def _members(self, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        while not self._takes("}"):
            key = self._string(_AFTER_KEY) if self._next() in _CLOSING else self._match(_BARE_KEY).replace("\\", "")
            if key in members or not self._takes(":"):
                raise ValueError
            members[key] = self.value(_AFTER_MEMBER, depth)
            if not self._takes(",") and self._next() not in (*_CLOSING, "}"):
                raise ValueError
        return members

    def _items(self, depth: int) -> list[Any]:
        items = []
        while not self._takes("]"):
            items.append(self.value(_AFTER_ITEM, depth))
            if not self._takes(",") and self._next() not in ("]", "{"):
                raise ValueError
        return items

    def _string(self, follower: re.Pattern[str]) -> str:
        """Read a string. It ends at the first quote that `follower` matches after."""
        closing, start = _CLOSING[self._next()], self.at + 1
        inner: list[int] = []
        for mark in re.compile(rf"\\.|{closing}", re.DOTALL).finditer(self.text, start):
            if mark[0] != closing:
                continue
            if follower.match(self.text, mark.end()):
                if inner and (follower is _AFTER_KEY or not self._are_part_of_the_text(inner)):
                    break
                self.at, spelt = mark.end(), self.text[start : mark.start()]
                return _unescaped(spelt)
            inner.append(mark.start())
            if len(inner) > _MOST_INNER_QUOTES or _AFTER_KEY.match(self.text, mark.end()):
                break
        raise ValueError

    def _are_part_of_the_text(self, quotes: list[int]) -> bool:
        """Whether each is an apostrophe, a mark for inches, or one of a pair around some words."""
        is_open = False
        for at in quotes:
            before, quote, after = self.text[at - 1], self.text[at], self.text[at + 1]
            if quote in "'’" and before.isalpha() and after.isalpha():
                continue
            if is_open:
                is_open = False
            elif before.isdigit() and after != ",":
                continue
            elif after.isspace() or after in ",;+:" or (before.isascii() and before.isalpha()):
                return False
            else:
                is_open = True
        return not is_open

    def _next(self) -> str:
        self._match(_SKIP)
        return self.text[self.at : self.at + 1]

    def _takes(self, mark: str) -> bool:
        found = self._next() == mark
        self.at += found
        return found

    def _match(self, pattern: re.Pattern[str]) -> str:
        if not (found := pattern.match(self.text, self.at)):
            raise ValueError
        self.at = found.end()
        return found[0]


def _unescaped(spelt: str) -> str:
    escapes = {escape: _meaning(escape) for escape in _ESCAPE.findall(spelt)}
    # Beside a backslash that stands for itself, as in C:\Users\new, "\n" may or may not be a line break.
    if any(escape == meaning for escape, meaning in escapes.items()) and any(each[1] in "bfnrt\\" for each in escapes):
        raise ValueError
    return _ESCAPE.sub(lambda escape: escapes[escape[0]], spelt)


def _meaning(escape: str) -> str:
    if escape[1] in "xU" and len(escape) > 2:
        return chr(int(escape[2:], 16))
    return parse_json(f'"{escape}"') or (escape[1] if escape[1] in "_*'`#$&%[]()<>-.!+~|" else escape)
