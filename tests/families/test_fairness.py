"""The search, in every family, for what gives a null away and for wrong answers that are forgiven."""

import re
import sys
import warnings
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

import pytest
from sklearn.metrics import roc_auc_score

import fieldscore
from fieldscore import families
from fieldscore.core.matching.patterns import substitution

NAMES = families.FAMILY_NAMES
MOST_AUROC = 0.52
SHORT = 10  # Words. A longer text is a passage, which may be matched by most of its words.
OTHER_THAN_CLAUSES = ("Document Name", "Parties", "Agreement Date", "Effective Date", "Expiration Date")


@pytest.fixture(scope="module")
def load(request):
    @cache
    def cases_of(name):
        folder = None if name == "synthetic" else request.getfixturevalue("data_dir")
        with warnings.catch_warnings(action="ignore"):
            return families.load_cases(name, data_dir=folder)

    return cases_of


def gold_of(entry):
    return entry["value"] if isinstance(entry, dict) else entry


def kind_of(case):
    """What a reader can see anyway, and what a declaration may therefore depend on."""
    return tuple(case["tags"].get(tag) for tag in ("service", "kind", "language"))


def one_off_questions(cases):
    """For each field that no other case has: whether it is null, and what a model could see beside the question."""
    uses = Counter(name for case in cases for name in case["fields"])
    for case in cases:
        for at, (name, field) in enumerate(case["fields"].items()):
            if uses[name] == 1:
                yield (
                    gold_of(case["gold"][name]) is None,
                    {
                        "position": at,
                        "position from the end": len(case["fields"]) - at,
                        "relative position": (at + 0.5) / len(case["fields"]),
                        "name": name,
                        "name backwards": name[::-1],
                        "length of the name": len(name),
                        "declaration": repr(field | {"description": ""}),
                    },
                )


def telling_signs(cases):
    rows = list(one_off_questions(cases))
    nulls = [is_null for is_null, _ in rows]
    found = {}
    for sign in rows[0][1] if len(set(nulls)) == 2 else ():
        rank = {value: at for at, value in enumerate(sorted({signs[sign] for _, signs in rows}))}
        auroc = roc_auc_score(nulls, [rank[signs[sign]] for _, signs in rows])
        found[sign] = max(auroc, 1 - auroc)
    return found


@pytest.mark.parametrize("name", NAMES)
def test_neither_position_nor_name_tells_a_null(load, name):
    assert {sign: auroc for sign, auroc in telling_signs(load(name)).items() if auroc > MOST_AUROC} == {}


def test_the_search_finds_nulls_that_come_last():
    cases = [
        {"fields": {f"{at}-{each}": {} for at in (1, 2)}, "gold": {f"1-{each}": "x", f"2-{each}": None}}
        for each in range(9)
    ]
    found = telling_signs(cases)
    assert found["position"] == found["name"] == 1


@pytest.mark.parametrize("name", NAMES)
def test_a_recurring_field_is_declared_and_placed_alike_whether_null_or_not(load, name):
    forms, orders = defaultdict(set), set()
    for case in load(name):
        kind = kind_of(case)
        for key, field in case["fields"].items():
            if gold_of(case["gold"][key]) is None:
                forms[kind, key, field["description"]].add(repr(field))
        names = list(case["fields"])
        orders |= {(kind, *pair) for pair in pairwise(names)}
    for case in load(name):
        kind = kind_of(case)
        for key, field in case["fields"].items():
            assert forms.get((kind, key, field["description"]), {repr(field)}) == {repr(field)}, (case["id"], key)
    assert not [(first, second) for kind, first, second in orders if (kind, second, first) in orders]


