"""Fields' descriptions, for the tables that would otherwise show only a name such as `q17`."""

import re

from fieldscore.core.base.wording import clip
from fieldscore.core.judging.table import Table

LONGEST_DESCRIPTION = 300


def telling_description(table: Table, path: str) -> str:
    """A field's description, if its own name has no word of three letters and every case describes it alike."""

    def by_path() -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for field in table.evidence.fields.values:
            found.setdefault(field.path, set()).add(field.description)
        return found

    description, *others = table.evidence.remembered("descriptions", by_path).get(path, {""})
    has_word = any(len(part) > 2 and part.isalpha() for part in re.split(r"[\W_]+", path.rpartition(".")[2]))
    return "" if others or has_word else clip(description, LONGEST_DESCRIPTION)
