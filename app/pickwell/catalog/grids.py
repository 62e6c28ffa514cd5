"""A price grid as an expression: a binary search through its headings."""

from collections.abc import Iterator, Sequence

from pickwell.catalog import terms
from pickwell.catalog.expression import Reference
from pickwell.catalog.model import Grid, Heading
from pickwell.catalog.properties import ABSENT, Properties, read_property
from pickwell.catalog.terms import RuleError, Term
from pickwell.catalog.units import is_filled


def look_up(grid: Grid, down: Term, across: Term | None = None) -> tuple[Term, Term]:
    """The price in the cell, or 0 if there is none; and whether there is one."""
    rows = _up_to(down, grid.rows)
    columns = [terms.constant(True)] if across is None else _up_to(across, grid.columns)

    def find(cells: Sequence[Sequence[int | bool]], beyond: Term) -> Term:
        lines = [_search(columns, [*map(terms.constant, line), beyond]) for line in cells]
        return _search(rows, [*lines, beyond])

    prices = find([[price or 0 for price in line] for line in grid.prices], terms.constant(0))
    return prices, find([[p is not None for p in line] for line in grid.prices], terms.constant(False))


def applies_if(grid: Grid, axes: Sequence[Term], properties: Properties) -> Iterator[Term]:
    """The conditions under which a grid is charged: what is hidden or left out costs nothing."""
    for axis, headings in zip(axes, (grid.rows, grid.columns), strict=False):
        if isinstance(read := axis.node, Reference) and (attribute := properties.written.get(read.attribute)):
            is_free = attribute.may_be_left_out
            if len(axes) > 1:
                # A length or spec of 0 falls under the first heading, and the other axis is still paid for.
                is_free &= attribute.number is not None or axis.kind == "text"
            elif attribute.starts_with_none and not is_free:
                spec = read_property(attribute.values[0], read.property, axis.kind)
                is_free = spec == ABSENT[axis.kind] and spec not in headings
            if is_free:
                yield Term(is_filled(attribute.id), "yes/no")


def _up_to(axis: Term, headings: Sequence[Heading]) -> list[Term]:
    """For each heading, whether the axis falls under it or under an earlier one."""
    texts = tuple(heading for heading in headings if isinstance(heading, str))
    if axis.kind not in ("missing", "text" if texts else "number"):
        raise RuleError(f"The grid's headings are {'texts' if texts else 'numbers'}, but {axis.describe()}.")
    if texts:
        return [terms.binary("in", axis, terms.constant(texts[: last + 1])) for last in range(len(texts))]
    return [terms.binary("<=", axis, terms.constant(heading)) for heading in headings]


def _search(tests: Sequence[Term], results: Sequence[Term]) -> Term:
    """The result of the first test that holds, or the last result."""
    if not tests:
        return results[0]
    middle = len(tests) // 2
    early = _search(tests[:middle], results[: middle + 1])
    late = _search(tests[middle + 1 :], results[middle + 1 :])
    return early if early.node == late.node else terms.conditional(tests[middle], early, late)
