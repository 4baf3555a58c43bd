"""Lets a proxy go with its value when that is stored, or comes back."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tenure import _native
from tenure._scalars import Choice, Some, is_sequence


def _parts_of(value: Any) -> Any:
    """A list or a dict of what it holds directly, or None if it holds nothing."""
    if isinstance(value, _native.Proxy):
        parts, names = _native.contents(value), _native.binding_of(value).field_names
        return dict(zip(names, parts, strict=True)) if names else parts
    if isinstance(value, list | tuple | dict):
        return value
    if is_sequence(value):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _pairs(left: Any, right: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(left, dict) and isinstance(right, dict):
        return ((part, right[key]) for key, part in left.items() if key in right)
    return zip(left, right, strict=False) if not isinstance(left, dict) and not isinstance(right, dict) else ()


class _Walk:
    """Goes through two values side by side, at any depth, and through each pair of containers once."""

    def __init__(self, left: object, right: object) -> None:
        self._waiting: list[tuple[Any, Any]] = [(left, right)]
        self._entered: dict[tuple[int, int], object] = {}

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        while self._waiting:
            left, right = self._waiting.pop()
            if left is not right and (id(left), id(right)) not in self._entered:
                yield left, right

    def enter(self, left: object, right: object, left_parts: Any, right_parts: Any) -> None:
        self._entered[id(left), id(right)] = (left, right)
        self._waiting.extend(_pairs(left_parts, right_parts))


_LEAVES = (int, str, float, bytes, bool, type(None))


def same(left: object, right: object) -> bool:
    """Stricter than `==`, but a NaN is the same as another. It calls no `__eq__` of a record."""
    walk = _Walk(left, right)
    for one, other in walk:
        if type(one) is not type(other):
            return False
        parts = None if type(one) in _LEAVES else _parts_of(one)
        if parts is None:
            if one != other and (one == one or other == other):
                return False
            continue
        other_parts = _parts_of(other)
        if len(parts) != len(other_parts) or (isinstance(parts, dict) and parts.keys() != other_parts.keys()):
            return False
        walk.enter(one, other, parts, other_parts)
    return True


def _unwrapped(value: Any) -> Any:
    while isinstance(value, Choice | Some):
        value = value.value
    return value


def follow(source: object, stored: object) -> None:
    """Tells each proxy within `source` where its value now is within `stored`."""
    walk = _Walk(source, stored)
    for one, other in walk:
        given, placed = _unwrapped(one), _unwrapped(other)
        if given is placed or type(placed) in _LEAVES:
            continue
        # First, since a proxy that moves shows the new parts.
        parts = _parts_of(given)
        are_proxies = isinstance(given, _native.Proxy) and isinstance(placed, _native.Proxy)
        if parts is not None and (not are_proxies or _native.link(given, placed)):
            walk.enter(one, other, parts, _parts_of(placed) or ())


def rejoin_if_same(outside: object, stored: object) -> None:
    """Puts a proxy back, if it has not been changed in the meantime."""
    if same(outside, stored):
        follow(outside, stored)
