"""A schema from a file, or a pydantic model named as `module:Class`."""

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import SCHEMA, InputError, errors_at, reading
from fieldscore.core.base.wording import listed, show, suggest
from fieldscore.core.fields.schema import Schema
from fieldscore.core.inputs.case_schemas import SchemasById
from fieldscore.readers import is_file
from fieldscore.readers.documents import load_document
from fieldscore.readers.folders import files_by_id
from fieldscore.readers.source import Encodings, Source

_MODEL = re.compile(r"(?P<module>.+\.py|[^\W\d][\w.]*):(?P<name>[^\W\d][\w.]*)")


@reading(SCHEMA)
def load_schemas(schema: Any, *, encoding: str | Iterable[str] | None = None) -> Schema | SchemasById | None:
    """As `load_schema`, or from a folder a schema for each case."""
    if schema is None or isinstance(schema, SchemasById):
        return schema
    if not (isinstance(schema, str | os.PathLike) and os.path.isdir(schema)):
        return load_schema(schema, encoding=encoding)
    files = files_by_id(Path(schema), (".json", ".yaml", ".yml"))
    return SchemasById(str(schema), {key: partial(load_schema, path, encoding=encoding) for key, path in files.items()})


def load_schema(schema: Any, *, encoding: str | Iterable[str] | None = None) -> Schema:
    """Compile a schema that is a JSON or YAML file, `"module:Class"`, or anything that `Schema` takes.

    Only a `str` can name a module, which is then imported and so run. A `Path` is only ever read.
    """
    if isinstance(schema, Schema):
        return schema
    if not is_file(schema) or (isinstance(schema, str) and schema.lstrip().startswith("{")):
        return Schema(schema)
    if isinstance(schema, str) and not os.path.isfile(schema) and (model := _MODEL.fullmatch(schema)):
        name, declared = schema, _import_model(schema, model["module"], model["name"])
    else:
        source = Encodings(encoding).apply(Source.of(schema), takes_default=False)
        if source.suffix == ".py":
            raise InputError(
                f"this is Python, not JSON or YAML. Name its model, as in {source.name}:Invoice.", at=source.name
            )
        name, declared = source.name, load_document(source)
        if not isinstance(declared, dict) or not declared:
            raise InputError(
                f'this holds {show(declared)}. Give a JSON Schema, or fields as in {{"total": "number"}}.', at=name
            )
    with errors_at(name):
        compiled = Schema(declared)
    if compiled.padding:
        raise InputError(f'field {listed(sorted(compiled.padding))} has no type. Give it one, such as "text".', at=name)
    return compiled


def _import_model(given: str, module_name: str, name: str) -> Any:
    # A console script, unlike `python`, does not look for modules in the working folder.
    folder = str(Path(module_name).resolve().parent if module_name.endswith(".py") else Path.cwd())
    sys.path.insert(0, folder)
    try:
        found = _import_file(Path(module_name)) if module_name.endswith(".py") else importlib.import_module(module_name)
    except (Exception, SystemExit) as error:  # Whatever the user's module does.
        reason = f"{type(error).__name__}: {str(error).splitlines()[0] if str(error) else ''}"
        raise InputError(
            f"cannot import {module_name} ({reason}). Check that Python can, from here.", at=given
        ) from None
    finally:
        sys.path.remove(folder)
    models = [key for key, value in vars(found).items() if hasattr(value, "model_json_schema") and key != "BaseModel"]
    for step in name.split("."):
        found = getattr(found, step, None)
    if not hasattr(found, "model_json_schema"):
        remedy = suggest(name, models) if models else "Name a subclass of pydantic's BaseModel."
        raise InputError(f"{module_name} has no pydantic model {show(name)}. {remedy}", at=given)
    return found


def _import_file(path: Path) -> Any:
    spec: Any = importlib.util.spec_from_file_location(f"_schema_{path.stem}", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)  # pydantic resolves annotations there.
    spec.loader.exec_module(module)
    return module
