"""What decides the results of a user's function, as plain values that are the same in every process."""

import copyreg
import functools
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_DEEPEST = 40  # Well within Python's limit on recursion.


def in_plain_values(value: Any) -> Any:
    """An option as plain values, for a signature."""
    if isinstance(value, Mapping):
        return [[str(key), in_plain_values(each)] for key, each in value.items()]
    if isinstance(value, list | tuple):
        return list(map(in_plain_values, value))
    return function_identity(value) if callable(value) else value


def function_identity(function: Any) -> list[str]:
    """A function's name, its source if that is available, and a hash of any values that it holds or refers to."""
    name, digests = getattr(function, "__qualname__", type(function).__qualname__), _Digests()
    has_state = digests.state_of(function) if isinstance(function, FunctionType) else not _is_only_a_name(function)
    return [name, *_source(function), *([digests.of(function)] if has_state else [])]


def _source(value: Any) -> list[str]:
    with suppress(OSError, TypeError):
        return [inspect.getsource(value).strip()]
    return []


def _is_only_a_name(function: Any) -> bool:
    """Whether it is a function of a compiled module, and bound to no object."""
    return inspect.isbuiltin(function) and isinstance(function.__self__, ModuleType | None)


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), "<frozen"


def _is_installed(value: Any) -> bool:
    """Whether it is a module, or a library's function or class. Their globals and caches are not hashed."""
    if isinstance(value, FunctionType):
        return value.__code__.co_filename.startswith(_library_folders())
    if isinstance(value, type):
        file = getattr(inspect.getmodule(value), "__file__", None) or ""
        return value.__module__ in sys.stdlib_module_names or file.startswith(_library_folders())
    return isinstance(value, ModuleType) or _is_only_a_name(value)


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if isinstance(each, CodeType)))


class _Digests:
    """Hashes any value. `repr` and `pickle` show addresses and the order of sets, and `pickle` refuses a lambda."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, str]] = {}  # Holding each value keeps its id from being used again.
        self._depth = 0

    def of(self, value: Any) -> str:
        if isinstance(value, str | bytes | int | float | None):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, type(value).__qualname__  # For a value that holds itself.
            if self._depth < _DEEPEST:
                self._depth += 1
                parts = repr(list(map(self.of, self._parts(value))))
                self._depth -= 1
                self._known[id(value)] = value, hashlib.sha256(parts.encode("utf-8", "surrogatepass")).hexdigest()
        return self._known[id(value)][1]

    def state_of(self, function: FunctionType) -> list[Any]:
        """The values that a function's source does not show: its defaults, closure and globals."""
        code, source = function.__code__, "".join(_source(function))
        state: list[Any] = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).items()]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                state.append(cell.cell_contents)
        if not _is_installed(function):
            named = (
                (name, function.__globals__[name]) for name in sorted(_names_in(code) & function.__globals__.keys())
            )
            state += [(name, value) for name, value in named if not _is_installed(value)]
        # The source of a lambda is its whole line, which may hold another.
        return [*state, code] if not source or (code.co_name == "<lambda>" and source.count("lambda") > 1) else state

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if isinstance(value, set | frozenset):
            return sorted(map(self.of, value))
        if type(value) is dict:
            return sorted(map(self.of, value.items()))
        if isinstance(value, FunctionType):
            return [value.__qualname__, *_source(value), *self.state_of(value)]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if _is_installed(value):
            return [getattr(value, "__module__", None), value.__name__]
        if isinstance(value, type):
            own = {name: each for name, each in vars(value).items() if callable(each) or not name.startswith("__")}
            return [value.__qualname__, value.__bases__, own]
        if isinstance(value, property):
            return [value.fget]
        if (wrapped := inspect.getattr_static(value, "__wrapped__", None)) and not inspect.isdatadescriptor(wrapped):
            return [wrapped]  # Such as a function with a cache, whose contents decide nothing.
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        return [type(value), *_reduced(value)]


def _reduced(value: Any) -> list[Any]:
    """An object's state as `copy` sees it. One that cannot be copied, such as a lock, shows only its attributes."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        parts = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return [getattr(value, "__dict__", None)]
    return [parts] if isinstance(parts, str) else [*parts[:3], *(list(items or ()) for items in parts[3:5])]
