"""An open file."""

import os
import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, Self, TypeVar

from tenure import _native
from tenure._changes import Changes, Subscribers, Subscription
from tenure._encryption import Key, Path, secret_of
from tenure._errors import DiskError, WrongTypeError, WrongValueError
from tenure._reports import Census, Recovery, Stats, Tally

_T = TypeVar("_T")
# How soon a signal is handled during `wait`.
_WAIT_SLICE_SECONDS = 0.1


class File(Generic[_T]):
    """A file that `open`, `follow` or `open_in_memory` has opened. Any thread may use it."""

    __slots__ = ("__weakref__", "_is_closed", "_name", "_store", "_subscribers", "_types")

    def __init__(self, store: _native.Store, name: str | None, types: Mapping[str, Any]) -> None:
        self._store = store
        self._name = name
        self._types = types
        self._subscribers = Subscribers(store)
        self._is_closed = False

    @property
    def root(self) -> _T:
        """The stored value. A change to it, at any depth, is in the file when that returns."""
        root: _T = self._store.root()
        return root

    @root.setter
    def root(self, value: _T) -> None:
        self._store.set_root(value)

    @property
    def name(self) -> str | None:
        """The path that it was opened by, or None in memory."""
        return self._name

    @property
    def types(self) -> Mapping[str, Any]:
        """The dataclass or enum of each named type in the file."""
        return self._types

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._is_closed

    def transaction(self, label: str = "", merge: int = 0) -> _native.Section:
        """For `with`: all of the block's changes or, if it raises, none. Other threads wait for it. It nests.

        It is one step of the history, under `label`. A `merge` other than 0 joins it to the last step, if that has the
        same number. As a decorator, it makes each call of a function a transaction.
        """
        if not isinstance(label, str) or not isinstance(merge, int):
            raise WrongTypeError("a label is a str, and merge is an int")
        return _native.transaction(self._store, label, merge)

    def read(self) -> _native.Section:
        """For `with`: keeps other threads and `take_turns` from changing the values between several reads."""
        return _native.read(self._store)

    def keep_history(self, steps: int | None = None, *, bytes: int | None = None) -> None:
        """Keeps up to so many commits in memory for `undo`, in up to so many bytes. None is no limit, and 0 is off."""
        if any(limit is not None and limit < 0 for limit in (steps, bytes)):
            raise WrongValueError("a limit of the history cannot be negative")
        self._store.keep_history(steps, bytes)

    def clear_history(self) -> None:
        """Forgets all steps."""
        self._store.clear_history()

    def undo(self) -> bool:
        """Takes back the last step, as a commit of its own. Returns whether there was one."""
        return self._store.undo()

    def redo(self) -> bool:
        """Does the last step that was undone again. Returns whether there was one."""
        return self._store.redo()

    @property
    def can_undo(self) -> bool:
        """Whether `undo` has a step to take."""
        return self._store.history()[0]

    @property
    def can_redo(self) -> bool:
        """Whether `redo` has a step to take."""
        return self._store.history()[1]

    @property
    def undo_label(self) -> str:
        """Of the step that `undo` would take."""
        return self._store.history()[2]

    @property
    def redo_label(self) -> str:
        """Of the step that `redo` would take."""
        return self._store.history()[3]

    @property
    def revision(self) -> int:
        """Names the present state while the file is open. It is equal again only after an undo or redo back to it."""
        return self._store.history()[4]

    @property
    def history_bytes(self) -> int:
        """The memory that the steps hold."""
        return self._store.history()[5]

    def on_change(self, callback: Callable[[Changes], object]) -> Subscription:
        """Calls back after each commit, undo, redo and refresh that changed something. It may read, but not edit."""
        if not callable(callback):
            raise WrongTypeError(f"expected a function, found {type(callback).__name__}")
        return self._subscribers.add(callback)

    def refresh(self) -> bool:
        """Moves a follower, or a file that takes turns, to the newest commit. Returns whether any value changed."""
        return self._store.refresh()

    def wait(self, timeout: float | None = None) -> bool:
        """Returns True once another writer has written since the last refresh, or False after so many seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while True:
            left = _WAIT_SLICE_SECONDS if deadline is None else deadline - time.monotonic()
            if self._store.wait(min(left, _WAIT_SLICE_SECONDS)):
                return True
            if deadline is not None and not left > _WAIT_SLICE_SECONDS:
                return False

    def sync(self) -> None:
        """Makes all commits so far survive a power cut."""
        self._store.sync()

    def backup(self, path: Path) -> None:
        """Writes the committed state to a new file, which replaces `path` atomically."""
        self._store.backup(os.fsencode(path))

    def compact(self) -> None:
        """Gives unused space back to the file system."""
        self._store.compact()

    def change_key(self, key: Key) -> None:
        """From now on only `key` opens this encrypted file. The data keeps its encryption; `rekey` renews that."""
        self._store.change_key(secret_of(key))

    def collect(self) -> None:
        """Frees the cycles of shared values that the root no longer reaches."""
        self._store.collect()

    def census(self) -> Census:
        """What is live in the file now."""
        allocations, size, by_type = self._store.census()
        return Census(allocations, size, {name: Tally(*tally) for name, tally in by_type.items()})

    def stats(self) -> Stats:
        """The file's size, and what has been written."""
        return Stats(*self._store.stats())

    def recovery(self) -> Recovery:
        """What opening found."""
        return Recovery(*self._store.recovery())

    def close(self) -> None:
        """Rolls back an open transaction, syncs and unlocks. The proxies of its values then raise `ClosedError`."""
        try:
            self._store.close()
        except DiskError:
            self._is_closed = True
            raise
        self._is_closed = True
        self._subscribers.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = "in memory" if self._name is None else repr(self._name)
        return f"<tenure.File {place}{', closed' if self._is_closed else ''}>"
