"""A reply's object as a prediction: each leaf an answer with its value and, where known, its probabilities."""

from collections.abc import Iterator
from typing import Any

from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field
from fieldscore.runner.logprobs import Token, Tokens
from fieldscore.runner.spans import Span, locate

Answer = dict[str, Any]


def answer(value: Any, confidence: float | None = None, p_null: float | None = None) -> Answer:
    """An answer as the run's file holds it, without the probabilities that are unknown."""
    known = {"confidence": confidence, "p_null": p_null}
    return {"value": None if value == [] else value} | {key: p for key, p in known.items() if p is not None}


def is_record(field: RecordField, entry: Any) -> bool:
    """Whether `entry` was read as this record. If not, it is kept and scored as the model wrote it."""
    return isinstance(entry, dict) and entry.keys() >= field.fields.keys()


def leaf_answers(record: RecordField, prediction: dict[str, Any]) -> Iterator[Answer]:
    for name, field in record.fields.items():
        if not field.own_record:
            yield prediction[name]
        elif is_record(field.own_record, prediction[name]):
            yield from leaf_answers(field.own_record, prediction[name])


def plain_answers(root: RecordField, given: dict[str, Any], *, stated: bool) -> dict[str, Any]:
    """A reply's object as answers, with the probabilities that the model stated if `stated`."""
    return _Reader(None, stated).record(root, given, None)


def weighed_answers(root: RecordField, given: dict[str, Any], text: str, tokens: list[Token]) -> dict[str, Any] | None:
    """A reply's object as answers with probabilities from its tokens. None if those do not spell the reply."""
    if (span := locate(text, given)) is None:
        return None
    try:
        return _Reader(Tokens(tokens, text, span), stated=False).record(root, given, span)
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


class _Reader:
    def __init__(self, tokens: Tokens | None, stated: bool) -> None:
        self.tokens, self.stated = tokens, stated

    def record(self, record: RecordField, given: dict[str, Any], span: Span | None, p_gone: float = 0.0) -> Any:
        """A record's answers. `p_gone` is the probability that a record around it was null instead."""
        given = record.with_others(given)
        return given | {
            name: self._field(field, given.get(name), _member(span, name), p_gone)
            for name, field in record.fields.items()
        }

    def _field(self, field: Field, value: Any, span: Span | None, p_gone: float) -> Any:
        value, envelope = field.unwrap(value)
        value, own, span = field.reshape(value), envelope or {}, _member(span, "value") if envelope else span
        is_null = value is None or value == []
        confidence = p_null = None
        if self.stated:
            confidence, p_null = _probability(own.get("confidence")), _probability(own.get("p_null"))
        elif self.tokens and span:
            if (p_null := self.tokens.p_null(span)) is not None:
                p_null = p_gone + (1 - p_gone) * p_null
            confidence = p_null if is_null and p_null is not None else (1 - p_gone) * self.tokens.probability(span)

        if field.own_record:
            if is_null:
                return _null_record(field.own_record, confidence, p_null)
            return self._if_record(field.own_record, value, span, p_null or 0.0)
        if field.line_item and isinstance(value, list):
            value = [self._if_record(field.line_item, item, _member(span, at), 0.0) for at, item in enumerate(value)]
        return answer(value, confidence, p_null)

    def _if_record(self, record: RecordField, value: Any, span: Span | None, p_gone: float) -> Any:
        if isinstance(value, dict) and not (value and record.with_others(value).keys().isdisjoint(record.fields)):
            return self.record(record, value, span, p_gone)
        return value


def _member(span: Span | None, key: str | int) -> Span | None:
    return span.members.get(key) if span else None


def _probability(stated: Any) -> float | None:
    return stated if type(stated) in (int, float) and 0 <= stated <= 1 else None


def _null_record(record: RecordField, confidence: float | None, p_null: float | None) -> dict[str, Any]:
    return {
        name: _null_record(field.own_record, confidence, p_null)
        if field.own_record
        else answer(None, confidence, p_null)
        for name, field in record.fields.items()
    }
