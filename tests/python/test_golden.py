"""Files that C++ wrote."""

import enum
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
from support import ROOT, dumped, run_program

import tenure

GOLDEN = sorted((ROOT / "tests/golden").glob("*.tenure"))
LONG = "a text that is too long to sit inline"


def copy_of(name, folder):
    return shutil.copy(ROOT / "tests/golden" / name, folder)


@pytest.mark.parametrize("golden", GOLDEN, ids=lambda golden: golden.name)
@pytest.mark.parametrize("through", [tenure.plain, tenure.Record.__copy__], ids=["plain", "proxies"])
def test_cpp_finds_every_value_in_what_python_wrote_anew(golden, through, tmp_path):
    path = copy_of(golden.name, tmp_path)
    with tenure.open(path) as file:
        file.root = through(file.root)
        file.collect()
        assert file.stats().journal_bytes > 50
    run_program("TENURE_GOLDEN", "read", path)


@pytest.mark.parametrize("name", ["1.0-closed.tenure", "1.0-crashed.tenure"])
def test_each_kind_is_its_natural_type(name, tmp_path):
    path = copy_of(name, tmp_path)
    with tenure.open(path) as file:
        values, scalars = file.root.values, file.root.values.scalars
        assert scalars == file.types["Scalars"](
            nothing=None,
            flag=True,
            letter="\udce9",
            signed_numbers=(-2, -0x0102, -0x01020304, -0x0102030405060708),
            unsigned_numbers=(0xF1, 0xF102, 0xF1020304, 0xF102030405060708),
            reals=(float.fromhex("-0x1.234568p-3"), float.fromhex("0x1.23456789ABCDEp100")),
            colour=file.types["Colour"].red,
            unnamed=200,
            frames=timedelta(seconds=-1.5),
            moment=datetime(2009, 2, 13, 23, 31, 30, 123000, UTC),
        )
        assert isinstance(scalars.colour, enum.IntEnum)
        assert values.integers[3] == -123456789012345678901234567890123456789012345678901234567890
        assert values.choices == [None, LONG, scalars]
        assert values.by_pair == {("a", -70000): LONG, ("a", 1): "one", ("b", 0): ""}
        assert file.root.styles[0] is file.root.styles[2] is file.root.styles[0].based_on

        scalars.colour = "blue"
        scalars.frames += timedelta(seconds=1 / 60)
        values.choices[2].flag = False
        values.choices[1] = None
        values.numbers[1:-1] = [7]
        values.by_pair["c", 2] = "new"
        file.root.chain.next.next = {"number": 3}
        file.root.styles[1] = {"name": "derived", "based_on": file.root.styles[0]}
    after = dumped(path)
    assert (after["values"]["scalars"]["colour"], after["values"]["scalars"]["frames"]) == ("blue", -89)
    assert after["values"]["choices"][1] == {"unit": None}
    assert after["values"]["choices"][2]["Scalars"]["flag"] is False
    assert after["values"]["numbers"] == [0x01020300, 7, 0x01020300 + 16_999 % 7]
    assert after["values"]["by_pair"]['["c",2]'] == "new"
    assert after["chain"]["next"]["next"] == {"number": 3, "next": None}
    assert after["styles"][1]["based_on"] == {"$ref": 1}


@dataclass
class Person:
    names: tenure.SortedSet[str]
    parent: tenure.Weak["Person"] | None
    children: list[tenure.Shared["Person"]]


@dataclass
class Family:
    youngest: tenure.Weak[Person] | None
    freed: tenure.Weak[Person] | None
    in_cycle: tenure.Weak[Person] | None
    nobody: tenure.Weak[Person] | None
    people: list[tenure.Shared[Person]]


def test_dataclasses_can_have_exactly_the_types_of_weak_pointers(tmp_path):
    path = copy_of("1.1-weak.tenure", tmp_path)
    with tenure.open(path, Family, upgrade="refuse") as file:
        assert file.root.freed is None
        file.root.youngest.names.add("baby")
        file.root.nobody = file.root.youngest.parent
    after = dumped(path)
    assert list(after["people"][0]["children"][0]["names"]) == ["baby", "child"]
    assert after["nobody"] == {"$ref": after["people"][0]["$id"]}


@dataclass
class Store:
    shelves: tenure.DiskDict[tenure.UInt32, list[str]]
    labels: tenure.DiskDict[tuple[str, tenure.Int16, float, tenure.BigInt, bool, str], int]
    notes: tenure.OnDisk[Any]
    zero: tenure.OnDisk[tenure.Int32]


def test_and_those_of_values_on_disk(tmp_path):
    path = copy_of("1.1-disk.tenure", tmp_path)
    with tenure.open(path, Store, upgrade="refuse") as file:
        store = file.root
        assert list(store.shelves) == list(range(1, 300))
        assert store.labels["a", -1, -1.5, -300, True, "z"] == 2
        store.shelves[7][1] = "short now"
        store.notes[2]["key"] = 1
        store.zero -= 1
    assert dumped(path, "/shelves/7") == ["short", "short now"]
    assert (dumped(path, "/notes/2"), dumped(path, "/zero")) == ({"key": 1}, -1)
