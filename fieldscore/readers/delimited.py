"""CSV and TSV. Which delimiter a file has shows from which one splits its header into the schema's fields."""

import csv
import io
from collections.abc import Iterator
from functools import partial

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.limits import MAX_CELLS, MAX_FILE_BYTES
from fieldscore.core.inputs.sheets.workbook import Row, Sheet, Workbook
from fieldscore.readers.source import Source

_DELIMITERS = ",;\t|"


def read(source: Source) -> Workbook:
    text = source.text().removesuffix("\x1a")
    if max(map(text.count, _DELIMITERS)) + max(map(text.count, "\r\n")) > MAX_CELLS:
        raise InputError(f"this has more than {MAX_CELLS:,} cells. Save it as JSON Lines.", at=source.name)
    # The default of 128 KiB is less than one document's text. It is the process's setting, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    delimiters = dict.fromkeys((_DELIMITERS[0] if source.suffix == ".csv" else "\t") + _DELIMITERS)
    return Workbook(
        source.name, [Sheet(partial(_rows, source.name, text, each), delimiter=each) for each in delimiters]
    )


def _rows(name: str, text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield f"{name}:{line}", row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            "a quoted cell that starts in this row does not end where the cell does. "
            'Close the quote, and write a quote inside a cell as "".',
            at=f"{name}:{line}",
        ) from None
