"""Worked examples of quantities, measures, texts and charges, and a server against CP-SAT."""

import random

import pytest
from ortools.sat.python import cp_model

import pickwell
from harness import real_products
from pickwell.base.errors import ConflictError, FileError, InvalidInputError
from pickwell.catalog import lowering
from pickwell.configurator.audit import check_product
from pickwell.configurator.deadline import Deadline

BRIEF = 2_000_000
"""The work of a few tenths of a second."""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    return lambda write, *sizes: pickwell.load(write(tmp_path_factory.mktemp("product"), *sizes))


def test_a_blind_starts_from_its_defaults_and_is_priced_by_area_and_grid(load):
    blind = load(real_products.blind)
    start = blind.check()
    assert start.price == 1.5 * 3900 + 1200 + 900
    assert (start.attributes["width"].default, start.attributes["remote"].hidden) == (1000, True)
    assert blind.complete().selections["width"] == 400
    assert blind.complete({"drive": "motor"}).selections["remote"] == "wall"

    motorised = blind.check({"drive": "motor", "width": 1001})
    assert motorised.attributes["remote"].default == "handheld"
    assert motorised.price == 5856 + 1950 + 12000 + 2500

    # 2.4 m by 1.709 m of screen is 159.96; a millimetre more is 160.06. Tube and chain are 40.
    wide = blind.check({"width": 2400}, budget=20000)
    assert wide.attributes["drop"].ranges == [[400, 1709]]
    assert wide.attributes["fabric"].incompatible == ["linen"]


def test_a_pack_is_a_discount_on_its_own_items(load):
    camper = load(real_products.camper)
    reply = camper.check({"accessories": {"solar": 1, "table": 0}}, details={"accessories": ["battery"]})
    assert reply.attributes["accessories"].default == {"solar": 1}
    assert reply.attributes["accessories"].details["battery"].price_difference == 50000 - 20000
    assert camper.check({"accessories": {"solar": 1}}).attributes["accessories"].default == {
        "table": 1,
        "solar": 1,
    }

    repair = camper.repair({"accessories": {"solar": 1, "ladder": 1}}, keep={"accessories": {"bike-rack": 1}})
    assert repair.conflicts[0].message.endswith("The rear door takes a rack or a ladder.")
    assert repair.repairs[0].changes == {"accessories": {"solar": 1, "ladder": 0, "bike-rack": 1}}


def test_a_text_costs_by_its_letters_and_comes_back_as_written(load):
    trophy, words = load(real_products.trophy), "Zoe\u0308 <b>1st</b>!!"
    reply = trophy.complete({"plaque": words})
    assert (reply.selections["cup"], reply.selections["plaque"], reply.price) == (
        "large",
        words,
        5000 + 16 * 30,
    )
    assert trophy.check({"cup": "small"}).attributes["plaque"].ranges == [[0, 12]]
    conflict = trophy.repair({"plaque": words}, keep={"cup": "small"}).conflicts[0]
    assert "16 characters" in conflict.message and "1st" not in conflict.message


@pytest.mark.parametrize(
    ("write", "selections", "cause"),
    [
        (real_products.blind, {"width": 3001}, "from 400 to 3000 mm, in steps of 1"),
        (real_products.blind, {"width": 400.5}, "in steps of 1"),
        (real_products.blind, {"width": float("nan")}, "takes a number"),
        (real_products.blind, {"width": True}, "takes a number"),
        (real_products.blind, {"fabric": {"linen": 1}}, "the id of one value"),
        (real_products.camper, {"accessories": {"solar": 2}}, "from 0 to 1 of solar"),
        (real_products.camper, {"accessories": {"sollar": 1}}, "Did you mean 'solar'"),
        (real_products.camper, {"accessories": ["solar"]}, "a count for each value"),
        (real_products.trophy, {"plaque": "x" * 41}, "at most 40 characters, not 41"),
        (real_products.trophy, {"plaque": "a\0"}, "control characters"),
    ],
)
def test_a_selection_of_the_wrong_kind_is_refused(load, write, selections, cause):
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        load(write).check(selections)
    assert refusal.value.details["field"] == f"selections.{next(iter(selections))}"


