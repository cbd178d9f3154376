"""JSON Lines: one record a line."""

import codecs
import io
import itertools
import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

import jiter

from fieldscore.core.answers.predictions import PredictionRecord
from fieldscore.core.base.errors import Code, InputError
from fieldscore.core.base.json_slips import slip_of
from fieldscore.core.base.json_text import (
    TOO_MANY_PARTS,
    RepeatedKeyError,
    has_too_many_parts,
    nests_too_deep,
    parse_json,
    with_unique_keys,
)
from fieldscore.core.base.limits import MAX_LINE_BYTES, MAX_LINE_PARTS, MAX_NESTING
from fieldscore.core.base.located import Located
from fieldscore.core.fields.schema import SharedFields
from fieldscore.core.replies.scanning import JSON_TOKEN
from fieldscore.readers.documents import read_document
from fieldscore.readers.source import Source

_ID_WITHIN = 2**16  # Bytes from either end of a line that is past a limit.
_BATCH_BYTES = 2**15
_SCHEMA_BYTES_KEPT = 2**20
_MOST_MISSES = 500  # After so many lines with a new schema or none, looking for one is not worth its time.
_MARK = int.from_bytes(os.urandom(7))
_STAND_IN = b'"fields":%d,' % _MARK
_LAST_ID = re.compile(r'"(?:custom_)?id"\s*:\s*("[^"\\]{0,1000}"|-?\d{1,100})[^{}\[\]]{0,1000}\}\s*\Z')
_ID_VALUE = re.compile(r'\s*:\s*("(?:[^"\\]|\\.){0,1000}"|-?\d{1,100}(?=\s*[,}]))')


def read(source: Source) -> Any:
    if source.path.is_file():  # A pipe cannot be read twice.
        with source.open() as file:
            first_line = file.readline(100).decode(source.encoding, "replace").lstrip("\ufeff").strip()
        if (first_line.startswith("[") and not _has_array_a_line(source)) or first_line == "{":
            return read_document(source, source.text())
    return Located(source.name, itertools.chain.from_iterable(_batches(source)), are_parsed=True)


def _has_array_a_line(source: Source) -> bool:
    """Whether each line is a whole array, as conversations are saved, rather than part of one long array."""
    with source.open() as file:
        return file.readline(MAX_LINE_BYTES).rstrip().endswith(b"]") and file.read(1) == b"["


def _batches(source: Source) -> Iterator[list[tuple[str, Any]]]:
    """Records with their places, a few at a time, which is quicker than one. Blank lines are passed over."""
    batch: list[tuple[str, Any]] = []
    size = 0
    name, parse_gold = source.name, None if source.holds_replies else _GoldParser().parse
    with source.open() as file:
        # jiter reads UTF-8 itself, so decoding it first would only cost time.
        readline: Callable[[int], bytes] = file.readline
        if source.encoding != "utf-8":
            text = io.TextIOWrapper(file, source.encoding, newline=None)
            readline = lambda size: text.readline(size).encode("utf-8", "surrogatepass")  # noqa: E731
        for number in itertools.count(1):
            try:
                line = readline(MAX_LINE_BYTES + 1)
                if not line:
                    break
                if len(line) > MAX_LINE_PARTS and (refused := _too_large(source, f"{name}:{number}", line, readline)):
                    batch.append(refused)
                    continue
            except UnicodeError:
                raise source.undecodable(number) from None
            try:
                # jiter keeps NaN and big integers, as Python's json does, at twice its speed. Few values repeat.
                record = parse_gold(line) if parse_gold else jiter.from_json(line, cache_mode="keys")
            except ValueError:
                batch += _unusual(source, number, line)
            else:
                batch.append((f"{name}:{number}", record))
            if (size := size + len(line)) >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    yield batch


