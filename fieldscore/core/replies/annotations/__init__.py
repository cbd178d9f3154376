"""Files of annotation tools, which serve as gold and as predictions. To add a tool, add an entry to `TOOLS`."""

from collections.abc import Callable, Container
from typing import Any, NamedTuple

from ..messages import Body, Unwrapped
from . import docile, label_studio, langextract
from .mentions import Labelled


class Tool(NamedTuple):
    """How to read one tool's records. It is tried if a record has one of its `marks` that is not a field."""

    name: str
    marks: set[str]
    recognises: Callable[[Body], object]
    prediction: Callable[[Body], Unwrapped]
    gold: Callable[[Body], Labelled]


TOOLS = (
    Tool("Label Studio", label_studio.MARKS, label_studio.recognises, label_studio.prediction, label_studio.gold),
    Tool("DocILE", docile.MARKS, docile.recognises, docile.prediction, docile.gold),
    Tool("langextract", langextract.MARKS, langextract.recognises, langextract.prediction, langextract.gold),
)
MARKS = frozenset[str]().union(*(tool.marks for tool in TOOLS))


def tool_of(record: Any, declared: Container[str]) -> Tool | None:
    if not isinstance(record, dict) or MARKS.isdisjoint(record):
        return None
    marks = {key for key in MARKS.intersection(record) if key not in declared}
    return next((tool for tool in TOOLS if marks & tool.marks and tool.recognises(record)), None)
