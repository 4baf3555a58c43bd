"""What each stored type is in Python. The compiled part asks a `Binding` whatever it cannot tell by itself."""

import contextlib
import dataclasses
import enum
import functools
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from fractions import Fraction
from typing import Any

from tenure import _native
from tenure._descriptors import Descriptor
from tenure._dict import Dict
from tenure._errors import WrongTypeError, WrongValueError
from tenure._list import List
from tenure._records import dataclass_for, proxy_class_for, python_names
from tenure._scalars import Choice, Some, Ticks
from tenure._schema import enumerators_of
from tenure._set import Set
from tenure._times import Clock


class Fit(enum.IntEnum):
    """How well a class suits a type, for choosing among the alternatives of a variant."""

    NONE = 0
    CONVERTED = 1
    NATURAL = 2
    EXACT = 3


@dataclasses.dataclass(frozen=True)
class _Form:
    natural: tuple[type, ...]
    converted: tuple[type, ...] = ()
    proxy_class: type | None = None


_FORMS = {
    "none": _Form((type(None),)),
    "bool": _Form((bool,)),
    "char": _Form((str,)),
    "int": _Form((int,)),
    "float": _Form((float,), (int,)),
    "str": _Form((str,)),
    "bytes": _Form((bytes,), (bytearray, memoryview)),
    "tuple": _Form((tuple,), (list, List)),
    "list": _Form((list, List), (tuple, range), List),
    "dict": _Form((dict, Dict), (Mapping,), Dict),
    "set": _Form((set, Set), (AbstractSet,), Set),
    "dynamic": _Form((type(None),), (int, float, str, list, tuple, List, Mapping)),
}


class Binding:
    """A type that is one of Python's built-in ones."""

    def __init__(self, stored: Descriptor, form: str, others: Sequence["Binding"]) -> None:
        self.stored = stored
        self._form = form
        self._others = others
        self._classes = _FORMS.get(form, _Form((object,)))
        self.proxy_class = self._classes.proxy_class
        self.plain_class: Any = self._classes.natural[0]
        self.field_names: tuple[str, ...] = ()

    @property
    def members(self) -> list["Binding"]:
        """The bindings of what it holds."""
        return [self._others[index] for _, index in self.stored.members]

    @property
    def expected(self) -> str:
        """Its name in messages."""
        return {"none": "None", "char": "str", "dynamic": "a JSON value"}.get(self._form, self._form)

    def fit(self, given: type) -> Fit:
        """How well objects of this class suit it."""
        if given in self._classes.natural:
            return Fit.NATURAL
        return Fit.CONVERTED if issubclass(given, self._classes.natural + self._classes.converted) else Fit.NONE

    def new_plain(self) -> Any:
        """An empty plain container, or a record without its fields."""
        return self.plain_class()

    def default(self) -> Any:
        """What a new value starts as, in a form that can be stored."""
        if self._form == "tuple":
            return [member.default() for member in self.members]
        if self.stored.kind == "array":
            return (
                bytes(self.stored.length) if self._form == "bytes" else [self.members[0].default()] * self.stored.length
            )
        return "\0" if self._form == "char" else self.plain_class()


class _Holder(Binding):
    """An optional, a pointer or an `on_disk`: what it holds, and perhaps None."""

    @property
    def expected(self) -> str:
        return "a value"

    def fit(self, given: type) -> Fit:
        is_null = given in (type(None), Some) and self._form != "on_disk"
        return Fit.NATURAL if is_null else self.members[0].fit(given)

    def default(self) -> Any:
        return self.members[0].default() if self._form == "on_disk" else None

    def held(self) -> Binding:
        """The first that is no holder. A type may hold nothing but itself."""
        inner: Binding = self
        for _ in self._others:
            inner = inner.members[0] if isinstance(inner, _Holder) else inner
        return inner


