"""The pictures that folders, workbooks and shops' exports name."""

import io

import pytest
from PIL import Image

from harness.pictures import picture
from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.images import pictured, stored_files
from tests.catalog.samples import FILES, write_folder, write_workbook

RED, BLUE = picture("red"), picture("blue", kind="JPEG")
OUTSIDE = "https://cdn.example/w_100,h_100/a b.jpg?v=1"
UNUSABLE = [
    "../secret.png",
    "images/../../secret.png",
    "..\\secret.png",
    "/etc/secret.png",
    "C:\\photos\\a.png",
    "file:///etc/secret.png",
    "//cdn.example/a.png",
    "http://cdn.example/a.png",
    "https://user:password@cdn.example/a.png",
    "javascript:alert(1)",
    "data:image/svg+xml,<svg/>",
]


def cards(image):
    return {"parts/card.csv": f'sku,name,price,length_mm,vram_gb,Photo\ng1,Long,500,336,16,"{image}"\n'}


def games(image):
    return {"product.toml": ("gb = 8 }", f"gb = 8, image = '{image}' }}")}


def shown(imported):
    """By SKU, the file's content or else the address."""
    files = {file.id: file.read() for file in imported.pictures}
    return {value.id: files.get(image.id, image.source) for _, value, image in pictured(imported.product)}


@pytest.fixture
def folder(tmp_path):
    files = {"images/Cards/Long.PNG": RED, "images/games.jpg": BLUE, "images/spare.png": RED}
    cpus = FILES["parts/cpu.csv"].replace("power_w", "power_w,image").replace("120", f'120,"{OUTSIDE}"')
    changes = cards("images\\cards\\long.png") | games("games.jpg") | {"parts/cpu.csv": cpus}
    return write_folder(tmp_path / "shop", files | changes)


def test_a_folder_gives_files_and_addresses(folder):
    imported = read_import(folder)
    assert shown(imported) == {"games": BLUE, "007": OUTSIDE, "g1": RED}
    assert "Left out of images/, as no part or value has them as its image: spare.png." in imported.notes


@pytest.mark.parametrize("name", ["Images\\a.png", "C:\\Shop\\Images\\A.PNG", "/Users/ann/shop/images/a.png"])
def test_a_path_counts_from_the_folder_of_pictures(tmp_path, name):
    assert shown(read_import(write_folder(tmp_path, cards(name) | {"Images/a.png": RED}))) == {"g1": RED}


@pytest.mark.parametrize("target", ["out.xlsx", "out"])
def test_an_export_has_the_very_files(folder, tmp_path, target):
    (folder / "images/games.jpg").write_bytes(BLUE + bytes(range(256)) * 300)
    imported = read_import(folder)
    files = {file.id: file.read() for file in imported.pictures}
    export_product(imported.product, tmp_path / target, read_picture=files.get)
    again = read_import(tmp_path / target)
    assert (again.product, shown(again)) == (imported.product, shown(imported))


def test_a_workbook_too_small_for_its_pictures_finds_them_in_its_own_shop(folder, tmp_path, monkeypatch):
    product = read_product(folder)
    monkeypatch.setattr(limits, "WORKBOOK_PICTURE_BYTES", len(BLUE))
    export_product(product, tmp_path / "a.xlsx", read_picture=lambda _: BLUE)
    assert read_import(tmp_path / "a.xlsx", current=product).product == product
    assert (
        "No file for these pictures: games.jpg, cards/long.png." in read_import(tmp_path / "a.xlsx").notes[-1]
    )


def test_what_names_no_pictures_keeps_them_and_an_empty_cell_takes_one_away(folder, tmp_path):
    product = read_product(folder)
    plain = read_import(write_folder(tmp_path / "plain"), current=product)
    assert stored_files(plain.product) == stored_files(product)
    assert shown(plain) == {"games": "games.jpg", "007": OUTSIDE, "g1": "cards/long.png"}
    sheets = {"card": [["sku", "name", "price", "image"], ["g1", "Long", 5, None]]}
    emptied = read_import(write_workbook(tmp_path / "a.xlsx", sheets), product, current=product)
    assert shown(emptied) == {"games": "games.jpg"}


