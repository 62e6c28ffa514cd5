"""Specs that OpenDB implies but does not state. Each function adds to the specs of one part.

Scores are rough estimates from clocks, cores and power, about 100 for today's fastest desktop parts.
They rank parts sensibly; they are not benchmark results.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from statistics import median
from typing import Any

from pickwell.catalog.model import Property, Value

Record = dict[str, Any]
Specs = dict[str, Any]

WORK_PER_CLOCK = {
    "Zen 5": 1.0, "Arrow Lake": 0.97, "Zen 4": 0.87, "Raptor Lake": 0.87, "Alder Lake": 0.85, "Zen 3": 0.78,
    "Rocket Lake": 0.72, "Zen 2": 0.66, "Lake": 0.62, "Skylake": 0.62, "Zen": 0.56, "well": 0.56,
    "Bridge": 0.5, "Excavator": 0.35, "Steamroller": 0.33, "Piledriver": 0.3, "Vishera": 0.3,
    "Bulldozer": 0.3,
}  # fmt: skip
"""By the first of these words that the architecture's name holds."""
WORK_PER_WATT = {"GDDR7": 1.05, "GDDR6X": 1.0, "GDDR6": 1.0, "GDDR5X": 0.8, "GDDR5": 0.65}
"""The type of its memory dates a video card."""
OLD_CARD = 0.6
DRIVE_SCORES = {"PCIe 5": 100, "PCIe 4": 75, "PCIe": 50}

LATE_ARCHITECTURES = {
    "AM4": ("Zen 2", "Zen 3"),
    "AM5": ("Zen 5",),
    "LGA 1200": ("Rocket Lake",),
    "LGA 1700": ("Raptor Lake", "Raptor Lake Refresh"),
}
EARLY_CHIPSETS = re.compile(r"A320|B350|X370|B450|X470|A620|B650|X670|[HB]4[1-7]0|Z490|H610|B660|H670|Z690")
"""Those that came out before the late processors for their socket."""
SAME_MOUNT = {"LGA 2011": "LGA 2011-3", "AM2": "AM2+", "AM3": "AM3+", "FM2": "FM2+"}
"""Sockets that take the same cooler, of which most coolers list only the first."""
LGA_115X = ("LGA 1150", "LGA 1151", "LGA 1155", "LGA 1156")


def look_up(record: object, path: list[str]) -> object:
    for step in path:
        record = record.get(step) if isinstance(record, dict) else None
    return record


def _cpu(specs: Specs, record: Record) -> None:
    graphics = look_up(record, ["specifications", "integratedGraphics", "model"])
    architecture, cores, clock = specs["architecture"] or "", specs["cores"], specs["boost_ghz"]
    specs["has_graphics"] = graphics not in ("None", "0", "") if isinstance(graphics, str) else None
    specs["coffee_lake"] = "Coffee Lake" in architecture if architecture else None
    specs["late_for_socket"] = architecture in LATE_ARCHITECTURES.get(specs["socket"], ())
    specs["score"] = None
    work = next((work for word, work in WORK_PER_CLOCK.items() if word in architecture), None)
    if cores and clock and work:
        # A small core counts for half, and few programs keep many cores busy.
        full_cores = cores - min(specs["efficiency_cores"] or 0, cores) / 2
        specs["score"] = round(6.6 * work * clock * full_cores**0.35)


def _motherboard(specs: Specs, record: Record) -> None:
    chipset, slots = specs["chipset"] or "", record.get("m2_slots")
    keys = {str(look_up(slot, ["key"])) for slot in slots} if isinstance(slots, list) else set()
    # No slots listed may mean none or unknown. Key E is for Wi-Fi cards.
    specs["has_m2"] = keys != {"E"} if keys else None
    specs["coffee_lake"] = bool(re.search(r"Intel (?:[BHQZ]3|C24)", chipset)) if chipset else None
    specs["early_for_socket"] = bool(EARLY_CHIPSETS.search(chipset)) if chipset else None


def _memory(specs: Specs, record: Record) -> None:
    # The field says "Unbuffered" even of most kits whose name says otherwise.
    hints = f"{record.get('registered')} {look_up(record, ['metadata', 'name'])}"
    specs["registered"] = bool(re.search(r"\b(?:Registered|RDIMM|R-DIMM)\b", hints))
    capacity, speed = specs["capacity_gb"], specs["speed_mt_s"]
    specs["so_dimm"] = specs["format"] and "SO-DIMM" in specs["format"]
    specs["score"] = capacity and speed and round((min(capacity, 128) * speed) ** 0.5 / 9)


def _video_card(specs: Specs, _: Record) -> None:
    # Shader counts are missing for many chips and do not compare between makers; watts times clock does.
    power, clock = specs["power_w"], specs["boost_mhz"]
    specs["score"] = (
        power and clock and WORK_PER_WATT.get(specs["vram_type"], OLD_CARD) * power * clock / 15_000
    )


def _drive(specs: Specs, _: Record) -> None:
    interface, kind = specs["interface"] or "", specs["kind"]
    specs["connection"] = interface.split()[0] if interface else None
    solid = next((score for word, score in DRIVE_SCORES.items() if word in interface), 25)
    specs["score"] = kind and (solid if kind == "SSD" else 5)


def _cooler(specs: Specs, _: Record) -> None:
    if sockets := specs["sockets"]:
        # "LGA 115" is what is left of "LGA 115x".
        sockets = [same for socket in sockets for same in (LGA_115X if socket == "LGA 115" else [socket])]
        sockets += [SAME_MOUNT[socket] for socket in sockets if socket in SAME_MOUNT]
        specs["sockets"] = tuple(dict.fromkeys(sockets))
    if specs["liquid"]:
        # Sometimes the pump's height, sometimes the radiator's.
        specs["height_mm"] = None


def _monitor(specs: Specs, _: Record) -> None:
    specs["resolution"] = specs["columns"] and specs["lines"] and f"{specs['columns']} × {specs['lines']}"


PER_PART: dict[str, Callable[[Specs, Record], None]] = {
    "cpu": _cpu,
    "motherboard": _motherboard,
    "memory": _memory,
    "video_card": _video_card,
    "drive": _drive,
    "cooler": _cooler,
    "monitor": _monitor,
}


def with_chip_scores(cards: list[Value]) -> list[Value]:
    """All cards with one chip get its median, so that a mistyped figure makes no champion."""
    estimates: dict[Property, list[float]] = defaultdict(list)
    for card in cards:
        if card.properties["chip"] and isinstance(score := card.properties["score"], float):
            estimates[card.properties["chip"]].append(score)
    scores = {chip: max(1, round(median(found))) for chip, found in estimates.items()}
    return [replace(c, properties={**c.properties, "score": scores.get(c.properties["chip"])}) for c in cards]
