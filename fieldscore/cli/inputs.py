"""The arguments that commands share, and what they load."""

import functools
import inspect
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

import typer

from fieldscore.api import read_references, score_sources, spellings
from fieldscore.cli.flags import Command, as_flags, takes_flags
from fieldscore.cli.output import progress
from fieldscore.cli.process import keep_until_exit
from fieldscore.core.base.declarations import Option, option, options_of
from fieldscore.core.base.errors import Heard, InputError, noting_warnings
from fieldscore.core.base.located import located
from fieldscore.core.base.options import CASES, SCORING, Options
from fieldscore.core.base.wording import counted, suggest
from fieldscore.core.fields.schema import Schema
from fieldscore.core.inputs.case_schemas import SchemasById
from fieldscore.core.labels.case import Case
from fieldscore.core.results.result import Result
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.schemas import load_schemas

CasesArgument = Annotated[
    str, typer.Argument(help="A file or folder of cases, or a family such as cuad.", show_default=False)
]
BatchArgument = Annotated[
    Path, typer.Argument(help="A folder of documents, or cases that need no gold.", show_default=False)
]
PolicyOption = Annotated[Path, typer.Option(metavar="FILE", help="The policy that calibrate wrote.")]
PredictionsArgument = Annotated[Path, typer.Argument(help="A file or folder of predictions.", show_default=False)]
RoutedArgument = Annotated[Path, typer.Argument(help="The predictions that route wrote.", show_default=False)]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
NoPassagesFlag = Annotated[
    bool, typer.Option("--no-passages", help="Leave out the documents' text and pictures.", rich_help_panel="Report")
]


@dataclass(frozen=True)
class CaseInputs:
    """Which cases a command works on."""

    cases: str
    options: Options
    schema: str | None = option(
        None,
        "The fields of every case: a JSON or YAML file, module:Class, or a folder with a file for each case.",
        CASES,
        metavar="FILE",
    )
    data_dir: str | None = option(
        None, "Read a family's files from DIR/FAMILY, and never download.", CASES, metavar="DIR"
    )
    split: str = option("test", "The family's split.", CASES, metavar="NAME")
    documents: str | None = option(
        None,
        "Each case's document, named by its id: PDF, image, DOCX, xlsx, HTML, XML, CSV or text.",
        CASES,
        metavar="FOLDER",
    )
    _family_warnings: Heard = field(default_factory=dict, init=False)  # A family is loaded once, for every system.

    offered: ClassVar[list[Option]] = [each for each in options_of(Options) if each.group != SCORING]

    @property
    def files(self) -> list[str | Path | None]:
        """What the cases are read from, which no output may replace."""
        return [self.schema, self.cases if self._family_cases is None else None]

    @property
    def flags(self) -> list[str]:
        """What another command needs, to read the same cases."""
        return [*as_flags(options_of(self), self), *as_flags(self.offered, self.options)]

    @functools.cached_property
    def compiled_schema(self) -> Schema | SchemasById | None:
        return load_schemas(self.schema, encoding=self.options.encoding)

    @functools.cached_property
    def _family_cases(self) -> list[dict[str, Any]] | None:
        """The cases, if CASES names a family. A file of that name wins, but a folder does not."""
        if Path(self.cases).is_file():
            return None
        from fieldscore import families

        if self.cases in families.NAMES:
            with noting_warnings(self._family_warnings):
                return families.load_cases(self.cases, split=self.split, data_dir=self.data_dir)
        if not Path(self.cases).exists():
            remedy = "Check the path." if Path(self.cases).suffix else suggest(self.cases, families.NAMES)
            raise InputError(f"there is no such file or family. {remedy}", at=self.cases)
        return None

    @property
    def references(self) -> Any:
        return self.cases if self._family_cases is None else located(self._family_cases, self.cases)

    def read(self) -> list[Case]:
        """The validated cases that `--limit` selects, to show their schema."""
        return read_references(self.references, self.compiled_schema, self.options, to_show_schema=True)


class ScoringInputs(CaseInputs):
    """The cases, and how to score predictions against them."""

    offered = options_of(Options)

    @functools.cached_property
    def _with_matching(self) -> Options:
        return with_matching_read(self.options)

    def score(self, predictions: Path) -> Result:
        watch = functools.partial(progress, activity=f"Scoring {predictions.name}")
        result = score_sources(
            predictions, self.references, self.compiled_schema, self._with_matching, self.documents, watch
        )
        if not result["fields"]:
            raise InputError("there is nothing to score. Give at least one case with a labelled field.", at=self.cases)
        keep_until_exit(result)
        origin = result._origin
        warnings, paths = (*self._family_warnings, *origin.warnings), spellings([self.schema, self.data_dir])
        return replace(result, _origin=replace(origin, warnings=warnings, paths=origin.paths + paths))


def run_names(paths: list[Path], given: list[str] | None) -> list[str]:
    """Files' stems where those tell them apart, otherwise their paths, numbered if a file is given twice."""
    if given:
        if len(given) != len(paths) or len(set(given)) < len(given):
            raise InputError(f"There are {counted(len(paths), 'file')}, so give --name as often, each time another.")
        return given
    stems = {path: path.resolve().name if path.is_dir() else path.stem for path in paths}  # gpt-4.1 has no suffix.
    distinct = len(set(stems.values())) == len(stems)
    names, seen = [], Counter[str]()
    for path in paths:
        label = stems[path] if distinct else str(path)
        while (numbered := f"{label} ({seen[label] + 1})" if seen[label] else label) in names:
            seen[label] += 1
        names.append(numbered)
    return names


def check_no_passages(no_passages: bool, report: Path | None) -> None:
    if no_passages and not report:
        raise InputError("--no-passages shapes the report. Add --report.")


def takes_inputs(command: Command) -> Command:
    """Spread a command's first parameter, `CaseInputs` or `ScoringInputs`, into the arguments that Typer sees."""
    first, *own = inspect.signature(command).parameters.values()
    kind = first.annotation

    @functools.wraps(command)
    def spread(cases: str, **arguments: Any) -> None:
        given = {each.name: arguments.pop(each.name) for each in kind.offered}
        options = Options(**{name: value for name, value in given.items() if value is not None})
        command(kind(cases, options, **{each.name: arguments.pop(each.name) for each in options_of(kind)}), **arguments)

    cases = inspect.Parameter("cases", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=CasesArgument)
    spread.__signature__ = inspect.Signature([cases, *own])  # type: ignore[attr-defined]
    return takes_flags([*options_of(kind), *kind.offered])(spread)
