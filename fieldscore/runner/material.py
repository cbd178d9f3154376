"""What a model is shown of one case: stretches of its text, or runs of its pages as images."""

import asyncio
import unicodedata
from dataclasses import replace
from typing import Any

from fieldscore.api import read_references
from fieldscore.core.base.errors import Advice, InputError
from fieldscore.core.base.options import Options
from fieldscore.core.base.values import to_json_type
from fieldscore.core.base.wording import show
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.core.labels.case import Case
from fieldscore.documents import DocumentFile, DocumentFolder, open_batch
from fieldscore.runner.prompts import image_part
from fieldscore.runner.settings import IMAGES, SMALLEST_WINDOW, Settings
from fieldscore.runner.windows import Window, halves, page_windows, windows

_PAGE_AS_CHARACTERS = 6_000  # About as many tokens, so that one `--window` serves both.
Shown = str | list[dict[str, Any]]


class Text:
    """A document as text, whose windows count characters."""

    noun = "character"

    def __init__(self, document: Document) -> None:
        self._text, self._page_starts = document.text, document.page_starts

    def windows(self, size: int) -> list[Window]:
        return windows(self._text, size, page_starts=self._page_starts)

    def halves(self, window: Window) -> list[Window]:
        """The window split in two, or nothing if it is too small to split."""
        return halves(self._text, window, self._page_starts) if window[1] - window[0] > SMALLEST_WINDOW else []

    async def shown(self, window: Window) -> Shown:
        return self._text[window[0] : window[1]]


class Images:
    """A document as page images, whose windows count pages from 0. A page is drawn just before its request."""

    noun = "page"

    def __init__(self, file: DocumentFile, pages: int) -> None:
        self._file, self._pages = file, pages

    def windows(self, size: int) -> list[Window]:
        return page_windows((0, self._pages), max(1, size // _PAGE_AS_CHARACTERS))

    def halves(self, window: Window) -> list[Window]:
        pages = window[1] - window[0]
        return page_windows(window, (pages + 1) // 2) if pages > 1 else []

    async def shown(self, window: Window) -> Shown:
        drawn = await asyncio.to_thread(self._file.images, range(*window))
        return [image_part(page) for page in drawn]


Material = Text | Images


def cases_to_ask(cases: Any, schema: Any, options: Options, documents: Any, out: Any, *, progress: bool) -> list[Case]:
    """The cases of a run, each with its document. `cases` may be a folder of them."""
    opened, folder = open_batch(cases, documents, options, [schema, out])
    if opened is not cases and schema is None:
        raise InputError(Advice("a folder of documents does not say what to ask. {Add schema:FILE}."), at=cases)
    if folder:
        folder.ocr = replace(folder.ocr, shows_progress=progress)
    return read_references(opened, schema, options, documents=folder)


async def material_of(case: Case, settings: Settings) -> Material:
    """What to show of a case. Files are read off the event loop, and may raise `UnreadableError`."""
    if not isinstance(file := case.state, DocumentFile):
        return Text(_unless_blank(case.state, Document(case.state)))
    if settings.send == IMAGES and (pages := await asyncio.to_thread(file.count_images)):
        return Images(file, pages)
    await asyncio.wrap_future(file.read_ahead())  # A thread of the loop's own would make an interrupt wait for OCR.
    document = await asyncio.to_thread(Document, file)
    return Text(_unless_blank(document.text, document))


def _unless_blank(content: Any, document: Document) -> Document:
    if is_blank(content):
        raise UnreadableError("its document is blank, so the model was not asked")
    return document


def is_blank(state: Any) -> bool:
    """Whether there is nothing to read: only spaces and invisible characters, nulls, or lists and objects of those."""
    waiting = [state]
    while waiting:
        each = to_json_type(waiting.pop())
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
        elif isinstance(each, str):
            if not all(letter.isspace() or unicodedata.category(letter) in ("Cc", "Cf") for letter in each):
                return False
        elif each is not None and each == each:  # An empty cell of a DataFrame is NaN.
            return False
    return True


def check_material(cases: list[Case], settings: Settings) -> None:
    """Refuse a run in which no case could be shown as the user asked."""
    if all(case.state is None for case in cases):
        raise InputError(
            'no case has a "state", so the model has nothing to read. Add it, or --documents.', at=cases[0].place
        )
    files = [case.state for case in cases if isinstance(case.state, DocumentFile)]
    if not files and settings.send == IMAGES:
        raise InputError(
            Advice("{send:images} shows the pages of files, but the cases have none. {Add documents:FOLDER}.")
        )
    folder = files[0].library if files else None
    if isinstance(folder, DocumentFolder) and not any(folder.named(file.name) for file in files):
        raise InputError(
            f"no document here is named for a case, such as {show(cases[0].id)}. Name each file by its case's id.",
            at=folder.path,
        )
