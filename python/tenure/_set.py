"""A stored set."""

import operator
from collections.abc import Callable, Iterable, Iterator, MutableSet
from collections.abc import Set as AbstractSet
from typing import Any, Self, TypeVar

from tenure import _native
from tenure._keys import walk_keys
from tenure._proxy import Stored, shown

_K = TypeVar("_K")


def _reflected(operate: Callable[[Any, Any], Any]) -> Callable[["Set[Any]", object], Any]:
    """The left operand decides the type of the result, as a `frozenset` does."""

    def method(self: "Set[Any]", other: object) -> Any:
        return operate(other, self.copy()) if isinstance(other, AbstractSet) else NotImplemented

    return method


class Set(_native.SetBase, Stored, MutableSet[_K]):
    """A set in a file. It has all that `set` has, and each method that changes it is one commit."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    @classmethod
    def _from_iterable(cls, keys: Iterable[Any]) -> set[Any]:
        return set(keys)

    def __iter__(self) -> Iterator[_K]:
        return walk_keys(self, "Set")

    def add(self, key: _K, /) -> None:
        """Adds a key, unless it is there."""
        with _native.hold(self):
            if key not in self:
                _native.add(self, key)

    def discard(self, key: _K, /) -> None:
        """Removes a key, if it is there."""
        _native.discard(self, key)

    def remove(self, key: _K, /) -> None:
        """Removes a key that must be there."""
        if not _native.discard(self, key):
            raise KeyError(key)

    def pop(self) -> _K:
        """Removes any key and returns it."""
        with _native.hold(self):
            for key in walk_keys(self, "Set", backwards=True):
                self.remove(key)
                return key  # type: ignore[no-any-return]
        raise KeyError("pop from an empty set")

    def clear(self) -> None:
        """Removes all keys."""
        _native.clear(self)

    def _change(self, removed: Iterable[Any], added: Iterable[Any]) -> None:
        removed, added = list(removed), list(added)
        with _native.batch(self):
            for key in removed:
                self.discard(key)
            for key in added:
                self.add(key)

    def update(self, *others: Iterable[_K]) -> None:
        """Adds the keys of the others."""
        self._change((), (key for other in others for key in other))

    def difference_update(self, *others: Iterable[Any]) -> None:
        """Removes the keys of the others."""
        self._change((key for other in others for key in other), ())

    def intersection_update(self, *others: Iterable[Any]) -> None:
        """Keeps the keys that all the others have."""
        with _native.hold(self):
            self._change(self.copy() - self.intersection(*others), ())

    def symmetric_difference_update(self, other: Iterable[_K], /) -> None:
        """Keeps the keys that just one of the two has."""
        keys = dict.fromkeys(other)
        with _native.hold(self):
            self._change((key for key in keys if key in self), (key for key in keys if key not in self))

    def copy(self) -> set[_K]:
        """A plain set of the same keys."""
        return set(_native.contents(self))

    __copy__ = copy
    __ror__ = _reflected(operator.or_)
    __rand__ = _reflected(operator.and_)
    __rsub__ = _reflected(operator.sub)
    __rxor__ = _reflected(operator.xor)

    def union(self, *others: Iterable[Any]) -> set[Any]:
        """As that of `set`, and so is its result."""
        return self.copy().union(*others)

    def intersection(self, *others: Iterable[Any]) -> set[_K]:
        """As that of `set`, and so is its result."""
        return self.copy().intersection(*others)

    def difference(self, *others: Iterable[Any]) -> set[_K]:
        """As that of `set`, and so is its result."""
        return self.copy().difference(*others)

    def symmetric_difference(self, other: Iterable[Any], /) -> set[Any]:
        """As that of `set`, and so is its result."""
        return self.copy().symmetric_difference(other)

    def issubset(self, other: Iterable[Any], /) -> bool:
        """Whether the other has every key of this."""
        return self.copy().issubset(other)

    def issuperset(self, other: Iterable[Any], /) -> bool:
        """Whether this has every key of the other."""
        return all(key in self for key in other)

    def __ior__(self, other: AbstractSet[Any]) -> Self:  # type: ignore[misc]
        if not isinstance(other, AbstractSet):
            return NotImplemented
        self.update(other)
        return self

    def __iand__(self, other: AbstractSet[Any]) -> Self:
        if not isinstance(other, AbstractSet):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __isub__(self, other: AbstractSet[Any]) -> Self:
        if not isinstance(other, AbstractSet):
            return NotImplemented
        self.difference_update(other)
        return self

    def __ixor__(self, other: AbstractSet[Any]) -> Self:  # type: ignore[misc]
        if not isinstance(other, AbstractSet):
            return NotImplemented
        self.symmetric_difference_update(other)
        return self

    def __repr__(self) -> str:
        return shown(self, lambda: "{" + ", ".join(map(repr, self)) + "}" if self else "set()")
