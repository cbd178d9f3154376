"""The PDF or image that a visitor uploads to "Try a case"."""

from fieldscore.core.base.errors import InputError
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import DocumentFile, open_document
from fieldscore.space.advice.wording import DOCUMENT
from fieldscore.space.transfers import Given, uploaded

MOST_PAGES = 5  # OCR takes seconds for each, while other visitors wait.


def read_upload(given: Given, last: dict[str, DocumentFile]) -> DocumentFile:
    """The uploaded document, read. What OCR sees is kept only in `last`, which belongs to one visitor's session."""
    upload = uploaded(given, DOCUMENT)
    path, place = str(upload.path), f"{DOCUMENT}: {upload.name}"
    file = last.get(path) or open_document(path, cache=False)
    last.clear()
    try:
        if not (pages := file.count_images()):
            raise InputError(
                "this is not a PDF or an image. Upload one, or clear this box and paste the text.", at=place
            )
        if pages > MOST_PAGES:
            problem = f"this has {pages:,} pages, and the most is {MOST_PAGES}."
            raise InputError(f"{problem} Upload a part, or use the typed-extraction command.", at=place)
        file.pages()
    except UnreadableError as error:  # Its remedy may be an option of the command.
        raise InputError(f"{error.args[0]}. Upload another, or clear this box and paste the text.", at=place) from None
    last[path] = file
    return file
