"""SQuAD 2.0: questions about a paragraph, half of which it does not answer."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fieldscore.core.fields.aliases import opaque_name
from fieldscore.families._family import CC_BY_SA, Family, Json, Pin, answer_span, case, field, github, gold, read_json

_DEV = Pin(
    "squad2",
    github("rajpurkar/SQuAD-explorer", "eee5fdbf62f8613a7812b03419e6b29617b74fd1"),
    "dataset/dev-v2.0.json",
    4_370_528,
    "80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8",
)


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    for article in read_json(paths[0])["data"]:
        for position, paragraph in enumerate(article["paragraphs"]):
            state, entries, offsets = paragraph["context"], {}, {}
            for question in paragraph["qas"]:
                given = [] if question["is_impossible"] else question["answers"]
                # An answer such as "." normalises to nothing and would match "". The official script discards it too.
                answers = [answer for answer in given if any(map(str.isalnum, answer["text"]))]
                dropped["alternative answers that are only punctuation"] += len(given) - len(answers)
                if given and not answers:
                    dropped["questions with no other answer"] += 1
                    continue
                name, texts = opaque_name(question["id"]), [answer["text"] for answer in answers]
                entries[name] = field("text", question["question"].strip()), gold(next(iter(texts), None), state, texts)
                offsets[name] = list(map(answer_span, answers[:1]))
            # Upstream's ids and order both tell which questions have no answer. Sorting by digest shuffles them.
            entries = dict(sorted(entries.items()))
            yield case(f"{article['title']}-{position}", state, entries, offsets, article=article["title"])


FAMILY = Family(
    name="squad2",
    title="Questions about Wikipedia paragraphs",
    homepage="https://github.com/rajpurkar/SQuAD-explorer",
    licence=CC_BY_SA,
    credit="Stanford University and Wikipedia's authors. Crowd workers wrote the questions and answers.",
    citation="Rajpurkar, Jia and Liang. Know What You Don't Know: Unanswerable Questions for SQuAD. ACL 2018.",
    changes=(
        "Our test split is upstream's development set. Each question is a text field, with the workers' answers as "
        "alternatives. An unanswerable question is null. Fields are named and ordered by a digest of the question's id."
    ),
    splits={"test": (_DEV,)},
    convert=_convert,
)
