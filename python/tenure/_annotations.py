"""Annotations for the stored types that Python has no word for. A type checker sees only the plain type."""

import enum
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

from tenure._errors import SchemaError

_T = TypeVar("_T")
_K = TypeVar("_K")


@dataclass(frozen=True)
class Kind:
    """Stores the annotated type as this kind, in place of its usual one."""

    name: str
    width: int = 0


@dataclass(frozen=True)
class Holder:
    """Puts the annotated type into one of this kind."""

    name: str


Int8: TypeAlias = Annotated[int, Kind("signed_integer", 1)]
Int16: TypeAlias = Annotated[int, Kind("signed_integer", 2)]
Int32: TypeAlias = Annotated[int, Kind("signed_integer", 4)]
Int64: TypeAlias = Annotated[int, Kind("signed_integer", 8)]
UInt8: TypeAlias = Annotated[int, Kind("unsigned_integer", 1)]
UInt16: TypeAlias = Annotated[int, Kind("unsigned_integer", 2)]
UInt32: TypeAlias = Annotated[int, Kind("unsigned_integer", 4)]
UInt64: TypeAlias = Annotated[int, Kind("unsigned_integer", 8)]
BigInt: TypeAlias = Annotated[int, Kind("integer")]
Float32: TypeAlias = Annotated[float, Kind("floating", 4)]
Char: TypeAlias = Annotated[str, Kind("character")]
Monostate: TypeAlias = Annotated[None, Kind("unit")]

SortedDict: TypeAlias = Annotated[dict[_K, _T], Kind("sorted_map")]
SortedSet: TypeAlias = Annotated[set[_K], Kind("sorted_map")]
DiskDict: TypeAlias = Annotated[dict[_K, _T], Kind("disk_map")]

Box: TypeAlias = Annotated[_T, Holder("box")]
Shared: TypeAlias = Annotated[_T, Holder("shared")]
Weak: TypeAlias = Annotated[_T, Holder("weak")]
OnDisk: TypeAlias = Annotated[_T, Holder("on_disk")]


@dataclass(frozen=True)
class Length:
    """Makes a list or bytes an array of this length: `Annotated[list[float], Length(3)]`."""

    count: int


@dataclass(frozen=True)
class Period:
    """The seconds in a tick of a time or duration, and its type of number: `Annotated[timedelta, Period(1, 60)]`."""

    numerator: int
    denominator: int = 1
    number: Any = Int64


Seconds: TypeAlias = Annotated[_T, Period(1)]
Milliseconds: TypeAlias = Annotated[_T, Period(1, 10**3)]
Nanoseconds: TypeAlias = Annotated[_T, Period(1, 10**9)]


@dataclass(frozen=True)
class Declarations:
    """What `stored` has said of one class."""

    name: str | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    number: Any = Int32


declarations: WeakKeyDictionary[type, Declarations] = WeakKeyDictionary()


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def stored(
    *,
    name: str | None = None,
    renamed: Mapping[str, str] | None = None,
    dropped: Iterable[str] = (),
    former_names: Iterable[str] = (),
    number: Any = Int32,
) -> Callable[[type[_T]], type[_T]]:
    """Declares how a dataclass or an enum is stored, and what older files have. It goes above `@dataclass`.

    `name` is its name in the file. `renamed` maps old names of fields to new ones, and `dropped` lists the fields that
    may be lost. `former_names` are what older files call it as an alternative. `number` is what an enum is stored as.
    """

    def declare(declared: type[_T]) -> type[_T]:
        if issubclass(declared, enum.Enum) and (renamed or dropped):
            raise SchemaError(
                f"{declared.__name__} is an enum, and `renamed` and `dropped` are for fields; "
                "keep a member's old name, and add the new one after it as an alias"
            )
        if not issubclass(declared, enum.Enum) and number is not Int32:
            raise SchemaError(f"{declared.__name__} is no enum, so it has no `number`")
        declarations[declared] = Declarations(name, dict(renamed or {}), _names(dropped), _names(former_names), number)
        return declared

    return declare
