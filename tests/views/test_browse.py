"""Browse, on real contracts and on a published dataset."""

import re

import pytest
from playwright.sync_api import expect

import fieldscore
from fieldscore.hub import REPO_ID
from tests.families.made_up import write_upstream
from tests.hub.mock_hub import Repo, serving
from tests.views.browsing import running_space, switch_tab, visit

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


def browse(page, address, family):
    visit(page, address)
    switch_tab(page, "Browse")
    choose(page, "Family", family)
    return page.locator("#case-shown h2")


def choose(page, label, option):
    page.get_by_role("tabpanel").filter(visible=True).get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_finding_stepping_and_typing_a_number(page, space, data_dir):
    cases = fieldscore.load_cases("cuad", data_dir=data_dir)
    title = browse(page, space, "cuad")
    expect(title).to_have_text(cases[0]["id"])

    page.get_by_label("Case", exact=True).fill("41")
    expect(title).to_have_text(cases[40]["id"])

    parties = page.locator(".fs-field", has=page.get_by_role("heading", name="Parties", exact=True)).get_by_role(
        "button"
    )
    for step in range(int(parties.get_attribute("data-passages"))):
        parties.click()
        expect(
            page.locator(f'mark[data-places~="{parties.get_attribute("data-entry")}:{step}"]').first
        ).to_be_in_viewport()
    assert step > 0

    others = "".join(case["state"] for case in cases[:7] + cases[8:]).casefold()
    first, second = [word for word in dict.fromkeys(re.findall("[a-z]{9,}", cases[7]["state"])) if word not in others][
        -2:
    ]
    page.get_by_label("Find").fill(f"{second}   {first.upper()}")
    page.get_by_label("Find").press("Enter")
    expect(title).to_have_text(cases[7]["id"])
    expect(page.locator("mark[data-hit]").first).to_be_in_viewport()
    page.get_by_role("button", name="Next", exact=True).click()
    expect(title).to_have_text(cases[8]["id"])


def test_the_catalogue_follows_a_change_of_split_on_the_hub(page, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("fieldscore.families.synthetic._CASES_OF_EACH_KIND", 2)
    upstream = write_upstream(tmp_path / "upstream")
    assert cli("export", tmp_path / "out", "--data-dir", upstream, "--static").status == 0
    folder = tmp_path / "out/dataset"
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with serving() as hub:
        hub.repos["dataset", REPO_ID] = Repo(files)
        settings = hub.client_environment(tmp_path / "home") | {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
        with running_space(tmp_path, SPACE_ID=REPO_ID, **settings) as address:
            title = browse(page, address, "sroie")
            expect(title).to_have_text(fieldscore.load_cases("sroie", data_dir=upstream)[0]["id"])
            choose(page, "Split", "train")
            expect(title).to_have_text(fieldscore.load_cases("sroie", split="train", data_dir=upstream)[0]["id"])
            assert title.text_content() != fieldscore.load_cases("sroie", data_dir=upstream)[0]["id"]
            shown = title.text_content()
            page.reload()
            expect(title).to_have_text(shown)
            expect(page.get_by_role("tabpanel").filter(visible=True).get_by_label("Split")).to_have_value("train")
            choose(page, "Family", "contractnli")  # A boolean has no place but the one that its source gives.
            expect(page.locator("#case-shown mark")).to_have_text(["Keep it secret."])


def test_the_place_is_kept_when_find_has_no_match_and_on_reload(page, space, data_dir):
    cases = fieldscore.load_cases("sroie", data_dir=data_dir)
    title = browse(page, space, "sroie")
    expect(title).to_have_text(cases[0]["id"])
    page.get_by_label("Case", exact=True).fill("41")
    expect(title).to_have_text(cases[40]["id"])
    page.get_by_label("Find").fill("zzqqzz")
    page.get_by_label("Find").press("Enter")
    expect(page.locator("#case-shown")).to_contain_text("No case has")
    expect(title).to_have_text(cases[40]["id"])

    page.reload()
    expect(title).to_have_text(cases[40]["id"])
    expect(page.get_by_label("Find")).to_have_value("zzqqzz")
    page.wait_for_timeout(1000)  # The menus' own listeners have run by then.
    page.get_by_role("button", name="Next", exact=True).click()
    expect(title).to_have_text(cases[41]["id"])


def test_line_items_are_rows_whose_cells_lead_to_the_document(page, space, data_dir):
    case = fieldscore.load_cases("longlist", data_dir=data_dir)[0]
    expect(browse(page, space, "longlist")).to_have_text(case["id"])
    ((_, gold),) = case["gold"].items()
    rows = gold["value"] if isinstance(gold, dict) else gold
    table = page.locator(".fs-line-items")
    expect(table.locator("tbody tr")).to_have_count(min(len(rows), 200))
    row = table.locator("tbody tr").nth(5)
    shown = dict(zip(table.locator("th").all_text_contents(), row.locator("td").all_text_contents(), strict=True))
    texts = {name: value for name, value in rows[5].items() if value and isinstance(value, str)}
    assert texts and texts.items() <= shown.items()
    (cell := row.get_by_role("button").first).click()
    expect(page.locator(f'mark[data-places~="{cell.get_attribute("data-place")}"]').first).to_be_in_viewport()
