"""Opening, transactions, history, notifications and other writers."""

import asyncio
import errno
import logging
import stat
from dataclasses import dataclass

import pytest
from support import dumped

import tenure


def test_the_default_is_for_a_new_file_only(path):
    with tenure.open(path, default=[1], permissions=0o600, durability="power", sync_interval=0.5) as file:
        file.root.append(2)
        items = file.root
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert file.closed
    assert repr(items) == "<List of a closed file>"
    with pytest.raises(tenure.ClosedError):
        len(items)
    with tenure.open(str(path), default={}, wait_for_disk=False) as file:
        assert file.root == [1, 2]


def test_each_failure_is_also_the_built_in_that_one_would_catch(path, tmp_path):
    def failure(kind, call, *arguments, **options):
        with pytest.raises(kind) as raised:
            call(*arguments, **options)
        assert isinstance(raised.value, tenure.Error)
        return raised.value

    assert failure(FileNotFoundError, tenure.open, path, create=False).errno == errno.ENOENT
    assert str(failure(FileNotFoundError, tenure.follow, path)).startswith(f"{path}: cannot open")
    failure(OSError, tenure.open, tmp_path)
    failure(TypeError, tenure.open, path, readonly=True)
    failure(ValueError, tenure.open, path, durability="full")
    failure(TypeError, tenure.open, path, default=object())
    with tenure.open(path) as file:
        assert file.root == {}
        failure(TimeoutError, tenure.open, path, lock_timeout=0.01)
        with file.transaction():
            failure(RuntimeError, file.undo)
        file.root["text"] = "x" * 100_000
    failure(PermissionError, tenure.open(path, read_only=True).root.clear)
    failure(TypeError, tenure.open, path, list[int])
    path.write_bytes(path.read_bytes().replace(b"xxxx", b"xxyx", 1))
    failure(ValueError, tenure.open, path)
    assert not tenure.check(path).clean
    path.write_text("no Tenure file\n" * 1000)
    failure(ValueError, tenure.open, path)


def test_transactions_nest_and_are_steps(path):
    with tenure.open(path, default={"x": 0}) as file:
        file.keep_history(10)
        saved = file.revision
        for x in (1, 2):
            with file.transaction("Drag", merge=7):
                file.root["x"] = x
                with pytest.raises(KeyError), file.transaction():
                    file.root["y"] = 1
                    del file.root["z"]
                assert dumped(path) == {"x": x - 1}
        assert (file.root, file.undo_label, file.history_bytes > 0) == ({"x": 2}, "Drag", True)
        assert file.undo()
        assert (file.root, file.revision, file.can_undo, file.redo_label) == ({"x": 0}, saved, False, "Drag")
        file.clear_history()
        assert not file.redo()


def test_transactions_that_overlap_or_outlive_the_file_are_rolled_back(path):
    file = tenure.open(path, default=[])
    outer, inner = file.transaction(), file.transaction()
    for one in (outer, inner):
        one.__enter__()
        file.root.append(1)
    for one in (outer, inner):
        with pytest.raises(tenure.TransactionError):
            one.__exit__(None, None, None)
    with pytest.raises(tenure.ClosedError), file.transaction():
        file.root.append(2)
        file.close()
    assert dumped(path) == []


def test_a_callback_hears_each_commit_once_and_may_only_read(path, caplog):
    with tenure.open(path, default={"a": [1], "b": {}}) as file:
        file.keep_history()
        heard, kept, a = [], [], file.root["a"]
        file.on_change(lambda changes: a.append(0))
        file.on_change(kept.append)
        with file.on_change(lambda changes: heard.append((changes.paths(), changes.touches(a), len(a)))):
            file.root["b"]["k"] = 1
            a += [2, 3]
            file.undo()
        file.redo()
        assert heard == [(["/b"], False, 1), (["/a"], True, 3), (["/a"], True, 1)]
        assert [(one.levelno, one.exc_info[0]) for one in caplog.records] == [
            (logging.ERROR, tenure.TransactionError)
        ] * 4
        with pytest.raises(tenure.StaleError):
            kept[0].paths()


def test_an_interrupt_in_a_callback_reaches_the_program(path):
    def interrupt(_):
        raise KeyboardInterrupt

    with tenure.open(path) as file:
        file.on_change(interrupt)
        with pytest.raises(KeyboardInterrupt):
            file.root["a"] = 1
    assert dumped(path) == {"a": 1}


def test_backup_compact_and_the_reports(path, tmp_path):
    file = tenure.open_in_memory(default=["a text too long to sit inline"])
    file.backup(path)
    assert file.census().by_type["string"] == tenure.Tally(1, 29)
    with tenure.open(path) as file:
        assert file.recovery() == tenure.Recovery(0, 0)
        file.root[0] = "x" * 2**22
        file.root.clear()
        file.sync()
        file.compact()
        assert file.stats().file_bytes < 2**21 < file.stats().journal_bytes
        assert tenure.check(path).allocations == file.census().allocations == 1


