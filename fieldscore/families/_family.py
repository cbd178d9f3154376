"""What a family declares, and the pieces that converters build cases from."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fieldscore.core.fields.mentions.searchable import Span

Json = dict[str, Any]
Offsets = dict[str, list[Span]]  # By field: where in the state the source's annotators found its gold.
# A converter takes the split's files in the order of its pins, the split's name, and a counter for what it leaves out.
Converter = Callable[[list[Path], str, Counter[str]], Iterator[Json]]

# Spelt out here because `strftime` follows the machine's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LENGTH_BANDS = ((200, "under 200"), (1_000, "200 to 1k"), (10_000, "1k to 10k"), (50_000, "10k to 50k"))


@dataclass(frozen=True)
class Pin:
    """One upstream file at a fixed revision. Its place in a data folder or the cache is `folder/path`."""

    folder: str
    prefix: str
    path: str
    size: int
    sha256: str

    @property
    def url(self) -> str:
        return self.prefix + quote(self.path)

    @property
    def place(self) -> str:
        return f"{self.folder}/{self.path}"


@dataclass(frozen=True)
class Licence:
    """A data set's licence. `key` is the Hub's name for it, and `notice` a file that must go with every copy."""

    key: str
    name: str
    url: str
    share_alike: bool = False
    notice: Pin | None = None

    def __str__(self) -> str:
        return self.name


CC_BY = Licence("cc-by-4.0", "CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/")
CC_BY_SA = Licence("cc-by-sa-4.0", "CC BY-SA 4.0", "https://creativecommons.org/licenses/by-sa/4.0/", share_alike=True)


@dataclass(frozen=True, kw_only=True)
class Family:
    """Where a family comes from, on what terms, and how its files become cases."""

    name: str
    title: str
    homepage: str
    licence: Licence
    credit: str
    citation: str
    changes: str
    splits: Mapping[str, tuple[Pin, ...]]
    convert: Converter
    generated: bool = False
    languages: tuple[str, ...] = ("en",)


def github(repository: str, commit: str) -> str:
    """The address under which a commit's files are served."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}/"


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def text_id(text: str) -> str:
    """An id made from a record's text, so that it does not depend on the record's position."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def number(text: str) -> int | float:
    """Parse a number. A whole one becomes an int, so that JSON writes 2019 and not 2019.0."""
    value = float(text)
    return int(value) if value.is_integer() else value


def letters(text: str) -> str:
    """A text's letters and digits, case-folded, for finding a label whatever its spacing and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


def as_written(label: str, state: str) -> str:
    """The label as the document spells it, so that a quotation is right where annotators changed the punctuation."""
    pattern = r"[\W_]{0,4}".join(map(re.escape, re.sub(r"[\W_]+", "", label)))
    if label in state or not (found := re.search(pattern, state, re.IGNORECASE)):
        return label
    return found[0]


def field(kind: str, description: str, **options: Any) -> Json:
    """A field in the long form. `kind` is a type, or `list[type]`."""
    outer, _, item = kind.rstrip("]").partition("[")
    declared: Json = {"type": outer, "item_type": item} if item else {"type": outer}
    declared["description"] = description
    return declared | {"options": options} if options else declared


def exact(kind: str, description: str, **options: Any) -> Json:
    """A numeric field with no tolerance, for a year, a count or a printed figure."""
    return field(kind, description, **options, rel_tol=0, abs_tol=0)


def with_fields(kind: str, description: str, fields: Json) -> Json:
    """A `record` or a `list[record]` in the long form."""
    return field(kind, description) | {"fields": fields}


def tagged_spans(tags: Iterable[str]) -> list[tuple[str, int, int]]:
    """The type, first position and last position of each span in a sentence's `B-`, `I-` and `O` tags."""
    spans: list[tuple[str, int, int]] = []
    previous = ""
    for position, tag in enumerate(tags):
        prefix, _, kind = tag.partition("-")
        if prefix == "I" and kind == previous:
            spans[-1] = kind, spans[-1][1], position
        elif tag != "O":
            spans.append((kind, position, position))
        previous = kind
    return spans


def gold(value: Any, state: str, alternatives: Iterable[Any] = ()) -> Json:
    """A gold entry. Its source is `span` only if the value, as JSON writes it, occurs in the state."""
    if value is None or value == []:
        return {"value": None}
    others: list[Any] = []
    for other in alternatives:
        if other != value and other not in others:
            others.append(other)
    return {"value": value, "alternatives": others, "source": "span" if _occurs_in(value, state) else "derived"}


def derived(value: Any, alternatives: Iterable[Any] = ()) -> Json:
    """A gold entry whose source is `derived`, even if its value happens to occur in the document."""
    return gold(value, "", alternatives)


def answer_span(answer: Json) -> Span:
    """The span of an answer in SQuAD's format."""
    return answer["answer_start"], answer["answer_start"] + len(answer["text"])


def starts_of(parts: Iterable[str], separator: str, first: int = 0) -> list[int]:
    """Where each part starts once they are joined by `separator`, if the first starts at `first`."""
    return list(accumulate((len(part) + len(separator) for part in parts), initial=first))


def case(
    key: str, state: str, entries: Mapping[str, tuple[Json, Json]], offsets: Offsets | None = None, **tags: str
) -> Json:
    """A case from `{name: (field, gold)}`. Of `offsets`, only those of fields that have a value are kept."""
    valued = (name for name, (_, entry) in entries.items() if entry["value"] is not None)
    length = next((band for limit, band in _LENGTH_BANDS if len(state) < limit), "over 50k")
    return {
        "id": key,
        "state": state,
        "fields": {name: entry[0] for name, entry in entries.items()},
        "gold": {name: entry[1] for name, entry in entries.items()},
        "tags": {"length": length, **tags},
        "offsets": {name: sorted(set(offsets[name])) for name in valued if offsets and offsets.get(name)},
    }


def _occurs_in(value: Any, state: str) -> bool:
    if isinstance(value, list):
        return all(_occurs_in(item, state) for item in value)
    if isinstance(value, dict):
        return all(_occurs_in(leaf, state) for leaf in value.values() if leaf is not None)
    if isinstance(value, str):
        return value in state
    if isinstance(value, bool):
        return False
    # 12.5 occurs in "12.50", but not in "112.5" or "12.55".
    zeros = "0*" if isinstance(value, float) else r"(?:\.0+)?"
    return re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(str(value))}{zeros}(?![.,]?\d)", state) is not None
