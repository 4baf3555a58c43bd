"""From annotations to descriptors."""

import dataclasses
import enum
import types
import typing
from collections import abc
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from fractions import Fraction
from typing import Annotated, Any, get_args, get_origin

from tenure import _native
from tenure._annotations import Declarations, Holder, Kind, Length, Period, declarations
from tenure._descriptors import Descriptor
from tenure._errors import SchemaError, WrongValueError
from tenure._records import stored_name_of_field

_NONE = type(None)
_SIMPLE: dict[Any, Kind] = {
    _NONE: Kind("unit"),
    bool: Kind("boolean"),
    int: Kind("signed_integer", 8),
    float: Kind("floating", 8),
    str: Kind("string"),
    Any: Kind("value"),
    object: Kind("value"),
}
_KINDS_OF = {
    int: ("signed_integer", "unsigned_integer", "integer"),
    float: ("floating",),
    str: ("character",),
    _NONE: ("unit",),
}
_MICROSECOND = Period(1, 10**6)
_PERIODS: dict[Any, Period] = {timedelta: _MICROSECOND, datetime: _MICROSECOND, date: Period(86400)}
_LISTS = (list, abc.Sequence, abc.MutableSequence)
_DICTS = (dict, abc.Mapping, abc.MutableMapping)
_SETS = (set, abc.Set, abc.MutableSet)
_NULLABLE = ("optional", "box", "shared", "weak", "value")
_NO_KEYS = (*_NULLABLE, "variant", "vector", "map", "sorted_map", "disk_map", "on_disk")


def _is_union(annotation: Any) -> bool:
    return get_origin(annotation) in (typing.Union, types.UnionType)


def _substitute_for(origin: Any) -> str:
    if not isinstance(origin, type) or dataclasses.is_dataclass(origin):
        return "a type without parameters of its own"
    if typing.is_typeddict(origin) or hasattr(origin, "_fields"):
        return "a dataclass"
    for family, substitute in ((abc.Mapping, "dict[K, V]"), (abc.Set, "set[K]"), (abc.Sequence, "list[T]")):
        if issubclass(origin, family):
            return substitute
    return "a dataclass, or a str or a number in its place"


def enumerators_of(declared: type[enum.Enum]) -> dict[str, int]:
    """The stored number of each member: its value if all are ints, or else its position."""
    members = {name: member for name, member in declared.__members__.items() if member.name == name}
    are_numbers = all(isinstance(member.value, int) for member in members.values())
    return {name: member.value if are_numbers else at for at, (name, member) in enumerate(members.items())}


