"""Full gold in the place of the person who answers `label`'s questions."""

from typing import Any

from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import UNLABELLED, Field
from fieldscore.core.judging.rows import Item, Rows
from fieldscore.core.labels.case import Case
from fieldscore.core.labels.gold import GoldLeaves
from fieldscore.labelling.job import Job
from fieldscore.labelling.question import Kind, Question
from fieldscore.labelling.values import gold_as_answer, gold_as_answers, plain_row, plain_value


class StandIn:
    """Finds the row that a question is about as a person would: it is the one that a run's row is most like."""

    def __init__(self, job: Job, gold: list[Case]) -> None:
        self._job, self._gold = job, {case.id: case for case in gold}
        self._items: dict[tuple[str, str], dict[tuple[str, Any], Item]] = {}

    def answer(self, question: Question) -> None:
        if (value := self._truth(question)) is UNLABELLED:
            question.unclear()
        else:
            question.settle(value)

    def _truth(self, question: Question) -> Any:
        topic, case = question._topic, self._gold[question.id]
        rules, field = self._job.rules_of(case), topic.field
        if topic.kind is Kind.ROW:
            assert field.record
            rows = (self._item(case, run, field.path, own.positions) for run, own in topic.within.items())
            found = {id(row): row for row in rows if row}.values()
            return [plain_row(field.record, gold_as_answers(field.record, row), rules) for row in found] or None
        record, holder = self._holder(case, field, topic.within)
        gold = holder.values[record.position[field.path]] if holder else None
        if gold is UNLABELLED:
            return gold
        if topic.kind is Kind.COUNT:
            return len(gold or ())
        if topic.kind is Kind.MISSING:
            had = {id(item.gold) for run in topic.within for item in self._paired(case, run).values()}
            gold = [row for row in gold or () if id(row) not in had] or None
        if type(gold) is tuple:
            return {"value": gold[0], "alternatives": list(gold[1:])}
        value = plain_value(field, gold_as_answer(field, gold), rules)
        return {"value": value} if isinstance(value, dict) else value

    def _holder(self, case: Case, field: Field, within: dict[str, Any]) -> tuple[RecordField, GoldLeaves | None]:
        """The gold's case or line item that has this field."""
        if not field.in_line_item:
            return case.schema.root, case.gold
        lists = (each for _, each in case.schema.root.every_field() if each.line_item)
        around = next(each for each in lists if each.line_item and field.path in each.line_item.position)
        assert around.line_item
        rows = (self._item(case, run, around.path, own.positions) for run, own in within.items())
        return around.line_item, next(filter(None, rows), None)

    def _item(self, case: Case, run: str, path: str, positions: tuple[int, ...]) -> GoldLeaves | None:
        item = self._paired(case, run).get((path, positions))
        return item and item.gold

    def _paired(self, case: Case, run: str) -> dict[tuple[str, Any], Item]:
        if (case.id, run) not in self._items:
            rows = Rows(self._job.rules_of(case))
            rows.add(case.schema.root, case.gold, self._job.answers_of(case.id)[run])
            answered = (item for item in rows.items if item.answer_position is not None)
            self._items[case.id, run] = {(item.field.path, item.answer_positions): item for item in answered}
        return self._items[case.id, run]
