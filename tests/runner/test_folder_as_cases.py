"""A folder of documents is enough as cases where no gold is needed."""

import json
import random
import shutil

import docx
import openpyxl
import pytest
from PIL import Image

import fieldscore
from fieldscore.production.review.sheet import RIGHT
from tests.documents.made_up import write_pdf
from tests.runner.helpers import records
from tests.runner.mock_server import MODEL, completion, prompt_of

FIELDS = {"total": "number", "due": "date"}


@pytest.fixture
def files(tmp_path, save):
    """Four documents of different kinds, each of which says to pay the number in its name."""
    (word := docx.Document()).add_paragraph("Pay 2 euros")
    (book := openpyxl.Workbook()).active.append(["Pay 3 euros"])
    for name, content in {"d1.html": "<p>Pay 1 euros", "d2.docx": word, "d3.xlsx": book}.items():
        save(f"files/{name}", content)
    write_pdf(tmp_path / "files/d4.pdf", ["Pay 4 euros"])
    return tmp_path / "files"


@pytest.fixture
def ask(server, out):
    return lambda cases, **given: fieldscore.run(
        cases, **{"base_url": server.url, "model": MODEL, "out": out, "schema": FIELDS} | given
    )


def totals(path):
    return {each["id"]: each.get("error") or each["prediction"]["total"]["value"] for each in records(path)}


def test_the_command_runs_and_resumes_with_its_own_files_in_the_folder(cli, save, server, files):
    schema, out = save("files/schema.json", json.dumps(FIELDS)), files / "answers.jsonl"
    save("files/~$d2.docx", "Word's lock")
    for _ in range(2):
        done = cli("run", files, "--schema", schema, "--base-url", server.url, "--model", MODEL, "--out", out)
        assert (done.status, "Score them" in done.out) == (0, False)
        assert "made no case" not in done.err
    assert (totals(out), len(server.requests)) == ({"d1": 1, "d2": 2, "d3": 3, "d4": 4}, 4)


def test_python_runs_a_folder_and_needs_a_schema(ask, files, out):
    with pytest.raises(fieldscore.InputError, match="does not say what to ask"):
        ask(files, schema=None)
    ask(str(files), limit=2)
    assert len(totals(out).items() & {(f"d{n}", n) for n in range(1, 5)}) == len(records(out)) == 2


def test_no_file_is_passed_over_in_silence(ask, save, files, out):
    for name in ("old.doc", "more.zip", "other.json", "d1.json"):
        save(f"files/{name}", "{}")
    with pytest.warns(fieldscore.InputWarning, match=r"made no case of \W?more.zip\W.*other.json"):
        assert ask(files).cases == 5
    assert "Save it as PDF" in totals(out)["old"]


def test_repeated_names_make_paths_the_ids(ask, save, files, out):
    save("files/2024/d1.txt", "Pay 5 euros")
    ask(files)
    assert totals(out) == {"2024/d1": 5, "d1": 1, "d2": 2, "d3": 3, "d4": 4}


def test_a_folder_of_json_cases_stays_one_beside_a_readme(ask, save, out):
    save("cases/README.md", "Pay 9 euros")
    ask(save("cases/a.json", json.dumps({"state": "Pay 1 euros", "gold": {"total": 1}})).parent)
    assert totals(out) == {"a": 1}


@pytest.mark.parametrize("has_gold", [False, True])
def test_a_pdf_is_read_and_not_the_picture_of_its_name(ask, shared, server, tmp_path, out, has_gold):
    (folder := tmp_path / "invoices").mkdir()
    for suffix in (".pdf", ".json")[: 1 + has_gold]:
        shutil.copy(shared / f"theirs/azure-invoices/samples/assets/invoices/invoice_1{suffix}", folder)
    Image.new("L", (9, 9)).save(folder / "invoice_1.png")
    server.answer = lambda request: completion({"total": 1, "due": None})
    if has_gold:
        ask([{"id": "invoice_1"}], documents=folder, ocr="off")
    else:
        with pytest.warns(fieldscore.InputWarning, match="invoice_1.png"):
            ask(folder, ocr="off")
    assert totals(out) == {"invoice_1": 1}
    assert "Sharp Consulting" in prompt_of(server.requests[0])


@pytest.mark.parametrize("by_command", [False, True])
def test_route_and_audit_read_the_folders_documents(cli, jsonl, files, tmp_path, by_command):
    rng, policy = random.Random(0), tmp_path / "policy.json"
    labelled = [{"id": n, "state": f"Pay {n} euros", "gold": {"total": n}} for n in range(300)]
    answers = [{"id": n, "prediction": {"total": n if rng.random() < 0.8 else 9000 + n}} for n in range(300)]
    fieldscore.calibrate(answers, labelled, {"total": "number"}, max_error=0.05).save(policy)
    run = jsonl("run.jsonl", [{"id": f"d{n}", "prediction": {"total": 9002 if n == 2 else n}} for n in range(1, 5)])
    routed, sheet, gold = files / "routed.jsonl", files / "review.xlsx", tmp_path / "gold.jsonl"
    if by_command:
        assert cli("route", files, run, "--policy", policy, "--out", routed, "--review", sheet).status == 0
    else:
        fieldscore.route(run, files, policy, out=routed, review=sheet)
    accepted = {each["id"]: each["prediction"]["total"]["accept"] for each in records(routed)}
    assert accepted == {"d1": True, "d2": False, "d3": True, "d4": True}
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.values
    assert "(Page 1:) Pay «4» euros" in [row[header.index("passage")] for row in rows]
    for at in range(len(rows)):
        book.active.cell(at + 2, header.index("verdict") + 1, RIGHT)
    book.save(sheet)
    if by_command:
        assert cli("audit", files, routed, sheet, "--policy", policy, "--gold", gold).status == 0
    else:
        fieldscore.audit(routed, files, policy, sheet, gold=gold)
    assert {each["id"]: each["state"] for each in records(gold)} == {
        "d1": "Pay 1 euros",
        "d2": "Pay 2 euros",
        "d3": "Sheet\nPay 3 euros",
        "d4": "Pay 4 euros",
    }
