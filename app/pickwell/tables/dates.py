"""What one cell may mean as a moment in time."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import get_args

from pickwell.tables.text import DateOrder

ORDERS = get_args(DateOrder)
NUMERIC_DATE = re.compile(r"([0-9]{1,4})([./-]) ?([0-9]{1,2})\2 ?([0-9]{1,4})(?:[ T,]+(.+))?")
CLOCK = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
SERIAL = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
LONGEST = 60


def read_moment(cell: str, stated: DateOrder | None = None) -> dict[str, datetime]:
    """The moment for each order of day, month and year that the spelling allows; empty if it is no date."""
    try:
        if len(cell) > LONGEST:
            return {}
        if SERIAL.fullmatch(cell):
            seconds = round(float(cell.replace(",", ".")) * 86_400)
            return _either_way(SPREADSHEET_EPOCH + timedelta(seconds=seconds))
        if cell.isdigit() and len(cell) in (9, 10):
            return _either_way(datetime.fromtimestamp(int(cell), UTC))
        try:
            return _either_way(datetime.fromisoformat(cell))
        except ValueError:
            match = NUMERIC_DATE.fullmatch(cell)
            return _numeric(match, stated) if match else _either_way(_in_words(cell))
    except (ValueError, OverflowError):
        return {}


def _numeric(match: re.Match[str], stated: DateOrder | None) -> dict[str, datetime]:
    first, separator, second, third, clock = match.groups()
    time = _time_of_day(clock) if clock else timedelta()
    if len(first) == 4:
        return _either_way(datetime(int(first), int(second), int(third), tzinfo=UTC) + time)
    # Nobody puts the month first with points, or the year first without padding. 31/01/24 is not in 2031.
    usual = {
        "dmy": True,
        "mdy": separator != ".",
        "ymd": len(second + third) == 4 and _year(first) <= datetime.now(UTC).year + 1,
    }
    readings: dict[str, datetime] = {}
    for order in [stated] if stated else filter(usual.get, ORDERS):
        year, month, day = ((first, second, third)[order.index(part)] for part in "ymd")
        if len(year) in (2, 4):
            with suppress(ValueError):
                readings[order] = datetime(_year(year), int(month), int(day), tzinfo=UTC) + time
    return readings


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 70 else 1900)


@lru_cache(maxsize=4096)
def _time_of_day(clock: str) -> timedelta:
    midnight = datetime(2000, 1, 1, tzinfo=UTC)
    if match := CLOCK.fullmatch(clock):
        return (
            midnight.replace(hour=int(match[1]), minute=int(match[2]), second=int(match[3] or 0)) - midnight
        )
    return _in_utc(_in_words(f"1 January 2000 {clock}")) - midnight


def _in_words(text: str) -> datetime:
    from dateutil.parser import parse

    # dateutil fills in what is left out, so only a whole date gives the same result for two defaults.
    defaults = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
    first, second = (parse(text, default=default, tzinfos=_zone) for default in defaults)
    if first != second or not re.search(r"[A-Za-z]{3}", text):
        raise ValueError(text)
    return first


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError(name)
    return offset or 0


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _either_way(moment: datetime) -> dict[str, datetime]:
    return dict.fromkeys(ORDERS, _in_utc(moment))
