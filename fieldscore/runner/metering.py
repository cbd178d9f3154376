"""The tokens, time and money that a case takes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from fieldscore.core.replies.messages import as_object
from fieldscore.runner.settings import Settings


@dataclass
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @classmethod
    def of(cls, body: Any) -> "Usage":
        """The usage in a response. Some servers count thinking only in the total, and it is billed as output."""
        prompt, total = count_in(body, "prompt_tokens"), count_in(body, "total_tokens")
        return cls(prompt, max(count_in(body, "completion_tokens"), total - prompt if prompt else 0))

    def add(self, other: "Usage") -> None:
        self.prompt_tokens += other.prompt_tokens
        self.completion_tokens += other.completion_tokens


def count_in(body: Any, key: str) -> int:
    count = as_object(as_object(body).get("usage")).get(key)
    return count if type(count) is int and count > 0 else 0


class Meter:
    """One case's tokens and time. Time counts while a request is open or awaits a retry, but not in our queue."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.has_uncounted_reply = False
        self._seconds = self._since = 0.0
        self._running = 0

    @contextmanager
    def timing(self) -> Iterator[None]:
        if not self._running:
            self._since = time.monotonic()
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            if not self._running:
                self._seconds += time.monotonic() - self._since

    def recorded(self, settings: Settings) -> dict[str, Any]:
        """The usage, seconds and cost for the case's record, without those that are unknown."""
        is_known = (self._since or self.usage.prompt_tokens) and not self.has_uncounted_reply
        cost = settings.cost(**asdict(self.usage)) if is_known else None
        return {
            "usage": asdict(self.usage),
            **({"seconds": round(self._seconds, 4)} if self._since else {}),
            **({} if cost is None else {"cost": cost}),
        }
