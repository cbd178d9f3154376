"""Telling an answer with extra keys from an unknown service's response that shares a key, such as `status`."""

from collections.abc import Iterator
from typing import Any

from ..base.errors import Advice, InputError
from ..base.failures import Failure, FailureCode
from ..base.paths import opened
from ..base.values import JSON_ATOMS
from ..base.wording import listed, show
from ..fields.containers import RecordField
from ..fields.envelopes import scores_beside
from ..replies.reply_json import find_object

_DEEPEST = 8  # A batch line around a chat completion has its answer at depth 6.
_FEWEST_ALIKE = 3  # Two documents may well agree.


class UnknownResponses:
    """Checks each prediction that lacks some fields and has other keys, and at the end the run as a whole."""

    def __init__(self, *, expects_other_tables: bool) -> None:
        """If the gold has keys beyond the schema, a list at the top may be a table of one row, and is no sign."""
        self.has_seen_an_answer, self._expects_other_tables = False, expects_other_tables
        self._first: tuple[dict[Any, Any], dict[Any, Any]] | None = None
        self._alike, self._others_vary = 0, False

    def failure(self, root: RecordField, given: dict[Any, Any]) -> Failure | None:
        """Why an object is not the answer, if another inside it answers the schema better."""
        if root.names.issuperset(given) or root.names.issubset(given):
            self.has_seen_an_answer = True
            return None
        top = {key: value for key, value in given.items() if key in root.names}
        others = {key: value for key, value in given.items() if key not in top and _may_hold_fields(value)}
        for key in root.about | scores_beside(others, root.fields, {})[1]:
            others.pop(key, None)
        holders = (each for each in others.items() if not (self._expects_other_tables and isinstance(each[1], list)))
        inside = (each for key, value in holders for each in _objects(root, value, str(key), 1))
        if better := [(len(fields), path) for path, fields in inside if _answers_better(fields, top)]:
            path = max(better, key=lambda each: each[0])[1]
            advice = Advice("If the answers are there, give {at:{}}", path)
            problem = f"the prediction has only {listed(top)} at its top, and other fields under {show(path)}"
            return Failure(FailureCode.OTHER_FIELDS, f"{problem}. {advice}")
        self._see(root, top, others)
        return None

    def _see(self, root: RecordField, top: dict[Any, Any], others: dict[Any, Any]) -> None:
        first_top, first_others = self._first = self._first or (top, others)
        is_thin = others and 2 * len(top) <= len(root.names) and JSON_ATOMS.issuperset(map(type, top.values()))
        if self.has_seen_an_answer or not is_thin or top != first_top:
            self.has_seen_an_answer = True
        else:
            self._alike += 1
            self._others_vary = self._others_vary or repr(others) != repr(first_others)

    def check_run(self) -> None:
        """Refuse a run in which all that changes from one document to the next is outside the schema."""
        if self._first and not self.has_seen_an_answer and self._others_vary and self._alike >= _FEWEST_ALIKE:
            top, others = self._first
            raise InputError(
                f"every prediction gives the same {listed(top)} and no other field. They differ only under "
                f"{listed(others)}, so they look like a service's responses. ",
                Advice('Say where the answers are with {at}, and name their keys with "from". '),
                "If these are the answers, give their other fields as null.",
            )


def _may_hold_fields(value: Any) -> bool:
    return "{" in value if isinstance(value, str) else type(value) not in JSON_ATOMS


def _objects(root: RecordField, value: Any, path: str, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """The path of each object in a value, with the schema's fields that it has."""
    if isinstance(value := opened(value), str):
        value = find_object(value, root.aliases)
    if isinstance(value, dict):
        yield path, {name: each for key, each in value.items() if (name := root.aliases.field_for(key))}
        members: Any = value.items()
    else:
        members = enumerate(value) if isinstance(value, list) else ()
    inner = [
        list(_objects(root, each, f"{path}.{key}", depth + 1))
        for key, each in members
        if depth < _DEEPEST and _may_hold_fields(each)
    ]
    # Several items of a list that have fields are a table's rows, such as line items that the schema leaves out.
    if not isinstance(value, list) or sum(any(fields for _, fields in each) for each in inner) == 1:
        yield from (found for each in inner for found in each)


def _answers_better(inner: dict[str, Any], top: dict[Any, Any]) -> bool:
    """Whether an inner object has as many fields as the top, and adds some. A copy or a note on them does not."""
    added, shared = inner.keys() - top.keys(), inner.keys() & top.keys()
    if not added or len(inner) < len(top):
        return False
    if shared == top.keys() and all(repr(inner[name]) == repr(top[name]) for name in shared):
        return False
    return any(inner[name] is not None for name in added) or all(each is None for each in inner.values())
