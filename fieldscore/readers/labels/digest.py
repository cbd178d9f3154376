"""Which version of a document an answer is about."""

import hashlib
import json

from fieldscore.core.grounding.pages import Paged
from fieldscore.core.labels.case import Case


def document_digest(case: Case) -> str | None:
    if case.state is None or isinstance(case.state, Paged):
        return case.state.digest if case.state else None
    return hashlib.sha256(json.dumps(case.state, default=str).encode()).hexdigest()
