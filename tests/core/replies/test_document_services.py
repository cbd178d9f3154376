"""Textract, Document AI and Azure. The gold for their samples is model-labelled."""

import json
import re

import pytest

import fieldscore


def rows(response, gold, schema, **options):
    frame = fieldscore.score([response], [gold], schema, **options).to_pandas()
    return {row.field: (row.outcome, row.confidence) for row in frame.itertuples()}, set(frame["outcome"])


def sample(shared, pattern):
    return json.loads(next((shared / "theirs").glob(pattern)).read_bytes())


def lines(**fields):
    return {"type": "list", "item_type": "record", "fields": fields}


def correct(confidence):
    return "correct", pytest.approx(confidence, abs=1e-3)


def test_textract_expenses(shared):
    response = sample(shared, "textract/**/*.json")
    schema = {"vendor_name": "text", "total": "number", "date": "date", "approval #": "text"}
    schema["line_items"] = lines(item="text", price="number")
    bought = {"LG FLATSCREEN 65": 899.99, "SONY VIAO I7 6938": 689.99, "6FT HDMI CABLE BB": 19.99, "APPLE TV V4": 89.99}
    gold = {"vendor_name": "MEGA MARKET PLUS", "total": 1810.46, "date": "2019-12-07", "approval #": "114801"}
    gold["line_items"] = [{"item": item, "price": price} for item, price in bought.items()]
    matching = {"date": {"from": "INVOICE_RECEIPT_DATE"}}
    found, outcomes = rows(response, gold, schema, matching=matching, date_order="mdy")
    assert outcomes == {"correct"}, found
    assert found["total"] == correct(0.9993)
    assert rows(response, gold, schema, matching=matching)[0]["date"][0] == "invalid"
    both = {"vendor_name": ["MEGA BIGBOK", "MEGA MARKET PLUS"]}
    assert rows(response, both, {"vendor_name": "list[text]"})[0]["vendor_name"] == correct(0.9968)


def test_textract_queries():
    blocks = [
        {"BlockType": "QUERY", "Query": {"Alias": "NET_PAY"}, "Relationships": [{"Type": "ANSWER", "Ids": ["1"]}]},
        {"BlockType": "QUERY", "Query": {"Text": "Bonus"}},
        {"BlockType": "QUERY_RESULT", "Id": "1", "Text": "$1,200.00", "Confidence": 1.0},
    ]
    found, _ = rows({"Blocks": blocks}, {"net_pay": 1200}, {"net_pay": "number", "bonus": "number"})
    assert found["net_pay"] == correct(0.01)
    assert found["bonus"][0] == "correct_null"


@pytest.mark.parametrize("is_snake_case", [False, True])
def test_document_ai(shared, is_snake_case):
    response = sample(shared, "document-ai/**/*.json")
    if is_snake_case:
        text = re.sub(r'"\w+":', lambda key: re.sub("([A-Z])", r"_\1", key[0]).lower(), json.dumps(response))
        response = {"document": json.loads(text.replace('"type":', '"type_":'))}
    schema = {"due_date": "date", "total_amount": "number", "currency": "text", "purchase_order": "text"}
    schema |= {"vat": {"type": "record", "fields": {"tax_amount": "number"}}}
    schema |= {"items": lines(name="text", quantity="number")}
    gold = {"due_date": "2025-01-01", "total_amount": 2140, "currency": "USD", "purchase_order": "001"}
    sold = {"Tool A": 500, "Service B": 1, "Resource C": 50}
    gold |= {"vat": {"tax_amount": 140}, "items": [{"name": name, "quantity": n} for name, n in sold.items()]}
    matching = {"items": {"from": "line_item"}, "items[].name": {"from": "description"}}
    found, outcomes = rows(response, gold, schema, matching=matching)
    assert outcomes == {"correct"}
    assert found["total_amount"] == correct(0.7384)


@pytest.mark.filterwarnings("error::fieldscore.InputWarning")
def test_azure_2_1(shared):
    gold = {"invoice_total": 110, "due_date": "2019-12-15", "invoice_id": "INV-100"}
    schema = {"invoice_total": "number", "due_date": "date", "invoice_id": "text"}
    found, _ = rows(sample(shared, "azure/**/sample-*.json"), gold, schema)
    assert found == {"invoice_total": correct(0.989), "due_date": correct(0.995), "invoice_id": correct(0.999)}
    gold = {"Receipt No": 9876, "Video Delivery?": False, "sold_to": "Wingtip Toys"}
    schema = {"Receipt No": "number", "Video Delivery?": "boolean", "sold_to": "text"}
    found, _ = rows(sample(shared, "azure/**/analyze-*.json"), gold, schema)
    assert found == {"Receipt No": correct(1), "Video Delivery?": correct(1), "sold_to": correct(0.994)}


def azure(*documents):
    return {"status": "succeeded", "analyzeResult": {"documents": [{"fields": fields} for fields in documents]}}


