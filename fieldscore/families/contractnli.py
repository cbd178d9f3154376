"""ContractNLI: what a non-disclosure agreement says, denies or leaves open."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fieldscore.families._family import CC_BY, Family, Json, Pin, case, derived, field, github, read_json

_TEST = Pin(
    "contractnli",
    github("shu7bh/Contract-NLI", "e6f53de2c7b4e62dcca1c389861a81043fb162fa"),
    "dataset/test.json",
    2_260_203,
    "460267b56052a2dc5aead98eb35eadef9e6734d5723d37b4a9790e410f812387",
)
_VALUES = {"Entailment": True, "Contradiction": False, "NotMentioned": None}
_HOW = "True if the agreement says or implies this, false if it contradicts it, null if it does neither."


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    data = read_json(paths[0])
    for document in data["documents"]:
        marks = document["annotation_sets"][0]["annotations"]
        entries, evidence = {}, {}
        for key, label in data["labels"].items():
            name = re.sub(r"\W+", "_", label["short_description"].lower())
            entries[name] = field("boolean", f'"{label["hypothesis"]}" {_HOW}'), derived(_VALUES[marks[key]["choice"]])
            evidence[name] = [tuple(document["spans"][at]) for at in marks[key]["spans"]]
        yield case(str(document["id"]), document["text"], entries, evidence, format=document["document_type"])


FAMILY = Family(
    name="contractnli",
    title="Statements about non-disclosure agreements",
    homepage="https://github.com/stanfordnlp/contract-nli",
    licence=CC_BY,
    credit=(
        "Yuta Koreeda, Christopher Manning and the annotators who worked with them. Hitachi America released it. "
        "The file is a copy kept by shu7bh."
    ),
    citation=(
        "Koreeda and Manning. ContractNLI: A Dataset for Document-level Natural Language Inference for Contracts. "
        "Findings of EMNLP 2021."
    ),
    changes=(
        "Each of the 17 hypotheses is a field: true for entailment, false for contradiction, and null where it is "
        "not mentioned. The evidence is not asked for."
    ),
    splits={"test": (_TEST,)},
    convert=_convert,
)
