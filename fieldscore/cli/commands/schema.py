"""`typed-extraction schema`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli.inputs import CaseInputs, takes_inputs
from fieldscore.cli.output import print_json, tell
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import counted
from fieldscore.core.matching.rules import BENCHMARK
from fieldscore.files import write_text
from fieldscore.outputs import SCHEMA, check_outputs


@takes_inputs
def schema(
    inputs: CaseInputs,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as .yaml or .json.")] = None,
    json_schema: Annotated[bool, typer.Option("--json-schema", help="Write a JSON Schema, not our own form.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Let --out replace a schema.")] = False,
) -> None:
    """Check that gold can be read, and print its schema: the one given, or else an inferred one."""
    check_outputs([(out, SCHEMA)], inputs.files, overwrite)
    cases = inputs.read()
    if len({case.schema.digest for case in cases}) != 1:
        problem = "these cases do not share one schema" if cases else "there are no cases"
        raise InputError(f"{problem}. Give gold for one kind of document.", at=inputs.cases)
    document = cases[0].schema.to_json_schema() if json_schema else _shortened(cases[0].schema.to_dict())
    if cases[0].rules is BENCHMARK:
        tell("These cases carry their own fields. To score them alike with this schema, add --rules benchmark.")
    if out is None:
        print_json(document)
        return
    if out.suffix.lower() in (".yaml", ".yml"):
        from fieldscore.readers.yaml_documents import as_yaml

        write_text(out, as_yaml(document))
    else:
        write_text(out, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    tell(f"Read {counted(len(cases), 'case')} and wrote {out}.")


def _shortened(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields in the short form wherever that loses nothing, since people will edit the file."""
    short = {}
    for name, spec in fields.items():
        if "item_type" in spec:
            spec["type"] = f"list[{spec.pop('item_type')}]"
        if "fields" in spec:
            spec["fields"] = _shortened(spec["fields"])
        short[name] = spec["type"] if len(spec) == 1 else spec
    return short
