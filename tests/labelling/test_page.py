"""The page in a browser, served by the command in a process of its own."""

import copy
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from tests.views.browsing import MARKUP, ROOT, assert_stayed_text, watched_page
from tests.views.conftest import browser, page  # noqa: F401

# A process that was started in the background inherits an ignored Ctrl+C.
COMMAND = (
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from fieldscore.cli.main import main; main()"
)
# ruff: noqa: F811


@pytest.fixture
def start(file):
    """Run `label`. Returns its process and its address."""
    with ExitStack() as running:

        def run(*arguments):
            words = ["label", *map(str, arguments), "--labels", file, "--no-browser", "--seed", "1", "--who", "Ann"]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = running.enter_context(
                subprocess.Popen([sys.executable, "-c", COMMAND, *words], cwd=ROOT, **pipes)
            )
            running.callback(process.kill)
            for line in process.stderr:
                if line.startswith("Open "):
                    return process, line.split()[1]
                print(line)
            pytest.fail("The server did not start.")

        yield run


@pytest.fixture
def made_up(start, jsonl, save):
    def run(texts, schema, *runs, flags=()):
        cases = jsonl("texts.jsonl", [{"id": id, "state": text} for id, text in texts.items()])
        files = [
            jsonl(f"run{at}.jsonl", [{"id": id, "prediction": each} for id, each in own.items()])
            for at, own in enumerate(runs)
        ]
        return start(cases, *files, "--schema", save("schema.json", json.dumps(schema)), *flags)[1]

    return run


def saved(file):
    with closing(sqlite3.connect(file)) as db:
        rows = db.execute("SELECT id, address, action, value, who FROM answers ORDER BY number").fetchall()
    return [(id, address, action, json.loads(value), who) for id, address, action, value, who in rows]


def ready(page):
    page.locator("#question[aria-busy=false]").wait_for()


def press(page, *keys):
    for key in keys:
        ready(page)
        page.keyboard.press(key)
    ready(page)


def asked(page):
    ready(page)
    return page.locator("#title").text_content(), page.locator("h1").get_attribute("title")


def pick(page, text):
    press(page, page.locator(".candidate", has_text=text).get_attribute("data-key"))


def accept(page):
    press(page, page.locator(".candidate, [data-key=n]").first.get_attribute("data-key"))


