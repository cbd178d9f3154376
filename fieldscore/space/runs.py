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
from fieldscore.core.base.located import Located, located
from fieldscore.core.base.options import Options
from fieldscore.core.base.rates import read_rate
from fieldscore.core.base.wording import counted
from fieldscore.core.fields.field import Field
from fieldscore.core.labels.case import limit_cases, read_cases
from fieldscore.core.replies.reply_json import find_object
from fieldscore.core.results.comparison import compare
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.acceptance import check_max_error
from fieldscore.files import write_text
from fieldscore.readers.source import Encodings, Source, Upload
from fieldscore.report.files.verdicts import verdict_writer
from fieldscore.report.findings import findings
from fieldscore.report.html.about import names_of
from fieldscore.report.html.page import render, write_page
from fieldscore.report.html.result import DEFAULT_MAX_ERROR, result_view, scope, title_for
from fieldscore.report.winner import find_winner
from fieldscore.space.advice.file_kinds import is_raw_reply, notice_swap
from fieldscore.space.advice.slips import json_slip, relocated
from fieldscore.space.advice.wording import BASELINE, CASES, OPTIONS, PREDICTIONS, RUN_BOXES, SCHEMA, on_page
from fieldscore.space.catalog import Catalog
from fieldscore.space.controls import option_values
from fieldscore.space.notices import Notices, noticing
from fieldscore.space.transfers import Given, outbox, paths, source, uploaded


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


def _cases(run: Run, catalog: Catalog, scratch: Path) -> Any:
    if run.family:
        return located(catalog.cases(run.family, run.split), run.family)
    return source(run.cases, CASES, scratch)


@reading(errors.PREDICTIONS)
def _reply(upload: Upload, cases: Any, schema: Any, options: Options) -> Located:
    """A raw reply as the prediction for the only case, or else for the case that its file is named after."""
    text = Encodings(options.encoding).apply(Source.of(upload), takes_default=False).text()
    with noting_warnings({}, silently=True):  # Scoring gives the gold's warnings.
        ids = [case.id for case in api.read_references(cases, schema, options)]
    if not isinstance(find_object(text), dict) and (slip := json_slip(text, upload.name)):
        warn(slip)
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
    given = run.baseline if box == BASELINE else run.predictions
    system: Any = source(given, box, scratch)
    schema = uploaded(run.schema, SCHEMA) if run.schema else None
    options, cases = option_values(run.boxes), _cases(run, catalog, scratch)
    if box == PREDICTIONS and run.cases:
        notice_swap(paths(run.cases)[0], paths(given)[0], PREDICTIONS)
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
    system = run.baseline if box == BASELINE else run.predictions
    uploads: dict[str | None, Given] = {errors.GOLD: run.cases, errors.SCHEMA: run.schema, errors.PREDICTIONS: system}
    with TemporaryDirectory() as scratch, noticing(boxes, Path(scratch, CASES), Path(scratch, box)) as notices:
        try:
            result = _result(run, box, catalog, Path(scratch))
        except InputError as error:
            raise relocated(error, paths(uploads.get(error.about))) from None
    return result and replace(result, _origin=replace(result._origin, warnings=tuple(notices.warnings))), notices


def _only_schema(result: Result) -> dict[str, Any] | None:
    schemas = {case.schema.digest: case.schema for case in table_of(result).evidence.cases}
    return schemas.popitem()[1].to_dict() if len(schemas) == 1 else None


def _scored(run: Run, result: Result, baseline: Result | None = None) -> Scored:
    names = _name(run.predictions), _name(run.baseline)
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
    files = paths(given)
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
