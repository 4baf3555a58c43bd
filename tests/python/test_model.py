"""Proxies beside plain lists, dicts and sets, through the same random operations."""

import copy
import operator
import random
import tempfile
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import tenure

indexes = st.integers(-7, 7)
slices = st.builds(slice, st.none() | indexes, st.none() | indexes, st.none() | st.integers(-3, 3))
texts = st.sampled_from(["", "a", "b", "c/~", "é\0", "\udcff", "a text too long to sit inline"])
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts
json_values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4), max_leaves=8
)
small = st.integers(0, 9)


def swap(items, i, j):
    items[i], items[j] = items[j], items[i]


def extend_in_place(container, key, more):
    if not isinstance(container[key], list | tenure.List):
        raise TypeError
    container[key] += more


def keep_some(items, parity):
    items[:] = [item for at, item in enumerate(items) if at % 2 == parity]


def rename(items, old, new):
    items[new] = items.pop(old)


def method(name, *arguments):
    return st.tuples(
        st.just(lambda target, *given: getattr(target, name)(*given)), st.just(name), st.tuples(*arguments)
    )


def function(call, *arguments):
    return st.tuples(st.just(call), st.just(call.__name__), st.tuples(*arguments))


def list_operations(values):
    some = st.lists(values, max_size=3)
    return st.one_of(
        method("append", values),
        method("insert", indexes, values),
        method("extend", some),
        method("pop"),
        method("pop", indexes),
        method("remove", values),
        method("index", values, indexes, indexes),
        method("count", values),
        method("reverse"),
        method("clear"),
        method("copy"),
        function(
            lambda items, backwards: items.sort(key=lambda item: len(repr(tenure.plain(item))), reverse=backwards),
            st.booleans(),
        ),
        function(lambda items, seed: random.Random(seed).shuffle(items), small),
        function(lambda items: list(reversed(items))),
        function(operator.getitem, indexes | slices | texts),
        function(operator.setitem, indexes, values),
        function(operator.setitem, slices, some),
        function(operator.delitem, indexes | slices),
        function(operator.contains, values),
        function(operator.add, some),
        function(operator.mul, st.integers(-1, 2)),
        function(operator.imul, st.integers(-1, 1)),
        function(operator.iadd, some),
        function(operator.eq, some),
        function(swap, indexes, indexes),
        function(keep_some, st.integers(0, 1)),
    )


def dict_operations(keys, values):
    some = st.dictionaries(keys, values, max_size=3)
    sought = keys | st.sampled_from([None, 1.5, [], b"a"])
    return st.one_of(
        method("get", sought),
        method("pop", keys),
        method("pop", keys, st.none()),
        method("popitem"),
        method("setdefault", keys, values),
        method("update", some),
        method("clear"),
        method("copy"),
        function(lambda items: [list(view) for view in (items, items.values(), items.items())]),
        function(lambda items: [list(reversed(view)) for view in (items, items.values(), items.items())]),
        function(lambda items, other: items.keys() & other, st.sets(keys)),
        function(operator.getitem, sought),
        function(operator.setitem, keys, values),
        function(operator.delitem, sought),
        function(operator.contains, sought),
        function(operator.or_, some),
        function(operator.ior, some),
        function(operator.eq, some),
        function(swap, keys, keys),
        function(rename, keys, keys),
    )


def set_operations(keys):
    some = st.sets(keys, max_size=4)
    names = ["update", "difference_update", "intersection_update", "symmetric_difference_update", "union", "difference"]
    names += ["intersection", "symmetric_difference", "issubset", "issuperset", "isdisjoint"]
    operators = [operator.or_, operator.and_, operator.sub, operator.xor, operator.le, operator.gt, operator.eq]
    operators += [operator.ior, operator.iand, operator.isub, operator.ixor]
    return st.one_of(
        method("add", keys),
        method("discard", keys | texts),
        method("remove", keys | texts),
        method("clear"),
        function(operator.contains, keys | st.sampled_from([1.0, 1.5, [], "1"])),
        st.sampled_from(names).flatmap(lambda name: method(name, st.lists(keys, max_size=4))),
        st.sampled_from(operators).flatmap(lambda one: function(one, some)),
    )


def spelled(value):
    """It tells 1 from True, and shows the order of a dict."""
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, dict):
        return {"items": [(key, spelled(item)) for key, item in value.items()]}
    return [type(value), *map(spelled, value)] if isinstance(value, list | tuple) else repr(value)


def outcome(call, target, arguments):
    try:
        return call(target, *copy.deepcopy(arguments)), None
    except (LookupError, TypeError, ValueError) as failure:
        return None, type(failure)


def containers_in(value):
    if isinstance(value, list | dict | set):
        yield value
        for part in value.values() if isinstance(value, dict) else value:
            yield from containers_in(part)


