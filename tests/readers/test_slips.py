"""Slips that would otherwise give a plausible score."""

import datetime as dt
import json
import warnings
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest

import fieldscore
from fieldscore import InputError, InputWarning
from tests.readers.samples import quiet_score

SCHEMA = {"invoice": "text", "total": "number"}
GOLD = [{"invoice": f"A{n}", "total": n + 0.5} for n in range(4)]
REPLY = json.dumps(GOLD[0])


@pytest.mark.parametrize(
    "spelt",
    [dict, lambda row: {"prediction": json.dumps(row)}, lambda row: {key: {"value": row[key]} for key in row}],
)
def test_a_field_that_shows_another_order_stops_the_run_and_can_join_it(spelt):
    swapped = [spelt(GOLD[at]) for at in (1, 0, 2, 3)]
    with pytest.raises(InputError, match=r'another order.*--id-column "invoice"'):
        fieldscore.score(swapped, GOLD, SCHEMA)
    assert quiet_score(swapped, GOLD, SCHEMA, id_column="invoice")["exact"] == 1
    assert quiet_score(list(map(spelt, GOLD)), GOLD, SCHEMA)["exact"] == 1


@pytest.mark.parametrize("tag", [lambda n: UUID(int=n), lambda n: Path(f"{n}.pdf"), dt.date.fromordinal, Decimal])
def test_a_tag_that_is_not_plain_text_shows_another_order_too(tag):
    gold = [{"total": n, "tags": {"file": tag(n)}} for n in (1, 2)]
    answers = [{"file": str(tag(n)), "prediction": {"total": n}} for n in (2, 1)]
    with pytest.raises(InputError, match=r'another order.*--id-column "file"'):
        fieldscore.score(answers, gold, {"total": "number"})


def test_two_cases_or_a_sample_show_another_order_too():
    many = [{"invoice": f"A{n}", "total": n + 0.5} for n in range(40)]
    for gold, options in ((GOLD[:2], {}), (many, {"limit": 5})):
        with pytest.raises(InputError, match="another order"):
            fieldscore.score(gold[::-1], gold, SCHEMA, **options)
        assert quiet_score(gold, gold, SCHEMA, **options)["exact"] == 1


def test_fields_that_are_spelt_otherwise_show_another_order_too():
    answers = [{name.upper(): value for name, value in row.items()} for row in GOLD[1::-1]]
    with pytest.raises(InputError, match='--id-column "INVOICE"'):
        fieldscore.score(answers, GOLD[:2], SCHEMA)
    assert quiet_score(answers, GOLD[:2], SCHEMA, id_column="INVOICE")["exact"] == 1


def test_a_key_that_is_spelt_otherwise_shows_another_order_too(save):
    run = (
        [{"file_name": f"{n}.pdf", "prediction": {"n": n}} for n in (2, 1)],
        save("g.csv", "File Name,n\n1.pdf,1\n2.pdf,2"),
    )
    with pytest.raises(InputError, match='--id-column "file_name"'):
        fieldscore.score(*run, {"n": "number"})
    assert quiet_score(*run, {"n": "number"}, id_column="file_name")["exact"] == 1


def test_values_that_trade_places_while_the_rest_stay_are_mistakes():
    answers = [row | {"invoice": GOLD[at]["invoice"]} for row, at in zip(GOLD, (1, 0, 2, 3), strict=True)]
    assert quiet_score(answers, GOLD, SCHEMA)["exact"] == 0.75


def test_a_batch_whose_numbered_ids_are_out_of_order_is_not_joined_by_position():
    gold = [{"total": n + 0.5} for n in range(11)]
    batch = [{"custom_id": f"request-{n}", "prediction": row} for n, row in enumerate(gold)]
    with pytest.raises(InputError, match="ids number them in another order"):
        fieldscore.score(sorted(batch, key=lambda line: line["custom_id"]), gold, SCHEMA)
    with pytest.warns(InputWarning, match="joined by position"):
        assert fieldscore.score(batch, gold, SCHEMA)["exact"] == 1


