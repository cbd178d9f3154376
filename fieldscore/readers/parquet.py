"""Parquet, whose columns have their own types."""

from typing import Any

from fieldscore.core.base.errors import InputError, require
from fieldscore.core.base.limits import MAX_CELLS, MAX_PARQUET_BYTES
from fieldscore.core.inputs.sheets.workbook import Workbook
from fieldscore.core.inputs.tables.frames import arrow_workbook
from fieldscore.readers.source import Source

_BATCH_ROWS = 64


def read(source: Source) -> Workbook:
    arrow, parquet = (require(module, "Reading Parquet") for module in ("pyarrow", "pyarrow.parquet"))
    with source.open() as file:
        try:
            stored = parquet.ParquetFile(file)
            return arrow_workbook(
                arrow.Table.from_batches(_batches(stored, source.name), stored.schema_arrow), source.name
            )
        except InputError:
            raise
        except (arrow.ArrowException, OSError, ValueError, OverflowError, KeyError, TypeError):
            raise InputError("this is not Parquet, or is damaged. Write it again.", at=source.name) from None


def _batches(stored: Any, name: str) -> list[Any]:
    limit = f"{MAX_CELLS:,} values or {MAX_PARQUET_BYTES >> 20} MiB"
    too_large = InputError(f"this unpacks to more than {limit}. Save it as JSON Lines.", at=name)
    groups = [stored.metadata.row_group(at) for at in range(stored.num_row_groups)]
    values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
    if values > MAX_CELLS or sum(group.total_byte_size for group in groups) > MAX_PARQUET_BYTES:
        raise too_large
    batches, size = [], 0
    for batch in stored.iter_batches(_BATCH_ROWS, use_threads=False):
        # The stated size counts a repeated text only once.
        if (size := size + batch.nbytes) > MAX_PARQUET_BYTES:
            raise too_large
        batches.append(batch)
    return batches
