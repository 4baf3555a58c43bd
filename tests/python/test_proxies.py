"""What a proxy stands for, and the everyday idioms."""

import bisect
import copy
import heapq
import json
import math
import operator
import pickle
import random
from collections import deque
from collections.abc import MutableMapping, MutableSequence, MutableSet

import pytest
from support import dumped

import tenure


@pytest.fixture
def file(path):
    with tenure.open(path, default={"jobs": [{"id": n, "tags": [n]} for n in range(4)], "done": []}) as opened:
        opened.keep_history()
        yield opened


def test_each_change_is_in_the_file_when_it_returns(file, path):
    file.root["jobs"][1]["tags"] += ["x"]
    file.root.setdefault("new", {}).setdefault("list", []).append(2**70)
    assert dumped(path, "/jobs/1") == {"id": 1, "tags": [1, "x"]}
    assert dumped(path, "/new") == {"list": [2**70]}


def test_they_are_the_abstract_containers(file):
    assert isinstance(file.root, MutableMapping)
    assert isinstance(file.root["jobs"], MutableSequence)
    assert isinstance(tenure.open_in_memory(set[int]).root, MutableSet)
    assert repr(file.root["jobs"][0]) == "{'id': 0, 'tags': [0]}"
    assert file.root["jobs"][0] is file.root["jobs"][0]
    match file.root:
        case {"jobs": [{"id": first}, *_]}:
            assert first == 0
        case _:
            pytest.fail("no match")


@pytest.mark.parametrize(
    "move",
    [
        lambda jobs: jobs.insert(0, {}),
        lambda jobs: jobs.pop(0),
        lambda jobs: jobs.reverse(),
        lambda jobs: jobs.sort(key=lambda job: -job["id"]),
        lambda jobs: random.Random(3).shuffle(jobs),
        lambda jobs: jobs.append(jobs.pop(2)),
        lambda jobs: jobs.__setitem__(slice(None), [job for job in jobs if job["id"] != 0]),
    ],
)
def test_a_proxy_follows_its_value(file, path, move):
    job = file.root["jobs"][2]
    tags = job["tags"]
    move(file.root["jobs"])
    tags.append("seen")
    job["id"] = 20
    assert [one for one in dumped(path, "/jobs") if "seen" in one.get("tags", ())] == [{"id": 20, "tags": [2, "seen"]}]


@pytest.mark.parametrize("index", range(4))
def test_so_does_one_within_a_value_that_nothing_holds(file, index):
    tags = file.root["jobs"][index]["tags"]
    random.Random(3).shuffle(file.root["jobs"])
    file.root["done"], file.root["jobs"] = file.root["jobs"], file.root["done"]
    file.root["jobs"].extend(file.root["done"])
    file.root["done"].clear()
    tags.append("seen")
    assert {"id": index, "tags": [index, "seen"]} in file.root["jobs"]


def test_it_follows_a_copy_once_the_original_has_gone(file, path):
    job = file.root["jobs"][1]
    file.root["done"].append(job)
    file.root["jobs"].remove(job)
    job["tags"].clear()
    assert dumped(path, "/done") == [{"id": 1, "tags": []}]


def test_it_goes_back_in_within_any_sequence(file):
    job = file.root["jobs"].pop()
    file.root["done"] = deque([job])
    assert file.root["done"][0] is job


def test_storing_copies_what_stays_where_it_is(file):
    job = file.root["jobs"][1]
    file.root["done"].append(job)
    job["id"] = 10
    assert file.root["done"][0]["id"] == 1
    del file.root["jobs"][1]
    assert job["id"] == 10
    assert not tenure.is_stored(job)


def test_a_value_may_be_stored_within_itself_or_replaced_by_its_part(file):
    tags = file.root["jobs"][0]["tags"]
    tags.append(tags)
    tags.extend(tags)
    assert tags == [0, [0], 0, [0]]
    file.root = file.root["jobs"][0]
    assert file.root == {"id": 0, "tags": [0, [0], 0, [0]]}
    assert tenure.is_stored(tags)


def test_a_removed_value_goes_on_outside(file, path):
    jobs = file.root["jobs"]
    tags = jobs[3]["tags"]
    file.root["jobs"] = []
    revision = file.revision
    tags.append({1, 2})
    assert jobs[3] == {"id": 3, "tags": [3, {1, 2}]}
    assert file.revision == revision
    assert dumped(path, "/jobs") == []
    file.close()
    assert jobs.pop()["id"] == 3


