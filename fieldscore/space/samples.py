"""Made-up inputs, so that every tab has something to show."""

import json
import random
from pathlib import Path
from typing import Any

from fieldscore.files import write_text
from fieldscore.space.catalog import Cases

DOCUMENT = """\
SUPPLY AGREEMENT, made on 4 March 2024 between Alder Mills Ltd (the Supplier) and Brightwater Foods Inc (the Buyer).

The Buyer shall pay a fee of $12,500 a month, and a deposit of $30,000 on signing. This Agreement is governed by the \
laws of the State of New York. Either party may end it on 90 days' written notice."""

SCHEMA = """\
{
  "parties": "list[text]",
  "renewal": "text",
  "signed": "date",
  "monthly_fee": "number",
  "governing_law": "text",
  "notice_days": "number"
}"""

GOLD = """\
{
  "parties": ["Alder Mills Ltd", "Brightwater Foods Inc"],
  "renewal": null,
  "signed": "2024-03-04",
  "monthly_fee": 12500,
  "governing_law": "New York",
  "notice_days": 90
}"""

PREDICTION = """\
{
  "parties": ["Brightwater Foods Inc.", "Alder Mills Ltd"],
  "renewal": {"value": "Renews each year", "confidence": 0.9},
  "signed": {"value": "2024-03-04", "confidence": 0.98},
  "monthly_fee": {"value": 30000, "confidence": 0.61},
  "governing_law": {"value": "New York", "confidence": 0.95},
  "notice_days": null
}"""

_NAMES = {
    "PER": ("Ilse Varga", "Tomas", "Renu Okafor"),
    "ORG": ("Alder Mills", "Brightwater Foods", "Norvik"),
    "LOC": ("Lisbon", "New Harbour", "Tallinn"),
}
_SENTENCES = ("PER joined ORG last spring .", "ORG will open an office in LOC .", "We met PER on the train to LOC .")


def write_system(path: Path, cases: Cases, mistakes: float) -> None:
    """Write made-up predictions: the gold, with a share of values swapped between cases and less confident."""
    chance = random.Random(path.name)
    seen: dict[str, list[Any]] = {}
    for case in cases:
        for name, entry in case["gold"].items():
            seen.setdefault(name + json.dumps(case["fields"][name]), []).append(entry["value"])
    lines = []
    for case in cases:
        answers = {}
        for name, entry in case["gold"].items():
            guesses = chance.random() < mistakes
            value = chance.choice(seen[name + json.dumps(case["fields"][name])]) if guesses else entry["value"]
            confidence = chance.betavariate(4, 3) if guesses else chance.betavariate(9, 1.5)
            answers[name] = {"value": value, "confidence": round(confidence, 2)}
        lines.append(json.dumps({"id": case["id"], "prediction": answers}) + "\n")
    write_text(path, "".join(lines))


def write_tags(path: Path, mistakes: float) -> None:
    """Write a made-up CoNLL file, always of the same sentences, with a share of the names tagged wrongly."""
    names, slips = random.Random(0), random.Random(1)
    lines = []
    for _ in range(1500):
        for word in names.choice(_SENTENCES).split():
            tokens = names.choice(_NAMES[word]).split() if word in _NAMES else [word]
            kind = word if word in _NAMES else None
            if kind and slips.random() < mistakes:
                kind = slips.choice([*_NAMES, None])
            lines += [f"{token}\t{'BI'[at > 0] + '-' + kind if kind else 'O'}" for at, token in enumerate(tokens)]
        lines.append("")
    write_text(path, "\n".join(lines))