def wrong_texts(text):
    words = text.split()
    if len(words) > SHORT:
        yield "a third of a passage", " ".join(words[: len(words) // 3])
        return
    yield "another year", re.sub(r"\b(19|20)\d\d\b", "1850", text, count=1)
    yield "another first word", " ".join(["Zebulon", *words[1:]])
    yield "another last word", " ".join([*words[:-1], "Zebulon"])
    yield "a word more", f"{text} Zebulon"
    yield "figures run together", re.sub(r"(?<=\d)[.(–-](?=\d)", "", text, count=1)
    yield "a lost letter", re.sub(r"(?<=[a-z]) A$", "", text)


def wrong_values(field, value):
    kind = field.get("item_type", field["type"])
    if field["type"] == "list" and kind != "record":
        for how, item in wrong_values({"type": kind}, value[0]):
            yield how, [item, *value[1:]]
        distinct = {re.sub(r"\W|\bthe\b", "", str(item).lower()) for item in value[:2]}
        if len(distinct) == 2 and all(len(str(item).split()) <= SHORT for item in value[:2]):
            yield "one item for two", [value[0], value[0], *value[2:]]
    elif kind == "text":
        yield from wrong_texts(value)
    elif kind in ("number", "duration"):
        yield "one more", value + 1
    elif kind in ("date", "datetime"):
        yield "another year", f"1850{value[4:]}"
    elif kind == "boolean":
        yield "the opposite", not value


def leaves(fields, gold, alternatives_of):
    """Each field with a value, and one line item's."""
    for name, field in fields.items():
        entry = gold.get(name)
        value = entry["value"] if isinstance(entry, dict) and "value" in entry else entry
        if value is not None and "fields" in field:
            yield from leaves(field["fields"], value[0] if isinstance(value, list) else value, False)
        elif value is not None:
            yield name, field, value, (entry.get("alternatives") or []) if alternatives_of else []


def is_accepted(wrong, value, others):
    plain = [
        re.findall(r"\b(?!the\b)\w+", each.lower()) if isinstance(each, str) else each for each in (wrong, *others)
    ]
    return wrong == value or plain[0] in plain[1:]


def is_by_design(family, name, how):
    if family == "cuad":
        return name not in OTHER_THAN_CLAUSES  # CUAD's own rule.
    if family == "longlist":
        return name in ("unit_number", "policy_period")  # Its authors' rules keep only a part of these.
    # SQuAD's own normalisation, on which its published scores rest, drops punctuation and articles.
    return family == "squad2" and how in ("figures run together", "a lost letter")


@pytest.mark.parametrize("name", NAMES)
def test_no_wrong_answer_is_forgiven(load, name):
    trials, answers = [], []
    for case in load(name):
        for key, field, value, others in leaves(case["fields"], case["gold"], True):
            for how, wrong in wrong_values(field, value):
                if not is_accepted(wrong, value, others) and not is_by_design(name, key, how):
                    gold = {"f": {"value": value, "alternatives": others}}
                    trials.append({"fields": {"f": field}, "gold": gold, "tags": {"of": (key, how, value, wrong)}})
                    answers.append({"f": wrong})
    result = fieldscore.score(answers, [trial | {"tags": {}} for trial in trials], rules="benchmark")
    outcomes = zip(trials, result.to_pandas()["outcome"], strict=True)
    forgiven = [trial["tags"]["of"] for trial, outcome in outcomes if outcome == "correct"]
    assert trials and not forgiven, (
        len(forgiven),
        Counter(each[:2] for each in forgiven).most_common(8),
        forgiven[:12],
    )


def with_a_digit_changed(text):
    """Once for each of its first, middle and last digits."""
    places = [found.start() for found in re.finditer("[0-9]", text)]
    for at in {places[0], places[len(places) // 2], places[-1]} if places else ():
        yield f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}"


@pytest.mark.parametrize(("name", "passages"), [("tatqa", 90), ("cuad", 1000), ("squad2", 10)])
def test_a_passage_with_a_digit_changed_is_wrong(load, name, passages):
    cases, answers = [], []
    for case in load(name):
        for _, field, value, _ in leaves(case["fields"], case["gold"], False):
            for text in value if isinstance(value, list) else [value]:
                wrap = (lambda each: [each]) if isinstance(value, list) else str
                for wrong in with_a_digit_changed(text) if len(str(text).split()) > SHORT else ():
                    cases.append({"fields": {"f": field}, "gold": {"f": wrap(text)}})
                    answers.append({"f": wrap(wrong)})
    assert len(cases) > passages and fieldscore.score(answers, cases)["exact"] == 0


def test_a_clause_may_start_and_end_elsewhere_whatever_figures_stand_there(load):
    cases, answers = [], []
    for case in load("cuad"):
        for name, field, value, _ in leaves(case["fields"], case["gold"], False):
            if name not in OTHER_THAN_CLAUSES and len(words := value[0].split()) > 3 * SHORT:
                cases.append({"fields": {"f": field}, "gold": {"f": value[:1]}})
                answers.append({"f": [" ".join([*words[3:], "12.4 Notices."])]})
    assert len(cases) > 500 and fieldscore.score(answers, cases)["exact"] == 1


def test_the_options_of_all_need_no_library_that_the_hubs_metric_lacks(load, monkeypatch):
    cases = [case for member in families.members("all") for case in load(member.name)[:30]]
    substitution.cache_clear()
    for library in ("regex", "rapidfuzz"):
        monkeypatch.setitem(sys.modules, library, None)
    answers = [{name: entry["value"] for name, entry in case["gold"].items()} for case in cases]
    assert fieldscore.score(answers, cases)["exact"] == 1


def test_a_long_quotation_may_lack_a_word_at_either_end(load):
    cases, answers = [], []
    for case in load("tatqa"):
        for name, entry in case["gold"].items():
            if isinstance(entry["value"], str) and len(words := entry["value"].split()) > SHORT:
                cases.append({"fields": {name: case["fields"][name]}, "gold": {name: entry}})
                answers.append({name: " ".join(words[1:-1])})
    assert (len(cases), fieldscore.score(answers, cases)["exact"]) == (179, 1)
