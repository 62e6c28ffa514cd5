import math

import pytest

from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_product
from pickwell.catalog.goodness import Goodness

DEFINITION = """
[attributes.use]
about_shopper = true
values = [{ id = "mood" }, { id = "reading" }]

[attributes.bulb]
parts = "bulb"

[merits.light]
measure = ["bulb.candela", "bulb.lumen", "10 * bulb.watts ^ 2 * bulb.relative_price"]

[purposes.reading]
when = 'use == "reading"'
weights = { light = 3 }
enough = { light = 800 }
"""
BULBS = "sku,name,price,lumen,watts\na,A,2,400,4\nb,B,4,1600,9\nc,C,4,,5\nd,D,8,,5\n"


def lamp(folder, definition=DEFINITION):
    (folder / "parts").mkdir()
    (folder / "parts" / "bulb.csv").write_text(BULBS)
    (folder / "product.toml").write_text(definition)
    return read_product(folder)


def test_a_part_gets_the_first_measure_that_its_specs_allow(tmp_path):
    goodness = Goodness(lamp(tmp_path))
    assert goodness.valued(goodness.purposes([0, -1])) == []
    (light,) = goodness.valued(goodness.purposes([1, -1]))
    # D has the specs of C, so its higher price counts for nothing.
    assert light.measured.numbers.tolist() == [400, 1600, 250, 250]
    assert light.gains.tolist() == pytest.approx([math.log(x / 800) for x in (400, 800, 250, 250)])


def test_prices_alone_cannot_tell_the_fastest(tmp_path):
    definition = DEFINITION.replace('"bulb.lumen", "10 * bulb.watts ^ 2 * ', '"')
    goodness = Goodness(lamp(tmp_path, definition))
    assert (goodness.judged, goodness.can_judge_speed) == ([1], False)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{ light = 3 }", "{ ligth = 3 }", "no merit 'ligth'. Did you mean 'light'"),
        ("{ light = 3 }", "{ light = -3 }", "purposes.reading.weights"),
        ("about_shopper = true", "", "use is not marked about_shopper"),
        ('"bulb.lumen"', '"use.price"', "one attribute"),
        ('"bulb.lumen"', '"bulb.label"', "needs a number"),
        ('"bulb.lumen", "10 * bulb.watts', '"10 * bulb.wats', "Unknown property"),
        ("^ 2", "^ 9", "up to 4"),
        ("bulb.watts ^ 2", "(bulb.watts + use.price) ^ 2", "applies to the specs of one attribute"),
    ],
)
def test_a_faulty_merit_or_purpose_is_named(tmp_path, old, new, cause):
    with pytest.raises(FileError, match=cause):
        lamp(tmp_path, DEFINITION.replace(old, new))
