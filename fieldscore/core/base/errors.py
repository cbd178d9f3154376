"""Errors and warnings about a user's input. They keep their parts, so that each surface can word them."""

import importlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum, auto
from string import Formatter
from typing import Any

GOLD, PREDICTIONS, SCHEMA = "gold", "predictions", "schema"  # What a message may be about, beside an option.
SWAPPED = "Check whether the cases and the predictions are swapped."
_PACKAGES = {"yaml": "pyyaml", "sklearn": "scikit-learn", "PIL": "pillow"}
# Innermost first. A warning goes no further than a None.
_listeners: ContextVar[tuple["Heard | None", ...]] = ContextVar("listeners", default=())
_input: ContextVar[str | None] = ContextVar("input", default=None)


class Code(StrEnum):
    """The messages, and then the pieces of advice, that some caller treats differently from the rest."""

    BROKEN_SYNTAX = auto()
    PAST_LIMIT = auto()
    LOOKS_SWAPPED = auto()
    OTHER_CASES = auto()
    PAYMENT_REQUIRED = auto()
    GIVE_SCHEMA = auto()
    SAVE_SCHEMA = auto()
    SAVE_MATCHING = auto()
    CHECK_PATH = auto()
    IN_PYTHON = auto()


def _as_flag(verb: str, option: str, value: str) -> str:
    flag = "--null-word" if option == "null_words" else f"--{option.replace('_', '-')}"
    return " ".join(filter(None, (verb, flag, value)))


@dataclass(frozen=True)
class Advice:
    """The part of a message that names options: `{option}`, `{option:value}` or `{add option:value}`.

    The template is always our own text. Text from the user goes in `value`, which fills `{}`.

    >>> str(Advice("To score them, {add bad_gold:skip} or {at:{}}.", "data"))
    'To score them, add --bad-gold skip or --at data.'
    """

    template: str
    value: str = ""
    code: Code | None = None

    @property
    def options(self) -> list[str]:
        return [slot.rpartition(" ")[2] for _, slot, _, _ in Formatter().parse(self.template) if slot]

    def worded(self, name_option: Callable[[str, str, str], str] = _as_flag) -> str:
        """The text, with what `name_option` makes of each slot's verb, option and value."""
        words = []
        for text, slot, value, _ in Formatter().parse(self.template):
            words.append(text)
            if slot is not None:
                verb, _, option = slot.rpartition(" ")
                words.append(name_option(verb, option, str(value).format(self.value)) if slot else self.value)
        return "".join(words)

    __str__ = worded


class Notice(Exception):
    """A message in parts. `str` gives the command's wording, which Python's users get too.

    Args:
        parts: Text, advice and other notices. A notice that comes first passes on what the other arguments leave open.
        at: The place, such as `gold.csv:14`.
        about: The input or option that is at fault. By default, the one that is being read: see `reading`.
        code: For a message that some caller must tell from the rest.
    """

    def __init__(self, *parts: "Part", at: object = "", about: str | None = None, code: Code | None = None) -> None:
        if parts and isinstance(first := parts[0], Notice):
            about, code = about or first.about, code or first.code
            if not at:
                at, parts = first.place, (*first.parts, *parts[1:])
        self.place: str = str(at)
        self.about: str | None = about or _input.get()
        self.code: Code | None = code
        self.parts: list[str | Advice] = [piece for part in parts for piece in _pieces(part)]
        super().__init__("".join(map(str, _pieces(self))))

    @property
    def options(self) -> list[str]:
        """The options that the message offers as a remedy."""
        return list(dict.fromkeys(name for part in self.parts if isinstance(part, Advice) for name in part.options))


Part = str | Advice | Notice


def _pieces(part: Part) -> list[str | Advice]:
    if not isinstance(part, Notice):
        return [part]
    return [f"{part.place}: ", *part.parts] if part.place else part.parts


class InputError(Notice, ValueError):
    """A schema, gold value, option or file that the user must fix. The message gives place, problem and remedy."""


class InputWarning(Notice, UserWarning):
    """Input that was used, though not all of it or not as its author may expect."""


Heard = dict[str, InputWarning]  # Each warning once, by its text.


def warn(*parts: Part, at: object = "", about: str | None = None, code: Code | None = None) -> None:
    """Tell the user about their input. The command prints it on standard error."""
    warning = InputWarning(*parts, at=at, about=about, code=code)
    for heard in _listeners.get():
        if heard is None:
            return
        heard[str(warning)] = warning
    warnings.warn(warning, stacklevel=3)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Make the block's errors and warnings about this input or option. A generator must not yield inside it."""
    token = _input.set(name)
    try:
        yield
    finally:
        _input.reset(token)


@contextmanager
def noting_warnings(heard: Heard, *, silently: bool = False) -> Iterator[Heard]:
    """Add the block's warnings to `heard`, and pass them on unless `silently`. Other threads' are not affected."""
    token = _listeners.set((heard, None) if silently else (heard, *_listeners.get()))
    try:
        yield heard
    finally:
        _listeners.reset(token)


@contextmanager
def errors_at(place: str, about: str | None = None) -> Iterator[None]:
    """Put the place in front of any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        raise InputError(error, at=place, about=about) from None


def require(module: str, purpose: str) -> Any:
    """Import a library that only some features need, or say what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = _PACKAGES.get(top := module.partition(".")[0], top)
        raise InputError(f"{purpose} needs {package}. Install it with `pip install {package}`.") from error
