"""Each converter's rules, on made-up records whose right conversion is worked out by hand."""

import pytest

from fieldscore import InputError, InputWarning, families
from fieldscore.core.fields.aliases import opaque_name
from fieldscore.families._family import as_written, gold
from fieldscore.families.sroie import _date
from tests.families.made_up import write_terms

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


def converted(name, folder, split="test"):
    conversion = families.convert(families.family(name), split, folder)
    return conversion.cases, conversion.dropped


def values(case):
    return {name: entry["value"] for name, entry in case["gold"].items()}


def test_cuad_drops_a_passage_that_the_contract_lacks_and_never_makes_it_null(upstream):
    (case,), dropped = converted("cuad", upstream)
    assert case["id"] == "cuad/A_B"
    assert values(case) == {"Parties": ["Birch LLC", "Buyer"], "Insurance": None}
    assert case["fields"]["Insurance"]["description"].endswith("What about Insurance?")
    assert list(dropped.values()) == [1]


def test_cuad_trains_on_the_contracts_that_are_not_in_test(upstream):
    assert [case["id"] for case in converted("cuad", upstream, "train")[0]] == ["cuad/Other"]


def test_cuad_terms_are_typed_and_a_date_that_is_not_written_is_dropped(upstream):
    (case,), dropped = converted("cuad_terms", upstream)
    assert values(case) == {
        "title": "SUPPLY  AGREEMENT",
        "parties": ["Alder Tools, Inc.", "Birch LLC"],
        "agreement_date": "2019-05-03",
        "expiration_date": "2021-05-03",
        "renewal_term": 12,
        "renewal_notice": None,
        "governing_law": "Ohio",
    }
    assert case["gold"]["expiration_date"]["alternatives"] == ["2021-05-02"]
    assert case["fields"]["renewal_term"]["options"]["unit"] == "months"
    assert list(dropped.values()) == [1]


@pytest.mark.parametrize(
    ("column", "answer", "name", "expected"),
    [
        ("Parties", 'Alder Tools, Inc. ("A"); Birch LLC ("B") for part [1; 2]', "parties", 2),
        ("Parties", 'Alder Tools, Inc.; Birch LLC and its Affiliates; Alder and Birch ("Parties")', "parties", 2),
        ("Parties", 'Birch LLC; the seller ("Seller")', "parties", None),
        ("Parties", "Birch LLC; Cedar Ltd", "parties", None),
        ("Expiration Date", "perpetual", "expiration_date", None),
        ("Agreement Date", "[]/[]/2019", "expiration_date", None),
        ("Governing Law", "Ohio; Texas", "governing_law", None),
    ],
)
def test_cuad_terms_keep_only_what_a_reader_could_answer(upstream, column, answer, name, expected):
    write_terms(upstream, **{column: answer})
    (case,), _ = converted("cuad_terms", upstream)
    if expected is None:
        assert name not in case["fields"]
    else:
        assert values(case)[name] == ["Alder Tools, Inc.", "Birch LLC"]


def test_citations_lose_lead_ins_and_repeats(upstream):
    (case,), dropped = converted("citations", upstream)
    present = {name: value for name, value in values(case).items() if value}
    assert present == {
        "author": "Quill, R.",
        "title": "On tides",
        "container_title": "Sea papers",
        "pages": "3–9",
        "year": 2001,
    }
    assert {"3-9", "pp. 3–9."} < set(case["gold"]["pages"]["alternatives"])
    assert dropped == {"repeated references": 1}


def test_citations_train_without_the_strings_of_test(upstream):
    (case,), dropped = converted("citations", upstream, "train")
    assert (values(case)["volume"], values(case)["year"]) == ("4(2)", None)
    assert dropped == {"references that are also in test": 1}


def test_sgd_says_what_day_it_is_and_when_an_offer_counts(upstream):
    (case,), dropped = converted("sgd", upstream)
    assert case["state"].startswith("Today is Friday, 1 March 2019.")
    assert values(case) == {
        "city": "LA",
        "date": "2019-03-02",
        "place": "Elm Inn",
        "stay_length": 2,
        "star_rating": None,
    }
    assert case["gold"]["city"]["alternatives"] == ["Los Angeles"]
    assert "even if the assistant did" in case["fields"]["star_rating"]["description"]
    assert "was offered" in case["fields"]["place"]["description"]
    assert (case["tags"]["service"], list(dropped.values())) == ("Inns", [1, 1])