@dataclass
class Job:
    id: int
    tries: int = 0


@pytest.mark.parametrize("schema", [None, list[Job]], ids=["untyped", "typed"])
def test_a_followers_proxies_follow_their_values_and_never_show_another(path, schema):
    def shown(job):
        return (job.id, job.tries) if schema else (job["id"], job["tries"])

    with (
        tenure.open(path, schema, default=[{"id": n, "tries": 0} for n in range(4)]) as file,
        tenure.follow(path) as view,
    ):
        jobs, held = view.root, list(view.root)
        file.root.pop(0)
        setattr(file.root[0], "tries", 1) if schema else file.root[0].update(tries=1)
        file.root.pop()
        file.root.append({"id": 4, "tries": 0})
        assert view.wait(5)
        assert view.refresh()
        assert not view.wait(0.01)
        assert list(map(shown, held)) == [(0, 0), (1, 1), (2, 0), (3, 0)]
        assert list(map(tenure.is_stored, held)) == [False, True, True, False]

        file.root[0] = {"id": 5, "tries": 0}
        file.compact()
        view.refresh()
        assert list(map(shown, held)) == [(0, 0), (1, 1), (2, 0), (3, 0)]
        assert jobs[1] is held[2]

        file.root.clear()
        file.root.append({"id": 6, "tries": 0})
        view.refresh()
        assert list(map(shown, jobs)) == [(6, 0)]


def test_edits_of_neighbouring_fields_are_no_replacement_to_a_follower(path):
    schema = tuple[list[int], list[int]]
    with tenure.open(path, schema, default=([1], [])) as file, tenure.follow(path) as view:
        held, (todo, done) = view.root, file.root
        with file.transaction():
            done.append(0)
            done.pop()
            done.append(todo.pop())
        view.refresh()
        assert held == ([], [1])


def test_a_value_under_a_key_is_followed_through_a_reload(path):
    with tenure.open(path, default={key: [key] for key in "abc"}) as file, tenure.follow(path) as view:
        held = view.root["a"], view.root["c"]
        file.root["a"] = file.root.pop("a")
        file.root["c"] = "no longer a list"
        file.root["a"].append(1)
        file.compact()
        view.refresh()
        assert held == (["a", 1], ["c"])
        assert list(map(tenure.is_stored, held)) == [True, False]


def test_writers_that_take_turns_edit_in_transactions(path):
    with tenure.open(path, default=[{"n": 0}], take_turns=True) as one, tenure.open(path, take_turns=True) as other:
        job = one.root[0]
        for edit in (lambda: job.update(n=1), lambda: job.pop("n")):
            with pytest.raises(tenure.ReadOnlyError, match=r"file.transaction\(\)"):
                edit()
        with other.transaction():
            other.root.insert(0, {"n": 10})
        with one.transaction():
            job["n"] += 1
        assert other.root == [{"n": 10}, {"n": 1}]
        with other.transaction():
            other.root.pop()
        with pytest.raises(tenure.StaleError, match="another writer"), one.transaction():
            job["n"] += 1
        assert job == {"n": 1}


@pytest.mark.parametrize("is_child", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        lambda file: file.root.update(b=1),
        lambda file: file.root["items"].append("b"),
        lambda file: setattr(file, "root", {}),
        lambda file: file.transaction().__enter__(),
    ],
)
def test_no_task_joins_the_transaction_of_another(edit, is_child):
    file = tenure.open_in_memory(default={"items": []})

    async def other():
        with pytest.raises(tenure.TransactionError, match="another task"):
            edit(file)

    async def main():
        earlier = None if is_child else asyncio.create_task(other())
        with file.transaction():
            await (earlier or asyncio.create_task(other()))
            with file.transaction():
                file.root.update(a=1)

    asyncio.run(main())
    assert file.root == {"items": [], "a": 1}


def test_a_transaction_around_the_loop_is_for_all_its_tasks():
    file = tenure.open_in_memory(default=[])

    async def add(item):
        file.root.append(item)

    async def main():
        await asyncio.gather(add(1), add(2))

    with file.transaction():
        asyncio.run(main())
    assert file.root == [1, 2]


def test_a_transaction_decorates_a_function():
    file = tenure.open_in_memory(default=[])
    file.keep_history()

    @file.transaction(label="Count")
    def count(down_from):
        file.root.append(6 // down_from)
        return count(down_from=down_from - 2) if down_from > 1 else "done"

    assert (count(3), count.__name__, file.undo_label) == ("done", "count", "Count")
    with pytest.raises(ZeroDivisionError):
        count(2)
    assert file.root == [2, 6]
    with pytest.raises(TypeError, match="coroutine"):
        file.transaction()(asyncio.sleep)
