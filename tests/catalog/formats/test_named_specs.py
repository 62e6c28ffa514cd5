"""Specs that a shop's list gives only in the names of its parts and sheets."""

from functools import cache
from pathlib import Path

import openpyxl
import pytest

from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.formats.named_specs import cells_from_names
from pickwell.recommend.standalone import StandaloneEngine
from tests.catalog.samples import write_workbook


@cache
def demo():
    return read_product(resource_folder("seed") / "pc")


@pytest.mark.parametrize(
    ("column", "name", "sheet", "cell"),
    [
        ("drive.kind", "WD SN580 1TB nvme", "SSD", "NVMe SSD"),
        ("drive.kind", "WD Blue 4TB", "HDD", "Hard disk"),
        ("drive.kind", "WD Blue 4TB", "SSD & HDD", ""),
        ("drive.capacity_gb", "Kingston A400 SATA 6Gb/s 240GB", None, "240 GB"),
        ("drive.capacity_gb", "PM893 1,92 TB", None, "1.92 TB"),
        ("drive.capacity_gb", "Blue 1.000 GB", None, ""),
        ("memory.capacity_gb", "Fury 2x16GB DDR5-6000", None, "32 GB"),
        ("memory.type", "Fury 2x16GB DDR5-6000", None, "DDR5"),
        ("video_card.vram_gb", "RTX 4060 Ventus 2X 8G OC", None, "8 GB"),
        ("video_card.power_w", "Prime RTX5070 Ti OC", None, "300"),
        ("video_card.power_w", "Prime RTX 5070 OC", None, "250"),
        ("video_card.vram_gb", "Pure RX 7800 XT", None, "16"),
        ("video_card.vram_gb", "Dual RTX 5060 Ti", None, ""),
        ("video_card.power_w", "MSI 5080 Gaming Trio", None, "360"),
        ("video_card.power_w", "XFX 9060XT 16GB", None, "160"),
        ("motherboard.misplaced", "PRO B650M-P mATX TPM 2.0", None, ""),
        ("motherboard.misplaced", "TPM 2.0 module", None, "an accessory"),
        ("video_card.misplaced", "GT 1030 2GB, low profile bracket", None, ""),
        ("video_card.cuda", "Aorus RTX 4090 Xtreme", None, "yes"),
        ("cpu.peak_w", "R9 7950X", None, "230"),
        ("cpu.socket", "R5 5600", None, "AM4"),
        ("memory.type", "Ripjaws V 2x16GB 3600", None, "ddr4"),
        ("memory.modules", "Vengeance 128GB (4x32GB) DDR5", None, "4"),
        ("memory.speed_mt_s", "Beast DDR4 16GB 3200MT/s", None, "3200"),
        ("power_supply.watts", "MSI MAG A650BN", None, "650"),
        ("power_supply.watts", "Corsair HX1500i (2023)", None, "1500"),
        ("memory.type", "Server Premier 32GB DDR5-4800 reg ECC", None, "RDIMM"),
        ("motherboard.format", "TUF Gaming B850-Plus", None, "atx"),
        ("motherboard.format", "X870E Taichi", None, ""),
        ("cpu.socket", "AMD Ryzen 7 7800X3D", None, "AM5"),
        ("cpu.socket", "AMD Ryzen 7500F", None, ""),
        ("cpu.socket", "Intel Core i5-14600K", None, "LGA1700"),
        ("cpu.includes_cooler", "Ryzen 5 7600 tray", None, "no"),
        ("motherboard.memory_type", "MSI PRO B760-P WiFi", None, ""),
        ("motherboard.format", "ASRock B550M-ITX/ac", None, "Mini-ITX"),
    ],
)
def test_what_a_name_tells(column, name, sheet, cell):
    assert cells_from_names(demo().from_names[column], [name], sheet) == [cell]