MONEY = {"type": "currency", "valueCurrency": {"amount": 1200.0}, "content": "1.200 €", "confidence": 0.9}


def test_current_azure():
    address = {"type": "address", "valueAddress": {"city": "Lyon"}, "content": "1 Rue Neuve, Lyon", "confidence": 0.8}
    items = {"type": "array", "valueArray": [{"type": "object", "valueObject": {"Amount": MONEY}}]}
    schema = {"address": {"type": "record", "fields": {"city": "text"}}, "items": lines(amount="number")}
    gold = {"address": {"city": "Lyon"}, "items": [{"amount": 1200}]}
    found, _ = rows(azure({"Address": address, "Items": items}), gold, schema)
    assert found == {"address.city": correct(0.8), "items[].amount": correct(0.9)}


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (azure({"InvoiceTotal": MONEY}), 'has "InvoiceTotal"'),
        (azure({"Total": MONEY}, {"Total": MONEY}), "2 documents"),
        ({"ExpenseDocuments": [], "NextToken": "x"}, "cut short"),
    ],
)
def test_what_answers_nothing_fails_with_the_reason(response, reason):
    (mistake,) = fieldscore.score([response], [{"total": 1200}], {"total": "number"}).mistakes()
    assert mistake["outcome"] == "failed"
    assert reason in mistake["reason"]


def text(value):
    return {"type": "string", "valueString": value, "content": value, "confidence": 0.8}


def record(**fields):
    return {"type": "record", "fields": fields}


ADDRESS = {"type": "address", "content": "1 Elm St, Leeds", "valueAddress": {"city": "Leeds"}, "confidence": 0.7}


def test_a_record_is_answered_from_the_fields_beside_it():
    response = azure({"VendorName": text("Acme"), "TaxId": text("7"), "Name": text("Other")})
    schema = {"vendor": record(name="text", vat="text"), "buyer": record(name="text")}
    found, _ = rows(
        response, {"vendor": {"name": "Acme", "vat": "7"}}, schema, matching={"vendor.vat": {"from": "TaxId"}}
    )
    assert (found["vendor.name"], found["vendor.vat"]) == (correct(0.8), correct(0.8))
    assert found["buyer.name"][0] == "correct_null"


def test_from_names_a_part_and_leaves_its_key_to_other_fields():
    schema = {"place": record(town="text"), "due": "number", "total": "number"}
    matching = {"place": {"from": "Address"}, "place.town": {"from": "city"}, "due": {"from": "Total"}}
    gold = {"place": {"town": "Leeds"}, "due": 1200, "total": 1200}
    assert rows(azure({"Address": ADDRESS, "Total": MONEY}), gold, schema, matching=matching)[1] == {"correct"}


def test_a_field_with_no_named_members_takes_what_the_service_found():
    items = {"type": "array", "valueArray": [{"type": "object", "valueObject": {"Code": text("A"), "Sum": MONEY}}]}
    schema = {"type": "object", "properties": {"Items": {"type": "array", "items": {"type": "object"}}, "Note": {}}}
    gold = {"Items": [{"Code": "A", "Sum": 1200}], "Note": "hi"}
    assert rows(azure({"Items": items, "Note": text("hi")}), gold, schema)[1] == {"correct"}


def test_azure_says_how_sure_it_is_of_a_blank():
    found, _ = rows(azure({"Note": {"type": "string", "confidence": 0.95}}), {}, {"note": "text"})
    assert found == {"note": ("correct_null", 0.95)}


def verdict(response, gold, schema, **options):
    """The outcome of the first field, and its reason."""
    row = fieldscore.score([response], [gold], schema, **options).to_pandas().iloc[0]
    return row.outcome, row.reason


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
@pytest.mark.parametrize("wrap", [dict, json.dumps, lambda reply: {"prediction": json.dumps(reply)}])
def test_no_key_makes_a_reply_pass_for_a_service_s(wrap):
    reply = {"total": {"value": "$1,200.00"}, "$service": "Azure"}
    assert verdict(wrap(reply), {"total": 1200}, {"total": "number"})[0] == "invalid"
    assert verdict(wrap({"$service": "tea"}), {"$service": "tea"}, {"$service": "text"})[0] == "correct"


def test_a_service_s_fields_answer_a_sheet_s_headers(save):
    gold = save("gold.csv", "id,Invoice Total,Échéance\na,1200,soon\n")
    response = azure({"InvoiceTotal": MONEY, "Echeance": text("soon")})
    assert fieldscore.score([{"id": "a", "prediction": response}], gold)["exact"] == 1


def test_a_response_without_fields_earns_no_null(shared):
    layout, invoice = sample(shared, "azure/**/sample-*.json"), sample(shared, "document-ai/**/*.json")
    del layout["analyzeResult"]["documentResults"], invoice["entities"], invoice["pages"][0]["formFields"]
    classified = {"status": "succeeded", "analyzeResult": {"documents": [{"docType": "invoice", "confidence": 0.9}]}}
    for response in (layout, classified, invoice, sample(shared, "document-ai-splitter/**/*.json")):
        outcome, reason = verdict(response, {"note": None}, {"note": "text"})
        assert outcome == "failed" and "holds no fields" in reason


