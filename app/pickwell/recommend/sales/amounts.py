"""How people write a number, or several parts, in one cell of a sales file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.lowering import times
from pickwell.catalog.model import NONE_ID, Number, as_number
from pickwell.catalog.wording import quoted
from pickwell.recommend.batch import units_in
from pickwell.tables.numbers import Exact, read_figure, unit_key

_SEPARATORS = re.compile(r"[;|\n]"), re.compile(r",| \+ ")
_COUNTED = (
    re.compile(r"(?P<count>[0-9]{1,6}) ?(?:[×*]|x(?= )) ?(?P<name>.+)", re.IGNORECASE),
    re.compile(r"(?P<name>.+?)(?: ?[×*:]| x) ?(?P<count>[0-9]{1,6})", re.IGNORECASE),
    re.compile(r"(?P<name>.+) \((?P<count>[0-9]{1,6})[×x]?\)", re.IGNORECASE),
)
_LOOSELY_COUNTED = (
    re.compile(
        r"\(?(?P<count>[0-9]{1,2})(?:[.,]0)?\)?(?: ?x ?| (?:pcs|st)\.? | )(?P<name>.+)", re.IGNORECASE
    ),
    re.compile(r"(?P<name>.+?)(?: ?[x=] ?| \([×x]?)(?P<count>[0-9]{1,2})(?: pcs)?\)?", re.IGNORECASE),
)
_LOOSE_SEPARATORS = re.compile(r" and |[&+/]")
"""Names hold these too, so loose counts and separators are believed only where they leave known names."""
_LIST_MARKS = re.compile(r"""[][{}'"]""")

Finder = Callable[[str], str | None]
"""The id of the value with a name, if the product has one."""


def read_number(cell: str, number: Number, factors: Mapping[str, Decimal | int]) -> int | float:
    """The attribute's range settles whether 1,200 is 1200 or 1.2. `factors` are by unit."""
    figure = read_figure(cell)
    if figure is None or figure.before or (unit := unit_key(figure.after)) not in factors:
        raise InvalidInputError(f"{quoted(cell)} is not a number{number.unit and f' of {number.unit}'}.")
    written = {Decimal(cell)} if isinstance(cell, Exact) else figure.readings.values()
    readings = {reading * factors[unit] for reading in written}
    likely = {reading for reading in readings if number.lowest <= reading <= number.highest} or readings
    if len(likely) > 1:
        if number.lowest <= min(likely) <= number.highest:
            raise InvalidInputError(
                f"{quoted(cell)} is ambiguous. Write it without a thousands separator, or with four decimals."
            )
        # Neither reading is on sale today.
        likely = {max(likely) if number.step % 1 == 0 else min(likely)}
    if abs(reading := likely.pop()) >= 10**15:
        raise InvalidInputError(f"{quoted(cell)} is too large.")
    return as_number(reading)


def write_units(units: Mapping[str, int]) -> str:
    return "; ".join(times(count, id_) for id_, count in units.items()) or NONE_ID


def read_units(cell: str, find: Finder) -> Counter[str]:
    """From "2 x a; b", "a x2, b" and the like. A name that the product lacks is kept as it is written."""
    units: Counter[str] = Counter()
    if cell.startswith("{") and cell not in (stored := units_in(cell)):
        listed: Iterable[tuple[str, int]] = stored.items()
    else:
        # A script writes a list as ['a', 'b'].
        is_bracketed = cell[:1] + cell[-1:] in ("[]", "{}") and not find(cell)
        listed = _listed(_LIST_MARKS.sub("", cell) if is_bracketed else cell, find)
    for name, count in listed:
        units[find(name) or name] += count
    return +units


def _listed(text: str, find: Finder, depth: int = 0) -> Iterator[tuple[str, int]]:
    """A known name may itself hold a comma, or look like a count."""
    if known := _known(text, find):
        yield known
    elif depth < len(_SEPARATORS):
        for piece in filter(None, map(str.strip, _SEPARATORS[depth].split(text))):
            yield from _listed(piece, find, depth + 1)
    elif all(pieces := [_known(piece.strip(), find) for piece in _LOOSE_SEPARATORS.split(text)]):
        yield from filter(None, pieces)
    else:
        yield next(_counts(text, _COUNTED), (text, 1))


def _known(text: str, find: Finder) -> tuple[str, int] | None:
    readings = (text, 1), *_counts(text, (*_COUNTED, *_LOOSELY_COUNTED))
    return next((reading for reading in readings if find(reading[0])), None)


def _counts(text: str, patterns: Iterable[re.Pattern[str]]) -> Iterator[tuple[str, int]]:
    matches = (pattern.fullmatch(text) for pattern in patterns if len(text) <= limits.COMMENT_CHARACTERS)
    return ((match["name"].strip(), int(match["count"])) for match in matches if match)
