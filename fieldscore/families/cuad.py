"""CUAD: the passages of a contract that a lawyer should review, in 41 categories."""

import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fieldscore.families._family import CC_BY, Family, Json, Offsets, Pin, answer_span, case, field, github, gold
from fieldscore.families._matching import NAMES, passages
from fieldscore.families._upstream import AbsentError

ARCHIVE = Pin(
    "cuad",
    github("TheAtticusProject/cuad", "67faa0e6023b04fcaae6cc09497ab00e5d63a2a2"),
    "data.zip",
    18_309_308,
    "f8161d18bea4e9c05e78fa6dda61c19c846fb8087ea969c172753bc2f45b999a",
)
# The other categories are clauses, for which sharing half the words is CUAD's own rule.
_MATCHING = {
    "Document Name": NAMES,
    "Parties": NAMES,
    "Agreement Date": {"read_as": ["date"]},
    "Effective Date": passages("jaccard", 0.5),
    "Expiration Date": passages("jaccard", 0.5),
}


def contracts(archive: Path, split: str) -> list[Json]:
    """The split's contracts. Upstream's own training file has a question per answer, so it is not used."""
    test = _member(archive, "test.json")
    if split == "test":
        return test
    held_out = {contract["title"].strip() for contract in test}
    return [contract for contract in _member(archive, "CUADv1.json") if contract["title"].strip() not in held_out]


def _member(path: Path, name: str) -> list[Json]:
    with zipfile.ZipFile(path) as archive:
        if name not in archive.namelist():
            raise AbsentError(f"this archive has no {name}. Replace it with {ARCHIVE.url}.", at=path)
        return json.loads(archive.read(name))["data"]


def clauses(paragraph: Json) -> Offsets:
    """Where each category's passages are."""
    return {_category(question): list(map(answer_span, question["answers"])) for question in paragraph["qas"]}


def _category(question: Json) -> str:
    return question["id"].rpartition("__")[2]


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    for contract in contracts(paths[0], split):
        (paragraph,) = contract["paragraphs"]
        state, entries = paragraph["context"], {}
        for question in paragraph["qas"]:
            quotes = list(dict.fromkeys(answer["text"] for answer in question["answers"]))
            entry = gold(quotes, state)
            if entry.get("source") == "derived":
                dropped["fields with a passage that is not in the contract"] += 1
                continue
            # Most of CUAD's descriptions are yes-or-no questions, though the answer wanted is the passage.
            description = f"Quote the passages about this: {question['question'].split('Details:')[-1].strip()}"
            category = _category(question)
            if category == "Parties":
                description += '. Short names such as "Company" are items too.'
            entries[category] = field("list[text]", description, **_MATCHING.get(category, {})), entry
        yield case(contract["title"].strip(), state, entries, clauses(paragraph))


FAMILY = Family(
    name="cuad",
    title="Clauses in commercial contracts",
    homepage="https://github.com/TheAtticusProject/cuad",
    licence=CC_BY,
    credit="The Atticus Project. Law students labelled the contracts and attorneys reviewed the labels.",
    citation=(
        "Hendrycks, Burns, Chen and Ball. CUAD: An Expert-Annotated NLP Dataset for Legal Contract Review. "
        "NeurIPS 2021, Datasets and Benchmarks."
    ),
    changes=(
        "Each category is a list of passages, whose offsets are not scored. The score is not the CUAD paper's metric. "
        "CUAD gives no warranty about the rights in the contracts themselves."
    ),
    splits={"test": (ARCHIVE,), "train": (ARCHIVE,)},
    convert=_convert,
)
