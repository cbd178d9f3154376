"""The places that a family's source gives for its gold."""

import pytest

from fieldscore import families
from fieldscore.families._family import letters

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


def marked(name, folder):
    """For each span of the first case, the state up to it, and then the span in brackets."""
    conversion = families.convert(families.family(name), "test", folder)
    case = conversion.cases[0]
    state, offsets = case["state"], conversion.offsets[case["id"]]
    assert tuple(case) == families.COLUMNS
    return [f"{state[:start]}[{state[start:end]}]" for spans in offsets.values() for start, end in spans]


@pytest.mark.parametrize(
    ("name", "endings"),
    [
        ("citations", ["[Quill, R.]", "[On tides.]", "[In Sea papers,]", "[pp. 3–9.]", "[(2001).]"]),
        ("contractnli", ["Terms. [Keep it secret.]"] * 2),
        ("cuad", ["and [Birch LLC]", '("[Buyer]']),
        ("sgd", ["hotel in [LA]", "LA [tomorrow]", "Assistant: [Elm Inn]", "Book [two]"]),
        ("squad2", ["rows, and [Oona]"]),
        ("tatqa", ["Profit | [(12.5)]", "Tax was [$5.6 million]"]),
        ("timex", ["Sentence: [Tomorrow at 7]", "for [an hour]"]),
        ("wnut17", ["[Jun Rask]", "Rask [Jun]"]),
        ("xsid", ["in [Elm Gate]", "[Rain]"]),
    ],
)
def test_the_spans_are_the_sources_own(upstream, name, endings):
    assert [text[-len(ending) :] for text, ending in zip(marked(name, upstream), endings, strict=True)] == endings


@pytest.mark.parametrize("name", ["citations", "cuad", "squad2", "tatqa", "wnut17", "xsid"])
def test_every_quoted_value_lies_in_a_span_of_its_field(data_dir, name):
    conversion = families.convert(families.family(name), "test", data_dir)
    for case in conversion.cases:
        for field, entry in case["gold"].items():
            if (value := entry["value"]) is not None:
                texts = [letters(case["state"][start:end]) for start, end in conversion.offsets[case["id"]][field]]
                for item in value if isinstance(value, list) else [value]:
                    assert any(letters(str(item)) in text for text in texts), (case["id"], field)


def test_the_parties_of_cuad_terms_are_marked_without_their_short_names(data_dir):
    conversion = families.convert(families.family("cuad_terms"), "test", data_dir)
    texts = [
        case["state"][start:end]
        for case in conversion.cases
        for start, end in conversion.offsets.get(case["id"], {}).get("parties", ())
    ]
    assert len(texts) > 150 and "Company" not in texts
