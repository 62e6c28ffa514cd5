"""Time and memory of each file reader, at the usual size and at ten times that.

    python -m benchmarks.imports [products|tables|opendb]

Inputs are generated afresh. Each measurement runs in a new process, whose peak memory it reports.
`opendb` writes 400,000 files (2 GB): point TMPDIR at a folder in memory, such as /dev/shm.
"""

import argparse
import multiprocessing
import os
import random
import tarfile
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.resources import resource_folder
from pickwell.tables.reader import read_table
from pickwell.tables.writer import workbook_bytes

PC = resource_folder("seed") / "pc"


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(function, *arguments):
    """Functions that need a set-up do it, and return the work to time."""
    work = function(*arguments)
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    # Unlike ru_maxrss, this peak does not start from the parent's.
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    return seconds, int(peak.split()[1]) / 1024


def report(job, size, function, *arguments):
    seconds, megabytes = in_new_process(timed, function, *arguments)
    print(f"| {job} | {size} | {seconds:.2f} | {megabytes:,.0f} |", flush=True)


def importing(path):
    return lambda: read_product(path)


def exporting(folder, target):
    product = read_product(folder)
    return lambda: export_product(product, target)


def previewing(folder, price_list):
    product = read_product(folder)
    return lambda: diff_products(product, read_price_list(price_list, product).product).lines(100)


def streaming(path):
    return lambda: deque(read_table(path, ["v1", "v2"]).rows(), maxlen=0)


def with_pandas(path, options):
    import pandas

    if path.suffix == ".xlsx":
        return lambda: pandas.read_excel(path, dtype=str, **options)
    return lambda: deque(pandas.read_csv(path, dtype=str, chunksize=10_000, **options), maxlen=0)


def enlarged_pc(copies, rng):
    product = read_product(PC)
    parts = {
        category: tuple(
            replace(part, id=f"{part.id}-{n}", label=f"{part.label} {n}", price=rng.randrange(10**6))
            for n in range(copies)
            for part in originals
        )
        for category, originals in product.parts().items()
    }
    attributes = tuple(
        replace(a, values=a.values[: a.values[0].id == "none"] + parts[a.category]) if a.category else a
        for a in product.attributes
    )
    return replace(product, attributes=attributes)


def write_model(path, tuples, rng):
    variables = "".join(f'<variable name="v{n}" domain="D"/>' for n in range(300))
    relations, constraints = [], []
    for n in range(tuples // 700):
        rows = "|".join(" ".join(map(str, rng.choices(range(30), k=5))) for _ in range(700))
        scope = " ".join(f"v{v}" for v in rng.sample(range(300), 5))
        relations.append(f'<relation name="R{n}" semantics="supports">{rows}</relation>')
        constraints.append(f'<constraint name="C{n}" scope="{scope}" reference="R{n}"/>')
    path.write_text(
        f'<instance><domains><domain name="D">0..29</domain></domains><variables>{variables}</variables>'
        f"<relations>{''.join(relations)}</relations><constraints>{''.join(constraints)}</constraints></instance>"
    )


def products(scratch, rng):
    for copies in (20, 200):
        product = enlarged_pc(copies, rng)
        skus = [part.id for parts in product.parts().values() for part in parts]
        folder, workbook, price_list = (scratch / f"{copies}{suffix}" for suffix in ("", ".xlsx", ".csv"))
        export_product(product, folder)
        rows = (f"{sku};{rng.randrange(999)},{rng.randrange(100):02} €;{rng.randrange(50)}\n" for sku in skus)
        price_list.write_text("Week 12\n\nSKU;Price;Stock\n" + "".join(rows), "cp1252")
        size = f"{len(skus):,} parts"
        report("Read a folder", size, importing, folder)
        report("Export a workbook", size, exporting, folder, workbook)
        report("Read a workbook", size, importing, workbook)
        report("Preview a price list", size, previewing, folder, price_list)
    report("Read Renault big", "225,989 tuples", importing, data() / "renault" / "big" / "model.xml")
    write_model(scratch / "model.xml", 2_240_000, rng)
    report("Read XCSP", "2,240,000 tuples", importing, scratch / "model.xml")


def tables(scratch, rng):
    header = [f"v{n}" for n in range(90)]
    rows = [rng.choices(range(-1, 30), k=90) for _ in range(10_000)]
    block = "".join(",".join(map(str, row)) + "\n" for row in rows)
    for blocks in (10, 100):
        (scratch / f"{blocks}.csv").write_text(",".join(header) + "\n" + block * blocks)
        report("Stream a CSV file", f"{blocks * len(rows):,} × 90", streaming, scratch / f"{blocks}.csv")
    for job, options in (
        ("finding the separator", {"sep": None, "engine": "python"}),
        ("told the separator", {}),
    ):
        report(f"pandas, {job}", "100,000 × 90", with_pandas, scratch / "10.csv", options)
    workbook = scratch / "rows.xlsx"
    workbook.write_bytes(workbook_bytes({"Sales": [header, *rows]}))
    report("Stream a workbook", "10,000 × 90", streaming, workbook)
    for engine in ("openpyxl", "calamine"):
        report(f"pandas with {engine}", "10,000 × 90", with_pandas, workbook, {"engine": engine})


def opendb(scratch, _):
    with tarfile.open(data() / "opendb" / "opendb.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    files = list(scratch.glob("open-db/*/*.json"))
    report("Read OpenDB", f"{len(files):,} parts", importing, scratch)
    for path in files:
        content = path.read_bytes()
        for n in range(1, 10):
            id_ = f"{path.stem}-{n}"
            path.with_stem(id_).write_bytes(content.replace(path.stem.encode(), id_.encode()))
    report("Read OpenDB, each part ten times", f"{10 * len(files):,} parts", importing, scratch)


def data():
    return Path(os.environ["PICKWELL_TEST_DATA"])


def main():
    groups = {"products": products, "tables": tables, "opendb": opendb}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", choices=groups, default="products")
    print("| Job | Size | CPU seconds | Peak MB |\n|---|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        groups[parser.parse_args().group](Path(scratch), random.Random(1))


if __name__ == "__main__":
    main()
