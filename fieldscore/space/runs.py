"""Scoring a visitor's files, for the page and for /score alike."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from markupsafe import Markup

from fieldscore import api
from fieldscore.core.base import errors
from fieldscore.core.base.errors import InputError, noting_warnings, reading, warn
from fieldscore.core.base.keyed import ROWS
from fieldscore.core.base.located import Located, located
from fieldscore.core.base.options import Options
from fieldscore.core.base.rates import read_rate
from fieldscore.core.base.wording import counted
from fieldscore.core.fields.field import Field
from fieldscore.core.labels.case import limit_cases, read_cases
from fieldscore.core.results.comparison import compare
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.acceptance import check_max_error
from fieldscore.files import write_text
from fieldscore.readers.schemas import load_schema
from fieldscore.readers.source import Encodings, Source, Upload
from fieldscore.report.files.verdicts import verdict_writer
from fieldscore.report.findings import findings
from fieldscore.report.html.about import names_of
from fieldscore.report.html.page import render, write_page
from fieldscore.report.html.result import DEFAULT_MAX_ERROR, result_view, scope, title_for
from fieldscore.report.winner import find_winner
from fieldscore.space.advice.file_kinds import is_raw_reply, notice_swap
from fieldscore.space.advice.slips import reply_slip
from fieldscore.space.advice.wording import BASELINE, CASES, OPTIONS, PREDICTIONS, RUN_BOXES, SCHEMA, on_page
from fieldscore.space.catalog import Catalog
from fieldscore.space.controls import option_values
from fieldscore.space.folders import are_one_table, data_files, is_named_for, source, stems, system_name
from fieldscore.space.notices import Notices, noticing
from fieldscore.space.transfers import Given, check_uploaded, outbox, uploaded
from fieldscore.space.widgets import lines


@dataclass(frozen=True)
class Run:
    """The arguments of /score, named after the command's. `boxes` holds those that are options of `score`."""

    predictions: Given
    cases: Given = None
    family: str = ""
    schema: Given = None
    baseline: Given = None
    split: str = "test"
    max_error: float = DEFAULT_MAX_ERROR
    boxes: dict[str, Any] = field(default_factory=dict)
    # Only the page has these. A caller of /score names files, which are read as the command reads files.
    names: tuple[str, str] = ("", "")
    may_be_from_folders: bool = False

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Run":
        """Make a run from values in the order of ARGUMENTS."""
        given = dict(zip(ARGUMENTS, values, strict=True))
        boxes = {name: given.pop(name) for name in OPTIONS}
        given["max_error"] = read_rate(given["max_error"])
        return cls(**given, boxes=boxes)


_ORDER = ("predictions", "cases", "family", "schema", "baseline", "split", "limit", "rules", "coerce", "missing")
ARGUMENTS = tuple(dict.fromkeys((*_ORDER, "max_error", *OPTIONS)))  # Callers may give them by position.


@dataclass(frozen=True)
class Scored:
    summary: dict[str, Any]
    schema: dict[str, Any] | None  # If none was given and the cases have just one, which may have been inferred.
    view: Markup
    report_file: Path
    verdicts_file: Path


def _is_one_table(run: Run) -> bool:
    """Whether the gold is one case's line items, and not a case in each item."""
    if not run.may_be_from_folders or run.boxes.get("id_column") or not are_one_table(run.cases, run.predictions):
        return False
    if len(schemas := data_files(run.schema)) != 1:
        return True
    with noting_warnings({}, silently=True):
        return load_schema(
            uploaded(str(schemas[0]), SCHEMA), encoding=lines(run.boxes.get("encoding"))
        ).fields.keys() == {ROWS}


def _gold_is_folder(run: Run) -> bool:
    """Whether the gold has a file for each case. One file does if it is named as one of another box's many."""
    folders = [names for names in map(stems, (run.predictions, run.schema)) if len(names) > 1]
    return len(stems(run.cases)) > 1 or any(is_named_for(run.cases, names) for names in folders) or _is_one_table(run)


def _system(run: Run, box: str, catalog: Catalog, scratch: Path) -> Upload | Path:
    given = run.baseline if box == BASELINE else run.predictions
    if run.family and run.may_be_from_folders:
        ids = [case["id"] for case in catalog.cases(run.family, run.split)]
    else:
        ids = stems(run.cases) if _gold_is_folder(run) else []
    return source(given, box, scratch, as_folder=is_named_for(given, ids))


def _cases(run: Run, catalog: Catalog, scratch: Path) -> Any:
    if run.family:
        return located(catalog.cases(run.family, run.split), run.family)
    return source(run.cases, CASES, scratch, as_folder=_gold_is_folder(run))


@reading(errors.PREDICTIONS)
def _reply(upload: Upload, cases: Any, schema: Any, options: Options) -> Located:
    """A raw reply as the prediction for the only case, or else for the case that its file is named after."""
    text = Encodings(options.encoding).apply(Source.of(upload), takes_default=False).text()
    with noting_warnings({}, silently=True):  # Scoring gives the gold's warnings.
        ids = [case.id for case in api.read_references(cases, schema, options)]
    if slip := reply_slip(text):
        warn(slip.error(upload.name))
    if len(ids) == 1:
        return Located(upload.name, [(upload.name, text)])
    if (stem := Path(upload.name).stem) not in ids:
        raise InputError(
            f"this is one raw reply, but there are {counted(len(ids), 'case')}. "
            "Upload a reply for each together, every file named by its case's id.",
            at=upload.name,
        )
    return Located(upload.name, [(upload.name, {"id": stem, "prediction": text})])


