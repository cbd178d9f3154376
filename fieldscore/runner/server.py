"""Asking an OpenAI-compatible server for one reply, and doing what each of its responses calls for."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from fieldscore.core.base.errors import InputError, warn
from fieldscore.core.base.wording import show
from fieldscore.core.replies.calls import ToolCalls
from fieldscore.core.replies.messages import as_object, as_objects
from fieldscore.core.replies.reasons import describe_error
from fieldscore.core.replies.vendors import unwrap_response
from fieldscore.runner.connection import meanings
from fieldscore.runner.connection.meanings import Action, Diagnosis, Meaning, diagnose, first_choice
from fieldscore.runner.connection.pacing import Pacer, backoff
from fieldscore.runner.connection.transport import DISCONNECTED, TIMED_OUT, Transport
from fieldscore.runner.metering import Meter, Usage, count_in
from fieldscore.runner.redaction import Redactor
from fieldscore.runner.settings import LOGPROBS, Settings

Prompt = str | list[dict[str, Any]]  # A text, or a message's content parts.
Body = dict[str, Any]

LONGEST_WAIT = 600.0
_RIVALS, _FEW_RIVALS = 20, 5  # The most that OpenAI, vLLM and Ollama list for a token, and that Azure does.
_SURELY_FITS = 2048  # Bytes, and so tokens, that the smallest of Ollama's default contexts holds.
_CONTEXT_FILLED = ("model_length", "model_context_window_exceeded")
_NO_DOCUMENT = "Reply with the word OK."
_MASKED_KEY = re.compile(r"\S*(?:\*\*|\.\.\.\w)\S*")  # Its ends are too short for the redactor to know.


class CaseError(Exception):
    """This case has no answer, but others may."""


class ServerError(CaseError):
    """A case failed because of the server, rather than the model or the document."""


class ContextOverflowError(CaseError):
    """The request did not fit the model's context. A shorter prompt may succeed."""


@dataclass(frozen=True)
class Reply:
    text: str
    problem: str | None  # Why it is no answer, whatever its text.
    finish_reason: Any
    model: Any
    tokens: Any
    is_constrained: bool
    filled_context: bool  # It ran out of room before it reached `max_tokens`.


