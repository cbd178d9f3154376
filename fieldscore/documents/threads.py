"""The threads that read documents. OCR runs outside Python's lock, so they use every core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
AT_ONCE = min(CORES, 8)  # Files or pages. Each page in OCR takes about 300 MB, and its lines use the other cores.

# PDFium must never be entered by two threads, even for two files. Images take turns too, to bound the memory.
decoding = threading.RLock()
bookkeeping = threading.RLock()
_pools: dict[str, ThreadPoolExecutor] = {}  # A task waits only for those of a later pool: files, pages, lines.


def _acquire() -> None:
    decoding.acquire()
    bookkeeping.acquire()


def _release() -> None:
    bookkeeping.release()
    decoding.release()


if hasattr(os, "register_at_fork"):  # A child has no other threads, so it must not inherit their work half done.
    os.register_at_fork(before=_acquire, after_in_parent=_release, after_in_child=_release)
    os.register_at_fork(after_in_child=_pools.clear)


def start(pool: str, task: Callable[..., Result], *arguments: object) -> Future[Result]:
    """Run a task in the pool for "files", "pages" or "lines"."""
    with bookkeeping:
        if pool not in _pools:
            _pools[pool] = ThreadPoolExecutor(CORES if pool == "lines" else AT_ONCE, f"fieldscore-{pool}")
        threads = _pools[pool]
    return threads.submit(task, *arguments)


def in_parallel(pool: str, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Each item's result, in order. Few tasks are queued at a time, so an error or an interrupt ends the work soon."""
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(start(pool, task, item))
            if len(waiting) > 2 * CORES:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
