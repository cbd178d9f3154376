"""What every field can do, and what a type of single value adds to that."""

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from ..base.errors import InputError, Part
from ..base.options import DEFAULTS, Options
from ..base.values import cell_text, fold, to_json_type
from ..base.wording import show, suggest
from ..matching.function_identity import in_plain_values
from ..matching.matcher import KeyMatcher, Matcher
from ..matching.options import MATCHING_OPTIONS, OF_ANY_FIELD, OF_VALUES, checked, threshold_problem
from ..matching.rules import STRICT, Rules
from ..matching.similarity import Compared
from ..matching.verdicts import Verdict, malformed
from .envelopes import unwrap
from .mentions.searchable import Searchable, Span

if TYPE_CHECKING:
    from .containers import RecordField

UNLABELLED = ...  # The gold of a field that nobody labelled.
KEYWORD = "x-fieldscore"  # Holds a field's options in a JSON Schema.
SCALARS: "dict[str, type[Scalar]]" = {}  # Each subclass of Scalar that names a `type` enters itself here.

Readings = dict[str, Any]  # A text's value under each convention that it could follow, such as each decimal mark.


class Use(Enum):
    """What a JSON Schema is for."""

    DESCRIBING = auto()
    SAVING = auto()  # It has the options too, so that it compiles to the same fields.
    DECODING = auto()  # It constrains a model's reply.