class Server:
    def __init__(self, base_url: str, settings: Settings) -> None:
        self._transport = Transport(base_url, settings.timeout, settings.api_key_env)
        self.url, self.settings, self.usage = self._transport.url, settings, Usage()
        self.redact = Redactor(self._transport.key.secret, settings.extra_body)
        self._pacer = Pacer(settings.concurrency)
        self._refused: set[Meaning] = set()
        self._refused_schemas: set[str] = set()
        self._chosen = {*(settings.extra_body or ()), *(() if settings.temperature is None else ["temperature"])}

    async def close(self) -> None:
        await self._transport.close()

    @property
    def sets_temperature(self) -> bool:
        return meanings.NO_TEMPERATURE not in self._refused

    async def check(self) -> None:
        """Stop at once if nothing answers, or if the server would answer with another model."""
        response = await self._transport.list_models()
        for attempt in range(self.settings.retries):
            if response.status != 503:  # It is still loading.
                break
            await asyncio.sleep(self._named_wait(diagnose(response)) or backoff(attempt))
            response = await self._transport.list_models()
        if response.status in (TIMED_OUT, DISCONNECTED):
            cause = self._quote(response.body)
            raise InputError(f"cannot reach the server ({cause}). Check the address, and that it runs.", at=self.url)
        # Not every server lists its models, or lets every key do so. Then the first request will tell.
        models = as_objects(as_object(response.body).get("data"))
        if len(models) != 1 or "*" in str(name := models[0].get("id")):
            return
        names = [name, *(aliases if isinstance(aliases := models[0].get("aliases"), list) else ())]
        # Given a name that it does not know, a server with one model, llama.cpp for one, may answer regardless.
        if {self.settings.model, f"{self.settings.model}:latest"}.isdisjoint(map(str, names)):
            raise InputError(
                f"the server has no model {show(self.settings.model)}. "
                f"Its only model is {self.redact(json.dumps(name, ensure_ascii=False))}: give that name.",
                at=self.url,
            )

    async def ask(self, prompt: Prompt, schema: dict[str, Any], seed: int, meter: Meter) -> Reply:
        """One reply. What it took is added to `meter` even if it is of no use."""
        sent, body, diagnosis = await self._exchange(lambda: self._full_body(prompt, schema, seed), meter)
        choice, spent = first_choice(body), Usage.of(body)
        if body.get("system_fingerprint") == "fp_ollama" and not _surely_fits(prompt):
            await self._check_not_truncated(prompt, spent.prompt_tokens, meter)
        unwrapped = unwrap_response({"choices": [choice]}) or {}
        text = unwrapped.get("prediction") or as_object(choice.get("message")).get("content")
        if isinstance(text, ToolCalls):  # No tools were offered, but a gateway may constrain a reply with one.
            text = "\n".join(each if isinstance(each, str) else json.dumps(each) for each in text.arguments)
        reason = choice.get("finish_reason")
        # Hidden thinking is counted only roughly, so a reply that has some may stop a little short of the limit.
        stopped_early = 0 < count_in(body, "completion_tokens") == spent.completion_tokens < self.settings.max_tokens
        return Reply(
            text if isinstance(text, str) else "",
            unwrapped.get("error") if diagnosis.meaning is meanings.ANSWER else self._in_words(diagnosis),
            reason,
            body.get("model"),
            as_object(choice.get("logprobs")).get("content"),
            "response_format" in sent,
            reason in _CONTEXT_FILLED or (reason == "length" and stopped_early),
        )

    async def _check_not_truncated(self, prompt: Prompt, counted: int, meter: Meter) -> None:
        """Raise if Ollama silently cut the prompt, which shows when a longer prompt counts no more tokens.

        Of several parts it drops whole ones from the front, so the added part comes first, where it is dropped too.
        """

        async def probe(prompt: Prompt) -> int:
            _, body, _ = await self._exchange(lambda: self._body(prompt, 0, 1), meter)
            return count_in(body, "prompt_tokens")

        more = "\n\nBegin now."
        longer = await probe(prompt + more if isinstance(prompt, str) else [{"type": "text", "text": more}, *prompt])
        # The reply's own count may include its thinking, so only a like probe can show that text was dropped.
        if 0 < longer <= counted and longer <= (read := await probe(prompt)):
            raise ContextOverflowError(f"the server read only {read:,} tokens of the prompt")

    def _body(self, prompt: Prompt, seed: int, max_tokens: int) -> Body:
        temperature = self.settings.sampling_temperature
        return {
            "model": self.settings.model,
            "messages": [{"role": "user", "content": prompt}],
            **({"temperature": temperature} if self.sets_temperature else {}),
            "max_completion_tokens" if meanings.NEWER_LENGTH_NAME in self._refused else "max_tokens": max_tokens,
            **({"seed": seed} if temperature and meanings.NO_SEED not in self._refused else {}),
            **(self.settings.extra_body or {}),
        }

    def _full_body(self, prompt: Prompt, schema: dict[str, Any], seed: int) -> Body:
        body = self._body(prompt, seed, self.settings.max_tokens)
        if self.settings.confidence == LOGPROBS and meanings.NO_LOGPROBS not in self._refused:
            rivals = _FEW_RIVALS if meanings.FEWER_RIVALS in self._refused else _RIVALS
            body = {"logprobs": True, "top_logprobs": rivals} | body
        if self.settings.constrain and not (self._refused_schemas and json.dumps(schema) in self._refused_schemas):
            named = {"name": "fields", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return body

    async def _exchange(
        self, compose: Callable[[], Body], meter: Meter, has_document: bool = True
    ) -> tuple[Body, Body, Diagnosis]:
        """Send until there is a reply to read or to discard. Gives what was sent last, what came, and its meaning."""
        retries = 0
        while True:
            async with self._pacer.turn() as turn:
                sent = compose()
                with meter.timing():
                    response = await self._transport.complete(sent)
            optional = sent.keys() - self._chosen - ({"top_logprobs"} if sent.get("top_logprobs") != _RIVALS else set())
            diagnosis = diagnose(response, optional, [*sorted(self._chosen), "max_tokens", "max_completion_tokens"])
            self._count(response.body, diagnosis, meter)
            match diagnosis.meaning.action:
                case Action.READ | Action.DISCARD_REPLY:
                    self._pacer.speed_up()
                    return sent, as_object(response.body), diagnosis
                case Action.ASK_WITH_LESS:
                    self._ask_with_less(diagnosis, sent)
                    continue
                case Action.STOP:
                    raise InputError(f"{self._in_words(diagnosis)}", at=self.url)
                case Action.FAIL_CASE:
                    raise ServerError(self._in_words(diagnosis))
                case Action.FIND_WHOSE if has_document:
                    await self._exchange(lambda: self._body(_NO_DOCUMENT, 0, self.settings.max_tokens), meter, False)
                    raise ServerError(self._in_words(diagnosis))
                case Action.FIND_WHOSE:
                    meaning = meanings.KEY_REFUSED if diagnosis.status == 403 else meanings.ALL_REFUSED
                    raise InputError(f"{self._in_words(replace(diagnosis, meaning=meaning))}", at=self.url)
                case Action.SPLIT:
                    raise ContextOverflowError(self._in_words(diagnosis))
                case Action.MAKE_ROOM if turn.was_alone:
                    raise ContextOverflowError(self._in_words(diagnosis))
                case Action.SLOW_DOWN | Action.MAKE_ROOM:
                    pause = self._pacer.slow_down(turn, self._named_wait(diagnosis))
                    retries += turn.was_alone and self._pacer.is_stalled
                case Action.RETRY:
                    wait = self._named_wait(diagnosis)
                    pause = backoff(retries) if wait is None else self._pacer.pause(wait)
                    retries += 1
            if retries > self.settings.retries:
                if diagnosis.meaning is meanings.CONNECTION_BROKE:
                    await self.check()  # A server that is gone must not turn every remaining case into a failure.
                raise ServerError(self._in_words(diagnosis))
            with meter.timing():
                await asyncio.sleep(pause)

    def _count(self, body: Any, diagnosis: Diagnosis, meter: Meter) -> None:
        spent = Usage.of(body)
        self.usage.add(spent)
        meter.usage.add(spent)
        meter.has_uncounted_reply |= diagnosis.meaning is meanings.ANSWER and not spent.prompt_tokens

    def _ask_with_less(self, diagnosis: Diagnosis, sent: Body) -> None:
        if diagnosis.meaning not in self._refused and diagnosis.meaning.wording:
            warn(self._in_words(diagnosis))
        self._refused.add(diagnosis.meaning)
        if diagnosis.meaning is meanings.NO_SCHEMA:  # Another case's schema may still be taken.
            self._refused_schemas.add(json.dumps(sent["response_format"]["json_schema"]["schema"]))

    def _named_wait(self, diagnosis: Diagnosis) -> float | None:
        if diagnosis.wait is not None and diagnosis.wait > LONGEST_WAIT:
            raise InputError(
                f"the server asks for a pause of {diagnosis.wait:,.0f} s "
                f"({self._quote(diagnosis.cause)}). Run again after that.",
                at=self.url,
            )
        return diagnosis.wait

    def _in_words(self, diagnosis: Diagnosis) -> str:
        cause, key = self._quote(diagnosis.cause), self._transport.key
        return diagnosis.meaning.wording.format(
            status=diagnosis.status,
            cause=_MASKED_KEY.sub("[key]", cause) if diagnosis.meaning is meanings.KEY_REFUSED else cause,
            option=diagnosis.option,
            model=show(self.settings.model),
            timeout=self.settings.timeout,
            whom="the key" if key.secret else "us without a key",
            key_remedy=key.remedy,
        )

    def _quote(self, said: str) -> str:
        """The server's words, short and without the key, which some servers repeat."""
        return describe_error(" ".join(self.redact(said).split()))


def _surely_fits(prompt: Prompt) -> bool:
    return isinstance(prompt, str) and len(prompt.encode()) <= _SURELY_FITS
