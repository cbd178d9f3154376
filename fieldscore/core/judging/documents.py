"""Which cases are one document. Their fields fail together, so a document is the unit of all evidence."""

from collections.abc import Hashable, Iterator
from hashlib import sha256
from typing import Any

import numpy as np

from ..base.values import tidy_label, to_json_type
from ..grounding.document import Document
from ..grounding.pages import Paged
from ..labels.case import Case
from ..labels.fingerprint import case_digest
from .categorical import Categorical

_SHORTEST_DOCUMENT = 200  # Characters. A shorter state may be a placeholder, so its copies must share their gold too.


def documents_of(cases: list[Case], cluster: Any) -> Categorical[str]:
    """Each case's document. Cases are one document if they have the same content, or the same `cluster` tag.

    Documents are numbered in the order of their names, so that two runs number them alike.
    """
    names = [case.id for case in cases]
    parent: dict[Hashable, Hashable] = {}

    def root(node: Hashable) -> Hashable:
        while (above := parent.get(node, node)) != node:
            parent[node] = parent.get(above, above)  # Halving the path keeps later searches short.
            node = parent[node]
        return node

    for at, case in enumerate(cases):
        for link in _links(case, cluster):
            parent[root(at)] = root(link)
        if cluster is not None and (tag := to_json_type(case.tags.get(cluster))) is not None:
            names[at] = f"{cluster} {tidy_label(str(tag))}"
    if parent:
        roots = list(map(root, range(len(cases))))
        first = {roots[at]: names[at] for at in sorted(range(len(cases)), key=names.__getitem__, reverse=True)}
        names = [first[group] for group in roots]
    position = {name: at for at, name in enumerate(sorted(set(names)))}
    return Categorical(np.fromiter(map(position.__getitem__, names), np.intp, len(names)), list(position))


def _links(case: Case, cluster: Any) -> Iterator[Hashable]:
    """What a case shares with every other case of its document."""
    if cluster is not None and (tag := to_json_type(case.tags.get(cluster))) is not None:
        yield "tag", tidy_label(str(tag))
    if isinstance(case.state, Paged):
        if case.state.digest:
            yield "file", case.state.digest
    elif Document.is_in(case.state):
        text = " ".join(Document(case.state).text.split())
        gold = case_digest(case) if len(text) < _SHORTEST_DOCUMENT else None
        yield "text", sha256(text.encode("utf-8", "surrogatepass")).digest(), gold
