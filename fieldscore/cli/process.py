"""Settings for a process that runs one command: it keeps millions of objects, makes few cycles and soon ends."""

import gc
import os
import signal
import sys


def clean_up_when_terminated() -> None:
    """Exit normally on SIGTERM, which `timeout` and CI systems send, so that partial files are removed."""
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def give_up_writing() -> None:
    """Silence the streams and workbooks that would retry a failed write at exit, each with a traceback."""
    sys.unraisablehook = lambda _: None
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tune_for_one_command() -> None:
    gc.disable()


def keep_until_exit(value: object) -> None:
    """Never free this value. The system reclaims memory at exit far faster than Python frees a million objects."""
    if not gc.isenabled():
        cycle = [value]
        cycle.append(cycle)
        gc.freeze()
