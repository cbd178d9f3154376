"""Declared options as a command's flags."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from fieldscore.core.base.declarations import Option

Command = Callable[..., None]
_METAVARS = {str: "TEXT", list: "TEXT", int: "N", float: "X"}


def _parameter(option: Option) -> inspect.Parameter:
    names = [*option.other_flags, option.flag]
    if option.takes is bool and option.default:
        names = [f"{option.flag}/--no-{option.flag.removeprefix('--')}"]
    metavar = option.metavar or "|".join(filter(None, option.choices)) or _METAVARS.get(option.takes)
    is_many = option.takes is list
    help = f"{option.help} Repeatable." if is_many else option.help
    flag = typer.Option(*names, help=help, metavar=metavar, rich_help_panel=option.group)
    kind: Any = list[str] if is_many else str if option.takes is dict else option.takes
    default = None if is_many else option.default
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind | None, flag]
    )


def takes_flags(options: Iterable[Option]) -> Callable[[Command], Command]:
    """Give a command a flag for each of these options. It gets their values as keywords."""

    def add_flags(command: Any) -> Command:
        declared = inspect.signature(command).parameters.values()
        own = {
            each.name: each.replace(kind=each.KEYWORD_ONLY) for each in declared if each.kind is not each.VAR_KEYWORD
        }
        every = [*own.values(), *(_parameter(option) for option in options if option.name not in own)]
        command.__signature__ = inspect.Signature(every)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return command

    return add_flags


def as_flags(options: Iterable[Option], values: Any) -> list[str]:
    """The words of a command line that give these options the values that they have."""
    words = []
    for option in options:
        if (given := getattr(values, option.name)) != option.default:
            for value in given if isinstance(given, list | tuple) else [given]:
                words += [option.flag] if value is True else [option.flag, str(value)]
    return words
