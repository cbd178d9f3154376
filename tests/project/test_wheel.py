"""What a user gets from a built wheel, far from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest

MODULES = ["app.py", "typed_extraction.py", "typed_extraction_dataset.py"]


@pytest.fixture(scope="module")
def site(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(root / "fieldscore", folder / "source/fieldscore", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", *MODULES):
        shutil.copy(root / name, folder / "source")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, folder / "source"]
    subprocess.run(build, check=True, capture_output=True, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_it_holds_every_file_of_the_package(root, site):
    files = [path for path in (root / "fieldscore").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert [
        name for name in (*MODULES, *(path.relative_to(root) for path in files)) if not (site / name).exists()
    ] == []


def test_the_command_the_report_and_the_metric_run_from_it(root, site, tmp_path):
    program = """
import sys, evaluate, fieldscore, typed_extraction
from importlib.metadata import entry_points
assert fieldscore.__file__.startswith(sys.path[1]) and typed_extraction.__file__.startswith(sys.path[1])
metric = evaluate.load(typed_extraction.__file__)
assert metric.compute(predictions=[{"n": 1}], references=[{"n": 1}], schema={"n": "number"})["exact"] == 1
entry_points(group="console_scripts")["typed-extraction"].load()()
"""
    files = [root / "examples/cases.jsonl", root / "examples/system_a.jsonl"]
    command = [sys.executable, "-c", program, "score", *files, "--report", "report.html"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "90.8%" in run.stdout and "90.8%" in (tmp_path / "report.html").read_text(encoding="utf-8")


def answer_a_question(address):
    """Load the page, its files and a document's picture as a browser would, and answer the first question."""

    def fetch(name, **arguments):
        body = json.dumps(arguments).encode() if arguments else None
        with build_opener(ProxyHandler({})).open(address + name, body, timeout=60) as reply:
            return reply.read()

    linked = re.findall(r'(?:src|href)="([\w.]+)"', fetch("").decode())
    assert "main.js" in linked and all(map(fetch, linked))
    question = json.loads(fetch("next", holder="tab", who="Ann"))["questions"][0]
    assert fetch(f"image/{question['document']}/1").startswith(b"\xff\xd8")
    answer = {"key": question["key"], "values": [{"json": question["candidates"][0]["json"]}]}
    fetch("answer", who="Ann", action="settled", answers=[answer])
    assert json.loads(fetch("next", holder="tab", who="Ann"))["history"] == [question["key"]]


def test_the_labelling_page_is_served_from_it_and_saves_an_answer(root, site, tmp_path):
    program = """
import sys, fieldscore.cli.main
assert fieldscore.__file__.startswith(sys.path[1])
fieldscore.cli.main.main()
"""
    invoices, *runs, schema = (
        root / "examples/labelling" / name for name in ("invoices", "small.jsonl", "large.jsonl", "schema.yaml")
    )
    flags = ["--schema", schema, "--labels", "labels.db", "--seed", "1", "--no-browser"]
    command, environment = [sys.executable, "-c", program, "label", invoices, *runs, *flags], {"PYTHONPATH": str(site)}
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | environment, stderr=subprocess.PIPE, text=True
    ) as job:
        try:
            said = []
            while (line := job.stderr.readline()) and not line.startswith("Open "):
                said.append(line)
            assert line, said
            answer_a_question(line.split()[1])
        finally:
            job.kill()
