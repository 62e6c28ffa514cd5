import numpy as np
import pytest

from pickwell.base.errors import FileError, InvalidInputError
from pickwell.genesis.editing import with_probabilities
from pickwell.genesis.prior_file import read_prior
from tests.genesis.desks import PRIOR, desk


def test_later_lines_override_earlier_ones_and_rows_are_scaled():
    top = read_prior(desk()).network[2]
    np.testing.assert_allclose(top.rows * [[1], [8], [6], [6]], [[1, 0, 0], [6, 1, 1], [1, 4, 1], [1, 4, 1]])


@pytest.mark.parametrize(
    ("tiers", "states"),
    [(["LOW", None, "high", "new"], [0, 0, 1, 1]), ([None] * 4, [0, 0, 1, 2])],
)
def test_parts_without_a_known_tier_are_placed_by_price(tiers, states):
    tops = [(f"t{price}", price, tier, 1) for price, tier in zip([100, 150, 900, 2000], tiers, strict=True)]
    assert read_prior(desk(tops=tops)).ties[1].states.tolist() == states


@pytest.mark.parametrize(
    ("tie", "states"),
    [
        ('by = "size"\nfrom = [0, 2, 4]', [0, 1, 1, 2]),
        ('by = "price"\nfrom = [0, 50, 60]', [2, 0, 0, 2]),
        ('by = "price"\nprefer = "top.size > 1"', [2, 0, 1, 2]),
    ],
)
def test_states_go_by_a_figure_or_by_price_rank(tie, states):
    tops = [(f"t{size}", price, None, size) for size, price in enumerate([5000, 100, 150, 900], 1)]
    assert read_prior(desk(PRIOR.replace('by = "tier"', tie, 1), tops)).ties[1].states.tolist() == states


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[3, 1]", "[3, 1, 1]", 4, "2 states, but 3 weights"),
        ("[3, 1]", "[0, 0]", 4, "at least one is above 0"),
        ("[3, 1]", "[-1, 2]", 4, "from 0 up"),
        ("[3, 1]", "[nan, 2]", 4, "from 0 up"),
        ("[3, 1]", "[3, 1", 6, "not valid TOML"),
        ("weights = [3", "wieghts = [3", 4, "Did you mean"),
        ('given = ["taste"]', 'given = ["tast"]', 8, "no node"),
        ('"fancy" = [2', '"fansy" = [2', 10, "no state"),
        ('when."fancy" = [2, 1]\n', "", 6, 'when."fancy"'),
        ('["home", "work"]', '["home", "office"]', 7, "work"),
        ('by = "tier"', 'by = "size"\nfrom = [0, 2]', 14, "3 rising numbers"),
        ('by = "tier"', 'by = "size"\nfrom = [0, 3, 2]', 14, "3 rising numbers"),
        ('by = "tier"', "from = [0, 2, 3]", 13, "one figure"),
        ('by = "tier"', 'prefer = "top.sise > 1"', 13, "top.size"),
        ('by = "tier"', 'prefer = "legs.size > 1"', 13, "top only"),
        ('"fancy, *"', '"fancy"', 17, "each of the 2 nodes"),
        ("weights = [3, 1]", 'given = ["legs"]', 4, "circle"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(old, new, line, cause):
    with pytest.raises(FileError) as raised:
        read_prior(desk(PRIOR.replace(old, new)))
    assert (raised.value.file, raised.value.line) == ("prior.toml", line)
    assert cause in raised.value.cause


def test_a_net_too_dense_for_exact_inference_is_refused():
    roots = [f"n{number}" for number in range(40)]
    prior = "".join(f'[nodes.{root}]\nstates = ["a", "b"]\nweights = [1, 1]\n' for root in roots)
    with pytest.raises(FileError, match="probabilities"):
        read_prior(desk(f'{prior}[nodes.x]\nstates = ["a"]\nweights = [1]\ngiven = {roots}'))


@pytest.mark.parametrize("position", range(4))
def test_editing_changes_the_rows_given_and_nothing_else(position):
    before = read_prior(desk()).network
    rows = before[position].rows.copy()
    rows[-1] = np.arange(1, rows.shape[1] + 1) / sum(range(1, rows.shape[1] + 1))
    edited = with_probabilities(desk(), before[position].id, rows.tolist())
    for old, new in zip(before, read_prior(edited).network, strict=True):
        np.testing.assert_allclose(new.rows, rows if old is before[position] else old.rows)
    assert "# The comment stays." in edited.documents["prior.toml"]


@pytest.mark.parametrize("rows", [[[0, 0]], [[1, 2, 3]], []])
def test_editing_refuses_rows_that_are_no_distribution(rows):
    with pytest.raises(InvalidInputError):
        with_probabilities(desk(), "taste", rows)
