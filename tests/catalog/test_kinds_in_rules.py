"""Rules, grids and merits over quantities, texts and what may be left out."""

import pytest

import pickwell
from pickwell.configurator.audit import check_product

SHADE = """
[attributes]
size = { values = [{ id = "small", price = 10 }, { id = "large", price = 20 }] }
cloth = { show_if = 'size == "large"', values = [{ id = "linen", band = "A" }, { id = "silk", band = "B" }] }
trim = { optional = true, values = [{ id = "lace", mm = 20 }, { id = "cord", mm = 5 }] }
hooks = { max = 3, values = [{ id = "brass", price = 2 }, { id = "steel", price = 3 }] }
name = { type = "text", max_length = 5, optional = true }
"""


@pytest.fixture
def load(tmp_path):
    def with_sections(text):
        (tmp_path / "product.toml").write_text(SHADE + text, encoding="utf-8")
        return pickwell.load(tmp_path)

    return with_sections


@pytest.mark.parametrize(
    ("down", "grid", "empty", "filled"),
    [
        ("cloth.band", '[["A", 1], ["B", 2]]', 0, 200),
        ("trim", '[["lace", 4], ["cord", 3]]', 0, 400),
        ("trim", '[["none", 1], ["lace", 4], ["cord", 3]]', 100, 400),
        ("trim.mm", "[[10, 3], [20, 4]]", 0, 400),
        ("length(name)", "[[3, 1], [5, 2]]", 0, 200),
    ],
)
def test_a_grid_charges_nothing_for_what_is_hidden_or_left_out(load, down, grid, empty, filled):
    shade = load(f'[charges.work]\ndown = "{down}"\ngrid = {grid}')
    assert shade.complete({"size": "small", "trim": "none"}).price == 1000 + empty
    assert shade.complete({"cloth": "silk", "trim": "lace", "name": "Anna"}).price == 2000 + filled


@pytest.mark.parametrize(
    ("spec", "needed"), [("a|b", {"a": 1, "b": 1}), ("b", {"b": 1}), ("12", {"12": 1}), ("a|gone", None)]
)
def test_a_spec_can_name_the_boxes_that_a_part_needs(load, tmp_path, spec, needed):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "rail.csv").write_text(f"sku,name,price,needs\nr,Rail,5,{spec}\n", encoding="utf-8")
    shade = load(
        'rail = { parts = "rail" }\nkit = { max_each = 1, values = ["a", "b", "12"] }\n'
        '[rules.kit]\nrequire = "rail.needs in kit"\nmessage = "No."'
    )
    assert shade.check().attributes["kit"].default == needed


@pytest.mark.parametrize("spare_parts", [0, 30])
def test_units_can_need_others_of_their_own_quantity(load, tmp_path, spare_parts):
    rows = ["a,A,1,|", "b,B,1,a|", "c,C,1,a|b", *(f"x{n},X,1,|" for n in range(spare_parts))]
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "kit.csv").write_text("\n".join(["sku,name,price,needs", *rows]), encoding="utf-8")
    rule = '[rules.kit]\nrequire = "all(kit.needs in kit)"\nmessage = "No."'
    shade = load(f'kit = {{ parts = "kit", max = 3 }}\n{rule}')
    built = [shade.complete({"kit": {id_: 1}}) for id_ in "abc"]
    assert ["".join(build.selections["kit"]) for build in built] == ["a", "ab", "abc"]
    assert not any(build.notes for build in built)


def test_a_sum_of_prices_reads_as_money_in_a_message(load):
    rule = """require = 'count(hooks) < 2'\nseverity = "warning"\nmessage = "For {sum(hooks.price)}." """
    (note,) = load(f"[rules.hooks]\n{rule}").check({"hooks": {"brass": 2, "steel": 1}}).notes
    assert note.message == "For €7.00."


def test_a_merit_can_count_units(load):
    shade = load('[merits.hold]\nmeasure = "count(hooks)"\n[purposes.any]\nweights = { hold = 1 }')
    assert shade.complete(goal="fastest", budget=1600).selections["hooks"] == {"brass": 3}


def test_a_charge_on_the_total_so_far_is_not_called_idle(load):
    handling = '[computed.total]\nformula = "price"\n[charges.small]\nwhen = "total < 1100"\nformula = "500"'
    shade = load(handling)
    assert shade.complete({"size": "small", "hooks": "none"}).price == 1500
    assert check_product(shade.product) == []


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("hooks <= 2", "write count(hooks)"),
        ("hooks.brass > 1", 'write count(hooks == "brass")'),
        ('hooks == "brass"', 'write "id" in hooks'),
        ('"none" in hooks', "Write count(hooks) == 0"),
        ('wall-type == "brick"', "A rule can read only ids of letters, digits and _."),
    ],
)
def test_a_mistake_in_a_rule_says_what_to_write(load, rule, advice):
    with pytest.raises(pickwell.FileError) as caught:
        load(f"""wall-type = {{ values = ["brick"] }}\n[rules.r]\nrequire = '{rule}'\nmessage = "No." """)
    assert advice in caught.value.message
