"""Commits for ever. A state is whole if all its parts agree with its serial number."""

import json
import sys
import time
from dataclasses import dataclass, field

import tenure

KEYS = 300


@dataclass
class State:
    serial: int = 0
    recent: dict[int, str] = field(default_factory=dict)
    stored: tenure.DiskDict[int, str] = field(default_factory=dict)
    note: tenure.OnDisk[str] = ""


def text_of(serial):
    return f"{serial:010}" * 100


def require_whole(state):
    expected = {serial % KEYS: text_of(serial) for serial in range(max(1, state.serial - KEYS + 1), state.serial + 1)}
    assert dict(state.recent) == expected
    assert dict(state.stored) == expected
    assert state.note == (text_of(state.serial) if state.serial else "")
    return state.serial


def main(path):
    with tenure.open(path, State, lock_timeout=10) as file:
        while True:
            with file.transaction():
                state = file.root
                serial = state.serial = state.serial + 1
                state.recent[serial % KEYS] = state.stored[serial % KEYS] = state.note = text_of(serial)
            if serial % 20 == 0:
                file.sync()
                print(json.dumps({"event": "synced", "serial": serial, "time": time.time()}), flush=True)
                time.sleep(0.01)


if __name__ == "__main__":
    main(sys.argv[1])
