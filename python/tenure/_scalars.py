"""Small values, and the conversions that the compiled part leaves to Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tenure._errors import OutOfRangeError, WrongValueError


@dataclass(frozen=True)
class Choice:
    """One alternative of a variant, where the value alone would mean another: `Choice(1, 5)`."""

    index: int
    value: Any


@dataclass(frozen=True)
class Some:
    """An optional that is filled, where what it holds is itself `None`."""

    value: Any


@dataclass(frozen=True)
class Ticks:
    """A time or a duration as its stored number. It is read where no `datetime` or `timedelta` could hold that."""

    count: int | float


def escaped_bytes(text: str) -> bytes:
    """Of a text with lone surrogates, which stand for the bytes that were not UTF-8."""
    try:
        encoded = str.encode(text, "utf-8", "surrogateescape")
    except UnicodeEncodeError as failure:
        raise WrongValueError(f"the str has a lone surrogate at index {failure.start}") from None
    if encoded.decode("utf-8", "surrogateescape") != text:
        raise WrongValueError("the str has lone surrogates that would be read back as other characters")
    return encoded


def magnitude_of(whole: int) -> bytes:
    """The bytes of its absolute value, the lowest first."""
    size = abs(whole.__index__())
    return size.to_bytes((size.bit_length() + 7) // 8, "little")


def from_magnitude(magnitude: bytes, is_negative: bool) -> int:
    """The reverse of `magnitude_of`."""
    size = int.from_bytes(magnitude, "little")
    return -size if is_negative else size


def is_sequence(candidate: object) -> bool:
    """Whether it may be stored as a list or a tuple."""
    return isinstance(candidate, Sequence) and not isinstance(candidate, str | bytes | bytearray | memoryview)


def bytes_from(candidate: Any) -> Any:
    """The bytes of a buffer or of a list of numbers, or else `NotImplemented`."""
    try:
        return bytes(candidate) if is_sequence(candidate) else bytes(memoryview(candidate))
    except TypeError:
        return NotImplemented
    except ValueError as failure:
        raise OutOfRangeError(str(failure)) from None
