"""How hard to press a server: additive increase and multiplicative decrease of the requests open at once."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
PATIENCE = 120.0  # Seconds of throttling with no answer before retries are spent. Most limits are by the minute.
_ANSWERS_PER_STEP = 4  # One step too many can cost every open request its work, so steps are slow.


def backoff(attempt: int) -> float:
    return min(FIRST_PAUSE * 2.0 ** min(attempt, 16), LONGEST_PAUSE) * random.uniform(0.75, 1)


@dataclass
class Turn:
    slowdowns: int  # How many there had been when it began.
    was_alone: bool = True


class Pacer:
    def __init__(self, most: int) -> None:
        self._most, self._limit = most, float(most)
        self._open = self._begun = self._slowdowns = self._slowdowns_in_a_row = 0
        self._paused_until = 0.0
        self._throttled_since: float | None = None
        self._queue, self._has_changed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Turn]:
        async with self._queue:
            while (wait := self._paused_until - time.monotonic()) > 0 or self._open >= int(self._limit):
                self._has_changed.clear()
                await (asyncio.sleep(wait) if wait > 0 else self._has_changed.wait())
        self._open += 1
        self._begun += 1
        turn, begun = Turn(self._slowdowns, self._open == 1), self._begun
        try:
            yield turn
        finally:
            turn.was_alone &= begun == self._begun
            self._open -= 1
            self._has_changed.set()

    def speed_up(self) -> None:
        self._limit = min(self._most, self._limit + 1 / _ANSWERS_PER_STEP)
        self._throttled_since, self._slowdowns_in_a_row = None, 0

    def slow_down(self, turn: Turn, wait: float | None) -> float:
        """Halve the requests allowed at once and pause them all. Returns the pause in seconds."""
        if self._throttled_since is None:
            self._throttled_since = time.monotonic()
        if turn.slowdowns == self._slowdowns:  # Requests that were refused together count once.
            self._limit = max(1, self._limit // 2)
            self._slowdowns += 1
            self._slowdowns_in_a_row += 1
        return self.pause(backoff(max(0, self._slowdowns_in_a_row - 1)) if wait is None else max(wait, FIRST_PAUSE))

    def pause(self, seconds: float) -> float:
        """Pause every request, since a rate limit is the account's or the server's. Returns `seconds`."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        return seconds

    @property
    def is_stalled(self) -> bool:
        return self._throttled_since is not None and time.monotonic() - self._throttled_since >= PATIENCE