def test_a_rollback_brings_it_back_and_keeps_what_was_added(file, path):
    job = file.root["jobs"][0]
    with pytest.raises(ZeroDivisionError), file.transaction():
        file.root["jobs"].pop(0)["id"] = -1
        file.root["done"].append({"tags": []})
        added = file.root["done"][0]
        added["tags"].append(1)
        _ = 1 / 0
    assert added == {"tags": [1]}
    assert not tenure.is_stored(added)
    job["id"] += 5
    assert dumped(path, "/jobs/0/id") == 5


def test_an_undo_brings_it_back_unless_that_would_lose_an_edit(file):
    first, second = file.root["jobs"][:2]
    del file.root["jobs"][:2]
    second["tags"].append("outside")
    file.undo()
    assert file.root["jobs"][0] is first
    assert second == {"id": 1, "tags": [1, "outside"]}
    assert file.root["jobs"][1] == {"id": 1, "tags": [1]}
    assert file.root.pop("jobs")[1] == {"id": 1, "tags": [1]}
    assert not tenure.is_stored(first)


def test_a_dict_keeps_the_order_of_insertion_in_bounded_space(path):
    with tenure.open(path) as file:
        cache = file.root
        for number in range(2000):
            cache[str(number)] = [number]
            if len(cache) > 5:
                del cache[next(iter(cache))]
        assert file.census().bytes < 2000
    assert list(dumped(path)) == ["1995", "1996", "1997", "1998", "1999"]


def test_a_dict_that_changes_size_ends_its_loops(file):
    with pytest.raises(RuntimeError, match="changed size"):
        for key in file.root:
            file.root[key + "!"] = 1
    many = file.root["many"] = {str(number): number for number in range(1000)}
    for key, number in file.root["many"].items():
        file.root["many"][key] = number + 1
    keys = iter(file.root["many"])
    assert next(keys) == "0"
    assert file.root.pop("many") == {key: number + 1 for key, number in many.items()}
    assert list(keys) == list(many)[1:]


def test_copies_are_plain(file):
    expected = {"jobs": [{"id": n, "tags": [n]} for n in range(4)], "done": []}
    for made in (tenure.plain(file.root), copy.deepcopy(file.root), pickle.loads(pickle.dumps(file.root))):
        assert made == expected
        assert type(made["jobs"][0]["tags"]) is list
    assert json.loads(json.dumps(file.root, default=tenure.plain)) == expected
    assert {**file.root} == dict(file.root) == copy.copy(file.root) == expected


def test_bisect_works_and_heapq_needs_a_real_list(file):
    numbers = file.root["done"]
    for number in (3, 1, 2):
        bisect.insort(numbers, number)
    assert numbers == [1, 2, 3]
    with pytest.raises(TypeError):
        heapq.heappush(numbers, 0)


@pytest.mark.parametrize("value", [-(7**9000), 2**63, -(2**63), -0.0, math.inf, "\udc80é\0" * 9, (1, (2,))], ids=type)
def test_values_come_back_as_they_were(path, value):
    tenure.open(path, default=[value]).close()
    with tenure.open(path) as file:
        found = tenure.plain(file.root[0])
    assert found == ([1, [2]] if isinstance(value, tuple) else value)
    assert not isinstance(value, float) or repr(found) == repr(value)


def itself():
    nested = []
    nested.append(nested)
    return nested


@pytest.mark.parametrize(
    ("value", "kind", "words"),
    [
        ({"a": [1, {2}]}, TypeError, r"at \['a'\]\[1\]: .* found set; other types need a schema"),
        ({1: 2}, TypeError, "a key of type int"),
        (b"", TypeError, "found bytes"),
        ("\ud800", ValueError, "lone surrogate"),
        ("\udcc3\udca9", ValueError, "other characters"),
        (itself(), ValueError, "contains itself"),
    ],
    ids=range(6),
)
def test_what_cannot_be_stored_changes_nothing(file, value, kind, words):
    for store in (file.root["done"].append, lambda given: file.root.update(fine=1, other=given)):
        with pytest.raises(kind, match=words) as raised:
            store(value)
        assert isinstance(raised.value, tenure.Error)
    assert not file.can_undo


def test_a_value_from_another_file_is_copied(file):
    other = tenure.open_in_memory()
    other.root["job"] = job = file.root["jobs"].pop()
    job["id"] = None
    assert other.root == {"job": {"id": 3, "tags": [3]}}


@pytest.mark.parametrize("operate", [operator.or_, operator.and_, operator.sub, operator.xor])
@pytest.mark.parametrize("left", [{1, 2}, frozenset({1, 2})])
def test_the_left_set_decides_the_type_of_the_result(operate, left):
    found, expected = operate(left, tenure.open_in_memory(set[int], default={2, 3}).root), operate(left, {2, 3})
    assert (found, type(found)) == (expected, type(expected))
