"""A SQLite file of answers. Each is saved as it is given, and a change is one more row."""

import json
import os
import socket
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

from fieldscore.core.base.errors import InputError

VERSION = 1
LABELS, REVIEW, CORRECTIONS = "label", "review", "label --gold"  # The command whose file it is.
Key = tuple[str, str]  # A case's id, and an address in it.

_APPLICATION = 0x54584C42
_CLAIM_SECONDS, _WAIT_SECONDS = 900, 120
_TABLES = {
    "settings": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "documents": "id TEXT PRIMARY KEY, about TEXT NOT NULL, frame TEXT NOT NULL",
    "digests": "id TEXT PRIMARY KEY, digest TEXT NOT NULL",
    "answers": "number INTEGER PRIMARY KEY, id TEXT, address TEXT, action TEXT, value TEXT, digest TEXT, who TEXT, "
    "time TEXT",
    "claims": "id TEXT, address TEXT, holder TEXT, host TEXT, process INTEGER, until REAL, PRIMARY KEY (id, address)",
}


class Action(StrEnum):
    SETTLED = "settled"
    UNCLEAR = "unclear"  # The document does not tell.
    SKIPPED = "skipped"
    PASSED = "passed"  # Handed out, and passed over. It counts as skipped, but is asked again.
    UNDONE = "undone"


class Entry(NamedTuple):
    """What a person did with a question."""

    action: Action
    value: Any
    who: str
    time: str


