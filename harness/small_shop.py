"""A product small enough to reason about: two sockets, two drive bays, and some stock."""

from pickwell.catalog.formats import read_product
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import Recommendations

FILES = {
    "product.toml": """
label = "Small PC"
currency = "EUR"
vat_percent = 21
groups = ["All"]
cart_link = "https://shop.example/cart/{items}"

[attributes.use]
label = "Use"
group = "All"
values = [{ id = "office", label = "Office" }, { id = "games", label = "Games" }]

[attributes.cpu]
label = "Processor"
group = "All"
parts = "cpu"

[attributes.board]
label = "Motherboard"
group = "All"
parts = "board"

[attributes.drive]
label = "System drive"
group = "All"
parts = "drive"

[attributes.second_drive]
label = "Second drive"
group = "All"
parts = "drive"
optional = true

[rules.socket]
require = "cpu.socket == board.socket"
message = "The processor needs socket {cpu.socket}."
""",
    "parts/cpu.csv": "sku,name,price,stock,shop_id,socket\n"
    "slow,Slow CPU,99.99,100000,11,A\nfast,Fäst CPU,250,2,12,B\n"
    "gone,Gone CPU,80,0,13,A\nrare,Rare CPU,,,,A\n",
    "parts/board.csv": "sku,name,price,shop_id,socket\n007,Board A,60.50,21,A\nb,Board B,120,22,B\n",
    "parts/drive.csv": "sku,name,price,shop_id\nssd,Solid drive,40,31\nhdd,Hard disk,30,3 2/?\n",
    "prior.toml": '[nodes.use]\nstates = ["office", "games"]\nweights = [50, 50]\n',
}

OFFICE = {"use": "office", "cpu": "slow", "board": "007", "drive": "ssd", "second_drive": "none"}
GAMES = {"use": "games", "cpu": "fast", "board": "b", "drive": "ssd", "second_drive": "hdd"}


def write_small_shop(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def publish_small_shop(context, folder, name="small"):
    return context.get(Publishing).publish(name, read_product(write_small_shop(folder)), "For a test")


def stored_counts(context, name="small"):
    with context.database.read() as connection:
        return context.get(Recommendations).stored_counts(connection, name)


def stock_of(live, sku):
    return next(part.stock for part in live.product.parts()["cpu"] if part.id == sku)
