"""A tiny product that tests can change, and a way to publish products to a running server."""

import httpx

from harness.forks import forked_pickwell
from harness.server import eventually

MARKUP = "<img src=x onerror=alert(1)>"

PRODUCT = """
label = "Lamp <b>bold</b>"
currency = "EUR"
vat_percent = 25
credit = "Parts from <i>the attic</i>."
groups = ["Parts"]
{settings}

[attributes.shade]
label = "Shade"
group = "Parts"
parts = "shade"
specs = [{{ property = "max_w", label = "Takes", unit = "W" }}]

[attributes.bulb]
label = "Bulb"
group = "Parts"
parts = "bulb"

[rules.heat]
label = "Heat"
require = "bulb.watts <= shade.max_w"
message = "{{bulb.label}} draws {{bulb.watts}} W; the shade takes {{shade.max_w}} W."
"""

SHADES = ["paper,Paper,10,40,11", "steel,Steel,30,100,12", "antique,Antique,50,,"]
BULBS = ["dim,Dim,2,25,21", f"bright,{MARKUP},4,60,22"]


def publish(server, name, path):
    def version():
        return httpx.get(f"{server.url}/products/{name}").json().get("version", 0)

    before = version()
    result = forked_pickwell(server.data_dir, "import", "product", name, path)
    assert result.returncode == 0, result.stdout + result.stderr
    eventually(lambda: version() > before)


def publish_lamp(server, name, folder, shades=SHADES, bulbs=BULBS, settings=""):
    (folder / "parts").mkdir(exist_ok=True)
    (folder / "product.toml").write_text(PRODUCT.format(settings=settings))
    (folder / "parts" / "shade.csv").write_text("\n".join(["sku,name,price,max_w,shop_id", *shades]))
    (folder / "parts" / "bulb.csv").write_text("\n".join(["sku,name,price,watts,shop_id", *bulbs]))
    publish(server, name, folder)
