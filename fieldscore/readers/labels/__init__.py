"""The file that `label` and `review` write, and the gold that it holds."""

from fieldscore.core.base.located import Located
from fieldscore.core.base.wording import show
from fieldscore.readers.labels.gold import gold_cases
from fieldscore.readers.labels.store import LABELS, Store
from fieldscore.readers.source import Source


def read(source: Source) -> Located:
    with Store(source.path, LABELS, name=source.name) as store:
        cases = list(gold_cases(store))
    return Located(source.name, [(f"{source.name}[{show(case['id'])}]", case) for case in cases])
