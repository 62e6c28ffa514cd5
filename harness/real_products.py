"""Ordinary products that need quantities, measures, texts and charges. Each function writes a folder."""

import random

BLIND = """
label = "Roller blind"
vat_percent = 21

[attributes.width]
type = "number"
min = 400
max = 3000
unit = "mm"
default = 1000

[attributes.drop]
type = "number"
min = 400
max = 3000
unit = "mm"
default = 1500

[attributes.fabric]
specs = [{ property = "grams", label = "Weight", unit = "g/m²" }]
values = [
  { id = "screen", label = "Screen", per_m2 = 3900, grams = 220, widest = 3000 },
  { id = "linen", label = "Linen", per_m2 = 5400, grams = 300, widest = 2200 },
  { id = "blackout", label = "Blackout", per_m2 = 6150, grams = 480, widest = 2600 },
]

[attributes.drive]
values = [
  { id = "chain", label = "Chain", price = 9, lifts_g = 2000 },
  { id = "motor", label = "Motor", price = 120, lifts_g = 4000 },
]

[attributes.remote]
show_if = 'drive == "motor"'
default = "handheld"
values = [
  { id = "wall", label = "Wall switch", price = 15 },
  { id = "handheld", label = "Handheld", price = 25 },
]

[computed.area]
unit = "m²"
formula = "width * drop / 1000000"

[charges.cloth]
label = "Fabric, by area"
formula = "area * fabric.per_m2"

[charges.tube]
down = "width"
grid = [[1000, 12], [2000, 19.50], [3000, 31]]

[rules.roll]
require = "width <= fabric.widest"
message = "{fabric} comes up to {fabric.widest} mm wide."

[rules.weight]
require = "area * fabric.grams <= drive.lifts_g"
message = "The fabric weighs {round(area * fabric.grams)} g, and {drive} lifts {drive.lifts_g} g."
"""

CAMPER = """
label = "Camper"

[attributes.van]
values = [
  { id = "short", label = "Short van", price = 48000, payload_kg = 60 },
  { id = "long", label = "Long van", price = 54000, payload_kg = 150 },
]

[attributes.accessories]
max_each = 1
default = ["table"]
values = [
  { id = "table", label = "Table", price = 90, kg = 6 },
  { id = "awning", label = "Awning", price = 900, kg = 28 },
  { id = "solar", label = "Solar panel", price = 700, kg = 12 },
  { id = "battery", label = "Second battery", price = 500, kg = 25 },
  { id = "bike-rack", label = "Bike rack", price = 350, kg = 10 },
  { id = "ladder", label = "Rear ladder", price = 200, kg = 7 },
]

[charges.off_grid]
label = "Off-grid pack"
when = '["solar", "battery"] in accessories'
formula = "-20000"

[rules.rear_door]
require = 'not ("bike-rack" in accessories and "ladder" in accessories)'
message = "The rear door takes a rack or a ladder."

[rules.payload]
require = "sum(accessories.kg) <= van.payload_kg"
message = "The accessories weigh {sum(accessories.kg)} kg, and {van} carries {van.payload_kg} kg."
"""

TROPHY = """
label = "Trophy"

[attributes.cup]
values = [
  { id = "small", label = "Small cup", price = 20, letters = 12 },
  { id = "large", label = "Large cup", price = 45, letters = 40 },
]

[attributes.engraved]
values = ["no", { id = "yes", price = 5 }]

[attributes.plaque]
type = "text"
max_length = 40
show_if = 'engraved == "yes"'

[charges.letters]
label = "Engraving"
formula = "30 * length(plaque)"

[rules.room]
require = "length(plaque) <= cup.letters"
message = "{cup} has room for {cup.letters} letters."
"""

