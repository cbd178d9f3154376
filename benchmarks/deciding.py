"""Time `policy.decide` on invoices of ten fields, each with a text that it has not seen."""

import random
import time
from typing import Any

import fieldscore

TEXTS, NUMBERS, DATES = ("vendor", "customer", "number", "order"), ("total", "tax", "net"), ("issued", "due")
SCHEMA = dict.fromkeys(TEXTS, "text") | dict.fromkeys(NUMBERS, "number") | dict.fromkeys(DATES, "date")
SCHEMA |= {"paid": "boolean"}
TERMS = "Payment is due within 30 days. Goods remain ours until paid for in full, by 1 transfer.\n"


def invoice(rng: random.Random, lines_of_terms: int) -> tuple[dict[str, Any], dict[str, Any]]:
    gold: dict[str, Any] = {name: f"Alder {rng.randrange(999)}" for name in TEXTS}
    gold |= {name: rng.randrange(10**6) / 100 for name in NUMBERS}
    gold |= {name: f"2025-03-{rng.randint(10, 28)}" for name in DATES} | {"paid": True}
    answer = {name: {"value": value, "confidence": rng.uniform(0.8, 1)} for name, value in gold.items()}
    answer |= {"total": {"value": 1.5, "confidence": rng.random()}} if rng.random() < 0.3 else {}
    text = "".join(f"{name}: {value}\n" for name, value in gold.items()) + TERMS * lines_of_terms
    return {"state": text, "gold": gold}, answer


def main() -> None:
    rng = random.Random(1)
    cases, answers = zip(*(invoice(rng, 1) for _ in range(400)), strict=True)
    policy = fieldscore.calibrate(list(answers), list(cases), SCHEMA, max_error=0.05)
    for lines in (None, 1, 22):
        batch = [(answer, lines and case["state"]) for case, answer in (invoice(rng, lines or 0) for _ in range(1000))]
        start = time.process_time()
        for answer, text in batch:
            policy.decide(answer, text)
        print(f"{len(batch[0][1] or ''):,} characters: {time.process_time() - start:.2f} ms")


if __name__ == "__main__":
    main()