def test_a_redrawn_file_is_a_change(folder):
    before = read_product(folder)
    (folder / "images/games.jpg").write_bytes(RED)
    assert diff_products(before, read_product(folder)).lines() == [
        "~ answer use/games (Games): picture changed"
    ]


@pytest.mark.parametrize("image", UNUSABLE)
def test_nothing_leads_out_of_the_folder_or_to_a_script(tmp_path, image):
    (tmp_path / "secret.png").write_bytes(RED)
    with pytest.raises(FileError, match=r"line 11: .* is neither a file in images/ nor an https address"):
        read_import(write_folder(tmp_path, games(image) | {"images/a.png": RED}))
    imported = read_import(write_folder(tmp_path, cards(image)))
    assert shown(imported) == {}
    assert any("picture is left out" in note and "g1" in note for note in imported.notes)


def test_a_link_out_of_the_folder_and_an_svg_are_refused(folder, tmp_path):
    (folder / "images/games.jpg").write_text("<svg onload='alert(1)'/>")
    with pytest.raises(FileError, match=r"images/games\.jpg: .*SVG"):
        read_import(folder)
    (tmp_path / "secret.png").write_bytes(RED)
    (folder / "images/link.png").symlink_to(tmp_path / "secret.png")
    with pytest.raises(FileError, match=r"images/link\.png: this links to a file outside"):
        read_import(folder)


@pytest.mark.parametrize(
    "text",
    [
        "Handle,Title,Option1 Value,Variant SKU,Variant Price,Image Src,Variant Image\n"
        "cpu,CPU,Seven,007,1,{0}cover.jpg,{0}own.jpg\ncpu,,Two,c2,1,{0}back.jpg,\ncpu,,,,,{0}side.jpg,\n"
        "card,Card,Default Title,g1,1,{0}card.jpg,\nboard,Board,Default Title,b1,1,,\n",
        "Title,URL handle,SKU,Option1 value,Price,Product image URL,Variant image URL\n"
        "CPU,cpu,007,Seven,1,{0}cover.jpg,{0}own.jpg\n,cpu,c2,Two,1,{0}back.jpg,\n"
        "Card,card,g1,Default Title,1,{0}card.jpg,\n",
        "ID,Type,SKU,Name,Regular price,Images,Parent\n"
        '1,variable,,CPU,,"{0}cover.jpg, {0}back.jpg",\n2,variation,007,Seven,1,{0}own.jpg,id:1\n'
        "3,variation,c2,Two,1,,id:1\n4,simple,g1,Card,1,{0}card.jpg,\n5,simple,b1,Board,1,,\n",
    ],
    ids=["Shopify", "Shopify's newer headings", "WooCommerce"],
)
def test_a_variant_has_its_own_picture_or_its_products_first_and_an_upload_stays(folder, tmp_path, text):
    (tmp_path / "shop.csv").write_text(text.format(site := "https://cdn.example/"))
    found = shown(read_price_list(tmp_path / "shop.csv", read_product(folder)))
    assert found == {
        "games": "games.jpg",
        "007": f"{site}own.jpg",
        "c2": f"{site}cover.jpg",
        "g1": "cards/long.png",
    }


@pytest.mark.parametrize("exported", ["copy", "copy.xlsx"])
def test_a_colour_is_a_swatch_that_lasts_through_an_export(tmp_path, exported):
    imported = read_import(write_folder(tmp_path / "shop", games("#9cAF88")))
    (swatch,) = shown(imported).values()
    assert Image.open(io.BytesIO(swatch)).getpixel((0, 0)) == (0x9C, 0xAF, 0x88)
    assert not [note for note in imported.notes if "picture" in note]
    export_product(imported.product, tmp_path / exported, lambda _: swatch)
    assert read_product(tmp_path / exported) == imported.product
