"""Options that are declared once, as a dataclass's fields. Python, the command and the app all read the declaration."""

import dataclasses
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


def options_of(declaration: Any) -> list[Option]:
    """The options of a dataclass, in order."""
    fields = (field for field in dataclasses.fields(declaration) if "option" in field.metadata)
    return [dataclasses.replace(field.metadata["option"], name=field.name, default=field.default) for field in fields]


def described(options: Iterable[Option], indent: int) -> str:
    """Lines for the "Args" of a docstring."""
    first, rest = " " * indent, " " * (indent + 4)
    lines = (f"{each.name}: {each.help}" for each in options)
    return "\n".join(textwrap.fill(line, 116, initial_indent=first, subsequent_indent=rest) for line in lines)


def takes_options(declaration: Any) -> Callable[[Function], Function]:
    """Show a function's `**options` by name, in its signature and in place of `{options}` in its docstring."""

    def spell_out(function: Function) -> Function:
        signature, options = inspect.signature(function), options_of(declaration)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        more = [each for each in options if each.name not in signature.parameters]
        keywords = [inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default) for each in more]
        function.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
        function.__doc__ = (function.__doc__ or "").replace("{options}", described(options, 8).lstrip())
        return function

    return spell_out
