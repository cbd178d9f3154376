"""A policy from the made-up invoices, and documents of which one is a scan."""

import json
from pathlib import Path

import fieldscore
from benchmarks.made_up_pages import picture

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/routing"
LABELLED = EXAMPLES / "labelled_answers.jsonl", EXAMPLES / "labelled.jsonl", EXAMPLES / "schema.json"


def records(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def files_and_routed(policy, folder):
    """Rows of `file` and `prediction`, and what `route` writes for them, by id."""
    (documents := folder / "documents").mkdir()
    answers, rows = records(EXAMPLES / "batch_answers.jsonl")[:6], []
    for at, (case, answer) in enumerate(zip(records(EXAMPLES / "batch.jsonl"), answers, strict=False)):
        file = documents / f"{case['id']}.{'txt' if at else 'png'}"
        if at:
            file.write_text(case["state"], encoding="utf-8")
        else:
            picture(answer["prediction"]["vendor"]["value"]).save(file)
        rows.append({"file": str(file), "prediction": json.dumps(answer["prediction"])})
    fieldscore.route(answers, documents, policy, out=folder / "routed.jsonl")
    routed = {each["id"]: each for each in records(folder / "routed.jsonl")}
    assert routed[answers[0]["id"]]["prediction"]["vendor"]["grounded"], "OCR did not read the scan"
    return rows, routed


def guide_s_function(policy):
    """`decided`, as the guide prints it."""
    guide = (EXAMPLES.parents[1] / "docs/service.md").read_text(encoding="utf-8")
    names = {"policy": policy, "json": json, "Path": Path, "__name__": "__main__"}
    exec(guide[guide.index("def decided(") : guide.index("dataset.map(")], names)
    return names["decided"]
