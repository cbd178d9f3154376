"""The objects in a reply's text, outside its reasoning, each with how it is laid out."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from ..base.failures import Failure, FailureCode, Reading
from ..base.json_slips import find_slip
from ..base.json_text import parse_json
from ..base.limits import MAX_NESTING
from . import reasoning
from .mending import mend
from .reasons import cut_short, no_object

JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}\[\]]|,(?=\s*+[}\]])', re.DOTALL)
# A brace that sets out to be an object, well formed or not, unlike the one in "{name}". An array of them counts too.
OPENING = r"""(?:\[\s*+)?\{\s*+(?:["'“‘}/#]|\\"|[\w\\]++\s*+:|\Z)"""
_HEADING = r"^[ #*]{{0,8}}+(?:{})(?:\**+:|[ *]*+$)"
_FINAL = _HEADING.format("final (?:answer|output|response|json)") + "|<(?:final_)?answer>"
_ASIDE = _HEADING.format(r"reasoning|(?:thoughts?|thinking)(?: process)?|analysis|explanation|draft")
_LANDMARK = (  # It is slow to compile, so that waits for the first raw reply.
    rf"(?P<object>{OPENING})|(?P<end>{reasoning.END})|(?P<start>{reasoning.START})"
    rf"|(?P<fence>(?:```++|~~~++)(?P<language>[\w+#-]*+))|(?P<final>{_FINAL})|(?P<aside>{_ASIDE})"
    rf"|(?P<answer>{_HEADING.format('answer')})"
)
_KEY = re.compile(r"""["'“‘]([^"'”’\n]{1,100}+)["'”’]\s*+:|[{,]\s*+([\w\\]{1,100}+)\s*+:""")
_MORE_MEMBERS = re.compile(
    r"""[\s}\]]*+(?:,\s*+(?:["'][^"'\n]{1,100}+["']|\w++(?=:\s*+["'\d\[{]))|"[^"\n]{1,100}+")\s*+:"""
)
_CLOSER = re.compile(r"\s*+[}\]]")
_DATA_FENCES = frozenset(
    {"", "json", "jsonc", "json5", "jsonl", "text", "txt", "plaintext", "markdown", "md", "tool_call"}
)
_REASONING_FENCES = frozenset({"think", "thinking", "thought", "reasoning"})
_ASSIGNMENT = re.compile(r"\s*+(?:(?:(?:const|let|var) )?\w++\s*+=\s*+)?")
_FENCE_END = re.compile(r"[\s;]*+(?:```|~~~|\Z)")
_CALL_OR_ASSIGNMENT = re.compile(r"\w(?:\(| ?= ?)\Z")
_LINE_END = re.compile(r"[^\w\n]*+(?:\n|\Z)")
_WORD = re.compile(r"\w")
_CLOSED_EARLY = "a stray or missing bracket splits the object"
_MOST_OBJECTS = 1000


class Layout(Enum):
    """Where an object is among the words around it."""

    INLINE = auto()
    AFTER_COLON = auto()  # And it ends that line.
    SET_APART = auto()  # It is in a fence or on lines of its own, or it opens the reply or its final answer.


@dataclass(slots=True)
class Found:
    value: Any  # An object, a list, or why it cannot be read.
    keys: list[str]  # Of one that cannot be read, whatever looks like a key.
    start: int
    end: int
    layout: Layout = Layout.INLINE
    is_aside: bool = False  # It is code, or comes under a heading such as "Reasoning" or before a "Final answer".


def scan(text: str) -> list[Found] | Failure:
    """The outermost objects, or the reason to distrust them all.

    What lies inside a broken or unfinished object is never offered: it would pass for an answer that is mostly null.
    """
    found: list[Found] = []
    at, count, heading, fence, has_final = 0, 0, None, None, False
    while mark := re.compile(_LANDMARK, reasoning.FLAGS).search(text, at):
        at = mark.end()
        if mark["start"]:
            if (end := reasoning.end_of_reasoning(mark)) is None:
                return cut_short(" inside its reasoning")
            at = end
        elif mark["end"]:  # The prompt may have opened the reasoning.
            found, heading, fence, has_final = [], None, None, False
        elif mark["fence"]:
            fence = None if fence and not mark["language"] else mark
        elif not mark["object"]:
            heading = mark.lastgroup
        elif (count := count + 1) > _MOST_OBJECTS:
            return Failure(FailureCode.TOO_LARGE, f"the reply holds more than {_MOST_OBJECTS} separate objects")
        else:
            each = _object_at(text, mark.start())
            at = each.end
            if isinstance(each.value, Failure) and (ends := list(reasoning.ANY_END.finditer(text, each.start, at))):
                at = ends[-1].start()
            elif isinstance(each.value, Failure) and each.value.code in (FailureCode.CUT_SHORT, FailureCode.TOO_LARGE):
                return each.value
            elif placed := _placed(text, each, heading, fence):
                if heading == "final" and not has_final:
                    found, has_final = [replace(earlier, is_aside=True) for earlier in found], True
                found.append(placed)
                heading = heading if heading == "aside" else None
    return found


def _placed(text: str, found: Found, heading: str | None, fence: re.Match[str] | None) -> Found | None:
    """The object with its layout, or None if it is no answer even when there is no other."""
    language = fence["language"].lower() if fence else ""
    if language in _REASONING_FENCES:
        return None
    if fence and language not in _DATA_FENCES:
        is_alone = found.start - fence.end() < 200 and _ASSIGNMENT.fullmatch(text, fence.end(), found.start)
        return replace(found, is_aside=True) if is_alone and _FENCE_END.match(text, found.end) else None
    before = text[max(found.start - 200, 0) : found.start]
    if _CALL_OR_ASSIGNMENT.search(before[-4:]):
        return replace(found, is_aside=True)
    last_mark, ends_line = before.rstrip(" \t*`")[-1:], _LINE_END.match(text, found.end)
    if fence or heading == "final" or not before.strip() or (last_mark == "\n" and ends_line):
        layout = Layout.SET_APART
    else:
        layout = Layout.AFTER_COLON if last_mark in (":", "：") and ends_line else Layout.INLINE
    if heading == "aside" and layout is Layout.INLINE and _WORD.search(text, found.end):
        return None  # The model is still thinking.
    return replace(found, layout=layout, is_aside=heading == "aside")


def _object_at(text: str, start: int) -> Found:
    end, depth, commas = _extent(text, start, 0)
    if depth > MAX_NESTING:
        return Found(Failure(FailureCode.TOO_LARGE, f"the reply nests more than {MAX_NESTING} deep"), [], start, end)
    before = text[max(start - 40, 0) : start].rstrip()
    more = _MORE_MEMBERS.match(text, end)
    is_split = more or (before.endswith(('":', "},")) and _CLOSER.match(text, end))
    pieces = zip([start, *(comma + 1 for comma in commas)], [*commas, end], strict=True)
    spelt = " ".join(text[first:last] for first, last in pieces)  # Without trailing commas, but as long as it was.
    value = None if depth else parse_json(spelt)
    if value is not None and not is_split:
        return Found(value, [], start, end)
    if value is not None:
        reason = no_object(f": {_CLOSED_EARLY} at {_place(text, end - 1)}")
        end = _extent(text, more.end() if more else end, 1)[0]
        return Found(reason, _keys(text[start:end]), start, end)
    slip = find_slip(spelt, strict=False)
    where = f"at {_place(text, start + (slip.offset if slip else 0))} ({slip.problem if slip else 'too large to read'})"
    reason = cut_short(f", or its JSON breaks {where}") if depth else no_object(f": it breaks {where}")
    return Found(replace(reason, mend=lambda: _mended(text, start, end, reason)), _keys(spelt), start, end)


def _extent(text: str, start: int, depth: int) -> tuple[int, int, list[int]]:
    """Where the brackets balance, how many are open if they never do, and where the trailing commas are."""
    commas = []
    for token in JSON_TOKEN.finditer(text, start):
        mark = text[token.start()]
        if mark == ",":
            commas.append(token.start())
        elif mark != '"':
            depth += 1 if mark in "{[" else -1
            if not 0 < depth <= MAX_NESTING:
                return token.end(), depth, commas
    return len(text), depth, commas


def _keys(spelt: str) -> list[str]:
    return [(quoted or bare).replace("\\", "") for quoted, bare in _KEY.findall(spelt)]


def _place(text: str, at: int) -> str:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return f"line {line}, column {column}"


def _mended(text: str, start: int, scanned_to: int, reason: Failure) -> Reading:
    value, end = mend(text, start) or (None, start)
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    # A stray quote hides from the scan where the object ends, and so what comes after it.
    hides_more = end != scanned_to and re.compile("[{}]").search(text, end)
    return value if isinstance(value, dict) and not hides_more and not _MORE_MEMBERS.match(text, end) else reason
