"""Where broken JSON has to change. A parser only says where it gave up, which may be many lines later.

This is local error repair, after Burke and Fisher (1987): try small edits, and blame one that makes the text parse.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from .errors import Code, InputError
from .wording import clip

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}\[\],:]|[^\s"{}\[\],:]++')
_GOES_ON = re.compile(r'\s*+[,}\]"]')  # After a whole value, this shows that it was closed too soon.
_CLOSERS = {"{": "}", "[": "]"}
_LONGEST, _MOST_EDITS = 2**20, 40  # Each edit parses the text again.
_QUOTE = "a quote is missing"

Edit = tuple[int, str, str]  # An offset, what to insert there or "" to delete a character, and the slip's name.


@dataclass(frozen=True)
class Slip:
    problem: str
    offset: int
    line: int
    column: int
    excerpt: str

    @classmethod
    def at(cls, text: str, offset: int, problem: str) -> "Slip":
        before = text[text.rfind("\n", 0, offset) + 1 : offset]
        near = clip((before[-40:] + text[offset : offset + 60].partition("\n")[0]).strip(), 100)
        return cls(problem, offset, text.count("\n", 0, offset) + 1, len(before) + 1, near)

    def error(self, name: str) -> InputError:
        problem = f"broken JSON ({self.problem}). Correct line {self.line}, column {self.column}: {self.excerpt}"
        return InputError(problem, at=f"{name}:{self.line}", code=Code.BROKEN_SYNTAX)


def find_slip(text: str, start: int = 0, *, strict: bool = True) -> Slip | None:
    """The first slip in the value that starts there. Prose may follow it. Unless `strict`, strings may span lines.

    >>> find_slip('{"a": "x, "b": 1}')
    Slip(problem='a quote is missing', offset=8, line=1, column=9, excerpt='{"a": "x, "b": 1}')
    """
    if (stop := _stop(text, start, strict)) is None:
        return None
    at, problem = stop
    if len(text) - start <= _LONGEST and (tokens := list(_TOKEN.finditer(text, start, at))):
        for offset, new, name in islice(_edits(text, tokens, at), _MOST_EDITS):
            if _stop(text[:offset] + new + text[offset + (not new) :], start, strict) is None:
                return Slip.at(text, offset, name)
        if not strict and (slip := find_slip(text, start)) and slip.problem == _QUOTE:
            return slip
        # There are several slips, or the text was cut short.
        if not text[at:].strip():
            at, problem = tokens[-1].end(), "a bracket is never closed"
        elif "','" in problem and text[at] in '"{[' and text[at - 1].isspace():
            at, problem = tokens[-1].end(), "a comma is missing"
    return Slip.at(text, at, problem)


def slip_of(error: json.JSONDecodeError) -> Slip:
    """The slip behind the error, in a text that must be nothing but JSON."""
    text = error.doc.rstrip()
    if text.startswith(("```", "~~~"), error.pos):
        return Slip.at(text, error.pos, "the code fence must go")
    return find_slip(text, len(text) - len(text.lstrip())) or Slip.at(text, error.pos, error.msg.lower())


def _stop(text: str, start: int, strict: bool) -> tuple[int, str] | None:
    """Where the parser gives up, and why. None too if the text is past a limit, which its reader reports."""
    try:
        end = json.JSONDecoder(strict=strict).raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        # Python 3.13 stops at a trailing comma, and earlier versions after it.
        at = error.pos + ("trailing comma" in error.msg)
        return at, error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    except (ValueError, RecursionError):
        return None
    return (end, "the JSON goes on after its last bracket") if _GOES_ON.match(text, end) else None


def _edits(text: str, tokens: list[re.Match[str]], at: int) -> Iterator[Edit]:
    """The edits to try, likeliest first. `tokens` are those before the place where the parser gave up."""
    last, after = tokens[-1], _TOKEN.search(text, at)
    by_indent, opened = _against_indents(text, tokens)
    yield from by_indent[:6]
    if last[0] == ",":
        yield last.start(), "", "the last comma must go" if after and after[0] in "}]" else "a stray comma"
    yield last.end(), ",", "a comma is missing"
    yield last.end(), ":", "a colon is missing"
    for token in filter(None, (after, *reversed(tokens[-3:]))):
        if token[0].startswith('"'):  # It may have run on over the punctuation after it.
            inside = [found.start() for found in re.finditer(r"[,:}\]]|\s*\Z", token[0])]
            yield from ((token.start() + each, '"', _QUOTE) for each in reversed(inside[:1] + inside[1:][-4:]))
    yield from ((token.start(), '"', _QUOTE) for token in (after, last) if token)
    yield from ((token.end(), "{", "a { is missing") for token in tokens[-2:-1])
    if opened:
        closer = _CLOSERS[tokens[opened[-1]][0]]
        # An object that lacks its end takes in the later keys, and nothing shows which of them are its own.
        is_sure = closer == "]" or bool(after and after[0] in ":{,")
        name = f"a {closer} is missing" + ("" if is_sure else ", here or earlier")
        commas = [token.start() for token in tokens[-2:] if token[0] == ","]
        yield from ((offset, closer, name) for offset in (*commas, last.end()))
    if colon := _last_colon(tokens):
        yield colon.end(), "[", "a [ is missing"
    yield from ((each.start(), "", f"a stray {each[0]}") for each in (last, after) if each and each[0] in "{}[]")


def _against_indents(text: str, tokens: list[re.Match[str]]) -> tuple[list[Edit], list[int]]:
    """Edits where the brackets disagree with the indents, and the positions of the brackets that are left open."""
    opened: list[int] = []
    edits: list[Edit] = []
    indents: list[int] = []  # Of each token's line.
    starts_line: list[bool] = []
    for at, token in enumerate(tokens):
        gap = text[tokens[at - 1].end() if at else 0 : token.start()]
        starts_line.append("\n" in gap)
        indents.append(len(gap.rpartition("\n")[2]) if starts_line[at] or not at else indents[-1])
        is_closer = token[0] in "}]"
        if starts_line[at] and opened[1:] and indents[at] + is_closer <= indents[opened[-1]]:
            closer, before = _CLOSERS[tokens[opened[-1]][0]], tokens[at - 1]
            offset = before.start() if before[0] == "," else before.end()
            edits.append((offset, closer, f"a {closer} is missing"))
        if token[0] in _CLOSERS:
            opened.append(at)
        elif is_closer and opened and starts_line[opened.pop() + 1] and not starts_line[at]:
            edits.append((token.start(), "", f"a stray {token[0]}"))
    return edits, opened


def _last_colon(tokens: list[re.Match[str]]) -> re.Match[str] | None:
    """The colon of the last key in the innermost open object."""
    depth = 0
    for token in reversed(tokens):
        depth += (token[0] in "}]") - (token[0] in _CLOSERS)
        if depth <= 0 and token[0] == ":":
            return token
    return None
