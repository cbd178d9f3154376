"""Texts that are compared by their words: their figures must agree, and ignoring spaces leaves them their words."""

import pytest

from fieldscore import score

GOLD = "In 2019 the group's sales rose from 1,200 to 1,450 units, or by 20.8% over the year, as Note 7 shows"
BY_WORDS = [{"similarity": "token_f1", "threshold": 0.6}, {"similarity": "jaccard", "threshold": 0.5}]
ROWS = {"type": "list[record]", "fields": {"text": "text"}}


def scored(gold, answer, kind="text", options=None, rules="strict"):
    path = "f[].text" if kind is ROWS else "f"
    return score([{"f": answer}], [{"f": gold}], {"f": kind}, rules, matching=options and {path: options})


def verdicts_on(answer, gold=GOLD):
    """Under each rule that goes by words: alone, in a short and a long list, and in line items."""
    others = [f"w{'x' * at}" for at in range(15)]
    yield scored([gold], [answer], "list[text]", rules="benchmark")["exact"]
    yield scored([gold, *others], [*map(str.upper, others), answer], "list[text]", rules="benchmark")["exact"]
    for options in BY_WORDS:
        yield scored(gold, answer, options=options)["exact"]
        yield scored([gold, "a"], ["a", answer], "list[text]", options)["exact"]
        yield scored([{"text": gold}, {"text": "a"}], [{"text": "a"}, {"text": answer}], ROWS, options)["case_exact"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2019", "2018"),
        ("20.8", "20.3"),
        ("20.8", "208"),
        ("1,200 to 1,450", "1,450 to 1,200"),
        ("by 20.8% ", ""),
        ("20.8%", "a tenth"),
        ("the year", "the 3 years"),
        ("7 shows", "8"),
        ("In 20", ""),
        (".8% over the year, as Note 7 shows", ""),
    ],
)
def test_a_figure_that_is_changed_swapped_lost_or_added_is_wrong(old, new):
    assert set(verdicts_on(GOLD.replace(old, new))) == {0}


@pytest.mark.parametrize(
    ("old", "new"),
    [("In 2019 ", ""), (", as Note 7 shows", ""), ("shows", "shows on page 12"), ("1,200", "1200"), ("rose", "grew")],
)
def test_a_passage_may_have_other_ends_and_other_words(old, new):
    assert set(verdicts_on(GOLD.replace(old, new))) == {1}


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("第3条 租金为每月5000元按季度支付", "租金为每月5000元按季度支付", "租金为每月6000元按季度支付"),
        ("الإيجار الشهري هو ٥٠٠ دينار فقط", "الإيجار الشهري هو 500 دينار", "الإيجار الشهري هو ٦٠٠ دينار فقط"),
    ],
)
def test_figures_in_other_scripts(gold, right, wrong):
    assert [scored(gold, each, options=BY_WORDS[0])["exact"] for each in (right, wrong)] == [1, 0]


def test_a_wrong_figure_is_named_and_the_words_earn_partial_credit():
    [row] = scored("due in 30 days", "due in 60 days", options=BY_WORDS[0]).mistakes()
    assert (row["partial"], row["reason"]) == (0.75, "the words are alike enough, but a figure differs")


def test_published_rules_and_similarities_of_letters_keep_their_definitions():
    wrong = GOLD.replace("2019", "2018")
    assert scored([GOLD], [wrong], "list[text]", rules="published")["exact"] == 1
    assert scored("INV-1001", "INV-1002", options={"similarity": "anls"})["partial"] == 0.875
    assert scored("INV-1001", "INV-1002", options={"similarity": "levenshtein", "threshold": 0.8})["exact"] == 1


@pytest.mark.parametrize("more", [{}, {"ignore": ["case", "spaces", "punctuation"]}, {"strip": "^the "}])
def test_a_name_that_is_cut_short_keeps_its_credit_when_spaces_are_ignored(more):
    [row] = scored("Acme Holdings Ltd", "Acme Holdings", options={"ignore": ["spaces"]} | more).mistakes()
    assert (row["partial"], row["reason"]) == (0.8, "words in common: 2, of 3 in the gold and 2 in the answer")


def test_aliases_and_similarities_count_words_when_spaces_are_ignored():
    aliases = {"ignore": ["spaces"], "aliases": {"Acme Holdings Ltd": ["A H L"]}}
    assert scored("A H L", "Acme Holdings", options=aliases)["partial"] == 0.8
    for options in BY_WORDS:
        for answer in ("Acme Holdings", "AcmeHoldingsLtd"):
            assert scored("Acme Holdings Ltd", answer, options={"ignore": ["spaces"]} | options)["exact"] == 1


@pytest.mark.parametrize("shared_words", [True, False])
def test_items_of_a_long_list_match_only_with_their_own_figures(shared_words):
    def text(at, figure):
        own = "" if shared_words else " ".join(f"{chr(97 + at % 26)}{chr(97 + at // 26)}{end}" for end in "qrstuv")
        return f"paid invoice {figure} in full {own}"

    gold = [text(at, at) for at in range(300)]
    answer = [text(at, at + 1000 if at % 3 else at) + " today" for at in range(300)]
    result = score([{"a": answer}], [{"fields": {"a": "list[text]"}, "gold": {"a": gold}}])
    assert result["partial"] == pytest.approx(1 / 3)
