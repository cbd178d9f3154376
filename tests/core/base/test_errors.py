"""Errors and warnings keep their parts."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import fieldscore
from fieldscore.core.base.errors import Advice, Code, InputError

SCHEMA = {"n": "number"}


def parts(notice):
    return type(notice), notice.args, notice.about, notice.place, notice.options, notice.code


@pytest.mark.parametrize(
    ("arguments", "about", "place", "options"),
    [
        ({"references": [{"id": "a", "n": "x"}]}, "gold", "references[0]", ["bad_gold"]),
        ({"predictions": [{"id": "b", "n": 1}]}, "predictions", "predictions[0]", []),
        ({"predictions": []}, "predictions", "predictions", ["limit", "missing"]),
        ({"predictions": "absent.jsonl"}, "predictions", "absent.jsonl", []),
        ({"references": "absent.jsonl"}, "gold", "absent.jsonl", []),
        ({"schema": {"n": "numbr"}}, "schema", "", []),
        ({"matching": {"m": {"weight": 2}}}, "matching", "matching", []),
        ({"missing": "maybe"}, "missing", "", ["missing"]),
    ],
)
def test_an_error_has_its_input_place_and_options_and_pickles(arguments, about, place, options):
    sound = {"predictions": [{"id": "a", "n": 1}], "references": [{"id": "a", "n": 1}], "schema": SCHEMA}
    with pytest.raises(InputError) as raised:
        fieldscore.score(**sound | arguments)
    error = raised.value
    assert (error.about, error.place, error.options, error.args) == (about, place, options, (str(error),))
    assert parts(pickle.loads(pickle.dumps(error))) == parts(error)


def test_a_code_survives_the_collecting_of_faults_and_pickling(save):
    with pytest.raises(InputError) as raised:
        fieldscore.score([], save("gold.jsonl", "{oops\n"), SCHEMA)
    assert pickle.loads(pickle.dumps(raised.value)).code is Code.BROKEN_SYNTAX


def test_warnings_and_unknown_names_pickle():
    with pytest.warns(fieldscore.InputWarning) as caught:
        result = fieldscore.score([{"n": 1, "m": 2}], [{"n": 1}])
    with pytest.raises(KeyError) as raised:
        result["exatc"]
    assert [each.message.about for each in caught] == ["schema", "predictions"]
    for notice in (raised.value, *(each.message for each in caught)):
        assert parts(pickle.loads(pickle.dumps(notice))) == parts(notice)


def test_braces_in_a_users_text_stay_text():
    assert str(InputError("{coerce} ", Advice("{} or {at:{}}", "{0.x}{"), at="{a}")) == (
        "{a}: {coerce} {0.x}{ or --at {0.x}{"
    )


def test_the_core_names_no_flag_in_prose():
    for path in (Path(fieldscore.__file__).parent / "core").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
        assert not [text for text in texts if isinstance(text, str) and re.search(r"\s--[a-z]|^--\S+ ", text)], path
