import pytest

from pickwell.catalog.model import Attribute, Product, Value
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.cautions import cautions


@pytest.mark.parametrize(
    ("column", "stock", "warnings"),
    [("stock_at_main_store", None, 1), ("stock_value", 3, 0), ("cost", None, 0)],
)
def test_a_column_that_looks_like_stock_is_pointed_out_while_none_is_counted(column, stock, warnings):
    product = Product(
        "Shelf", (Attribute("box", "Box", "All", (Value("b", "Box", 1, {column: 0}, stock),), "box"),)
    )
    assert [column in warning for warning in cautions(product, None, Rulebook(product))] == [True] * warnings
