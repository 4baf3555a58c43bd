"""replicate, restore, generations and diff, on a folder and on S3."""

import json
import os
import random
import sys
import time
from datetime import datetime

import writer
from servers import Setting, wait_until

import tenure

ERROR = b"<Error><Code>%s</Code><Message>Try again.</Message></Error>"
FAULTS = ["cut before", "cut after", "cut midway", "delay", "garble"]
FAULTS += [(503, ERROR % b"SlowDown"), (500, b""), (200, ERROR % b"InternalError"), (409, ERROR % b"Conflict")]


def ship(setting, value, *options):
    with tenure.open(setting.path, default=[]) as file:
        file.root.append(value)
    return json.loads(
        setting.run("replicate", setting.path, setting.store, "--once", "--json", *options).stdout.splitlines()[-1]
    )


def restored(setting, *options):
    setting.run("restore", setting.store, setting.folder / "copy", "--force", *options)
    return json.loads(setting.run("dump", setting.folder / "copy").stdout)


def test_a_mistake_is_found_and_taken_back(setting):
    good = ship(setting, "good")["state"]
    ship(setting, "mistake")
    assert restored(setting) == ["good", "mistake"]
    assert restored(setting, "--at", "0s ago") == ["good", "mistake"]
    assert restored(setting, "--at", good) == ["good"]
    copy = setting.folder / "copy"
    assert json.loads(setting.run("diff", setting.path, copy, status=1).stdout) == [{"op": "remove", "path": "/1"}]
    assert setting.run("diff", copy, copy).stdout == "[]\n"
    assert "--force" in setting.run("restore", setting.store, copy, status=2).stderr
    assert good in setting.run("restore", setting.store, copy, "--force", "--at", "1h ago", status=2).stderr
    assert "zone" in setting.run("restore", setting.store, copy, "--at", good[:-1], status=2).stderr
    [only] = json.loads(setting.run("generations", setting.store, "--verify", "--json").stdout)
    assert (only["status"], only["oldest"], only["objects"]) == ("verified", good, 2)

    ship(setting, "last", "--afresh")
    assert ship(setting, "very last", "--keep", "0s")["event"] == "pruned"
    assert len(json.loads(setting.run("generations", setting.store, "--json").stdout)) == 1
    assert restored(setting)[-1] == "very last"
    assert "no such store" in setting.run("generations", setting.store + "-typo", status=2).stderr
    assert "such as 7d" in setting.run("replicate", setting.path, setting.store, "--keep", "7", status=2).stderr


def test_damage_is_named_with_the_way_round_it(setting):
    first = ship(setting, 1)["state"]
    ship(setting, 2)
    if setting.proxy:
        setting.proxy.mischief = lambda method, path: (404, ERROR % b"NoSuchKey") if "/000000000001-" in path else None
    else:
        [last] = setting.folder.glob("store/log/*/000000000001-*")
        last.write_bytes(last.read_bytes()[:-1])
    said = setting.run("restore", setting.store, setting.folder / "copy", status=2).stderr
    assert "/000000000001-" in said
    assert said.endswith(f"add: --at {first}\n")
    assert not list(setting.folder.glob("*copy*")) + list(setting.folder.glob(".*"))
    assert "damaged" in setting.run("generations", setting.store, "--verify", status=2).stdout
    assert restored(setting, "--at", first) == [1]


def test_a_replica_follows_and_a_stopped_replicator_ships_the_rest(setting):
    replica = setting.folder / "replica"
    with tenure.open(setting.path, default={"n": 0}, sync_interval=3600) as file:
        file.sync()
        following = setting.start("restore", setting.store, replica, "--follow", "--interval", "50ms")
        shipping = setting.start("replicate", setting.path, setting.store, "--interval", "50ms")
        wait_until(lambda: following.all("restored"))
        with tenure.follow(replica) as view:
            told = []
            view.on_change(lambda changes: told.append((changes.paths(), view.root["n"])))
            for number in range(1, 4):
                file.root["n"] = number
                file.sync()
                wait_until(view.refresh)
            assert told == [(["/n"], 1), (["/n"], 2), (["/n"], 3)]
        assert following.stop(kills=False) == 0
        if setting.proxy:
            count = len(setting.proxy.requests)
            time.sleep(0.5)
            assert len(setting.proxy.requests) == count
        file.root["n"] = 4
    assert shipping.stop(kills=False) == 0
    assert restored(setting) == {"n": 4}


def test_diff_reads_values_on_disk_and_its_patch_applies(tmp_path):
    setting = Setting(tmp_path, None)
    paths = [setting.folder / "a", setting.folder / "b"]
    for path, entries in zip(paths, [{1: "x", 2: "y", 5: "z", 9: "w"}, {0: "v", 2: "Y", 5: "z", 7: "u"}], strict=True):
        tenure.open(path, default=writer.State(serial=len(path.name), stored=entries, note=path.name)).close()
    patch = setting.run("diff", *paths, status=1).stdout
    assert len(json.loads(patch)) == 6
    (setting.folder / "patch").write_text(patch)
    setting.run("patch", paths[0], setting.folder / "patch")
    assert setting.run("dump", paths[0]).stdout == setting.run("dump", paths[1]).stdout


