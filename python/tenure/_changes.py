"""Notifications."""

import logging
import weakref
from collections.abc import Callable
from typing import Self

from tenure import _native


class Changes:
    """What one commit, undo, redo or refresh changed. It can be asked until the callback returns."""

    def __init__(self, store: _native.Store, commit: int) -> None:
        self._store = store
        self._commit = commit

    def paths(self) -> list[str]:
        """The outermost places that changed, as sorted JSON Pointers such as `/jobs/3/tries`."""
        return self._store.paths(self._commit)

    def touches(self, proxy: object) -> bool:
        """Whether this list, dict, set or record changed, or anything under it. True once it has left the file."""
        return self._store.touches(self._commit, proxy)


class Subscription:
    """A callback of `on_change`. It lasts until `cancel`, the end of a `with` block, or the closing of the file."""

    def __init__(self, subscribers: "Subscribers", callback: Callable[[Changes], object]) -> None:
        self._subscribers = weakref.ref(subscribers)
        self.callback = callback

    def cancel(self) -> None:
        """Ends it. Once this returns, the callback is not running on another thread."""
        if subscribers := self._subscribers():
            subscribers.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.cancel()


class Subscribers:
    """The subscriptions of one file. While there are any, its store keeps this alive."""

    def __init__(self, store: _native.Store) -> None:
        self._store = store
        self._all: dict[Subscription, None] = {}

    def add(self, callback: Callable[[Changes], object]) -> Subscription:
        """It first hears of the next commit."""
        added = Subscription(self, callback)
        with _native.lock(self._store):
            self._store.listen(self._tell)
            self._all[added] = None
        return added

    def remove(self, *ended: Subscription) -> None:
        """Without an argument, all of them."""
        with _native.lock(self._store):
            for one in ended or list(self._all):
                self._all.pop(one, None)
            if not self._all:
                self._store.listen(None)

    def _tell(self, commit: int) -> None:
        changes = Changes(self._store, commit)
        for one in list(self._all):
            try:
                if one in self._all:
                    one.callback(changes)
            except Exception:
                logging.getLogger("tenure").exception("an on_change callback failed; the commit stands")
