"""Imports point one way, toward the core, and heavy libraries wait until a call needs them."""

import ast
import doctest
import importlib
import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import fieldscore

PACKAGE = Path(fieldscore.__file__).parent
SOURCES = sorted(PACKAGE.rglob("*.py"))
HEAVY = {"babel", "datasets", "evaluate", "gradio", "jinja2", "matplotlib", "openai", "openpyxl", "pandas", "pyarrow"}
HEAVY |= {"scipy", "torch", "yaml"}  # Not pydantic, which recent versions of Typer import themselves.


def imported(statements):
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def tree_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def test_each_layer_imports_only_those_below_it(root):
    program = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    run = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_the_core_needs_only_numpy():
    for path in (PACKAGE / "core").rglob("*.py"):
        tree = tree_of(path)
        assert {name.split(".")[0] for name in imported(tree.body)} <= {"numpy", *sys.stdlib_module_names}, path
        assert not any(name.startswith("fieldscore") for name in imported(ast.walk(tree))), path


def test_scoring_imports_no_heavy_library(jsonl):
    cases = jsonl("cases.jsonl", [{"fields": {"f": "date"}, "gold": {"f": "2024-03-05"}}])
    program = (
        "import atexit, json, sys; atexit.register(lambda: print(json.dumps(list(sys.modules)), file=sys.stderr));"
        "from fieldscore.cli.main import main; main()"
    )
    for arguments in (["score", cases, jsonl("predictions.jsonl", [{"f": "2024-03-06"}])], ["--help"]):
        run = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, check=True)
        assert HEAVY.intersection(json.loads(run.stderr)) == set()


def test_a_plain_run_imports_nothing_that_only_other_work_needs(jsonl):
    cases = jsonl("cases.jsonl", [{"fields": {"f": "date"}, "gold": {"f": "2024-03-05"}}])
    command = [sys.executable, "-X", "importtime", "-m", "fieldscore.cli", "score", cases, jsonl("run.jsonl", [{}])]
    imports = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True).stderr
    unused = ("core.stats", "core.tagging", "core.inputs.sheets.records", "documents", "production")
    assert "fieldscore.core.scoring" in imports
    assert [name for name in unused if f"fieldscore.{name}" in imports] == []


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(fieldscore, name)) for name in fieldscore.__all__)
    assert fieldscore.__version__ == metadata.version("typed-extraction")


@pytest.mark.parametrize(
    "path", [path for path in SOURCES if " >>> " in path.read_text(encoding="utf-8")], ids=lambda path: path.stem
)
def test_docstring_examples(path):
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    outcome = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert outcome.attempted and not outcome.failed
