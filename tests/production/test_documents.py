"""A folder of documents does for calibrating, routing and auditing what states do."""

import json
import random

import openpyxl

from fieldscore.production.review.sheet import RIGHT


def test_files_give_the_same_policy_routing_and_gold_as_states(cli, jsonl, tmp_path):
    rng, cases, answers = random.Random(0), [], []
    (tmp_path / "files").mkdir()
    for n in range(300):
        cases.append({"id": f"d{n}", "fields": {"total": "number"}, "gold": {"total": n}})
        answers.append({"id": f"d{n}", "prediction": {"total": n if rng.random() < 0.8 else 9000 + n}})
        (tmp_path / f"files/d{n}.html").write_text(f"<p>Pay {n} euros</p>")
    run = jsonl("run.jsonl", answers)

    def outputs(name, cases, *more):
        given = jsonl(f"{name}.jsonl", cases)
        policy, routed, sheet, gold = (tmp_path / f"{name}{end}" for end in (".json", "r.jsonl", ".xlsx", "g.jsonl"))
        cli("calibrate", given, run, "--max-error", "5%", "--out", policy, *more)
        cli("route", given, run, "--policy", policy, "--out", routed, "--review", sheet, *more)
        book = openpyxl.load_workbook(sheet)
        rows = list(book.active.values)
        book.active.cell(2, [str(title).lower() for title in rows[0]].index("verdict") + 1, RIGHT)
        book.save(sheet)
        cli("audit", given, routed, sheet, "--policy", policy, "--gold", gold, *more)
        assert "No score can be estimated" in cli("score", gold, run).err
        return routed.read_text(), rows, gold.read_text()

    from_files = outputs("a", cases, "--documents", tmp_path / "files")
    assert from_files == outputs("b", [case | {"state": f"Pay {n} euros"} for n, case in enumerate(cases)])
    assert '"accept": true' in from_files[0]
    assert json.loads(from_files[2].splitlines()[0])["state"] == "Pay 0 euros"