def test_what_was_reported_survives_kills_and_a_bad_network(setting):
    chance = random.Random(int(os.environ.get("TENURE_SEED", "1")))
    replica = setting.folder / "replica"
    starts = {
        "writer": lambda: setting.start_program([sys.executable, writer.__file__, setting.path]),
        "replicator": lambda: setting.start(
            "replicate", setting.path, setting.store, "--interval", "30ms", "--keep", "3s"
        ),
        "replica": lambda: setting.start(
            "restore", setting.store, replica, "--follow", "--force", "--interval", "30ms"
        ),
    }
    runs = {name: [start()] for name, start in starts.items()}
    wait_until(lambda: runs["replicator"][0].all("shipped"))
    if setting.proxy:
        faults = random.Random(chance.random())
        setting.proxy.mischief = lambda method, path: faults.choice(FAULTS) if faults.random() < 0.08 else None

    def reported():
        """The last serial number that had been synced by the time of a state that was reported."""
        times = [event["state"] for run in runs["replicator"] for event in run.all("shipped")]
        seen = datetime.fromisoformat(max(times)).timestamp() - 0.02
        return max([0] + [one["serial"] for run in runs["writer"] for one in run.all("synced") if one["time"] < seen])

    def whole_state_of(path):
        assert not tenure.check(path).errors
        with tenure.open(path, writer.State, read_only=True) as file:
            return writer.require_whole(file.root)

    rounds = int(os.environ.get("TENURE_ROUNDS", "12"))
    restores = 0
    for turn in range(rounds):
        time.sleep(chance.uniform(0.05, 0.6))
        if setting.server and turn % 12 == 6:
            setting.server.kill()
            setting.server.start()
        victim = chance.choice(list(starts))
        runs[victim][-1].stop()
        runs[victim].append(starts[victim]())
        least = reported()
        done = setting.run("restore", setting.store, setting.folder / "copy", "--force", status=None)
        if done.returncode == 0:
            restores += 1
            assert whole_state_of(setting.folder / "copy") >= least
        else:
            assert setting.proxy, done.stderr
        if replica.exists():
            whole_state_of(replica)
    assert restores > rounds // 2

    runs["writer"][-1].stop()
    tenure.open(setting.path, lock_timeout=10).close()
    last = whole_state_of(setting.path)
    assert last > writer.KEYS
    wait_until(lambda: replica.exists() and whole_state_of(replica) == last)


def test_each_passing_fault_of_s3_is_reported_and_outlasted(s3):
    ship(s3, 0)
    for number, fault in enumerate([*FAULTS, (200, b"<ListBucketResult><Contents>"), (400, ERROR % b"RequestTimeout")]):
        spared = set()

        def once_each(method, path, fault=fault, spared=spared):
            kind = (method, "list-type" in path)
            # An empty 200 is a good answer to a PUT.
            if kind in spared or (isinstance(fault, tuple) and b"<List" in fault[1] and not kind[1]):
                return None
            spared.add(kind)
            return fault

        s3.proxy.mischief = once_each
        assert ship(s3, number + 1)["event"] == "shipped"
        spared.clear()
        assert restored(s3) == list(range(number + 2))
    s3.proxy.mischief = lambda method, path: (503, ERROR % b"SlowDown") if len(s3.proxy.requests) < 2 else None
    s3.proxy.requests.clear()
    assert "HTTP 503 SlowDown: Try again.; trying again" in s3.run("generations", s3.store).stderr


def test_a_refusal_of_s3_is_named_at_once(s3):
    ship(s3, 1)
    s3.proxy.requests.clear()
    assert "SignatureDoesNotMatch" in s3.run("generations", s3.store, status=2, AWS_SECRET_ACCESS_KEY="no").stderr
    assert "NoSuchBucket" in s3.run("generations", "s3://absent/x", status=2).stderr
    assert "AWS_ACCESS_KEY_ID" in s3.run("generations", s3.store, status=2, AWS_ACCESS_KEY_ID="").stderr
    assert len(s3.proxy.requests) == 2
    (s3.folder / "secret").write_text(s3.environment["AWS_SECRET_ACCESS_KEY"] + "\r\n")
    flags = ["--endpoint", s3.proxy.url, "--access-key-id", "id", "--secret-key-file", s3.folder / "secret"]
    s3.run("generations", s3.store, *flags, AWS_ENDPOINT_URL="http://127.0.0.1:1", AWS_SECRET_ACCESS_KEY="no")


def test_a_listing_of_several_pages_and_a_large_object(s3):
    with tenure.open(s3.path, default=[random.Random(1).randbytes(6 << 20).hex(), 0]) as file:
        shipping = s3.start("replicate", s3.path, s3.store, "--interval", "1ms")
        while len(shipping.all("shipped")) < 1020:
            file.root[1] += 1
            file.sync()
        expected = tenure.plain(file.root)
    assert shipping.stop(kills=False) == 0
    assert restored(s3) == expected
    assert any("continuation-token=" in path for method, path in s3.proxy.requests)