class Machine(RuleBasedStateMachine):
    """Holds proxies beside the model's own containers, so each must go wherever its twin does."""

    schema = None

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "file"
        self.model = self.start()
        self.transactions = []
        self.open()

    def open(self):
        self.file = tenure.open(self.path, self.schema, default=self.model, debug_heap=True)
        self.file.keep_history()
        self.follower = tenure.follow(self.path)
        self.held = [(self.model, self.file.root)]
        self.states = {self.file.revision: self.snapshot()}

    def teardown(self):
        self.follower.close()
        self.file.close()
        report = tenure.check(self.path)
        self.folder.cleanup()
        assert report.clean

    def snapshot(self):
        return [(container, copy.copy(container)) for container in containers_in(self.model)]

    def restore(self, snapshot, all_return):
        for container, content in snapshot:
            container.clear()
            container.extend(content) if isinstance(container, list) else container.update(content)
        present = {id(container) for container in containers_in(self.model)}
        self.held = [(twin, proxy) for twin, proxy in self.held if id(twin) in present]
        self.held = [
            pair for pair in self.held if any(pair[1] is one for one in all_return) or tenure.is_stored(pair[1])
        ]

    def hold(self, twin, proxy):
        if isinstance(proxy, tenure.List | tenure.Dict | tenure.Set):
            self.held.append((twin, proxy))

    def after_edit(self):
        if not self.transactions:
            self.states[self.file.revision] = self.snapshot()

    @rule(data=st.data())
    def go_deeper(self, data):
        twin, proxy = data.draw(st.sampled_from(self.held))
        if twin and not isinstance(twin, set):
            key = data.draw(st.sampled_from(list(twin) if isinstance(twin, dict) else range(len(twin))))
            self.hold(twin[key], proxy[key])

    @precondition(lambda self: len(self.held) > 2 and not self.transactions)
    @rule(data=st.data())
    def let_go(self, data):
        del self.held[data.draw(st.integers(1, len(self.held) - 1))]

    @rule(data=st.data())
    def edit(self, data):
        twin, proxy = data.draw(st.sampled_from(self.held))
        call, _, arguments = data.draw(self.operations(twin))
        expected, expected_failure = outcome(call, twin, arguments)
        if data.draw(st.booleans()):
            with self.file.transaction():
                found, failure = outcome(call, proxy, arguments)
        else:
            found, failure = outcome(call, proxy, arguments)
        assert failure == expected_failure
        assert spelled(tenure.plain(found)) == spelled(expected)
        self.hold(expected, found)
        self.after_edit()

    @rule(data=st.data())
    def edit_thrice(self, data):
        for _ in range(3):
            self.edit(data)

    @precondition(lambda self: len(self.transactions) < 3)
    @rule()
    def begin(self):
        transaction = self.file.transaction()
        transaction.__enter__()
        live = [proxy for _, proxy in self.held if tenure.is_stored(proxy)]
        self.transactions.append((transaction, self.snapshot(), live))

    @precondition(lambda self: self.transactions)
    @rule(commits=st.booleans())
    def end(self, commits):
        transaction, snapshot, live = self.transactions.pop()
        transaction.__exit__(None if commits else KeyError, None, None)
        if not commits:
            self.restore(snapshot, live)
        self.after_edit()

    @precondition(lambda self: not self.transactions)
    @rule(forwards=st.booleans())
    def take_steps(self, forwards):
        step = self.file.redo if forwards else self.file.undo
        # One statement may be several commits.
        while step() and self.file.revision not in self.states:
            pass
        self.restore(self.states[self.file.revision], ())

    @precondition(lambda self: not self.transactions)
    @rule(compacts=st.booleans(), reopens=st.integers(0, 3))
    def catch_up(self, compacts, reopens):
        if compacts:
            self.file.compact()
        self.follower.refresh()
        assert spelled(tenure.plain(self.follower.root)) == spelled(self.model)
        if reopens == 3:
            self.follower.close()
            self.file.close()
            self.open()

    @invariant()
    def each_proxy_shows_its_twin(self):
        present = {id(container) for container in containers_in(self.model)}
        assert spelled(tenure.plain(self.file.root)) == spelled(self.model)
        for twin, proxy in self.held:
            assert spelled(tenure.plain(proxy)) == spelled(twin)
            assert tenure.is_stored(proxy) == (id(twin) in present)
            assert proxy == twin
            assert twin == proxy


class Untyped(Machine):
    lists = list_operations(json_values) | function(extend_in_place, indexes, st.lists(json_values, max_size=2))
    dicts = dict_operations(texts, json_values) | function(extend_in_place, texts, st.lists(json_values, max_size=2))

    def start(self):
        return {"a": [[1], {"b": [2]}, [3, [4]], "five"], "b": {"a": [], "": {}}}

    def operations(self, twin):
        return self.lists if isinstance(twin, list) else self.dicts

    @rule(data=st.data(), key=texts, index=indexes)
    def store_again(self, data, key, index):
        parts = {id(part) for twin, _ in self.held for part in containers_in(twin) if part is not twin}
        loose = [pair for pair in self.held if id(pair[0]) not in parts and pair[0] is not self.model]
        if loose:
            twin, proxy = data.draw(st.sampled_from(loose))
            into, into_proxy = data.draw(st.sampled_from([pair for pair in self.held if tenure.is_stored(pair[1])]))
            for container, item in ((into, twin), (into_proxy, proxy)):
                container.insert(index, item) if isinstance(into, list) else container.update({key: item})
            self.after_edit()


class Typed(Machine):
    schema = dict[int, list[set[int]]]
    sets = st.sets(small, max_size=3)
    by_class = ((set, set_operations(small)), (dict, dict_operations(small, st.lists(sets, max_size=3))))
    lists = list_operations(sets)

    def start(self):
        return {1: [{1}, {2, 3}, set()], 2: []}

    def operations(self, twin):
        return dict(self.by_class).get(type(twin), self.lists)


TestUntyped = Untyped.TestCase
TestTyped = Typed.TestCase
