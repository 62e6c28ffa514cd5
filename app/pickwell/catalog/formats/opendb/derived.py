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
CARD_SERIES = {
    "GeForce 50": (r"GeForce RTX 50", 0.33), "GeForce 40": (r"GeForce RTX 40", 0.33),
    "GeForce 30": (r"GeForce RTX 30", 0.245), "GeForce 20": (r"RTX 20\d0\b(?! Ada)|GTX 16|Quadro RTX", 0.21),
    "GeForce 10": (r"GTX? 10\d0", 0.165), "RTX Ada": (r"\bAda\b", 0.42),
    "Radeon 9000": (r"RX 9\d{3}", 0.36), "Radeon 7000": (r"RX 7\d{3}", 0.28),
    "Radeon 6000": (r"RX 6\d{3}", 0.23), "Radeon 5000": (r"RX 5\d{3}", 0.18),
    "Arc B": (r"Arc B", 0.24), "Arc A": (r"Arc (?:Pro )?A", 0.175),
}  # fmt: skip
"""How to tell each from the chip's name, and the work that it does for its power."""
WORK_OF_OTHER_CARDS = {"GDDR7": 0.33, "GDDR6": 0.23}
"""The type of its memory dates any other video card."""
OLD_CARD = 0.09
SLOT_POWER_W = 75
DRIVE_SCORES = {"PCIe 5": 100, "PCIe 4": 75, "PCIe": 50}

LARGE_CACHE_GAIN = 1.25
"""What games gain from an X3D processor."""

LATE_ARCHITECTURES = {
    "AM4": ("Zen 2", "Zen 3"),
    "AM5": ("Zen 5",),
    "LGA 1150": ("Haswell Refresh",),
    "LGA 1151": ("Kaby Lake", "Coffee Lake Refresh"),
    "LGA 1155": ("Ivy Bridge",),
    "LGA 1200": ("Rocket Lake",),
    "LGA 1700": ("Raptor Lake", "Raptor Lake Refresh"),
}
EARLY_CHIPSETS = re.compile(
    r"AMD (?:A320|B350|X370|B450|X470|A620|B650|X670)"
    r"|Intel (?:[BHPQZ][68]\d|[BHQZ]1\d0|[BHQZ]3[167]0|[HB]4[1-7]0|Z490|H610|B660|H670|Z690)\b"
)
"""Those that came out before the late processors for their socket."""
CHIPSET_CLASSES = {"A": "entry", "H": "entry", "B": "mainstream", "X": "high-end", "Z": "high-end"}
WINDOWS_11 = re.compile(r"Zen(?:\+| \d)|(?:Coffee|Cascade|Comet|Rocket|Alder|Raptor|Arrow) Lake")
BOXED_COOLER_MM = {
    r"Ryzen \d (?:PRO )?(?:2700X|3[789]00X|7700|7745|79\d\d)\b": 95,  # Wraith Prism
    r"Ryzen \d (?:1500X|1[678]00X?|2600X|2700|3400G|3600XT?|8700G)\b": 71,  # Wraith Spire
    r"Ryzen|Athlon \d+GE?\b": 54,  # Wraith Stealth
    r"i9.1[234]900|Ultra 9": 71,  # Laminar RH1 and RH2
    r"Intel": 47,
}
"""By the first pattern that the processor's name holds."""
WITHOUT_OLD_PCI = ("AM4", "AM5", "LGA 1200", "LGA 1700", "LGA 1851", "LGA 2066", "TR4", "sTRX4", "sTR5")
"""OpenDB lists no PCI slots. Boards with these sockets came after them, but for a few industrial ones."""
BACK_CONNECT = re.compile(r"\b(?:BTF|PZ|PROJECT ZERO|(?:AORUS|PANORAMIC) STEALTH)\b", re.IGNORECASE)
VIDEO_PORT = re.compile(r"(?:(\d) ?x )?(?:HDMI|DisplayPort|DVI|VGA|D-Sub)", re.IGNORECASE)
DRIVE_SIZE = re.compile(r"(?<![\d.])(\d{1,5}) ?([GT])B\b")
SMALL_CASE, SMALL_LITRES, LOW_COOLER_MM = re.compile("ITX (?:Tower|Desktop)|HTPC|Slim|Desktop"), 22, 55
"""Most cases below this volume take only an SFX supply. All these kinds often take only a low cooler."""
PLAIN_FANS = [
    Value(
        f"fan-{mm}", f"{mm} mm fan of any make", None, {"size_mm": mm, "fans": 1, "maker": None, "year": None}
    )
    for mm in (120, 140)
]
"""For a copy of OpenDB that lacks the fans."""
SAME_MOUNTS = (
    ("LGA 115", "LGA 1150", "LGA 1151", "LGA 1151v2", "LGA 1155", "LGA 1156", "LGA 1200"),
    ("LGA 1700", "LGA 1851"),
    ("LGA 2011", "LGA 2011-3", "LGA 2066"),
    ("AM2", "AM2+", "AM3", "AM3+", "FM1", "FM2", "FM2+"),
    ("TR4", "sTR4", "sTRX4"),
)
"""Sockets that take the same cooler, of which most coolers list only some. "LGA 115" was "LGA 115x"."""


