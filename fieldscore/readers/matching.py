"""A matching file, which the core takes only as values."""

import os
from dataclasses import replace

from fieldscore.core.base.errors import errors_at, reading
from fieldscore.core.base.options import Options
from fieldscore.core.matching.matching_file import read_matching
from fieldscore.readers.documents import load_document


@reading("matching")
def with_matching_read(options: Options) -> Options:
    """The options with what the file holds in place of its path, if `matching` is one."""
    given = options.matching
    if not isinstance(given, str | os.PathLike) or str(given).lstrip().startswith("{"):
        return options
    document = load_document(given)
    with errors_at(str(given)):
        return replace(options, matching=read_matching(document))