class _Variant(Binding):
    def __init__(self, stored: Descriptor, form: str, others: Sequence[Binding]) -> None:
        super().__init__(stored, form, others)
        self._ranked: dict[type, list[int]] = {}

    @property
    def expected(self) -> str:
        held = (member.held() if isinstance(member, _Holder) else member for member in self.members)
        return " or ".join(dict.fromkeys("a variant" if isinstance(one, _Variant) else one.expected for one in held))

    def fit(self, given: type) -> Fit:
        return max(member.fit(given) for member in self.members)

    def _candidates(self, given: type) -> list[int]:
        if given not in self._ranked:
            fits = [member.fit(given) for member in self.members]
            self._ranked[given] = sorted((at for at, fit in enumerate(fits) if fit), key=lambda at: -fits[at])
        return self._ranked[given]

    def decode(self, held: tuple[int, Any]) -> Any:
        """The bare value, if storing that would choose the same alternative."""
        index, value = held
        members = self.members
        # The items of a container tell which alternative it is.
        if members[index].proxy_class in (List, Dict, Set) and members.index(members[index]) == index:
            return value
        return value if self._candidates(type(value))[:1] == [index] else Choice(index, value)

    def encode(self, given: Any) -> list[tuple[int, Any]]:
        """The alternatives to try, in order."""
        if isinstance(given, _native.Proxy) and (own := _native.binding_of(given)) in self.members:
            return [(self.members.index(own), given)]
        if not isinstance(given, Choice):
            return [(index, given) for index in self._candidates(type(given))]
        if given.index not in range(len(self.stored.members)):
            raise WrongValueError(f"the variant has no alternative {given.index!r}")
        return [(given.index, given.value)]

    def default(self) -> Any:
        return Choice(0, self.members[0].default())


@functools.lru_cache(maxsize=4096)
def _enum_for(name: str, enumerators: tuple[tuple[str, int], ...]) -> Any:
    names = python_names((stored for stored, _ in enumerators), "_|mro$")
    members = dict(zip(names, (number for _, number in enumerators), strict=True))
    base: Any = enum.IntEnum
    made = base(python_names([name or "Enum"], "__")[0], members, module="tenure")
    # Pickle could not find the class by its name.
    made.__reduce_ex__ = lambda member, _: (_member_of, (name, enumerators, member.value))
    return made


def _member_of(name: str, enumerators: tuple[tuple[str, int], ...], number: int) -> Any:
    return _enum_for(name, enumerators)(number)


class _Number(int):
    """What an enum has in the file. It may be stored again, though it is the value of no member."""


class _Enum(Binding):
    def __init__(self, stored: Descriptor, number: Descriptor, declared: Any) -> None:
        super().__init__(stored, "coded", ())
        is_signed = number.kind == "signed_integer"
        named = tuple((name, value if is_signed else value % 2**64) for name, value in stored.enumerators)
        self.plain_class = declared or (_enum_for(stored.name, named) if named else int)
        self._numbers = enumerators_of(self.plain_class) if self.plain_class is not int else {}
        self._members = {value: self.plain_class[name] for name, value in self._numbers.items()}
        self._numbers = dict(named) | self._numbers
        self._is_flag = issubclass(self.plain_class, enum.Flag)
        self._is_declared = declared is not None
        self._converted = {int, str, _Number, *(type(member.value) for member in self._members.values())}

    @property
    def expected(self) -> str:
        return self.stored.name or "int"

    def fit(self, given: type) -> Fit:
        is_named_alike = issubclass(given, enum.Enum) and given.__name__ == self.stored.name
        if given is self.plain_class or is_named_alike:
            return Fit.NATURAL
        return Fit.CONVERTED if given in self._converted else Fit.NONE

    def decode(self, number: int) -> Any:
        """A number without a name stays a number."""
        try:
            return self.plain_class(number) if self._is_flag else self._members[number]
        except (KeyError, ValueError):
            return _Number(number) if self._is_declared else number

    def encode(self, given: Any) -> Any:
        """A member, its value or its name, as the number to store."""
        if not self.fit(type(given)):
            return NotImplemented
        if self._is_declared and not isinstance(given, enum.Enum | _Number):
            with contextlib.suppress(ValueError):
                given = self.plain_class(given)
        if isinstance(given, enum.Flag | _Number) or (type(given) is int and not self._is_declared):
            return getattr(given, "value", given)
        name = getattr(given, "name", given)
        if not isinstance(name, str) or name not in self._numbers:
            raise WrongValueError(f"{self.expected} has no member {name!r}")
        return self._numbers[name]

    def default(self) -> Any:
        return _Number(0 if self._is_flag or 0 in self._members else next(iter(self._members), 0))


