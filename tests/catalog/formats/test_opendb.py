import json
import math

import pytest

from harness.workloads import with_generated_prices
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.rulebook import Rulebook
from pickwell.recommend.standalone import StandaloneEngine
from tests.catalog.samples import part

RECORDS = {
    "CPU/c1": {"socket": "sTR4", "specifications": {"tdp": "180", "ppt": 0, "includesCooler": False}},
    "CPU/c2": {"socket": "LGA 1151", "microarchitecture": "Coffee Lake", "cores": "many"},
    "Motherboard/m1": {"socket": "TR4", "form_factor": "ATX", "storage_devices": {"sata_6_gb_s": 0}},
    "Motherboard/m2": {"socket": "LGA 1151", "chipset": "Intel Z170", "form_factor": "Micro ATX"},
    "GPU/g1": {"length": 336, "total_slot_width": 55.6, "case_expansion_slot_width": 2, "tdp": 0},
    "PCCase/k1": {"max_video_card_length": 320, "supported_motherboard_form_factors": ["Micro-ATX"]},
    "PCCase/k2": {"max_video_card_length": 0, "supported_power_supply_form_factors": []},
    "CPUCooler/f1": {"cpu_sockets": ["LGA 115", "AM3"], "water_cooled": True, "height": 52},
    "CaseFan/x1": {"size": 120, "quantity": 3},
    "Webcam/w1": {},
}


@pytest.fixture
def checkout(tmp_path):
    for name, record in RECORDS.items():
        path = tmp_path / "open-db" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        metadata = {"name": "Same", "part_numbers": [path.stem.upper()]}
        path.write_text(json.dumps({"opendb_id": path.stem, "metadata": metadata, **record}))
    return tmp_path


def verdict(product, rule_id, **chosen):
    (rule,) = (rule for rule in Rulebook(product).rules if rule.rule.id == rule_id)
    result = rule.check(
        [[v.id for v in a.values].index(chosen[a.id]) if a.id in chosen else -1 for a in product.attributes]
    )
    return None if math.isnan(result) else bool(result)


def test_one_socket_has_one_spelling(checkout):
    product = read_product(checkout)
    assert verdict(product, "cpu_socket", cpu="c1", motherboard="m1") is True
    assert verdict(product, "board_format", motherboard="m2", case="k1") is True


def test_the_two_generations_of_lga_1151_do_not_mix(checkout):
    assert verdict(read_product(checkout), "cpu_generation", cpu="c2", motherboard="m2") is False


def test_zero_empty_and_implausible_mean_unknown(checkout):
    product = read_product(checkout)
    assert verdict(product, "card_length", video_card="g1", case="k1") is False
    assert verdict(product, "card_length", video_card="g1", case="k2") is None
    assert verdict(product, "card_length", video_card="none", case="k2") is True
    card = part(product, "video_card", "g1")
    assert (card.price, card.properties["slots"], card.properties["power_w"]) == (None, 2, None)
    assert part(product, "cpu", "c1").properties["peak_w"] == 180
    assert part(product, "cpu", "c2").properties["cores"] is None
    assert part(product, "case", "k2").properties["power_supply_formats"] is None


def test_coolers_get_the_sockets_that_they_imply(checkout):
    product = read_product(checkout)
    assert {"LGA 1151", "AM3+"} <= set(part(product, "cooler", "f1").properties["sockets"])
    assert verdict(product, "cooler_height", cooler="f1", case="k1") is True


def test_namesakes_get_their_part_numbers(checkout):
    assert [cpu.label for cpu in read_product(checkout).parts()["cpu"]] == ["Same (C1)", "Same (C2)"]


def test_a_partial_checkout_says_what_it_left_out(checkout):
    imported = read_import(checkout / "open-db")
    assert [a.id for a in imported.product.attributes if a.category and a.values[-1].id != "none"] == [
        "cpu",
        "motherboard",
        "video_card",
        "case",
        "cooler",
        "case_fan",
    ]
    assert "No parts for memory, drive, power_supply" in imported.notes[0]
    assert "Webcam" in imported.notes[1]
    assert [(fan.id, fan.properties["fans"]) for fan in imported.product.parts()["case_fan"]] == [("x1", 3)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ("[" * 50_000, "not valid JSON"),
        ("[]", "JSON object"),
        ('{"opendb_id": "c1"}', "c1.json"),
    ],
    ids=range(4),
)
def test_a_damaged_file_is_named(checkout, content, cause):
    (checkout / "open-db" / "CPU" / "z.json").write_text(content)
    with pytest.raises(FileError, match=rf"CPU/z\.json.*{cause}"):
        read_product(checkout)


def test_the_real_database(opendb_checkout, opendb_product):
    product = opendb_product
    parts = product.parts()
    assert {part.id for group in parts.values() for part in group} == {
        *(path.stem for path in opendb_checkout.glob("open-db/*/*.json")),
        *("fan-120", "fan-140"),
    }
    assert (len(parts), sum(map(len, parts.values()))) == (16, 39_338)
    assert "BuildCores OpenDB" in product.credit
    sockets = [{part.properties["socket"] for part in parts[category]} for category in ("cpu", "motherboard")]
    assert sockets[0] - sockets[1] == {"LGA 1356"}
    scores = {card.properties["chip"]: card.properties["score"] for card in parts["video_card"]}
    ranked = [
        scores[f"GeForce {chip}"] for chip in ("GT 1030", "GTX 1650", "RTX 3060 Ti", "RTX 4080", "RTX 5090")
    ]
    assert ranked == sorted(set(ranked))
    mixed = ["Radeon RX 6500 XT", "GeForce RTX 4060", "Arc B580", "GeForce RTX 4070", "Radeon RX 9070 XT"]
    assert sorted(mixed, key=scores.get) == mixed


def test_every_drive_and_fan_takes_a_port_and_power(opendb_product):
    engine = StandaloneEngine(with_generated_prices(opendb_product, 1))
    parts = engine.product.parts()
    disk = next(p for p in parts["drive"] if p.properties["sata_ports"] and p.properties["disk_bays"])
    board = next(p for p in parts["motherboard"] if p.properties["sata_ports"] == 4)
    chosen = {"drive": disk.id, "second_drive": {disk.id: 7}, "case_fan": {"fan-120": 6, "fan-140": 4}}
    valid = set(engine.check(chosen).attributes["motherboard"].valid)
    ports = {p.properties["sata_ports"] for p in parts["motherboard"] if p.id in valid}
    assert min(ports - {None}) == 8
    assert engine.check(chosen | {"motherboard": board.id, "second_drive": {disk.id: 3}}).consistent
    assert not engine.check(chosen | {"motherboard": board.id, "second_drive": {disk.id: 4}}).consistent
    build = engine.complete(chosen | {"video_card": "none"})
    cpu = part(engine.product, "cpu", build.selections["cpu"])
    assert build.computed["power_draw_w"] == 60 + cpu.properties["peak_w"] + 6 * 8 + 10 * 2
