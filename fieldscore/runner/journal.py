"""The output file. It never holds two records for an id, and never loses one that it held."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, require
from fieldscore.core.base.wording import counted, listed, show
from fieldscore.files import naming_errors, replacing
from fieldscore.partial_files import clear_abandoned
from fieldscore.readers import reads_json_lines
from fieldscore.runner.metering import Usage
from fieldscore.runner.settings import FORMAT, upgraded

_RECORD_START = b'{"id": '
_MAY_CHANGE = {"max_tokens"}  # Raising it is the remedy for replies that were cut short, and alters no finished one.
_KEPT_AS_DIGEST = {"template": "another prompt template", "extra_body": "another extra_body"}
_QUICK_REWRITE = 0.05  # Seconds.
_START_AFRESH = "Write this run to another file."


class Journal:
    """A run's output file. `prompts` has the digest of each case of this run, and other records are left alone."""

    def __init__(self, path: Path, settings: dict[str, Any], prompts: Mapping[str, str]) -> None:
        self.path, self._settings, self._prompts = path, settings, prompts
        self.failed: dict[str, Usage] = {}  # With what each has used so far.
        self._seen: set[str] = set()
        self._ids: list[str | None] = []  # Of the earlier lines. None stands for one that is torn or blank.
        self._successors: dict[str, bytes] = {}
        self._next_rewrite = 0.0
        self._needs_mending = False

    def earlier(self) -> Iterator[dict[str, Any]]:
        """The finished records of this run's cases. To be read to the end before anything is appended."""
        changed = []
        for record in self._records():
            if record["id"] not in self._prompts:
                continue
            if record.get("prediction") is None:
                self.failed[record["id"]] = Usage.of(record)
            elif record.get("prompt") != self._prompts[record["id"]]:
                changed.append(record["id"])
            else:
                yield record
        if changed:
            raise InputError(
                f"{counted(len(changed), 'case')} had another document or other fields when answered: "
                f"{listed(changed)}. Write this run to another file, or delete those lines to have them asked again.",
                at=self.path,
            )

    def _records(self) -> Iterator[dict[str, Any]]:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                self._needs_mending = not line.endswith(b"\n")
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    is_torn = self._needs_mending and _RECORD_START.startswith(line.rstrip(b"\0")[: len(_RECORD_START)])
                    if is_torn or line.isspace():
                        self._ids.append(None)
                        continue
                    record = None
                self._check(record, f"{self.path}:{number}")
                self._ids.append(record["id"])
                yield record

    def _check(self, record: Any, place: str) -> None:
        if not (isinstance(record, dict) and isinstance(record.get("id"), str) and isinstance(record.get("run"), dict)):
            remedy = "Delete the line if it is damaged." if self._seen else _START_AFRESH
            raise InputError(f"this is not a record of an earlier run, so it cannot be continued. {remedy}", at=place)
        stored = upgraded(record["run"])
        if stored.get("format") != FORMAT:
            raise InputError(f"another version of typed-extraction wrote this record. {_START_AFRESH}", at=place)
        for name, value in self._settings.items():
            if name not in _MAY_CHANGE and (then := stored.get(name)) != value:
                difference = _KEPT_AS_DIGEST.get(name) or f"{name} {show(then)}, not {show(value)}"
                raise InputError(f"this was run with {difference}. Use the same, or another output file.", at=place)
        if record["id"] in self._seen:
            raise InputError(f"the id {show(record['id'])} is here twice. Delete one of its lines.", at=place)
        self._seen.add(record["id"])

    def append(self, record: dict[str, Any]) -> None:
        """Add a record. One that replaces an earlier failure waits for the next rewrite of the file."""
        line = json.dumps(record).encode() + b"\n"
        if record["id"] in self.failed:
            self._successors[record["id"]] = line
        else:
            if self._needs_mending:
                self.mend()
            with naming_errors(self.path), self.path.open("ab") as file:
                file.write(line)
        if time.monotonic() >= self._next_rewrite:
            self.flush()

    def flush(self) -> None:
        if self._successors:
            self.mend()

    def mend(self) -> None:
        """Drop a torn line, and replace the failures that were asked again. Until then the file is untouched."""
        if not (self._successors or self._needs_mending or None in self._ids):
            return
        began = time.monotonic()
        with replacing(self.path) as scratch, self.path.open("rb") as old, scratch.open("wb") as new:
            for case_id, line in zip(self._ids, old, strict=False):
                if case_id is not None:
                    new.write(self._successors.get(case_id) or line.removesuffix(b"\n") + b"\n")
            new.writelines(old)
        self._ids = [case_id for case_id in self._ids if case_id is not None]
        self._successors, self._needs_mending = {}, False
        # Rewriting a large file for every case would take longer than asking them, so it gets a tenth of the time.
        took = time.monotonic() - began
        self._next_rewrite = began + 10 * took if took > _QUICK_REWRITE else 0.0


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Lock the output file, or two runs would each ask every case. A killed process's lock is released."""
    if path.exists() and not path.is_file():
        raise InputError("this is not a file, and a run must be able to read its output back. Name a file.", at=path)
    if not reads_json_lines(path):
        raise InputError(
            "a run writes JSON Lines, which `score` cannot read under this name. End it in .jsonl.", at=path
        )
    filelock = require("filelock", "Running a model")
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(target.parent)
    marker = target.with_name(f".{target.name}.lock")
    try:
        lock = filelock.FileLock(marker).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError("another run is writing to this file. Wait for it, or stop it.", at=path) from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses while it is open, and there filelock removes it.
                marker.unlink()
