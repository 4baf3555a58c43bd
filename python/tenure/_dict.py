"""A stored dict."""

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, MutableMapping, ValuesView
from itertools import chain, islice, takewhile
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any, Self, TypeVar

from tenure import _native
from tenure._errors import WrongTypeError
from tenure._keys import walk_keys
from tenure._proxy import Stored, shown

_K = TypeVar("_K")
_V = TypeVar("_V")
_MISSING: Any = object()
_MOST_SHOWN_FROM_DISK = 10


class _Keys(KeysView[_K]):
    _mapping: "Dict[_K, Any]"

    def __iter__(self) -> Iterator[_K]:
        return iter(self._mapping)

    def __reversed__(self) -> Iterator[_K]:
        return reversed(self._mapping)

    def __repr__(self) -> str:
        return f"dict_keys({list(self)!r})"


class _Values(ValuesView[_V]):
    _mapping: "Dict[Any, _V]"

    def __iter__(self) -> Iterator[_V]:
        return (item for _, item in self._mapping.items())

    def __reversed__(self) -> Iterator[_V]:
        return (item for _, item in _with_items(self._mapping, reversed(self._mapping)))

    def __repr__(self) -> str:
        return f"dict_values({list(self)!r})"


class _Items(ItemsView[_K, _V]):
    _mapping: "Dict[_K, _V]"

    def __iter__(self) -> Iterator[tuple[_K, _V]]:
        return _with_items(self._mapping, iter(self._mapping))

    def __reversed__(self) -> Iterator[tuple[_K, _V]]:
        return _with_items(self._mapping, reversed(self._mapping))

    def __contains__(self, item: object) -> bool:
        return isinstance(item, tuple) and len(item) == 2 and super().__contains__(item)

    def __repr__(self) -> str:
        return f"dict_items({list(self)!r})"


def _with_items(mapping: "Dict[_K, _V]", keys: Iterable[_K]) -> Iterator[tuple[_K, _V]]:
    for key in keys:
        item = _native.get(mapping, key, _MISSING)
        if item is _MISSING:
            raise RuntimeError("dictionary keys changed during iteration")
        yield key, item


class Dict(_native.DictBase, Stored, MutableMapping[_K, _V]):
    """A dict in a file. It has all that `dict` has, and each method that changes it is one commit."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    if TYPE_CHECKING:

        def __getitem__(self, key: _K, /) -> _V: ...
        def __setitem__(self, key: _K, item: _V, /) -> None: ...

    fromkeys = staticmethod(dict.fromkeys)

    def __iter__(self) -> Iterator[_K]:
        return walk_keys(self, "dictionary")

    def __reversed__(self) -> Iterator[_K]:
        return walk_keys(self, "dictionary", backwards=True)

    def keys(self) -> _Keys[_K]:
        """A live view of the keys."""
        return _Keys(self)

    def values(self) -> _Values[_V]:
        """A live view of the values."""
        return _Values(self)

    def items(self) -> _Items[_K, _V]:
        """A live view of the pairs."""
        return _Items(self)

    def get(self, key: _K, default: Any = None, /) -> Any:
        """The value under a key, or else the default."""
        return _native.get(self, key, default)

    def setdefault(self, key: _K, default: Any = None, /) -> Any:
        """The value under a key, which is first stored if it is missing. It is live, and not the default itself."""
        with _native.hold(self):
            if key not in self:
                self[key] = default
            return self[key]

    def pop(self, key: _K, default: Any = _MISSING, /) -> Any:
        """Removes a key and returns its value. A container goes on outside the file."""
        with _native.hold(self):
            item = self[key] if default is _MISSING else _native.get(self, key, default)
            if _native.discard(self, key):
                _native.cut_loose(item)
        return item

    def popitem(self) -> tuple[_K, _V]:
        """Removes the last item and returns it."""
        with _native.hold(self):
            for key in reversed(self):
                return key, self.pop(key)
        raise KeyError("popitem(): dictionary is empty")

    def update(self, other: Any = (), /, **more: Any) -> None:
        """Stores all the items, or none."""
        if items := dict(other, **more):
            with _native.batch(self):
                for key, item in items.items():
                    self[key] = item

    def clear(self) -> None:
        """Removes all items."""
        _native.clear(self)

    def copy(self) -> dict[_K, _V]:
        """A plain dict of the same items. The values that are containers are still live."""
        items: dict[_K, _V] = _native.contents(self)
        return items

    __copy__ = copy

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return self is other or (len(self) == len(other) and self.copy() == dict(other.items()))

    def __or__(self, other: "dict[_K, _V] | Dict[_K, _V]") -> dict[_K, _V]:
        return self.copy() | other.copy() if isinstance(other, dict | Dict) else NotImplemented

    def __ror__(self, other: dict[_K, _V]) -> dict[_K, _V]:
        return other | self.copy() if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: Any) -> Self:  # type: ignore[misc]
        self.update(other)
        return self

    @recursive_repr("{...}")
    def __repr__(self) -> str:
        def show() -> str:
            if _native.binding_of(self).stored.kind != "disk_map" or len(self) <= _MOST_SHOWN_FROM_DISK:
                return repr(self.copy())
            first = repr(dict(islice(self.items(), _MOST_SHOWN_FROM_DISK)))
            return f"{first[:-1]}, ... {len(self) - _MOST_SHOWN_FROM_DISK} more}}"

        return shown(self, show)


def between(items: Mapping[_K, _V], low: _K, high: _K | None = None) -> Iterator[tuple[_K, _V]]:
    """The items of a stored `SortedDict` or `DiskDict`, from the key `low` to before `high`."""
    if not isinstance(items, Dict) or _native.binding_of(items).stored.kind == "map":
        raise WrongTypeError("between needs a SortedDict or a DiskDict that is in a file")
    keys: Iterable[Any] = chain([low] if low in items else [], walk_keys(items, "dictionary", after=(low,)))
    return _with_items(items, keys if high is None else takewhile(lambda key: key < high, keys))