def test_a_real_invoice_becomes_its_gold(shared, start, page, tmp_path, jsonl, save, file, cli):
    source = shared / "theirs/azure-invoices/samples/assets/invoices"
    (folder := tmp_path / "invoices").mkdir()
    shutil.copy(source / "invoice_1.pdf", folder)
    money = {"type": "record", "fields": {"currency_code": "text", "amount": "number"}}
    item = {"product_code": "text", "description": "text", "quantity": "number", "total": money}
    schema = {"invoice_id": "text", "purchase_order": "text", "due_date": "date"}
    schema["items"] = {"type": "list[record]", "fields": item}
    theirs = json.loads((source / "invoice_1.json").read_text())["0_expected"]
    gold = {name: theirs[name] for name in schema}
    gold["items"] = [{name: row[name] for name in item} for row in gold["items"]]
    # Both lose the last row and are wrong about two values. One loses another row, which the other misreads.
    one, other = (copy.deepcopy(gold) | {"due_date": "2024-05-16"} for _ in range(2))
    one |= {"invoice_id": "3847198", "purchase_order": None, "items": one["items"][:1]}
    other |= {"purchase_order": "1", "items": other["items"][:2]}
    other["items"][1]["quantity"] = 70
    runs = [jsonl(f"{at}.jsonl", [{"id": "invoice_1", "prediction": each}]) for at, each in enumerate([one, other])]
    process, address = start(folder, *runs, "--schema", save("schema.json", json.dumps(schema)), "--whole")

    page.goto(address)
    assert asked(page) == ("invoice_1", "invoice_id")
    expect(page.locator(".mark.value")).to_be_in_viewport()
    pick(page, "3847193")

    press(page, "/")
    page.keyboard.insert_text("15931")
    page.wait_for_function("() => document.querySelector('.mark.hit') && document.images[0].naturalWidth")
    box = page.evaluate("document.querySelector('.mark.hit').getBoundingClientRect().toJSON()")
    page.mouse.move(box["x"] + 1, box["y"] + 1)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + box["height"] - 1)
    page.mouse.up()
    expect(page.locator("textarea")).to_have_value("15931")
    press(page, "Enter")

    expect(page.locator(".line")).to_have_count(6)
    press(page, "1", "t", *"soon", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("soon")
    page.locator("textarea").fill("24 May 2024")
    press(page, "Enter", "a", "z")
    expect(page.locator(".line")).to_have_count(5)
    expect(page.locator("#progress")).to_contain_text("3 of")
    press(page, "a", "e")
    page.get_by_label("quantity").fill("10")
    press(page, "Enter")

    expect(page.locator(".known li").last).to_contain_text("MED. · 10 ·")
    press(page, "t")
    last = gold["items"][2]
    for value in (last["product_code"], last["description"], last["quantity"], "GBP"):
        page.keyboard.type(str(value))
        press(page, "Tab")
    press(page, *"185.52", "Enter")
    expect(page.locator("h1")).to_have_text("All done")

    process.send_signal(signal.SIGINT)
    assert "Next: typed-extraction compare" in process.communicate()[0] and process.returncode == 0
    assert json.loads(cli("cases", file).out)["gold"] == gold


def test_two_reviewers_label_a_pdf_and_a_scan_through_a_reload_and_a_kill(shared, start, browser, page, tmp_path, file):
    source = shared / "theirs/docubench"
    for name in ("BnftpXVQ.pdf", "vBIz5dut.jpeg"):
        record = f"{name.partition('.')[0]}.json"
        for folder, own in {"documents": name, "results/gpt": record, "results/claude": record}.items():
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(source / folder / own, tmp_path / folder)
    inputs = [tmp_path / each for each in ("documents", "results/gpt", "results/claude")]
    inputs += ["--schema", source / "schemas", "--at", "data", "--budget", 24]
    process, address = start(*inputs)
    page.goto(address)
    first = asked(page)
    page.reload()
    assert asked(page) == first

    with watched_page(browser, viewport={"width": 390, "height": 760}, has_touch=True, is_mobile=True) as phone:
        phone.goto(address)
        ready(phone)
        phone.get_by_label("Name", exact=True).select_text()
        press(phone, "B", "o", "Enter")
        for _ in range(5):
            assert asked(page) != asked(phone)
            accept(page)
            phone.locator(".candidate, [data-key=n]").first.tap()
        ready(phone)
        assert phone.evaluate("document.documentElement.scrollWidth") == 390

    process.kill()
    process.wait()
    before = asked(page)
    accept(page)
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert asked(page) == before and sorted(row[4] for row in saved(file)) == ["Ann"] * 5 + ["Bo"] * 5

    page.goto(start(*inputs)[1])
    expect(page.locator("#progress")).to_have_text("10 of 24 done")
    marked = set()
    for _ in range(14):
        id, address = asked(page)
        expect(page.locator("#caption")).not_to_contain_text("Reading")
        if "]." in address and page.locator(".mark.row").count():
            page.wait_for_function("() => document.querySelector('.mark.current').parentNode.firstChild.naturalWidth")
            expect(page.locator(".mark.current")).to_be_in_viewport()
            marked.add(id)
        accept(page)
    expect(page.locator("h1")).to_have_text("All done")
    expect(page.locator("#standing")).to_contain_text("claude")
    assert marked == {"BnftpXVQ", "vBIz5dut"}
    assert len(saved(file)) == len({row[:2] for row in saved(file)}) == 24


def test_every_key_does_what_it_says_and_text_stays_text(made_up, page, file):
    id, schema = f"a{MARKUP}", {name: {"type": "text", "description": MARKUP} for name in "abcd"}
    runs = [{id: dict.fromkeys("abcd", value)} for value in (MARKUP, "two")]
    page.goto(made_up({id: f"😀😀 two {MARKUP}"}, schema, *runs, flags=["--whole"]))
    expect(page.locator("mark.value", has_text="two")).to_have_text("two")
    assert_stayed_text(page)
    press(page, "m", "u", "s", "ArrowLeft", "ArrowLeft")
    expect(page.locator(".given")).to_have_text("Ann answered: the document does not tell")
    press(page, "n", "ArrowRight")
    assert asked(page) == (id, "d")
    page.reload()
    press(page, "z")
    assert asked(page) == (id, "b")
    assert_stayed_text(page)
    several, *rest = saved(file)
    assert {several[3]["value"], *several[3]["alternatives"]} == {MARKUP, "two"}
    assert [row[1:3] for row in rest] == [("b", "unclear"), ("c", "skipped"), ("b", "settled"), ("b", "undone")]


def test_an_offer_is_made_once(made_up, page):
    ids = [f"d{number}" for number in range(6)]
    runs = [{id: {"code": value} for id in ids} for value in ("A 1", "A1")]
    page.goto(made_up(dict.fromkeys(ids, "A 1"), {"code": "text"}, *runs))
    expect(page.locator(".example").first).to_contain_text("A 1")
    press(page, "y")
    expect(page.locator(".candidate")).to_have_count(1)
    page.reload()
    expect(page.locator(".candidate")).to_have_count(1)


def test_rows_are_counted_by_typing(made_up, page, file):
    schema = {"rows": {"type": "list[record]", "fields": {"name": "text"}}}
    page.goto(made_up({"a": "Bolt\nNut"}, schema, {"a": {"rows": [{"name": "Bolt"}]}}))
    for _ in range(2):
        press(page, *(["1", "2", "Enter"] if asked(page)[1] == "rows (count)" else ["1"]))
    assert {row[1]: row[3] for row in saved(file)} == {"rows (count)": 12, "rows[0].name": "Bolt"}


def test_the_readme_s_example_marks_a_value_on_its_invoice(start, page):
    (line,) = (
        each for each in (ROOT / "README.md").read_text().splitlines() if each.startswith("typed-extraction label")
    )
    words = line.split()[2:-2]
    page.goto(start(*(each if each.startswith("--") else ROOT / "examples/labelling" / each for each in words))[1])
    expect(page.locator("#progress")).to_contain_text("0 of ")
    expect(page.locator(".sheet img")).to_be_visible()


def test_the_mark_is_in_view_on_a_later_page_of_a_landscape_form(start, page, shared, tmp_path):
    bench, id = shared / "theirs/docubench", "NNaGgwE5"
    (tmp_path / "documents").mkdir()
    shutil.copy(bench / f"documents/{id}.pdf", tmp_path / "documents")
    runs = (bench / "results" / name for name in ("claude", "gpt"))
    flags = "--schema", bench / f"schemas/{id}.json", "--at", "data", "--budget", "14"
    page.goto(start(tmp_path / "documents", *runs, *flags)[1])
    for _ in range(14):
        expect(page.locator("#caption")).not_to_have_text("Reading the document…")
        if page.locator(".mark.current").count():
            expect(page.locator(".mark.current")).to_be_in_viewport()
        press(page, "s")


def test_suspect_gold_is_an_unnamed_candidate_and_is_corrected(start, page, jsonl, save, tmp_path):
    row = {"name": "bolt", "qty": 3}
    gold = jsonl("gold.jsonl", [{"id": "d", "state": "Total 1250\nbolt 3", "total": 125}])
    runs = [jsonl(f"{name}.jsonl", [{"id": "d", "total": 1250, "lines": [row]}]) for name in "ab"]
    schema = {"total": "number", "lines": {"type": "list[record]", "fields": {"name": "text", "qty": "number"}}}
    out = tmp_path / "new.jsonl"
    process, address = start(gold, *runs, "--gold", gold, "--out", out, "--schema", save("s.json", json.dumps(schema)))
    page.goto(address)
    assert asked(page) == ("d", "total")
    expect(page.locator(".candidate", has_text="not found in the text").locator(".absent:visible")).to_have_count(1)
    assert sorted(page.locator(".candidate .text").all_inner_texts()) == ["125", "1250"]
    assert "gold" not in page.locator("#question").inner_text().lower()
    pick(page, "1250")
    assert asked(page) == ("d", "lines[0]")
    pick(page, "bolt")
    expect(page.locator("#standing")).to_contain_text("2 corrections to the gold. The ranking stays")
    process.send_signal(signal.SIGINT)
    assert "Wrote the corrected gold" in process.communicate()[0]
    assert json.loads(out.read_text())["gold"] == {"total": 1250, "lines": [row]}
