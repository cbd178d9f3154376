"""Whether boxes hold their values, how much gold OCR finds in real scans, and the memory that large files take.

python -m benchmarks.documents [boxes] [scans] [memory] [plain] [--theirs DIR] [--against DIR]

`plain` compares scoring without documents in this checkout and in the one that `--against` names.
"""

import argparse
import json
import multiprocessing
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from PIL import Image

import fieldscore
from benchmarks import made_up_pages, workloads
from benchmarks.measuring import least, process_usage, report

ROOT = Path(__file__).resolve().parents[1]
# Azure's gold works these out, where a page has only a sign for the currency, or a city.
NOT_PRINTED = ("currency_code", "country")


def boxes(folder: Path) -> None:
    layers = list(product(range(4), range(4), range(5)))
    for name, pages in (("text layers", layers), ("scans", [(ink, 0, 0) for ink in range(4)])):
        held = count = 0
        for seed, (ink, rotate, _) in enumerate(pages):
            known = made_up_pages.write_values(path := folder / "values.pdf", seed=seed, ink=ink, rotate=rotate)
            if name == "scans":
                made_up_pages.scan(path)
            held, count = held + made_up_pages.count_held(path, known), count + len(known)
        report(f"boxes that hold their value, in {name}", f"{held / count:.1%} ({held} of {count})", "at least 99%")


def _scans(theirs: Path) -> Iterator[tuple[Path, Any, Any]]:
    """Each scan or photograph, with its gold and any schema."""
    for path in theirs.glob("docubench/documents/*.jpeg"):
        gold = json.loads((theirs / f"docubench/labels/{path.stem}.json").read_bytes())
        yield path, gold, theirs / f"docubench/schemas/{path.stem}.json"
    for path in sorted(theirs.glob("azure-invoices/**/invoice_[3-6].pdf")):
        yield path, json.loads(path.with_suffix(".json").read_bytes())["0_expected"], None
    for path in theirs.glob("docile/**/*.pdf"):
        labels = json.loads((path.parents[1] / f"annotations/{path.stem}.json").read_bytes())
        values = labels["field_extractions"] + labels["line_item_extractions"]
        gold = {f"v{at}": each["text"] for at, each in enumerate(values)}
        yield path, gold, dict.fromkeys(gold, "text")


def scans(theirs: Path) -> None:
    every = []
    for path, gold, schema in _scans(theirs):
        cases = {path.stem: gold}
        with warnings.catch_warnings(action="ignore", category=fieldscore.InputWarning):
            result = fieldscore.score(cases, cases, schema, documents=path.parent, ground=True, extra_gold="ignore")
        verdicts = result.to_pandas().dropna(subset="place")
        printed = verdicts[~verdicts["field"].str.endswith(NOT_PRINTED)]
        found = [place is not None for places in printed["place"] for place in places]
        if not found:
            sys.exit(f"{path.name} was not read.")
        report(f"  {path.name}", f"{sum(found)} of {len(found)}", "")
        every += found
    report("gold found in scans", f"{sum(every) / len(every):.1%} ({sum(every)} of {len(every)})", "at least 85%")


def _write_large(path: Path) -> None:
    if path.suffix == ".pdf":
        made_up_pages.write_long(path, pages=2000)
    else:
        image = made_up_pages.picture("TOTAL 4711.25", size=(1000, 1190)).resize((10_000, 11_900), Image.NEAREST)
        image.convert("RGBA" if path.suffix == ".png" else "RGB").save(path, compression="tiff_lzw", method=0)


def memory(folder: Path) -> None:
    gold, answers = folder / "gold.jsonl", folder / "answers.jsonl"
    gold.write_text(json.dumps({"id": "large", "fields": {"total": "number"}, "gold": {"total": 4711.25}}))
    answers.write_text(json.dumps({"id": "large", "prediction": {"total": 12.34}}))
    for name, suffix in (("2,000 pages", ".pdf"), *product(["119 megapixels"], (".png", ".jpg", ".tif"))):
        path = folder / f"large{suffix}"
        # In a process of its own, because a child's peak memory starts from its parent's.
        (writer := multiprocessing.Process(target=_write_large, args=[path])).start()
        writer.join()
        options = ["--documents", folder, "--ground", "--report", page := folder / "report.html"]
        os.environ["TYPED_EXTRACTION_CACHE"] = tempfile.mkdtemp(dir=folder)  # Empty, so that OCR runs.
        usage = process_usage([sys.executable, "-m", "fieldscore.cli", "score", gold, answers, *options])
        if "data:image/" not in page.read_text():
            sys.exit(f"The report has no crop of {path.name}.")
        report(f"{name}, {suffix}", f"{usage.peak_megabytes:.0f} MB at peak, {usage.cpu_seconds:.0f} s", "under 1 GB")
        path.unlink()
        page.unlink()


def plain(folder: Path, against: Path | None) -> None:
    if against is None:
        report("plain scoring", "not measured", "it needs --against")
        return

    def seconds(checkout: Path) -> float:
        code = f"import sys; sys.path.insert(0, {str(checkout)!r}); from fieldscore.cli.main import main; main()"
        files = folder / "cases.jsonl", folder / "predictions.jsonl"
        return process_usage([sys.executable, "-c", code, "score", *files, "--json"]).cpu_seconds

    workloads.write(folder, workloads.generate("mixed", 20_000))
    ours, theirs = least(7, partial(seconds, ROOT), partial(seconds, against))
    report("plain scoring, against the other", f"{ours / theirs:.2f}x ({ours:.2f} s, {theirs:.2f} s)", "no slower")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["memory", "boxes", "scans", "plain"])
    parser.add_argument("--theirs", type=Path, default=ROOT.parent / "shared/theirs", help="holds the scans")
    parser.add_argument("--against", type=Path, help="another checkout of this package")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        parts = {
            "memory": partial(memory, folder),
            "boxes": partial(boxes, folder),
            "scans": partial(scans, arguments.theirs),
            "plain": partial(plain, folder, arguments.against),
        }
        for part in arguments.parts:
            parts[part]()


if __name__ == "__main__":
    main()
