"""A whole run: which cases are left, asking them, and what the user should know afterwards."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, require, warn
from fieldscore.core.base.gc_tuning import collecting_rarely
from fieldscore.core.base.wording import counted, show
from fieldscore.core.labels.case import Case
from fieldscore.runner.answers import leaf_answers
from fieldscore.runner.asking import CaseRequests, prompt_digest, together
from fieldscore.runner.journal import Journal, locked
from fieldscore.runner.material import check_material
from fieldscore.runner.metering import Usage
from fieldscore.runner.progress import showing_progress
from fieldscore.runner.server import Server, ServerError
from fieldscore.runner.settings import LOGPROBS, NONE, Settings

FAILURES_IN_A_ROW = 20  # By the server's fault. Past this, going on would only fill the file with failures.


@dataclass(frozen=True)
class RunSummary:
    """What `run` did. Counts of cases include resumed ones, and counts of tokens cover only this call."""

    cases: int
    resumed: int
    failed: int
    windowed: int
    prompt_tokens: int
    completion_tokens: int


def run_cases(cases: list[Case], base_url: str, out: Path, settings: Settings, *, progress: bool) -> RunSummary:
    if not cases:
        raise InputError("There are no cases to run. Give at least one.")
    check_material(cases, settings)
    prompts = {case.id: prompt_digest(case, settings) for case in cases}
    server = Server(base_url, settings)
    with locked(out):
        run = _Run(cases, server, Journal(out, settings.stored(), prompts))
        resumed = len(run.done)
        # On a thread of its own, the event loop also works in a notebook, and an interrupt cancels the open requests.
        portal = require("anyio.from_thread", "Running a model").start_blocking_portal()
        with showing_progress(len(cases), resumed, wanted=progress) as report, portal as loop, collecting_rarely():
            loop.call(run.finish, report)
    run.warn_of_gaps()
    tokens = server.usage.prompt_tokens, server.usage.completion_tokens
    return RunSummary(len(cases), resumed, run.errors.total(), run.windowed, *tokens)


class _Run:
    def __init__(self, cases: list[Case], server: Server, journal: Journal) -> None:
        self.cases, self.server, self.journal = {case.id: case for case in cases}, server, journal
        self.done: set[str] = set()
        self.errors: Counter[str] = Counter()
        self.lacking: Counter[str] = Counter()
        self.cut_short: set[str] = set()  # The errors of cases whose reply ran out of tokens.
        self.windowed = self.failures_in_a_row = 0
        for record in journal.earlier():
            try:
                self._note(record)
            except (LookupError, TypeError):
                raise InputError(
                    f"the record of {show(record['id'])} was edited. Delete it to have it asked again.", at=journal.path
                ) from None

    def _note(self, record: dict[str, Any]) -> None:
        self.done.add(record["id"])
        cost = self.server.settings.cost(**record["usage"])
        self.lacking["cost"] += cost is not None and record.get("cost") != cost and bool(cost or record["replies"])
        if record["prediction"] is None:
            self.errors[record["error"]] += 1
            if any(reply["finish_reason"] == "length" for reply in record["replies"]):
                self.cut_short.add(record["error"])
            return
        self.windowed += len({tuple(reply["window"]) for reply in record["replies"]}) > 1
        answers = list(leaf_answers(self.cases[record["id"]].schema.root, record["prediction"]))
        self.lacking.update(key for key in ("confidence", "p_null") if any(key not in given for given in answers))

    async def finish(self, report: Callable[[int, str], None]) -> None:
        # Earlier failures go last, so that cases which always fail cannot keep the others from being asked.
        left = [case for case in self.cases.values() if case.id not in self.done]
        queue = iter(sorted(left, key=lambda case: case.id in self.journal.failed))
        try:
            if left:
                await self.server.check()
            await together(self._work(queue, report) for _ in range(min(len(left), self.server.settings.concurrency)))
        finally:
            self.journal.flush()
            await self.server.close()
        self.journal.mend()

    async def _work(self, queue: Iterator[Case], report: Callable[[int, str], None]) -> None:
        for case in queue:
            requests = CaseRequests(case, self.server)
            requests.meter.usage.add(self.journal.failed.get(case.id, Usage()))  # Failed attempts were paid for too.
            await requests.ask()
            record, usage = requests.record(), self.server.usage
            self.journal.append(record)
            self._note(record)
            tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
            report(len(self.done), f"{self.errors.total():,} failed, {tokens}")
            if case.id in self.journal.failed:
                continue  # That it fails again says nothing about the server.
            self.failures_in_a_row = self.failures_in_a_row + 1 if isinstance(requests.error, ServerError) else 0
            if self.failures_in_a_row >= FAILURES_IN_A_ROW and len(self.done) < len(self.cases):
                raise InputError(
                    f"{FAILURES_IN_A_ROW} cases in a row failed, the last because {requests.error}. "
                    "Finished cases are saved: mend that, and run again.",
                    at=self.server.url,
                )

    def warn_of_gaps(self) -> None:
        if self.errors:
            reason, count = self.errors.most_common(1)[0]
            remedy = "Raise --max-tokens and run" if reason in self.cut_short else "Run"
            warn(
                f"{self.errors.total():,} of {counted(len(self.cases), 'case')} failed and will score 0. "
                f"For {count:,}: {reason}. {remedy} again to retry them."
            )
        if self.lacking["cost"]:
            warn(
                f"There is no cost at these prices for {counted(self.lacking['cost'], 'case')}: the server counted no "
                "tokens, or an earlier run had other prices or none. Their records are left as they are."
            )
        method = self.server.settings.confidence
        lacking = [key for key in ("confidence", "p_null") if self.lacking[key]]
        if lacking and method != NONE:
            cause = "the model stated none from 0 to 1."
            if method == LOGPROBS:
                cause = (
                    "the server gave no usable log-probabilities, or the reply left the fields out. "
                    "--confidence samples and --confidence stated need none."
                )
            warn(f"Fields have no {lacking[0]} in {counted(self.lacking[lacking[0]], 'case')}: {cause}")
