"""Products with measures, quantities, tick boxes and pictures.

At scale 1 a blind has 100 fabrics with a picture each, and a server has 100 memories and 100 drives. The
feature model is a PC of 377 features beside the demo data, and otherwise a car of 2,513.
"""

import shutil

from PIL import Image

from benchmarks.public_data import data
from benchmarks.service.engine import Shoppers, time_routes
from harness import real_products
from harness.pictures import encoded
from pickwell.base import limits
from pickwell.base.resources import resource_folder

FABRICS = SERVER_PARTS = 100
READY = "#page[data-pending=false]"
PHOTO, CATALOGUE_PICTURE = (4_000, 3_000), (800, 600)


def measure(meter):
    seed, parts = int(meter.rng.integers(10_000)), round(SERVER_PARTS * max(meter.scale, 1))
    model = "automotive.uvl" if meter.scale else "pc-richmond.uvl"
    products = {
        "measures": write_blind(meter.scratch / "measures", round(FABRICS * meter.scale), meter.rng),
        "quantities": real_products.server(meter.scratch / "quantities", parts, parts, seed),
        "features": data("features") / model,
    }
    meter.command("versions", "pc", case="on a new database")
    for name, path in products.items():
        meter.command("import product", name, path, case=name)
        meter.command("check", name, case=name, exit_codes=(0, 1))
    meter.command("export product", "measures", meter.scratch / "exported", case="folder with pictures")
    with meter.serve("measures, quantities and features") as visit:
        for name in products:
            shoppers = Shoppers(visit, name, meter.rng)
            budgets = (False,) if name == "features" else (False, True)
            time_routes(visit, shoppers, name, budgets, ("cheapest", "popular"), ("auto",))
            # Only one, which the server's parts are sure to be in stock for.
            visit.route("POST /orders", shoppers.order, case=name, repeats=1)
            visit.route("GET /products/{product}", lambda _, name=name: {"product": name}, case=name)
        visit.pages(*((f"/, {name}", f"/?product={name}", READY) for name in products))
        pictures(visit, meter.rng, PHOTO if meter.scale else CATALOGUE_PICTURE)


def photo(rng, size):
    """Smooth colours, which compress about as a photograph does."""
    coarse = Image.fromarray(rng.integers(256, size=(size[1] // 16, size[0] // 16, 3), dtype="uint8"))
    return encoded(coarse.resize(size), "JPEG")


def write_blind(folder, more_fabrics, rng):
    shutil.copytree(resource_folder("seed") / "blind", folder)
    if more_fabrics:
        (folder / "prior.toml").unlink()  # It would have to name each fabric.
    fabrics = ""
    for number in range(more_fabrics):
        (folder / "images" / f"{number}.jpg").write_bytes(photo(rng, CATALOGUE_PICTURE))
        fabrics += (
            f'  {{ id = "f{number}", label = "Fabric {number}", per_m2 = {rng.integers(19, 90)}, '
            f"blackout = {'true' if number % 3 else 'false'}, roll_mm = {100 * rng.integers(15, 31)}, "
            f'image = "{number}.jpg" }},\n'
        )
    definition, last = folder / "product.toml", '  { id = "midnight"'
    definition.write_text(definition.read_text("utf-8").replace(last, fabrics + last), "utf-8")
    return folder


def pictures(visit, rng, size):
    blind = {"product": "measures"}
    stored = visit.route("POST /admin/pictures", lambda _: {"content": photo(rng, size)}, repeats=5).json()
    visit.route("GET /pictures/{id}/{size}.webp", lambda _: {"id": stored["id"], "size": "large"})
    listed = visit.route(
        "GET /admin/products/{product}/pictures", lambda _: blind | {"params": {"limit": limits.PAGE_SIZE}}
    ).json()["values"]
    edits = [{"picture": stored["id"], "category": row["category"], "sku": row["sku"]} for row in listed]
    visit.pages(
        ("/admin#products/{product}/pictures", "/admin#products/measures/pictures", ".pictures img"),
        admin=True,
    )
    visit.route("GET /admin/products/{product}/workbook", lambda _: blind, case="with pictures", repeats=1)
    visit.route("PATCH /admin/products/{product}/pictures", lambda _: blind | {"json": edits}, repeats=1)
