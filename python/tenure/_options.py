"""The keyword arguments of `open`."""

import math
from dataclasses import dataclass
from typing import Literal, TypedDict

from tenure import _native
from tenure._encryption import Key, secret_if_any
from tenure._errors import WrongTypeError, WrongValueError

_CENTURY_SECONDS = 100 * 365 * 86400


class Options(TypedDict, total=False):
    """How a file is opened. Times are in seconds."""

    read_only: bool
    create: bool
    durability: Literal["process", "power"]
    sync_interval: float
    permissions: int | None
    upgrade: Literal["in_place", "refuse", "keep_backup"]
    ignore_unknown_fields: bool
    lock_timeout: float
    take_turns: bool
    wait_for_disk: bool
    debug_heap: bool
    key: Key | None


@dataclass(frozen=True)
class Settings:
    """The same, checked and complete."""

    read_only: bool
    create: bool
    durability: str
    sync_milliseconds: int
    permissions: int | None
    upgrade: str
    ignore_unknown_fields: bool
    lock_milliseconds: int
    take_turns: bool
    wait_for_disk: bool
    debug_heap: bool
    key: _native.Secret | None


def _milliseconds(name: str, seconds: float) -> int:
    if not isinstance(seconds, int | float):
        raise WrongTypeError(f"{name} is a number of seconds, not {seconds!r}")
    if not seconds >= 0:
        raise WrongValueError(f"{name} cannot be {seconds!r}")
    return math.ceil(min(seconds, _CENTURY_SECONDS) * 1000)


def _one_of(name: str, given: str, *choices: str) -> str:
    if given not in choices:
        raise WrongValueError(f"{name} is one of {', '.join(map(repr, choices))}, not {given!r}")
    return given


def settings_from(options: Options) -> Settings:
    """Fills in the defaults."""
    for name in options:
        if name not in Options.__annotations__:
            raise WrongTypeError(f"there is no option {name!r}")
    permissions = options.get("permissions")
    if permissions is not None and permissions not in range(0o10000):
        raise WrongValueError(f"permissions are a mode such as 0o600, not {permissions!r}")
    return Settings(
        read_only=bool(options.get("read_only")),
        create=bool(options.get("create", True)),
        durability=_one_of("durability", options.get("durability", "process"), "process", "power"),
        sync_milliseconds=_milliseconds("sync_interval", options.get("sync_interval", 1)),
        permissions=permissions,
        upgrade=_one_of("upgrade", options.get("upgrade", "in_place"), "in_place", "refuse", "keep_backup"),
        ignore_unknown_fields=bool(options.get("ignore_unknown_fields")),
        lock_milliseconds=_milliseconds("lock_timeout", options.get("lock_timeout", 0)),
        take_turns=bool(options.get("take_turns")),
        wait_for_disk=bool(options.get("wait_for_disk", True)),
        debug_heap=bool(options.get("debug_heap")),
        key=secret_if_any(options.get("key")),
    )
