"""Commands that load, check and roll back products."""

import sys
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import Dates, Encoding, Preview, ProductName, app, import_app, open_shop

SHOWN_CHANGES = 20


@import_app.command("product")
def import_product(
    name: ProductName,
    path: Annotated[
        Path, typer.Argument(help="A product folder, workbook, UVL model, XCSP 2.1 file or OpenDB checkout.")
    ],
    template: Annotated[
        str | None,
        typer.Option(help="The product that gives a workbook its rules. Default: itself, else pc."),
    ] = None,
    preview: Preview = False,
    vat: Annotated[
        float | None,
        typer.Option(min=0, max=100, help="The VAT rate. Default: the file's, else its own, else 0."),
    ] = None,
    currency: Annotated[
        str | None, typer.Option(help="Such as GBP. Default: the file's, else its own.")
    ] = None,
    dates: Dates = None,
    encoding: Encoding = None,
) -> None:
    """Load a product as a new version. A running server shows it within a second."""
    from pickwell.catalog.diff import diff_products
    from pickwell.catalog.formats import Imported, read_import
    from pickwell.catalog.model import Product
    from pickwell.shop.pictures import Pictures
    from pickwell.shop.products.service import DEFAULT_PRODUCT, Products
    from pickwell.shop.products.storage import ShopSettings
    from pickwell.shop.publishing import Publishing, check_publishable
    from pickwell.shop.sampling import Sampling
    from pickwell.shop.storefront import DEMO_PRODUCTS
    from pickwell.tables.text import Stated

    rate = None if vat is None else Decimal(f"{vat:g}")
    stated = Stated(encoding, dates, currency and currency.upper(), rate)
    source = template or (name if name in DEMO_PRODUCTS else DEFAULT_PRODUCT)

    def read(rules: Product, before: Product | None) -> Imported:
        imported = read_import(path, rules, label=name, current=before, stated=stated)
        check_publishable(name, imported.product)
        return imported

    def rehearse(demo: Product) -> Imported:
        return read(demo, demo) if name == source else read(ShopSettings(demo.label).on(demo), None)

    with progress_bar(f"Importing {name}"), open_shop(source, rehearse) as context:
        products = context.get(Products)
        current = products.find(name)
        before = current.product if current else None
        imported = read(products.template_for(name, template), before)
        publishing = context.get(Publishing)
        imported, stock = publishing.reimported(current, imported) if current else (imported, {})
        changes = diff_products(before, imported.product)
        lines = [*(changes.lines(SHOWN_CHANGES) if current else []), *changes.summary(), *imported.notes]
        if current is None:
            terms = f"{imported.product.currency} with {imported.product.vat_percent}% VAT"
            lines.append(f"Prices are in {terms}. State others with --currency and --vat.")
        if current and not changes:
            if not preview:
                publishing.remember_stock(name, stock)
            lines.append(f"{name} stays at version {current.version}.")
        elif preview:
            from pickwell.catalog.rulebook import Rulebook
            from pickwell.configurator.cautions import cautions

            warnings = cautions(imported.product, before, Rulebook(imported.product))
            lines += [f"Warning: {warning}" for warning in warnings]
            lines.append("This was a preview; nothing was stored.")
        else:
            context.get(Pictures).add_all(imported.pictures)
            note = f"Imported {typer.format_filename(path.name)}"
            if current:
                live = publishing.revise(current, imported.product, note, stated=stock)
            else:
                live = publishing.publish(name, imported.product, note, expected_version=0)
            if not live.configurator.is_valid(live.index.encode({})):
                lines.append(f"Warning: no complete build is valid. 'pickwell check {name}' says why.")
            if name in context.get(Sampling).owed():
                lines.append(
                    "Its artificial profiles take longer. The server samples them in the background."
                )
            lines.append(f"{name} is at version {live.version}. Its page is /?product={name}")
    say("\n".join(lines))


@app.command()
def check(name: ProductName) -> None:
    """Find parts that fit no build, rules that do nothing, and missing specs. Exits 1 on an error."""
    from pickwell.configurator.audit import check_product
    from pickwell.shop.products.service import Products

    with progress_bar(f"Checking {name}") as report, open_shop() as context:
        findings = check_product(context.get(Products).get(name).product, report)
    for finding in findings:
        say(f"{finding.severity}: {finding.message}")
        for line in finding.details or finding.examples:
            say(f"    {line}")
    if not findings:
        say(f"{name} has no faults.")
    sys.exit(any(finding.severity == "error" for finding in findings))


@app.command()
def versions(name: ProductName) -> None:
    """List a product's versions, newest first."""
    from pickwell.shop.products.service import Products

    with progress_bar("Opening the database"), open_shop() as context:
        history = context.get(Products).versions(name)
    for version in history:
        say(f"{version.number:>4}  {version.created_at:%Y-%m-%d %H:%M} UTC  {version.note}")


@app.command()
def rollback(
    name: ProductName, version: Annotated[int, typer.Argument(help="See 'pickwell versions'.")]
) -> None:
    """Make an earlier version of a product live again. Stock, shop ids and settings stay as they are."""
    from pickwell.shop.publishing import Publishing

    with progress_bar(f"Rolling back {name}"), open_shop() as context:
        live = context.get(Publishing).roll_back(name, version)
    say(f"{name} is at version {live.version}, a copy of version {version}.")