def test_two_sheets_in_different_orders_are_noticed_without_a_schema(save):
    gold = save("gold.csv", "Invoice ID,Total\nA1,1\nA2,2\nA3,3\n")
    answers = save("answers.csv", "Invoice ID,Total\nA2,2\nA1,1\nA3,3\n")
    with pytest.warns(InputWarning, match="inferred"):
        with pytest.raises(InputError, match='--id-column "Invoice ID"'):
            fieldscore.score(answers, gold)
        assert fieldscore.score(answers, gold, id_column="Invoice ID")["exact"] == 1


@pytest.mark.parametrize(
    "invoices",
    [["A1", "A1", "A2", "A3"], ["A1", "B0", "A2", "A3"], ["A1", None, "A2", 10**5000]],
    ids=["repeated", "unknown", "odd"],
)
def test_wrong_answers_are_not_taken_for_another_order(invoices):
    answers = [row | {"invoice": invoice} for row, invoice in zip(GOLD, invoices, strict=True)]
    assert quiet_score(answers, GOLD, SCHEMA)["exact"] < 1


@pytest.mark.parametrize("schema", [None, SCHEMA])
def test_swapped_cases_and_predictions_are_refused(schema):
    cases = [{"id": "a", "fields": SCHEMA, "gold": GOLD[0]}]
    predictions = [{"id": "a", "prediction": GOLD[0]}]
    with warnings.catch_warnings(action="ignore"), pytest.raises(InputError, match="are swapped"):
        fieldscore.score(cases, predictions, schema)
    both = [cases[0] | predictions[0]]
    assert quiet_score(both, both, schema)["exact"] == 1


@pytest.mark.parametrize("prediction", [{"predictions": GOLD[0]}, {"prediction": {"result_of": GOLD[0]}}])
def test_fields_one_level_too_deep_fail_the_case(prediction):
    gold = [{"invoice": "A0", "total": None}]
    with pytest.warns(InputWarning, match='1 case as failed.*they are under "(predictions|result_of)"'):
        result = fieldscore.score([prediction], gold, SCHEMA)
    assert (result["failed"], result["exact"]) == (1, 0)
    with pytest.warns(InputWarning, match="that the schema lacks"):
        assert fieldscore.score([prediction], gold, SCHEMA, "published")["exact"] == 0.5


@pytest.mark.parametrize(
    "reply",
    [
        {"role": "assistant", "content": REPLY},
        [{"role": "assistant", "content": REPLY}],
        [{"role": "user", "content": '{"total": 9}'}, {"role": "assistant", "content": [{"text": REPLY}]}],
        [{"role": "assistant", "tool_calls": [{"function": {"arguments": GOLD[0]}}]}],
        REPLY.encode(),
    ],
)
def test_a_reply_may_be_chat_messages_or_bytes(reply):
    assert quiet_score([{"prediction": reply}], GOLD[:1], SCHEMA)["exact"] == 1
    assert quiet_score([reply], GOLD[:1], SCHEMA)["exact"] == 1


def test_only_the_assistants_message_is_a_reply():
    assert quiet_score([{"prediction": [{"role": "user", "content": REPLY}]}], GOLD[:1], SCHEMA)["failed"] == 1


def test_a_field_called_role_stays_a_field():
    gold, schema = [{"role": "assistant"}], {"role": "text"}
    assert quiet_score([{"prediction": gold[0]}], gold, schema)["exact"] == 1
    conversation = [{"role": "assistant", "content": '{"role": "clerk"}'}]
    assert quiet_score([{"prediction": conversation}], gold, schema).mistakes()[0]["answer"] == "clerk"


@pytest.mark.parametrize(("name", "given", "meant"), [("miss", "min", "max"), ("exact", "max", "min")])
def test_a_gate_that_only_limits_the_good_side_is_queried(name, given, meant):
    result = quiet_score(GOLD, GOLD, SCHEMA)
    with pytest.warns(InputWarning, match=f"Did you mean {meant}"):
        fieldscore.check(result, {name: {given: 0.5}})
    with warnings.catch_warnings(action="error"):
        assert fieldscore.check(result, {name: {"min": 0, "max": 1}})
