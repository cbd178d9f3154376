"""What a response means, and what each meaning calls for. To teach `run` a server's wording, add to `SIGNS`."""

import json
import re
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from fieldscore.core.replies.messages import as_object, as_objects
from fieldscore.runner.connection.transport import DISCONNECTED, TIMED_OUT, Response, parsed


class Action(Enum):
    READ = auto()
    DISCARD_REPLY = auto()  # The server works, so any number of these leaves the run going.
    FAIL_CASE = auto()
    FIND_WHOSE = auto()  # Requests with no document tell what is refused. If it is the document, fail the case.
    RETRY = auto()
    SLOW_DOWN = auto()
    MAKE_ROOM = auto()  # Slow down, or split if the request had the server to itself.
    SPLIT = auto()
    ASK_WITH_LESS = auto()
    STOP = auto()


@dataclass(frozen=True, eq=False)
class Meaning:
    action: Action
    wording: str = "the server answered {status}: {cause}"


ANSWER = Meaning(Action.READ)
BLOCKED = Meaning(Action.DISCARD_REPLY, "the server's content filter blocked it ({cause})")
NO_REPLY = Meaning(Action.DISCARD_REPLY, "the server gave no reply, as it does when a content filter blocks a document")
OFF_SCHEMA = Meaning(Action.DISCARD_REPLY, "the server rejected the model's reply ({cause})")
BROKEN_JSON = Meaning(Action.FAIL_CASE, "the server's answer is broken JSON")
UNKNOWN = Meaning(Action.FIND_WHOSE)
PASSING_FAULT = Meaning(Action.RETRY)
TOO_SLOW = Meaning(Action.RETRY, "timed out after {timeout:g} s")
CONNECTION_BROKE = Meaning(Action.RETRY, "the connection broke ({cause})")
THROTTLED = Meaning(Action.SLOW_DOWN)
CACHE_FULL = Meaning(Action.MAKE_ROOM)
TOO_LONG = Meaning(Action.SPLIT, "{cause}")
FEWER_RIVALS = Meaning(Action.ASK_WITH_LESS, "The server lists fewer than 20 tokens, so it is asked for 5: {cause}")
NO_LOGPROBS = Meaning(Action.ASK_WITH_LESS, "The server refuses to give log-probabilities: {cause}")
NO_SCHEMA = Meaning(Action.ASK_WITH_LESS, "The server refuses a JSON Schema, so it is asked without: {cause}")
LOOSER_SCHEMA = Meaning(Action.ASK_WITH_LESS, "The schema is sent without its choices, formats and patterns: {cause}")
NO_SEED = Meaning(Action.ASK_WITH_LESS, "The server refuses a seed, so samples cannot be repeated: {cause}")
NO_TEMPERATURE = Meaning(Action.ASK_WITH_LESS, "The server refuses a temperature, so it uses its own: {cause}")
NEWER_LENGTH_NAME = Meaning(Action.ASK_WITH_LESS, "")  # Nothing is lost, so there is nothing to say.
OPTION_REFUSED = Meaning(Action.STOP, 'the server refuses "{option}" ({cause}). Change that option.')
REPLY_TOO_LONG = Meaning(Action.STOP, "the server refuses so long a reply ({cause}). Lower --max-tokens.")
EXTRA_REFUSED = Meaning(Action.STOP, "the server refuses the extra parameters ({cause}). Change --extra-body.")
KEY_REFUSED = Meaning(Action.STOP, "the server refuses {whom} ({status}: {cause}). {key_remedy}")
ALL_REFUSED = Meaning(Action.STOP, "the server refuses even a request with no document ({status}: {cause}).")
NO_IMAGES = Meaning(Action.STOP, "the model takes no images ({cause}). Use a vision model, or --send text.")
NO_CREDIT = Meaning(Action.STOP, "the account has no credit ({status}: {cause}). Add some, and run again.")
NO_SUCH_MODEL = Meaning(Action.STOP, "the server has no model {model} ({cause}). Check the name.")
NO_CHAT_API = Meaning(Action.STOP, "there is no chat API here ({status}: {cause}). Check the address; most end in /v1.")


