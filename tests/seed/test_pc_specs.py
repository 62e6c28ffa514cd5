"""The demo parts against BuildCores OpenDB, read raw so that the importer's mapping plays no part."""

import csv
import json
import math
import tarfile
from pathlib import Path

import pytest

from pickwell.base.resources import resource_folder

with (Path(__file__).parent / "opendb_ids.csv").open(encoding="utf-8") as file:
    IDS = {(row["category"], row["sku"]): row["opendb_id_prefix"] for row in csv.DictReader(file)}


def at(*path):
    def read(record):
        for step in path:
            record = (record or {}).get(step)
        return record

    return read


def plugs(record):
    return record.get("power_connectors") or {}


def graphics(record):
    return at("specifications", "integratedGraphics", "model")(record) not in (None, "None")


SPECS = {
    "cpu": {
        "socket": at("socket"),
        "cores": at("cores", "total"),
        "threads": at("cores", "threads"),
        "boost_ghz": at("clocks", "performance", "boost"),
        "peak_w": at("specifications", "ppt"),
        "has_graphics": graphics,
        "includes_cooler": at("specifications", "includesCooler"),
        "memory_types": at("specifications", "memory", "types"),
        "memory_channels": at("specifications", "memory", "channels"),
        "max_memory_gb": at("specifications", "memory", "maxSupport"),
    },
    "motherboard": {
        "socket": at("socket"),
        "chipset": lambda board: board["chipset"].split()[-1],
        "format": at("form_factor"),
        "memory_type": at("memory", "ram_type"),
        "dimm_slots": at("memory", "slots"),
        "max_memory_gb": at("memory", "max"),
        "m2_slots": lambda board: sum(slot["key"] == "M" for slot in board["m2_slots"]),
        "sata_ports": at("storage_devices", "sata_6_gb_s"),
        "pcie_slots": lambda board: sum(slot["quantity"] for slot in board["pcie_slots"]),
    },
    "memory": {
        "type": at("ram_type"),
        "capacity_gb": at("capacity"),
        "modules": at("modules", "quantity"),
        "speed_mt_s": at("speed"),
        "cas_latency": at("cas_latency"),
    },
    "video_card": {
        "vram_gb": at("memory"),
        "length_mm": at("length"),
        "slots": lambda card: math.ceil(card["total_slot_width"]),
        "power_w": at("tdp"),
        "plugs_8_pin": lambda card: plugs(card).get("pcie_8_pin"),
        "plugs_16_pin": lambda card: plugs(card).get("pcie_12VHPWR", 0) + plugs(card).get("pcie_12V_2x6", 0),
    },
    "drive": {
        "capacity_gb": at("capacity"),
        "m2_slots": lambda drive: drive["form_factor"].startswith("M.2") and 1,
        "disk_bays": lambda drive: drive["form_factor"].startswith("3.5") and 1,
    },
    "case": {
        "board_formats": at("supported_motherboard_form_factors"),
        "max_card_mm": at("max_video_card_length"),
        "max_cooler_mm": at("max_cpu_cooler_height"),
        "expansion_slots": at("expansion_slots"),
        "disk_bays": at("internal_3_5_bays"),
    },
    "power_supply": {
        "watts": at("wattage"),
        "format": at("form_factor"),
        "modular": lambda supply: supply["modular"] == "Full",
        "plugs_8_pin": at("connectors", "pcie_6_plus_2_pin"),
        "plugs_16_pin": at("connectors", "pcie_12vhpwr"),
    },
    "cooler": {"sockets": at("cpu_sockets"), "height_mm": at("height"), "radiator_mm": at("radiator_size")},
    "monitor": {
        "inches": at("screen_size"),
        "lines": at("resolution", "verticalRes"),
        "refresh_hz": at("refresh_rate"),
    },
}

# Where the demo list knowingly departs from OpenDB. These calls are a model's, from what it knows of the
# makers' data sheets.
DEPARTURES = {
    "the highest turbo step, where OpenDB gives a lower one": """
        core-i7-14700k.boost_ghz core-i9-14900k.boost_ghz core-ultra-7-265k.boost_ghz
        core-ultra-9-285k.boost_ghz""",
    "the boxed processor has a cooler": "ryzen-5-7600.includes_cooler ryzen-5-8500g.includes_cooler",
    "OpenDB gives terabytes": "threadripper-7970x.max_memory_gb",
    "OpenDB counts a slot twice, or the Wi-Fi slot": """
        asrock-b650m-hdv.m2_slots msi-b450m-pro-vdh-max.m2_slots msi-h610m-g-ddr4.m2_slots
        gigabyte-trx50-aero-d.pcie_slots""",
    "OpenDB lacks a slot": "gigabyte-b650-eagle-ax.pcie_slots",
    "OpenDB lacks the large formats": "fractal-define-7-xl.board_formats phanteks-enthoo-pro-2.board_formats",
    "what is left with a thick card and no extra brackets": """
        fractal-terra.max_cooler_mm cooler-master-nr200p.disk_bays phanteks-enthoo-pro-2.disk_bays""",
}


def plain(text):
    return text.replace(" RDIMM", "").replace(" ", "").replace("-", "").lower()


def agrees(ours, theirs):
    if isinstance(theirs, bool):
        return (ours not in ("no", "0")) == theirs
    if isinstance(theirs, list):
        # A shop may promise fewer fits than the maker does, never more.
        return set(map(plain, ours.split("|"))) <= set(map(plain, theirs))
    if isinstance(theirs, str):
        return plain(ours) == plain(theirs)
    # OpenDB gives halves of a millimetre, and a terabyte as 1,000 or 1,024 GB.
    close = float(ours) == pytest.approx(theirs, abs=0.5 if theirs > 30 else 0.05)
    return close or (ours, theirs) == ("1024", 1000)


def is_given(theirs):
    """In OpenDB a zero often stands for a missing figure."""
    return theirs is False or bool(theirs)


def demo_parts(category):
    with (resource_folder("seed") / "pc" / "parts" / f"{category}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def records(shared_data):
    wanted = set(IDS.values()) - {""}
    with tarfile.open(shared_data / "opendb" / "opendb.tar.gz", "r|gz") as archive:
        return {
            prefix: json.load(archive.extractfile(member))
            for member in archive
            if (prefix := member.name.rpartition("/")[2][:8]) in wanted
        }


def test_specs_equal_opendb_apart_from_the_listed_departures(records):
    compared, differences = 0, {}
    for category, specs in SPECS.items():
        for part in demo_parts(category):
            record = records.get(IDS[category, part["sku"]])
            for column, read in specs.items() if record else ():
                if is_given(theirs := read(record)):
                    compared += 1
                    if not agrees(part[column], theirs):
                        differences[f"{part['sku']}.{column}"] = (part[column], theirs)
    expected = {spec for specs in DEPARTURES.values() for spec in specs.split()}
    assert {spec: figures for spec, figures in differences.items() if spec not in expected} == {}
    assert expected == differences.keys()
    assert compared > 900


def test_opendb_holds_every_part_but_two(records):
    assert [sku for (_, sku), prefix in IDS.items() if prefix not in records] == [
        "asus-pro-ws-wrx90e-sage",
        "noctua-nh-u14s-tr5",
    ]
