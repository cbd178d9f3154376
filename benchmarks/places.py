"""Whether values are placed where they belong, and how long that takes.

    python -m benchmarks.places [--data DIR] [--docile DIR] [--against CHECKOUT]

The gold is given as the answer, so that only the placing is measured.
"""

import argparse
import json
import re
import subprocess
import sys
import timeit
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import fieldscore
from fieldscore.core.base.address import ROOT
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.places import Sought, locate

from .measuring import least, report

CHECKOUT = Path(__file__).resolve().parents[1]
SHARED = CHECKOUT.parent / "shared"

_UNIT_OR_ROW = re.compile(
    r"^[ |*]*(?:Unit (?P<unit>[0-9]+)|(?P<number>[0-9]+)[ |]+(?P<state>[A-Z][A-Za-z ]*[a-z])"
    r"[ |]+(?P<first>[0-9][0-9,.]*)(?:[ |]+(?P<last>[0-9][0-9,.]*))+[ |R]*$)",
    re.MULTILINE,
)
# It runs inside the checkout that it times, and so uses only what the releases offer.
_TIMING = """
import sys, time, fieldscore
cases = [case for case in fieldscore.load_cases("longlist", data_dir=sys.argv[1]) if "mileage" in case["id"]]
answers = [{"rows": case["gold"]["rows"]["value"]} for case in cases]
def seconds(ground):
    start = time.process_time()
    fieldscore.score(answers, cases, ground=ground)["ungrounded"]
    return time.process_time() - start
fieldscore.score(answers[:1], cases[:1], ground=True)
print(seconds(True) - seconds(False))
"""


def printed_rows(text: str) -> dict[tuple[str, str], list[Any]]:
    """The places of each row's state and total, by its unit and state, read from the two forms that the tables have.

    One has a heading for each unit and the total last. The other has the unit in each row and the total first.
    """
    printed, unit = defaultdict(list), None
    has_headings = "Quarterly unit detail" in text
    for line in _UNIT_OR_ROW.finditer(text):
        if not line["unit"]:
            own, total = (str(unit), "last") if has_headings else (line["number"], "first")
            printed[own, line["state"]].append([[list(line.span(name))] for name in ("state", total)])
        unit = line["unit"] or unit
    return printed


def mileage_rows(data: Path) -> None:
    right = rows = guesses = 0
    for case in fieldscore.load_cases("longlist", data_dir=data):
        if "mileage" not in case["id"]:
            continue
        printed = printed_rows(case["state"])
        gold = case["gold"]["rows"]["value"]
        verdicts = fieldscore.score([{"rows": gold}], [case], ground=True).to_pandas().set_index("address")
        places, is_guess = verdicts["place"].to_dict(), verdicts["guess"].to_dict()
        for at, row in enumerate(gold):
            addresses = f"rows[{at}].state", f"rows[{at}].total_miles"
            is_sure = not any(any(is_guess[address] or ()) for address in addresses)
            right += is_sure and [places[address] for address in addresses] in printed[row["vehicle"], row["state"]]
            guesses += not is_sure
        rows += len(gold)
    figure = f"{right / rows:.2%} of {rows:,}, {guesses} guesses"
    report("mileage rows on their own line and column", figure, "at least 97%")


def mileage_time(data: Path, against: Path) -> None:
    def seconds(checkout: Path) -> float:
        command = [sys.executable, "-W", "ignore", "-c", _TIMING, str(data.resolve())]
        return float(subprocess.check_output(command, cwd=checkout))

    ours, theirs = least(3, partial(seconds, CHECKOUT), partial(seconds, against))
    figure = f"{ours / theirs:.2f}x ({ours:.2f} s against {theirs:.2f} s)"
    report("time that `ground` adds, against the other", figure, "at most 3x of commit 4375f06")


def docile(folder: Path) -> None:
    """Our places, given as citations, against DocILE's boxes. Every field is text, and a repeated one is numbered."""
    for path in sorted((folder / "annotations").glob("*.json")):
        labels = json.loads(path.read_bytes())
        records: dict[int | None, dict[str, Any]] = defaultdict(dict)
        for label in labels["field_extractions"] + labels["line_item_extractions"]:
            record, name = records[label.get("line_item_id")], label["fieldtype"]
            name += str(sum(other.startswith(name) for other in record) or "")
            record[name] = {"value": label["text"], "page": label["page"] + 1, "box": label["bbox"]}
        header, lines = records.pop(None), list(records.values())
        answer: dict[str, Any] = {name: {"value": cell["value"]} for name, cell in header.items()}
        cells = dict(answer)
        answer["lines"] = [{name: {"value": cell["value"]} for name, cell in line.items()} for line in lines]
        cells |= {f"lines[{at}].{name}": cell for at, line in enumerate(answer["lines"]) for name, cell in line.items()}
        columns = {name: "text" for line in lines for name in line}
        schema = dict.fromkeys(header, "text") | {"lines": {"type": "list[record]", "fields": columns}}
        cases = [{"id": path.stem, "gold": header | {"lines": lines}}]
        placed = fieldscore.score([answer], cases, schema, ground=True, documents=folder / "pdfs").to_pandas()
        sure = placed[placed["guess"].map(lambda guess: guess == [False])]
        for address, page, box in zip(sure["address"], sure["page"], sure["box"], strict=True):
            cells[address] |= {"page": page[0], "box": box[0]}
        result = fieldscore.score([answer], cases, schema)
        figure = f"page_f1 {result['page_f1']:.3f}, box_f1 {result['box_f1']:.3f}"
        report("DocILE's sample", figure, f"{len(sure)} of {len(cells)} values placed with no guess")


def header_fields() -> None:
    by_type: dict[str, dict[str, Any]] = {
        "text": {"number": "INV-2041", "seller": "Acme Tools Ltd", "buyer": "Birch Homes", "order": "PO 7731"},
        "date": {"date": "2024-03-08", "due": "2024-04-07"},
        "number": {"subtotal": 500, "tax": 100, "total": 600, "days": 30},
    }
    text = "\n".join(
        [
            "Acme Tools Ltd\nInvoice number INV-2041\nDate 8 March 2024\nDue 7 April 2024\nBirch Homes, PO 7731",
            *(f"Steel bracket, size {size}      2      6.25      12.50" for size in range(101, 141)),
            "Subtotal 500.00\nTax 100.00\nTotal 600.00\nPlease pay 600.00 to Acme Tools Ltd within 30 days.",
        ]
    )
    fields = fieldscore.Schema({name: kind for kind, values in by_type.items() for name in values}).root.leaves
    sought = [Sought(ROOT.member(field.path), field, by_type[field.type][field.path]) for field in fields]
    searched = Document(text)
    calls = {
        "a new text": lambda: locate(Document(text), sought),
        "a text searched before": lambda: locate(searched, sought),
    }
    for name, call in calls.items():
        seconds = min(timeit.repeat(call, number=1, repeat=200))
        report(f"ten fields in {name}", f"{seconds * 1000:.2f} ms for {len(text):,} characters", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=SHARED / "data")
    parser.add_argument("--docile", type=Path, default=SHARED / "theirs/docile/tests/data/sample-dataset")
    parser.add_argument("--against", type=Path)
    arguments = parser.parse_args()
    header_fields()
    mileage_rows(arguments.data)
    docile(arguments.docile)
    if arguments.against:
        mileage_time(arguments.data, arguments.against)
