"""xSID: the same requests to an assistant in 13 languages."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fieldscore.families._family import CC_BY_SA, Family, Json, Offsets, Pin, case, field, github, gold, tagged_spans
from fieldscore.families._matching import NAMES

_PREFIX = github("mainlp/xsid", "761d926c3f2e9f6bea13192d2f39cec1d04d9777")
_FILES = {
    "ar": (196_504, "3153e7b07c6e73e5641eca5813ce1fa81b746428d1c4078829a9c009627a770a"),
    "da": (187_450, "f299f6d274157b3a0ef4b45773c8d1d35110f455aacdbe2f3109d58c10b694ae"),
    "de": (188_234, "3940bd10101babf1c29ae238d2c788a91e4b25b9dbd5b7a162de52cab552354b"),
    "en": (160_156, "4d1590a0d9f63172c477a33046dd1821414990a44c6ff4de698a1c3b7dd3ac88"),
    "id": (186_491, "e5c4a21a8beb4131390c2a55b9b091e6bd619498b4fdc9c3d174091393bde720"),
    "it": (187_020, "9fbebbadc9681209e66391783ea6da57a0f91e1586d82c702402f8b835251804"),
    "ja": (112_501, "7cfa77b0aebba129c304914792be64751fb180eae6307e30b09ea7591e30c8ce"),
    "kk": (204_584, "612facbccc4d18e35ea8c1f53e6f69d2092a0c0936ac34341c58ecc3b2007af4"),
    "lt": (173_624, "6378e5c60cf6824a4f92fb1b6294abbf1fad70ea93c43c27f867741a9e89eb9b"),
    "nl": (188_155, "ae6164b5cb505010d16d85711a87a7f105a2651e0df6a89496d32b4078216ca3"),
    "sr": (190_894, "71532ab938ba3b4fde92ff613517ced9424aea4cb7ce7b0e291b394035a93cd5"),
    "tr": (173_373, "c600eb35a716f28d682fe77610dc30a8f9e63612df48ebb52ed3f9e5e0f2cf21"),
    "zh": (180_749, "a5f03ff29b9fbf63be8b8001376b9bcf955081fe9967aa2d496e2985a5536e41"),
}
_SLOTS = {
    "album": "The album's title",
    "artist": "The artist's name",
    "best_rating": "The top of the rating scale, such as the 6 of '4 out of 6'",
    "cuisine": "The style of cooking",
    "datetime": "A date, time or period that does not repeat, without a leading 'for', 'on' or 'at'",
    "entity_name": "The title of the song or album to add",
    "facility": "An amenity that the place must have, such as parking",
    "genre": "The genre of music",
    "location": "A place, or words such as 'here' and 'nearby'. A town and its state or country are separate items",
    "movie_name": "The film's title",
    "movie_type": "The words for the kind of film, such as 'films' or 'animated movies'",
    "music_item": "The word for the kind of item, such as 'song', 'album' or 'artist'",
    "object_location_type": "The words for the kind of venue, such as 'cinema'",
    "object_name": "The work's title",
    "object_part_of_series_type": "The word for a series of works, such as 'saga' or 'chronicle'",
    "object_select": "The word that picks a work without naming it, such as 'this', 'current' or 'next'",
    "object_type": "The words for the kind of thing wanted, such as 'novel', 'TV show' or 'movie schedule'",
    "party_size_description": "The people who are coming, where they are listed and not counted",
    "party_size_number": "The number of people, without a noun",
    "playlist": "The playlist's name",
    "rating_unit": "The rating's unit, such as 'stars' or 'points'",
    "rating_value": "The rating given, without its unit",
    "recurring_datetime": "A date or time that repeats, such as 'every Monday'",
    "reference": "The words that say whose or which ones are meant, such as 'my', 'all' or 'next'",
    "reminder/todo": "What the reminder is about",
    "restaurant_name": "The restaurant's name",
    "restaurant_type": "The kind of place, such as 'restaurant' or 'pub'",
    "served_dish": "A dish that the place must serve",
    "service": "The music service's name",
    "sort": "The words that rank the choices, such as 'best' or 'newest'",
    "track": "The song's title",
    "weather/attribute": "The words for a kind of weather or temperature, or for what it calls for, such as 'umbrella'",
}
# Each topic's name and its slots. The descriptions name the topic, so the choice of slots reveals nothing more.
_TOPICS = {
    "alarm": ("alarms", "datetime recurring_datetime reference"),
    "reminder": ("reminders", "datetime recurring_datetime reference reminder/todo"),
    "weather": ("the weather", "datetime location weather/attribute"),
    "AddToPlaylist": ("adding to a playlist", "artist entity_name music_item playlist reference"),
    "BookRestaurant": (
        "booking a table",
        "cuisine datetime facility location party_size_description party_size_number restaurant_name "
        "restaurant_type served_dish sort",
    ),
    "PlayMusic": ("playing music", "album artist datetime genre music_item playlist service sort track"),
    "RateBook": (
        "rating a book",
        "best_rating object_name object_part_of_series_type object_select object_type rating_unit rating_value",
    ),
    "SearchCreativeWork": ("finding a creative work", "object_name object_type"),
    "SearchScreeningEvent": (
        "film showings",
        "datetime location movie_name movie_type object_location_type object_type",
    ),
}
# The two corpora behind xSID name the same thing differently, and a request does not say which it is from.
_SAME_AS = dict.fromkeys(("condition_description", "condition_temperature"), "weather/attribute")
# "My" is an ending of the noun in these languages, so it cannot be quoted.
_WITHOUT_REFERENCE = ("ar", "tr")
_UNSPACED = ("ja", "zh")
_WIDE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_TOKENISERS_SPACES = re.compile(rf" +(?=[{_WIDE}])|(?<=[{_WIDE}]) +| +(?=[?!.,؟،]+(?: |$))")
# The Serbian translators put a name's English spelling after their own.
_GLOSS = re.compile(r" ?\[[^\]]*\]")


def _detokenised(text: str, language: str) -> str:
    return _TOKENISERS_SPACES.sub("", _GLOSS.sub("", text) if language == "sr" else text).strip()


def _mentions(text: str, rows: list[list[str]], language: str) -> Offsets:
    """Where each slot's mentions are once the text is detokenised. Joining their tokens would change their spacing."""
    glosses = [found.span() for found in _GLOSS.finditer(text)] if language == "sr" else []
    offsets, tags, end = [], [], 0
    for _, token, _, tag in rows:
        if not (found := re.compile(r"\s*".join(map(re.escape, "".join(token.split())))).search(text, end)):
            raise ValueError(f"the token {token} is not in its request")
        start, end = found.span()
        if not any(left <= start < right for left, right in glosses):
            offsets.append((start, end))
            tags.append(tag[:2] + _SAME_AS.get(tag[2:], tag[2:]))
    mentions: Offsets = {}
    for slot, first, last in tagged_spans(tags):
        end, length = (len(_detokenised(text[start : offsets[last][1]], language)) for start in (0, offsets[first][0]))
        mentions.setdefault(slot, []).append((end - length, end))
    return mentions


