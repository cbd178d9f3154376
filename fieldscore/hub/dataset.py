"""The dataset repository: a Parquet file for each split of each family, and a card computed from them."""

import hashlib
import json
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from fieldscore import families
from fieldscore.core.base.errors import require, warn
from fieldscore.core.base.options import Options
from fieldscore.core.scoring import score
from fieldscore.families import ALL, COLUMNS, FAMILY_NAMES, GROUPS, VERSION, Conversion, Family, Folder
from fieldscore.families._family import Offsets
from fieldscore.families._upstream import AbsentError, find
from fieldscore.hub.cards import benchmark_file, card
from fieldscore.hub.repository import Files, Repository, with_manifest

# A streaming reader fetches a group at a time, and a contract can be 300 kB.
_ROWS_IN_A_GROUP = 128
OFFSETS_FILE = "{family}/{split}.offsets.json"
_OFFSETS_VERSION = 1


@dataclass(frozen=True)
class Split:
    """One Parquet file, and what the card says about it."""

    family: Family
    name: str
    cases: int
    fields: int
    null_share: float
    null_baseline: float
    dropped: dict[str, int]
    parquet: bytes

    @property
    def path(self) -> str:
        return f"{self.family.name}/{self.name}.parquet"


Configs = dict[str, dict[str, list[Split]]]


def build_dataset(repo_id: str, data_dir: Folder) -> Repository:
    """Build the dataset's files. With `data_dir` nothing is downloaded, and missing or unpinned files are recorded."""
    require("pyarrow", "Writing the dataset")
    files: Files = {}
    splits: list[Split] = []
    skipped: list[str] = []
    unpinned: dict[str, dict[str, str | None]] = {}
    for family in map(families.family, FAMILY_NAMES):
        for name in family.splits:
            try:
                conversion = families.convert(family, name, data_dir)
            except AbsentError as error:
                warn(f"{family.name}/{name} is left out. {error}")
                skipped.append(f"{family.name}/{name}")
                continue
            splits.append(_measured(conversion))
            files[splits[-1].path] = splits[-1].parquet
            if conversion.offsets:
                stored = json.dumps({"version": _OFFSETS_VERSION, "offsets": conversion.offsets}, separators=(",", ":"))
                files[OFFSETS_FILE.format(family=family.name, split=name)] = stored.encode()
            for pin, digest in conversion.unpinned.items():
                unpinned[pin.place] = {"pinned": pin.sha256, "found": digest}
        if (notice := family.licence.notice) and any(split.family is family for split in splits):
            text, found = _notice(family, data_dir)
            files[f"{family.name}/LICENSE"] = text
            if found != notice.sha256:
                unpinned[notice.place] = {"pinned": notice.sha256, "found": found}
    configs = _configs(splits)
    files["README.md"] = _card(repo_id, splits, configs, skipped, unpinned)
    if tasks := [name for name in GROUPS if "test" in configs.get(name, ())]:
        files["eval.yaml"] = benchmark_file(tasks)
    counts = {f"{split.family.name}/{split.name}": split.cases for split in splits}
    return with_manifest("dataset", files, version=VERSION, cases=counts, skipped=skipped, unpinned=unpinned)


def read_offsets(content: bytes) -> dict[str, Offsets]:
    """Each case's offsets in an `OFFSETS_FILE`. Empty if a later release wrote it."""
    stored = json.loads(content)
    return stored["offsets"] if stored["version"] == _OFFSETS_VERSION else {}


def _measured(conversion: Conversion) -> Split:
    """A converted split with its figures. Scoring all-null answers also proves that every case can be scored."""
    cases = conversion.cases
    result = score([{} for _ in cases], cases, None, Options())
    figures = result["fields"], result["null_share"], result["null_baseline"]
    return Split(conversion.family, conversion.split, len(cases), *figures, conversion.dropped, _parquet(cases))


def _parquet(cases: list[dict[str, Any]]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pylist(list(map(families.as_row, cases)), pa.schema(dict.fromkeys(COLUMNS, pa.string())))
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", row_group_size=_ROWS_IN_A_GROUP, write_statistics=["id", "family"])
    return sink.getvalue().to_pybytes()


def _notice(family: Family, data_dir: Folder) -> tuple[bytes, str | None]:
    """The licence text that must accompany a copy, and its SHA-256. If it is missing, a link to it and None."""
    assert family.licence.notice
    try:
        found = find(family.licence.notice, data_dir)
    except AbsentError as error:
        warn(f"{family.name}/LICENSE holds only a link to the licence. {error}")
        return f"{family.licence.name}: {family.licence.url}\n".encode(), None
    return found.path.read_bytes(), found.sha256


def _configs(splits: list[Split]) -> Configs:
    """Each configuration's files by split. A group short of a family would give another headline, so is left out."""
    built = {(split.family.name, split.name): split for split in splits}
    configs: Configs = {}
    for name in (*GROUPS, *FAMILY_NAMES):
        for split in families.splits(name):
            wanted = [(member.name, split) for member in families.members(name, split)]
            if all(key in built for key in wanted):
                configs.setdefault(name, {})[split] = [built[key] for key in wanted]
            elif name in GROUPS:
                absent = ", ".join(member for member, _ in wanted if (member, split) not in built)
                warn(f"{name}/{split} is left out, because it would lack {absent}.")
    return configs


def _digest(files: dict[str, list[Split]]) -> str:
    return hashlib.sha256(b"".join(part.parquet for parts in files.values() for part in parts)).hexdigest()[:16]


def _card(repo_id: str, splits: list[Split], configs: Configs, skipped: list[str], unpinned: dict[str, Any]) -> bytes:
    included = list({split.family.name: split.family for split in splits}.values())
    header = {
        "pretty_name": "Typed extraction",
        "language": sorted({language for family in included for language in family.languages}),
        "license": sorted({family.licence.key for family in included}),
        "task_categories": ["question-answering", "token-classification"],
        "tags": ["information-extraction", "structured-output", "hallucination", "calibration"],
        "configs": [
            {
                "config_name": name,
                # For a local folder, datasets keys its cache by this header and not by the files that it names.
                "description": f"Data digest {_digest(files)}",
                **({"default": True} if name == ALL else {}),
                "data_files": [{"split": key, "path": [part.path for part in parts]} for key, parts in files.items()],
            }
            for name, files in configs.items()
        ],
    }
    totals = {
        (group, name): {
            "cases": sum(part.cases for part in parts),
            "fields": (fields := sum(part.fields for part in parts)),
            "null_share": sum(part.null_share * part.fields for part in parts) / fields,
            "null_baseline": fmean(part.null_baseline for part in parts),
        }
        for group in GROUPS
        for name, parts in configs.get(group, {}).items()
    }
    example = next(name for name in ("cuad", *configs) if "test" in configs.get(name, ()))
    values = {"splits": splits, "totals": totals, "skipped": skipped, "unpinned": unpinned, "example": example}
    return card("dataset.md", header, repo_id=repo_id, version=VERSION, families=included, **values)
