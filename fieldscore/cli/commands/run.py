"""`typed-extraction run`."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli.flags import takes_flags
from fieldscore.cli.inputs import CaseInputs, JsonFlag, takes_inputs
from fieldscore.cli.output import print_json, tell
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import counted
from fieldscore.core.labels.case import Case
from fieldscore.outputs import RUN, check_outputs
from fieldscore.report.plain import plain
from fieldscore.runner.material import cases_to_ask
from fieldscore.runner.running import RunSummary, run_cases
from fieldscore.runner.settings import Settings

_ALL_FAILED, _INTERRUPTED = 1, 130


@takes_inputs
@takes_flags(options_of(Settings))
def run(
    inputs: CaseInputs,
    base_url: Annotated[str, typer.Option(metavar="URL", help="The server, such as http://127.0.0.1:8080/v1.")],
    model: Annotated[str, typer.Option(metavar="NAME", help="The name that the server knows the model by.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The predictions, as JSONL. An earlier run is resumed.")],
    as_json: JsonFlag = False,
    **given: Any,
) -> None:
    """Run a model on cases, with a confidence for each field. Exits with 1 if every case failed."""
    check_outputs([(out, RUN)], [*inputs.files, given["template"]])
    readers = {"template": _read_template, "extra_body": _read_extra_body}
    given |= {name: read(given[name]) for name, read in readers.items() if given[name] is not None}
    settings = Settings(model=model, **given)
    try:
        cases = cases_to_ask(inputs.references, inputs.schema, inputs.options, inputs.documents, out, progress=True)
        summary = run_cases(cases, base_url, out, settings, progress=True)
    except KeyboardInterrupt:
        tell("Interrupted. Finished cases are saved, and the same command goes on from there.")
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        print_json(asdict(summary))
    else:
        print(_in_words(summary))
    if summary.failed == summary.cases:
        raise typer.Exit(_ALL_FAILED)
    if not as_json and not _are_documents(cases, inputs):
        command = shlex.join(["typed-extraction", "score", inputs.cases, str(out), *inputs.flags])
        print(plain(f"Score them with: {command}"))


def _are_documents(cases: list[Case], inputs: CaseInputs) -> bool:
    """Whether the cases are files of documents, which have no gold to score against."""
    return Path(inputs.cases).is_dir() and not cases[0].place.lower().endswith(".json")


def _read_template(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig").rstrip()  # An editor's last line break is not another prompt.
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text. Save it as UTF-8.", at=path) from None


def _read_extra_body(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--extra-body is not JSON ({error}). Write it like '{{\"top_k\": 20}}'.") from None


def _in_words(summary: RunSummary) -> str:
    notes = {"from an earlier run": summary.resumed, "read in windows": summary.windowed, "failed": summary.failed}
    parts = [counted(summary.cases, "case"), *(f"{count:,} {note}" for note, count in notes.items() if count)]
    return f"{', '.join(parts)}. {summary.prompt_tokens:,} tokens in, {summary.completion_tokens:,} out."
