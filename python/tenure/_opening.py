"""The three ways to open a file."""

import dataclasses
import os
from types import MappingProxyType
from typing import Any, TypeVar, Unpack, overload

from tenure import _native
from tenure._bindings import Binding, bind
from tenure._encryption import Path
from tenure._errors import SchemaError
from tenure._file import File
from tenure._options import Options, settings_from
from tenure._schema import types_of

_T = TypeVar("_T")
_NOT_GIVEN: Any = object()


def _open(how: str, path: Path | None, schema: Any, default: Any, options: Options) -> File[Any]:
    settings = settings_from(options)
    if isinstance(schema, str):
        raise SchemaError(f"a schema is a type, not {schema!r}; there is no mode, but there is read_only=True")
    if schema is None and dataclasses.is_dataclass(default):
        schema = default.__class__
    types, declared = types_of(Any if schema is None else schema)
    bindings = bind(types, declared)
    # The library keeps both functions, and must not keep a large default through them.
    roots = [default] if default is not _NOT_GIVEN else [{}] if schema is None else []

    def make_root(index: int) -> object:
        return roots[0] if roots else make_record(index)

    def make_record(index: int, by_index: list[Binding] = bindings) -> object:
        return by_index[index].default()

    place = b"" if path is None else os.fsencode(path)
    store, found = _native.open(how, place, types, schema is not None, settings, make_root, make_record)
    roots.clear()
    if found is not types:
        bindings = bind(found, {})
    named = {one.stored.name: one.plain_class for one in reversed(bindings) if one.stored.name}
    return File(store, None if path is None else os.fsdecode(path), MappingProxyType(named))


@overload
def open(path: Path, schema: type[_T], *, default: _T = ..., **options: Unpack[Options]) -> File[_T]: ...
@overload
def open(path: Path, schema: Any = None, *, default: Any = ..., **options: Unpack[Options]) -> File[Any]: ...
def open(path: Path, schema: Any = None, *, default: Any = _NOT_GIVEN, **options: Unpack[Options]) -> File[Any]:
    """Opens a file, or creates it with `default` as its root.

    Without a `schema`, a file keeps the types that it has, and a new one holds whatever JSON can say. With one, such as
    a dataclass or `dict[int, set[str]]`, a file of other types is upgraded if that loses nothing.
    """
    return _open("open", path, schema, default, options)


@overload
def open_in_memory(schema: type[_T], *, default: _T = ..., **options: Unpack[Options]) -> File[_T]: ...
@overload
def open_in_memory(schema: Any = None, *, default: Any = ..., **options: Unpack[Options]) -> File[Any]: ...
def open_in_memory(schema: Any = None, *, default: Any = _NOT_GIVEN, **options: Unpack[Options]) -> File[Any]:
    """The same as `open` without a path. `backup` can write it out."""
    return _open("memory", None, schema, default, options)


@overload
def follow(path: Path, schema: type[_T], **options: Unpack[Options]) -> File[_T]: ...
@overload
def follow(path: Path, schema: Any = None, **options: Unpack[Options]) -> File[Any]: ...
def follow(path: Path, schema: Any = None, **options: Unpack[Options]) -> File[Any]:
    """Opens a file that another process writes. It is read-only, and stands still until `refresh`."""
    return _open("follow", path, schema, _NOT_GIVEN, options)
