"""Writes the made-up invoices of docs/review.md, and a made-up model's answers, beside this script."""

import datetime as dt
import json
import random
from pathlib import Path

SCHEMA = {"vendor": "text", "total": "number", "due": "date", "order": "text"}
NAMES = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan", "Willow")
TRADES = ("Paper", "Tools", "Freight", "Foods", "Print")


def invoice(rng, case_id):
    """A document, its right values, and the model's answers."""
    vendor, customer = (f"{name} {rng.choice(TRADES)}" for name in rng.sample(NAMES, 2))
    net = rng.randrange(2_000, 300_000) / 100
    total = round(net * 1.2, 2)
    issued = dt.date(2025, 1, 1) + dt.timedelta(rng.randrange(300))
    due = issued + dt.timedelta(30)
    order = f"PO-{rng.randrange(1000, 9999)}" if rng.random() < 0.6 else None
    text = f"{vendor}\nTo {customer}, {issued:%d %b %Y}\n" + f"Order {order}\n" * bool(order)
    text += f"Net {net:,.2f}\nTotal {total:,.2f}\nDue {due:%d %b %Y}"
    gold = {"vendor": vendor, "total": total, "due": due.isoformat(), "order": order}
    copied = {"vendor": customer, "total": net, "due": issued.isoformat(), "order": None if order else "PO-1000"}
    invented = {"vendor": "Oak Supplies", "total": round(total + 9, 2), "due": "2025-12-31", "order": "PO-1000"}
    is_hard, answers = rng.random() < 0.2, {}
    for name, value in gold.items():
        confidence, draw = rng.uniform(0.6, 0.95) if is_hard else rng.uniform(0.9, 1), rng.random()
        if draw < 0.05:
            value = invented[name]
        elif draw > (0.6 if is_hard else 0.997):
            value, confidence = copied[name], confidence - 0.1
        answers[name] = {"value": value, "confidence": round(confidence, 2)}
    return {"id": case_id, "state": text}, gold, {"id": case_id, "prediction": answers}


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def main(folder):
    rng = random.Random(0)
    labelled = [invoice(rng, f"old-{number}") for number in range(1, 301)]
    batch = [invoice(rng, f"new-{number}") for number in range(1, 201)]
    write(folder / "schema.json", [SCHEMA])
    write(folder / "labelled.jsonl", (document | {"gold": gold} for document, gold, _ in labelled))
    write(folder / "labelled_answers.jsonl", (answers for _, _, answers in labelled))
    write(folder / "batch.jsonl", (document for document, _, _ in batch))
    write(folder / "batch_answers.jsonl", (answers for _, _, answers in batch))
    write(folder / "batch_truth.json", [{document["id"]: gold for document, gold, _ in batch}])


if __name__ == "__main__":
    main(Path(__file__).parent)
