"""Durations and time points as `timedelta`, `datetime` and `date`."""

import math
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from typing import Any, cast

from tenure._errors import WrongValueError
from tenure._scalars import Ticks

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_MICROSECONDS_A_DAY = 86400 * 10**6


class _FineDuration(timedelta):
    """One that lies between two microseconds. It is stored again as it was read."""

    exact: Fraction

    def __repr__(self) -> str:
        return repr(timedelta(self.days, self.seconds, self.microseconds))


class _FineTime(datetime):
    """The same for a time."""

    exact: Fraction

    def __repr__(self) -> str:
        return repr(datetime.combine(self.date(), self.timetz()))


def _since_epoch(moment: date) -> timedelta:
    if not isinstance(moment, datetime):
        return moment - _EPOCH.date()
    if moment.utcoffset() is None:
        raise WrongValueError("a datetime needs a time zone, as from datetime.now(UTC) or .astimezone()")
    return moment - _EPOCH


class Clock:
    """Converts the ticks of one stored type."""

    def __init__(self, is_point: bool, seconds_a_tick: Fraction, is_whole: bool) -> None:
        self._is_point = is_point
        self._tick = seconds_a_tick * 10**6
        self._is_whole = is_whole
        has_days = is_whole and self._tick == _MICROSECONDS_A_DAY
        self.shown_as: type = timedelta if not is_point else date if has_days else datetime

    def takes(self, given: type) -> bool:
        """A `datetime` is a `date` to Python, but would lose its time of day."""
        return issubclass(given, self.shown_as) and not (self.shown_as is date and issubclass(given, datetime))

    def decode(self, ticks: float) -> object:
        """The object for a stored number."""
        try:
            numerator, denominator = ticks.as_integer_ratio()
            whole, rest = divmod(numerator * self._tick.numerator, denominator * self._tick.denominator)
            span = timedelta(microseconds=whole)
            moment = _EPOCH + span if self._is_point else _EPOCH
        except (OverflowError, ValueError):
            return Ticks(ticks)
        if not rest:
            return span if not self._is_point else moment.date() if self.shown_as is date else moment
        fine = (
            _FineTime.combine(moment.date(), moment.timetz()) if self._is_point else _FineDuration(microseconds=whole)
        )
        fine.exact = Fraction(ticks) * self._tick
        return fine

    def encode(self, given: Any) -> Any:
        """The number to store, or `NotImplemented`. A time goes to the tick before it, a duration to the nearest."""
        if isinstance(given, Ticks):
            return given.count
        if not self.takes(type(given)):
            return NotImplemented
        span = _since_epoch(given) if isinstance(given, date) else cast(timedelta, given)
        ticks = Fraction(getattr(given, "exact", span // _MICROSECOND)) / self._tick
        return float(ticks) if not self._is_whole else math.floor(ticks) if self._is_point else round(ticks)
