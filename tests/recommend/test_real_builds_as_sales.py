"""Real builds, with each part replaced by one of the demo's of its kind, come back with all their units."""

import csv
import zlib
from collections import Counter, defaultdict

from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.recommend.batch import units_in
from pickwell.recommend.sales import read_sales
from pickwell.tables.writer import csv_bytes

CATEGORIES = {
    "CPU": "cpu",
    "CPU Cooler": "cooler",
    "Motherboard": "motherboard",
    "Memory": "memory",
    "Storage": "drive",
    "Video Card": "video_card",
    "Case": "case",
    "Power Supply": "power_supply",
    "Case Fan": "case_fan",
    "Monitor": "monitor",
    "Operating System": "os",
    "Keyboard": "keyboard",
    "Mouse": "mouse",
    "Speakers": "speakers",
    "Sound Card": "sound_card",
    "Optical Drive": "optical_drive",
    "Wireless Network Adapter": "network_card",
    "Wired Network Adapter": "network_card",
}


def test_the_demo_can_express_real_builds_and_they_import_with_their_quantities(shared_data):
    product = read_product(resource_folder("seed") / "pc")
    parts, builds = product.parts(), defaultdict(Counter)
    with (shared_data / "builds" / "lines.csv").open(encoding="utf-8") as lines:
        for line in csv.DictReader(lines):
            if sold := parts.get(CATEGORIES.get(line["kind"])):
                builds[line["build"]][sold[zlib.crc32(line["sku"].encode()) % len(sold)].id] += 1
    rows = [(number, sku, units) for number, build in builds.items() for sku, units in build.items()]
    (file,) = read_sales(product, csv_bytes([("build", "sku", "quantity"), *rows]), "lines.csv")

    limits, whole = {attribute.id: attribute for attribute in product.attributes}, 0
    for row, build in enumerate(builds.values()):
        held = {id_: Counter(units_in(cell)) for id_, cell in file.batch.selections(row).items()}
        fits = all(
            units.total() <= limits[id_].most_units
            and max(units.values(), default=0) <= limits[id_].most_of_one
            for id_, units in held.items()
        )
        whole += fits and sum(held.values(), Counter()) == build
    assert "case_fan" in parts
    assert whole >= 0.95 * len(builds), f"{whole} of {len(builds)}"
