import json

import pytest
from markdown_it import MarkdownIt

from fieldscore.leaderboard.page import board_page
from tests.views.browsing import MARKUP, assert_stayed_text, watched_page


def ranks(cli, folder):
    tables = cli("leaderboard", folder, "--json").json["tables"]
    return [[(system["model"], system["rank"]) for system in table["systems"]] for table in tables]


def test_systems_that_cannot_be_separated_share_a_rank(cli, submit, folder):
    submit("a", range(58))
    submit("b", range(3, 60))
    submit("c", range(30))
    submit("nulls", (), "--floor")
    assert ranks(cli, folder) == [[("a", 1), ("b", 1), ("c", 3), ("nulls", 4)]]
    printed = cli("leaderboard", folder).out
    assert "| 1–2 | a | 96.7% (" in printed and "| 4 | nulls *(floor)* | 0.0% (" in printed
    assert "| 2.00 |" in printed and "| c | 50.0% | 50.0% |" in printed


def test_ties_do_not_chain_and_the_wins_are_those_of_compare(cli, submit, folder, tmp_path):
    for name, right in {"a": 50, "b": 45, "c": 40}.items():
        submit(name, range(right))
    [table] = cli("leaderboard", folder, "--json").json["tables"]
    compared = cli("compare", *(tmp_path / f"{name}.jsonl" for name in ("cases", *"abc")), "--json").json["systems"]
    assert [(each["rank"], each["worst_rank"]) for each in table["systems"]] == [(1, 2), (1, 3), (2, 3)]
    assert [each["beats"] for each in table["systems"]] == [each["beats"] for each in compared] == [["c"], [], []]
    assert [each["interval"] for each in table["systems"]] == [
        each["intervals"]["macro_family_exact"] for each in compared
    ]


def test_only_equal_signatures_are_ranked_together(cli, submit, folder):
    submit("a", range(60))
    submit("b", range(5), "--coerce")
    assert sorted(ranks(cli, folder)) == [[("a", 1)], [("b", 1)]]


def test_equal_gold_under_other_ids_is_not_paired(cli, submit, folder):
    submit("a", range(60))
    submit("b", range(5), prefix="other")
    assert "cannot be paired" in cli("leaderboard", folder).err


def test_a_result_holds_no_text_of_the_cases_and_no_path(submit, tmp_path):
    text = submit("a", range(30)).read_text()
    assert "secret" not in text and str(tmp_path) not in text


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["measures", "macro_family_exact"], 0.9, "its sums give a headline of 0.5, but it states 0.9"),
        (["sums", "a", "right", 0], 0, "its sums give a headline"),
        (["sums", "a", "right", 0], 2, '"sums"'),
        (["sums", "a", "fields", 0], float("nan"), '"sums"'),
        (["sums", "a", "document", -1], 10**12, '"sums"'),
        (["sums", "a", "document"], [0] * 30, '"sums"'),
        (["sums", "a"], [], '"sums"'),
        (["measures", "f1"], "<b>", '"measures.f1"'),
        (["measures", "miss"], 7, '"measures.miss"'),
        (["measures", "cost_per_1000"], 10**400, '"measures.cost_per_1000"'),
        (["interval"], [0.8, 0.9], '"interval"'),
        (["facts", "link"], "javascript:alert(1)", "starts with https://"),
        (["facts", "date"], "2024-02-30", "YYYY-MM-DD"),
        (["facts", "model"], 3, "model is 3"),
        (["signature"], None, '"signature"'),
        (["as_scored"], {"miss": "<b>"}, '"as_scored.miss"'),
        (["version"], 3, "Upgrade"),
        (["format"], "other", "no result of submit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_damaged_result_is_refused_by_name(cli, submit, folder, keys, value, message):
    path = submit("a", range(30))
    holder = content = json.loads(path.read_text())
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    path.write_text(json.dumps(content))
    refused = cli("leaderboard", folder)
    assert refused.status == 2 and "a.json" in refused.err and message in refused.err


def test_outputs_replace_only_their_own_kind(cli, submit, folder, tmp_path):
    submit("a", range(20))
    submit("a", range(30))
    for flag, path in (("--markdown", tmp_path / "board.md"), ("--html", tmp_path / "board.html")):
        assert [cli("leaderboard", folder, flag, path).status for _ in range(2)] == [0, 0]
        path.write_text(edited := path.read_text(encoding="utf-8") + "Mine", encoding="utf-8")
        assert cli("leaderboard", folder, flag, path).status == 2 and path.read_text(encoding="utf-8") == edited


def test_text_stays_text(cli, submit, folder, browser):
    link = 'https://example.org/a)|"><img/class=injected>'
    submit("a", range(30), "--settings", f"a|b\n# {MARKUP}", "--by", MARKUP, "--link", link, model=MARKUP)
    rendered = MarkdownIt().enable("table").render(cli("leaderboard", folder).out)
    for html in (board_page(folder), rendered):
        with watched_page(browser) as page:
            page.set_content(html)
            assert_stayed_text(page)
            assert page.locator("a").all_inner_texts() == [MARKUP]
            assert page.locator("table").first.locator("tbody tr").count() == 1


@pytest.mark.parametrize("width", [360, 870, 1280])
def test_the_shipped_page_fits_the_screen(browser, width):
    with watched_page(browser, viewport={"width": width, "height": 800}) as page:
        page.set_content(board_page())
        assert page.get_by_role("link", name="ELECTRA").is_visible()
        boxes = "[document.documentElement, ...[...document.querySelectorAll('.fs-ranks')].map(t => t.parentNode)]"
        assert page.evaluate(f"{boxes}.every(box => box.scrollWidth <= box.clientWidth)")


def test_the_shipped_page_has_ranges_of_ranks_titles_in_words_and_no_empty_columns(browser):
    with watched_page(browser) as page:
        page.set_content(board_page())
        board = page.locator("section", has=page.get_by_role("heading", name="Names in social media posts: wnut17"))
        assert board.locator(".fs-rank").first.inner_text().startswith("1–")
        assert int(board.locator("tr", has_text="Always null").locator(".fs-rank").inner_text().split("–")[0]) > 1
        assert page.get_by_role("heading", name="The nine core families: all").is_visible()
        for table in page.locator("table").all():
            rows = [row.locator("th, td").all_inner_texts() for row in table.locator("tbody tr").all()]
            assert all(any(map(str.isalnum, "".join(column).replace("n/a", ""))) for column in zip(*rows, strict=True))
        assert board.locator("thead th").all_text_contents()[-1] == "Miss"
