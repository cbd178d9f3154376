"""Results, policies and schemas pickle, and say the same afterwards, in another process too."""

import copy
import json
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import fieldscore
from fieldscore.core.matching.rules import MIXED, RULES
from tests.core.labels import test_sampled as sampled
from tests.production.test_routing_and_audit import Batch

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
EXAMPLES = Path(__file__).parents[2] / "examples"
ROUTING = EXAMPLES / "routing"
GATES = {"exact": {"min": 0.5, "bound": "interval", "max_drop": 0.01}, "miss": {"max": 0.01}}


def same_month(gold, answer):
    return gold[:7] == answer[:7]


def with_options(kind, **options):
    return {"type": kind, "options": options}


FIELDS = {
    "name": with_options("text", similarity="token_f1", threshold=0.5, ignore=["accents"]),
    "city": with_options("text", similarity="levenshtein", threshold=0.7, aliases={"NY": ["New York"]}),
    "code": with_options("text", strip="^No\\.", read_as=["number"]),
    "paid": with_options("text", choices=["yes", "no"], strip="!"),
    "due": with_options("date", compare=same_month),
    "note": "text",
    "extra": "any",
    "rows": {"type": "list[record]", "fields": {"n": with_options("union", types=["number", "text"])}},
}
GOLD = {"name": "Café Roma", "city": "NY", "code": "12", "paid": "yes", "due": "2024-03-05", "note": "?"}
GOLD |= {"extra": {"a": [1]}, "rows": [{"n": 1}, {"n": "b"}]}
ANSWER = {"name": "Cafe Roma Ltd", "city": "New Yorc", "code": "No. 12.0", "paid": "yes!", "due": "2024-03-09"}
ANSWER |= {"note": "x", "extra": {"a": [2]}, "rows": [{"n": "b"}, {"n": 7}]}


def tuned(schema, failures=1, **options):
    answers = [ANSWER] * (6 - failures) + ['{"name": "Caf'] * failures
    references = [GOLD | {"id": str(at)} for at in range(6)]
    return fieldscore.score(answers, references, schema, not_labelled="?", **options)


def examples(system, **options):
    return fieldscore.score(EXAMPLES / f"system_{system}.jsonl", EXAMPLES / "cases.jsonl", **options)


def audited(folder):
    golds = sampled.truth(60)
    answers = sampled.answered(golds, 1, 0.14, loses=0.1)
    batch = Batch(folder, answers, sampled.FIELDS, sample=200)
    batch.audit(sampled.reviewer(golds, answers))
    return fieldscore.score(batch.predictions, batch.gold)


def with_documents(folder):
    for at in range(6):
        (folder / f"{at}.txt").write_text(f"Cafe Roma Ltd, No. {at}", encoding="utf-8")
    return tuned(FIELDS, documents=folder, ground=True, coerce=True)


def policy(folder):
    files = (ROUTING / name for name in ("labelled_answers.jsonl", "labelled.jsonl", "schema.json"))
    return fieldscore.calibrate(*files, max_error=0.05, matching={"*": {"strip": "^The "}})


MAKERS = {
    "schema": lambda folder: fieldscore.Schema(FIELDS),
    "result": lambda folder: tuned(FIELDS),
    "slice": lambda folder: examples("a").where(type="text"),
    "published rules": lambda folder: examples("b", rules="published", matching={"*": {"strip": "x"}}),
    "documents": with_documents,
    "sampled gold": audited,
    "comparison": lambda folder: fieldscore.compare(tuned(FIELDS), tuned(FIELDS, failures=3)),
    "standings": lambda folder: fieldscore.rank({"a": examples("a"), "b": examples("b"), "c": examples("a")}),
    "threshold": lambda folder: examples("a").threshold(0.2),
    "checks": lambda folder: fieldscore.check(examples("a"), GATES, baseline=examples("b")),
    "policy": policy,
}


def views(thing, folder):
    """All that a user can get from it."""
    if isinstance(thing, fieldscore.Schema):
        return [list(thing.to_dict()), views(tuned(thing), folder), views(tuned(thing, rules="published"), folder)]
    if isinstance(thing, fieldscore.Result):
        fieldscore.write_report(thing, folder / "report.html", baseline=thing)
        checked = fieldscore.check(thing, GATES, baseline=thing)
        page = (folder / "report.html").read_text(encoding="utf-8")
        return [thing.summary(), thing.intervals(), thing.mistakes(), thing.threshold(0.3), checked.summary(), page]
    if isinstance(thing, fieldscore.Policy):
        out = folder / "routed.jsonl"
        fieldscore.route(ROUTING / "batch_answers.jsonl", ROUTING / "batch.jsonl", thing, out=out)
        return out.read_text(encoding="utf-8")
    return thing if isinstance(thing, fieldscore.Threshold) else [thing.summary(), thing.sentence]


def views_of_pickles(path):
    warnings.simplefilter("ignore", fieldscore.InputWarning)
    print(json.dumps([repr(views(pickle.loads(each), path.parent)) for each in pickle.loads(path.read_bytes())]))


@pytest.mark.parametrize("kind", MAKERS)
def test_another_process_gets_the_same_before_and_after_use(kind, tmp_path, root):
    (inputs := tmp_path / "inputs").mkdir()
    thing = MAKERS[kind](inputs)
    unused = pickle.dumps(thing)
    expected = repr(views(thing, tmp_path))
    (path := tmp_path / "pickles").write_bytes(pickle.dumps([unused, pickle.dumps(thing)]))
    program = f"import sys, {__name__} as here; here.views_of_pickles(here.Path(sys.argv[1]))"
    printed = subprocess.check_output(
        [sys.executable, "-c", program, path], cwd=root, env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    assert json.loads(printed) == [expected, expected]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_compares_with_its_original(copied):
    result, better = tuned(FIELDS), tuned(copied(fieldscore.Schema(FIELDS)), failures=0)
    assert fieldscore.compare(copied(result), result).verdict == "unchanged"
    assert fieldscore.compare(better, copied(result)).summary() == fieldscore.compare(better, result).summary()
    assert all(copied(rules) is rules for rules in (*RULES.values(), MIXED))


def test_a_function_that_cannot_be_pickled_is_refused():
    result = fieldscore.score([{"n": 1}], [{"n": 2}], {"n": with_options("number", compare=lambda gold, answer: True)})
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(result)