class Field:
    """A part of a schema. Other code asks about its shape through `item` and `record`, never about its class."""

    type: ClassVar[str]
    option_names: ClassVar[tuple[str, ...]] = ()
    expected: str  # Completes "not …" and "Write it as …".
    plain_type: ClassVar[Any] = None  # The Python type, if any, whose values `read` returns as they are.

    item: "Field | None" = None  # What it is a list of.
    record: "RecordField | None" = None  # The named fields that it holds, once or in each item. A leaf has none.
    scalar: "Scalar | None" = None  # For a leaf: itself, or what it is a list of.
    weight: float = 1.0  # How much a leaf counts. At 0 it is not scored.
    is_key: bool = False  # Whether it is the key of a map's entry, which pairs entries and is not scored.
    is_remark: bool = False  # Whether it is one of its record's `remarks`.
    is_ordered: bool = False  # For a list: whether its items must come in the gold's order.

    def __init_subclass__(cls) -> None:
        # A new `read` may refuse or change values that its parent's lets through.
        if "read" in vars(cls) and "plain_type" not in vars(cls):
            cls.plain_type = None

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        self.path = path
        self.description = description
        self.options: dict[str, Any] = {}
        self.in_line_item = False
        if options:
            self.set_options(options)

    def set_options(self, options: Mapping[str, Any]) -> None:
        for name in options:
            if name not in self.known_options():
                raise self.error(f"has the unknown option {show(name)}. {suggest(name, self.known_options())}")
        self.options = dict(options)
        if not MATCHING_OPTIONS.isdisjoint(options):
            self.options = checked(options, f"field {show(self.path)}")
            if problem := threshold_problem(self.options):
                raise self.error(problem)
            # Now, since what the function refers to may have changed by the time that a signature is asked for.
            self._compare_identity = in_plain_values(self.options.get("compare"))

    def known_options(self) -> tuple[str, ...]:
        return *self.option_names, *OF_ANY_FIELD

    def takes(self, option: str) -> bool:
        """Whether an option means anything for this field."""
        return bool(self.item) if option == "ordered" else option in (self.scalar or self).known_options()

    def settle_options(self, inherited: float) -> None:
        """Set `weight` and `is_ordered`, once the schema is complete. A field that states no weight inherits one."""
        if "ordered" in self.options and not self.item:
            raise self.error("has the option ordered, but is no list. Remove it.")
        self.is_ordered = self.options.get("ordered", False)
        self.weight = self.options.get("weight", inherited)
        if self.record:
            for member in self.record.fields.values():
                member.settle_options(self.weight)
            heaviest = max((leaf.weight for leaf in self.record.leaves), default=self.weight)
            self.weight = self.weight if self.weight and heaviest else heaviest
        elif self.scalar:
            self.scalar.weight = self.weight

    @property
    def line_item(self) -> "RecordField | None":
        """The record of each item, for a list of records."""
        return self.record if self.item else None

    @property
    def own_record(self) -> "RecordField | None":
        """The field itself if it is a record, and otherwise None."""
        return None if self.item else self.record

    def error(self, problem: str) -> InputError:
        return InputError(f"field {show(self.path)} {problem}")

    def unreadable(self, value: Any) -> InputError:
        """The error for a gold value of the wrong type or format."""
        return self.error(f"has type {self.type}, but its gold is {show(value)}. Write it as {self.expected}.")

    def unwrap(self, entry: Any) -> tuple[Any, dict[Any, Any] | None]:
        """This field's gold or answer without its `{"value": …}` envelope, and the envelope if there was one."""
        return unwrap(entry)

    def reshape(self, value: Any) -> Any:
        """A map, tuple, list of lists or free-form value as the records that it is scored as, if it fits."""
        return value

    def reshape_with_nulls(self, given: Any) -> Any:
        """As `reshape`, but a map keeps its null entries. In sampled gold, they say that an answer was invented."""
        return self.reshape(given)

    def suffixes(self, keys: list[Any]) -> list[str | None]:
        """For a map, what the entry with each key adds to its address."""
        raise NotImplementedError

    def read(self, value: Any) -> Any:
        """A leaf's value in one canonical JSON form, or None if it is of the wrong type or format."""
        raise NotImplementedError

    def judge(self, gold: Any, answer: Any, rules: Rules) -> Verdict:
        """Compare a leaf's answer with one gold value that `read` returned. Neither is null."""
        raise NotImplementedError

    def coerce(self, answer: Any, options: Options) -> Any:
        """A leaf's answer as its writer meant it. What cannot be read is left as it was, to be judged `invalid`."""
        raise NotImplementedError

    def as_gold(self, answer: Any, rules: Rules) -> Any:
        """A right answer in the form that gold needs, such as the choice that an alias means."""
        if self.item and self.scalar and isinstance(answer, list):
            return [self.scalar.as_gold(item, rules) for item in answer]
        if self.scalar is not self or answer is None or self.read(answer) is not None:
            return answer
        return self.scalar.read_answer(answer, rules) or answer

    def without_null_values(self, value: Any) -> Any:
        """A leaf's gold or answer, or None if the option `null_values` lists it. A list loses such items."""
        if self.record:
            return value  # Its items were read on their own.
        if self.item and isinstance(value, list):
            return [each for each in value if self.item.without_null_values(each) is not None] or None
        own = fold(given) if isinstance(given := to_json_type(value), str) else given
        listed = (fold(each) if isinstance(each, str) else each for each in self.options.get("null_values", ()))
        return (
            None if any(own == each and isinstance(own, bool) == isinstance(each, bool) for each in listed) else value
        )

    def in_order(self, values: Iterable[Any]) -> list[Any]:
        """A leaf's values, or a list's items, in one fixed order."""
        return sorted(values, key=None if self.scalar and self.scalar.is_of_one_type else repr)

    def from_table(self, value: Any) -> Any:
        """A typed value without what a table forced on it, such as a midnight on a date."""
        return value

    @property
    def asked_as(self) -> str:
        """What a prompt calls the type."""
        return self.type

    def schema_for(self, use: Use) -> dict[str, Any]:
        """The JSON Schema of a value that is not null."""
        raise NotImplementedError

    def json_schema(self, use: Use) -> dict[str, Any]:
        """The JSON Schema of an answer, which may be null. A prompt has the descriptions, so decoding needs none."""
        schema = self.schema_for(use)
        if "anyOf" in schema:
            schema["anyOf"].append({"type": "null"})
        elif "type" in schema:
            schema["type"] = [schema["type"], "null"]
        if "enum" in schema:
            schema["enum"] = [*schema["enum"], None]
        return schema | {"description": self.description} if self.description and use is not Use.DECODING else schema

    def to_dict(self) -> dict[str, Any]:
        """The field in the long form of a schema."""
        optional = {"description": self.description, "options": self.options}
        return {"type": self.type} | {key: value for key, value in optional.items() if value}

    def with_options(self, options: Mapping[str, Any], members: "dict[str, Field]") -> "Field":
        """A new field like this one, with other options, and with `members` as the fields of its `record`."""
        holder = self.with_members(members)
        holder.set_options(options)
        return holder

    def with_members(self, members: "dict[str, Field]") -> "Field":
        raise NotImplementedError

    def definition(self) -> Any:
        """What the signature hashes of this field. It is the same however the schema was written."""
        return self.path, self.type, sorted(self.scoring_options().items())

    def scoring_options(self) -> dict[str, Any]:
        """The options that can move a score, as plain values. `from` is left out: it concerns one system's keys."""
        if self.weight == 1 and MATCHING_OPTIONS.isdisjoint(self.options):
            return self.options
        options = {name: in_plain_values(each) for name, each in self.options.items() if name not in ("from", "weight")}
        if "compare" in options:
            options["compare"] = self._compare_identity
        return options if self.weight == 1 else options | {"weight": self.weight}