@dataclass(frozen=True)
class Sign:
    meaning: Meaning
    statuses: Collection[int]
    words: str = ""  # A pattern, sought in the server's words in lower case.
    if_optional: str = ""  # It holds only if the request had this parameter, and could do without.


_REFUSALS, _FAULTS = (400, 403, 422, 501), range(500, 600)
_FILTERED = (
    r"flagged|moderation|content[ _](?:filter|(?:management )?policy)|prohibited_content|guardrail|inappropriate"
)
_OVERFLOW = (
    r"context[ _](?:size|length|window)|max(?:imum)?[ _](?:model|prompt)[ _]len|(?:prompt|input).{0,200} too long"
    r"|(?:input|prompt) token count|input length|reduce the length|too many tokens(?!, please wait)|token limit"
    r"|string too long|too many images|at most \d+ image"
    r"|`inputs` (?:tokens \+|must have less than)"
)
_BAD_KEY = r"api[ _]key[ _](?:not valid|invalid|expired)|(?:invalid|incorrect|valid)[ _]api[ _]key"

# The first that fits decides. In a completion, the server's words are its finish reason.
SIGNS = (
    Sign(TOO_SLOW, [TIMED_OUT]),
    Sign(CONNECTION_BROKE, [DISCONNECTED]),
    # Early, since it names the user's fields, and one may be called "flagged" or "temperature".
    Sign(NO_SCHEMA, _REFUSALS, "invalid schema", "response_format"),
    Sign(BLOCKED, [200, 451, *_REFUSALS], _FILTERED),
    Sign(ANSWER, [200]),
    Sign(KEY_REFUSED, [401]),
    Sign(NO_CREDIT, [402]),
    Sign(NO_CREDIT, range(400, 600), r"insufficient[ _](?:quota|credit|balance|funds)|credit balance"),
    Sign(NO_CREDIT, range(400, 500), r"budget[ _](?:has been )?exceeded"),
    Sign(OFF_SCHEMA, [400], "json_validate_failed"),
    Sign(TOO_LONG, [413]),
    Sign(TOO_LONG, [429], "request too large"),
    Sign(CACHE_FULL, _FAULTS, "context size has been exceeded"),
    Sign(TOO_LONG, [*_REFUSALS, *_FAULTS], _OVERFLOW),
    Sign(NO_IMAGES, range(400, 600), r"image(?:_url| input) is (?:not|only) supported|support image input"),
    Sign(THROTTLED, [429, 529]),
    Sign(THROTTLED, [503], "no slot|overloaded|busy"),
    Sign(FEWER_RIVALS, _REFUSALS, r"logprobs.{0,200}(?:less than|at most|between|range|max|<=)", "top_logprobs"),
    Sign(NO_LOGPROBS, _REFUSALS, "logprobs", "logprobs"),
    Sign(NEWER_LENGTH_NAME, _REFUSALS, "max_completion_tokens", "max_tokens"),
    Sign(NO_SEED, _REFUSALS, r"\bseed\b", "seed"),
    Sign(NO_TEMPERATURE, _REFUSALS, r"\btemperature\b", "temperature"),
    Sign(NO_SCHEMA, _REFUSALS, "response_format|schema|grammar|structured output", "response_format"),
    Sign(KEY_REFUSED, [400, 403], _BAD_KEY),
    Sign(NO_SUCH_MODEL, [400, 404], r"model_not_found|invalid model|not a valid model"),
    Sign(NO_SUCH_MODEL, [400, 404], r"\bmodels?\b.{0,200}(?:not found|does not exist)"),
    Sign(NO_CHAT_API, [404, 405]),
    Sign(UNKNOWN, [501]),
    Sign(PASSING_FAULT, [408, 409, *_FAULTS]),
)
_ECHOES = {"input", "flagged_input", "failed_generation"}  # Our document or the model's reply, which may say anything.
_LENGTH = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|[hms])[a-z]*")
_WAIT_IN_WORDS = re.compile(rf"(?:(?:try again|retry) (?:in|after)|wait) ((?:{_LENGTH.pattern} ?)+)")
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "milli": 0.001}
_DEEPEST = 12


