"""How many errors that are planted in DocuBench's gold come among the first suspects of its four systems.

python -m benchmarks.suspects FOLDER, where FOLDER is a copy of DocuBench.
"""

import json
import random
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import fieldscore
from fieldscore.core.results.result import table_of

PLANTED, LOOKED_AT, SEEDS = 50, 100, range(10)
_OPTIONS: dict[str, Any] = {"at": "data", "extra_gold": "ignore", "bad_gold": "skip"}
_KINDS = {"slip": 5, "other row": 2, "left out": 2, "row left out": 1}  # With how often each is planted.


def _slip(value: Any, field_type: str, draw: random.Random) -> Any:
    """A typist's or a reader's error."""
    if isinstance(value, bool):
        return not value
    if field_type == "date":
        return str(date.fromisoformat(value) + timedelta(draw.choice([-365, -30, -1, 1, 10, 30])))
    if not isinstance(value, str):
        return draw.choice([value * 10, -value, value + draw.choice([1, 9, 90])])
    at = draw.randrange(len(value))
    return draw.choice([value[:at] + value[at + 1 :], value[:at] + "8" + value[at + 1 :], value.rsplit(" ", 1)[0]])


def _leaves(holder: Any, address: str = "", row: Any = None) -> Iterator[tuple[str, Any, Any, Any]]:
    """Each value's address, holder and key, and the list, the line item and its address if it is in one."""
    for key, value in holder.items():
        own = f"{address}.{key}".lstrip(".")
        if isinstance(value, dict):
            yield from _leaves(value, own, row)
        elif isinstance(value, list):
            for at, item in enumerate(value):
                yield from _leaves(item, f"{own}[{at}]", (value, item, own)) if isinstance(item, dict) else ()
        elif value not in (None, ""):
            yield own, holder, key, row


def plant(gold: dict[str, Any], types: dict[tuple[str, str], str], seed: int) -> dict[tuple[str, str], str]:
    """Change scored values at random, at most one in a list. Returns each error's kind, by its id and address."""
    draw, planted, lists = random.Random(seed), dict[tuple[str, str], str](), set()
    leaves = [(id, *leaf) for id in sorted(gold) for leaf in _leaves(gold[id]) if (id, leaf[0]) in types]
    while len(planted) < PLANTED:
        (kind,), (id, address, holder, key, row) = draw.choices([*_KINDS], [*_KINDS.values()]), draw.choice(leaves)
        if (place := (id, address.partition("[")[0])) in lists or types[id, address] == "choice":
            continue
        if kind == "row left out" and row:
            row[0].remove(row[1])
            address = row[2]
        elif kind == "left out":
            holder[key] = None
        else:
            old = holder[key]
            new = _slip(old, types[id, address], draw) if kind == "slip" else row and draw.choice(row[0]).get(key)
            if kind == "row left out" or new in (old, None, ""):
                continue
            holder[key] = new
        planted[id, address] = kind
        lists.add(place)
    return planted


def found(folder: Path, seeds: Any = SEEDS) -> Iterator[list[tuple[str, bool]]]:
    """For each seed, each planted error's kind and whether it was among the first suspects."""
    runs = sorted(path for path in (folder / "results").iterdir() if path.is_dir())
    clean = fieldscore.score(runs[0], folder / "labels", folder / "schemas", **_OPTIONS)
    types = {(row["id"], row["address"]): row["type"] for row in table_of(clean).records() if row["gold"] is not None}
    for seed in seeds:
        gold = {path.stem: json.loads(path.read_bytes()) for path in (folder / "labels").glob("*.json")}
        planted = plant(gold, types, seed)
        results = {run.name: fieldscore.score(run, gold, folder / "schemas", **_OPTIONS) for run in runs}
        first = fieldscore.rank(results).suspect_gold[:LOOKED_AT]
        seen = {(each["id"], each["address"]) for each in first}
        rows = (each for each in first if each["gold"] is None and isinstance(each["answer"], dict))
        seen |= {(each["id"], each["address"].rpartition("[")[0]) for each in rows}
        yield [(kind, key in seen) for key, kind in planted.items()]


if __name__ == "__main__":
    warnings.simplefilter("ignore", fieldscore.InputWarning)
    counts: Counter[tuple[str, bool]] = Counter()
    for number, errors in zip(SEEDS, found(Path(sys.argv[1])), strict=True):
        counts.update(errors)
        print(f"Seed {number}: {sum(is_found for _, is_found in errors)} of {PLANTED}", flush=True)
    for name in _KINDS:
        print(f"{name}: {counts[name, True]} of {counts[name, True] + counts[name, False]}")