def test_names_fill_only_the_specs_that_a_list_leaves_out(tmp_path):
    book = openpyxl.load_workbook(Path(__file__).parents[2] / "cases" / "products" / "small-shop.xlsx")
    sheet = book.create_sheet("Hard disk")
    for row in (["SKU", "Name", "Price", "Size"], ["h1", "Blue 4TB", 95], ["h2", "Red 2TB", 58, "1900 GB"]):
        sheet.append(row)
    book.save(tmp_path / "shop.xlsx")
    specs = {p.id: p.properties for p in read_product(tmp_path / "shop.xlsx", demo()).parts()["drive"]}
    assert [(specs[sku]["kind"], specs[sku]["capacity_gb"]) for sku in ("h1", "h2")] == [
        ("Hard disk", 4000),
        ("Hard disk", 1900),
    ]


def test_short_cells_of_the_row_tell_what_the_name_does_not():
    cells = [("SATA or M.2", ["PCIe NVMe", "SATA", "soon replaced by an NVMe model"])]
    slots = cells_from_names(demo().from_names["drive.m2_slots"], ["A", "B", "C"], None, cells)
    assert slots == ["1", "0", ""]
    assert cells_from_names(demo().from_names["drive.capacity_gb"], ["A"], None, [("Note", ["1 GB"])]) == [""]
    assert cells_from_names(demo().from_names["cooler.max_cpu_w"], ["A"], None, [("Grams", ["360"])]) == [""]


@pytest.mark.parametrize(
    ("name", "note", "formats"),
    [
        ("Box Micro-ATX", "", "Micro-ATX"),
        ("A3-mATX supports ATX/SFX PSU", "", "Micro-ATX"),
        ("Box", "Mini-ITX, mATX, ATX", "Mini-ITX|Micro-ATX|ATX"),
        ("Box", "ITX, takes an ATX PSU, GPU max 322mm", "Mini-ITX"),
        ("Box", "the last one had an ATX board in it", ""),
    ],
)
def test_a_list_spec_takes_each_phrase_once(name, note, formats):
    phrases = demo().from_names["case.board_formats"]
    assert cells_from_names(phrases, [name], None, [("Notes", [note])], is_list=True) == [formats]


def test_a_cases_power_supplies_say_nothing_of_its_boards():
    columns = [("power_supply_formats", ["SFX|ATX"]), ("PSU", ["SFX/ATX"])]
    assert cells_from_names(demo().from_names["case.board_formats"], ["Box"], None, columns, True) == [""]


def test_the_cell_without_phrases_goes_to_the_others_only_if_some_name_tells():
    phrases = demo().from_names["service.assembled"]
    assert cells_from_names(phrases, ["Assembly", "Data transfer", ""], None) == ["yes", "false", ""]
    assert cells_from_names(phrases, ["Warranty", "Data transfer"], None) == ["", ""]


def test_what_is_no_part_of_its_category_is_left_out_and_named(tmp_path):
    header = ["SKU", "Name", "Price", "Type", "Form"]
    sheets = {
        "RAM": [
            header,
            ["named", "Value 16GB SODIMM", 49, "DDR5", ""],
            ["marked", "Value 16GB", 49, "DDR5", "SO-DIMM"],
            ["desktop", "Beast 16GB", 59, "DDR5", "not for a laptop"],
        ],
        "PSU": [header, ["cable", "600W 12VHPWR cable", 20], ["supply", "RM850e with 12VHPWR cable", 120]],
        "Storage": [header, ["only", "Portable SSD 1TB", 90]],
    }
    path = write_workbook(tmp_path / "list.xlsx", sheets)
    imported = read_import(path, demo())
    assert {part.id for parts in imported.product.parts().values() for part in parts} == {
        "desktop",
        "supply",
        "only",
    }
    assert "600W 12VHPWR cable (an accessory)" in " ".join(imported.notes)
    assert "Value 16GB SODIMM (for laptops), " in " ".join(imported.notes).replace(" and ", ", ")

    sheets["PSU"][2][1] = "RM850e, flat cable"
    renamed = read_import(write_workbook(path, sheets), imported.product, current=imported.product).product
    assert [part.id for part in renamed.parts()["power_supply"]] == ["supply"]


