"""Generates the large products, price lists and past sales that several benchmarks read."""

import random
from dataclasses import replace

import numpy as np

from pickwell.base import limits
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product

SEED = 2027
VARIED_SPECS = ("_mm", "_w", "score")
SALES_BLOCK = 20_000
CHANGED_CELLS = 0.1


def enlarged_pc(parts, seed=SEED):
    """The demo PC with about this many parts, and its rules, help and prior.

    Each part stays, and is followed by copies with other prices, lengths, watts and scores, which the rules
    tell apart. Copy 7 of `ryzen-5-5500` is `ryzen-5-5500-7`. The categories that are sold by quantity stop
    at LONG_LIST_CHOICES, and the others make up the number.
    """
    rng = random.Random(seed)

    def varied(part, number):
        specs = {
            name: round(spec * rng.uniform(0.9, 1.1)) if spec and name.endswith(VARIED_SPECS) else spec
            for name, spec in part.properties.items()
        }
        price = round(part.price * rng.uniform(0.8, 1.3))
        return replace(
            part, id=f"{part.id}-{number}", label=f"{part.label} {number}", price=price, properties=specs
        )

    product = read_product(resource_folder("seed") / "pc")
    copies = _copies(product, parts)
    more = {
        category: tuple(varied(part, number) for number in range(1, copies[category]) for part in originals)
        for category, originals in product.parts().items()
    }
    attributes = (replace(a, values=a.values + more.get(a.category, ())) for a in product.attributes)
    return replace(product, attributes=tuple(attributes))


def _copies(product, parts):
    sizes = {category: len(originals) for category, originals in product.parts().items()}
    quantities = [attribute for attribute in product.attributes if attribute.quantity]
    even = round(parts / sum(sizes.values()))
    most = limits.LONG_LIST_CHOICES // sum(a.most_units * len(a.values) for a in quantities) - 1
    if even <= most:
        return dict.fromkeys(sizes, even)
    capped = {attribute.category: most for attribute in quantities}
    rest = parts - most * sum(map(sizes.pop, capped))
    return capped | dict.fromkeys(sizes, round(rest / sum(sizes.values())))


def write_enlarged_pc(path, parts, seed=SEED):
    """Writes `enlarged_pc` as a folder, or as a workbook if `path` ends in .xlsx. Returns its SKUs."""
    product = enlarged_pc(parts, seed)
    export_product(product, path)
    return skus_of(product)


def skus_of(product):
    return [part.id for parts in product.parts().values() for part in parts]


def write_price_list(path, skus, seed=SEED):
    """A supplier's list that changes the price and stock of every SKU. No part runs out."""
    rng = random.Random(seed)
    rows = (
        f"{sku};{rng.randrange(9, 999)},{rng.randrange(100):02} €;{rng.randrange(500, 999)}\n" for sku in skus
    )
    path.write_text("Week 12\n\nSKU;Price;Stock\n" + "".join(rows), "cp1252")


def write_sales(path, folds, count, first=0, seed=SEED):
    """Past sales with numbers and timestamps, drawn from the Renault files `folds` (sales-*.csv).

    A tenth of each sale's cells come from other sales, so that nearly all rows are distinct. Order numbers
    run from `first`.
    """
    files = [fold.read_text().splitlines() for fold in folds]
    real = np.array([line.split(",") for lines in files for line in lines[1:]], object)
    rng, columns = np.random.default_rng([seed, first]), np.arange(real.shape[1])
    with path.open("w") as file:
        file.write(f"order,date,{files[0][0]}\n")
        for start in range(0, count, SALES_BLOCK):
            size = min(SALES_BLOCK, count - start)
            sources = np.repeat(rng.integers(len(real), size=(size, 1)), len(columns), axis=1)
            changed = rng.random(sources.shape, np.float32) < CHANGED_CELLS
            sources[changed] = rng.integers(len(real), size=changed.sum())
            moments = np.datetime64("2023-01-01T00:00:00") + rng.integers(10**8, size=size)
            lines = zip(moments.astype(str).tolist(), real[sources, columns].tolist(), strict=True)
            file.writelines(
                f"A{number},{moment},{','.join(row)}\n"
                for number, (moment, row) in enumerate(lines, first + start)
            )
