"""langextract's annotated documents, as its `save_annotated_documents` writes them."""

import re

from ...base.errors import InputError
from ...base.wording import show
from ..messages import Body, Unwrapped, as_object, as_objects, failed
from .mentions import Annotations, Labelled, Mention, passage

MARKS = {"extractions"}
_RANDOM_ID = re.compile("doc_[0-9a-f]{8}")  # It gives such an id, anew on each run, to a document that has none.
_NOT_RUN = 'its "extractions" are null'


def recognises(body: Body) -> bool:
    if body["extractions"] in (None, []):
        return {"document_id", "text"} <= body.keys()
    return any({"extraction_class", "extraction_text"} <= each.keys() for each in as_objects(body["extractions"]))


def prediction(body: Body) -> Unwrapped:
    read = gold(body | {"extractions": None})
    own = {"id": None, "response_id": read.id} if read.has_random_id else {"id": read.id}
    try:
        versions = gold(body).versions
    except InputError as error:  # A bad answer is a finding.
        return own | failed(str(error))
    return own | ({"prediction": Annotations("langextract", versions[0], read.text)} if versions else failed(_NOT_RUN))


def gold(body: Body) -> Labelled:
    text = body["text"] if isinstance(body.get("text"), str) else None
    own_id, found = body.get("id", body.get("document_id")), body["extractions"]
    versions = [] if found is None else [[each for one in found for each in _mentions(one, text or "")]]
    return Labelled(own_id, text, versions, "id" not in body and bool(_RANDOM_ID.fullmatch(str(own_id))))


def _mentions(given: Body, text: str) -> list[Mention]:
    if not isinstance(given, dict) or not isinstance(label := given.get("extraction_class"), str):
        raise InputError(f'an extraction has no "extraction_class": {show(given)}. Give it one.')
    quote = passage(text, *map(as_object(given.get("char_interval")).get, ("start_pos", "end_pos")))
    attributes = tuple(
        Mention(name, each, {})
        for name, held in as_object(given.get("attributes")).items()
        for each in (held if isinstance(held, list) else [held])
        if each not in (None, "")
    )
    value = given.get("extraction_text")
    if value in (None, ""):  # Models write this for a class that they did not find.
        return [Mention(label, "", {}, attributes)] if attributes else []
    return [Mention(label, value, {"quote": quote} if quote else {}, attributes)]
