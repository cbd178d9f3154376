"""The file of labels: what it keeps, who shares it, and what it refuses."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from fieldscore import InputError, InputWarning, Labelling, score
from tests.labelling.test_questions import FLAT, flat, opened

RUNS = {"a": flat(20), "b": flat(20, range(10))}


def sql(file, query):
    with closing(sqlite3.connect(file)) as db, db:
        return db.execute(query).fetchall()


def test_a_change_is_one_more_row_with_who_and_when(file):
    question = opened(file, {"a": {"d": {"n": 1}}}, {"n": "number"}, who="Reviewer 1").next()
    question.settle(2)
    question.undo()
    question.settle(1)
    rows = sql(file, "SELECT action, value, who, time > '2025' FROM answers")
    assert rows == [(*each, "Reviewer 1", 1) for each in (("settled", "2"), ("undone", "null"), ("settled", "1"))]
    assert score({"d": {"n": 1}}, file)["exact"] == 1
    with pytest.raises(sqlite3.IntegrityError):
        sql(file, "UPDATE answers SET value = '3'")


def test_people_at_work_together_never_get_the_same_question(file):
    def work(job):
        return [question.skip() or (question.id, question.address) for question in job]

    with ThreadPoolExecutor(3) as pool:
        asked = [key for own in pool.map(work, [opened(file, RUNS) for _ in range(3)]) for key in own]
    assert len(asked) == len(set(asked)) == 40


def test_the_question_of_a_process_that_was_killed_is_asked_again(file, root):
    program = (
        "import os, sys; from tests.labelling.test_file import RUNS, opened; job = opened(sys.argv[1], RUNS);"
        "job.next().skip(); job.next(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", program, file], cwd=root, check=False).returncode == 9
    assert len(list(opened(file, RUNS))) == 39


def test_a_question_that_is_passed_over_counts_as_skipped_and_comes_again(file):
    with opened(file, RUNS) as job:
        for question in job:
            if question.answers["b"] != -1 or question.id == "d0":
                question.settle(question.answers["b"])
    with pytest.warns(InputWarning, match="No label was given for 9"):
        assert score(RUNS["b"], file).interval("exact")[0] < 0.8
    assert len(list(opened(file, RUNS))) == 9


def test_a_changed_document_is_asked_about_again_until_it_is_restored(file, tmp_path):
    (folder := tmp_path / "documents").mkdir()

    def asked(text):
        (folder / "d0.txt").write_text(text)
        with Labelling(file, folder, {"a": flat(1)}, FLAT) as job:
            return [question.settle(None) for question in job]

    assert (len(asked("First")), asked("First")) == (2, [])
    for text, count in (("Second", 2), ("First", 0)):
        with pytest.warns(InputWarning, match="1 document changed"):
            assert len(asked(text)) == count


def test_another_schema_is_refused_and_other_matching_options_are_not(file):
    opened(file, RUNS).next().settle(None)
    with pytest.raises(InputError, match=r"another schema.*total"):
        opened(file, RUNS, FLAT | {"total": "text"})
    assert opened(file, RUNS, matching={"total": {"abs_tol": 1}}).progress["done"] == 1
    with pytest.warns(InputWarning, match="description"):
        opened(file, RUNS, FLAT | {"total": {"type": "number", "description": "With tax"}})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda file: file.write_text("my notes, which are longer than a header would be" * 9), "not a database"),
        (lambda file: sql(file, "CREATE TABLE mine (x)"), "no labels of ours"),
        (lambda file: opened(file, RUNS).close() or sql(file, "PRAGMA user_version = 2"), "later release"),
        (lambda file: opened(file, RUNS).close() or file.write_bytes(file.read_bytes()[:5000]), "malformed"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(file, make, message):
    make(file)
    before = file.read_bytes()
    with pytest.raises(InputError, match=message):
        opened(file, RUNS)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("runs", "schema", "message"),
    [({}, FLAT, "runs must map"), (RUNS, None, "Give a schema"), ({"a": flat(3)}, FLAT, "no prediction")],
)
def test_bad_input_leaves_no_file(file, runs, schema, message):
    with pytest.raises(InputError, match=message):
        Labelling(file, [{"id": id} for id in flat(20)], runs, schema)
    assert not file.exists()


def test_odd_ids_and_a_file_among_the_documents(tmp_path):
    (tmp_path / "é ?#%.txt").write_text("Total 5")
    for planned in (2, 0):
        with Labelling(tmp_path / "a?b#c", tmp_path, {"a": {"é ?#%": {"total": 5}}}, FLAT) as job:
            assert len([question.settle(question.answers["a"]) for question in job]) == planned
    assert score({"é ?#%": {"total": 5}}, tmp_path / "a?b#c")["exact"] == 1


def test_some_of_a_run_s_documents_can_be_labelled(file):
    with pytest.warns(InputWarning, match="passed over 17 predictions"):
        job = Labelling(file, [{"id": id} for id in flat(3)], RUNS, FLAT)
    for question in job:
        question.settle(question.answers["a"])
    with pytest.warns(InputWarning, match="passed over 17 predictions"):
        assert score(RUNS["b"], file)["exact"] == 0.5