def _requests(path: Path, language: str, dropped: Counter[str]) -> Iterator[Json]:
    matching = {"ignore": ["spaces", "punctuation"]} if language in _UNSPACED else NAMES
    for position, block in enumerate(path.read_text(encoding="utf-8-sig").strip().split("\n\n"), 1):
        lines = block.split("\n")
        notes = {key: value for key, _, value in (line.partition(" = ") for line in lines if line.startswith("#"))}
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        state = _detokenised(notes["# text"], language)
        topic = notes["# intent"].partition("/")[0]
        about, slots = _TOPICS[topic]
        mentions = _mentions(notes["# text"], rows, language)
        entries = {}
        for slot in slots.split():
            if slot == "reference" and language in _WITHOUT_REFERENCE:
                dropped['"reference" in Arabic and Turkish, where it is part of another word'] += 1
                continue
            description = f"{_SLOTS[slot]}. Quote this request about {about}, one item a mention."
            entries[slot.replace("/", "_")] = (
                field("list[text]", description, **matching),
                gold([state[start:end] for start, end in mentions.get(slot, ())], state),
            )
        dropped["labels of a kind that is not asked of the request's topic"] += len(
            mentions.keys() - {*slots.split(), "reference-part"}
        )
        offsets = {slot.replace("/", "_"): spans for slot, spans in mentions.items()}
        yield case(f"{language}-{position}", state, entries, offsets, language=language, topic=topic)


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    for language, path in zip(_FILES, paths, strict=True):
        yield from _requests(path, language, dropped)


FAMILY = Family(
    name="xsid",
    title="Requests to an assistant, in 13 languages",
    homepage="https://github.com/mainlp/xsid",
    licence=CC_BY_SA,
    credit=(
        "Rob van der Goot and the other authors of xSID, who translated and labelled requests from the Snips and "
        "Facebook data sets. The Lithuanian is from Winkler and others."
    ),
    citation=(
        "Van der Goot and others. From Masked Language Modeling to Translation: Non-English Auxiliary Tasks Improve "
        "Zero-shot Spoken Language Understanding. NAACL 2021. For Lithuanian, Winkler and others, LREC-COLING 2024."
    ),
    changes=(
        "Version 0.7, without its dialects. Each slot is a list of quotations, and all requests on a topic have the "
        "same slots. Three slots for weather are one. A tokeniser's spaces, and the English spellings in brackets in "
        "Serbian, are removed. Japanese has only the first 250 requests, so its score compares with no other."
    ),
    splits={
        "test": tuple(
            Pin("xsid", _PREFIX, f"data/xSID-0.7/{language}.test.conll", *pinned) for language, pinned in _FILES.items()
        )
    },
    convert=_convert,
    languages=tuple(_FILES),
)