KINDS = """[attributes.bolts]
max = 4
values = [{ id = "m6", mm = 6 }, { id = "m8", mm = 8 }]
[attributes.width]
type = "number"
min = 0
max = 2000
step = 0.5
[attributes.name]
type = "text"
max_length = 9
"""
RULE = '[rules.r]\nmessage = "No."\nrequire = '
WHOLE = '[attributes]\na = { type = "number", min = 1, max = 3000 }\n[charges.c]\n'


@pytest.mark.parametrize(
    ("addition", "line", "cause"),
    [
        (RULE + '"bolts.mm < width"', 3, r"several units, so put what reads it inside all\(...\) or any"),
        (RULE + "'\"m7\" in bolts'", 3, "Unknown bolts value 'm7'"),
        (RULE + "'\"oek\" in a'\n[attributes.a]\nvalues = ['oak']", 3, "a value 'oek'. Did you mean 'oak'"),
        (RULE + '"count(width) > 1"', 3, "an attribute that has 'max'"),
        (RULE + "'name == \"x\"'", 3, r"reads as length\(name\)"),
        ('[attributes.a]\nvalues = ["x"]\nshow_if = "width"', 3, "needs a yes/no"),
        ('[attributes.a]\nvalues = ["x"]\ndefault = "y"', 3, "Unknown a value 'y'"),
        ('[attributes.a]\nvalues = ["x"]\nmin = 1', 3, "no setting of a choice"),
        ('[attributes.a]\nvalues = ["x"]\nmax = 2\nmin = 3', 4, "more than 'max'"),
        ('[attributes.a]\ntype = "number"\nmin = 1', 1, "'max' is missing"),
        ('[attributes.a]\ntype = "number"\nmin = 1\nmax = 9\nstep = 0', 5, "above 0"),
        ('[attributes.a]\ntype = "date"', 2, "Write 'number' or 'text'"),
        ('[charges.c]\nformula = "bolts.mm"', 2, r"inside sum\(...\)"),
        ('[charges.c]\nformula = "1 / (width - sum(bolts.mm) / 7)"', 1, "away from 0"),
        ('[charges.c]\ndown = "width"\ngrid = [\n[9, 1],\n[5, 2],\n]', 5, "rising numbers"),
        ('[charges.c]\ndown = "width"\ngrid = [\n[9, 1, 2],\n]', 4, "heading and 1 price"),
        ('[attributes.a]\ntype = "number"\nmin = 1\nmax = 3.000', 4, "Write 3000 or 3[.]"),
        ('[attributes.a]\nvalues = [{ id = "x", stock = 1.000 }]', 2, "Write 1000 or 1[.]"),
        (WHOLE + 'down = "a"\ngrid = [\n[1.500, 1],\n]', 6, "Write 1500 or 1.5"),
        (WHOLE + 'down = "width"\nacross = "a"\ngrid = [\n[1.500],\n[9, 1],\n]', 7, "Write 1500 or 1.5"),
        ('[charges.c]\ndown = "width"\ngrid = [\n[1.500, "49,00"],\n]', 4, "'49,00' is no price"),
        ('[tables.t]\nscope = ["width"]\nrows = []', 2, "takes a rule"),
    ],
)
def test_a_fault_in_the_definition_is_named_with_its_line(tmp_path, addition, line, cause):
    with pytest.raises(FileError, match=rf"line {KINDS.count(chr(10)) + line}\b.*{cause}"):
        pickwell.load(real_products.write(tmp_path, KINDS + addition))


