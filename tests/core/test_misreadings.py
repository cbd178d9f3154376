"""Each input of `../shared/misreadings*.jsonl` gives the result that it states."""

import json
from pathlib import Path

import pytest

import fieldscore

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")

FILES = sorted((Path(__file__).resolve().parents[3] / "shared").glob("misreadings*.jsonl"))
LINES = [json.loads(line) for file in FILES for line in file.read_bytes().splitlines()]


@pytest.mark.parametrize("line", LINES or [None], ids=lambda line: line and line["kind"].replace(" ", "_"))
def test_it_is_read_rightly(shared, line):
    def score():
        return fieldscore.score([line["prediction"]], [line["gold"]], line["schema"], **line["options"])

    if line["expect"] == "refused":
        with pytest.raises(fieldscore.InputError):
            score()
    else:
        result = score()
        assert {name: result[name] for name in line["expect"]} == pytest.approx(line["expect"], abs=0.005)
