"""The command's CPU time as a ratio to the published scorer's, and how it scales.

    python -m benchmarks.speed [ratios] [scaling] [startup] [calls] [family] [--reference DIR] [--against DIR]

Both scorers run as whole processes on the same two files. Each side's start-up, the CPU of a one-case run, is
subtracted and reported apart. `family` compares this checkout with the one that `--against` names, such as a release.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import fieldscore
from benchmarks import workloads
from benchmarks.measuring import call_seconds, process_usage, report, typical

ROOT = Path(__file__).resolve().parents[1]
RATIO_TARGETS = {"mixed": (40_000, 3.8, 12), "clauses": (1_000, 7.5, 20), "longlist": (300, 30, 100)}
EMPTY_COMMAND = "import numpy, typer; typer.run(lambda: None)"


class Bench:
    def __init__(self, folder: Path, reference: Path, repeats: int, against: Path | None, data: Path) -> None:
        self.folder, self.reference, self.repeats, self.against, self.data = folder, reference, repeats, against, data

    def files(self, workload: str, cases: int, items: int = 100) -> tuple[Path, Path]:
        folder = self.folder / f"{workload}-{cases}-{items}"
        if not folder.exists():
            workloads.write(folder, workloads.generate(workload, cases, items=items))
        return folder / "cases.jsonl", folder / "predictions.jsonl"

    def our_command(self, files: tuple[Path, Path]) -> list[object]:
        return [sys.executable, "-m", "fieldscore.cli", "score", *files, "--json"]

    def ours(self, files: tuple[Path, Path]) -> float:
        return process_usage(self.our_command(files)).cpu_seconds

    def published(self, files: tuple[Path, Path]) -> float:
        return process_usage([sys.executable, self.reference / "run_published.py", *files]).cpu_seconds

    def ratios(self) -> None:
        for workload, (cases, must, aim) in RATIO_TARGETS.items():
            sizes = self.files(workload, cases), self.files(workload, 1)
            runs = [partial(scorer, files) for scorer in (self.ours, self.published) for files in sizes]
            ours, our_start, theirs, their_start = typical(self.repeats, *runs)
            ours, theirs = ours - our_start, theirs - their_start
            figure = f"{theirs / ours:.1f}x ({ours:.2f} s against {theirs:.2f} s)"
            report(f"{workload}, {cases:,} cases", figure, f"at least {must}x, aiming for {aim}x")
            report("  start-up, subtracted", f"{our_start:.2f} s against {their_start:.2f} s", "")

    def scaling(self) -> None:
        def growth(small: tuple[Path, Path], large: tuple[Path, Path]) -> str:
            runs = [partial(self.ours, files) for files in (self.files("mixed", 1), small, large)]
            start, small_cost, large_cost = typical(self.repeats, *runs)
            return f"{(large_cost - start) / (small_cost - start):.1f}x the CPU"

        million = self.files("mixed", 100_000)
        report("100,000 cases against 10,000", growth(self.files("mixed", 10_000), million), "at most 12x")
        lists = self.files("longlist", 300), self.files("longlist", 300, 1000)
        report("lists of 1,000 against lists of 100", growth(*lists), "at most 20x")
        backwards = self.folder / "backwards.jsonl"
        with million[1].open("rb") as source, backwards.open("wb") as target:
            starts = [0, *(source.tell() for _ in iter(source.readline, b""))][:-1]
            for start in reversed(starts):  # Line by line, because a child's peak memory starts from its parent's.
                source.seek(start)
                target.write(source.readline())
        for name, files in (("in order", million), ("predictions reversed", (million[0], backwards))):
            peak = process_usage(self.our_command(files)).peak_megabytes
            report(f"1,000,000 fields, {name}", f"{peak:.0f} MB at peak", "under 500 MB")

    def startup(self) -> None:
        ours, empty = typical(
            5 * self.repeats,
            partial(self.ours, self.files("mixed", 1)),
            lambda: process_usage([sys.executable, "-c", EMPTY_COMMAND]).cpu_seconds,
        )
        figure = f"{ours / empty:.2f}x ({ours:.3f} s against {empty:.3f} s)"
        report("start-up against an empty Typer command", figure, "at most 1.25x")

    def calls(self) -> None:
        import evaluate

        cases, predictions = ([json.loads(line) for line in path.open("rb")] for path in self.files("mixed", 10_000))
        metric = evaluate.load(str(ROOT / "typed_extraction.py"))
        through_metric, direct = typical(
            self.repeats,
            partial(call_seconds, lambda: metric.compute(predictions=predictions, references=cases)),
            partial(call_seconds, lambda: fieldscore.score(predictions, cases).summary()),
        )
        report("metric.compute against fieldscore.score", f"{through_metric / direct:.2f}x", "at most 1.2x")

        invoices = [pair for pair in zip(cases, predictions, strict=True) if pair[0]["family"] == "invoice"]
        schema = fieldscore.Schema(invoices[0][0]["fields"])

        def rewards() -> list[float]:
            return [fieldscore.score([row["prediction"]], [case["gold"]], schema)["partial"] for case, row in invoices]

        (seconds,) = typical(self.repeats, partial(call_seconds, rewards))
        report("one case of ten fields, as a reward", f"{1000 * seconds / len(invoices):.3f} ms", "at most 0.2 ms")

    def family(self) -> None:
        if self.against is None:
            report("the longlist family", "not measured", "it needs --against")
            return
        runs = (partial(self.family_seconds, checkout) for checkout in (ROOT, self.against))
        ours, theirs = typical(self.repeats, *runs)
        figure = f"{ours / theirs:.2f}x ({ours:.2f} s against {theirs:.2f} s)"
        report("the longlist family, against the other", figure, "at most 0.5x of release 0.2.0")

    def family_seconds(self, checkout: Path) -> float:
        command = [sys.executable, ROOT / "benchmarks/longlist_family.py", checkout.resolve(), self.data]
        return float(subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}))


def main() -> None:
    parts = ["ratios", "scaling", "startup", "calls", "family"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument(
        "--reference", type=Path, default=ROOT.parent / "shared/reference", help="holds run_published.py"
    )
    parser.add_argument("--against", type=Path, help="another checkout of this package")
    parser.add_argument("--data-dir", type=Path, default=ROOT.parent / "shared/data", help="holds LongListBench")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the workloads between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        bench = Bench(folder, arguments.reference, arguments.repeats, arguments.against, arguments.data_dir)
        for part in arguments.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
