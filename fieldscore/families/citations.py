"""AnyStyle's bibliographic references, cut into their parts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from fieldscore.families._family import (
    Family,
    Json,
    Licence,
    Offsets,
    Pin,
    case,
    exact,
    field,
    github,
    gold,
    letters,
    starts_of,
    text_id,
)
from fieldscore.families._matching import NAMES, NUMBERING

_PREFIX = github("inukshuk/anystyle", "c6f5fb2fa6e8ce9456ad1e1e88d6bba5f3d7731d")
_GOLD = Pin(
    "citations",
    _PREFIX,
    "res/parser/gold.xml",
    512_365,
    "d3c55d938d24f18b4b4ba68d73df28139638c559d9c2d4544936fe3b535d9276",
)
_CORE = Pin(
    "citations",
    _PREFIX,
    "res/parser/core.xml",
    483_092,
    "1bdfd9dc3e70961a51bfd5cfefb66898bed163d1b7a59fa0716c59a675648079",
)
_TERMS = Pin("citations", _PREFIX, "LICENSE", 1_516, "28d57c231f317b039eb838d4c8734221078b557f63607def6b283a403a660ad6")

_ROLE = r"(?:edited by|[eé]ditors?|[eé]ds?|hrsg|hg|dirs?)\b\.?"
# For each of upstream's tags: what we ask for, and the words around the value that are not part of it.
_PARTS = {
    "author": ("All the authors as one text, as written.", None),
    "title": ("The title of the cited work.", None),
    "journal": ("The journal, magazine or newspaper, as written.", r"^in:? "),
    "container-title": ("The book or proceedings in which the work appears. Not a journal.", r"^in:? "),
    "editor": ('All the editors as one text, as written, without "ed.".', rf"^\(?in:? |^\(?{_ROLE}|[ ,]\(?{_ROLE}\W*$"),
    "volume": ('The volume together with any issue number, as written: "12(3)".', r"^(?:volume|vol|v)\b\.?"),
    "pages": ('The page or range of pages, as written, without "pp.".', r"^(?:pages?|pp?|s)\b\.?"),
    "publisher": ("The publisher, or the institution that issued the work.", None),
    "location": ("The place of publication, or of the conference, as written.", None),
}
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_PAGES = re.compile(r"\d\s*[-–]+\s*\d|:\s*\w")
_PLAIN = str.maketrans("–—‐‑‘’“”«»", '----\'\'""""')

Segments = list[tuple[str, str]]


def _references(path: Path) -> Iterator[tuple[str, Segments]]:
    for sequence in ElementTree.parse(path).getroot():
        segments = [(segment.tag, text) for segment in sequence if (text := " ".join((segment.text or "").split()))]
        if segments:
            yield " ".join(text for _, text in segments), segments


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    held_out = {state for path in paths[1:] for state, _ in _references(path)}
    seen = set()
    for state, segments in _references(paths[0]):
        if state in held_out or state in seen:
            dropped["references that are also in test" if state in held_out else "repeated references"] += 1
            continue
        seen.add(state)
        found = {tag: [text for other, text in segments if other == tag] for tag in (*_PARTS, "date")}
        entries = {}
        for tag, (description, surplus) in _PARTS.items():
            if reason := _why_unusable(tag, found):
                dropped[reason] += 1
                continue
            forms = _forms(found[tag][0], surplus) if found[tag] else []
            declared = field("text", description, **(NUMBERING if tag in ("volume", "pages") else NAMES))
            entries[tag.replace("-", "_")] = declared, gold(next(iter(forms), None), state, forms)
        years = set(_YEAR.findall(" ".join(found["date"])))
        if len(years) == 1 or not (years or _YEAR.search(state)):
            year = int(years.pop()) if years else None
            entries["year"] = exact("number", "The year of publication."), gold(year, state)
        else:
            dropped["years where several are tagged, or one is present but not tagged"] += 1
        kind = "article" if found["journal"] else "chapter or paper" if found["container-title"] else "book or other"
        yield case(text_id(state), state, entries, _offsets(segments), kind=kind)


def _offsets(segments: Segments) -> Offsets:
    offsets: Offsets = {}
    for (tag, text), start in zip(segments, starts_of((text for _, text in segments), " "), strict=False):
        offsets.setdefault("year" if tag == "date" else tag.replace("-", "_"), []).append((start, start + len(text)))
    return offsets


def _why_unusable(tag: str, found: dict[str, list[str]]) -> str | None:
    if len(found[tag]) > 1:
        return "parts that are tagged in several pieces"
    if found[tag] and not letters(found[tag][0]):
        return "parts that are only a dash or a line"
    volume = " ".join(found["volume"])
    holds_pages = not found["pages"] and _PAGES.search(volume)
    if (tag in ("volume", "pages") and holds_pages) or (tag == "volume" and ";" in volume):
        return "volumes and pages where the volume's tag takes in pages or a date"
    return None


def _forms(segment: str, surplus: str | None) -> list[str]:
    """A part's accepted spellings: the bare value, the segment as tagged, and both with plain quotes and dashes."""
    bare = _trimmed(re.sub(surplus, "", _trimmed(segment), flags=re.IGNORECASE) if surplus else segment)
    forms = [bare, segment] if letters(bare) and bare in segment else [segment]
    return [*forms, *(unicodedata.normalize("NFKC", form).translate(_PLAIN) for form in forms)]


def _trimmed(text: str) -> str:
    """Remove the punctuation that separates a segment from the next. An initial keeps its full stop."""
    core = text.lstrip(" .,;:").rstrip(" .,;:")
    if core[:1] in "\"“„«‘'" and core[-1:] in "\"”“»’'":
        core = core[1:-1].strip(" .,;:")
    if core.startswith("(") and (")" not in core or core.index(")") == len(core) - 1):
        core = core[1:]
    if core.endswith(")") and "(" not in core:
        core = core[:-1].rstrip(" .,;:")
    return f"{core}." if re.search(r"\b[A-Z]$", core) and f"{core}." in text else core


FAMILY = Family(
    name="citations",
    title="Parts of bibliographic references",
    homepage="https://github.com/inukshuk/anystyle",
    licence=Licence("bsd-2-clause", "BSD 2-clause", _TERMS.url, notice=_TERMS),
    credit="Sylvester Keil and AnyStyle's contributors, who tagged the references.",
    citation="Keil and contributors. AnyStyle. Software and training data, 2011 to 2023.",
    changes=(
        'Nine parts are text, without surrounding punctuation or words such as "In" and "pp."; the segment as tagged '
        "is an alternative. The date is reduced to its year. Rarer parts are not asked for."
    ),
    splits={"test": (_GOLD,), "train": (_CORE, _GOLD)},
    convert=_convert,
)
