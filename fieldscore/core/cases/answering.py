"""From a run's predictions to their answers, whether or not there is gold to judge them by."""

from ..base.errors import warn
from ..base.options import Options
from ..base.values import with_keys_as
from ..base.wording import counted, listed
from ..fields.opaque_names import with_opaque_names
from ..fields.shapes.reshaping import reshaped
from ..matching.rules import RULES
from ..replies.documents.fitting import Fitting
from ..replies.documents.found import ServiceFields
from ..replies.reasons import OTHER_FIELDS, mended
from ..replies.reply_json import lacks_every_field
from .answers import AnswerReader, Answers
from .case import Case
from .coercion import Coercion
from .key_spelling import with_fields_named
from .matched import with_answers_from, without_weightless_answers
from .predictions import Prediction


class RunReader:
    """Reads one prediction after another, and afterwards warns of what they had in common."""

    def __init__(self, options: Options) -> None:
        self._reader = AnswerReader(parses_text=bool(options.coerce), ignores_extra=options.extra_gold == "ignore")
        self._coercion = Coercion(options, self._reader) if options.coerce else None
        self._reads_any_object = options.rules is not None and RULES[options.rules].reads_any_object
        self._fitting = Fitting(options)
        self._off_schema: list[str] = []

    def answers(self, case: Case, prediction: Prediction) -> Answers | str:
        """An answer for each of the case's leaves, or why the case failed."""
        record, accented = case.schema.root, case.schema.accented_names
        given, failure = prediction.answers, prediction.failure
        if failure is not None and self._coercion:
            reading = mended(failure)
            given, failure = (reading, None) if isinstance(reading, dict) else (given, reading)
        if not isinstance(given, ServiceFields):
            given = with_keys_as(accented, given) if accented else given
            given = with_opaque_names(record.names, given) if case.schema.has_opaque_names else given
        if isinstance(given, ServiceFields):
            reading = self._fitting.answers(record, given)
            given, failure = (reading, None) if isinstance(reading, dict) else ({}, reading)
        elif case.schema.has_from:
            given = with_answers_from(record, given)
        if not self._reads_any_object:
            given = with_fields_named(record, given)
        if case.schema.has_shapes and given:
            given = reshaped(record, given)
        if failure is None and not self._reads_any_object:
            failure = lacks_every_field(given, record.names)
        if failure is not None:
            self._off_schema += [str(failure)] * failure.startswith(OTHER_FIELDS)
            return str(failure)
        answers = self._reader.read(record, given, Answers([], [], [], []))
        answers = self._coercion.answers(record, answers) if self._coercion else answers
        return without_weightless_answers(record, answers) if case.schema.has_weightless else answers

    def warn(self) -> None:
        self._fitting.warn()
        if undeclared := self._reader.undeclared:
            count = counted(undeclared.total(), "predicted field")
            warn(f"Did not score {count} that the schema lacks: {listed(sorted(undeclared))}.")
        if self._off_schema:
            warn(f"Scored {counted(len(self._off_schema), 'case')} as failed because {self._off_schema[0]}.")
