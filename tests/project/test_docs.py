"""The manual's examples, run a page at a time in a folder that holds only `examples/`."""

import doctest
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import fieldscore
from fieldscore.cli import commands
from fieldscore.cli.main import COMMANDS, build_app
from fieldscore.core.base import limits

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_commands(block, cli):
    for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, _, expected = example.partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "typed-extraction", line
        run = cli(*arguments)
        status = re.search(r"# exit (\d)$", line)
        assert run.status == (int(status[1]) if status else 0), f"{line}\n{run.err}"
        shown = run.err if run.status == 2 else run.out
        assert not expected.strip() or doctest.OutputChecker().check_output(expected, shown, FLAGS), f"{line}\n{shown}"


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_examples_give_the_output_shown(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for kind, block in BLOCK.findall(text_of(page)):
        if kind == "console":
            run_commands(block, cli)
            continue
        test, report = doctest.DocTestParser().get_doctest(block, names, page.name, None, None), []
        outcome = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
        assert not outcome.failed, "".join(report)
        names = test.globs


@pytest.mark.parametrize("page", [*PAGES, ROOT / "examples/README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


@pytest.mark.parametrize("page", ["architecture.md", "extending.md"])
def test_the_modules_that_a_page_names_exist(page):
    named = re.findall(r"`((?:core|production|readers|runner|families)/[\w/.]*)`", text_of(ROOT / "docs" / page))
    assert named and [name for name in named if not (ROOT / "fieldscore" / name).exists()] == []


def test_the_reference_has_every_public_name_and_command():
    reference = text_of(ROOT / "docs/reference.md")
    assert [name for name in (*fieldscore.__all__, *COMMANDS) if not re.search(rf"`{name}\b", reference)] == []


def test_the_reference_has_every_flag():
    reference = text_of(ROOT / "docs/reference.md")
    built = typer.main.get_command(build_app(list(COMMANDS))).commands.values()
    spellings = [each.opts + each.secondary_opts for command in built for each in command.params]
    flags = [names for names in spellings if names[0].startswith("--")]
    assert flags and [names for names in flags if not any(re.search(f"{name}[ `]", reference) for name in names)] == []


def test_every_key_of_the_summary_is_defined():
    definitions = text_of(ROOT / "docs/scoring.md")
    assert [key for key in fieldscore.score([{}], [{}], {"f": "text"}).summary() if f"`{key}`" not in definitions] == []


def test_every_limit_is_stated():
    stated = text_of(ROOT / "docs/formats.md")
    sizes = {name: size for name, size in vars(limits).items() if name.startswith("MAX_")}
    written = {name: f"{size >> 20} MiB" if name.endswith("BYTES") else f"{size:,}" for name, size in sizes.items()}
    assert [name for name, size in written.items() if f"| {size}" not in stated] == []


def test_help_lists_every_command_under_a_task(cli):
    assert sorted(COMMANDS) == sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
    sections = {panel.split("─")[0].strip(): panel for panel in cli("--help").out.split("╭─")[1:]}
    assert [name for name, task in COMMANDS.items() if f"│ {name} " not in sections[task]] == []