def test_bays_that_share_stock_get_the_cheapest_units(load):
    bays = load(real_products.separate_bays, 10, 200, 3)
    drives = bays.product.parts()["drive"]
    asked = {f"bay{number}": [drive.id for drive in drives] for number in range(1, 11)}
    reply = bays.check({"case": "deep"}, details=asked, deadline=Deadline(BRIEF))
    for drive in drives:
        others = sorted(d.price for d in drives for _ in range(d.stock - (d is drive)))
        assert {reply.attributes[bay].details[drive.id].price for bay in asked} == {
            4000 + drive.price + sum(others[:9])
        }


def test_more_bays_than_one_off_parts_is_explained_at_once(load):
    bays = load(real_products.separate_bays, 12, 11, 1)
    (conflict,) = bays.repair(deadline=Deadline(BRIEF)).conflicts
    assert "times, but the stock is 1." in conflict.message
    assert "no_build" not in [finding.kind for finding in check_product(bays.product)]
    with pytest.raises(ConflictError, match="No build is possible"):
        bays.recommend_values()


def _lowest_price(product, selections, with_part=None):
    """By CP-SAT, from the server's rules written out again."""
    model, attributes, picks = cp_model.CpModel(), {a.id: a for a in product.attributes}, {}
    for attribute in product.attributes:
        selected = selections.get(attribute.id, {})
        for value in attribute.values:
            pick = picks[attribute.id, value.id] = model.new_int_var(
                0, 1 if value.stock is None else value.stock, ""
            )
            if value.id == with_part:
                model.add(pick >= 1)
            elif value.id in (counts := selected if isinstance(selected, dict) else {selected: 1}):
                model.add(pick == counts[value.id])

    def total(id_, of=lambda specs: 1):
        return sum(picks[id_, value.id] * int(of(value.properties)) for value in attributes[id_].values)

    def spec(id_, name):
        return total(id_, lambda specs: specs[name])

    for id_ in ("need_gb", "need_tb", "board", "chassis", "psu"):
        model.add(total(id_) == 1)
    for type_ in ("DDR4", "DDR5"):
        model.add(
            total("memory", lambda s, t=type_: s["type"] == t)
            <= 32 * total("board", lambda s, t=type_: s["type"] == t)
        )
    model.add(total("drives", lambda s: s["mm"] > 3) <= 24 * total("chassis", lambda s: s["mm"] > 3))
    model.add(total("memory") >= 1)
    model.add(total("memory") <= spec("board", "slots"))
    model.add(total("drives") <= spec("chassis", "bays"))
    model.add(spec("memory", "gb") >= spec("need_gb", "gb"))
    model.add(spec("drives", "tb") >= spec("need_tb", "tb"))
    model.add(spec("memory", "power_w") + spec("drives", "power_w") + 250 <= spec("psu", "watts"))
    model.minimize(sum(picks[a.id, v.id] * v.price for a in product.attributes for v in a.values))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    status = solver.solve(model)
    assert status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return round(solver.objective_value) if status == cp_model.OPTIMAL else None


@pytest.mark.parametrize("seed", range(3))
def test_a_servers_prices_and_valid_parts_equal_cp_sat(load, seed):
    server, rng = load(real_products.server, 20, 20, seed), random.Random(seed)
    assert lowering.role_of(server.product.attributes[-1]) == "count"
    selections = {"need_gb": rng.choice(["1024", "2048"]), "need_tb": rng.choice(["100", "200"])}
    selections |= [{}, {"psu": "500"}, {"drives": {"d1": 1, "d2": 0}}][seed]
    lowest = _lowest_price(server.product, selections)
    reply = server.check(selections, budget=lowest + 4000, details="all", deadline=Deadline(10 * BRIEF))
    assert reply.price == lowest
    for id_ in ("memory", "drives"):
        prices = {
            part: _lowest_price(server.product, selections, part) for part in reply.attributes[id_].details
        }
        assert {part: detail.price for part, detail in reply.attributes[id_].details.items()} == prices
        assert reply.attributes[id_].valid == [
            part for part, price in prices.items() if price and price <= lowest + 4000
        ]
