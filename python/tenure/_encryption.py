"""Keys, and converting files from one to another."""

import os
from typing import Literal, NoReturn, Self, TypeAlias

from tenure import _native
from tenure._errors import WrongTypeError, WrongValueError

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_KEY_BYTES = 32
_EFFORTS = ("interactive", "moderate", "sensitive")


class Key:
    """What opens an encrypted file. Nothing reads its secret back, and no message shows it."""

    __slots__ = ("_secret",)

    def __init__(self, secret: _native.Secret) -> None:
        if not isinstance(secret, _native.Secret):
            raise WrongTypeError("make a key with Key.from_bytes or Key.from_passphrase")
        self._secret = secret

    @classmethod
    def from_bytes(cls, secret: bytes | bytearray | memoryview) -> Self:
        """From 32 random bytes, such as those of `secrets.token_bytes(32)`."""
        if not isinstance(secret, bytes | bytearray | memoryview):
            raise WrongTypeError(f"a key is made of bytes, not of {type(secret).__name__}")
        whole = bytes(secret)
        if len(whole) != _KEY_BYTES:
            raise WrongValueError(f"a key has {_KEY_BYTES} bytes, and this has {len(whole)}")
        return cls(_native.key_from_bytes(whole))

    @classmethod
    def from_passphrase(
        cls, text: str | bytes, effort: Literal["interactive", "moderate", "sensitive"] = "moderate"
    ) -> Self:
        """From a passphrase, as UTF-8. `effort` is what it costs to try one on a new file."""
        if not isinstance(text, str | bytes):
            raise WrongTypeError(f"a passphrase is text, not {type(text).__name__}")
        if not text:
            raise WrongValueError("the passphrase is empty")
        if effort not in _EFFORTS:
            raise WrongValueError(f"effort is one of {', '.join(map(repr, _EFFORTS))}")
        encoded = text.encode(errors="surrogateescape") if isinstance(text, str) else text
        return cls(_native.key_from_passphrase(encoded, _EFFORTS.index(effort)))

    def __repr__(self) -> str:
        return "<tenure.Key>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __copy__(self) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise WrongTypeError("a key cannot be pickled; make it again in the other process")


def secret_of(key: Key) -> _native.Secret:
    """What the library takes for a key."""
    if not isinstance(key, Key):
        raise WrongTypeError(f"expected a Key, from Key.from_bytes or Key.from_passphrase, found {type(key).__name__}")
    return key._secret


def secret_if_any(key: Key | None) -> _native.Secret | None:
    """The same where there need be none."""
    return None if key is None else secret_of(key)


def is_encrypted(path: Path) -> bool:
    """Whether opening the file takes a key. It reads only the header."""
    return _native.is_encrypted(os.fsencode(path))


def rekey(source: Path, target: Path | None = None, *, key: Key | None, new_key: Key | None) -> None:
    """Writes a file anew under `new_key`, atomically, in its place or as `target`. None stands for no encryption."""
    place = os.fsencode(source)
    _native.rekey(place, secret_if_any(key), place if target is None else os.fsencode(target), secret_if_any(new_key))
