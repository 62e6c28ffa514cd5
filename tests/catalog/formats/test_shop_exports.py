"""Price and stock lists as web shops and suppliers write them."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from pickwell.base.errors import FileError, InvalidInputError
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.stock import with_edits
from pickwell.tables.text import Stated
from tests.catalog.samples import CASES, LAMP, PC, part

TODAY = datetime.now(UTC).date()
DAY = timedelta(days=1)
WOO = (
    "ID,Type,SKU,Name,Published,Date sale price starts,Date sale price ends,In stock?,Stock,"
    "Backorders allowed?,Sale price,Regular price,Parent\n"
)
SHOPIFY = (
    "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,"
    "Variant Inventory Policy,Variant Price,Image Src,Status\n"
)
INVENTORY = "Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,"


@pytest.fixture(scope="module")
def lamp():
    return read_product(LAMP)


@pytest.fixture(scope="module")
def pc():
    """With every part counted, so that "not counted" is a change."""
    product = read_product(PC)
    parts = ((category, found.id) for category, group in product.parts().items() for found in group)
    return with_edits(product, {key: {"stock": 99, "price": 1} for key in parts})


@pytest.fixture
def load(tmp_path, lamp):
    def load(text):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return read_price_list(tmp_path / "list.csv", lamp)

    return load


def changes(before, imported):
    """Price and stock of each part that differs."""
    pairs = (
        zip(before.parts()[category], parts, strict=True)
        for category, parts in imported.product.parts().items()
    )
    return {new.id: (new.price, new.stock) for both in pairs for old, new in both if old != new}


CASES_RESULTS = {
    "shopify-products": {
        "ryzen-5-5500": (7900, 0),
        "ryzen-5-5600": (11900, 7),
        "ryzen-3-3200g": (6900, None),
    },
    "shopify-products-new-headers": {"ryzen-5-5500": (7900, 0)},
    "shopify-products-image-row": {"ryzen-5-5500": (7900, 3)},
    "shopify-inventory": {"ryzen-5-5500": (1, 2)},
    "shopify-inventory-older": {"ryzen-5-5500": (1, 0)},
    "woo-products": {
        "ryzen-5-5500": (7900, 12),
        "ryzen-5-5600": (11900, 0),
        "msi-a520m-a-pro": (5900, None),
        "ryzen-3-3200g": (6900, 4),
    },
    "woo-in-stock-flag": {"ryzen-5-5500": (8900, None), "ryzen-5-5600": (11900, 0)},
    "woo-products-no-sku": {"ryzen-5-5500": (8900, 12), "vengeance-lpx-16gb-ddr4": (4900, 5)},
    "woo-products-parent-stock": {"vengeance-lpx-16gb-ddr4": (4900, 7)},
    "lamp-title-exvat": {"B-1": (2420, 5)},
    "lamp-old-and-newex": {"B-1": (3509, 5)},
    "lamp-dup-unknown": {"B-1": (2500, 5)},
    "lamp-stock-yn": {"B-1": (2450, None), "B-2": (129900, 0)},
    "lamp-sku-float": {"0041": (500, 12), "10043": (120000, 3)},
}


@pytest.mark.parametrize("name", CASES_RESULTS)
def test_cases(name, lamp, pc):
    product = lamp if name.startswith("lamp") else pc
    assert changes(product, read_price_list(CASES / "prices" / f"{name}.csv", product)) == CASES_RESULTS[name]


LISTS = {
    "a sale that ends today": (
        WOO + f"1,simple,B-1,x,1,{TODAY - DAY} 0:00:00,{TODAY} 23:59:59,1,5,0,20,30,",
        (2000, 5),
    ),
    "a sale to come": (WOO + f"1,simple,B-1,x,1,{TODAY + DAY} 0:00:00,,1,5,0,20,30,", (3000, 5)),
    "a sale price that is no lower": (WOO + "1,simple,B-1,x,1,,,1,5,0,40,30,", (3000, 5)),
    "backorders": (WOO + '1,simple,B-1,x,1,,,1,\'-2,1,,"30,5",', (3050, None)),
    "oversold": (WOO + "1,simple,B-1,x,1,,,0,'-2,0,,30,", (3000, 0)),
    "a draft": (WOO + "1,simple,B-1,x,'-1,,,1,5,0,,30,", (3000, 0)),
    "a parent below": (
        WOO + '2,"variation, virtual",B-1,x,1,,,1,parent,0,,30,id:3\n3,variable,,x,1,,,1,8,0,,,',
        (3000, 8),
    ),
    "a product without a SKU": (WOO + "1,simple,,x,1,,,1,5,0,,9,\n2,simple,B-1,x,1,,,1,6,0,,30,", (3000, 6)),
    "codes after a spreadsheet": (
        WOO + "3.0,variable,,x,1.0,,,1.0,8.0,1.0,,,\n4.0,variation,B-1,x,1.0,,,1.0,parent,0.0,,30,id:3",
        (3000, None),
    ),
    "in German": (
        'ID,Typ,Artikelnummer,Vorrätig?,Bestand,Angebotspreis,Regulärer Preis\n1,simple,B-1,1,4,"19,9",30',
        (1990, 4),
    ),
    "selling on at 0": (
        SHOPIFY + "b,B,Title,Default Title,B-1,shopify,0,continue,30.00,,active",
        (3000, None),
    ),
    "a variant of an archived product": (
        SHOPIFY + "b,B,Size,S,,shopify,3,deny,9.00,,archived\nb,,,L,B-1,shopify,3,deny,30.00,,",
        (3000, 0),
    ),
    "an archived namesake": (
        SHOPIFY + "a,A,,,B-1,shopify,0,deny,9.00,,archived\nb,B,,,B-1,shopify,3,deny,30.00,,active",
        (3000, 3),
    ),
    "a row per location": (
        INVENTORY + "Location,Available,On hand\n"
        "b,B,,,B-1,,,Shop,4,6\nb,B,,,B-1,,,Van,not stocked,not stocked\n"
        "b,B,,,B-1,,,Depot,4,4\nb,B,,,B-1,,,Fair,-1,0",
        (2450, 7),
    ),
    "a column per location": (
        INVENTORY + "Warehouse,12 High St,Van\nb,B,,,B-1,9405,NL,2,6,not stocked",
        (2450, 8),
    ),
    "available as a word": ("sku,Available,On hand\nB-1,Y,8", (2450, 8)),
    "VAT in a footer": ("sku,price\nB-1,20\nAll prices are net", (2420, 5)),
    "VAT with its rate": ("sku;Prijs excl. 21% btw\nB-1;20", (2420, 5)),
    "a heading against the title": ("Prices ex VAT\nsku,net price,price incl. VAT\nB-1,20,25", (2500, 5)),
    "a VAT number": ("Alex VAT no 123\nsku,price\nB-1,20", (2000, 5)),
    "two currencies": ("sku,Price (USD),Price in EUR\nB-1,30,25", (2500, 5)),
    "on request": ("sku,price\nB-1,P.O.A.", (None, 5)),
    "call": ("sku,price\nB-1,Call us", (None, 5)),
    "a row twice": ("sku,price,stock\nB-1,25,2\nB-1,25,2", (2500, 2)),
    "faults in other rows": (
        'sku,price,stock,currency\nB-1,"1,200",2,€\nY,-1,1.5,USD\n1.2E+12,"1,500.50",x,\nZ,1,00,2,EUR',
        (120000, 2),
    ),
}


@pytest.mark.parametrize("name", LISTS)
def test_lists(name, load, lamp):
    text, expected = LISTS[name]
    assert changes(lamp, load(text)) == {"B-1": expected}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            (CASES / "prices" / "lamp-currencycol.csv").read_text(),
            "line 2, column currency: the price is in 'USD'",
        ),
        ("All prices in GBP\nsku,price\nB-1,20", "puts the prices in GBP"),
        ("sku,price usd,stock\nB-1,20,1", "these prices are in USD"),
        ("Parts incl. VAT\nLabour excl. VAT\nsku,price\nB-1,20", "leaves open whether VAT is included"),
        ("sku,location,stock\nB-1,Shop,1\nB-1,Shop,2", "also on line 2, with other figures"),
    ],
)
def test_refusals(load, text, message):
    with pytest.raises(FileError, match=message):
        load(text)


def test_what_bears_on_price_or_stock_and_was_not_used_is_named(load):
    colours = ",".join(f"Colour {number}" for number in range(12))
    notes = "\n".join(
        load(f"Less 10% on all prices\nsku,price,{colours},Discount,Units at depot in stock\nB-1,20").notes
    )
    assert "'Less 10% on all prices'" in notes
    assert "bear on price or stock: Discount, Units at depot in stock." in notes


def test_lead_times(load, lamp):
    imported = read_price_list(CASES / "prices" / "lamp-lead-weeks.csv", lamp)
    assert part(imported.product, "base", "B-1").lead_days == 14
    for heading, cell, days in (
        ("lead time", "1-3 Wochen", 21),
        ("Lead time (weeks)", "2", 14),
        ("lead time", "48h", 2),
    ):
        assert part(load(f"sku,{heading}\nB-1,{cell}").product, "base", "B-1").lead_days == days


def test_a_formula_that_was_never_calculated_makes_no_part_free(pc):
    with pytest.raises(FileError, match="line 2, column Price: the formula was never calculated"):
        read_price_list(CASES / "parts" / "formula-cached-zero.xlsx", pc)


def test_a_shops_export_serves_as_a_parts_table(tmp_path):
    folder = shutil.copytree(LAMP, tmp_path / "lamp")
    rows = "s,Shade,Size,S,'00101,shopify,3,deny,9.00,a.jpg,active\n"
    rows += "s,,,L,'00102,,0,deny,12.00,,\ns,,,,,,,,,b.jpg,\n"
    (folder / "parts" / "shade.csv").write_text(SHOPIFY + rows)
    product = read_product(folder)
    shades = [(shade.id, shade.label, shade.price, shade.stock) for shade in product.parts()["shade"]]
    assert shades == [("00101", "Shade S", 900, 3), ("00102", "Shade L", 1200, None)]
    imported = read_price_list(CASES / "prices" / "shopify-apostrophe-sku.csv", product)
    assert changes(product, imported) == {"00101": (7900, 3)}


def test_an_assumed_code_page_is_named_and_another_can_be_stated(tmp_path):
    folder = shutil.copytree(LAMP, tmp_path / "lamp")
    shutil.copy(CASES / "parts" / "windows-1250.csv", folder / "parts" / "bulb.csv")
    (note,) = (note for note in read_import(folder).notes if "code page" in note)
    assert all(words in note for words in ("windows-1252 was assumed", "'Žárovka èirá'", "--encoding"))
    imported = read_import(folder, stated=Stated(encoding="windows-1250"))
    assert (part(imported.product, "bulb", "1").label, imported.notes) == ("Žárovka čirá", ())
    with pytest.raises(InvalidInputError, match="no code page 'zip'"):
        Stated(encoding="zip")
