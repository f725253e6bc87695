"""Spark 2, and later writers in their legacy modes, count early days in the Julian calendar."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pyarrow import types

DAY = 86_400_000
_GREGORIAN_START = -141_427 * DAY  # 15 October 1582
_JULIAN_MARCH_OF_YEAR_0 = -719_470 * DAY
_JULIAN_CENTURY = 36_525 * DAY
YEAR_1900 = -25_567 * DAY  # before it, those writers also have offsets of their own for each zone


class Calendar:
    """How a file counts days, by the marks that its writer left in the footer."""

    def __init__(self, marks: Mapping[bytes, bytes]) -> None:
        spark = {key.removeprefix(b"org.apache.spark."): value for key, value in marks.items()}
        version = spark.get(b"version", b"2." if b"sql.parquet.row.metadata" in spark else b"")
        is_old = version.startswith((b"1.", b"2.")) or marks.get(b"writer.date.proleptic") == b"false"
        self._is_julian = is_old or b"legacyDateTime" in spark
        self._int96_is_julian = is_old or version.startswith(b"3.0.") or b"legacyINT96" in spark
        self._is_utc = spark.get(b"timeZone", marks.get(b"writer.time.zone")) in (b"UTC", b"GMT", b"Etc/UTC")

    def gregorian(self, millis: list[Any], arrow_type: Any) -> list[Any]:
        """The times that the writer meant, in Pig's calendar. Raises ValueError if they cannot be known."""
        is_timestamp = types.is_timestamp(arrow_type)
        is_int96 = is_timestamp and arrow_type.unit == "ms" and not arrow_type.tz
        is_julian = self._int96_is_julian if is_int96 else self._is_julian
        if not is_julian or min(filter(None, millis), default=0) >= YEAR_1900:
            return millis
        if is_timestamp and not self._is_utc:
            raise ValueError(
                "a timestamp before 1900 is in the legacy Julian calendar, where it depends on its writer's"
                " zone. Write the file again with Spark 3, in the rebase mode CORRECTED"
            )
        return [each and _same_date(each) for each in millis]


def _same_date(millis: int) -> int:
    """The Gregorian calendar drops three leap days in four centuries, and agrees in the third century."""
    centuries = (millis - _JULIAN_MARCH_OF_YEAR_0) // _JULIAN_CENTURY
    return millis - (centuries - centuries // 4 - 2) * DAY if millis < _GREGORIAN_START else millis
