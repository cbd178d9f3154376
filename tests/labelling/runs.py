"""Made-up invoices, and runs that are right as often as they are told to be."""

import random

SCHEMA = dict.fromkeys("abcdef", "text")
WITH_ROWS = {"a": "text", "rows": {"type": "list[record]", "fields": {"name": "text", "code": "text"}}}


def gold_of(documents):
    return {f"d{at}": {name: f"{name}{at}" for name in SCHEMA} for at in range(documents)}


def run_of(gold, right, seed):
    """A right answer tends to be the surer."""
    draw = random.Random(seed).random

    def answer(value):
        is_right = draw() < right
        return {"value": value if is_right else f"wrong{seed}", "confidence": round(draw() / 2 + 0.45 * is_right, 2)}

    return {id: {name: answer(value) for name, value in each.items()} for id, each in gold.items()}


def documents_of(gold):
    return [{"id": id, "state": f"The text of {id}"} for id in gold]
