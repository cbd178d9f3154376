"""Tables in memory: DataFrames, Arrow tables and `Dataset`s."""

from collections.abc import Iterator
from typing import Any

from ...base.values import to_json_type
from ..sheets.workbook import Row, Sheet, Workbook
from .arrow_values import decoder, record_decoder, stored_features


def table_workbook(source: Any, name: str) -> Workbook | None:
    """A DataFrame, a `Dataset` or an Arrow table as a sheet, and None for anything else."""
    if hasattr(source, "iterrows"):
        return table_of_columns(name, _frame_columns(source), is_typed=False)
    if hasattr(source, "with_format") and hasattr(source, "num_rows") and hasattr(source, "features"):
        if not {"gold", "prediction"}.isdisjoint(source.column_names):
            return None  # Its rows are whole records, and can be streamed.
        columns = _arrow_columns(source.with_format("arrow")[:], source.features.to_dict())
        return table_of_columns(name, columns, is_typed=True)
    if hasattr(source, "to_arrow") and hasattr(source, "columns"):
        source = source.to_arrow()
    if hasattr(source, "to_pylist") and hasattr(source, "column_names"):
        return arrow_workbook(source, name)
    return None


def arrow_workbook(table: Any, name: str) -> Workbook:
    columns = _arrow_columns(table, stored_features(table.schema))
    # pandas keeps an index of consecutive ids in the metadata, with no column.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("name"):
            ids = range(index["start"], index["stop"], index["step"])
            columns += [(index["name"], list(ids))] if len(ids) == table.num_rows else []
    return table_of_columns(name, columns, is_typed=True)


def table_of_columns(name: str, columns: list[tuple[Any, list[Any]]], is_typed: bool) -> Workbook:
    def rows() -> Iterator[Row]:
        yield name, [str(header) for header, _ in columns]
        for at, cells in enumerate(zip(*(cells for _, cells in columns), strict=True)):
            yield f"{name}[{at}]", cells

    return Workbook(name, [Sheet(rows)], is_typed, is_saved_by_people=False)


def _frame_columns(frame: Any) -> list[tuple[Any, list[Any]]]:
    """A DataFrame's columns and named index levels. A header of several levels becomes a path."""
    columns = [
        (".".join(filter(None, map(str, header))) if isinstance(header, tuple) else header, _frame_cells(column))
        for header, column in frame.items()
    ]
    index, taken = frame.index, {None, *(header for header, _ in columns)}
    names = ["id"] if not any(index.names) and index.inferred_type == "string" else index.names
    levels = [(name, _frame_cells(index.get_level_values(at))) for at, name in enumerate(names) if name not in taken]
    return levels + columns


def _frame_cells(column: Any) -> list[Any]:
    if hasattr(column.dtype, "pyarrow_dtype"):
        return _arrow_cells(column.array.__arrow_array__(), None)
    return [None if missing else to_json_type(cell) for cell, missing in zip(column.array, column.isna(), strict=True)]


def _arrow_columns(table: Any, features: dict[str, Any]) -> list[tuple[Any, list[Any]]]:
    columns = zip(table.column_names, table.columns, strict=True)
    return [(header, _arrow_cells(column, features.get(header))) for header, column in columns]


def _arrow_cells(column: Any, feature: Any) -> list[Any]:
    decode = decoder(column.type, feature)
    return list(map(decode, column.to_pylist())) if decode else column.to_pylist()


def decoded_rows(source: Any) -> Any:
    """The rows of a `Dataset` that is streamed, or of one of its columns. Anything else is left as it is."""
    whole: Any = getattr(source, "source", None)
    if hasattr(source, "column_name") and hasattr(whole, "num_rows"):
        return (row[source.column_name] for row in decoded_rows(whole.select_columns(source.column_name)))
    features: Any = getattr(source, "features", None)
    if not hasattr(source, "with_format") or not hasattr(features, "arrow_schema"):
        return source
    if getattr(source, "format", {}).get("type") == "custom":
        return source  # A transform makes its rows, so the features say nothing of them.
    decode = record_decoder(features.arrow_schema, features.to_dict())
    return map(decode, source.with_format(None)) if decode else source.with_format(None)
