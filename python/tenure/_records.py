"""The classes of stored records."""

import dataclasses
import functools
import keyword
import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from tenure import _native
from tenure._proxy import Stored

# What makes, ends or lays out an instance stays with the dataclass.
_NOT_BORROWED = frozenset(
    f"__{name}__"
    for name in (
        *("new", "del", "init_subclass", "class_getitem", "class", "dict", "weakref", "slots"),
        *("getstate", "setstate", "abstractmethods", "orig_bases", "parameters", "type_params", "classcell"),
    )
)


class Record(Stored):
    """A record in a file. It passes for an instance of its dataclass, whose methods and properties it has."""

    __slots__ = ()

    @property
    def __dict__(self) -> Mapping[str, Any]:  # type: ignore[override]
        return MappingProxyType(dict(zip(_native.binding_of(self).field_names, _native.contents(self), strict=True)))

    def __copy__(self) -> Any:
        binding = _native.binding_of(self)
        made = binding.new_plain()
        for name, part in zip(binding.field_names, _native.contents(self), strict=True):
            object.__setattr__(made, name, part)
        return made


def stored_name_of_field(name: str) -> str:
    """`from` for `from_`."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def python_names(stored_names: Iterable[str], reserved: str) -> tuple[str, ...]:
    """Distinct identifiers for the names in a file, of which none matches the pattern `reserved`."""
    names: dict[str, None] = {}
    for stored in stored_names:
        name = re.sub(r"[^A-Za-z0-9_]", "_", stored)
        if re.match(rf"\d|{reserved}", name):
            name = "x" + name
        while keyword.iskeyword(name) or name in names:
            name += "_"
        names[name] = None
    return tuple(names)


@functools.lru_cache(maxsize=4096)
def dataclass_for(name: str, field_names: tuple[str, ...], is_key: bool) -> type:
    """For a record of which the program has no class. Two files with that record get the same one."""
    # Pickle could not find the class by its name.
    members = {"__reduce__": lambda record: (_new_record, (name, field_names, is_key), vars(record))}
    made = dataclasses.make_dataclass(
        python_names([name or "Record"], "__")[0], field_names, namespace=members, unsafe_hash=is_key
    )
    made.__module__ = "tenure"
    return made


def _new_record(name: str, field_names: tuple[str, ...], is_key: bool) -> object:
    return object.__new__(dataclass_for(name, field_names, is_key))


@functools.lru_cache(maxsize=4096)
def proxy_class_for(declared: type) -> type[Record]:
    """It borrows the members of the dataclass, since it could not derive from one that has slots."""
    members: dict[str, Any] = {}
    for base in reversed(declared.__mro__[:-1]):
        for name, member in vars(base).items():
            if name not in _NOT_BORROWED:
                members[name] = property(member.func) if isinstance(member, functools.cached_property) else member
    for index, field in enumerate(dataclasses.fields(declared)):
        members[field.name] = _native.new_field(index)
    members |= {"__slots__": (), "__class__": property(lambda _: declared), "__qualname__": declared.__qualname__}
    members["__new__"] = lambda _, *arguments, **keywords: declared(*arguments, **keywords)
    return type(declared.__name__, (Record,), members)
