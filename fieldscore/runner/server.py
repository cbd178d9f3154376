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
from fieldscore.runner.probes import LENGTH_NAMES, Body, has_images, probes
from fieldscore.runner.prompts import simpler_forms
from fieldscore.runner.redaction import Redactor
from fieldscore.runner.settings import LOGPROBS, Settings

Prompt = str | list[dict[str, Any]]  # A text, or a message's content parts.

LONGEST_WAIT = 600.0
_RIVALS, _FEW_RIVALS = 20, 5  # The most that OpenAI, vLLM and Ollama list for a token, and that Azure does.
_SURELY_FITS = 2048  # Bytes, and so tokens, that the smallest of Ollama's default contexts holds.
_CONTEXT_FILLED = ("model_length", "model_context_window_exceeded")
_ONE_TOKEN, _SPARE_TOKENS = " the", 8  # Spare ones cover tokens that merge where the padding joins the prompt.
_ANSWERED = (Action.READ, Action.DISCARD_REPLY)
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
        self._refused_schemas: dict[str, Diagnosis] = {}
        self._takes_settings = False  # Some request with them was answered.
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
        if body.get("system_fingerprint") == "fp_ollama" and not _surely_fits(prompt, spent.completion_tokens):
            await self._check_nothing_dropped(prompt, spent, meter)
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

    async def _check_nothing_dropped(self, prompt: Prompt, spent: Usage, meter: Meter) -> None:
        """Raise if Ollama silently cut the prompt, either before the reply or to make room while writing it.

        Both fitted if the prompt, padded by the reply's length, is counted whole. Of several parts Ollama drops whole
        ones from the front, so the padding comes first, where it is dropped too.
        """

        async def count(padding: int) -> int:
            more = _ONE_TOKEN * padding
            padded = prompt + more if isinstance(prompt, str) else [{"type": "text", "text": more}, *prompt]
            _, body, _ = await self._exchange(lambda: self._body(padded if more else prompt, 0, 1), meter)
            return count_in(body, "prompt_tokens")

        needed = spent.prompt_tokens + spent.completion_tokens
        if not spent.prompt_tokens or await count(spent.completion_tokens + _SPARE_TOKENS) > needed:
            return
        # The reply's count of its prompt may include its thinking, which then needs padding too.
        read = await count(0)
        if read >= spent.prompt_tokens or await count(needed - read + _SPARE_TOKENS) <= needed:
            raise ContextOverflowError("the server dropped part of the prompt. Raise OLLAMA_CONTEXT_LENGTH")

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
        if self.settings.constrain and (form := self._form_to_send(schema)):
            named = {"name": "fields", "strict": True, "schema": form}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return body

    def _form_to_send(self, schema: dict[str, Any]) -> dict[str, Any] | None:
        """The first form of a schema that the server has not refused, if any. Warns if that constrains less."""
        if not self._refused_schemas or not (refusal := self._refused_schemas.get(json.dumps(schema))):
            return schema
        for form, is_looser in simpler_forms(schema):
            if json.dumps(form) not in self._refused_schemas:
                if is_looser:
                    self._concede(replace(refusal, meaning=meanings.LOOSER_SCHEMA))
                return form
            refusal = self._refused_schemas[json.dumps(form)]
        self._concede(refusal)
        return None

    async def _exchange(self, compose: Callable[[], Body], meter: Meter) -> tuple[Body, Body, Diagnosis]:
        """Ask until there is a reply to read or to discard. Gives what was sent last, what came, and its meaning."""
        while True:
            sent, body, diagnosis = await self._send(compose, meter)
            action = diagnosis.meaning.action
            if action in _ANSWERED:
                self._takes_settings = True
                return sent, body, diagnosis
            # Until something is answered, an overflow may be the longest reply's, and a fault may be any image's.
            is_doubtful = action is Action.SPLIT or (diagnosis.meaning is meanings.PASSING_FAULT and has_images(sent))
            if action is Action.FIND_WHOSE or (is_doubtful and not self._takes_settings):
                diagnosis = await self._find_cause(sent, diagnosis, meter)
            match diagnosis.meaning.action:
                case Action.ASK_WITH_LESS if diagnosis.meaning is meanings.NO_SCHEMA:  # Another may still be taken.
                    self._refused_schemas[json.dumps(sent["response_format"]["json_schema"]["schema"])] = diagnosis
                case Action.ASK_WITH_LESS:
                    self._concede(diagnosis)
                case Action.STOP:
                    raise InputError(self._in_words(diagnosis), at=self.url)
                case Action.SPLIT:
                    raise ContextOverflowError(self._in_words(diagnosis))
                case _:
                    raise ServerError(self._in_words(diagnosis))

    async def _find_cause(self, sent: Body, diagnosis: Diagnosis, meter: Meter) -> Diagnosis:
        """Take things out of a refused request until it is answered. The last one taken out is the cause."""
        last = diagnosis
        for meaning, probe in probes(sent, self.settings):
            _, _, found = await self._send(probe.copy, meter)
            action = found.meaning.action
            if action in _ANSWERED:
                self._takes_settings |= meaning is None
                return replace(last, meaning=meaning) if meaning else diagnosis
            if action in (Action.ASK_WITH_LESS, Action.STOP):
                return found
            if action not in (Action.FIND_WHOSE, Action.SPLIT, diagnosis.meaning.action):
                return diagnosis  # The probe met trouble of another kind, which shows nothing.
            last = found
        if diagnosis.meaning is meanings.PASSING_FAULT:
            return diagnosis
        return replace(last, meaning=meanings.KEY_REFUSED if last.status == 403 else meanings.ALL_REFUSED)

    async def _send(self, compose: Callable[[], Body], meter: Meter) -> tuple[Body, Body, Diagnosis]:
        """Send a request, and repeat it through throttling and passing faults for as long as that is allowed."""
        retries = 0
        while True:
            async with self._pacer.turn() as turn:
                sent = compose()
                with meter.timing():
                    response = await self._transport.complete(sent)
            optional = sent.keys() - self._chosen - ({"top_logprobs"} if sent.get("top_logprobs") != _RIVALS else set())
            diagnosis = diagnose(response, optional, [*sorted(self._chosen), *LENGTH_NAMES])
            self._count(response.body, diagnosis, meter)
            body = as_object(response.body)
            match diagnosis.meaning.action:
                case Action.READ | Action.DISCARD_REPLY:
                    self._pacer.speed_up()
                    return sent, body, diagnosis
                case Action.MAKE_ROOM if turn.was_alone:
                    return sent, body, replace(diagnosis, meaning=meanings.TOO_LONG)
                case Action.SLOW_DOWN | Action.MAKE_ROOM:
                    pause = self._pacer.slow_down(turn, self._named_wait(diagnosis))
                    retries += turn.was_alone and self._pacer.is_stalled
                case Action.RETRY:
                    wait = self._named_wait(diagnosis)
                    pause = backoff(retries) if wait is None else self._pacer.pause(wait)
                    retries += 1
                case _:
                    return sent, body, diagnosis
            if retries > self.settings.retries:
                if diagnosis.meaning is meanings.CONNECTION_BROKE:
                    await self.check()  # A server that is gone must not turn every remaining case into a failure.
                return sent, body, diagnosis
            with meter.timing():
                await asyncio.sleep(pause)

    def _count(self, body: Any, diagnosis: Diagnosis, meter: Meter) -> None:
        spent = Usage.of(body)
        self.usage.add(spent)
        meter.usage.add(spent)
        meter.has_uncounted_reply |= diagnosis.meaning is meanings.ANSWER and not spent.prompt_tokens

    def _concede(self, diagnosis: Diagnosis) -> None:
        if diagnosis.meaning not in self._refused and diagnosis.meaning.wording:
            warn(self._in_words(diagnosis))
        self._refused.add(diagnosis.meaning)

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


def _surely_fits(prompt: Prompt, reply_tokens: int) -> bool:
    return isinstance(prompt, str) and len(prompt.encode()) + reply_tokens <= _SURELY_FITS
