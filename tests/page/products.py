"""Products with every kind of attribute, on a server of their own."""

from functools import partial

from harness import real_products
from harness.databases import copy_sqlite
from pickwell.base.context import open_context
from pickwell.catalog.formats import read_product
from pickwell.shop.publishing import Publishing

EXTRAS = (
    "Roof box, Fly screens, Diesel heater, Outdoor shower, Tow bar, Reversing camera, Swivel seats, "
    "Fridge box, Gas hob, Water filter, Blackout blinds, Child bunk, Levelling ramps, Mud flaps, "
    "Safe, Television, Inverter, Reading lights, Floor mats, Camping chairs, Toilet, "
    "Alarm, Snow chains, Roof fan"
)
QUESTIONS, BOXES = 300, 10


def camper(folder):
    """With thirty accessories, and a question that one of them brings up."""
    more = "".join(
        f'  {{ id = "x{at}", label = "{label}", price = {40 + 35 * at}, kg = {1 + at % 5} }},\n'
        for at, label in enumerate(EXTRAS.split(", "))
    )
    last = '  { id = "ladder"'
    settings = 'max_each = 1\nspecs = [{ property = "kg", label = "Weight", unit = "kg" }]'
    definition = real_products.CAMPER.replace(last, more + last).replace("max_each = 1", settings)
    colour = """
[attributes.awning_colour]
show_if = '"awning" in accessories'
values = [{ id = "grey", label = "Grey" }, { id = "blue", label = "Blue", price = 40 }]

[attributes.cushions]
max = 8
max_each = 6
default = { plain = 2 }
values = [{ id = "plain", label = "Plain", price = 20 }, { id = "wool", label = "Wool", price = 45 }]

[rules.pairs]
require = "count(cushions) in [0, 2, 4, 6, 8]"
message = "Cushions come in pairs."
"""
    return real_products.write(folder, definition + colour)


def machine(folder):
    """Thousands of tick boxes in a tree: the first three boxes of a question each bring up another."""
    sections = ['label = "Machine"']
    for at in range(QUESTIONS):
        parent, box = divmod(at - 20, 3)
        values = (
            f'{{ id = "f{at}-{n}", label = "Feature {at}.{n}", price = {n + 1} }}' for n in range(BOXES)
        )
        condition = f"show_if = '\"f{parent}-{box}\" in q{parent}'" if parent >= 0 else ""
        sections += [f"[attributes.q{at}]", f'label = "Question {at}"', "max_each = 1", condition]
        sections.append(f"values = [{', '.join(values)}]")
    return real_products.write(folder, "\n".join(sections))


MAKERS = {
    "roller": real_products.blind,
    "trophy": real_products.trophy,
    "server": partial(real_products.server, memories=6, drives=12),
    "camper": camper,
    "machine": machine,
}


def data_with(demo, folder, makers=MAKERS):
    settings = copy_sqlite(demo, folder / "data")
    with open_context(settings=settings) as context:
        for name, make in makers.items():
            context.get(Publishing).publish(name, read_product(make(folder / name)), "test")
    return settings.data_dir
