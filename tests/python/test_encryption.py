"""Encrypted files."""

import copy
import pickle

import pytest

import tenure

KEY = tenure.Key.from_bytes(b"k" * 32)


def test_only_its_own_key_opens_a_file(path):
    with tenure.open(path, dict[str, tenure.OnDisk[str]], key=KEY) as file:
        follower = tenure.follow(path, key=tenure.Key.from_bytes(bytearray(b"k" * 32)))
        file.root["token"] = "a marker that is long"
        assert follower.refresh()
        assert follower.root["token"] == "a marker that is long"
        follower.close()
    before = path.read_bytes()
    assert b"marker" not in before
    assert tenure.is_encrypted(path)
    for key in (None, tenure.Key.from_bytes(b"x" * 32)):
        with pytest.raises(tenure.WrongKeyError):
            tenure.open(path, key=key)
    assert path.read_bytes() == before
    assert tenure.check(path).checksums_only
    assert not tenure.check(path, key=KEY).checksums_only


def test_keys_change(path):
    tenure.open(path, default=[1]).close()
    tenure.rekey(path, key=None, new_key=KEY)
    with tenure.open(path, key=KEY) as file:
        file.change_key(tenure.Key.from_passphrase("sésame", effort="interactive"))
    with pytest.raises(tenure.WrongKeyError, match="takes a passphrase"):
        tenure.open(path, key=KEY)
    plain = path.with_name("plain")
    tenure.rekey(path, plain, key=tenure.Key.from_passphrase("sésame".encode()), new_key=None)
    with tenure.open(plain) as file:
        assert file.root == [1]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda path: tenure.open(path, key="hunter2"),
        lambda path: tenure.open(path, key=b"hunter2"),
        lambda path: tenure.Key(b"hunter2"),
        lambda path: tenure.Key.from_bytes("hunter2"),
        lambda path: tenure.Key.from_bytes(b"hunter2"),
        lambda path: tenure.Key.from_passphrase(""),
        lambda path: tenure.Key.from_passphrase("x", "hunter2"),
        lambda path: pickle.dumps(KEY),
    ],
)
def test_a_mistake_makes_no_file_and_shows_no_secret(path, mistake):
    with pytest.raises(tenure.Error) as caught:
        mistake(path)
    assert "hunter2" not in str(caught.value)
    assert not path.exists()


def test_a_key_can_sit_in_settings_that_are_copied_and_printed():
    assert repr(copy.deepcopy({"key": KEY})) == "{'key': <tenure.Key>}"
