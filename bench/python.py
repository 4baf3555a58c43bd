"""Changes and reads one field of one of many small dicts, a commit each, beside Python's other stores."""

import argparse
import dbm.gnu
import pickle
import random
import shelve
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

import diskcache
import lmdb

import tenure

Items = dict[str, dict[str, Any]]
BATCH = 1000


@dataclass
class Store:
    """Each function takes a batch of keys, so that no call is timed but the store's own."""

    change: Callable[[Sequence[str]], None]
    read: Callable[[Sequence[str]], int]
    read_all: Callable[[], int]


def over_mapping(mapping: Any) -> Store:
    """For a store that saves a value only when that is assigned."""

    def change(keys: Sequence[str]) -> None:
        for key in keys:
            item = mapping[key]
            item["tries"] = 1
            mapping[key] = item

    def read(keys: Sequence[str]) -> int:
        return sum([mapping[key]["tries"] for key in keys])

    return Store(change, read, lambda: sum([mapping[key]["tries"] for key in mapping]))


@contextmanager
def with_tenure(folder: Path, items: Items) -> Iterator[Store]:
    with tenure.open(folder / "tenure", default=items) as file:
        root = file.root

        def change(keys: Sequence[str]) -> None:
            for key in keys:
                root[key]["tries"] = 1

        yield Store(change, over_mapping(root).read, lambda: sum([item["tries"] for item in root.values()]))


@contextmanager
def with_lmdb(folder: Path, items: Items, writemap: bool = False) -> Iterator[Store]:
    with lmdb.open(str(folder / "lmdb"), map_size=2**32, sync=False, metasync=False, writemap=writemap) as store:
        with store.begin(write=True) as writing:
            for key, item in items.items():
                writing.put(key.encode(), pickle.dumps(item, -1))

        def change(keys: Sequence[str]) -> None:
            for key in map(str.encode, keys):
                with store.begin(write=True) as writing:
                    item = pickle.loads(writing.get(key))
                    item["tries"] = 1
                    writing.put(key, pickle.dumps(item, -1))

        def read(keys: Sequence[str]) -> int:
            total = 0
            for key in map(str.encode, keys):
                with store.begin() as reading:
                    total += pickle.loads(reading.get(key))["tries"]
            return total

        def read_all() -> int:
            with store.begin() as reading:
                return sum([pickle.loads(item)["tries"] for _, item in reading.cursor()])

        yield Store(change, read, read_all)


@contextmanager
def with_sqlite(folder: Path, items: Items) -> Iterator[Store]:
    with closing(sqlite3.connect(folder / "sqlite", isolation_level=None)) as store:
        store.executescript("""
            PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            PRAGMA cache_size = -200000;
            CREATE TABLE items (key TEXT PRIMARY KEY, url TEXT, tries INTEGER, done INTEGER) WITHOUT ROWID; BEGIN""")
        store.executemany(
            "INSERT INTO items VALUES (?, ?, ?, ?)", [(key, *item.values()) for key, item in items.items()]
        )
        store.execute("COMMIT")
        # SQLite writes no page that has not changed, so each update must store a new number.
        serials = iter(range(2, 2**62))

        def change(keys: Sequence[str]) -> None:
            for key, serial in zip(keys, serials, strict=False):
                store.execute("UPDATE items SET tries = ? WHERE key = ?", (serial, key))

        def read(keys: Sequence[str]) -> int:
            return sum(
                [store.execute("SELECT tries != 0 FROM items WHERE key = ?", (key,)).fetchone()[0] for key in keys]
            )

        yield Store(change, read, lambda: sum([row[0] for row in store.execute("SELECT tries != 0 FROM items")]))


@contextmanager
def with_shelve(folder: Path, items: Items) -> Iterator[Store]:
    with dbm.gnu.open(str(folder / "shelve"), "nf") as backing, shelve.Shelf[Any](cast(Any, backing), -1) as store:
        store.update(items)
        yield over_mapping(store)


@contextmanager
def with_diskcache(folder: Path, items: Items) -> Iterator[Store]:
    with diskcache.Cache(str(folder / "diskcache"), eviction_policy="none") as store:
        with store.transact():
            for key, item in items.items():
                store[key] = item
        yield over_mapping(store)


STORES: dict[str, Callable[[Path, Items], AbstractContextManager[Store]]] = {
    "Tenure": with_tenure,
    "lmdb": with_lmdb,
    "lmdb, writemap": partial(with_lmdb, writemap=True),
    "sqlite3": with_sqlite,
    "shelve": with_shelve,
    "diskcache": with_diskcache,
}


def each_takes(call: Callable[[Sequence[str]], object], keys: Sequence[str], seconds: float, used: set[str]) -> float:
    """The mean time for one key."""
    chance = random.Random(1)
    spent, count = 0.0, 0
    while spent < seconds:
        some = chance.choices(keys, k=BATCH)
        started = time.perf_counter()
        call(some)
        spent, count = spent + time.perf_counter() - started, count + BATCH
        used.update(some)
    return spent / count


def measure(name: str, parent: Path, items: Items, seconds: float) -> dict[str, float]:
    """One round of one store: the seconds that each row takes for one dict."""
    keys = list(items)
    changed: set[str] = set()
    with tempfile.TemporaryDirectory(dir=parent) as folder, STORES[name](Path(folder), items) as store:
        times = {"change a field": each_takes(store.change, keys, seconds, changed)}
        times["read it"] = each_takes(store.read, keys, seconds, set())
        started = time.perf_counter()
        total = store.read_all()
        times["read it in every dict"] = (time.perf_counter() - started) / len(keys)
        if not total == store.read(keys) == len(changed):
            raise SystemExit(f"{name} has {total} changed dicts, and should have {len(changed)}")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=Path.cwd())
    given = parser.parse_args()
    items: Items = {
        f"job-{n}": {"url": f"https://example.org/{n}", "tries": 0, "done": False} for n in range(given.records)
    }
    rounds = [{name: measure(name, given.folder, items, given.seconds) for name in STORES} for _ in range(given.rounds)]

    print("| for one dict |", " | ".join(STORES), "|\n|---|" + "--:|" * len(STORES))
    for row in rounds[0]["Tenure"]:
        cells = []
        for name in STORES:
            seconds = statistics.median(one[name][row] for one in rounds)
            ratio = statistics.median(one[name][row] / one["Tenure"][row] for one in rounds)
            cells.append(f"{seconds * 1e6:.3g} µs" + (f" ({ratio:.3g} ×)" if name != "Tenure" else ""))  # noqa: RUF001
        print("|", row, "|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
