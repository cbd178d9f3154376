"""A few made-up records in each upstream format, for every split. No file matches its pin."""

import csv
import json
import zipfile

from fieldscore import families

CONTRACT = (
    'SUPPLY  AGREEMENT made on the 3rd day of May, 2019 between Alder Tools, Inc. ("Seller") and Birch LLC ("Buyer"). '
    "It lasts two years and renews for one year at a time. The laws of Ohio govern it."
)
PARAGRAPH = "Oona rows, and Oona R sails."
TERMS = {
    "Document Name": "Supply Agreement",
    "Parties": 'Alder Tools, Inc. ("Seller"); Birch LLC ("Buyer"); each individually referred to as a "Party"',
    "Agreement Date": "5/3/19",
    "Effective Date": "6/9/19",
    "Expiration Date": "5/3/21",
    "Renewal Term": "successive 1 year",
    "Notice Period To Terminate Renewal": "",
    "Governing Law": "Ohio",
}
BOOK = (
    "<sequence><author>Quill, R.</author><date>(2001).</date><title>On tides.</title>"
    "<container-title>In Sea papers,</container-title><pages>pp. 3–9.</pages></sequence>"
)
ARTICLE = (
    "<sequence><author>Rask, O.</author><title>Salt.</title><journal>Brine,</journal><volume>4(2).</volume></sequence>"
)


def answers(context, *texts):
    """Each text is annotated where it last occurs, which a search would not choose."""
    return [{"text": text, "answer_start": context.rfind(text)} for text in texts]


def contract(title):
    def question(category, *passages):
        asked = f'Highlight "{category}". Details: What about {category}?'
        return {"id": f"{title}__{category}", "question": asked, "answers": answers(CONTRACT, *passages)}

    questions = [
        question("Parties", "Birch LLC", "Buyer", "Buyer"),
        question("Insurance"),
        question("Audit", "No such"),
    ]
    return {"title": title, "paragraphs": [{"context": CONTRACT, "qas": questions}]}


def slot(name, *values):
    return {"name": name, "description": name, "is_categorical": bool(values), "possible_values": list(values)}


def turn(speaker, utterance, state, **said):
    actions = [{"slot": name, "values": [text], "canonical_values": [value]} for name, (text, value) in said.items()]
    spans = [(name, utterance.find(text), text) for name, (text, _) in said.items()]
    slots = [{"slot": name, "start": start, "exclusive_end": start + len(text)} for name, start, text in spans]
    return {
        "speaker": speaker,
        "utterance": utterance,
        "frames": [{"actions": actions, "slots": slots, "state": {"slot_values": state}}],
    }


def sentence(text, **readings):
    results = [
        {"TypeName": f"datetimeV2.{kind}", "Resolution": {"values": [{"value": value} for value in values]}}
        | {"Start": text.index(said), "End": text.index(said) + len(said) - 1}
        for kind, (said, *values) in readings.items()
    ]
    return {"Input": text, "Context": {"ReferenceDateTime": "2020-01-06T08:00:00"}, "Results": results}


def receipt(key, day, total):
    words = ["FERN SHOP", "OWNED BY :", "FERN TRADING SDN BHD (12-K)", "05/02/18", "TOTAL RM7.30"]
    return {"key": key, "words": words, "entities": {"company": "FERN SHOP", "date": day, "total": total}}


def report(uid):
    given = {"loss": ["(12.5)"], "tax": ["$5.6 million"], "years": ["2019", "2018"], "why": ["Lower sales."]}
    questions = [
        *({"uid": key, "question": f"{key}?", "answer": each, "answer_type": "span"} for key, each in given.items()),
        {"uid": "sum", "question": "sum?", "answer": 3, "answer_type": "arithmetic"},
    ]
    questions[0]["mappings"], questions[1]["mappings"] = [{"table": [1, 1]}], [{"paragraph_1": [8, 20]}]
    return {
        "table": {"uid": uid, "table": [["", "2019", "2018"], ["Profit", "(12.5)", "4"]]},
        "paragraphs": [{"order": 1, "text": "Tax was $5.6 million, on lower sales"}],
        "questions": questions,
    }


def dialogue_files():
    slots = [slot(name) for name in ("city", "date", "place", "stay_length", "star_rating", "view", "phone")]
    intents = [
        {"is_transactional": False, "required_slots": ["city"], "optional_slots": ["star_rating", "smoking"]},
        {"is_transactional": True, "required_slots": ["place", "date", "stay_length"], "optional_slots": ["view"]},
    ]
    state = {"city": ["LA"], "date": ["tomorrow"], "place": ["Elm Inn"], "stay_length": ["two"]}
    turns = [
        turn("USER", "A hotel in LA tomorrow.", {}, city=("LA", "Los Angeles"), date=("tomorrow", "2019-03-02")),
        turn("SYSTEM", "Elm Inn: 3 stars, sea view.", {}, place=("Elm Inn",) * 2, star_rating="33", view=("sea",) * 2),
        turn("USER", "Book two days.", state, stay_length=("two", "2")),
    ]
    service = {"service_name": "Inns", "slots": [*slots, slot("smoking", "True", "False")], "intents": intents}
    return {
        "sgd/test/schema.json": [service],
        "sgd/test/dialogues_001.json": [{"dialogue_id": "1_0", "services": ["Inns"], "turns": turns}],
        **{f"sgd/test/dialogues_{number:03}.json": [] for number in range(2, 12)},
    }