class Store:
    """One connection, which threads may share. Other processes may have the file open too."""

    def __init__(self, path: str | os.PathLike[str], kind: str, *, create: bool = False, name: str = "") -> None:
        self.name, self._lock = name or os.fspath(path), threading.RLock()
        self._entries: dict[Key, Entry] = {}
        self._read_up_to = 0
        with self._plain_errors():
            address = f"{Path(path).absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
            self._db = sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
        try:
            with self.transaction(writes=create):
                if create and not self._query("SELECT 1 FROM sqlite_master"):
                    self._create(kind)
                self._check(kind)
        except BaseException:
            self.close()
            raise

    def _create(self, kind: str) -> None:
        self._query(f"PRAGMA application_id = {_APPLICATION}")
        self._query(f"PRAGMA user_version = {VERSION}")
        for table, columns in _TABLES.items():
            self._query(f"CREATE TABLE {table} ({columns})")
        for change in ("UPDATE", "DELETE"):
            self._query(
                f"CREATE TRIGGER no_{change} BEFORE {change} ON answers BEGIN SELECT RAISE(ABORT, 'answers stay'); END"
            )
        self.set("kind", kind)

    def _check(self, kind: str) -> None:
        is_ours = self._query("PRAGMA application_id") == [(_APPLICATION,)]
        if is_ours and self._query("PRAGMA user_version") != [(VERSION,)]:
            raise InputError("a later release wrote these labels. Upgrade typed-extraction.", at=self.name)
        # A view in a table's place could be a query that never ends.
        if not is_ours or self._query("SELECT 1 FROM sqlite_master WHERE type = 'view'"):
            raise InputError("this database holds no labels of ours. Choose another file.", at=self.name)
        if (found := self.get("kind")) != kind:
            remedy = "Give it to audit, whose --gold writes it as gold" if found == REVIEW else "Choose another file"
            raise InputError(f"this is a file of {found}, and not of {kind}. {remedy}.", at=self.name)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(f"cannot use this as a file of labels ({error}).", at=self.name) from None

    def _query(self, sql: str, *parameters: Any) -> list[Any]:
        with self._lock, self._plain_errors():
            return self._db.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All or nothing, and with nobody else's changes in between."""
        with self._lock, self._plain_errors():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with self._db:
                yield

    def get(self, name: str, default: Any = None) -> Any:
        found = self._query("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: Any) -> None:
        self._query("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def documents(self) -> Iterator[tuple[str, Any, Any]]:
        """Each document's id, what is known about it, and its frame, in the order in which they came."""
        rows = self._query("SELECT id, about, frame FROM documents ORDER BY rowid")
        return ((_unescaped(id), json.loads(about), json.loads(frame)) for id, about, frame in rows)

    def put_documents(self, documents: Iterable[tuple[str, Any, Any]]) -> None:
        rows = ((_escaped(id), json.dumps(about), json.dumps(frame)) for id, about, frame in documents)
        with self.transaction():
            self._db.executemany(
                "INSERT INTO documents VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET about = excluded.about, frame = excluded.frame",
                rows,
            )

    def save(self, key: Key, action: Action, value: Any, who: str, digest: str | None) -> None:
        """Add an answer about the document with this digest, and give up the claim on its question."""
        id, address, now = *map(_escaped, key), datetime.now(UTC).isoformat(timespec="seconds")
        with self.transaction():
            self._query("INSERT OR IGNORE INTO digests VALUES (?, ?)", id, digest or "")
            self._query(
                "INSERT INTO answers SELECT NULL, id, ?, ?, ?, coalesce(?, digest), ?, ? FROM digests WHERE id = ?",
                *(address, action.value, json.dumps(value), digest, _escaped(who), now, id),
            )
            if action not in (Action.PASSED, Action.UNDONE):
                self._query("DELETE FROM claims WHERE id = ? AND address = ?", id, address)

    def entries(self) -> dict[Key, Entry]:
        """Each question's latest answer, oldest first, unless it was undone or its document has changed since."""
        with self._lock:
            for number, id, address, action, value, who, when in self._query(
                "SELECT number, id, address, action, value, who, time FROM answers JOIN digests USING (id, digest) "
                "WHERE number > ? ORDER BY number",
                self._read_up_to,
            ):
                self._entries.pop(key := (_unescaped(id), _unescaped(address)), None)
                if action != Action.UNDONE:
                    self._entries[key] = Entry(Action(action), json.loads(value), _unescaped(who), when)
                self._read_up_to = number
            return dict(self._entries)

    def changed(self, digest_of: Callable[[str], str | None]) -> dict[str, str]:
        """The answered documents that have changed, with their new digests."""
        known = ((_unescaped(id), digest) for id, digest in self._query("SELECT id, digest FROM digests"))
        return {id: now for id, digest in known if digest and (now := digest_of(id)) and now != digest}

    def set_aside_changed(self, digest_of: Callable[[str], str | None]) -> list[str]:
        """Find the answered documents that have changed. Their answers count again if the change is undone."""
        changed = self.changed(digest_of)
        with self.transaction():
            for id, digest in changed.items():
                self._query("UPDATE digests SET digest = ? WHERE id = ?", digest, _escaped(id))
            self._entries, self._read_up_to = {}, 0
        return list(changed)

    def claim(self, keys: Iterable[Key], holder: str, count: int) -> list[Key]:
        """Take the first `count` of these questions that nobody else is working on."""
        now, host, taken = time.time(), socket.gethostname(), list[Key]()
        with self.transaction():
            others = self._query(
                "SELECT id, address, host, process FROM claims WHERE holder != ? AND until > ?", holder, now
            )
            busy = {(id, address) for id, address, own, process in others if own != host or _is_running(process)}
            for key in keys:
                if (stored := tuple(map(_escaped, key))) not in busy:
                    row = *stored, holder, host, os.getpid(), now + _CLAIM_SECONDS
                    self._query("INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?)", *row)
                    taken.append(key)
                    if len(taken) == count:
                        break
        return taken

    def release(self, holder: str) -> None:
        self._query("DELETE FROM claims WHERE holder = ?", holder)


def _is_running(process: int) -> bool:
    if os.name != "posix":  # Elsewhere the signal would end it.
        return True
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _escaped(text: str) -> str | bytes:
    """Text that SQLite takes. A file's name may hold half a surrogate pair, which is then stored as bytes."""
    try:
        text.encode()
    except UnicodeError:
        return text.encode(errors="surrogatepass")
    return text


def _unescaped(stored: str | bytes) -> str:
    return stored if isinstance(stored, str) else stored.decode(errors="surrogatepass")
