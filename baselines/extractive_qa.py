"""Answer the text fields with an extractive question-answering model. Every other field is left null.

pip install torch transformers
python -m baselines.extractive_qa squad2 --limit 40 --out qa.jsonl
"""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from baselines import BASELINE
from fieldscore.cli.inputs import CaseInputs, takes_inputs
from fieldscore.cli.output import progress
from fieldscore.core.base.errors import require
from fieldscore.core.labels.case import Case
from fieldscore.files import write_text
from fieldscore.outputs import check_outputs

# The lengths with which deepset/roberta-base-squad2 was trained, in tokens.
WINDOW, OVERLAP, LONGEST_QUESTION, LONGEST_ANSWER = 386, 128, 64, 30


class Reader:
    def __init__(self, name: str) -> None:
        self.torch = require("torch", "This baseline")
        transformers = require("transformers", "This baseline")
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForQuestionAnswering.from_pretrained(name).eval()

    def answer(self, question: str, document: str) -> dict[str, Any]:
        """The likeliest span of any window, unless no answer is likelier even in the window that doubts it most."""
        asked = self.tokenizer(question, add_special_tokens=False)["input_ids"][:LONGEST_QUESTION]
        text = self.tokenizer(document, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        head = [self.tokenizer.cls_token_id, *asked, self.tokenizer.sep_token_id, self.tokenizer.sep_token_id]
        room = WINDOW - len(head) - 1
        value, p_span, p_null = None, 0.0, 1.0
        for at in range(0, max(1, len(text["input_ids"]) - OVERLAP), room - OVERLAP):
            none, spans = self._probabilities(head, text["input_ids"][at : at + room])
            p_null = min(p_null, none)
            if spans.size and spans.max() > p_span:
                first, last = np.unravel_index(spans.argmax(), spans.shape)
                value = document[text["offset_mapping"][at + first][0] : text["offset_mapping"][at + last][1]]
                p_span = float(spans.max())
        if p_null >= p_span:
            return {"value": None, "confidence": p_null, "p_null": p_null}
        return {"value": value, "confidence": p_span, "p_null": p_null}

    def _probabilities(self, head: list[int], window: list[int]) -> tuple[float, Any]:
        """Of no answer, which the model marks at the first position, and of each span by its first and last token."""
        with self.torch.inference_mode():
            output = self.model(self.torch.tensor([[*head, *window, self.tokenizer.sep_token_id]]))
        allowed = [0, *range(len(head), len(head) + len(window))]
        start, end = (logits[0, allowed].softmax(0).numpy() for logits in (output.start_logits, output.end_logits))
        return float(start[0] * end[0]), np.tril(np.triu(np.outer(start[1:], end[1:])), LONGEST_ANSWER - 1)


def predict(reader: Reader, case: Case) -> dict[str, Any]:
    return {
        name: reader.answer(field.description or name, case.state)
        for name, field in case.schema.fields.items()
        if field.type == "text" and "choices" not in field.options
    }


@takes_inputs
def main(
    inputs: CaseInputs,
    out: Annotated[Path, typer.Option(help="The file of predictions to write.")],
    model: Annotated[str, typer.Option(help="A RoBERTa model tuned on SQuAD 2.0.")] = "deepset/roberta-base-squad2",
) -> None:
    """Ask each text field's description as a question about the document."""
    check_outputs([(out, BASELINE)], inputs.files)
    cases, reader = inputs.read(), Reader(model)
    records = ({"id": case.id, "prediction": predict(reader, case)} for case in progress(cases, "Answering"))
    write_text(out, "".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    typer.run(main)
