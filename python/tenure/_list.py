"""A stored list."""

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, TypeVar, overload

from tenure import _native
from tenure._proxy import Stored, shown

_T = TypeVar("_T")


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[["List[Any]", object], Any]:
    def method(self: "List[Any]", other: object) -> Any:
        return compare(self.copy(), other.copy()) if isinstance(other, list | List) else NotImplemented

    return method


class List(_native.ListBase, Stored, MutableSequence[_T]):
    """A list in a file. It has all that `list` has, and each method that changes it is one commit."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: SupportsIndex, /) -> _T: ...
        @overload
        def __getitem__(self, index: slice, /) -> list[_T]: ...
        def __getitem__(self, index: Any, /) -> Any: ...
        def append(self, item: _T, /) -> None: ...

    def _get_slice(self, part: slice) -> list[_T]:
        with _native.hold(self):
            return [self[index] for index in range(*part.indices(len(self)))]

    def _set_slice(self, part: slice, values: Iterable[_T]) -> None:
        items = list(values)
        with _native.hold(self):
            indexes = range(*part.indices(len(self)))
            if indexes.step == 1:
                _native.splice(self, indexes.start, max(indexes.start, indexes.stop), items)
                return
            if len(items) != len(indexes):
                raise ValueError(
                    f"attempt to assign sequence of size {len(items)} to extended slice of size {len(indexes)}"
                )
            with _native.batch(self):
                for index, item in zip(indexes, items, strict=True):
                    self[index] = item

    def _delete_slice(self, part: slice) -> None:
        with _native.hold(self):
            indexes = range(*part.indices(len(self)))
            if not indexes:
                return
            if abs(indexes.step) == 1:
                _native.splice(self, min(indexes[0], indexes[-1]), max(indexes[0], indexes[-1]) + 1, ())
                return
            # Erasing them one by one would shift the others again and again.
            kept = [index for index in range(len(self)) if index not in indexes]
            with _native.batch(self):
                _native.reorder(self, [*kept, *indexes])
                _native.splice(self, len(kept), sys.maxsize, ())

    def __iter__(self) -> Iterator[_T]:
        index = 0
        try:
            while True:
                yield self[index]
                index += 1
        except IndexError:
            return

    def __reversed__(self) -> Iterator[_T]:
        def walk(indexes: range) -> Iterator[_T]:
            try:
                for index in indexes:
                    yield self[index]
            except IndexError:
                return

        return walk(range(len(self))[::-1])

    def insert(self, index: SupportsIndex, item: _T, /) -> None:
        """Inserts an item before an index."""
        with _native.hold(self):
            at = slice(operator.index(index), None).indices(len(self))[0]
            _native.splice(self, at, at, (item,))

    def extend(self, values: Iterable[_T], /) -> None:
        """Appends all the items, or none."""
        _native.splice(self, sys.maxsize, sys.maxsize, list(values))

    def pop(self, index: SupportsIndex = -1, /) -> _T:
        """Removes an item and returns it. A container goes on outside the file."""
        at = operator.index(index)
        with _native.hold(self):
            if not -len(self) <= at < len(self):
                raise IndexError("pop index out of range" if self else "pop from empty list")
            item: _T = self[at]
            del self[at]
        return item

    def index(self, item: Any, start: SupportsIndex = 0, stop: SupportsIndex = sys.maxsize, /) -> int:
        """The first index of an equal item."""
        with _native.hold(self):
            for at in range(*slice(operator.index(start), operator.index(stop)).indices(len(self))):
                if (found := self[at]) is item or found == item:
                    return at
        raise ValueError(f"{item!r} is not in list")

    def remove(self, item: _T, /) -> None:
        """Removes the first equal item."""
        with _native.hold(self):
            del self[self.index(item)]

    def clear(self) -> None:
        """Removes all items."""
        _native.splice(self, 0, sys.maxsize, ())

    def reverse(self) -> None:
        """Reverses in place. Proxies of the items follow them."""
        with _native.hold(self):
            _native.reorder(self, range(len(self))[::-1])

    def sort(self, *, key: Callable[[_T], Any] | None = None, reverse: bool = False) -> None:
        """Sorts in place, and stably. Proxies of the items follow them."""
        with _native.hold(self):
            items = self.copy()
            keys: list[Any] = items if key is None else [key(item) for item in items]
            order = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
            if len(self) != len(order):
                raise ValueError("list modified during sort")
            _native.reorder(self, order)

    def copy(self) -> list[_T]:
        """A plain list of the same items. Those that are containers are still live."""
        items: list[_T] = _native.contents(self)
        return items

    __copy__ = copy
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | List):
            return NotImplemented
        return self is other or (len(self) == len(other) and self.copy() == other.copy())

    def __add__(self, other: "list[_T] | List[_T]") -> list[_T]:
        return self.copy() + other.copy() if isinstance(other, list | List) else NotImplemented

    def __radd__(self, other: list[_T]) -> list[_T]:
        return other + self.copy() if isinstance(other, list) else NotImplemented

    def __iadd__(self, values: Iterable[_T]) -> Self:
        self.extend(values)
        return self

    def __mul__(self, count: SupportsIndex) -> list[_T]:
        return self.copy() * count

    __rmul__ = __mul__

    def __imul__(self, count: SupportsIndex) -> Self:
        with _native.hold(self):
            if (times := operator.index(count)) > 0:
                self.extend(self.copy() * (times - 1))
            else:
                self.clear()
        return self

    @recursive_repr("[...]")
    def __repr__(self) -> str:
        return shown(self, lambda: repr(self.copy()))