def test_squad_ignores_plausible_answers_and_bare_punctuation(upstream):
    (case,), _ = converted("squad2", upstream)
    assert case["gold"] == {
        opaque_name("q1"): {"value": "Oona", "alternatives": ["Oona R"], "source": "span"},
        opaque_name("q2"): {"value": None},
    }


def test_sroie_accepts_the_owner_and_drops_a_date_that_is_not_printed(upstream):
    (case,), _ = converted("sroie", upstream)
    assert values(case) == {"company": "FERN SHOP", "date": "2018-02-05", "total": 7.3}
    assert case["gold"]["company"]["alternatives"] == ["FERN TRADING SDN BHD"]
    assert case["fields"]["total"]["options"] == {"decimals": 2}
    assert list(converted("sroie", upstream, "train")[0][0]["fields"]) == ["company", "total"]


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("4/22/2018", "2018-04-22"),
        ("2018-03-04", "2018-03-04"),
        ("04 APR 18", "2018-04-04"),
        ("OCT 3, 2016", "2016-10-03"),
        ("18/03/25", None),
        ("20180304", None),
    ],
)
def test_a_receipts_date(printed, expected):
    assert _date(printed) == expected


@pytest.mark.parametrize("split", ["test", "validation"])
def test_tatqa_asks_for_figures_as_printed_and_phrases_as_written(upstream, split):
    (case,), dropped = converted("tatqa", upstream, split)
    assert values(case) == {"loss": -12.5, "tax": 5.6, "years": [2019, 2018], "why": "lower sales"}
    assert case["fields"]["years"]["options"] == {"rel_tol": 0, "abs_tol": 0}
    assert case["fields"]["tax"]["options"] == {"decimals": 2}
    assert list(dropped.values()) == [1]


def test_timex_gives_the_reference_time_and_every_reading(upstream):
    (case,), dropped = converted("timex", upstream)
    assert "Monday 2020-01-06 08:00:00" in case["state"]
    assert values(case) == {"date": None, "time": None, "datetime": "2020-01-07T07:00:00", "duration": 3600}
    assert case["gold"]["datetime"]["alternatives"] == ["2020-01-07T19:00:00"]
    assert list(dropped.values()) == [1]


def test_wnut_keeps_every_mention(upstream):
    first, second = converted("wnut17", upstream)[0]
    assert values(first)["person"] == ["Jun Rask", "Jun"]
    assert set(values(second).values()) == {None}
    (other,), _ = converted("wnut17", upstream, "validation")
    assert (other["id"], values(other)["location"]) == ("wnut17/validation-0", ["Elmgate"])


@pytest.mark.parametrize(
    ("value", "state", "source"),
    [(12.5, "RM12.50", "span"), (12.5, "112.5", "derived"), (5, "5.25", "derived"), (200, "1,200", "derived")],
)
def test_a_number_is_a_span_only_where_it_stands_whole(value, state, source):
    assert gold(value, state)["source"] == source


def test_a_label_takes_the_texts_spelling():
    assert as_written("Radial Spark, LLC", "by RadialSpark LLC and") == "RadialSpark LLC"
    assert as_written("Other", "by RadialSpark") == "Other"


def test_all_holds_the_real_families_that_have_the_split(upstream):
    found = {
        split: {case["family"] for case in families.load_cases("all", split=split, data_dir=upstream)}
        for split in families.splits("all")
    }
    assert found == {
        "test": set(families.FAMILY_NAMES) - {"contractnli", "longlist", "xsid", "synthetic"},
        "train": {"citations", "cuad", "sroie"},
        "validation": {"tatqa", "wnut17"},
    }


def test_a_file_unlike_its_pin_is_used_with_a_warning(upstream):
    with pytest.warns(InputWarning, match=r"dev-v2\.0\.json differs from the pinned"):
        assert len(families.load_cases("squad2", data_dir=upstream)) == 1


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"\xff\xfe\x00", b"[1]", b"{}"])
@pytest.mark.parametrize("name", [name for name in families.FAMILY_NAMES if name != "synthetic"])
def test_a_wrong_file_is_named(upstream, name, content):
    pin = families.family(name).splits["test"][-1 if name == "cuad_terms" else 0]
    (upstream / pin.place).write_bytes(content)
    with pytest.raises(InputError, match=pin.path.rpartition("/")[2]):
        families.load_cases(name, data_dir=upstream)
