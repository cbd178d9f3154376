"""CoNLL-style files: a token a line with its tag in a column, and a blank line between sentences."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from fieldscore.core.base.errors import GOLD, PREDICTIONS, Advice, InputError, errors_at, noting_warnings, reading, warn
from fieldscore.core.base.limits import MAX_FILE_BYTES
from fieldscore.core.base.wording import counted, show
from fieldscore.core.tagging.entities import OUTSIDE, TAG_FORM, is_tag, read_scheme, read_tag_set
from fieldscore.core.tagging.result import TaggingResult, score_tags
from fieldscore.readers.source import Encodings, Source, Upload

File = str | os.PathLike[str] | Upload

_DOCUMENT_START = "-DOCSTART-"
_LINE_END = re.compile(r"\r{0,2}\n|\r")  # CRLF written through a Windows text stream comes out with two CRs.
_METADATA = re.compile(r"# [^\t=]+ = [^\t]*$")
# CoNLL-2003 has a column of phrases before its entities. It is no rival to a column of anything else.
_PHRASE = re.compile(r"O|[BIES]-(?:[NVP][PC]|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)")


@dataclass(frozen=True)
class Sentence:
    """A sentence's tokens and tags, and the line of each. Tokens are None in a file of tags alone."""

    tokens: list[str | None] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def score_conll(
    gold: File,
    predicted: File,
    *,
    scheme: str | None = None,
    encoding: str | Iterable[str] | None = None,
    gold_column: int | None = None,
    predicted_column: int | None = None,
) -> TaggingResult:
    """Score one CoNLL file's tags against another's.

    Where several columns of a file hold tags, name the one to read. The first is 1 and the last is -1.
    """
    with noting_warnings({}) as heard:
        gold_tags, predicted_tags = read_aligned(
            gold, predicted, read_scheme(scheme), encoding, (gold_column, predicted_column)
        )
        result = score_tags(predicted_tags, gold_tags, scheme=scheme)
    return replace(result, _warnings=tuple(heard), _paths=tuple(Source.of(each).name for each in (gold, predicted)))


def read_aligned(
    gold_path: File,
    predicted_path: File,
    scheme: str | None,
    encoding: str | Iterable[str] | None,
    columns: tuple[int | None, int | None],
) -> tuple[list[list[str]], list[list[str]]]:
    """Each sentence's gold tags, and its predicted ones."""
    encodings = Encodings(encoding)
    ours, theirs = (encodings.apply(Source.of(path), takes_default=True) for path in (gold_path, predicted_path))
    with reading(GOLD):
        gold = read_conll(ours, scheme, columns[0], "gold_column")
    with reading(PREDICTIONS):
        predicted = read_conll(theirs, scheme, columns[1], "predicted_column")
        _check_alignment(gold, predicted, ours.name, theirs.name)
    if ours.path.samefile(theirs.path) and columns[0] == columns[1]:
        problem = "this is both the gold and the predictions, so its last column was scored against itself."
        warn(problem, at=ours.name, about=PREDICTIONS)
    return [each.tags for each in gold], [each.tags for each in predicted]


def read_conll(
    source: Source, scheme: str | None = None, column: int | None = None, option: str = ""
) -> list[Sentence]:
    """The sentences of a file. `option` is the one that gave `column`."""
    flag = Advice(f"{{{option}}}")
    if column is not None and (type(column) is not int or not column):
        problem = f" must be a whole number, from 1 for the first column, but is {show(column)}."
        raise InputError(flag, problem, about=option)
    path, text = source.name, source.text(MAX_FILE_BYTES, "Pass its tags to fieldscore.score_tags.")
    at = -1 if column is None else column - (column > 0)
    sentences: list[Sentence] = []
    known_tags: dict[str, str] = {}
    layout = _Layout()
    for number, cells, is_first, has_tabs in _token_lines(text, at):
        if not -len(cells) <= at < len(cells):
            raise InputError(f"this line has {counted(len(cells), 'column')}. Check ", flag, ".", at=f"{path}:{number}")
        if (tag := cells[at]) not in known_tags:
            _check_tag(tag, scheme, f"{path}:{number}", column)
        if is_first:
            sentences.append(Sentence())
        sentence = sentences[-1]
        sentence.tokens.append(cells[0] if len(cells) > 1 else None)
        sentence.tags.append(known_tags.setdefault(tag, tag))
        sentence.lines.append(number)
        layout.add(number, cells, has_tabs)
    if not sentences:
        raise InputError("there are no tokens. Put a token and its tag on each line.", at=path)
    if column is None:
        layout.refuse_rival_columns(path, option)
    layout.refuse_split_tags(path)
    _refuse_lost_columns(path, sentences)
    return sentences


def _token_lines(text: str, at: int) -> Iterator[tuple[int, list[str], bool, bool]]:
    """Each line's number and cells, whether it starts a sentence, and whether it has tabs."""
    is_first = True
    for number, line in enumerate(_LINE_END.split(text), 1):
        line = line.rstrip()
        if not line or line.lstrip().startswith(_DOCUMENT_START):
            is_first = True
            continue
        cells = _cells(line)
        if is_first and line.startswith(("# ", "#\t")):
            tag = cells[at] if -len(cells) <= at < len(cells) else ""
            is_comment = not is_tag(tag) and (line[1] == " " or len(cells) > 2)
            if is_comment or _METADATA.match(line):
                continue
        yield number, cells, is_first, "\t" in line
        is_first = False