def _result(run: Run, box: str, catalog: Catalog, scratch: Path) -> Result:
    """The result of the system in that box."""
    check_max_error(run.max_error)
    if bool(run.cases) == bool(run.family):
        raise InputError(f"{CASES}: Choose a family or upload cases" + (", but not both." if run.family else "."))
    # Whether the files came from folders is decided by reading them.
    for role, given in ((CASES, run.cases), (PREDICTIONS, run.predictions), (SCHEMA, run.schema)):
        for file in data_files(given):
            check_uploaded(file, role)
    system: Any = _system(run, box, catalog, scratch)
    schema = source(run.schema, SCHEMA, scratch) if run.schema else None
    options, cases = option_values(run.boxes), _cases(run, catalog, scratch)
    if box == PREDICTIONS and run.cases:
        notice_swap(data_files(run.cases)[0], data_files(run.predictions)[0], PREDICTIONS)
    if run.cases and _is_one_table(run):
        problem = f"Read {data_files(run.cases)[0].name} as one case with a list of rows, as in a folder. "
        warn(problem, "If each item is a case, give the predictions' file another name.", about=errors.GOLD)
    if isinstance(system, Upload) and is_raw_reply(system):
        system = _reply(system, _cases(run, catalog, scratch), schema, Options(**options))
    result = api.score(system, cases, schema, **options)
    if not result["fields"]:
        raise InputError("there is nothing to score. Give at least one case with a labelled field.", at=CASES)
    if box == PREDICTIONS:
        _hint(result)
    return result


@reading(errors.PREDICTIONS)
def _hint(result: Result) -> None:
    for each in findings(result):
        if each.is_forgivable:
            warn(f"{counted(each.count, 'mistake')} with the cause “{each.cause}”. ", each.advice)


def _noticed_result(run: Run, box: str, catalog: Catalog) -> tuple[Result | None, Notices]:
    """The result of the system in that box, with its warnings as the page words them. None after an error."""
    result, boxes = None, RUN_BOXES | {errors.PREDICTIONS: box}
    with (
        TemporaryDirectory() as scratch,
        noticing(boxes, *(Path(scratch, each) for each in (CASES, SCHEMA, box))) as notices,
    ):
        result = _result(run, box, catalog, Path(scratch))
    return result and replace(result, _origin=replace(result._origin, warnings=tuple(notices.warnings))), notices


def _only_schema(result: Result) -> dict[str, Any] | None:
    schemas = {case.schema.digest: case.schema for case in table_of(result).evidence.cases}
    return schemas.popitem()[1].to_dict() if len(schemas) == 1 else None


def _scored(run: Run, result: Result, baseline: Result | None = None) -> Scored:
    names = (
        run.names[0].strip() or system_name(run.predictions, PREDICTIONS),
        run.names[1].strip() or system_name(run.baseline, BASELINE),
    )
    if names[0] == names[1]:
        names = f"{names[0]} (predictions)", f"{names[1]} (baseline)"
    shown, threshold = names_of(result, baseline, names), result.threshold(run.max_error)
    comparison = compare(result, baseline, names=shown) if baseline else None
    systems = " against ".join(names) if baseline else names[0]
    about = f"{systems}, on {run.family or _name(run.cases)} · {scope(result)}"
    body = result_view(result, shown, threshold, comparison, worded=lambda advice: on_page(advice, RUN_BOXES))
    report, verdicts = outbox() / "report.html", outbox() / "verdicts.csv"
    write_page(report, body, title=title_for(names, comparison), subtitle=about)
    verdict_writer(verdicts)(result)
    schema = None if run.family or run.schema else _only_schema(result)
    winner = find_winner(comparison.verdict, names, threshold, baseline) if comparison and baseline else None
    view = render("space_result.html", scope=about, body=body)
    return Scored(result.summary() | (winner.summary if winner else {}), schema, view, report, verdicts)


def _name(given: Given) -> str:
    files = data_files(given)
    return files[0].name if len(files) == 1 else counted(len(files), "file")


def score_run(run: Run, catalog: Catalog) -> tuple[Scored | None, Notices]:
    """What was scored, or None and an error among the notices. A view shows its warnings itself."""
    results, warnings, scored = [], [], None
    for box in (PREDICTIONS, BASELINE) if run.baseline else (PREDICTIONS,):
        result, notices = _noticed_result(run, box, catalog)
        if result is None:
            return None, notices
        results.append(result)
        warnings += notices.warnings
    with noticing(RUN_BOXES) as notices, reading("baseline"):  # Only the comparison can still be refused.
        scored = _scored(run, *results)
    return scored, Notices(list(dict.fromkeys(warnings + notices.warnings)), notices.error)


def _blank(part: Field) -> Any:
    if part.line_item:
        return [_blank(part.line_item)]
    if part.record:
        return {name: _blank(member) for name, member in part.record.fields.items()}
    return {"value": None, "confidence": None}


def write_template(catalog: Catalog, family: str, split: str, limit: float | None) -> Path:
    """Predictions for a family with every answer null, to be filled in."""
    cases = limit_cases(read_cases(catalog.cases(family, split)), option_values({"limit": limit}).get("limit"))
    records = ({"id": case.id, "prediction": _blank(case.schema.root)} for case in cases)
    path = outbox() / f"{family}-{split}-template.jsonl"
    write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
    return path
