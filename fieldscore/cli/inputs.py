"""The arguments that commands share, and what they load."""

import functools
import inspect
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

import typer

from fieldscore.api import read_references
from fieldscore.cli.flags import Command, as_flags, with_flags
from fieldscore.cli.output import progress
from fieldscore.cli.process import keep_until_exit
from fieldscore.core import scoring
from fieldscore.core.base.declarations import Option, option, options_of
from fieldscore.core.base.errors import InputError, noting_warnings
from fieldscore.core.base.located import Located, located
from fieldscore.core.base.options import CASES, SCORING, Options
from fieldscore.core.base.wording import suggest
from fieldscore.core.fields.schema import Schema
from fieldscore.core.inputs.case_schemas import SchemasById
from fieldscore.core.labels.case import Case
from fieldscore.core.results.result import Result
from fieldscore.readers import open_files
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.origin import warn_if_own_gold, with_origin
from fieldscore.readers.originals import open_documents
from fieldscore.readers.schemas import load_schemas

DOCUMENTS_HELP = "Each case's document, named by its id: PDF, image, DOCX, HTML, XML, CSV or text."
CasesArgument = Annotated[
    str, typer.Argument(help="A file or folder of cases, or a family such as cuad.", show_default=False)
]
PredictionsArgument = Annotated[Path, typer.Argument(help="A file or folder of predictions.", show_default=False)]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
NoPassagesFlag = Annotated[
    bool, typer.Option("--no-passages", help="Leave the documents' text out of the page.", rich_help_panel="Report")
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
    documents: str | None = option(None, DOCUMENTS_HELP, CASES, metavar="FOLDER")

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
    def _heard_once(self) -> dict[str, None]:
        """Warnings about what is loaded only once, which hold for every system."""
        return {}

    @functools.cached_property
    def compiled_schema(self) -> Schema | SchemasById | None:
        with noting_warnings(self._heard_once):
            return load_schemas(self.schema, encoding=self.options.encoding)

    @functools.cached_property
    def _family_cases(self) -> list[dict[str, Any]] | None:
        """The cases, if CASES names a family. A file of that name wins, but a folder does not."""
        if Path(self.cases).is_file():
            return None
        from fieldscore import families

        if self.cases in families.NAMES:
            with noting_warnings(self._heard_once):
                return families.load_cases(self.cases, split=self.split, data_dir=self.data_dir)
        if not Path(self.cases).exists():
            remedy = "Check the path." if Path(self.cases).suffix else suggest(self.cases, families.NAMES)
            raise InputError(f"there is no such file or family. {remedy}", at=self.cases)
        return None

    @property
    def references(self) -> Any:
        return self.cases if self._family_cases is None else located(self._family_cases, self.cases)

    def read(self, *, to_show_schema: bool = False) -> list[Case]:
        """The validated cases that `--limit` selects."""
        return read_references(
            self.references, self.compiled_schema, self.options, documents=self.documents, to_show_schema=to_show_schema
        )


class ScoringInputs(CaseInputs):
    """The cases, and how to score predictions against them."""

    offered = options_of(Options)

    def score(self, predictions: Path) -> Result:
        with noting_warnings({}) as heard:
            schema, folder = self.compiled_schema, open_documents(self.documents, self.options.encoding)
            answers, references = open_files(predictions, self.references, self.options.encoding)
            if isinstance(references, Located):
                references = replace(references, rows=progress(references, f"Scoring {predictions.name}"))
            result = scoring.score(answers, references, schema, with_matching_read(self.options), folder)
            warn_if_own_gold(result, predictions, self.references)
        others = (self.cases, self.schema, self.documents, self.data_dir)
        result = with_origin(result, self._heard_once | heard, predictions, *others)
        if not result["fields"]:
            raise InputError("there is nothing to score. Give at least one case with a labelled field.", at=self.cases)
        keep_until_exit(result)
        return result


def takes_inputs(command: Command, more: Iterable[Option] = ()) -> Command:
    """Spread a command's first parameter, `CaseInputs` or `ScoringInputs`, into the arguments that Typer sees.

    The command gets the values of any `more` options as keywords.
    """
    first, *own = inspect.signature(command).parameters.values()
    kind = first.annotation

    @functools.wraps(command)
    def spread(cases: str, **arguments: Any) -> None:
        given = {each.name: arguments.pop(each.name) for each in kind.offered}
        options = Options(**{name: value for name, value in given.items() if value is not None})
        command(kind(cases, options, **{each.name: arguments.pop(each.name) for each in options_of(kind)}), **arguments)

    cases = inspect.Parameter("cases", inspect.Parameter.KEYWORD_ONLY, annotation=CasesArgument)
    return with_flags(spread, [cases, *own], [*more, *options_of(kind), *kind.offered])
