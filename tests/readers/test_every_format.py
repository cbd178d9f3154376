"""A file's format never changes a score."""

import csv
import json
import random
import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fieldscore
from tests.readers.samples import quiet_score, workbook

WORDS = [
    "Acme Ltd",
    "O'Neil, Inc.",
    'The "Ibis"',
    "Café Müller",
    "Ёлка",
    "株式会社 青空",
    "شركة النور",
    "a;b",
    "0042",
    "1,200",
]
WORDS += ["two\nlines", "Total", "TRUE", "03/04/2024", "None", "12", "{a}", "[1]"]
VALUES = {
    "text": WORDS,
    "number": [0, 1, 10, 20, 30, -48.25, 1200.5, 0.1, 1.125, 12345678901],
    "date": ["2024-03-05", "2024-04-03", "1999-12-31"],
    "time": ["09:30:00", "21:05:10"],
    "boolean": [True, False],
    "list[text]": [["PO-1"], ["PO-1", "PO-2"], ["é; ü", "北"]],
}
FIELDS = {"vendor": "text", "Due Date": "date", "größe": "number", "at": "time", "paid": "boolean", "po": "list[text]"}
ITEM = {"name": "text", "qty": "number", "amount": "number"}
SCHEMA = FIELDS | {"lines": {"type": "list[record]", "fields": ITEM}}


def drawn(fields, draw):
    return {name: draw.choice(VALUES[kind]) if draw.random() < 0.75 else None for name, kind in fields.items()}


def with_a_total(lines):
    return [*lines, {"name": "Total", "qty": None, "amount": sum(line["amount"] or 0 for line in lines)}]


def a_run(seed):
    """Gold, and predictions with wrong values, lost and invented items and totals, in another order."""
    draw, gold, answers = random.Random(seed), [], []
    for at in range(draw.randint(1, 6)):
        lines = [drawn(ITEM, draw) for _ in range(draw.randrange(4))]
        case = (
            {"id": f"é-{at}"} | drawn(FIELDS, draw) | {"lines": with_a_total(lines) if draw.random() < 0.1 else lines}
        )
        wrong = {name: value for name, value in drawn(FIELDS, draw).items() if draw.random() < 0.3}
        found = [line | drawn({"qty": "number"}, draw) if draw.random() < 0.3 else line for line in lines[at % 2 :]]
        gold.append(case)
        answers.append(case | wrong | {"lines": with_a_total(found) if draw.random() < 0.4 else found})
    return gold, draw.sample(answers, len(answers))


def respelt(record):
    """As a model may name the fields."""
    names = {"Due Date": "due_date", "vendor": "Vendor", "größe": "Größe", "qty": "QTY"}
    named = {names.get(name, name): value for name, value in record.items()}
    return named | {"lines": list(map(respelt, record["lines"]))} if "lines" in record else named


def rows_of(records):
    """A row for each line item, with lists as JSON."""
    yield [*(name for name in records[0] if name != "lines"), *(f"lines[].{name}" for name in ITEM)]
    for record in records:
        own = [value for name, value in record.items() if name != "lines"]
        own = [json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value for value in own]
        for line in record["lines"] or [dict.fromkeys(ITEM)]:
            yield [*own, *line.values()]


def in_every_format(records, folder):
    folder.mkdir()
    (folder / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "a.json").write_text(json.dumps(records, ensure_ascii=False), encoding="utf-8")
    (folder / "files").mkdir()
    for record in records:
        (folder / f"files/{record['id']}.json").write_text(json.dumps({k: v for k, v in record.items() if k != "id"}))
    with open(folder / "a.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows_of(records))
    workbook(Sheet=rows_of(records)).save(folder / "a.xlsx")
    pq.write_table(pa.Table.from_pylist(records), folder / "a.parquet")
    header, *rows = rows_of(records)
    frames = {"nested frame": pd.DataFrame(records), "flat frame": pd.DataFrame(rows, columns=header)}
    frames["nested frame"].to_csv(folder / "pandas.csv", index=False)
    return {path.name: path for path in folder.iterdir()} | frames


def summary(answers, gold, **options):
    with warnings.catch_warnings(action="ignore"):
        return fieldscore.score(answers, gold, SCHEMA, decimal=".", **options).summary()


@pytest.mark.parametrize("seed", range(25))
def test_a_files_format_never_changes_a_score(tmp_path, seed):
    gold, answers = a_run(seed)
    options = {"coerce": seed % 3 == 0}
    expected = summary(answers, gold, **options)
    answers = list(map(respelt, answers)) if seed % 2 else answers
    assert summary(answers, gold, **options) == expected
    for name, form in in_every_format(answers, tmp_path / "run").items():
        assert summary(form, gold, **options) == expected, f"predictions as {name}"
    for name, form in in_every_format(gold, tmp_path / "gold").items():
        assert summary(answers, form, total_rows="keep", **options) == expected, f"gold as {name}"


def test_a_sheet_of_gold_scores_the_same_by_default_unless_it_speaks_of_its_totals(save):
    same = 0
    for seed in range(60):
        gold, answers = a_run(seed)
        header, *rows = rows_of(gold)
        path = save("gold.csv", pd.DataFrame(rows, columns=header, dtype=object).to_csv(index=False))
        try:
            with warnings.catch_warnings(action="ignore"):
                result = fieldscore.score(answers, path, SCHEMA, decimal=".")
        except fieldscore.InputError as error:
            assert "--total-rows" in str(error), seed
            continue
        if any("--total-rows keep" in warning for warning in result.warnings):
            assert any(line["name"] == "Total" for case in gold for line in case["lines"]), seed
        else:
            assert result.summary() == summary(answers, gold), seed
            same += 1
    assert same > 20


@pytest.mark.parametrize("text", ["", " a ", "#N/A", '="007"', "100.0", "e\u0301", "a\r\nb"])
def test_a_typed_tables_text_is_as_it_is_in_json(text):
    records, schema = [{"id": "a", "note": text}, {"id": "b", "note": None}], {"note": "text"}
    table, expected = pa.Table.from_pylist(records), fieldscore.score(records, records, schema).summary()
    assert quiet_score(table, table, schema).summary() == expected
