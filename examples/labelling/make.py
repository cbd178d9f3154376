"""Write this folder's made-up invoices, and what two imaginary systems read in them. It needs fpdf2."""

import copy
import json
import random
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from fpdf import FPDF

HERE = Path(__file__).parent
VENDORS = ("Alder Joinery", "Brück & Söhne", "Cobalt Print", "Dune Cycles", "Estuary Glass", "Fjord Paper")
GOODS = ("Oak shelf", "Hinge set", "Wall bracket", "Toner, black", "Cable, 5 m", "Desk lamp", "Glass pane", "Paper, A4")
COLUMNS = (50, 300, 370, 470)


def invoice(rng: random.Random, number: int) -> dict[str, Any]:
    lines: list[dict[str, Any]] = []
    for item in rng.sample(GOODS, rng.randint(2, 5)):
        quantity, price = rng.randint(1, 12), rng.randrange(250, 19000, 5) / 100
        lines.append({"item": item, "quantity": quantity, "price": price, "amount": round(quantity * price, 2)})
    return {
        "vendor": rng.choice(VENDORS),
        "number": f"INV-{4100 + 7 * number}",
        "issued": str(date(2025, rng.randint(1, 12), rng.randint(1, 28))),
        "order": f"PO-{rng.randint(10000, 99999)}" if rng.random() < 0.5 else None,
        "lines": lines,
        "total": round(1.2 * sum(line["amount"] for line in lines), 2),
    }


def rivals(truth: dict[str, Any]) -> dict[str, Any]:
    """For each field, what else on the page could be taken for it."""
    return {
        "vendor": "Harbour Studio",
        "number": f"Q-{truth['number'][4:]}",
        "issued": str(date.fromisoformat(truth["issued"]) + timedelta(30)),
        "order": f"Q-{truth['number'][4:]}",
        "total": round(sum(line["amount"] for line in truth["lines"]), 2),
    }


def write_pdf(truth: dict[str, Any], path: Path) -> None:
    pdf, other = FPDF(unit="pt"), rivals(truth)
    pdf.set_creation_date(datetime(2025, 1, 1, tzinfo=UTC))
    pdf.add_page()
    pdf.set_font("helvetica", "B", 22)
    pdf.text(50, 80, truth["vendor"])
    pdf.set_font("helvetica", size=11)
    issued, due = (f"{date.fromisoformat(each['issued']):%d %B %Y}".lstrip("0") for each in (truth, other))
    heading = {"Invoice": truth["number"], "Issued": issued, "Due": due, "Our quote": other["order"]}
    for at, (label, value) in enumerate((heading | {"Your order": truth["order"]}).items()):
        if value:
            pdf.text(370, 130 + 18 * at, label)
            pdf.text(440, 130 + 18 * at, value)
    pdf.text(50, 130, "Bill to")
    pdf.text(50, 148, other["vendor"])
    rows = [("Item", "Quantity", "Price", "Amount")]
    rows += [
        (row["item"], str(row["quantity"]), f"{row['price']:.2f}", f"{row['amount']:,.2f}") for row in truth["lines"]
    ]
    sums = {"Subtotal": other["total"], "VAT 20%": truth["total"] - other["total"], "Total": truth["total"]}
    rows += [("", "", label, f"{amount:,.2f}") for label, amount in sums.items()]
    for at, cells in enumerate(rows):
        pdf.set_font("helvetica", "B" if at in (0, len(rows) - 1) else "", 11)
        for x, cell in zip(COLUMNS, cells, strict=True):
            pdf.text(x, 260 + 26 * at, cell)
        if at in (0, len(truth["lines"])):
            pdf.line(50, 268 + 26 * at, 545, 268 + 26 * at)
    pdf.output(str(path))


def misread(truth: dict[str, Any], rng: random.Random, rate: float) -> dict[str, Any]:
    answer = copy.deepcopy(truth) | {name: each for name, each in rivals(truth).items() if rng.random() < rate}
    for line in answer["lines"]:
        if rng.random() < rate / 2:
            line["price"] = line["amount"]
    if rng.random() < rate:
        answer["lines"].pop()
    if rng.random() < rate / 2:
        answer["lines"].append({"item": "VAT 20%", "amount": round(truth["total"] - rivals(truth)["total"], 2)})
    return answer


def main() -> None:
    rng = random.Random(7)
    truths = {f"invoice-{number:02}": invoice(rng, number) for number in range(1, 31)}
    (HERE / "invoices").mkdir(exist_ok=True)
    for name, truth in truths.items():
        write_pdf(truth, HERE / "invoices" / f"{name}.pdf")
    (HERE / "truth.json").write_text(json.dumps(truths) + "\n")
    for system, rate in (("small", 0.17), ("large", 0.03)):
        records = ({"id": name, "prediction": misread(truth, rng, rate)} for name, truth in truths.items())
        (HERE / f"{system}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    main()