def _cells(line: str) -> list[str]:
    """Split a line into cells. With tabs, a cell may hold spaces. Other white space never separates cells."""
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell]
    cells = [cell.strip(" ") for cell in line.split("\t")]
    if " " in cells[-1]:
        words = [word for word in cells[-1].split(" ") if word]
        if not is_tag(cells[-1]) or all(word == OUTSIDE or _is_typed(word) for word in words):
            cells[-1:] = words
    return cells


@functools.lru_cache(maxsize=2**12)
def _is_typed(cell: str) -> bool:
    return len(cell) > 1 and is_tag(cell)


class _Layout:
    """What a file's columns hold, to tell whether its tags could be read in another way."""

    def __init__(self) -> None:
        self.widths: Counter[int] = Counter()
        self.tags: Counter[tuple[int, str]] = Counter()  # By column, counted from the end.
        self.spaced: dict[int, tuple[int, str]] = {}  # For each width, a line where a tag may have been split.

    def add(self, number: int, cells: list[str], has_tabs: bool) -> None:
        width = len(cells)
        self.widths[width] += 1
        for column, cell in enumerate(cells, -width):
            if is_tag(cell):
                self.tags[column, cell] += 1
        if not has_tabs and width > 2 and width not in self.spaced and any(map(_is_typed, cells[1:-1])):
            self.spaced[width] = number, " ".join(cells[1:])

    def refuse_rival_columns(self, path: str, option: str) -> None:
        width = self.widths.most_common(1)[0][0]
        columns: dict[int, Counter[str]] = {}
        for (column, tag), count in self.tags.items():
            columns.setdefault(column, Counter())[tag] = count
        has_phrases_last = _holds_phrases(columns.pop(-1))
        rivals = [
            width + column + 1
            for column, tags in sorted(columns.items())
            if 2 * tags.total() > self.widths.total()
            and (column > -width or OUTSIDE in tags or any(map(_is_typed, tags)))  # "I" is a word too.
            and (has_phrases_last or not _holds_phrases(tags))
        ]
        if rivals:
            problem = f"columns {', '.join(map(str, rivals[:9]))} and {width} hold tags. "
            raise InputError(problem, Advice(f"Name the one to read, as in {{{option}:{rivals[0]}}}."), at=path)

    def refuse_split_tags(self, path: str) -> None:
        narrowest = min(self.widths)
        for number, text in sorted(line for width, line in self.spaced.items() if width > narrowest)[:1]:
            raise InputError(
                f"this line has more columns than others, so {show(text)} may hold a tag with a "
                "space in it. Part the columns with tabs.",
                at=f"{path}:{number}",
            )


def _holds_phrases(tags: Counter[str]) -> bool:
    return tags.keys() != {OUTSIDE} and all(map(_PHRASE.fullmatch, tags))


def _check_alignment(gold: list[Sentence], predicted: list[Sentence], gold_path: str, predicted_path: str) -> None:
    pairs = list(zip(gold, predicted, strict=False))
    for ours, theirs in pairs:
        if len(ours.tags) != len(theirs.tags):
            at = min([*_differing(ours, theirs), len(ours.tags), len(theirs.tags)])
            raise InputError(
                f"this sentence has {counted(len(theirs.tags), 'token')}, but {len(ours.tags):,} "
                f"at {gold_path}:{_line(ours, at)}. Give both files the same tokens and blank lines.",
                at=f"{predicted_path}:{_line(theirs, at)}",
            )
    sides = (GOLD, gold_path, gold, predicted_path), (PREDICTIONS, predicted_path, predicted, gold_path)
    for side, path, longer, other in sides:
        if len(longer) > len(pairs):
            problem = f"this file has {counted(len(longer), 'sentence')}, but {other} ends after {len(pairs):,}."
            place = f"{path}:{longer[len(pairs)].lines[0]}"
            raise InputError(f"{problem} Give both files the same sentences.", at=place, about=side)
    changed = [(ours, theirs, at) for ours, theirs in pairs for at in _differing(ours, theirs)]
    for ours, theirs, at in changed[:1]:
        warn(
            f"the token is {show(theirs.tokens[at])}, but {show(ours.tokens[at])} at {gold_path}:{ours.lines[at]}. "
            f"The files differ in {counted(len(changed), 'token')}; tags were paired by position.",
            at=f"{predicted_path}:{theirs.lines[at]}",
        )


def _check_tag(tag: str, scheme: str | None, place: str, column: int | None) -> None:
    if not is_tag(tag):
        which = "the last column" if column is None else f"column {column}"
        raise InputError(f"{which}, {show(tag)}, is not a tag. {TAG_FORM}", at=place)
    with errors_at(place):
        read_tag_set([tag], scheme)


def _refuse_lost_columns(path: str, sentences: list[Sentence]) -> None:
    """Refuse a line with one column among lines with more. The word "I" alone would be read as a tag."""
    bare = [(sentence, at) for sentence in sentences for at, token in enumerate(sentence.tokens) if token is None]
    if 0 < len(bare) < sum(len(sentence.tags) for sentence in sentences):
        sentence, at = bare[0]
        raise InputError(
            f"{show(sentence.tags[at])} stands alone. Give a token and its tag, as on the other lines.",
            at=f"{path}:{sentence.lines[at]}",
        )


def _differing(ours: Sentence, theirs: Sentence) -> list[int]:
    if ours.tokens == theirs.tokens or ours.tokens[0] is None or theirs.tokens[0] is None:
        return []
    return [at for at, (one, other) in enumerate(zip(ours.tokens, theirs.tokens, strict=False)) if one != other]


def _line(sentence: Sentence, at: int) -> int:
    return sentence.lines[at] if at < len(sentence.lines) else sentence.lines[-1] + 1
