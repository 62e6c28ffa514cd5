"""Slips in product.toml that would otherwise sell at a wrong price."""

import pytest

from harness import real_products
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product

CHAIRS = [("sku", "name", "price"), ("W1", "Windsor", 129), ("7", "Stool", 40)]
SEATS = '[attributes.seats]\nparts = "chairs"\nmax = 8\n'


def read(tmp_path, more):
    return read_product(real_products.write(tmp_path, SEATS + more, chairs=CHAIRS))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('[attributes.finish]\nvalues = [{ id = "paint", prise = 90 }]', "'prise'. Did you mean 'price'"),
        ('[attributes.finish]\nvalues = [{ id = "paint", "Price" = 90 }]', "'Price'. Did you mean 'price'"),
        ('[attributes.finish]\nvalues = [{ id = "paint", lable = "Paint" }]', "Did you mean 'label'"),
        ('[charges.pack]\nformula = "-15.50"', 'minor units, so write "-1550"'),
        ("default = 4", 'say of which value, as in { "7" = 4 }'),
        ("[attributes.width]\nmin = 1\nmax = 9\nstep = 2", 'Add type = "number"'),
    ],
)
def test_a_slip_is_refused_with_what_to_write(tmp_path, more, message):
    with pytest.raises(FileError, match=message):
        read(tmp_path, more)


@pytest.mark.parametrize("use", ['specs = [{ property = "prize" }]', '[computed.won]\nformula = "cup.prize"'])
def test_a_spec_that_is_used_may_resemble_a_setting(tmp_path, use):
    product = read(tmp_path, f'[attributes.cup]\nvalues = [{{ id = "gold", prize = 1 }}]\n{use}')
    assert product.attributes[1].values[0].properties == {"prize": 1}


def test_a_quantitys_default_may_be_a_sku_in_digits(tmp_path):
    assert read(tmp_path, "default = 7").attributes[0].default == "7"
