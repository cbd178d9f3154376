"""One case, from its document to its record."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import counted
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.core.labels.case import Case
from fieldscore.core.replies.reasons import cut_short
from fieldscore.core.replies.reply_json import find_object
from fieldscore.documents import DocumentFile
from fieldscore.runner.answers import plain_answers, weighed_answers
from fieldscore.runner.material import Images, Material, is_blank, material_of
from fieldscore.runner.merging import Prediction, merge_windows, vote
from fieldscore.runner.metering import Meter
from fieldscore.runner.prompts import as_asked, reply_schema, write_parts, write_prompt
from fieldscore.runner.server import CaseError, ContextOverflowError, Prompt, Server
from fieldscore.runner.settings import LOGPROBS, SAMPLES, STATED, Settings, digest
from fieldscore.runner.windows import Window

Value = TypeVar("Value")


async def together(jobs: Iterable[Coroutine[Any, Any, Value]]) -> list[Value]:
    """Run jobs concurrently and return their results in order. The first error cancels the rest and is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as errors:
        raise min(errors.exceptions, key=lambda error: isinstance(error, CaseError | UnreadableError)) from None
    return [task.result() for task in tasks]


def _document(case: Case) -> str:
    """A case's text, or the digest of its file."""
    if "prediction" in case.schema.fields:
        raise InputError('a field named "prediction" would hide the answers in the output. Rename it.', at=case.place)
    return f"file {case.state.digest}" if isinstance(case.state, DocumentFile) else Document(case.state).text


def prompt_digest(case: Case, settings: Settings) -> str:
    """A digest of everything that the model is told about this case."""
    root, stated = as_asked(case.schema.root), settings.confidence == STATED
    told = [list(case.schema.fields), write_prompt(settings.prompt_template, root, _document(case), stated=stated)]
    # Without the fields' lines in the prompt, only the reply's schema says what their types are.
    return digest(told if "{fields}" in settings.prompt_template else [*told, reply_schema(root, stated=stated)])


class CaseRequests:
    """The requests for one case, and what they brought."""

    def __init__(self, case: Case, server: Server) -> None:
        self.case, self.server, self.settings = case, server, server.settings
        self.root = as_asked(case.schema.root)
        self.is_stated = self.settings.confidence == STATED
        self.schema = reply_schema(self.root, stated=self.is_stated)
        self.replies: list[dict[str, Any]] = []
        self.meter = Meter()
        self.prediction: Prediction | None = None
        self.error: CaseError | None = None

    async def ask(self) -> None:
        """Ask for every window. If one fails the case fails, since a null for unread text would look like an answer."""
        turns = asyncio.Semaphore(self.settings.concurrency)  # Or a long scan's pages would all wait in memory.

        async def in_turn(window: Window) -> list[Prediction]:
            async with turns:
                return await self._window(material, window)

        try:
            material = await material_of(self.case, self.settings)
            parts = await together(map(in_turn, material.windows(self.settings.window)))
        except (CaseError, UnreadableError) as error:
            self.error = error if isinstance(error, CaseError) else CaseError(str(error))
            return
        merged = merge_windows(self.root, [prediction for part in parts for prediction in part])
        names = zip(self.case.schema.fields, self.root.fields, strict=True)
        undeclared = {name: given for name, given in merged.items() if name not in self.root.fields}
        self.prediction = undeclared | {name: merged[asked] for name, asked in names}

    def record(self) -> dict[str, Any]:
        return {
            "id": self.case.id,
            "prediction": self.prediction,
            **({} if self.error is None else {"error": str(self.error)}),
            "replies": sorted(self.replies, key=lambda reply: reply["window"]),
            **self.meter.recorded(self.settings),
            **({} if self.server.sets_temperature else {"server_temperature": True}),
            "prompt": prompt_digest(self.case, self.settings),
            "run": self.settings.stored(),
        }

    async def _window(self, material: Material, window: Window) -> list[Prediction]:
        """A window's predictions: one, several if it had to be split to fit the context, or none if it is blank."""
        shown, template = await material.shown(window), self.settings.prompt_template
        if is_blank(shown):
            return []
        prompt: Prompt
        if isinstance(shown, str):
            prompt = write_prompt(template, self.root, shown, stated=self.is_stated)
        else:
            prompt = write_parts(template, self.root, shown, stated=self.is_stated)
        where = {"window": window, "unit": "pages"} if isinstance(material, Images) else {"window": window}
        try:
            readings = await together(self._reading(prompt, where, seed) for seed in range(1, self.settings.draws + 1))
        except ContextOverflowError as error:
            if not (halves := material.halves(window)):
                raise ContextOverflowError(
                    f"the model's context is too small for the fields, {counted(window[1] - window[0], material.noun)} "
                    f"of the document and the reply: {error}"
                ) from None
            # In turn, so that a prompt that can never fit fails after a few requests.
            return [prediction for half in halves for prediction in await self._window(material, half)]
        readable = [reading for reading in readings if isinstance(reading, dict)]
        if not readable:
            raise CaseError(readings[0])
        return [vote(self.root, readable, len(readings)) if self.settings.confidence == SAMPLES else readable[0]]

    async def _reading(self, prompt: Prompt, where: dict[str, Any], seed: int) -> Prediction | str:
        """What one reply predicts, or why it predicts nothing."""
        reply = await self.server.ask(prompt, self.schema, seed, self.meter)
        given = reply.problem or find_object(reply.text, self.root.fields)
        # A gateway may pass its own error off as the model's reply. An answer is kept as the model wrote it.
        shown = str if isinstance(given, dict) else self.server.redact
        self.replies.append(
            {
                **where,
                "text": shown(reply.text),
                "finish_reason": reply.finish_reason and self.server.redact(str(reply.finish_reason)),
                "model": reply.model and self.server.redact(str(reply.model)),
                "constrained": reply.is_constrained,
            }
        )
        if reply.filled_context:
            raise ContextOverflowError(cut_short(" before it reached --max-tokens").text)
        if not isinstance(given, dict):
            return shown(str(given))
        weighed = None
        if self.settings.confidence == LOGPROBS and reply.tokens:
            weighed = weighed_answers(self.root, given, reply.text, reply.tokens)
        return weighed or plain_answers(self.root, given, stated=self.is_stated)
