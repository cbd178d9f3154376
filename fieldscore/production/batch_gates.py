"""Gates on a routed batch, which has no gold."""

import os
from collections.abc import Mapping
from typing import Any

from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.wording import show, suggest
from fieldscore.core.results.gate_checks import FAILED, PASSED, GateCheck, GateResults, against
from fieldscore.core.results.gates import Gate, read_gates
from fieldscore.readers import is_file
from fieldscore.readers.documents import load_document

SHARES = ("accepted", "failed")
NAMES = ("drift", *SHARES)


def read_batch_gates(source: Mapping[str, Any] | str | os.PathLike[str]) -> list[Gate]:
    given = source if isinstance(source, Mapping) or not is_file(source) else load_document(source)
    with errors_at(str(source) if is_file(source) else "gates"):
        gates = read_gates(given)
        for gate in gates:
            if gate.name not in NAMES:
                raise InputError(f"a batch with no gold has no measure {show(gate.name)}. {suggest(gate.name, NAMES)}")
            if gate.max_drop is not None or gate.min_n is not None or gate.on_interval:
                raise InputError(f"the gate {show(gate.name)} takes only min and max.")
            if gate.name in SHARES and not all(0 <= limit <= 1 for limit in gate.limits.values()):
                raise InputError(f"the gate {show(gate.name)} is a share. Write its limit as 0.8 or as 80%.")
    return gates


def check_batch(gates: list[Gate], values: dict[str, float], documents: int) -> GateResults:
    checks = []
    for gate in gates:
        limits = ((gate.min, "below"), (gate.max, "above"))
        found = [against(values[gate.name], limit, side, "{}") for limit, side in limits if limit is not None]
        status = FAILED if FAILED in dict(found) else PASSED
        reason = " ".join(sentence for each, sentence in found if each == status)
        checks.append(GateCheck(gate.name, gate.rule, values[gate.name], documents, status=status, reason=reason))
    return GateResults(checks, "", [])
