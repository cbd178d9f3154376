"""Schema-Guided Dialogue: what the user has settled on by the end of a conversation with an assistant."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fieldscore.families._family import (
    CC_BY_SA,
    Family,
    Json,
    Offsets,
    Pin,
    case,
    derived,
    exact,
    field,
    github,
    gold,
    letters,
    number,
    read_json,
    starts_of,
)
from fieldscore.families._matching import NAMES

_PREFIX = github("google-research-datasets/dstc8-schema-guided-dialogue", "e852981ae34990f4358979625854259302feaa78")
# The schema, then the eleven test files in which each dialogue uses one service.
_FILES = (
    ("schema", 54_864, "0b4af32e01695aec4788681fe6b22fb7ee908907269f5ac7167d01f4c4132bcb"),
    ("dialogues_001", 2_039_827, "1fa13b0fe607100bc66ed15e0490df9c52a2cec087ca9733e0f506755eef0ada"),
    ("dialogues_002", 1_954_151, "b3b2a2596fad9146e96e4e1aa288f975332e2c7a3153bb2379d75e8d71c35a20"),
    ("dialogues_003", 1_817_838, "b595a04f7848aed76d11e82250089023e42a6e5ce047c78b8ddd0f4856dcbecb"),
    ("dialogues_004", 2_554_643, "5468f85dd867c7cc825aa6918980dd3142c95c926d685a56803b91cd2d3eb379"),
    ("dialogues_005", 1_908_492, "9f344d5660b5d8bf6935f72cf4dc11149caaf9febf688fd748eacbe262c67c2b"),
    ("dialogues_006", 1_932_663, "249d591df0c32b5518560c37a02cdc09b147ea4f95d1373ac22d42c656788ab7"),
    ("dialogues_007", 2_120_186, "24c5c86501aa50d045f4ba8822bf06606967261365fc5ca6ffa8f7375bd54935"),
    ("dialogues_008", 2_119_144, "e4ecce8acdd5b3657de7a7660b9bcd339d88a629147711ad2545b695666279c5"),
    ("dialogues_009", 1_945_100, "5d30edca006e4b4159a8027d68c3bcd241447d2257deb51b467b9aeefa7b1158"),
    ("dialogues_010", 1_376_297, "b4fc2c16d0cb46e14d0def357f4a941ee61fad3c6c8dd430ac8bae6145f1e4d0"),
    ("dialogues_011", 1_017_746, "1c2e312ce653bdd4ba1fe74b44ef20b36bab74b8ccf7bc2e591c632d5492a21b"),
)
# The simulator's "today", which no dialogue states.
_TODAY = "Today is Friday, 1 March 2019."
# Upstream's dialogue state includes what the assistant proposes only for the slots of a booking or purchase.
_AGREED = "Give what the user last asked for, or was offered and did not turn down. Otherwise null."
_ASKED = "Give what the user last asked for. Null if the user named none, even if the assistant did."


def _field(slot: Json) -> Json:
    """A slot's field. Upstream's schema has no types, so the type goes by the slot's name."""
    name, subject = slot["name"], slot["description"].rstrip(".")
    wanted = _AGREED if slot["is_booked"] else _ASKED
    description = f"{subject[0].upper()}{subject[1:]}. {wanted}"
    words = name.split("_")
    if "date" in words or "time" in words:
        return field("date" if "date" in words else "time", description)
    if name == "stay_length":
        return exact("duration", description, unit="days")
    if name == "amount":
        return field("number", f"{subject}, in dollars. {wanted}", decimals=2)
    if name.startswith("number_of_") or name in ("num_passengers", "star_rating", "rating", "year"):
        return exact("number", description)
    if slot["is_categorical"]:
        return field("text", description, choices=list(slot["possible_values"]))
    return field("text", description, **NAMES)


def _slots(service: Json) -> list[Json]:
    """The slots that a user can fill. The others are only ever told to the user."""
    uses = {
        (name, intent["is_transactional"])
        for intent in service["intents"]
        for name in (*intent["required_slots"], *intent["optional_slots"])
    }
    asked = {name for name, _ in uses}
    return [slot | {"is_booked": (slot["name"], True) in uses} for slot in service["slots"] if slot["name"] in asked]


