"""The entry point: runs one subcommand and turns bad input into a message and exit status 2."""

import errno
import importlib
import io
import sys
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from fieldscore import __version__
from fieldscore.cli import commands
from fieldscore.cli.process import clean_up_when_terminated, give_up_writing, tune_for_one_command
from fieldscore.core.base.errors import InputError, InputWarning

# The headings of `--help`, each with its commands in the order in which people use them.
_TASKS = {
    "Start without labels": ("label",),
    "Score a system": ("score", "schema", "tags"),
    "Compare and gate": ("compare", "check", "trend"),
    "Skip review": ("threshold", "calibrate", "route", "review", "audit"),
    "Run a model": ("run",),
    "Use the benchmark": ("cases", "submit", "leaderboard"),
    "Publish to the Hugging Face Hub": ("export", "publish"),
}
COMMANDS = {name: task for task, names in _TASKS.items() for name in names}
BAD_INPUT = 2
# These stream or serve, and must free what they have used.
_LONG_RUNNING = {"run", "route", "audit", "trend", "label", "review"}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find out whether an extractor can be trusted."""


def build_app(names: list[str]) -> typer.Typer:
    """The command with the named subcommands."""
    app = typer.Typer(callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        app.command(name, rich_help_panel=COMMANDS[name])(getattr(module, name))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Always ends in `SystemExit`."""
    is_own_process = arguments is None
    if arguments is None:
        arguments = sys.argv[1:]
        clean_up_when_terminated()
        if _LONG_RUNNING.isdisjoint(arguments[:1]):
            tune_for_one_command()
    from fieldscore.cli.output import tell  # Only now, since numpy loads sooner with the collector off.

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot encode most names.
    # Importing only the subcommand that was asked for keeps start-up short.
    app = build_app([name for name in arguments[:1] if name in COMMANDS] or list(COMMANDS))
    with warnings.catch_warnings():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
        try:
            _run(app, arguments)
        except InputError as error:
            tell(f"error: {error}")
        except MemoryError:
            tell("error: there is not enough memory for this input. Split it, or allow more memory.")
        except OSError as error:
            if is_own_process:
                give_up_writing()
            tell(f"error: {_in_words(error)}")
    sys.exit(BAD_INPUT)


def _run(app: typer.Typer, arguments: list[str]) -> None:
    try:
        app(arguments, prog_name="typed-extraction")
    except SystemExit:
        with suppress(BrokenPipeError):
            sys.stdout.flush()  # Left until Python ends, a failure would be a traceback.
        raise


def _in_words(error: OSError) -> str:
    if error.errno not in _NO_ROOM:
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    # Every file that we write is named in its errors.
    place = error.filename or "standard output, or a temporary file"
    return f"{place}: cannot write this ({error.strerror}). Make room for it, and in the temporary folder (TMPDIR)."