@dataclass(frozen=True)
class Diagnosis:
    meaning: Meaning
    status: int
    cause: str = ""  # In the server's words, which may hold a key.
    wait: float | None = None  # Seconds, if the server names them.
    option: str = ""


def diagnose(response: Response, optional: Collection[str] = (), required: Collection[str] = ()) -> Diagnosis:
    """What a response means. `optional` are the request's parameters that we may drop; `required` are the user's."""
    status, body = response.status, response.body
    error = _error_in(body) or body
    if status == 200:
        choice = first_choice(body)
        reason = str(choice.get("finish_reason"))
        error = _error_in(body) or choice.get("error") or (reason == "error" and "the reply ended in an error")
        if error:
            code = str(as_object(error).get("code"))
            status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 500
        elif choice:
            error = reason
        else:
            return Diagnosis(_without_choice(body), status, "the answer is not a chat completion")
    said = " ".join(_words(error)).lower()
    meaning = next((sign.meaning for sign in SIGNS if _fits(sign, status, said, optional)), UNKNOWN)
    named = (name for name in required if re.search(rf"[`'\"]{re.escape(name.lower())}[`'\"]", said))
    option = next(named, "") if meaning is UNKNOWN and status in _REFUSALS else ""
    wait = None if status == 200 else _wait(response.headers, said)
    return Diagnosis(OPTION_REFUSED if option else meaning, status, _cause(error), wait, option)


def first_choice(body: Any) -> dict[str, Any]:
    return next(iter(as_objects(as_object(body).get("choices"))), {})


def _fits(sign: Sign, status: int, said: str, optional: Collection[str]) -> bool:
    applies = status in sign.statuses and (not sign.if_optional or sign.if_optional in optional)
    return applies and re.search(sign.words, said) is not None


def _without_choice(body: Any) -> Meaning:
    if isinstance(body, str) and body.lstrip()[:1] in ("", "{"):
        return BROKEN_JSON
    return NO_REPLY if "choices" in as_object(body) else NO_CHAT_API


def _error_in(body: Any) -> Any:
    return as_object(body[0] if isinstance(body, list) and body else body).get("error")


def _words(value: Any, key: str = "", depth: int = 0) -> Iterator[str]:
    """Every text in an error. The keys that carry a meaning are put into words too."""
    if key in _ECHOES or depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _words(member, name, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from _words(item, key, depth + 1)
    elif isinstance(value, str):
        forms = {"param": "`{}`", "loc": "`{}`", "reasons": "flagged for {}", "retryDelay": "retry in {}"}
        if key == "raw" and isinstance(inner := _upstream(value), dict | list):
            yield from _words(inner, "", depth + 1)
        else:
            yield forms.get(key, "{}").format(" ".join(value.split()))


def _upstream(raw: Any) -> Any:
    """The error that a gateway got from the server behind it."""
    return parsed(raw.encode("utf-8", "replace")) if isinstance(raw, str) else raw


def _cause(error: Any) -> str:
    if raw := _upstream(as_object(as_object(error).get("metadata")).get("raw")):
        error = _error_in(raw) or raw
    said = as_object(error).get("message") or error or "no reason given"
    return said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)


def _wait(headers: Mapping[str, str], said: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after", "")))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    waits = (_LENGTH.findall(found[1]) for found in _WAIT_IN_WORDS.finditer(said))
    return max((sum(float(count) * _SECONDS[unit] for count, unit in parts) for parts in waits), default=None)
