"""Envelopes such as `{"value": …, "confidence": …}`, and the other places where an answer's scores may be."""

import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from ..base.values import to_json_type

if TYPE_CHECKING:
    from .field import Field

SCORES = ("confidence", "p_null")
_EVIDENCE = ("reasoning", "reason", "rationale", "explanation", "evidence", "quote", "citation", "source")
ABOUT_AN_ANSWER = frozenset({*SCORES, *_EVIDENCE, "page", "box"})
_ONLY_IN_ENVELOPES = frozenset({"value", "source", "alternatives", *SCORES})
_SIBLING = re.compile(r"(.+?)[_. ]?(?:(confidence)(?:_?score)?|(p_null))", re.IGNORECASE)


def unwrap(entry: Any, *, among_users_keys: bool = False) -> tuple[Any, dict[Any, Any] | None]:
    """The value in `{"value": …}`, with that envelope. Anything else comes back as it is, with None.

    Among keys that the user chooses, `value` may be one, so it takes a score or only an envelope's keys beside it.
    """
    entry = to_json_type(entry)
    if type(entry) is not dict or "value" not in entry:
        return entry, None
    if among_users_keys and not _ONLY_IN_ENVELOPES.issuperset(entry) and entry.keys().isdisjoint(SCORES):
        return entry, None
    return to_json_type(entry["value"]), entry


def score_of_sibling(key: Any, fields: Collection[str]) -> tuple[str, str] | None:
    """The field and the score that a key names: `("total", "confidence")` for `total_confidence`."""
    found = _SIBLING.fullmatch(key) if isinstance(key, str) else None
    return (found[1], SCORES[bool(found[3])]) if found and found[1] in fields else None


def keys_about_answers(fields: "Mapping[str, Field]") -> set[str]:
    """The names of a record's fields that only ask how sure the model is.

    An object with a `value` and its `confidence` is an envelope only if it has no field of any other name.
    One `consumer_confidence` among other fields is a field, so it takes two, or one for every field.
    """
    if _may_be_score(fields.get("confidence")) and fields.keys() - ABOUT_AN_ANSWER == {"value"}:
        return fields.keys() & ABOUT_AN_ANSWER
    siblings = {name for name, field in fields.items() if _may_be_score(field) and score_of_sibling(name, fields)}
    return siblings if len(siblings) > 1 or 2 * len(siblings) == len(fields) else set()


def possible_remarks(fields: "Mapping[str, Field]") -> frozenset[str]:
    """The names that may be either fields or remarks on the answer, in a record with a `value` and other fields."""
    has_remarks = "value" in fields and _may_be_score(fields.get("confidence"))
    return ABOUT_AN_ANSWER.intersection(fields if has_remarks else ())


def _may_be_score(field: "Field | None") -> bool:
    """Whether it is a number, and has no weight that says it is to be scored."""
    return field is not None and field.type == "number" and not field.options.get("weight")


def scores_beside(
    given: Mapping[Any, Any], fields: Collection[str], taken: Mapping[str, Any]
) -> tuple[dict[str, dict[str, Any]], set[Any]]:
    """Each field's scores that are outside its answer, and the keys that hold them.

    They are under `total_confidence`, or under `confidence`, for all fields or by field. `taken` has the key that
    answered each field with `from`.
    """
    scores: dict[str, dict[str, Any]] = {}
    keys, names = set(), {name: name for name in fields} | {key: name for name, key in taken.items()}
    for key, said in given.items():
        if key in fields:
            continue
        if key in SCORES:
            for name in fields:
                scores.setdefault(name, {}).setdefault(key, said.get(name) if isinstance(said, dict) else said)
        elif sibling := score_of_sibling(key, names):
            scores.setdefault(names[sibling[0]], {})[sibling[1]] = said
        else:
            continue
        keys.add(key)
    return scores, keys