@pytest.mark.parametrize(
    "category", ["cpu", "motherboard", "video_card", "memory", "drive", "power_supply", "cooler", "case"]
)
def test_names_agree_with_the_demos_spec_sheets(category, tmp_path):
    parts = demo().parts()[category]
    rows = [["SKU", "Name", "Price"], *([part.id, part.label, 1] for part in parts)]
    bare = read_product(write_workbook(tmp_path / "bare.xlsx", {category: rows}), demo()).parts()[category]
    told = [(p, name, spec) for p, b in zip(parts, bare, strict=True) for name, spec in b.properties.items()]
    told = [(part, name, spec) for part, name, spec in told if spec is not None]
    assert len(told) >= len(parts) / 2
    for part, name, spec in told:
        if name in ("peak_w", "power_w"):
            assert spec >= 0.9 * part.properties[name], part.label
        elif name == "max_cpu_w":
            assert spec == pytest.approx(part.properties[name], rel=0.4), part.label
        elif isinstance(spec, tuple) and category != "cpu":
            assert set(spec) <= set(part.properties[name]), (part.label, name)
        elif spec != "SSD":
            assert spec == part.properties[name], (part.label, name)


@pytest.mark.parametrize("heading", ["TDP", "TDP (W)", "Power"])
def test_a_list_with_rated_power_is_checked_against_the_peak(heading, tmp_path):
    offer = ["SKU", "Name", "Price"]
    sheets = {
        "Processors": [
            [*offer, heading],
            ["265k", "Intel Core Ultra 7 265K", 330, 125],
            ["14600k", "Intel Core i5-14600K", 230, 125],
            ["12400f", "Intel Core i5-12400F", 110, 65],
            ["xeon", "Xeon E-2456", 420, "80W"],
        ],
        "Motherboards": [offer, ["h610", "PRO H610M-E DDR4", 70], ["b760", "B760 Gaming X DDR4", 140]],
        "Graphics cards": [[*offer, "Recommended PSU"], ["5070", "GeForce RTX 5070", 590, "750 W"]],
        "Coolers": [offer, ["tower", "Tower cooler", 35]],
        "Power supplies": [offer, ["650", "Pure 650 W", 70], ["750", "Pure 750 W", 90]],
    }
    product = read_product(write_workbook(tmp_path / "list.xlsx", sheets), demo())
    assert [cpu.properties["peak_w"] for cpu in product.parts()["cpu"]] == [250, 181, 117, 112]

    def warnings(**selections):
        notes = StandaloneEngine(product).check(selections).notes
        return {note.rule for note in notes if note.severity == "warning"}

    assert "board_power" in warnings(cpu="14600k", motherboard="h610")
    assert "board_power" not in warnings(cpu="14600k", motherboard="b760")
    assert "board_power" not in warnings(cpu="12400f", motherboard="h610")
    assert "power_for_card" in warnings(cpu="12400f", video_card="5070", power_supply="650")
    assert "power_for_card" not in warnings(cpu="12400f", video_card="5070", power_supply="750")


def test_a_column_is_not_missed_if_every_name_gives_its_spec(tmp_path):
    header = ["SKU", "Name", "Price"]
    sheets = {
        "Processors": [header, ["c1", "AMD Ryzen 7 7800X3D", 400]],
        "Motherboards": [header, ["b1", "MSI B650 Tomahawk", 180], ["b2", "House brand", 90]],
    }
    notes = read_import(write_workbook(tmp_path / "shop.xlsx", sheets), demo()).notes
    (lacking,) = (note for note in notes if "has no column" in note)
    assert "Advice may avoid House brand for want of a spec: Socket." in " ".join(notes)
    assert ["socket" in own for own in lacking.split("has no column")[1:]] == [False, True]