def look_up(record: object, path: list[str]) -> object:
    for step in path:
        record = record.get(step) if isinstance(record, dict) else None
    return record


def _name(record: Record) -> str:
    return str(look_up(record, ["metadata", "name"]))


def _cpu(specs: Specs, record: Record) -> None:
    graphics = look_up(record, ["specifications", "integratedGraphics", "model"])
    architecture, cores, clock = specs["architecture"] or "", specs["cores"], specs["boost_ghz"]
    specs["has_graphics"] = graphics not in ("None", "0", "") if isinstance(graphics, str) else None
    specs["coffee_lake"] = "Coffee Lake" in architecture if architecture else None
    specs["late_for_socket"] = architecture in LATE_ARCHITECTURES.get(specs["socket"], ())
    specs["windows_11"] = bool(WINDOWS_11.search(architecture)) if architecture else None
    name = _name(record)
    specs["server"] = bool(re.search("Xeon|Opteron|EPYC", name))
    specs["gaming_graphics"] = bool(re.search(r"\b8[67]00G", name))
    heights = (mm for pattern, mm in BOXED_COOLER_MM.items() if re.search(pattern, name))
    specs["cooler_height_mm"] = 0 if specs["includes_cooler"] is False else next(heights, None)
    specs["score"] = specs["games_score"] = None
    work = next((work for word, work in WORK_PER_CLOCK.items() if word in architecture), None)
    if cores and clock and work:
        # A small core counts for half, and few programs keep many cores busy.
        full_cores = cores - min(specs["efficiency_cores"] or 0, cores) / 2
        specs["score"] = round(6.6 * work * clock * full_cores**0.35)
        cache = LARGE_CACHE_GAIN if "X3D" in name else 1
        specs["games_score"] = round(9.15 * work * clock * cache * min(full_cores, 8) ** 0.25)


def _motherboard(specs: Specs, record: Record) -> None:
    chipset, slots = specs["chipset"] or "", record.get("m2_slots")
    keys = [look_up(slot, ["key"]) for slot in slots] if isinstance(slots, list) else []
    # No slots listed may mean none or unknown. Key E is for Wi-Fi cards.
    specs["m2_slots"] = len(keys) - keys.count("E") if keys else None
    ports = record.get("back_panel_ports")
    named = [VIDEO_PORT.match(str(port)) for port in ports] if isinstance(ports, list) else []
    specs["outputs"] = sum(int(port[1] or 1) for port in named if port) or None
    specs["coffee_lake"] = bool(re.search(r"Intel (?:[BHQZ]3|C24)", chipset)) if chipset else None
    specs["early_for_socket"] = bool(EARLY_CHIPSETS.search(chipset)) if chipset else None
    letter = re.search(r"\b([A-Z])\d{2,3}", chipset)
    specs["chipset_class"] = letter and CHIPSET_CLASSES.get(letter[1])
    slots = record.get("pcie_slots")
    counts = [look_up(slot, ["quantity"]) for slot in slots] if isinstance(slots, list) else []
    specs["pcie_slots"] = sum(count for count in counts if type(count) is int and 0 < count < 100) or None
    format_ = specs["format"] or ""
    is_small = "ITX" in format_
    specs["old_pci"] = False if is_small or specs["socket"] in WITHOUT_OLD_PCI else None
    # Four memory channels fit a small board only as laptop modules.
    specs["so_dimm"] = "Thin" in format_ or (is_small and "X299" in chipset) if format_ else None
    # The field is false for many such boards, and true for one from before they were invented.
    is_marked = record.get("back_connect_connectors") is True and specs["socket"] != "LGA 1200"
    specs["back_connect"] = is_marked or bool(BACK_CONNECT.search(_name(record)))


def _memory(specs: Specs, record: Record) -> None:
    # The field says "Unbuffered" even of most kits whose name says otherwise.
    hints = f"{record.get('registered')} {_name(record)}"
    specs["registered"] = bool(re.search(r"\b(?:Registered|L?R-?DIMM)\b", hints))
    capacity, speed = specs["capacity_gb"], specs["speed_mt_s"]
    specs["so_dimm"] = specs["format"] and "SO-DIMM" in specs["format"]
    specs["score"] = capacity and speed and round((min(capacity, 128) * speed) ** 0.5 / 9)