class _Describer:
    """Collects the descriptors that one annotation needs."""

    def __init__(self) -> None:
        self.descriptors: list[Descriptor] = []
        self.classes: dict[type, int] = {}
        self._hints: dict[type, dict[str, Any]] = {}

    def add(self, kind: str, *members: int, **more: Any) -> int:
        self.descriptors.append(Descriptor(kind, [("", member) for member in members], **more))
        return len(self.descriptors) - 1

    def describe(self, annotation: Any, marks: Sequence[object] = ()) -> int:
        annotation = _NONE if annotation is None else annotation
        if get_origin(annotation) is Annotated:
            inner, *own = get_args(annotation)
            return self.describe(inner, [*own, *marks])
        for at in reversed(range(len(marks))):
            if isinstance(holder := marks[at], Holder):
                held = self._without_none(annotation) if holder.name != "on_disk" else annotation
                return self.add(holder.name, self.describe(held, marks[:at]))
        if get_origin(annotation) is typing.Final:
            return self.describe(get_args(annotation)[0], marks)
        if get_origin(annotation) is typing.Literal:
            return self.describe(typing.Union[tuple(map(type, get_args(annotation)))], marks)  # noqa: UP007
        if isinstance(annotation, typing.NewType):
            return self.describe(annotation.__supertype__, marks)
        if type(annotation).__name__ == "TypeAliasType":
            return self.describe(annotation.__value__, marks)
        if _is_union(annotation):
            return self._union(get_args(annotation), marks)
        return self._plain(annotation, {type(mark): mark for mark in marks})

    @staticmethod
    def _without_none(annotation: Any) -> Any:
        if not _is_union(annotation):
            return annotation
        return typing.Union[tuple(one for one in get_args(annotation) if one is not _NONE)]  # noqa: UP007

    def _plain(self, annotation: Any, marks: dict[type, Any]) -> int:
        origin = get_origin(annotation) or annotation
        parts = get_args(annotation)
        kind: Kind | None = marks.get(Kind)
        if origin in _SIMPLE:
            if kind and kind.name not in _KINDS_OF.get(origin, ()):
                raise SchemaError(f"{annotation!r} cannot be stored as a {kind.name}")
            kind = kind or _SIMPLE[origin]
            return self.add(kind.name, stride=kind.width)
        if origin in _PERIODS:
            period: Period = marks.get(Period, _PERIODS[origin])
            seconds = Fraction(period.numerator, period.denominator)
            name = "duration" if origin is timedelta else "time_point"
            number = self.describe(period.number)
            return self.add(name, number, numerator=seconds.numerator, denominator=seconds.denominator)
        if origin is bytes or origin in _LISTS:
            item = (
                self.add("unsigned_integer", stride=1) if origin is bytes else self.describe(parts[0] if parts else Any)
            )
            length: Length | None = marks.get(Length)
            return self.add("array", item, length=length.count) if length else self.add("vector", item)
        if origin in _DICTS or (origin in _SETS and parts):
            key, item = (parts[0], None) if origin in _SETS else parts or (str, Any)
            return self.add(kind.name if kind else "map", self._key(key), self.describe(item))
        if origin is tuple and parts and Ellipsis not in parts:
            return self.add("tuple", *map(self.describe, parts))
        if isinstance(annotation, type) and issubclass(annotation, enum.Enum):
            return self._enum(annotation)
        if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
            return self._record(annotation)
        raise SchemaError(f"{annotation!r} cannot be stored; use {_substitute_for(origin)}")

    def _key(self, annotation: Any) -> int:
        for record in self._records_within(annotation, set()):
            if record.__hash__ is None:
                raise SchemaError(f"{record.__name__} is a key, so it needs @dataclass(frozen=True)")
        waiting = [key := self.describe(annotation)]
        for _ in self.descriptors:
            if any(self.descriptors[part].kind in _NO_KEYS for part in waiting):
                raise SchemaError(
                    f"{annotation!r} cannot be a key; use numbers, str, enums, times, "
                    "Annotated[bytes, Length(n)], or tuples of those"
                )
            waiting = list({member for part in waiting for _, member in self.descriptors[part].members})
        return key

    def _union(self, alternatives: Sequence[Any], marks: Sequence[object]) -> int:
        is_optional = _NONE in alternatives
        members = []
        for alternative in alternatives:
            if alternative is _NONE:
                continue
            member = self.describe(alternative, marks)
            # A type contains itself only through a pointer.
            is_record = isinstance(alternative, type) and dataclasses.is_dataclass(alternative)
            members.append(self.add("box", member) if is_record and self._contains_itself(alternative) else member)
        whole = members[0] if len(members) == 1 else self.add("variant", *members)
        return self.add("optional", whole) if is_optional and self.descriptors[whole].kind not in _NULLABLE else whole

    def _fields_of(self, record: type) -> dict[str, Any]:
        if record not in self._hints:
            known = {one.__name__: one for one in (*self.classes, record)}
            try:
                try:
                    hints = typing.get_type_hints(record, include_extras=True)
                except NameError:
                    hints = typing.get_type_hints(record, localns=known, include_extras=True)
            except NameError as failure:
                raise SchemaError(f"the annotations of {record.__name__} cannot be read: {failure}") from None
            self._hints[record] = {field.name: hints[field.name] for field in dataclasses.fields(record)}
        return self._hints[record]

    def _records_within(self, annotation: Any, seen: set[type]) -> Iterator[type]:
        """Those that lie in its own slot, itself included."""
        parts: Sequence[Any] = ()
        if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
            yield annotation
            if annotation not in seen:
                seen.add(annotation)
                parts = list(self._fields_of(annotation).values())
        elif _is_union(annotation) or get_origin(annotation) is tuple:
            parts = get_args(annotation)
        for part in parts:
            yield from self._records_within(part, seen)

    def _contains_itself(self, record: type) -> bool:
        return list(self._records_within(record, set())).count(record) > 1

    def _declare(self, declared: type, kind: str) -> Descriptor:
        said = declarations.get(declared, Declarations())
        self.classes[declared] = self.add(kind, name=said.name or declared.__name__, former_names=said.former_names)
        return self.descriptors[-1]

    def _enum(self, declared: type[enum.Enum]) -> int:
        if declared not in self.classes:
            descriptor = self._declare(declared, "enumeration")
            descriptor.members = [("", self.describe(declarations.get(declared, Declarations()).number))]
            named = enumerators_of(declared).items()
            descriptor.enumerators = [(name, number - 2**64 if number >= 2**63 else number) for name, number in named]
        return self.classes[declared]

    def _record(self, declared: type) -> int:
        if declared in self.classes:
            return self.classes[declared]
        descriptor = self._declare(declared, "record")
        said = [declarations[base] for base in declared.__mro__ if base in declarations]
        descriptor.renamed = [pair for one in said for pair in one.renamed.items()]
        descriptor.dropped = [name for one in said for name in one.dropped]
        members = []
        for name, annotation in self._fields_of(declared).items():
            try:
                members.append((stored_name_of_field(name), self.describe(annotation)))
            except SchemaError as failure:
                raise SchemaError(f"{declared.__name__}.{name}: {failure}") from None
        descriptor.members = members
        known = {*dict(members), *dict(descriptor.renamed), *descriptor.dropped}
        for old, new in descriptor.renamed:
            if new not in known:
                raise SchemaError(f"{declared.__name__} renames {old} to {new}, which is none of its fields")
        return self.classes[declared]


def types_of(schema: Any) -> tuple[_native.Types, dict[int, type]]:
    """The types of a file whose root has this annotation, and the program's own class for some of them."""
    describer = _Describer()
    root = describer.describe(schema)
    try:
        built, ids = _native.build_types(describer.descriptors, root)
    except WrongValueError as failure:
        raise SchemaError(str(failure).removeprefix("tenure: ")) from None
    return built, {ids[index]: declared for declared, index in reversed(describer.classes.items())}
