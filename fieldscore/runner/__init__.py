"""Running a model on cases, through any server that speaks OpenAI's chat API."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fieldscore.core.base.declarations import options_of, takes_options
from fieldscore.core.base.options import Options
from fieldscore.outputs import RUN, check_outputs
from fieldscore.runner.material import cases_to_ask
from fieldscore.runner.running import RunSummary, run_cases
from fieldscore.runner.settings import Settings

__all__ = ["RunSummary", "run"]


@takes_options(options_of(Settings))
def run(
    cases: Any,
    *,
    base_url: str,
    model: str,
    out: str | os.PathLike[str],
    schema: Any = None,
    limit: int | None = None,
    progress: bool = True,
    documents: str | os.PathLike[str] | None = None,
    encoding: str | Iterable[str] | None = None,
    ocr: str | None = None,
    **settings: Any,
) -> RunSummary:
    """Ask a model for every case's fields, and append its predictions to `out`. Calling it again resumes.

    Args:
        cases: Cases with a `state`, or the path of a file of them or of a folder of documents.
        base_url: The server's address, such as "http://127.0.0.1:8080/v1".
        model: The name that the server knows the model by.
        out: The JSONL file of predictions.
        schema: The fields of every case.
        limit: Run only a seeded sample of this many cases of each family, the one that `score` takes.
        {options}
        progress: Whether to show progress on standard error.
        documents: A folder with each case's document, named by its id, in place of a `state`.
        encoding: As for `score`.
        ocr: As for `score`.

    Raises:
        InputError: The address, key, model, an option or a case needs fixing, or `out` holds another run.
    """
    chosen = Settings(model=model, **settings)
    check_outputs([(out, RUN)], [cases, schema])
    options = Options(limit=limit, encoding=encoding, ocr=ocr)
    read = cases_to_ask(cases, schema, options, documents, out, progress=progress)
    return run_cases(read, base_url, Path(out), chosen, progress=progress)
