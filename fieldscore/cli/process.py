"""Settings for a process that runs one command: it keeps millions of objects, makes few cycles and soon ends."""

import gc
import os
import signal
import sys


def clean_up_when_terminated() -> None:
    """By default SIGTERM, which `timeout` and CI systems send, would leave partial files behind."""
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def give_up_writing() -> None:
    """After a failed write, open streams and workbooks try again as Python ends, and each would print a traceback."""
    sys.unraisablehook = lambda _: None
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tune_for_one_command() -> None:
    gc.disable()


def keep_until_exit(value: object) -> None:
    """The system takes memory back at once, where Python would free a million objects one by one."""
    if not gc.isenabled():
        cycle = [value]
        cycle.append(cycle)
        gc.freeze()
