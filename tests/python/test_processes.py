"""Threads, kills, forks, and code that runs at a bad moment."""

import random
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import dumped, python, run_python

import tenure

WRITER = """
    import os, sys, tenure
    with tenure.open(sys.argv[1], default={"count": 0, "last": {}}) as file:
        root = file.root
        while True:
            with file.transaction():
                root["count"] += 1
                root["last"][str(root["count"])] = ["x" * (root["count"] % 300)]
                root["last"].pop(str(root["count"] - 30), None)
            os.write(1, b"%d\\n" % root["count"])
"""


def test_a_writer_that_is_killed_loses_nothing(path):
    chance = random.Random(1)
    for _ in range(12):
        with subprocess.Popen(python(WRITER, path), stdout=subprocess.PIPE) as writer:
            for _ in range(chance.randrange(1, 3000)):
                reported = writer.stdout.readline()
            writer.kill()
            reported = int([reported, *writer.stdout.read().split()][-1])
        assert writer.returncode == -signal.SIGKILL
        found = dumped(path)
        count = found["count"]
        assert count in (reported, reported + 1)
        assert found["last"] == {str(n): ["x" * (n % 300)] for n in range(max(1, count - 29), count + 1)}
        assert tenure.check(path).clean


def test_processes_that_take_turns_lose_no_update(path):
    source = """
        import sys, tenure
        with tenure.open(sys.argv[1], default={"n": 0}, take_turns=True, lock_timeout=60) as file:
            for _ in range(300):
                with file.transaction():
                    file.root["n"] += 1
    """
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run_python(source, path), range(3)))
    assert dumped(path) == {"n": 900}


@pytest.mark.parametrize("durability", ["process", "power"])
def test_threads_see_only_whole_transactions(path, durability):
    with tenure.open(path, default={"a": 0, "b": 0, "queue": []}, durability=durability) as file:

        def work(thread):
            taken = []
            for number in range(50):
                with file.transaction():
                    file.root["a"] += 1
                    time.sleep(0)
                    file.root["b"] -= 1
                with file.read():
                    assert file.root["a"] + file.root["b"] == 0
                file.root["queue"].append([thread, number])
                taken.append(tuple(file.root["queue"].pop(0)))
            return taken

        with ThreadPoolExecutor(6) as pool:
            taken = [item for some in pool.map(work, range(6)) for item in some]
        assert sorted(taken) == [(thread, number) for thread in range(6) for number in range(50)]
    assert dumped(path) == {"a": 300, "b": -300, "queue": []}


def test_other_threads_run_while_one_waits(path):
    with tenure.open(path) as file, tenure.follow(path) as view:
        threading.Timer(0.05, file.root.update, [{"a": 1}]).start()
        assert view.wait(60)
        threading.Timer(0.05, file.close).start()
        tenure.open(path, lock_timeout=60).close()


def test_a_transaction_ends_only_on_its_own_thread():
    transaction = tenure.open_in_memory().transaction()
    with transaction, ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="thread"):
        pool.submit(transaction.__exit__, None, None, None).result()


def test_threads_that_copy_between_two_files_do_not_deadlock():
    source = """
        import sys, threading, tenure
        sys.setswitchinterval(1e-5)
        one, other = (tenure.open_in_memory(default={"own": [[n]]}).root for n in range(2))
        def copy(to, source):
            for _ in range(3000):
                to.update(copied=source)
        threads = [threading.Thread(target=copy, args=pair) for pair in ((one, other["own"]), (other, one["own"]))]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        print(one["copied"], other["copied"])
    """
    assert run_python(source) == "[[1]] [[0]]\n"


@pytest.mark.parametrize("where", ["callback", "thread"])
def test_a_generator_that_is_dropped_anywhere_lets_go(path, where):
    with tenure.open(path, default={"n": 0}) as file:

        def suspended():
            with file.read() if where == "callback" else file.transaction():
                if where != "callback":
                    file.root["lost"] = True
                yield

        held = [suspended()]
        next(held[0])
        if where == "callback":
            with file.on_change(lambda _: held.clear()):
                file.root["n"] = 1
        else:
            with ThreadPoolExecutor() as pool:
                pool.submit(held.clear).result()
        with ThreadPoolExecutor() as pool:
            pool.submit(file.root.update, n=5).result(timeout=60)
        assert dumped(path) == {"n": 5}


