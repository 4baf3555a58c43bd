"""Durable data that looks plain: each change is in one crash-safe file when it returns.

with tenure.open("state.tenure", default={"jobs": []}) as file:
    file.root["jobs"].append({"tries": 0})
    file.root["jobs"][0]["tries"] += 1
"""

from tenure import _native
from tenure._annotations import (
    BigInt,
    Box,
    Char,
    DiskDict,
    Float32,
    Int8,
    Int16,
    Int32,
    Int64,
    Length,
    Milliseconds,
    Monostate,
    Nanoseconds,
    OnDisk,
    Period,
    Seconds,
    Shared,
    SortedDict,
    SortedSet,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Weak,
    stored,
)
from tenure._changes import Changes, Subscription
from tenure._dict import Dict, between
from tenure._encryption import Key, is_encrypted, rekey
from tenure._errors import (
    AccessError,
    ClosedError,
    CorruptError,
    DiskError,
    DiskFullError,
    Error,
    LimitError,
    LockedError,
    MissingFileError,
    NewerFormatError,
    NotATenureFileError,
    OutOfRangeError,
    ReadOnlyError,
    SchemaError,
    StaleError,
    TransactionError,
    WrongKeyError,
    WrongTypeError,
    WrongValueError,
)
from tenure._file import File
from tenure._list import List
from tenure._opening import follow, open, open_in_memory
from tenure._options import Options
from tenure._proxy import is_stored, plain
from tenure._records import Record
from tenure._reports import Census, CheckReport, Finding, Recovery, Stats, Tally, check
from tenure._scalars import Choice, Some, Ticks
from tenure._set import Set

__version__: str = _native.version

__all__ = [
    "AccessError",
    "BigInt",
    "Box",
    "Census",
    "Changes",
    "Char",
    "CheckReport",
    "Choice",
    "ClosedError",
    "CorruptError",
    "Dict",
    "DiskDict",
    "DiskError",
    "DiskFullError",
    "Error",
    "File",
    "Finding",
    "Float32",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Key",
    "Length",
    "LimitError",
    "List",
    "LockedError",
    "Milliseconds",
    "MissingFileError",
    "Monostate",
    "Nanoseconds",
    "NewerFormatError",
    "NotATenureFileError",
    "OnDisk",
    "Options",
    "OutOfRangeError",
    "Period",
    "ReadOnlyError",
    "Record",
    "Recovery",
    "SchemaError",
    "Seconds",
    "Set",
    "Shared",
    "Some",
    "SortedDict",
    "SortedSet",
    "StaleError",
    "Stats",
    "Subscription",
    "Tally",
    "Ticks",
    "TransactionError",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "Weak",
    "WrongKeyError",
    "WrongTypeError",
    "WrongValueError",
    "between",
    "check",
    "follow",
    "is_encrypted",
    "is_stored",
    "open",
    "open_in_memory",
    "plain",
    "rekey",
    "stored",
]
