"""What Tenure tells of a file."""

import os
from dataclasses import dataclass

from tenure import _native
from tenure._encryption import Key, Path, secret_if_any


@dataclass(frozen=True)
class Tally:
    """Some allocations, and their bytes in the file."""

    allocations: int
    bytes: int


@dataclass(frozen=True)
class Census:
    """What is live in a file now, the root included."""

    allocations: int
    bytes: int
    by_type: dict[str, Tally]


@dataclass(frozen=True)
class Stats:
    """The file's size, what commits and all writes have written since opening, and what `compact` would free."""

    file_bytes: int
    journal_bytes: int
    written_bytes: int
    reclaimable_bytes: int


@dataclass(frozen=True)
class Recovery:
    """What opening found: the leaks that it freed, and what a crash left of an unfinished commit."""

    reclaimed_allocations: int
    discarded_bytes: int


@dataclass(frozen=True)
class Finding:
    """Something wrong in a file. `path` is a JSON Pointer, or None for damage to the log or the schema."""

    path: str | None
    cause: str


@dataclass(frozen=True)
class CheckReport:
    """The result of `check`. `errors` has the first thousand. The next writable open frees the `leaks`.

    `checksums_only` says that the file is encrypted and no key was given, so that no value was looked at.
    """

    errors: list[Finding]
    allocations: int
    bytes: int
    leaks: int
    leaked_bytes: int
    discarded_bytes: int
    unlisted_errors: int
    checksums_only: bool

    @property
    def clean(self) -> bool:
        """Whether there are neither errors nor leaks."""
        return not self.errors and not self.leaks


def check(path: Path, *, key: Key | None = None) -> CheckReport:
    """Checks a file's checksums, structure and ownership. It writes nothing, and works beside a writer."""
    found = _native.check(os.fsencode(path), secret_if_any(key))
    return CheckReport([Finding(*error) for error in found[0]], *found[1:])
