"""A list of questions and the file of their answers. Any number of people can work through it at once."""

import getpass
import hashlib
import secrets
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Self

from fieldscore.core.answers.table import Answers
from fieldscore.core.base.errors import InputError, warn
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import counted, listed
from fieldscore.core.labels.case import Case
from fieldscore.core.matching.rules import Rules, named_rules
from fieldscore.labelling.question import Question, Topic
from fieldscore.readers.labels.digest import document_digest
from fieldscore.readers.labels.store import Action, Entry, Key, Store


class Job(ABC):
    """What `label` and `review` share. A subclass sets `cases` and `topics`."""

    cases: dict[str, Case]
    topics: dict[Key, Topic]  # In the order in which they are asked.
    is_whole = False  # Whether every value is asked, so that those on which the runs agree may be shown together.

    def __init__(self, store: Store, options: Options, who: str | None, seed: int | None = None) -> None:
        self.store, self.options, self.who = store, options, who or _user()
        self._holder, self._lock = secrets.token_hex(8), threading.RLock()
        self._given: dict[Key, None] = {}  # By `next`, and not answered since.
        self._close = weakref.finalize(self, _leave, store, self._holder)
        with store.transaction():
            if store.get("seed") is None:
                store.set("seed", secrets.randbits(48) if seed is None else seed)
        self._seed = f"{store.get('seed')}\0".encode()

    @abstractmethod
    def answers_of(self, id: str) -> dict[str, Answers]:
        """The answers of each run that did not fail this case."""

    @abstractmethod
    def standing(self) -> dict[str, Any]:
        """What the answers say so far, as JSON: a `sentence`, and `estimates` of `name`, `value`, `low`, `high`."""

    def next(self) -> Question | None:
        """The next question that nobody is working on, or None when there is none."""
        with self._lock, self.store.transaction():
            if (last := next(reversed(self._given), None)) in self.topics and last not in self.store.entries():
                assert last
                self.store.save(last, Action.PASSED, None, self.who, document_digest(self.cases[last[0]]))
            keys = self.store.claim((key for key in self._open() if key not in self._given), self._holder, 1)
            self._given |= dict.fromkeys(keys)
        return self.question(keys[0]) if keys else None

    def __iter__(self) -> Iterator[Question]:
        return iter(self.next, None)

    def claim(self, holder: str, who: str, count: int) -> list[Question]:
        """The next few questions for one person. Until they are answered, asking again gives the same."""
        with self._lock, self.store.transaction():
            self.store.release(holder)
            return [self.question(key, who) for key in self.store.claim(self._open(), holder, count)]

    def _open(self) -> Iterator[Key]:
        entries = self.store.entries()
        return (key for key in self.topics if not _is_done(entries.get(key)))

    def question(self, key: Key, who: str | None = None) -> Question:
        return Question(self, self.topics[key], who or self.who)

    def save(self, topic: Topic, action: Action, value: Any, who: str) -> None:
        digest = document_digest(topic.case)
        with self._lock:
            self.store.save(topic.key, action, value, who, digest)
            self._given.pop(topic.key, None)

    def answered_by(self, who: str, count: int) -> list[tuple[Key, Entry]]:
        """A person's latest answers, newest first."""
        entries = reversed(self.store.entries().items())
        own = ((key, each) for key, each in entries if each.who == who and key in self.topics and _is_done(each))
        return list(islice(own, count))

    @property
    def progress(self) -> dict[str, int]:
        """How many questions are `planned`, how many of those are `done`, and how many of those were `skipped`."""
        done = [each for key, each in self.store.entries().items() if key in self.topics and _is_done(each)]
        skipped = sum(each.action is not Action.SETTLED for each in done)
        return {"planned": len(self.topics), "done": len(done), "skipped": skipped}

    def draw(self, *names: str) -> bytes:
        """A permanent random number for something in this file (Ohlsson, 1995)."""
        return hashlib.blake2b(self._seed + "\0".join(names).encode(errors="surrogatepass"), digest_size=8).digest()

    def rules_of(self, case: Case) -> Rules:
        return named_rules(self.options.rules) or case.rules

    def notice_changed_documents(self) -> None:
        if changed := self.store.set_aside_changed(
            lambda id: document_digest(self.cases[id]) if id in self.cases else None
        ):
            warn(
                f"{counted(len(changed), 'document')} changed since being labelled: {listed(changed)}. "
                "Answers count only for the version that was shown, so its questions are asked again.",
                at=self.store.name,
            )

    def close(self) -> None:
        """Give up any question that is still open, and close the file."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _is_done(entry: Entry | None) -> bool:
    return entry is not None and entry.action is not Action.PASSED


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # As in a container whose user has no name.
        return "unknown"


def _leave(store: Store, holder: str) -> None:
    with suppress(InputError):  # The file may be gone.
        store.release(holder)
    store.close()