def _canonical_forms(dialogue: Json) -> dict[tuple[str, str], str]:
    """The simulator's own value for each (slot, wording) that either speaker used."""
    return {
        (action["slot"], wording): canonical
        for turn in dialogue["turns"]
        for frame in turn["frames"]
        for action in frame["actions"]
        for wording, canonical in zip(action["values"], action["canonical_values"], strict=True)
    }


def _mentions(turns: list[Json], next_lines: list[int]) -> Offsets:
    """Where either speaker gives each slot any value. `next_lines` has the start of the line after each turn's."""
    mentions: Offsets = {}
    for turn, next_line in zip(turns, next_lines, strict=True):
        start = next_line - 1 - len(turn["utterance"])
        for each in turn["frames"][0]["slots"]:
            mentions.setdefault(each["slot"], []).append((start + each["start"], start + each["exclusive_end"]))
    return mentions


def _gold(declared: Json, canonical: str, wordings: list[str], state: str) -> Json:
    if declared["type"] in ("number", "duration"):
        return gold(number(canonical), state.removeprefix(_TODAY))
    if declared["type"] != "text":
        return derived(canonical)
    if "choices" in declared["options"]:
        return gold(canonical, state)
    return gold(
        next((form for form in (canonical, *wordings) if form in state), canonical), state, [canonical, *wordings]
    )


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    services = {service["service_name"]: _slots(service) for service in read_json(paths[0])}
    for dialogue in (dialogue for path in paths[1:] for dialogue in read_json(path)):
        (service,), turns = dialogue["services"], dialogue["turns"]
        lines = [f"{'User' if turn['speaker'] == 'USER' else 'Assistant'}: {turn['utterance']}" for turn in turns]
        state = "\n".join((_TODAY, "", *lines))
        chosen = [turn for turn in turns if turn["speaker"] == "USER"][-1]["frames"][0]["state"]["slot_values"]
        forms, text, entries = _canonical_forms(dialogue), letters(state), {}
        mentions, offsets = _mentions(turns, starts_of((_TODAY, "", *lines), "\n")[3:]), {}
        for slot in services[service]:
            name, declared, said = slot["name"], _field(slot), chosen.get(slot["name"])
            if set(slot["possible_values"]) == {"True", "False"}:
                dropped["yes-or-no slots"] += 1
            elif not said and slot["is_booked"] and any(other == name for other, _ in forms):
                dropped["slots that upstream leaves empty though a value was offered"] += 1
            elif not said:
                entries[name] = declared, gold(None, state)
            elif "dontcare" in said:
                dropped["slots where the user has no preference"] += 1
            elif not slot["is_categorical"] and not any(letters(wording) in text for wording in said):
                dropped["values that nobody says"] += 1
            else:
                canonical = forms[name, said[0]]
                wordings = [wording for (other, wording), form in forms.items() if (other, form) == (name, canonical)]
                entries[name] = declared, _gold(declared, canonical, wordings, state)
                offsets[name] = [span for span in mentions.get(name, ()) if state[slice(*span)] in wordings]
        yield case(dialogue["dialogue_id"], state, entries, offsets, service=service)


FAMILY = Family(
    name="sgd",
    title="Bookings and requests in dialogues",
    homepage="https://github.com/google-research-datasets/dstc8-schema-guided-dialogue",
    licence=CC_BY_SA,
    credit="Google Research. A simulator made the outlines and their labels; crowd workers put them into words.",
    citation=(
        "Rastogi, Zang, Sunkara, Gupta and Khaitan. Towards Scalable Multi-domain Conversational Agents: "
        "The Schema-Guided Dialogue Dataset. AAAI 2020."
    ),
    changes=(
        "Only test dialogues with one service are used. Gold is the user's last dialogue state, typed by us, with "
        "each wording of a name as an alternative. Today's date is put above the transcript."
    ),
    splits={"test": tuple(Pin("sgd", _PREFIX, f"test/{name}.json", size, sha256) for name, size, sha256 in _FILES)},
    convert=_convert,
)
