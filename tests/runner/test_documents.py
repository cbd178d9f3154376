import base64
import io
import json
import random
from itertools import accumulate, pairwise

import pytest
from PIL import Image

import fieldscore
from fieldscore.runner.windows import page_windows, windows
from tests.documents.made_up import write_pdf, write_tiff
from tests.runner.helpers import invoices, records
from tests.runner.mock_server import MODEL, completion, error, prompt_of


@pytest.fixture
def files(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


def pictures(request):
    parts = [] if isinstance(prompt_of(request), str) else prompt_of(request)
    addresses = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
    return [Image.open(io.BytesIO(base64.b64decode(each.partition(",")[2]))) for each in addresses]


def test_bad_files_fail_their_cases_and_are_asked_once_mended(run, server, files, out):
    write_pdf(files / "invoices-0.pdf", ["Pay 70 euros."])
    write_pdf(files / "invoices-1.pdf", [""])
    run("--documents", files, cases=invoices(3))
    found = {record["id"]: record for record in records(out)}
    assert found["invoices-0"]["prediction"]["total"]["value"] == 70
    assert "--send images" in found["invoices-1"]["error"]
    assert "has no PDF" in found["invoices-2"]["error"]
    assert len(server.requests) == 1
    (files / "invoices-2.txt").write_text("Pay 2 euros.")
    run("--documents", files, cases=invoices(3))
    assert (len(server.requests), sum("error" in record for record in records(out))) == (2, 1)


def test_resuming_notices_a_changed_file_or_way_of_sending(server, files, out):
    def run(**options):
        return fieldscore.run(invoices(1), base_url=server.url, model=MODEL, out=out, documents=files, **options)

    write_pdf(files / "invoices-0.pdf", ["Pay 1 euros."])
    assert [run().resumed, run().resumed] == [0, 1]
    with pytest.raises(fieldscore.InputError, match='send "text", not "images"'):
        run(send="images")
    write_pdf(files / "invoices-0.pdf", ["Pay 2 euros."])
    with pytest.raises(fieldscore.InputError, match="another document"):
        run()


def test_a_run_from_before_the_setting_resumes(run, server, out):
    run()
    (record,) = records(out)
    del record["run"]["send"]
    out.write_text(json.dumps(record) + "\n")
    assert (run("--json").json["resumed"], len(server.requests)) == (1, 1)


def test_a_run_with_nothing_to_show_is_refused(server, files, out):
    for options, message in (({"documents": files}, "no document here"), ({"send": "images"}, "Add --documents")):
        with pytest.raises(fieldscore.InputError, match=message):
            fieldscore.run(invoices(1), base_url=server.url, model=MODEL, out=out, **options)


@pytest.mark.parametrize(("most", "answered"), [(4, [[0, 4], [3, 6]]), (2, [[0, 2], [2, 4], [3, 5], [5, 6]])])
def test_images_go_in_windows_of_pages_that_split_when_too_long(run, server, files, out, most, answered):
    def answer(request):
        if len(pages := pictures(request)) > most:
            return error(400, "This model's maximum context length is 4096 tokens")
        return completion({"total": 5 if pages[-1].width == 15 else None, "due": None})

    server.answer = answer
    write_tiff(files / "invoices-0.tiff", 6)
    run("--documents", files, "--send", "images")
    (record,) = records(out)
    assert [reply["window"] for reply in record["replies"]] == answered
    assert record["prediction"]["total"]["value"] == 5


def test_text_windows_end_at_pages_and_leave_nothing_out():
    rng = random.Random(0)
    for _ in range(200):
        *starts, length = accumulate((rng.randint(1, 450) for _ in range(rng.randint(1, 30))), initial=0)
        found = windows("x" * length, 1000, page_starts=starts)
        assert (found[0][0], found[-1][1]) == (0, length)
        assert all(end - start <= 1000 for start, end in found)
        assert all(one[1] in starts and one[0] < two[0] <= one[1] - 125 for one, two in pairwise(found))


def test_page_windows_leave_nothing_out():
    for pages in range(1, 12):
        for size in range(1, 6):
            assert {page for each in page_windows((0, pages), size) for page in range(*each)} == set(range(pages))


@pytest.mark.parametrize(("send", "answered", "images"), [("text", 9, 0), ("images", 9, 9)])
def test_docubenchs_nine_documents_run_and_are_scored(cli, shared, server, out, send, answered, images):
    at = shared / "theirs/docubench"
    labels = {
        path.stem: json.loads((at / f"labels/{path.stem}.json").read_text()) for path in (at / "documents").iterdir()
    }

    def answer(request):
        asked = set(request["response_format"]["json_schema"]["schema"]["properties"])
        return completion(max(labels.values(), key=lambda label: len(asked & set(label))), tokens=None)

    server.answer = answer
    inputs = ("--schema", at / "schemas", "--documents", at / "documents")
    model = ("--base-url", server.url, "--model", MODEL, "--confidence", "none")
    summary = cli("run", at / "labels", *inputs, *model, "--send", send, "--out", out, "--json").json
    assert (summary["cases"], summary["failed"], len(server.requests)) == (50, 50 - answered, answered)
    assert sum(len(pictures(request)) for request in server.requests) == images
    assert any("Robert J. Sample | MRN:" in prompt_of(request) for request in server.requests)
    out.write_text("".join(json.dumps(record) + "\n" for record in records(out) if "error" not in record))
    scores = cli("score", at / "labels", out, *inputs, "--missing", "skip", "--ground", "--json").json
    assert (scores["cases"], scores["exact"]) == (answered, 1)
    assert 0 < scores["ungrounded"] < 0.5


def like_ollama(context):
    """It drops whole parts from the front until the rest fits, and always keeps the last."""

    def tokens(parts):
        return sum(len(part["text"]) // 4 + 1 if "text" in part else 768 for part in parts)

    def answer(request):
        parts = prompt_of(request)
        while len(parts) > 1 and tokens(parts) > context:
            parts = parts[1:]
        total = 0 if "Fields:" in parts[0].get("text", "") else 99
        return completion({"total": total, "due": None}, usage=(tokens(parts), 10), system_fingerprint="fp_ollama")

    return answer


@pytest.mark.parametrize(
    ("context", "windows"), [(4096, [[0, 4]]), (3100, [[0, 2], [2, 4]]), (1000, [[0, 1], [1, 2], [2, 3], [3, 4]])]
)
def test_no_answer_is_kept_for_which_ollama_dropped_the_fields_or_a_page(context, windows, run, server, files, out):
    write_pdf(files / "invoices-0.pdf", ["Pay 0 euros."] * 4)
    server.answer = like_ollama(context)
    run("--documents", files, "--send", "images")
    (record,) = records(out)
    assert ([reply["window"] for reply in record["replies"]], record["prediction"]["total"]["value"]) == (windows, 0)


def test_a_case_fails_if_ollama_cannot_hold_the_fields_and_one_page(run, server, files, out):
    write_pdf(files / "invoices-0.pdf", ["Pay 0 euros."])
    server.answer = like_ollama(800)
    run("--documents", files, "--send", "images")
    assert "context is too small" in records(out)[0]["error"]
