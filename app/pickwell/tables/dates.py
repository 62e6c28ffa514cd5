"""What one cell may mean as a moment in time."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

DAY_FIRST, MONTH_FIRST = "day first", "month first"
NUMERIC_DATE = re.compile(r"([0-9]{1,4})([./-]) ?([0-9]{1,2})\2 ?([0-9]{1,4})(?:[ T,]+(.+))?")
CLOCK = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
SERIAL = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
LONGEST = 60


def read_moment(cell: str) -> dict[str, datetime]:
    """The moment for each order of day and month that the spelling allows; empty if it is no date."""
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
            return _numeric(*match.groups()) if match else _either_way(_in_words(cell))
    except (ValueError, OverflowError):
        return {}


def _numeric(first: str, separator: str, second: str, third: str, clock: str | None) -> dict[str, datetime]:
    time = _time_of_day(clock) if clock else timedelta()
    if len(first) == 4:
        return _either_way(datetime(int(first), int(second), int(third), tzinfo=UTC) + time)
    if len(third) not in (2, 4):
        return {}
    year = int(third) + (0 if len(third) == 4 else 2000 if int(third) < 70 else 1900)
    orders = {DAY_FIRST: (second, first)} | ({} if separator == "." else {MONTH_FIRST: (first, second)})
    readings = {}
    for order, (month, day) in orders.items():
        with suppress(ValueError):
            readings[order] = datetime(year, int(month), int(day), tzinfo=UTC) + time
    return readings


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
    return dict.fromkeys((DAY_FIRST, MONTH_FIRST), _in_utc(moment))