def _video_card(specs: Specs, record: Record) -> None:
    # Shader counts are missing for many chips, and neither they nor clocks compare between makers.
    power, chip = specs["power_w"], specs["chip"] or ""
    specs["series"], work = next(
        ((series, work) for series, (pattern, work) in CARD_SERIES.items() if re.search(pattern, chip)),
        (None, WORK_OF_OTHER_CARDS.get(specs["vram_type"], OLD_CARD)),
    )
    specs["score"] = power and work * power**0.9
    specs["pcie_slots"], outputs = 1, record.get("video_outputs")
    counts = outputs.values() if isinstance(outputs, dict) else ()
    specs["outputs"] = sum(count for count in counts if type(count) is int and 0 < count < 100) or None
    # No plug at all is true only of a card that its slot can feed.
    plugs = ("plugs_6_pin", "plugs_8_pin", "plugs_16_pin")
    if any(specs[plug] for plug in plugs) or (power and power <= SLOT_POWER_W):
        specs |= {plug: specs[plug] or 0 for plug in plugs}


def _drive(specs: Specs, record: Record) -> None:
    interface, kind = specs["interface"] or "", specs["kind"]
    format_ = specs["format"] or ""
    # The interface of a drive on a PCIe card is given as M.2.
    by_format = next((slot for slot in ("PCIe", "M.2") if format_.startswith(slot)), None)
    specs["connection"] = by_format or (interface.split()[0] if interface else None)
    # A missing number would excuse a whole sum, and let one such drive make room for any number of others.
    specs["pcie_slots"], specs["disk_bays"] = int(format_ == "PCIe"), int(format_.startswith("3.5"))
    specs["m2_slots"], specs["sata_ports"] = (int(specs["connection"] == port) for port in ("M.2", "SATA"))
    if not specs["capacity_gb"] and (size := DRIVE_SIZE.search(_name(record))):
        specs["capacity_gb"] = int(size[1]) * (1000 if size[2] == "T" else 1)
    solid = next((score for word, score in DRIVE_SCORES.items() if word in interface), 25)
    specs["score"] = kind and (solid if kind == "SSD" else 5)


def _case(specs: Specs, record: Record) -> None:
    is_marked = record.get("supports_rear_connecting_motherboard") is True
    specs["back_connect"] = is_marked or bool(BACK_CONNECT.search(_name(record)))
    # Here a zero is true, unless it leaves a tower without a bay of any size.
    is_small = re.search("ITX|HTPC", specs["size"] or "")
    if record.get("internal_3_5_bays") == 0 and (is_small or record.get("internal_2_5_bays")):
        specs["disk_bays"] = 0
    is_small_kind = bool(SMALL_CASE.search(specs["size"] or ""))
    is_tiny = specs["litres"] < SMALL_LITRES if specs["litres"] else is_small_kind
    is_low = is_tiny or is_small_kind
    # 0 where the case's own figure is known, or it is roomy.
    specs["likely_cooler_mm"] = LOW_COOLER_MM * (is_low and specs["max_cooler_mm"] is None)
    specs["needs_small_supply"] = is_tiny and specs["power_supply_formats"] is None


def _case_fan(specs: Specs, _: Record) -> None:
    specs["fans"] = specs["fans"] or 1


def _power_supply(specs: Specs, _: Record) -> None:
    if specs["plugs_8_pin"]:
        specs["plugs_16_pin"] = specs["plugs_16_pin"] or 0


def _expansion_card(specs: Specs, record: Record) -> None:
    """Only the name tells the bus."""
    found = re.search(r"\b(PCI[ -]?E(?:xpress)?|PCI|USB)\b", _name(record), re.IGNORECASE)
    bus = found and {"PCI": "PCI", "USB": "USB"}.get(found[1].upper(), "PCIe")
    specs["connection"] = bus
    specs["slots"] = int(bus != "USB")
    specs["pcie_slots"] = bus and int(bus == "PCIe")
    specs["old_pci"] = bus and bus == "PCI"


def _os(specs: Specs, record: Record) -> None:
    version = re.search(r"Windows (1\d)\b|Server", _name(record))
    specs["version"] = version and (version[1] or version[0])
    specs["for_business"] = bool(re.search(r"\b(?:Pro|Server)\b", _name(record)))


def _cooler(specs: Specs, _: Record) -> None:
    if sockets := specs["sockets"]:
        implied = [socket for mount in SAME_MOUNTS if set(mount) & set(sockets) for socket in mount]
        specs["sockets"] = tuple(
            socket for socket in dict.fromkeys([*sockets, *implied]) if socket != "LGA 115"
        )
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
    "case": _case,
    "case_fan": _case_fan,
    "power_supply": _power_supply,
    "sound_card": _expansion_card,
    "network_card": _expansion_card,
    "os": _os,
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
