"""Seeded random choices, and the different ways of writing a value in a generated document."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any, TypeVar

from fieldscore.families._family import WEEKDAYS, Json

Item = TypeVar("Item")

# Spelt out here because `strftime` follows the machine's locale.
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_GIVEN = (
    "Amara", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran", "Hana", "Iñigo", "Jun", "Kavya", "Lars",
    "Maëlle", "Nadir", "Oona", "Pavel", "Rosa", "Sefa", "Tomás", "Yusuf",
)  # fmt: skip
_FAMILY = (
    "Abara", "Brandvold", "Castell", "Dunmore", "Eskola", "Farrokh", "Greaves", "Hoshino", "Ilves", "Jaramillo",
    "Köhler", "Lindqvist", "Mbeki", "Novak", "O'Rell", "Pillai", "Quill", "Rask", "Sandoval", "Thorne",
)  # fmt: skip
_STEMS = ("Alder", "Bright", "Copper", "Dun", "Elm", "Fern", "Gale", "Harrow", "Iron", "Kestrel", "Lark", "Marl")
_ENDINGS = ("field", "gate", "mere", "wick", "stone", "bridge", "holt", "moor")


@dataclass(frozen=True)
class Fact:
    """One thing that a document says: as a labelled line of a form, or as one of several sentences."""

    value: str
    labels: Sequence[str]
    sentences: Sequence[str]


@dataclass(frozen=True)
class Document:
    """A text with the value that it gives for each field, or None. The `computed` fields' values are not in it."""

    text: str
    layout: str
    fields: Json
    values: dict[str, Any]
    computed: tuple[str, ...] = ()


class Writer:
    """Makes one document's random choices, and writes all its dates and times in one style."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed)
        self.layout = self.pick(("form", "letter", "notes"))
        self._date_style = self.between(0, 5)
        self._clock_style = self.between(0, 2)

    # Only `random()` is promised to give the same numbers in every Python, so the rest is built on it.
    def between(self, low: int, high: int) -> int:
        return low + int(self._random.random() * (high - low + 1))

    def chance(self, share: float) -> bool:
        return self._random.random() < share

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random.random())

    def some(self, items: Sequence[Item], low: int, high: int) -> list[Item]:
        return self.shuffled(items)[: self.between(low, high)]

    def maybe(self, share: float, value: Item) -> Item | None:
        return value if self.chance(share) else None

    def people(self, count: int) -> list[str]:
        names = zip(self.shuffled(_GIVEN)[:count], self.shuffled(_FAMILY), strict=False)
        return [f"{given} {family}" for given, family in names]

    def places(self, count: int) -> list[str]:
        return [stem + self.pick(_ENDINGS) for stem in self.shuffled(_STEMS)[:count]]

    def code(self, *prefixes: str) -> str:
        return f"{self.pick(prefixes)}{self.pick(('-', '', '/'))}{self.between(1000, 99999)}"

    def day(self) -> date:
        return date(2023, 1, 1) + timedelta(days=self.between(0, 1000))

    def date(self, day: date) -> str:
        """Write a date. No style is like 03/04/2024, whose day and month a reader could not tell apart."""
        month = _MONTHS[day.month - 1]
        suffix = "th" if 11 <= day.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        return (
            day.isoformat(),
            f"{day.day} {month} {day.year}",
            f"{month} {day.day}, {day.year}",
            f"{day.day:02}-{month[:3]}-{day.year}",
            f"{WEEKDAYS[day.weekday()][:3]} {day.day} {month[:3]} {day.year}",
            f"{day.day}{suffix} {month} {day.year}",
        )[self._date_style]

    def clock(self, moment: time | datetime) -> str:
        hour, half = moment.hour % 12 or 12, "am" if moment.hour < 12 else "pm"
        return (
            f"{moment.hour:02}:{moment.minute:02}",
            f"{hour}:{moment.minute:02} {half.upper()}",
            f"{hour}.{moment.minute:02}{half}" if moment.minute else f"{hour}{half}",
        )[self._clock_style]

    def minutes(self, count: int) -> str:
        hours, rest = divmod(count, 60)
        if not hours or self.chance(0.25):
            return f"{count} {self.pick(('minutes', 'min'))}"
        if not rest:
            return "an hour" if hours == 1 else f"{hours} hours"
        return f"{hours}.5 hours" if rest == 30 else self.pick((f"{hours}h {rest}m", f"{hours} hr {rest} min"))

    def series(self, items: Sequence[str]) -> str:
        if self.layout == "form" or len(items) == 1:
            return ", ".join(items)
        return f"{', '.join(items[:-1])} and {items[-1]}"

    def lay_out(self, facts: Sequence[Fact | None]) -> str:
        """Write the facts in a random order, in this document's layout."""
        told = self.shuffled([fact for fact in facts if fact])
        if self.layout == "form":
            shape = self.pick(("{}: {}", "{:<26} {}", "{:.<28} {}", "{} | {}"))
            return "\n".join(shape.format(self.pick(fact.labels), fact.value) for fact in told)
        sentences = [self.pick(fact.sentences).format(fact.value) for fact in told]
        if self.layout == "notes":
            bullet = self.pick(("- ", "* ", ""))
            return "\n".join(bullet + sentence.removesuffix(".") for sentence in sentences)
        return "\n\n".join(" ".join(sentences[start : start + 4]) for start in range(0, len(sentences), 4))


def fact(value: object, labels: str, *sentences: str) -> Fact | None:
    """A fact, or None if there is no value. `labels` are separated by `|`."""
    return None if value is None else Fact(str(value), labels.split("|"), sentences)


def yes_or_no(value: bool | None, labels: str, yes: Sequence[str], no: Sequence[str]) -> Fact | None:
    return None if value is None else fact("yes" if value else "no", labels, *(yes if value else no))
