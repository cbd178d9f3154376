import json
import re

from tests.runner.mock_server import completion, prompt_of


def invoices(count, family="invoices"):
    fields = {"total": {"type": "number", "description": "Amount due"}, "due": "date"}
    return [
        {"id": f"{family}-{n}", "family": family, "state": f"Pay {n} euros.", "fields": fields, "gold": {"total": n}}
        for n in range(count)
    ]


def total_of(request):
    return int(re.search(r"Pay (\d+) euros", prompt_of(request))[1])


def is_probe(request):
    return "Reply with the word OK." in str(prompt_of(request))


def right_answer(request, **options):
    if is_probe(request):
        return completion("OK")
    return completion({"total": total_of(request), "due": None}, **options)


def in_turn(*responses):
    """These responses first, and right answers after them."""
    waiting = list(responses)
    return lambda request: waiting.pop(0) if waiting else right_answer(request)


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
