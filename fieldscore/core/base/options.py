"""How to read and score a run. An option that is declared here reaches the library, metric, command and app."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .declarations import option, options_of
from .errors import Advice, InputError
from .values import fold
from .wording import show

CASES, FILES, SCORING = "Cases", "Your own files", "Scoring"  # The last group has no bearing on how gold is read.
DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = (".", ",")
NULL_WORDS = frozenset({"", "null", "none", "n/a"})
BLANKS = NULL_WORDS | {"nan", "na", "<na>", "nat"}  # As tools write an empty cell.
# Stored signatures have their options in this order. Any other option follows them.
_SIGNATURE_ORDER = (
    *("coerce", "date_order", "decimal", "cluster", "null_words", "list_separator"),
    *("missing", "extra_gold", "bad_gold", "matching", "limit"),
)


def _quoted(value: Any) -> str:
    """The value as JSON, with the bar escaped, since that separates a signature's parts."""
    return json.dumps(value, separators=(",", ":")).replace("|", r"\u007c")


def _own_null_words(words: Iterable[str]) -> str:
    own = sorted(set(map(fold, words)) - NULL_WORDS)
    return _quoted(own) if own else ""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of scoring. New ones go last, since the app's endpoint also takes them by position."""

    limit: int | None = option(
        None, "Use a fixed sample of this many cases of each family.", CASES, takes=int, label="Cases of each family"
    )
    rules: str | None = option(
        None,
        "What counts as the same value. By default strict, but benchmark for cases in the benchmark's format.",
        SCORING,
        label="Rules",
        signed=None,
        choices={None: "default", "benchmark": "benchmark", "strict": "strict", "published": "published"},
    )
    coerce: bool = option(
        False, 'Read answers such as "$1,200.00" as people mean them.', SCORING, takes=bool, label="Coerce"
    )
    missing: str = option(
        "error",
        "What a case with no prediction is: an error, a failed case, or left out.",
        SCORING,
        label="A case with no prediction",
        choices={"error": "is an error", "fail": "is scored as failed", "skip": "is left out"},
    )
    null_words: Iterable[str] = option(
        (),
        "More words that mean null, in gold cells and in answers that are coerced.",
        FILES,
        takes=list,
        label="Words that mean null",
        signed=_own_null_words,
        other_flags=("--null-word",),
    )
    date_order: str | None = option(
        None,
        "How to read a date such as 03/04/2024.",
        FILES,
        label="Date order",
        choices={None: "from the data", "dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year first"},
    )
    decimal: str | None = option(
        None,
        "The decimal mark, for a number such as 1.250.",
        FILES,
        label="Decimal mark",
        choices={None: "from the data", ".": "point: 1,234.5", ",": "comma: 1.234,5"},
    )
    not_labelled: str | None = option(
        None, "Gold that holds this text is not scored.", FILES, label="Marker for “not labelled”", signed=None
    )
    id_column: str | None = option(
        None,
        "The column or key that holds the ids, if it is not id.",
        FILES,
        metavar="NAME",
        label="Column of ids",
        signed=None,
    )
    list_separator: str | None = option(
        None,
        "What separates a list's items in a cell, if not a line break, ; or |.",
        FILES,
        label="Between a list's items",
        signed=_quoted,
    )
    sheet: str | None = option(
        None,
        "The workbook's sheet that holds the gold.",
        FILES,
        metavar="NAME",
        label="Sheet of a workbook",
        signed=None,
    )
    encoding: str | Iterable[str] | None = option(
        None,
        "The encoding of the files, or of one, if it is not UTF-8.",
        FILES,
        takes=list,
        metavar="[FILE=]NAME",
        label="Text encoding",
        signed=None,
    )
    cluster: str | None = option(
        None,
        "A tag whose cases count as one document in intervals, comparisons and thresholds.",
        SCORING,
        metavar="TAG",
        label="Tag that groups cases",
    )
    at: str | None = option(
        None,
        "Where the answers are inside each prediction, as in data or result.fields.",
        SCORING,
        metavar="PATH",
        label="Where the answers stand",
        signed=None,
    )
    extra_gold: str = option(
        "error",
        "What a gold key that the schema lacks is: an error, or ignored.",
        FILES,
        label="Gold that the schema lacks",
        choices={"error": "is an error", "ignore": "is passed over"},
    )
    bad_gold: str = option(
        "error",
        "What a gold value that cannot be read is: an error, or not scored.",
        FILES,
        label="Gold that cannot be read",
        choices={"error": "is an error", "skip": "is not scored"},
    )
    matching: Any = option(  # noqa: RUF009
        None,
        "When two values match, field by field: for each path, pattern or *, options such as ignore and aliases.",
        SCORING,
        takes=dict,
        metavar="FILE",
        label="Matching options",
    )
    ground: bool = option(
        False,
        "Look for each answer in its case's state, and measure the share that is not there.",
        SCORING,
        takes=bool,
        label="Find answers in the documents",
        signed=None,
    )
    total_rows: str | None = option(
        None,
        "Which rows of a sheet of gold to leave out as totals: none, those labelled so, or also those that add up.",
        FILES,
        label="Rows of totals in the gold",
        signed=None,
        choices={
            None: "ask if in doubt",
            "keep": "score every row",
            "skip-labelled": "leave out those labelled as totals",
            "skip": "also leave out those that add up",
        },
    )
    ocr: str | None = option(
        None,
        "What reads scans and pictures: rapidocr, tesseract with its languages as in tesseract:heb+eng, or off.",
        FILES,
        metavar="ENGINE",
        label="OCR",
        signed=None,
    )
    gold_at: str | None = option(
        None,
        "Where the gold is inside each case, as in expected or labels.fields.",
        FILES,
        metavar="PATH",
        label="Where the gold stands",
        signed=None,
    )

    def __post_init__(self) -> None:
        for each in _DECLARED:
            if (value := getattr(self, each.name)) is not each.default:
                each.check(value)
                if each.takes is str and value is not None and not (isinstance(value, str) and value):
                    raise InputError(f"{each.name} must be some text, but is {show(value)}.", about=each.name)
                if each.takes is bool and value not in (True, False, None):
                    raise InputError(f"{each.name} must be True or False, but is {show(value)}.", about=each.name)
        if self.limit is not None and (type(self.limit) is not int or self.limit < 1):
            raise InputError(
                f"The limit must be a whole number of 1 or more, but is {show(self.limit)}.", about="limit"
            )
        if self.ocr is not None and not re.fullmatch(r"rapidocr|off|tesseract(:\w[\w/]*(\+\w[\w/]*)*)?", self.ocr):
            problem = f" must be rapidocr, off, or such as tesseract:heb+eng, but is {show(self.ocr)}."
            raise InputError("ocr", Advice(" ({ocr})"), problem, about="ocr")
        words = self.null_words or ()
        words = tuple(words) if isinstance(words, Iterable) and not isinstance(words, str) else (words,)
        if not all(isinstance(word, str) for word in words):
            raise InputError(
                f"null_words must be a list of strings, but is {show(self.null_words)}.", about="null_words"
            )
        object.__setattr__(self, "null_words", words)

    @cached_property
    def own_nulls(self) -> frozenset[str]:
        return frozenset(map(fold, self.null_words))

    @cached_property
    def nulls(self) -> frozenset[str]:
        """The blank and the words for null, ours and the user's."""
        return NULL_WORDS | self.own_nulls

    def means_null(self, value: Any) -> bool:
        return isinstance(value, str) and fold(value) in self.nulls

    def marks_unlabelled(self, value: Any) -> bool:
        return self.not_labelled is not None and isinstance(value, str) and fold(value) == fold(self.not_labelled)

    def signature(self, digest: Callable[[Any], str]) -> tuple[str, ...]:
        """Each signed option that is not at its default, as `name:value`. `digest` abbreviates `matching`."""
        parts = {}
        for each in _SIGNED:
            if each.signed and (value := getattr(self, each.name)) and value != each.default:
                if each.name != "matching":
                    parts[each.name] = "on" if each.takes is bool else each.signed(value)
                elif self.rules != "published":  # Those rules ignore it.
                    parts[each.name] = digest(value)
        return tuple(f"{name}:{value}" for name, value in parts.items() if value)


_DECLARED = options_of(Options)
DEFAULTS = Options()
_SIGNED = sorted(_DECLARED, key=lambda each: [*_SIGNATURE_ORDER, each.name].index(each.name))
