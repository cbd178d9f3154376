"""What the page can ask of a job. Arguments and replies are JSON, and only `standing` names a system."""

import threading
from contextlib import suppress
from functools import lru_cache
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.labelling.job import Job
from fieldscore.labelling.page.forms import given_value, known_rows, question_view, text_of
from fieldscore.labelling.page.marks import Shown
from fieldscore.labelling.question import Kind, Question
from fieldscore.readers.labels.store import Action
from fieldscore.report.plain import json_native

Data = dict[str, Any]
_AHEAD, _AHEAD_IF_WHOLE, _HISTORY = 4, 40, 200  # Questions.
_DOCUMENTS_KEPT, _LONGEST_NAME = 16, 100


class Actions:
    NAMES = ("start", "next", "question", "answer", "decide", "standing", "document", "marks", "search", "words")

    def __init__(self, job: Job) -> None:
        self.job, self.asks_name = job, False
        self._ids = list(job.cases)  # The page knows a document by its position here.
        self._numbers = {id: number for number, id in enumerate(self._ids)}
        self._holders: set[str] = set()
        self._estimating = threading.Lock()
        self._shown = lru_cache(_DOCUMENTS_KEPT)(lambda number: Shown(job, self._id(number)))

    def start(self) -> Data:
        return {"who": "" if self.asks_name else self.job.who}

    def next(self, holder: str, who: str) -> Data:
        """A person's next questions, the keys of their latest answers, and any offers to decide first."""
        self._holders.add(holder := f"page {_name(holder)}")
        questions = self.job.claim(holder, _name(who), _AHEAD_IF_WHOLE if self.job.is_whole else _AHEAD)
        offers = [
            each._asdict() | {"examples": [list(map(text_of, example)) for example in each.examples]}
            for each in getattr(self.job, "offers", ())
        ]
        return {
            "questions": [self._view(each, is_next=each is questions[0]) for each in questions],
            "history": [key for key, _ in self.job.answered_by(_name(who), _HISTORY)],
            "progress": self.job.progress,
            "offers": offers,
        }

    def question(self, key: list[str]) -> Data:
        """Any question, with the answer that it has."""
        view = self._view(question := self._question(key), is_next=True)
        if entry := self.job.store.entries().get(question._topic.key):
            view["given"] = {"action": entry.action, "text": text_of(entry.value), "who": entry.who}
        return view

    def answer(self, who: str, action: str, answers: list[Data]) -> Data:
        """Save one answer, or several of one kind. Each has a `key` and, to be settled, its `values`."""
        for each in answers:
            question = self._question(each["key"], _name(who))
            if action == Action.SETTLED:
                question.settle(given_value(question, each["values"]))
            else:
                {"unclear": question.unclear, "skipped": question.skip, "undone": question.undo}[action]()
        return self.job.progress

    def decide(self, offer: str, accept: bool) -> None:
        self.job.decide(offer, accept=accept is True)  # type: ignore[attr-defined]
        self._shown.cache_clear()

    def standing(self) -> Any:
        with self._estimating:
            return json_native(self.job.standing())

    def document(self, number: int) -> Data:
        return self._shown(number).outline()

    def marks(self, keys: list[list[str]]) -> list[Data]:
        questions = [self._question(key) for key in keys]
        return [self._shown(self._numbers[each.id]).marks(each) for each in questions]

    def search(self, number: int, text: str) -> list[Data]:
        return self._shown(number).search(text)

    def words(self, number: int, page: int, box: list[float]) -> Data:
        return self._shown(number).words(page, box)

    def image(self, number: int, page: int) -> bytes | None:
        return self._shown(number).image(page)

    def release(self) -> None:
        """Let others have the questions that browsers still hold."""
        with suppress(InputError):  # The file may be gone.
            for holder in list(self._holders):
                self.job.store.release(holder)

    def _id(self, number: int) -> str:
        if not 0 <= number < len(self._ids):
            raise InputError("There is no such document.")
        return self._ids[number]

    def _question(self, key: list[str], who: str | None = None) -> Question:
        id, address = key
        if (id, address) not in self.job.topics:
            raise InputError("This question is no longer asked. Reload the page.")
        return self.job.question((id, address), who)

    def _view(self, question: Question, *, is_next: bool) -> Data:
        """A list's rows are given only when its turn has come, since the answers before it change them."""
        known = known_rows(question) if is_next and question.kind is Kind.MISSING else []
        return question_view(question) | {"document": self._numbers[question.id], "known": known}


def _name(given: str) -> str:
    if not 0 < len(name := given.strip()) <= _LONGEST_NAME:
        raise InputError(f"Give a name of 1 to {_LONGEST_NAME} characters.")
    return name