class _GoldParser:
    """Parses lines of gold, refusing repeated keys. To make up the time, a repeated schema is parsed only once."""

    def __init__(self) -> None:
        self._schemas: dict[bytes, Any] = {}
        self._room = _SCHEMA_BYTES_KEPT
        self._misses = 0

    def parse(self, line: bytes) -> Any:
        if self._misses < _MOST_MISSES:
            start = line.find(b'"fields":')
            end = line.find(b'"gold":', start)
            if 0 < start < end and (fields := self._schemas.get(line[start:end]) or self._learn(line[start:end])):
                record = jiter.from_json(
                    line[:start] + _STAND_IN + line[end:], cache_mode="keys", catch_duplicate_keys=True
                )
                if type(record) is dict and record.get("fields") == _MARK:  # So it was the outermost object's.
                    record["fields"] = fields
                    return record
            self._misses += 1
        return jiter.from_json(line, cache_mode="keys", catch_duplicate_keys=True)

    def _learn(self, member: bytes) -> Any:
        """The schema, if the text is just `"fields": {...},`."""
        self._misses += 1
        if len(member) > self._room:
            return None
        try:
            found = jiter.from_json(b'{%b"gold":0}' % member, cache_mode="keys", catch_duplicate_keys=True)
        except ValueError:
            return None
        self._room -= len(member)
        if len(found) != 2 or type(found["fields"]) is not dict:
            return None
        return self._schemas.setdefault(member, SharedFields(found["fields"]))


def _unusual(source: Source, number: int, line: bytes) -> Iterator[tuple[str, Any]]:
    """Parse what jiter refuses: a blank, a byte-order mark, half a surrogate pair, CR line ends or broken JSON."""
    for at, part in enumerate(line.removeprefix(codecs.BOM_UTF8).rstrip().split(b"\r"), number):
        place = f"{source.name}:{at}"
        try:
            text = part.decode("utf-8")
        except UnicodeError:
            raise source.undecodable(at) from None
        if "\0" in text[:2]:
            raise source.undecodable(at)
        if text.strip():
            yield place, _parse(source, place, text)


def _parse(source: Source, place: str, text: str) -> Any:
    problem = f"nests more than {MAX_NESTING} deep"
    try:
        record = json.loads(text, object_pairs_hook=None if source.holds_replies else with_unique_keys)
        if not nests_too_deep(record):
            return record
    except json.JSONDecodeError as error:
        remedy = "Put one whole object on each line."
        if place.endswith(":1"):
            remedy += " A file of another kind must be named for it: .json, .csv, .tsv, .xlsx or .parquet."
        slip = slip_of(error)
        problem = f"broken JSON ({slip.problem}, at column {slip.column}). {remedy}"
        raise InputError(problem, at=place, code=Code.BROKEN_SYNTAX) from None
    except RepeatedKeyError as error:
        raise InputError(f"{error}. Keep one.", at=place) from None
    except ValueError:
        problem = "holds a number with thousands of digits"
    except RecursionError:
        pass
    return _past_limit(source, place, problem, text[:_ID_WITHIN], text[-_ID_WITHIN:])


def _too_large(source: Source, place: str, start: bytes, readline: Callable[[int], bytes]) -> tuple[str, Any] | None:
    is_cut = len(start) > MAX_LINE_BYTES
    if not is_cut and not has_too_many_parts(start.decode("latin-1"), in_strings_too=source.holds_replies):
        return None
    problem = f"is longer than {MAX_LINE_BYTES >> 20} MiB" if is_cut else TOO_MANY_PARTS
    end = start[-_ID_WITHIN:]
    while is_cut and source.holds_replies and not end.endswith(b"\n") and (more := readline(MAX_LINE_BYTES)):
        end = (end + more)[-_ID_WITHIN:]
    ends = (part.decode("utf-8", "replace") for part in (start[:_ID_WITHIN], end))
    return place, _past_limit(source, place, problem, *ends)


def _past_limit(source: Source, place: str, problem: str, start: str, end: str) -> PredictionRecord:
    # An array is a whole file's records, and no model's answer.
    if not source.holds_replies or not start.lstrip().startswith("{"):
        raise InputError(f"the line {problem}. Put one case on each line, and keep it within that limit.", at=place)
    return PredictionRecord(id=_salvage_id(start, end), prediction=None, error=f"its line {problem}")


def _salvage_id(start: str, end: str) -> Any:
    """The outermost `custom_id` or `id` of a JSON object that is past a limit, from its two ends, or None."""
    depth, found = 0, {}
    for token in JSON_TOKEN.finditer(start):
        mark = start[token.start()]
        depth += (mark in "{[") - (mark in "}]")
        if depth == 1 and token[0] in ('"id"', '"custom_id"') and (value := _ID_VALUE.match(start, token.end())):
            found[token[0]] = value[1]
    last = _LAST_ID.search(end)
    return parse_json(found.get('"custom_id"') or found.get('"id"') or (last[1] if last else "null"))
