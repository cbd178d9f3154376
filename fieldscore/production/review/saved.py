"""The file in which `review` saves a person's answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from hashlib import sha256
from typing import Any, NamedTuple

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import counted, listed
from fieldscore.production.batch import File
from fieldscore.production.policy import CARRIED, Policy
from fieldscore.production.routed_case import PROMISE, RoutedCase, digest
from fieldscore.readers.labels.digest import document_digest
from fieldscore.readers.labels.store import REVIEW, Action, Store
from fieldscore.report.plain import json_native


class Label(NamedTuple):
    """The value that a person gave on the page."""

    place: str
    value: Any


class Saved(NamedTuple):
    labels: dict[str, list[Label]]  # By the answer's key in the sheet. Several files may have one.
    sample: int  # The largest that any of the files asks about.


class Origin:
    """Which batch and policy a file's answers are about. The sample's size is no part of it, so that it can grow."""

    def __init__(self, policy: Policy) -> None:
        options = {name: value for name in CARRIED if (value := getattr(policy.options, name))}
        self._policy = json_native({name: getattr(policy, name) for name in (*PROMISE, "thresholds")} | options)
        self._batch = sha256()

    def add(self, routed: RoutedCase) -> None:
        keys = [routed.key(row) for row in routed.scored]
        self._batch.update(digest(routed.stamp["version"], routed.stamp["seed"], routed.has_failed, keys))

    def record(self, store: Store) -> None:
        store.set("policy", self._policy)
        store.set("batch", self._batch.hexdigest())

    def check(self, store: Store) -> None:
        if store.get("policy") != self._policy:
            raise InputError("this review was for another policy. Give that policy, or another file.", at=store.name)
        if store.get("batch") != self._batch.hexdigest():
            raise InputError("this review is of another batch. Give its routed file, or another file.", at=store.name)


def read_saved(paths: list[File], batch: Callable[[], Iterable[RoutedCase]], policy: Policy) -> Saved:
    """A question that was skipped, unclear or passed over has no label, and so counts as a blank row does."""
    labels: dict[str, list[Label]] = defaultdict(list)
    with ExitStack() as stack:
        stores = [stack.enter_context(Store(path, REVIEW)) for path in paths]
        entries = {store.name: store.entries() for store in stores}
        answered = {id for each in entries.values() for id, _ in each}
        origin, digests = Origin(policy), {}
        for routed in batch() if stores else ():
            origin.add(routed)
            if (id := routed.case.id) not in answered:
                continue
            digests[id] = document_digest(routed.case)
            for row in (*routed.scored, *routed.counts):
                for name, own in entries.items():
                    if (entry := own.get((id, str(row.address)))) and entry.action is Action.SETTLED:
                        labels[routed.key(row)].append(Label(f"{name}, {id}, {row.address}", entry.value))
        for store in stores:
            origin.check(store)
            if changed := store.changed(digests.get):
                raise InputError(
                    f"{counted(len(changed), 'document')} changed since being reviewed: {listed(changed)}. "
                    "Give the documents that were shown, or run review again to check the new ones.",
                    at=store.name,
                )
        return Saved(dict(labels), max((store.get("sample") for store in stores), default=0))