def test_an_extractor_that_found_nothing_answers_null():
    for response in (azure({"Note": {"type": "string"}}), {"ExpenseDocuments": [{"SummaryFields": []}]}):
        assert verdict(response, {"note": None}, {"note": "text"})[0] == "correct_null"


def test_two_pages_are_one_invoice_but_two_receipts_are_not(shared):
    pages, receipt = sample(shared, "textract-parser/**/*.json"), sample(shared, "textract/**/*.json")
    assert verdict(pages, {"total": 5715}, {"total": "number"})[0] == "correct"
    receipt["ExpenseDocuments"].append(pages["ExpenseDocuments"][1])
    outcome, reason = verdict(receipt, {"total": 1810.46}, {"total": "number"})
    assert outcome == "failed" and "2 documents" in reason


@pytest.mark.parametrize(
    ("documents", "outcome"),
    [
        ([{"TOTAL": "5.00"}, {"TOTAL": "7.00"}], "failed"),
        ([{"TOTAL": "5.00", "INVOICE_RECEIPT_ID": "1"}, {"TOTAL": "5.00", "INVOICE_RECEIPT_ID": "2"}], "failed"),
        ([{"TOTAL": "5.00", "INVOICE_RECEIPT_ID": "1"}, {"TOTAL": "7.00"}], "failed"),
        ([{"TOTAL": "5.00", "INVOICE_RECEIPT_ID": "A-1"}, {"TOTAL": "7.00", "INVOICE_RECEIPT_ID": "#a1"}], "correct"),
        ([{"INVOICE_RECEIPT_ID": "1"}, {}, {"TOTAL": "5.00"}], "correct"),
        ([{"TOTAL": "$5.00"}, {"TOTAL": "5.00"}], "correct"),
    ],
)
def test_expenses_are_told_apart_by_their_ids_and_totals(documents, outcome):
    fields = ([{"Type": {"Text": k}, "ValueDetection": {"Text": v}} for k, v in each.items()] for each in documents)
    response = {"ExpenseDocuments": [{"SummaryFields": each} for each in fields]}
    assert verdict(response, {"total": 5}, {"total": "number"})[0] == outcome


def in_parts(response, key, size):
    starts = range(0, len(response[key]), size)
    parts = [response | {"JobStatus": "SUCCEEDED", key: response[key][at : at + size]} for at in starts]
    return [part | {"NextToken": "more"} for part in parts[:-1]] + parts[-1:]


@pytest.mark.parametrize("wrap", [list, json.dumps, lambda parts: {"prediction": parts}])
def test_a_textract_job_is_read_from_all_its_parts_and_from_no_fewer(shared, wrap):
    first, last = in_parts(sample(shared, "textract-parser/**/*.json"), "ExpenseDocuments", 1)
    gold, schema = {"total": 5715, "receiver_city": "San Francisco"}, {"total": "number", "receiver_city": "text"}
    assert rows(wrap([first, last]), gold, schema)[1] == {"correct"}
    for given in (last, first, wrap([last]), wrap([first]), wrap([last, first]), wrap([first, last, last])):
        assert rows(given, gold, schema)[1] == {"failed"}


def test_a_job_s_query_may_have_its_answer_in_the_next_part(shared):
    response = sample(shared, "textract-forms/**/*form.png.json")
    response["Blocks"] += [
        {"BlockType": "QUERY", "Query": {"Alias": "pay"}, "Relationships": [{"Type": "ANSWER", "Ids": ["1"]}]},
        {"BlockType": "QUERY_RESULT", "Id": "1", "Text": "12"},
    ]
    asked = {"pay": 12}, {"pay": "number"}
    assert verdict(in_parts(response, "Blocks", len(response["Blocks"]) - 1), *asked)[0] == "correct"
    first, middle, last = in_parts(response, "Blocks", len(response["Blocks"]) // 3 + 1)
    assert verdict([first, middle, last], *asked)[0] == "correct"
    assert all("every part" in verdict(given, *asked)[1] for given in (last, [first, last], [middle, last]))


def test_document_ai_is_read_from_all_its_shards_and_from_no_fewer(shared):
    whole = sample(shared, "document-ai/**/*.json")
    first = whole | {"entities": whole["entities"][:3], "shardInfo": {"shardCount": "2"}}
    last = whole | {"entities": whole["entities"][3:], "shardInfo": {"shardCount": "2", "shardIndex": "1"}}
    gold, schema = {"due_date": "2025-01-01", "total_amount": 2140}, {"due_date": "date", "total_amount": "number"}
    assert rows([last, first], gold, schema) == rows(whole, gold, schema)
    assert all(rows(given, gold, schema)[1] == {"failed"} for given in (last, [first], [first, first]))