SERVER = """
label = "Server"

[attributes.need_gb]
about_shopper = true
values = [
  { id = "any", gb = 0 },
  { id = "256", gb = 256 },
  { id = "1024", gb = 1024 },
  { id = "2048", gb = 2048 },
]

[attributes.need_tb]
about_shopper = true
values = [{ id = "any", tb = 0 }, { id = "20", tb = 20 }, { id = "100", tb = 100 }, { id = "200", tb = 200 }]

[attributes.board]
values = [
  { id = "single", price = 600, slots = 16, type = "DDR4" },
  { id = "dual", price = 1100, slots = 32, type = "DDR4" },
  { id = "dual5", price = 1500, slots = 32, type = "DDR5" },
]

[attributes.chassis]
values = [{ id = "1u", price = 400, bays = 8, mm = 2.5 }, { id = "4u", price = 900, bays = 24, mm = 3.5 }]

[attributes.psu]
values = [{ id = "500", price = 120, watts = 500 }, { id = "1200", price = 300, watts = 1200 }]

[attributes.memory]
parts = "memory"
min = 1
max = 32

[attributes.drives]
parts = "drive"
max = 24

[rules.memory_type]
require = "all(memory.type == board.type)"
message = "The board takes {board.type}, not {memory.type}."

[rules.memory_slots]
require = "count(memory) <= board.slots"
message = "The board has {board.slots} slots, not {count(memory)}."

[rules.enough_memory]
require = "sum(memory.gb) >= need_gb.gb"
message = "{sum(memory.gb)} GB is too little."

[rules.bays]
require = "count(drives) <= chassis.bays and max(drives.mm) <= chassis.mm"
message = "The chassis has {chassis.bays} bays of {chassis.mm} inches."

[rules.enough_storage]
require = "sum(drives.tb) >= need_tb.tb"
message = "{sum(drives.tb)} TB is too little."

[rules.power]
require = "sum(*.power_w) + 250 <= psu.watts"
message = "The parts draw {sum(*.power_w) + 250} W."
"""


def write(folder, definition, **parts):
    """Each of `parts` is a category's rows, the header first."""
    (folder / "parts").mkdir(parents=True)
    (folder / "product.toml").write_text(definition, encoding="utf-8")
    for category, rows in parts.items():
        (folder / "parts" / f"{category}.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return folder


def separate_bays(folder, bays, parts, most_stock, seed=0):
    """Each bay is an attribute of its own, with rules of its own, and all take drives from one stock."""
    rng, numbers = random.Random(seed), range(1, bays + 1)
    definition = (
        '[attributes.case]\nvalues = [{ id = "slim", mm = 2.5 }, { id = "deep", mm = 3.5, price = 40 }]\n'
    )
    for number in numbers:
        definition += f'[attributes.bay{number}]\nparts = "drive"\n'
        definition += f'[rules.fit{number}]\nrequire = "bay{number}.mm <= case.mm"\nmessage = "Too large."\n'
    definition += '[rules.power]\nrequire = "sum(*.power_w) <= 300"\nmessage = "Too much power."\n'
    drives = [
        (
            f"d{n}",
            f"Drive {n}",
            rng.randint(40, 400),
            rng.randint(1, most_stock),
            rng.choice([2.5, 3.5]),
            rng.randint(4, 12),
        )
        for n in range(parts)
    ]
    return write(folder, definition, drive=[("sku", "name", "price", "stock", "mm", "power_w"), *drives])


def blind(folder):
    return write(folder, BLIND)


def camper(folder):
    return write(folder, CAMPER)


def trophy(folder):
    return write(folder, TROPHY)


def server(folder, memories=100, drives=100, seed=0):
    """With made-up parts, `m0` and `d0` onwards, and counted stock."""
    rng = random.Random(seed)
    memory, drive = (
        [("sku", "name", "price", "stock", "gb", "type", "power_w")],
        [("sku", "name", "price", "stock", "tb", "mm", "power_w")],
    )
    for number in range(memories):
        gb, type_ = rng.choice([16, 32, 64, 128]), rng.choice(["DDR4", "DDR5"])
        price = round(gb * rng.uniform(2.5, 5), 2)
        memory.append(
            (
                f"m{number}",
                f"{gb} GB {type_} no. {number}",
                price,
                rng.randint(0, 40),
                gb,
                type_,
                rng.randint(3, 10),
            )
        )
    for number in range(drives):
        tb = rng.choice([1, 2, 4, 8, 12, 16, 20])
        price, mm = round(30 + tb * rng.uniform(15, 60), 2), 3.5 if tb > 8 else rng.choice([2.5, 3.5])
        drive.append(
            (f"d{number}", f"{tb} TB no. {number}", price, rng.randint(0, 30), tb, mm, rng.randint(4, 12))
        )
    return write(folder, SERVER, memory=memory, drive=drive)
