"""What all proxies have in common."""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tenure import _native
from tenure._errors import ClosedError
from tenure._scalars import Choice, Some

_T = TypeVar("_T")


def is_stored(proxy: object) -> bool:
    """Whether this is a list, dict, set or record in a file, so that a change to it is saved."""
    return isinstance(proxy, _native.Proxy) and _native.is_stored(proxy)


def plain(value: _T) -> _T:
    """A deep copy in plain lists, dicts, sets and dataclasses, which has nothing to do with the file."""
    return cast(_T, _plain(value, {}))


def _plain(value: Any, copies: dict[int, tuple[object, object]]) -> Any:
    if id(value) in copies:
        return copies[id(value)][1]

    def remember(made: Any) -> Any:
        copies[id(value)] = (value, made)
        return made

    if isinstance(value, _native.Proxy):
        with _native.hold(value):
            if (whole := _native.copy_plain(value)) is not None:
                return remember(whole)
            parts, binding = _native.contents(value), _native.binding_of(value)
        made = remember(binding.new_plain())
        if binding.field_names:
            parts = dict(zip(binding.field_names, parts, strict=True))
    elif type(value) in (list, dict, set):
        parts, made = value, remember(type(value)())
    elif type(value) is tuple:
        return tuple(_plain(part, copies) for part in value)
    elif isinstance(value, Choice | Some):
        return dataclasses.replace(value, value=_plain(value.value, copies))
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        made = remember(copy.copy(value))
    else:
        return value

    if isinstance(made, list):
        made.extend(_plain(part, copies) for part in parts)
    elif isinstance(made, set):
        made.update(parts)
    elif isinstance(made, dict):
        made.update((key, _plain(part, copies)) for key, part in parts.items())
    else:
        for name, part in dict(parts).items():
            object.__setattr__(made, name, _plain(part, copies))
    return made


def shown(proxy: _native.Proxy, show: Callable[[], str]) -> str:
    """A `repr` that a debugger can also take of a closed file."""
    try:
        return show()
    except ClosedError:
        return f"<{type(proxy).__name__} of a closed file>"


class Stored(_native.Proxy):
    """A live value. Its deep copies and its pickles are plain."""

    __slots__ = ()

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return plain(self)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return copy.copy, (plain(self),)
