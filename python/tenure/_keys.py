"""Going through the keys of a dict or a set, a few at a time."""

from collections.abc import Iterator
from typing import Any

from tenure import _native

_MOST_AT_ONCE = 256


def walk_keys(
    proxy: _native.DictBase | _native.SetBase, name: str, backwards: bool = False, after: tuple[object, ...] = ()
) -> Iterator[Any]:
    """Each key, or each beyond the one in `after`. As in Python, a change of size ends it with an error."""
    size = len(proxy)

    def require_size() -> None:
        if len(proxy) != size:
            raise RuntimeError(f"{name} changed size during iteration")

    def the_rest(last: tuple[object, ...]) -> list[Any]:
        keys = list(_native.contents(proxy))[:: -1 if backwards else 1]
        if last and last[0] not in keys:
            raise RuntimeError(f"{name} keys changed during iteration")
        return keys[keys.index(last[0]) + 1 :] if last else keys

    def walk(last: tuple[object, ...]) -> Iterator[Any]:
        wanted = 1
        while True:
            require_size()
            some = _native.keys_after(proxy, last, backwards, wanted)
            for key in the_rest(last) if some is None else some:
                yield key
                require_size()
            if some is None or len(some) < wanted:
                return
            last, wanted = (some[-1],), min(4 * wanted, _MOST_AT_ONCE)

    return walk(after)