class Scalar(Field):
    """A type of single value. A new one needs only `type`, `expected`, `read` and `value_schema`."""

    other_names: ClassVar[tuple[str, ...]] = ()  # What people may write for `type`, to be told our word.
    json_names: ClassVar[tuple[str, ...]] = ()  # The JSON Schema types, or "string:FORMAT", that mean this type.
    convention: ClassVar[str | None] = None  # The option that settles a text with several readings.
    is_free_text: bool = False  # Any string is a value, and is expected to occur in the document as it is.
    has_place: bool = True  # False where a document says the value in its own words, as it does yes or no.
    takes_cells_as_shown: ClassVar[bool] = False  # Whether a number format is part of the value, as in INV-00417.
    is_of_one_type: ClassVar[bool] = True  # Otherwise its values do not sort, and True could pass for 1.
    may_hold_commas: ClassVar[bool] = False  # Whether one value with a comma could also be taken for two.
    _run = DEFAULTS

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "type" in vars(cls):
            SCALARS[cls.type] = cls

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        super().__init__(path, description, options)
        self.scalar = self
        self._matchers: dict[Rules, Matcher] = {}

    def __getstate__(self) -> dict[str, Any]:
        """The state to pickle. The matchers hold caches and closures, so they are made again when needed."""
        return {name: each for name, each in vars(self).items() if not isinstance(each, Matcher)} | {"_matchers": {}}

    def known_options(self) -> tuple[str, ...]:
        return *super().known_options(), *OF_VALUES

    def follow(self, options: Options) -> None:
        """Keep the run's options. `read_as` and unions of numbers and text follow its conventions."""
        self._run = options

    @classmethod
    def declared(cls, path: str, description: str, options: Mapping[str, Any]) -> "Scalar":
        """The field that a schema declares. Its options may call for a subclass."""
        return cls(path, description, options)

    def with_options(self, options: Mapping[str, Any], members: dict[str, Field]) -> "Scalar":
        return self.declared(self.path, self.description, options)

    @classmethod
    def implied_options(cls, node: Mapping[str, Any]) -> dict[str, Any]:
        """The options that follow from a JSON Schema's standard keywords, such as `choices` from `enum`."""
        return {}

    def read_answer(self, answer: Any, rules: Rules) -> Any:
        """As `read`, for a type whose well-formed answers depend on the rules."""
        return self.read(answer)

    def new_matcher(self, rules: Rules) -> Matcher:
        return KeyMatcher()

    def matcher(self, rules: Rules) -> Matcher:
        if rules not in self._matchers:
            if "compare" in self.options and not rules.ignores_matching:
                self._matchers[rules] = Compared(self.options["compare"], self.options.get("threshold", 1.0), self.path)
            else:
                self._matchers[rules] = self.new_matcher(rules)
        return self._matchers[rules]

    def item_matcher(self, rules: Rules) -> Matcher:
        """The matcher for the items of a list."""
        return self.matcher(rules)

    def judge(self, gold: Any, answer: Any, rules: Rules) -> Verdict:
        value = answer if type(answer) is self.plain_type else self.read_answer(answer, rules)
        if value is None:
            return malformed(self.expected)
        return (self._matchers.get(rules) or self.matcher(rules)).judge(gold, value)

    def identity(self, value: Any) -> Hashable:
        """A key that is equal for two answers with the same meaning, or None for a malformed one."""
        return None if (read := self.read_answer(value, STRICT)) is None else self.matcher(STRICT).key(read)

    def parse(self, text: str, options: Options) -> Readings:
        """What text could mean, in a cell or a coerced answer. A text with one meaning has it under the key ""."""
        value = self.read(text)
        return {} if value is None else {"": value}

    def text_of(self, value: Any) -> Any:
        """The text to parse when an answer is not a string, such as "1" for 1. Other values are left as they are."""
        return value

    def coerce(self, answer: Any, options: Options) -> Any:
        if self.means_null(answer, options):
            return None
        if self.read(answer) is not None or not isinstance(text := self.text_of(answer), str):
            return answer
        value = settled(self.parse(text, options), self.assumed_convention(options))
        return answer if value is None else value

    def means_null(self, answer: Any, options: Options) -> bool:
        if self.options and (own := self.options.get("null_words")) is not None:
            return isinstance(answer, str) and fold(answer) in ("", *map(fold, own))
        return options.means_null(answer)

    def assumed_convention(self, options: Options) -> str | None:
        """The decimal mark or date order by which to read an answer, which has no column to settle it."""
        return getattr(options, self.convention) if self.convention else None

    @cached_property
    def expected_as_text(self) -> str:
        """`expected` for a value that may be given as text, as in a sheet's cell."""
        return self.expected

    def from_cell(self, cell: Any) -> Any:
        """The value of a spreadsheet's cell that is no text, or None to read it as the text that it shows."""
        return self.read(cell)

    def remark(self, text: str, *, is_gold: bool) -> Part | None:
        """A warning about a cell that was read in the only sensible way, but perhaps not as it was meant."""
        return None

    def why_unreadable(self, text: str) -> str | None:
        """Why a cell cannot be read, if there is more to say than that it is not as `expected`."""
        return None

    def doubt_about(self, column: Mapping[str, Readings], options: Options) -> Part | None:
        """Why a column's texts, though each can be read, may all have been misread."""
        return None

    def spans(self, value: Any, document: Searchable) -> list[Span] | None:
        """Every place where a value occurs, or None if its type has no place. A malformed one is sought as text."""
        if (read := self.read(value)) is not None:
            return self.spans_of_read(read, document)
        return document.spelt(self.spelling(value))

    def spans_of_read(self, value: Any, document: Searchable) -> list[Span]:
        """`spans` for a value that `read` returned."""
        return document.spelt(self.spelling(value))

    def spelling(self, value: Any) -> str:
        """How a document would most likely write a value."""
        text = None if isinstance(value, list | dict | None) else cell_text(value)
        return text if isinstance(text, str) else ""

    def says_nothing(self, value: Any) -> bool:
        """Whether a model might answer so for a window of a long document that lacks the fact."""
        return not str(value).strip()

    def value_schema(self) -> dict[str, Any]:
        """The JSON Schema of a value."""
        raise NotImplementedError

    def schema_for(self, use: Use) -> dict[str, Any]:
        schema = self.value_schema()
        if use is not Use.SAVING:
            return schema
        is_implied = scalar_meant_by(schema["type"], schema.get("format")) is SCALARS[self.type]
        implied = self.implied_options(schema) if is_implied else {}
        unsaid = {} if is_implied else {"type": self.type}
        unsaid |= {name: value for name, value in self.options.items() if name not in implied}
        return schema | {KEYWORD: unsaid} if unsaid else schema


def scalar_meant_by(json_type: Any, json_format: Any) -> type[Scalar] | None:
    """The type of field that a JSON Schema's `type` and `format` mean."""
    names = (f"{json_type}:{str(json_format).strip().lower()}", json_type)
    return next((kind for name in names for kind in SCALARS.values() if name in vars(kind).get("json_names", ())), None)


def settled(readings: Readings, convention: str | None) -> Any:
    """The value that all readings agree on, or else the convention's reading. None if there is neither."""
    values = set(readings.values())
    return values.pop() if len(values) == 1 else readings.get(convention or "")
