"""YAML, read as its version 1.2 is: `no`, `12:30`, `010` and dates are not turned into something else."""

import re
from typing import Any

import yaml

from fieldscore.core.base.errors import Code, InputError
from fieldscore.core.base.limits import MAX_NESTING, MAX_SCHEMA_NODES
from fieldscore.core.base.wording import show

_TAG = "tag:yaml.org,2002:"
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]{0,99})",
    "float": r"[-+]?(?:[0-9]*\.[0-9]+|[0-9]+\.|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?|[-+]?\.(?i:inf)|\.(?i:nan)",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {  # noqa: RUF012
        None: [(_TAG + kind, re.compile(rf"(?:{pattern})\Z")) for kind, pattern in _PLAIN_SCALARS.items()]
    }

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text)
        self.name = name
        self.depth = 0
        self.values = 0  # As if every alias were written out.
        self.extents: dict[yaml.Node, tuple[int, int]] = {}  # Each finished node's count of values, and its height.

    def fetch_flow_collection_start(self, token_class: Any) -> None:
        # The scanner looks far ahead of the composer, at a cost that grows with the square of the depth.
        if self.flow_level >= MAX_NESTING:
            raise self._refusal(f"this nests more than {MAX_NESTING} deep. Flatten it.", self.get_mark())
        super().fetch_flow_collection_start(token_class)

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark, is_alias, before = self.peek_event().start_mark, self.check_event(yaml.AliasEvent), self.values
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self._refusal(f"this nests more than {MAX_NESTING} deep. Flatten it.", mark)
        node: Any = super().compose_node(parent, index)
        self.depth -= 1
        if not is_alias:
            self.values += 1
            self.extents[node] = (
                self.values - before,
                1 + max((self.extents[each][1] for each in _held(node)), default=0),
            )
            self._check_keys(node)
        elif node in self.extents:
            self.values += self.extents[node][0]
        else:
            raise self._refusal("this alias stands inside its own anchor. Spell out the levels.", mark)
        if self.values > MAX_SCHEMA_NODES or self.extents[node][1] > MAX_NESTING:
            size = f"{MAX_SCHEMA_NODES:,} values or {MAX_NESTING} levels"
            raise self._refusal(f"with its aliases written out, this has more than {size}. Make it smaller.", mark)
        return node

    def _check_keys(self, node: yaml.Node) -> None:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise self._refusal(f"the key {show(key.value)} stands twice. Keep one.", key.start_mark)
                seen.add(key.value)

    def _refusal(self, problem: str, mark: Any) -> InputError:
        return InputError(problem, at=f"{self.name}:{mark.line + 1}")


def _held(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [member for pair in node.value for member in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def parse_yaml(text: str, name: str) -> Any:
    try:
        return _Loader(text, name).get_single_data()
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        place = f"{name}:{error.problem_mark.line + 1}" if error.problem_mark else name
        remedy = "Indent with spaces, and put quotes around text that has a colon or a bracket."
        if "\xa0" in text:
            remedy = "It has no-break spaces, as pasted text does. Type them again as plain spaces."
        raise InputError(f"broken YAML ({error.problem}). {remedy}", at=place, code=Code.BROKEN_SYNTAX) from None
    except RecursionError:
        raise InputError("this nests too deep. Flatten it.", at=name) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:  # A tag that lies: !!int x
        reason = str(error).partition("\n")[0][:100]
        raise InputError(
            f"broken YAML ({reason}). Use only plain text, numbers, lists and mappings.", at=name
        ) from None


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers = yaml.SafeDumper.yaml_implicit_resolvers | _Loader.yaml_implicit_resolvers


def as_yaml(document: Any) -> str:
    """The document as YAML, with text quoted wherever either version of YAML would read it as something else."""
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
