import pytest

from benchmarks.stand_in import StandIn
from fieldscore import Labelling
from fieldscore.api import read_references
from fieldscore.core.base.options import Options


@pytest.fixture
def file(tmp_path):
    return tmp_path / "labels.db"


@pytest.fixture
def label(file):
    """Answer from gold, which like each run is keyed by id. Returns the questions: label(gold, runs, schema)."""

    def answer(gold, runs, schema, stop=None, **options):
        cases = [{"id": id, "gold": each} for id, each in gold.items()]
        documents = [{"id": id, "state": f"The text of {id}"} for id in gold]
        with Labelling(file, documents, runs, schema, **{"seed": 1} | options) as job:
            person, asked = StandIn(job, read_references(cases, schema, Options())), []
            while len(asked) != stop and (question := job.next()):
                person.answer(question)
                asked.append(question)
        return asked

    return answer
