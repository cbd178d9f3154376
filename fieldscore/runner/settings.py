"""What decides a run's answers, and how hard it presses the server."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fieldscore.core.base.declarations import option
from fieldscore.core.base.errors import Advice, InputError
from fieldscore.core.base.wording import listed, show, suggest
from fieldscore.runner.prompts import DEFAULT_TEMPLATE, check_template

FORMAT = 2  # Of the records that a run writes. `upgraded` reads the earlier ones.
LOGPROBS, STATED, SAMPLES, NONE = METHODS = ("logprobs", "stated", "samples", "none")
TEXT, IMAGES = "text", "images"
SMALLEST_WINDOW = 400
_ASKING, _REQUESTS, _COST = "Asking", "Requests", "Cost"
_OWN_KEYS = {"model", "messages", "stream", "n", "temperature", "max_tokens", "logprobs", "response_format"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)  # The extra body may hold a key.
class Settings:
    model: str
    template: str | None = option(
        None, "Your own prompt, with {state} for the document and {fields} for the fields.", _ASKING, metavar="FILE"
    )
    confidence: str = option(
        LOGPROBS,
        "From logprobs, stated by the model, from agreement among samples, or none.",
        _ASKING,
        metavar="METHOD",
    )
    samples: int | None = option(None, "How many to draw for that method. By default 5.", _ASKING, takes=int)
    temperature: float | None = option(None, "By default 0, or 1 for samples.", _ASKING, takes=float, metavar="T")
    max_tokens: int = option(2048, "The longest reply. A case whose reply is cut short fails.", _ASKING, takes=int)
    window: int = option(24_000, "The most characters of a document in one request.", _ASKING, takes=int)
    constrain: bool = option(True, "Send the reply's JSON Schema.", _ASKING, takes=bool)
    extra_body: Mapping[str, Any] | None = option(
        None, "More parameters for each request, as an object.", _ASKING, metavar="JSON"
    )
    api_key_env: str | None = option(
        None,
        "The environment variable with the server's key. Without it, OPENAI_API_KEY goes only to OpenAI, "
        "OPENAI_BASE_URL's host or loopback.",
        _REQUESTS,
        metavar="NAME",
    )
    concurrency: int = option(8, "The most requests open at once.", _REQUESTS, takes=int)
    timeout: float = option(600.0, "How long to wait for a reply.", _REQUESTS, takes=float, metavar="SECONDS")
    retries: int = option(4, "Repeats of a request after a passing fault.", _REQUESTS, takes=int)
    input_price: float | None = option(
        None, "The price of a million input tokens, for each case's cost.", _COST, takes=float, metavar="PRICE"
    )
    output_price: float | None = option(
        None, "The price of a million output tokens, thinking included.", _COST, takes=float, metavar="PRICE"
    )
    send: str = option(
        TEXT, "What to send of a PDF or picture in --documents. A scan needs images.", _ASKING, metavar="text|images"
    )

    def __post_init__(self) -> None:
        if not isinstance(self.model, str) or not self.model.strip():
            raise InputError(f"The model is {show(self.model)}. Give the name that the server knows it by.")
        if self.confidence not in METHODS:
            raise InputError(
                f"There is no confidence method {show(self.confidence)}. {suggest(self.confidence, METHODS)}"
            )
        if self.samples is not None and self.confidence != SAMPLES:
            raise InputError(Advice("A number of samples is given, but not their method. {Add confidence:samples}."))
        if self.send not in (TEXT, IMAGES):
            raise InputError(f"send is {show(self.send)}. Give text or images.")
        if not isinstance(self.api_key_env, str | None):
            raise InputError("api_key_env is not a text. Give the name of an environment variable.")
        check_template(self.prompt_template)
        _check_whole("samples", self.draws, 2 if self.confidence == SAMPLES else 1)
        _check_whole("max_tokens", self.max_tokens, 1)
        _check_whole("window", self.window, SMALLEST_WINDOW)
        _check_whole("concurrency", self.concurrency, 1)
        _check_whole("retries", self.retries, 0)
        if not (_is_finite(self.timeout) and self.timeout > 0):
            raise InputError(f"timeout is {show(self.timeout)}. Give a number of seconds above 0.")
        if not (_is_finite(self.sampling_temperature) and self.sampling_temperature >= 0):
            raise InputError(f"temperature is {show(self.temperature)}. Give a number of 0 or more.")
        if self.confidence == SAMPLES and not self.sampling_temperature:
            raise InputError("Samples at temperature 0 always agree, which says nothing. Raise the temperature.")
        self._check_extra_body()
        self._check_prices()

    def _check_prices(self) -> None:
        if (self.input_price is None) != (self.output_price is None):
            raise InputError(
                Advice("Only one price is given. Give both {input_price} and {output_price}; either may be 0.")
            )
        for name, price in (("input_price", self.input_price), ("output_price", self.output_price)):
            if price is not None and (isinstance(price, bool) or not (_is_finite(price) and price >= 0)):
                raise InputError(f"{name} is {show(price)}. Give the price of a million tokens, 0 or more.")

    def _check_extra_body(self) -> None:
        if not isinstance(self.extra_body, Mapping | None):
            raise InputError('extra_body is not an object. Give one, such as {"top_k": 20}.')
        own = _OWN_KEYS | {"seed"} if self.confidence == SAMPLES else _OWN_KEYS
        if taken := sorted(own.intersection(self.extra_body or ())):
            raise InputError(f"extra_body sets {listed(taken)}, which the run sets itself. Remove it.")
        try:
            json.dumps(dict(self.extra_body or {}), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"extra_body cannot be sent as JSON ({error}). Use plain values.") from None

    @property
    def prompt_template(self) -> str:
        return DEFAULT_TEMPLATE if self.template is None else self.template

    @property
    def draws(self) -> int:
        """How many replies each window gets."""
        return self.samples if self.samples is not None else 5 if self.confidence == SAMPLES else 1

    @property
    def sampling_temperature(self) -> float:
        return self.temperature if self.temperature is not None else float(self.confidence == SAMPLES)

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1e6

    def stored(self) -> dict[str, Any]:
        """The settings as each record stores them."""
        return {
            "format": FORMAT,
            "model": self.model,
            "template": digest(self.prompt_template),
            "confidence": self.confidence,
            "samples": self.draws,
            "temperature": self.sampling_temperature,
            "window": self.window,
            "constrain": self.constrain,
            "extra_body": _body_digest(self.extra_body),
            "max_tokens": self.max_tokens,
            "send": self.send,
        }


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """An earlier record's settings in today's format. Version 1 held the extra body itself.

    A setting that did not exist yet has its default.
    """
    stored = _DEFAULTS | stored
    if stored.get("format") == 1 and isinstance(stored.get("extra_body"), dict):
        return stored | {"format": 2, "extra_body": _body_digest(stored["extra_body"])}
    return stored


def _body_digest(body: Mapping[str, Any] | None) -> str:
    """A digest of the extra body, which may hold a key. It ignores the order of keys and `1` against `1.0`."""
    plain = json.loads(json.dumps(dict(body or {})), parse_float=lambda text: json.loads(text.removesuffix(".0")))
    return digest(json.dumps(plain, sort_keys=True))


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _is_finite(number: Any) -> bool:
    return isinstance(number, int | float) and math.isfinite(number)


def _check_whole(name: str, number: Any, least: int) -> None:
    if type(number) is not int or number < least:
        raise InputError(f"{name} is {show(number)}. Give a whole number of {least} or more.")


_DEFAULTS = Settings(model="any").stored() | {"format": None, "model": None}
