"""What decides a case's scores, as bytes. The form is fixed, since users keep the signatures that rest on it."""

from hashlib import sha256
from typing import Any

from ..base.values import canonical_bytes
from ..fields.containers import RecordField
from ..fields.field import Field
from .case import Case
from .gold import GoldLeaves


def case_digest(case: Case) -> bytes:
    """A hash of a case's family, schema and gold."""
    record, golds = case.schema.root, case.gold
    plain = record.in_path_order(golds.values), "\0".join(record.in_path_order(golds.sources))
    content = _in_canonical_order(record, golds) if record.list_positions else plain
    if golds.cited:
        cited = (
            canonical_bytes((leaf.path, _own_values(holder), repr(said.regions))) for holder, leaf, said in golds.cited
        )
        content = content, sorted(cited)
    if case.sampling:
        content = content, case.sampling.definition()
    return sha256(canonical_bytes((case.schema.digest, case.family, content))).digest()


def _own_values(golds: GoldLeaves) -> list[bytes]:
    """What tells one line item from another, whatever the order of its fields."""
    return sorted(canonical_bytes(value) for value in golds.values if isinstance(value, str | int | float))


def gold_content(record: RecordField, golds: GoldLeaves) -> bytes:
    """Bytes that are equal for equal gold, whatever the order of fields and list items."""
    return canonical_bytes(_in_canonical_order(record, golds))


def _in_canonical_order(record: RecordField, golds: GoldLeaves) -> Any:
    """Each value with its alternatives and source, in order of path and with lists sorted."""
    leaves = [
        gold if not source else (gold, (), source) if type(gold) is not tuple else (gold[0], gold[1:], source)
        for gold, source in zip(golds.values, golds.sources)  # noqa: B905
    ]
    for at in record.list_positions:
        if type(leaves[at]) is tuple:
            leaves[at] = _sorted_gold(record.leaves[at], *leaves[at])
    return record.in_path_order(leaves)


def _sorted_gold(field: Field, value: list[Any], alternatives: tuple[Any, ...], source: str) -> Any:
    if field.record:
        items = [gold_content(field.record, item) for item in value]
        return items if field.is_ordered else sorted(items)
    return field.in_order(value), alternatives and field.in_order(map(field.in_order, alternatives)), source