def test_a_signal_ends_the_wait_for_another_threads_transaction(path):
    source = """
        import signal, sys, threading, tenure
        file, has_begun = tenure.open(sys.argv[1]), threading.Event()
        def stay():
            with file.transaction():
                file.root["a"] = 1
                has_begun.set()
                threading.Event().wait()
        threading.Thread(target=stay, daemon=True).start()
        has_begun.wait()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            file.root
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run_python(source, path) == "interrupted\n"
    assert dumped(path) == {}


def test_daemon_threads_may_be_anywhere_when_the_program_exits(path):
    source = """
        import sys, threading, time, tenure
        file = tenure.open(sys.argv[1], durability="power")
        view = tenure.follow(sys.argv[1])
        file.on_change(lambda changes: time.sleep(0.001))
        def forever(call):
            def loop():
                while True:
                    call()
            threading.Thread(target=loop, daemon=True).start()
        for call in (lambda: view.wait(0.001), view.refresh, file.sync, lambda: file.root.update(a=[1]), file.census):
            forever(call)
        class Slow:
            def __del__(self, sleep=time.sleep, close=file.close):
                sleep(0.2)
                try:
                    close()
                except Exception:
                    pass
        sys.modules["slow"] = Slow()
        time.sleep(0.05)
    """
    for _ in range(3):
        run_python(source, path)


def test_a_forked_child_cannot_use_its_parents_file(path):
    source = """
        import os, sys, tenure
        with tenure.open(sys.argv[1]) as file:
            root = file.root
            if os.fork() == 0:
                try:
                    root["child"] = 1
                except tenure.ClosedError as failure:
                    print("parent" in str(failure))
                sys.exit()
            assert os.wait()[1] == 0
            root["parent"] = 1
    """
    assert run_python(source, path) == "True\n"
    assert dumped(path) == {"parent": 1}


def test_code_that_runs_within_a_call_cannot_crash_it():
    source = """
        import dataclasses, datetime, gc, random, sys, tenure
        chance = random.Random(2)

        @dataclasses.dataclass
        class Item:
            number: int = 0
            at: datetime.timedelta = datetime.timedelta()
            items: list[tenure.Shared["Item"]] = dataclasses.field(default_factory=list)
            by_key: dict[int, "Item"] = dataclasses.field(default_factory=dict)
            stored: tenure.DiskDict[int, list[list[int]]] = dataclasses.field(default_factory=dict)

        class Number:
            def __index__(self):
                meddle()
                return chance.randrange(3)

        class Garbage:
            def __init__(self):
                self.itself, self.proxy = self, chance.choice(held)
            def __del__(self):
                meddle()

        def in_transaction(item):
            with file.transaction():
                meddle(), meddle()
                item.by_key[Number()]

        actions = [
            lambda item: item.items.append(Item(Number(), items=[Item()])),
            lambda item: item.items.insert(Number(), chance.choice(held)),
            lambda item: item.by_key.update({Number(): Item(Number())}),
            lambda item: item.stored.update({Number(): [[Number()]]}),
            lambda item: held.append(item.items[Number()]),
            lambda item: held.append(item.by_key[Number()]),
            lambda item: held.append(item.items.pop(Number())),
            lambda item: held.append(file.root),
            lambda item: item.stored[Number()][0].append(Number()),
            lambda item: item.by_key.clear(),
            lambda item: item.items.sort(key=lambda _: range(3)[Number()]),
            lambda item: setattr(item, "number", Number()),
            lambda item: setattr(file, "root", chance.choice([item, Item()])),
            lambda item: tenure.plain(item),
            lambda item: Garbage(),
            lambda item: chance.choice([file.undo, file.redo, file.collect, file.compact])(),
            lambda item: chance.random() < 0.02 and file.close(),
            in_transaction,
        ]
        depth = done = 0
        def meddle():
            global depth, done
            if depth < 3:
                depth += 1
                try:
                    chance.choice(actions)(chance.choice(held))
                    done += 1
                except (tenure.Error, LookupError, ValueError, TypeError, RecursionError):
                    pass
                depth -= 1

        gc.set_threshold(3)
        for round in range(int(sys.argv[1])):
            file = tenure.open_in_memory(Item, debug_heap=round % 2)
            file.keep_history(5)
            held = [file.root]
            if round % 3 == 0:
                file.on_change(lambda changes: (changes.paths(), meddle()))
            for _ in range(150):
                meddle()
                del held[1:-8]
        print(done)
    """
    assert int(run_python(source, 40)) > 2000


def test_the_compiled_classes_refuse_misuse():
    root = tenure.open_in_memory(default={"list": [1]}).root
    for make in (tenure.List, tenure.Dict, tenure.Record, lambda: object.__new__(tenure.Set)):
        with pytest.raises(TypeError):
            make()
    items = root["list"]
    for call in (lambda: tenure.List.pop(root), lambda: tenure.Dict.get(items, "a"), lambda: tenure.List.copy(5)):
        with pytest.raises((TypeError, LookupError, ValueError)):
            call()


def test_a_finalizer_may_begin_the_first_transaction_as_the_program_exits(path):
    source = """
        import sys, tenure
        class Saver:
            def __init__(self):
                self.file = tenure.open(sys.argv[1], default={"n": 0})
            def __del__(self):
                with self.file.transaction():
                    self.file.root["n"] = 1
        saver = Saver()
    """
    run_python(source, path)
    assert dumped(path) == {"n": 1}
