import json
import re
import shlex
import signal
import subprocess
import sys

from playwright.sync_api import expect

from tests.production.test_routing_and_audit import LINES, Batch, lines, sure


def test_what_is_reviewed_in_a_browser_is_audited(page, tmp_path, jsonl, cli):
    answers = {"name": sure("Acme"), "total": 21.5, "lines": [{"sku": sure("a"), "qty": sure(None)}], "extra": None}
    batch = Batch(tmp_path, [answers], {"name": "text", "total": "number", "lines": LINES, "extra": LINES})
    batch.policy.save(policy := tmp_path / "policy.json")
    words = [jsonl("documents.jsonl", batch.documents), batch.out, "--policy", policy, "--labels", tmp_path / "my file"]
    command = [sys.executable, "-m", "fieldscore.cli", "review", *words, "--no-browser", "--who", "Kim"]
    keys = {"name": ["1"], "total": ["t", *"12.50", "Enter"], "lines[0].sku": ["s"], "lines[0].qty": ["n"]}
    keys |= {"lines (count)": ["2", "Enter"], "extra": ["t", "z", "Tab", "3", "Enter"]}
    replies = []
    page.on("response", lambda reply: reply.request.method == "POST" and replies.append(reply))
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            page.goto(next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line))))
            for done in range(len(keys)):
                expect(page.locator("#progress")).to_contain_text(f"{done} of 6 done")
                expect(page.locator("#question")).to_have_attribute("aria-busy", "false")
                for key in keys.pop(page.locator("#question h1").get_attribute("title")):
                    page.keyboard.press(key)
            expect(page.locator("#question h1")).to_have_text("All done")
            expect(page.locator("#standing")).to_contain_text("an estimated")
            shown = [reply.text() for reply in replies if not reply.url.endswith("standing")]
        finally:
            server.send_signal(signal.SIGINT)
        printed = server.communicate()[0]
    assert any("Acme" in each for each in shown)
    assert not any(re.search("accept|confidence|sample", each) for each in shown)
    run = cli(*shlex.split(printed.partition("Next: typed-extraction")[2]), "--out", batch.corrected, "--json")
    found = json.loads(run.out)
    assert [found[name] for name in ("checked", "wrong", "reviewed", "corrected", "left_out")] == [2, 0, 2, 2, 1]
    corrected = lines(batch.corrected)[0]["prediction"]
    assert (corrected["total"]["value"], corrected["extra"]["value"]) == (12.5, [{"sku": "z", "qty": 3}])