class _Time(Binding):
    def __init__(self, stored: Descriptor, number: Descriptor) -> None:
        super().__init__(stored, "coded", ())
        clock = Clock(
            stored.kind == "time_point", Fraction(stored.numerator, stored.denominator), number.kind != "floating"
        )
        self._clock = clock
        self.plain_class, self.decode, self.encode = clock.shown_as, clock.decode, clock.encode

    @property
    def expected(self) -> str:
        return str(self.plain_class.__name__)

    def fit(self, given: type) -> Fit:
        return Fit.NATURAL if self._clock.takes(given) else Fit.CONVERTED if given is Ticks else Fit.NONE

    def default(self) -> Any:
        return Ticks(0)


class _Record(Binding):
    def __init__(self, stored: Descriptor, others: Sequence[Binding], declared: type | None, is_key: bool) -> None:
        super().__init__(stored, "record", others)
        stored_names = [name for name, _ in stored.members]
        self.plain_class = declared or dataclass_for(stored.name, python_names(stored_names, "__"), is_key)
        self.proxy_class = proxy_class_for(self.plain_class)
        self._fields = dataclasses.fields(self.plain_class)
        self.field_names = tuple(field.name for field in self._fields)
        self._name_of = {name: name for name in self.field_names} | dict(
            zip(stored_names, self.field_names, strict=True)
        )

    @property
    def expected(self) -> str:
        return str(self.plain_class.__name__)

    def fit(self, given: type) -> Fit:
        if given in (self.plain_class, self.proxy_class):
            return Fit.EXACT
        if dataclasses.is_dataclass(given):
            return Fit.NATURAL if given.__name__ in (self.stored.name, self.plain_class.__name__) else Fit.NONE
        return Fit.CONVERTED if issubclass(given, Mapping) else Fit.NONE

    def new_plain(self) -> Any:
        return self.plain_class.__new__(self.plain_class)

    def _default_of(self, index: int, is_required: bool) -> Any:
        field, member = self._fields[index], self._others[self.stored.members[index][1]]
        if field.default is not dataclasses.MISSING:
            return field.default
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
        if is_required and member.stored.kind not in ("optional", "box", "shared", "weak", "unit"):
            raise WrongTypeError(f"{self.expected} needs the field {field.name}")
        return member.default()

    def encode(self, given: Any) -> Any:
        """The fields of a dict, or of a dataclass of its name, in their stored order."""
        if not self.fit(type(given)):
            if not isinstance(given, self.plain_class):
                return NotImplemented
            name = type(given).__name__
            raise WrongTypeError(
                f"a {name} would be read back as a {self.expected}; annotate `{self.expected} | {name}`"
            )
        if not isinstance(given, Mapping):
            given = {field.name: getattr(given, field.name) for field in dataclasses.fields(given)}
        for name in given:
            if name not in self._name_of:
                raise WrongTypeError(f"{self.expected} has no field {name!r}")
        parts = {self._name_of[name]: part for name, part in given.items()}
        return [
            parts[name] if name in parts else self._default_of(at, True) for at, name in enumerate(self.field_names)
        ]

    def default(self) -> Any:
        return {name: self._default_of(at, False) for at, name in enumerate(self.field_names)}


def _key_types(descriptors: Sequence[Descriptor]) -> set[int]:
    found: set[int] = set()
    waiting = [stored.members[0][1] for stored in descriptors if stored.kind.endswith("map")]
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting.extend(member for _, member in descriptors[index].members)
    return found


def bind(types: _native.Types, declared: Mapping[int, type]) -> list[Binding]:
    """Gives each type its binding. `declared` has the program's own classes."""
    descriptors = types.describe()
    keys = _key_types(descriptors)
    bindings: list[Binding] = []
    for index, (stored, form) in enumerate(zip(descriptors, types.forms(), strict=True)):
        if form == "record":
            bindings.append(_Record(stored, bindings, declared.get(index), index in keys))
        elif form == "coded":
            number = descriptors[stored.members[0][1]]
            bindings.append(
                _Enum(stored, number, declared.get(index)) if stored.kind == "enumeration" else _Time(stored, number)
            )
        else:
            is_holder = form in ("nullable", "pointer", "on_disk")
            bindings.append(
                (_Holder if is_holder else _Variant if form == "variant" else Binding)(stored, form, bindings)
            )
    types.bind(bindings)
    return bindings
