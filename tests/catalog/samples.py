"""A small product in files, for the tests of the readers."""

from pathlib import Path

import openpyxl

from pickwell.base.resources import resource_folder

CASES = Path(__file__).parents[1] / "cases"
LAMP, PC = CASES / "products" / "lamp", resource_folder("seed") / "pc"

DEFINITION = """\
label = "Small PC"
vat_percent = 21
price_note = "Prices are illustrative."
groups = ["Needs", "Parts"]
performance = "draw_w"

[attributes.use]
group = "Needs"
values = [
  { id = "office", label = "Office", gb = 0 },
  { id = "games", label = "Games", gb = 8 },
]

[attributes.cpu]
label = "Processor"
group = "Parts"
parts = "cpu"

[attributes.board]
group = "Parts"
parts = "board"

[attributes.card]
label = "Video card"
group = "Parts"
parts = "card"
optional = true
specs = [{ property = "length_mm", label = "Size", unit = "mm" }]

[computed.draw_w]
formula = "sum(*.power_w)"

[rules.socket]
require = "cpu.socket in board.sockets"
message = "{cpu} needs {cpu.socket}."

[rules.video]
require = 'cpu.graphics or card != "none"'
message = "This processor needs a card."

[rules.length]
require = "card.length_mm <= board.max_card_mm"
message = "The card is {card.length_mm} mm long."

[rules.games]
require = "card.vram_gb >= use.gb"
message = "Too little video memory."

[aliases]
board = ["Mainboard"]
"cpu.power_w" = ["TDP"]

[spellings]
"AM5" = ["LGA1718"]
"""

FILES = {
    "product.toml": DEFINITION,
    "parts/cpu.csv": (
        "sku,name,price,stock,socket,graphics,power_w\n"
        "007,Café Seven,1299.50,3,AM5,yes,120\n"
        "c2,Two,99,,LGA1700,no,65\n"
    ),
    "parts/board.csv": "sku,name,price,sockets,max_card_mm\nb1,One,150,AM5|AM4,300\nb2,Other,,LGA1700,\n",
    "parts/card.csv": "sku,name,price,length_mm,vram_gb,power_w\ng1,Long,500,336.5,16,300\n",
    "help/sockets.md": "# Sockets\n\n    indented  \n\n=1+1\n",
}


def write_folder(folder, changes=None):
    """`changes` maps a path to new content, to an (old, new) replacement, or to None to leave it out."""
    for name, content in (FILES | (changes or {})).items():
        if isinstance(content, tuple):
            assert content[0] in FILES[name]
            content = FILES[name].replace(*content, 1)
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_workbook(path, sheets):
    """Written by another library than the product's own."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def part(product, category, sku):
    return next(part for part in product.parts()[category] if part.id == sku)
