import hashlib
import json
import os
import subprocess
import sys

import pytest
import yaml

from fieldscore import families
from fieldscore.hub.bundle import bundled_metric

pytestmark = pytest.mark.usefixtures("few_generated")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def header(card):
    return yaml.safe_load(card.read_text(encoding="utf-8").split("---\n")[1])


def manifest(out):
    return json.loads((out / "dataset/export.json").read_bytes())


def test_the_same_input_gives_the_same_bytes_anywhere(upstream, tmp_path, files_in):
    for seed in "12":
        upstream = upstream.rename(tmp_path / f"upstream{seed}")
        command = [sys.executable, "-m", "fieldscore.cli", "export", tmp_path / seed, "--data-dir", upstream]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed})
    first = files_in(tmp_path / "1")
    assert first == files_in(tmp_path / "2")
    assert not any(str(tmp_path).encode() in content for content in first.values())


def test_the_folders_load_locally_and_follow_a_new_export(cli, upstream, out):
    import datasets
    import evaluate

    def load(name):
        assert cli("export", out, "--data-dir", upstream).status == 0
        return datasets.load_dataset(str(out / "dataset"), name, split="test")

    cases = load("cuad")
    metric = evaluate.load(str(out / "space/typed-extraction.py"))
    assert metric.compute(predictions=[{"Parties": ["Buyer", "Birch LLC"]}], references=cases)["exact"] == 1
    assert load("wnut17")["state"][1] == "hello"
    posts = upstream / "wnut17/emerging.test.annotated"
    posts.write_bytes(posts.read_bytes().replace(b"hello", b"howdy"))
    assert load("wnut17")["state"][1] == "howdy"


def test_the_card_is_computed_from_the_data(cli, upstream, out):
    cli("export", out, "--data-dir", upstream)
    card = (out / "dataset/README.md").read_text(encoding="utf-8")
    assert "| `wnut17` | test | 2 | 12 | 91.7% | 91.7% |" in card
    # wnut17 has 5 nulls in 6 fields and tatqa none in 4: half of all fields, but the headline is the families' mean.
    assert "| `all` | validation | 2 | 10 | 50.0% | 41.7% |" in card
    assert "`synthetic` (generated)" in card and "  - repeated references: 1\n" in card
    for family in map(families.family, families.FAMILY_NAMES):
        assert all(text in card for text in (family.credit, family.citation, family.licence.url))
    assert "cc-by-sa-4.0" in header(out / "dataset/README.md")["license"]
    assert (out / "dataset/timex/LICENSE").read_text() == "Another made-up notice.\n"


def test_files_unlike_their_pins_are_recorded(cli, upstream, out):
    run = cli("export", out, "--data-dir", upstream)
    digest = hashlib.sha256((upstream / "cuad/data.zip").read_bytes()).hexdigest()
    assert run.err.count("data.zip differs from the pinned") == 1
    assert manifest(out)["unpinned"]["cuad/data.zip"]["found"] == digest
    assert digest in (out / "dataset/README.md").read_text(encoding="utf-8")


def test_absent_splits_are_skipped_and_all_is_never_short_of_a_family(cli, upstream, out):
    cli("export", out, "--data-dir", upstream)
    (out / "dataset/notes.txt").write_text("mine")
    for path in (
        "sroie/data/train/metadata.jsonl",
        "timex/Specs/DateTime/English/DateTimeModel.json",
        "citations/LICENSE",
    ):
        (upstream / path).unlink()
    run = cli("export", out, "--data-dir", upstream)
    assert run.status == 0 and "sroie/train is left out" in run.err and "it would lack timex" in run.err
    assert manifest(out)["skipped"] == ["sroie/train", "timex/test"]
    assert manifest(out)["unpinned"]["citations/LICENSE"]["found"] is None
    configs = {
        each["config_name"]: [part["split"] for part in each["data_files"]]
        for each in header(out / "dataset/README.md")["configs"]
    }
    assert (configs["all"], configs["sroie"], "timex" in configs) == (["validation"], ["test"], False)
    assert not (out / "dataset/timex").exists() and not (out / "dataset/sroie/train.parquet").exists()
    assert (out / "dataset/notes.txt").read_text() == "mine"


def test_somebodys_file_is_not_overwritten_unasked(cli, no_upstream, out, files_in):
    (out / "space").mkdir(parents=True)
    (out / "space/app.py").write_text("mine")
    run = cli("export", out, "--data-dir", no_upstream)
    assert (run.status, files_in(out)) == (2, {"space/app.py": b"mine"})
    assert '"app.py" would be overwritten' in run.err
    assert cli("export", out, "--data-dir", no_upstream, "--overwrite").status == 0
    assert (out / "space/app.py").read_text(encoding="utf-8") != "mine"


def test_a_manifest_cannot_name_a_file_outside_its_folder(cli, no_upstream, out):
    cli("export", out, "--data-dir", no_upstream)
    (out / "notes").write_bytes(b"mine")
    edited = manifest(out)
    edited["files"]["../notes"] = {"sha256": hashlib.sha256(b"mine").hexdigest()}
    (out / "dataset/export.json").write_text(json.dumps(edited))
    assert cli("export", out, "--data-dir", no_upstream).status == 0
    assert (out / "notes").exists()


@pytest.mark.parametrize(
    "repo_id", ["typed-extraction", "a/b/c", "me/v1.2", "m.e/x", "me/app", "me/a--b", "me/x\n", 'me/"x']
)
def test_a_name_that_cannot_be_loaded_is_refused(cli, no_upstream, out, repo_id):
    run = cli("export", out, "--data-dir", no_upstream, "--repo-id", repo_id)
    assert (run.status, out.exists()) == (2, False)
    assert "name" in run.err


def test_a_file_in_the_folders_place_is_refused(cli, no_upstream, out):
    out.write_text("mine")
    assert "this is a file" in cli("export", out, "--data-dir", no_upstream).err


def test_the_space_holds_all_that_its_app_needs(cli, no_upstream, out, root, files_in):
    cli("export", out, "--data-dir", no_upstream)
    files, card = files_in(out / "space"), header(out / "space/README.md")
    package = {f"fieldscore/{path}" for path in files_in(root / "fieldscore") if "__pycache__" not in path}
    assert {path for path in files if path.startswith("fieldscore/")} == package
    assert files[card["app_file"]] == (root / "app.py").read_bytes() and b"Apache" in files["LICENSE"]
    requirements = files["requirements.txt"].decode()
    assert card["sdk_version"].count(".") == 2 and f"gradio>={card['sdk_version'].removesuffix('.0')}" in requirements
    assert all(name in requirements for name in ("numpy", "matplotlib", "pyarrow", "huggingface-hub"))
    assert all(name in requirements for name in ("pillow", "pypdfium2", "rapidocr", "onnxruntime"))
    assert not any(name in requirements for name in ("typed-extraction", "pytest", "openai"))


def test_a_change_after_a_hash_sign_changes_evaluates_cache_key(tmp_path):
    def last_line(comment):
        (tmp_path / "one.py").write_text(f'x = "#{comment}"\n')
        return bundled_metric(tmp_path / "one.py", tmp_path, "my-metric")["my-metric.py"].splitlines()[-1]

    assert last_line("a") != last_line("b") and b"#" not in last_line("a")