def agreement_files():
    choices = {"nda-1": "NotMentioned", "nda-2": "Contradiction", "nda-4": "Entailment"}
    labels = {key: {"short_description": f"Point {key[-1]}", "hypothesis": f"Claim {key[-1]}."} for key in choices}
    marks = {"annotations": {key: {"choice": choice, "spans": [1]} for key, choice in choices.items()}}
    document = {
        "id": 7,
        "text": "Terms. Keep it secret.",
        "spans": [[0, 6], [7, 22]],
        "document_type": "sec-text",
        "annotation_sets": [marks],
    }
    return {"contractnli/dataset/test.json": {"labels": labels, "documents": [document]}}


def request(text, intent, tagged):
    pairs = [word.partition("|")[::2] for word in tagged.split()]
    rows = [f"{at}\t{token}\t{intent}\t{tag or 'O'}\n" for at, (token, tag) in enumerate(pairs, 1)]
    return f"# text = {text}\n# intent = {intent}\n{''.join(rows)}\n"


def request_files():
    plain = request(
        "Rain in Elm Gate ?", "weather/find", "Rain|B-weather/attribute in Elm|B-location Gate|I-location ?"
    )
    spaced = request(
        "Elm Gate 明天 冷 吗 ？", "weather/find", "Elm|B-location Gate|I-location 明|B-datetime 天|I-datetime 冷 吗 ？"
    )
    return {pin.place: spaced if "/zh." in pin.path else plain for pin in families.family("xsid").splits["test"]}


def long_list_files():
    name = "driver_schedule_sparse_001"
    rows = [
        {"name": "Oona Rask", "state_licensed": "OH", "driver_license_number": "007", "date_of_birth": "03/04/1980"},
        {"name": "Jun Quill", "state_licensed": "NY", "driver_license_number": "", "date_of_birth": "12/30/1975"},
    ]
    return dict.fromkeys((pin.place for pin in families.family("longlist").splits["test"]), "") | {
        "longlist/LICENSE": "A third made-up notice.\n",
        "longlist/data/manifest.json": {"instances": [{"id": name, "template": "driver_schedule_spreadsheet_export"}]},
        f"longlist/data/ground_truth/{name}.json": rows,
        f"longlist/data/transcripts/ocr_gemini/{name}.md": "Oona Rask,OH,007,03/04/1980\nJun Quill,NY,,12/30/1975",
    }


def write_upstream(folder):
    questions = [
        {
            "id": "q1",
            "question": "Who?",
            "is_impossible": False,
            "answers": answers(PARAGRAPH, "Oona", ".", "Oona R"),
        },
        {
            "id": "q2",
            "question": "Why?",
            "is_impossible": True,
            "answers": [],
            "plausible_answers": [{"text": "sails"}],
        },
    ]
    files = {
        **dialogue_files(),
        **agreement_files(),
        **request_files(),
        **long_list_files(),
        "citations/LICENSE": "A made-up notice.\n",
        "citations/res/parser/gold.xml": f"<dataset>{BOOK}{BOOK}</dataset>",
        "citations/res/parser/core.xml": f"<dataset>{BOOK}{ARTICLE}</dataset>",
        "squad2/dataset/dev-v2.0.json": {
            "data": [{"title": "Boats", "paragraphs": [{"context": PARAGRAPH, "qas": questions}]}]
        },
        "sroie/data/test/metadata.jsonl": json.dumps(receipt("r1", "05/02/18", "RM7.30")) + "\n",
        "sroie/data/train/metadata.jsonl": json.dumps(receipt("r2", "06/02/18", "7.30")) + "\n",
        "tatqa/dataset_raw/tatqa_dataset_test_gold.json": [report("t1")],
        "tatqa/dataset_raw/tatqa_dataset_dev.json": [report("t2")],
        "timex/LICENSE": "Another made-up notice.\n",
        "timex/Specs/DateTime/English/DateTimeModel.json": [
            sentence(
                "Tomorrow at 7 for an hour",
                datetime=["Tomorrow at 7", "2020-01-07 07:00:00", "2020-01-07 19:00:00"],
                duration=["an hour", "3600"],
            ),
            sentence("All of March", daterange=["March", "2020-03"]),
        ],
        "wnut17/emerging.test.annotated": "Jun\tB-person\nRask\tI-person\nJun\tB-person\n😀\tO\n\nhello\tO\n",
        "wnut17/emerging.dev.conll": "in\tO\r\nElmgate\tB-location\r\n\r\n",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    (folder / "cuad").mkdir()
    with zipfile.ZipFile(folder / "cuad/data.zip", "w") as archive:
        archive.writestr("test.json", json.dumps({"data": [contract("A_B ")]}))
        archive.writestr("CUADv1.json", json.dumps({"data": [contract("A_B "), contract("Other")]}))
    write_terms(folder)
    return folder


def write_terms(folder, **changes):
    row = {"Filename": "A&B.PDF'"}
    for column, answer in (TERMS | changes).items():
        row |= {column: "['a clause']" if answer else "[]", f"{column}-Answer": answer}
    path = folder / "cuad_terms/data/CUAD_v1/master_clauses.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
