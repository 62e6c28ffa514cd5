"""Pictures past a limit."""

from harness.limits.inputs import repeated, sparse, write
from harness.limits.rig import Cases, Command, Request
from harness.pictures import blank_png
from pickwell.tables.writer import workbook_bytes

case = Cases()


def folder(rig):
    write(rig.files / "shop/product.toml", b'[attributes.colour]\nvalues = [{ id = "red", image = "a.png" }]')
    return Command("import", "product", "shop", rig.files / "shop")


@case("PICTURE_BYTES", "An upload of no stated length, 10 times the limit")
def _(_rig, limit):
    return Request("POST", "/admin/pictures", content=repeated(b"a", 10 * limit))


@case("PICTURE_PIXELS", "A small upload, 10 times the limit")
def _(_rig, limit):
    return Request("POST", "/admin/pictures", content=blank_png(20_000, limit // 2_000))


@case("PICTURE_SIDE", "An upload one pixel high, 100 times the limit")
def _(_rig, limit):
    return Request("POST", "/admin/pictures", content=blank_png(100 * limit, 1))


@case("PICTURE_BYTES", "A file in a folder, 100 times the limit")
def _(rig, limit):
    sparse(rig.files / "shop/images/a.png", blank_png(1, 1), 100 * limit)
    return folder(rig)


@case("PICTURE_PIXELS", "A small file in a folder, just past")
def _(rig, limit):
    write(rig.files / "shop/images/a.png", blank_png(6_000, limit // 6_000 + 1))
    return folder(rig)


@case("WORKBOOK_PICTURE_BYTES", "A small workbook, twice the limit")
def _(rig, limit):
    rows = [("file", "base64"), *[("a.png", "AAAA" * 8_000)] * (2 * limit // 24_000)]
    workbook = write(rig.files / "shop.xlsx", workbook_bytes({"Pickwell pictures": rows}))
    return Command("import", "product", "shop", workbook)
