"""Stored types as data."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Descriptor:
    """One type, as `tenure::descriptor` has it. A member is a name and the index of another descriptor."""

    kind: str
    members: Sequence[tuple[str, int]] = ()
    name: str = ""
    stride: int = 0
    length: int = 0
    enumerators: Sequence[tuple[str, int]] = ()
    numerator: int = 1
    denominator: int = 1
    renamed: Sequence[tuple[str, str]] = ()
    dropped: Sequence[str] = ()
    former_names: Sequence[str] = ()
