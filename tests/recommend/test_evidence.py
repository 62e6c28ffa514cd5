import re

import numpy as np
import pytest

from pickwell.recommend.evidence import Basis, pooled_remainders
from pickwell.recommend.value_layout import ValueLayout


def test_counts_and_shares_are_stated():
    evidence = Basis(1200, 40, 0.254, has_orders=True, has_selections=True).evidence(340, 7)
    assert evidence.sentence == (
        "340 of 1,200 real orders with your selections chose this. "
        "This rests 75% on real orders and 25% on artificial profiles."
    )
    assert (evidence.orders, evidence.matching_orders, evidence.real_share) == (340, 1200, 0.75)


def test_artificial_profiles_are_called_so():
    evidence = Basis(0, 40, 1.0, has_orders=False, has_selections=False).evidence(0, 7)
    assert evidence.sentence == (
        "7 of 40 artificial profiles have this. This rests on prior knowledge, not on real orders."
    )
    assert (evidence.real_share, evidence.artificial_share) == (0, 1)


@pytest.mark.parametrize("matching", range(12))
def test_no_small_count_of_orders_is_quoted_or_left_to_subtract(matching):
    for orders in range(matching + 1):
        evidence = Basis(matching, 0, 0.0, has_orders=True, has_selections=True).evidence(orders, 0)
        quoted = [number for number in (evidence.matching_orders, evidence.orders) if number is not None]
        assert all(int(number) >= 5 for number in [*quoted, *re.findall(r"\d+", evidence.sentence)])
        if evidence.orders is not None:
            assert evidence.matching_orders - evidence.orders not in range(1, 5)


@pytest.mark.parametrize(
    ("counts", "starts"),
    [
        ([600, 399, 1], ["600 of", "At least 396 of", "Fewer than 5 of"]),
        ([5, 5, 1], ["Several of", "Several of", "Fewer than 5 of"]),
        ([600, 400, 0], ["600 of", "400 of", "Fewer than 5 of"]),
        ([600, 394, 3, 3], ["600 of", "394 of", "Fewer than 5 of", "Fewer than 5 of"]),
    ],
)
def test_the_counts_of_several_values_do_not_add_up_to_expose_an_order(counts, starts):
    remainders = pooled_remainders(ValueLayout(["a"], [list(map(str, counts))]), np.array(counts, float))
    basis = Basis(sum(counts), 0, 0.0, has_orders=True, has_selections=False)
    shown = [basis.evidence(count, 0, int(rest)) for count, rest in zip(counts, remainders, strict=True)]
    assert all(found.sentence.startswith(start) for found, start in zip(shown, starts, strict=True))
    assert sum(counts) - sum(found.orders or 0 for found in shown) not in range(1, 5)
