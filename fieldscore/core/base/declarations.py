"""Options that are declared once, as a dataclass's fields. Python, the command and the app all read the declaration."""

import dataclasses
import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from .errors import Advice, InputError
from .wording import show

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclasses.dataclass(frozen=True)
class Option:
    """What each surface needs to know of one option."""

    help: str
    group: str  # Its heading in `--help`.
    takes: type = str  # Or bool, int, float, or list for texts.
    metavar: str | None = None
    label: str = ""  # Of its box in the app.
    choices: Mapping[Any, str] = dataclasses.field(default_factory=dict)  # Each value, with its words in the app.
    other_flags: tuple[str, ...] = ()
    # Writes its value for a result's signature. None if it moves a score only by which gold and answers are read.
    signed: Callable[[Any], str] | None = str
    name: str = ""
    default: Any = None

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def check(self, value: Any) -> None:
        if self.choices and not any(value is each or (type(value) is str and value == each) for each in self.choices):
            *others, last = (show(choice) for choice in self.choices if choice is not None)
            problem = f" must be {', '.join(others)} or {last}, but is {show(value)}."
            raise InputError(self.name, Advice(f" ({{{self.name}}})"), problem, about=self.name)


def option(default: Any, help: str, group: str, **about: Any) -> Any:
    """Declare a dataclass's field as an option. `about` is the rest of `Option`."""
    return dataclasses.field(default=default, metadata={"option": Option(help, group, **about)})


def options_of(declaration: Any, *names: str) -> list[Option]:
    """The options of a dataclass, in order: those that are named, or else all."""
    fields = (field for field in dataclasses.fields(declaration) if "option" in field.metadata)
    every = (dataclasses.replace(field.metadata["option"], name=field.name, default=field.default) for field in fields)
    return [each for each in every if each.name in names or not names]


def described(options: Iterable[Option], indent: int) -> str:
    """Lines for the "Args" of a docstring."""
    first, rest = " " * indent, " " * (indent + 4)
    lines = (f"{each.name}: {each.help}" for each in options)
    return "\n".join(textwrap.fill(line, 116, initial_indent=first, subsequent_indent=rest) for line in lines)


def takes_options(options: list[Option]) -> Callable[[Function], Function]:
    """Limit a function's `**options` to these. They show in its signature, and at `{options}` in its docstring."""

    def spell_out(function: Any) -> Any:
        signature = inspect.signature(function)
        own = {name: each for name, each in signature.parameters.items() if each.kind is not each.VAR_KEYWORD}
        for each in options:
            own.setdefault(
                each.name, inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default)
            )

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if unknown := sorted(keywords.keys() - own.keys()):
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {unknown[0]!r}")
            return function(*arguments, **keywords)

        checked.__signature__ = signature.replace(parameters=list(own.values()))  # type: ignore[attr-defined]
        checked.__doc__ = (function.__doc__ or "").replace("{options}", described(options, 8).lstrip())
        return checked

    return spell_out
