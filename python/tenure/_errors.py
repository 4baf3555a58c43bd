"""Tenure's exceptions. Each is also the built-in one that a program would catch."""

import errno
import re


class Error(Exception):
    """Any failure of Tenure's own. The call that raised it has changed nothing."""


class DiskError(Error, OSError):
    """The system failed a call. After a failed write or sync, the file refuses further writes."""

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class MissingFileError(DiskError, FileNotFoundError):
    """The file, or its folder, does not exist."""


class AccessError(DiskError, PermissionError):
    """The system denies access to the file."""


class DiskFullError(DiskError):
    """There is no space or quota left. Erasing still works."""


class LockedError(Error, TimeoutError):
    """Another writer kept the file for all of `lock_timeout`."""


class NotATenureFileError(Error, ValueError):
    """The file is of another kind."""


class NewerFormatError(Error, ValueError):
    """The file needs a later version of Tenure."""


class CorruptError(Error, ValueError):
    """The file is damaged. `tenure salvage` saves the rest."""


class WrongKeyError(Error, ValueError):
    """The file's key is another or was not given, or one was given for a file in the clear."""


class SchemaError(Error, TypeError):
    """A schema cannot be stored, or the stored types cannot become it without loss."""


class WrongTypeError(Error, TypeError):
    """An object is of a type that its place cannot hold."""


class WrongValueError(Error, ValueError):
    """An object is of the right type, and still does not suit its place."""


class OutOfRangeError(Error, OverflowError):
    """A number does not fit its place."""


class LimitError(Error, ValueError):
    """A size or a depth is past one of the limits."""


class ReadOnlyError(Error, PermissionError):
    """The file is read-only, or takes turns and was edited outside a transaction."""


class ClosedError(Error, ValueError):
    """The file is closed, or belongs to the parent of this forked process."""


class StaleError(Error, RuntimeError):
    """An object no longer stands for anything in the file. Look the value up again."""


class TransactionError(Error, RuntimeError):
    """The call is not allowed within a transaction or a callback."""


_BY_CODE: dict[str, type[Error]] = {
    "locked": LockedError,
    "not_a_tenure_file": NotATenureFileError,
    "newer_format": NewerFormatError,
    "corrupt": CorruptError,
    "wrong_key": WrongKeyError,
    "schema_mismatch": SchemaError,
    "stale_guard": StaleError,
    "read_only": ReadOnlyError,
    "closed": ClosedError,
    "limit": LimitError,
    "in_transaction": TransactionError,
    "wrong_type": WrongTypeError,
    "out_of_range": OutOfRangeError,
}
_BY_ERRNO: dict[int, type[DiskError]] = {
    errno.ENOENT: MissingFileError,
    errno.EACCES: AccessError,
    errno.EPERM: AccessError,
}
# The library words its remedies for C++.
_IN_PYTHON = [
    (r"TENURE_RENAMED\((\w+), (\w+), (\w+)\)", r'@tenure.stored(renamed={"\2": "\3"}) on \1'),
    (r"TENURE_DROPPED\((\w+), (\w+)\)", r'@tenure.stored(dropped=["\2"]) on \1'),
    (r"TENURE_FORMER_NAMES\((\w+), (\"[^\"]*\")\)", r"@tenure.stored(former_names=[\2]) on \1"),
    (r"(give open (a tenure::conversion or )?|add )?a migration function", "copy the values to a new file"),
    (r"upgrade::(\w+)", r'upgrade="\1"'),
    (r"only write may edit it", "edit it within `with file.transaction():`"),
]


def error_for(code: str, message: str, system_code: int) -> Error:
    """The exception for one of the library's failures."""
    if code in ("io", "disk_full"):
        kind = DiskFullError if code == "disk_full" else _BY_ERRNO.get(system_code, DiskError)
        return kind(system_code, message) if system_code else kind(message)
    if code in ("schema_mismatch", "read_only"):
        for pattern, wording in _IN_PYTHON:
            message = re.sub(pattern, wording, message)
    return _BY_CODE.get(code, WrongValueError)(message)
