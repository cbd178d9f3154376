"""An option is declared once, and the signature and each function's keywords follow from that."""

import inspect

import pytest

import fieldscore
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.options import Options

EVERY = {
    "limit": 3,
    "rules": "strict",
    "coerce": True,
    "missing": "fail",
    "null_words": ["Néant", "a|b", "none"],
    "date_order": "dmy",
    "decimal": ",",
    "not_labelled": "?",
    "id_column": "no",
    "list_separator": "|",
    "sheet": "Gold",
    "encoding": "cp1252",
    "cluster": "site",
    "at": "data",
    "extra_gold": "ignore",
    "bad_gold": "skip",
    "matching": {"*": {"weight": 2}},
    "ground": True,
    "total_rows": "keep",
    "ocr": "off",
    "gold_at": "expected",
}


def test_the_signature_has_the_options_in_the_order_of_stored_ones():
    assert EVERY.keys() == {each.name for each in options_of(Options)}
    assert "|".join(Options(**EVERY).signature(lambda matching: "digest")) == (
        r'coerce:on|date_order:dmy|decimal:,|cluster:site|null_words:["a\u007cb","n\u00e9ant"]|list_separator:"\u007c"'
        "|missing:fail|extra_gold:ignore|bad_gold:skip|matching:digest|limit:3"
    )


def test_options_that_change_nothing_are_not_signed():
    assert Options(null_words=["N/A"], coerce=None, matching=EVERY["matching"], rules="published").signature(str) == ()


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("route", {"id_column", "encoding", "ocr"}),
        ("audit", {"id_column", "encoding", "ocr", "date_order", "decimal", "list_separator"}),
    ],
)
def test_route_and_audit_take_only_the_options_that_a_policy_leaves_open(name, offered, cli):
    function, shown = getattr(fieldscore, name), cli(name, "--help").out
    assert EVERY.keys() & inspect.signature(function).parameters.keys() == offered
    assert {each.name for each in options_of(Options) if f"{each.flag} " in shown} == offered
    with pytest.raises(TypeError, match=f"{name}.. got an unexpected keyword argument 'coerce'"):
        function([], [], "policy.json", out="out.jsonl", coerce=True)
