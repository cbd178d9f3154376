"""The report in the hands of someone who did not make the run."""

import shutil
import subprocess
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from playwright.sync_api import expect

import fieldscore
from fieldscore.report.html.page import asset


def test_the_page_carries_the_warnings_and_options_but_no_folder(cli, page, jsonl, tmp_path):
    gold, report = jsonl("gold.jsonl", [{"id": "a", "n": 1}, {"id": "b", "n": 2}]), tmp_path / "report.html"
    old = jsonl("old.jsonl", [{"id": "a", "n": 1}])
    run = cli("score", gold, gold, "--baseline", old, "--missing", "fail", "--report", report)
    assert run.status == 0 and "scored against itself" in run.err
    page.goto(report.as_uri())
    expect(page.locator(".fs-warning")).to_contain_text(
        ["Failed cases hold 50% of the fields of old.", "schema gold.jsonl --out", "gold: gold.jsonl: this is both"]
    )
    expect(page.locator(".fs-options code")).to_have_text(["--missing fail"])
    assert str(tmp_path) not in report.read_text()


def test_a_file_that_holds_answers_beside_its_gold_is_no_cause_for_a_warning(jsonl):
    both = jsonl("both.jsonl", [{"id": "a", "fields": {"n": "number"}, "gold": {"n": 1}, "prediction": {"n": 2}}])
    assert fieldscore.score(both, both).warnings == ()


def test_files_of_one_name_are_told_apart_by_their_folders(cli, examples, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(examples / f"system_{name}.jsonl", tmp_path / name / "out.jsonl")
    report = tmp_path / "report.html"
    cli("compare", examples / "cases.jsonl", tmp_path / "a/out.jsonl", tmp_path / "b/out.jsonl", "--report", report)
    assert "<h1>b/out against a/out</h1>" in report.read_text() and str(tmp_path) not in report.read_text()


def test_each_thread_s_result_has_its_own_warnings_which_are_still_given():
    both = threading.Barrier(2, timeout=30)

    def score(key):
        def answers():
            both.wait()
            yield {"n": 1, key: 1}

        return fieldscore.score(answers(), [{"n": 1}], {"n": "number"})

    with warnings.catch_warnings(record=True, action="always") as given, ThreadPoolExecutor(2) as pool:
        left, right = pool.map(score, ("left", "right"))
    assert [len(each.warnings) for each in (left, right)] == [1, 1] and "left" in left.warnings[0]
    assert {str(each.message) for each in given} == {*left.warnings, *right.warnings}
    assert left.where(field="n").warnings == left.warnings


@pytest.mark.parametrize("command", ["score", "compare"])
def test_no_passages_leaves_the_documents_out(cli, jsonl, tmp_path, command):
    case = {"id": "a", "state": "Confidential: Ann pays Bo.", "fields": {"who": "text"}, "gold": {"who": "Ann"}}
    cases, answers = jsonl("cases.jsonl", [case]), jsonl("new.jsonl", [{"id": "a", "who": "Bo"}])
    report = tmp_path / "report.html"
    for flags in ([], ["--no-passages"]):
        assert cli(command, cases, *[answers] * (1 + (command == "compare")), "--report", report, *flags).status == 0
        assert ("Confidential" in report.read_text()) == (not flags)


def test_grounding_and_the_threshold_by_document_stand_at_the_top(page, tmp_path):
    answers = [{"n": {"value": 2 if at < 100 else 1, "confidence": (at + 1) / 400}} for at in range(400)]
    result = fieldscore.score(
        answers, [{"state": f"Take 1{'!' * at}", "gold": {"n": 1}} for at in range(400)], {"n": "number"}, ground=True
    )
    fieldscore.write_report(result, tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    found = result.threshold(0.05, unit="document")
    expect(page.locator(".fs-further .fs-figure")).to_have_text(["25.0%", f"{found.coverage:.1%}"])
    expect(page.locator(".fs-by-document")).to_have_text(found.message)


def test_exact_by_case_stands_at_the_top_when_one_case_holds_most_fields(page, tmp_path):
    cases = [{"fields": {f"f{at}": "number" for at in range(size)}, "gold": {"f0": 1}} for size in (50, 1, 1, 1, 1)]
    fieldscore.write_report(fieldscore.score([{}] * 5, cases), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".fs-further .fs-figure")).to_have_text(["19.6%"])


def test_the_colours_do_not_rest_on_light_dark_and_the_space_has_the_page_s(page, examples, tmp_path):
    fieldscore.write_report(
        fieldscore.score(examples / "system_b.jsonl", examples / "cases.jsonl"), tmp_path / "r.html"
    )
    assert "light-dark(" not in (tmp_path / "r.html").read_text()
    page.set_content(f"<style>{asset('views.css')}</style>")
    in_space, in_page = page.evaluate(
        """() => {
          const rules = [...document.styleSheets[0].cssRules];
          const dark = rules.find((rule) => rule.conditionText?.includes("dark")).cssRules[0];
          return [rules.find((rule) => rule.selectorText === ".dark .fs"), dark].map((rule) => rule.style.cssText);
        }"""
    )
    assert in_space == in_page != ""


def test_firefox_draws_it_in_its_colours(examples, tmp_path, skip_without):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if firefox is None:
        skip_without("needs Firefox on the PATH (apt-get install firefox-esr)")
    report, picture, profile = tmp_path / "report.html", tmp_path / "report.png", tmp_path / "profile"
    fieldscore.write_report(fieldscore.score(examples / "system_b.jsonl", examples / "cases.jsonl"), report)
    profile.mkdir()
    # Firefox is to look up no host of its own.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n')
    flags = ["--headless", "--no-remote", "--offline", "--profile", profile, "--window-size=1200,2400"]
    subprocess.run([firefox, *flags, "--screenshot", picture, report.as_uri()], check=True, timeout=120)
    colours = {bytes(colour).hex() for _, colour in Image.open(picture).convert("RGB").getcolors(2**24)}
    assert {"f6f7fa", "4f46e5", "d22c4b", "2b7fdb", "e08a00"} <= colours  # Ground, headline and three outcomes.
