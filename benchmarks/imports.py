"""Time and memory of each file reader, at the usual size and at ten times that.

    python -m benchmarks.imports [products|tables|opendb]

Inputs are generated afresh. Each measurement runs in a new process, whose peak memory it reports.
`opendb` writes 400,000 files (2 GB): point TMPDIR at a folder in memory, such as /dev/shm.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.commands import peak_megabytes
from benchmarks.public_data import data, unpack_opendb
from harness.large_inputs import write_enlarged_pc, write_price_list, write_sales
from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.tables.reader import read_table
from pickwell.tables.writer import workbook_bytes


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(function, *arguments):
    """Functions that need a set-up do it, and return the work to time."""
    work = function(*arguments)
    started = time.process_time()
    work()
    return time.process_time() - started, peak_megabytes()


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


def streaming(path, warm_up):
    """Every column, as codes and distinct texts."""

    def read(file):
        table = read_table(file, ["v1", "v2"])
        deque(table.batches(*range(len(table.header))), maxlen=0)

    read(warm_up)
    return lambda: read(path)


def with_pandas(path, warm_up, options):
    import pandas

    def read(file):
        if file.suffix == ".xlsx":
            pandas.read_excel(file, **options)
        else:
            deque(pandas.read_csv(file, chunksize=20_000, **options), maxlen=0)

    read(warm_up)
    return lambda: read(path)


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
    for parts in (4_740, 47_400):
        folder, workbook, price_list = (scratch / f"{parts}{suffix}" for suffix in ("", ".xlsx", ".csv"))
        skus = write_enlarged_pc(folder, parts)
        write_price_list(price_list, skus)
        size = f"{len(skus):,} parts"
        report("Read a folder", size, importing, folder)
        report("Export a workbook", size, exporting, folder, workbook)
        report("Read a workbook", size, importing, workbook)
        report("Preview a price list", size, previewing, folder, price_list)
    report("Read Renault big", "225,989 tuples", importing, data("renault/big/model.xml"))
    write_model(scratch / "model.xml", 2_240_000, rng)
    report("Read XCSP", "2,240,000 tuples", importing, scratch / "model.xml")


def tables(scratch, rng):
    folds = sorted(data("renault/big").glob("sales-*.csv"))
    small = scratch / "small.csv"
    write_sales(small, folds, 25_000)
    for count in (100_000, 1_000_000):
        path, size = scratch / "sales.csv", f"{count:,} × 89"
        write_sales(path, folds, count)
        report("Pickwell, CSV", size, streaming, path, small)
        for job, dtype in (("as text", object), ("as categories", "category")):
            report(f"pandas, {job}", size, with_pandas, path, small, {"dtype": dtype, "na_filter": False})
    header, *rows = [line.split(",") for line in small.read_text().splitlines()[:10_001]]
    rows = [[int(cell) if cell.lstrip("-").isdigit() else cell for cell in row] for row in rows]
    workbook, small = scratch / "rows.xlsx", scratch / "small.xlsx"
    workbook.write_bytes(workbook_bytes({"Sales": [header, *rows]}))
    small.write_bytes(workbook_bytes({"Sales": [header, *rng.sample(rows, 10)]}))
    report("Pickwell, workbook", "10,000 × 89", streaming, workbook, small)
    for engine in ("openpyxl", "calamine"):
        options = {"engine": engine, "dtype": str, "na_filter": False}
        report(f"pandas with {engine}", "10,000 × 89", with_pandas, workbook, small, options)


def opendb(scratch, _):
    files = list(unpack_opendb(scratch).glob("open-db/*/*.json"))
    report("Read OpenDB", f"{len(files):,} parts", importing, scratch)
    for path in files:
        content = path.read_bytes()
        for n in range(1, 10):
            id_ = f"{path.stem}-{n}"
            path.with_stem(id_).write_bytes(content.replace(path.stem.encode(), id_.encode()))
    report("Read OpenDB, each part ten times", f"{10 * len(files):,} parts", importing, scratch)


def main():
    groups = {"products": products, "tables": tables, "opendb": opendb}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", choices=groups, default="products")
    print("| Job | Size | CPU seconds | Peak MB |\n|---|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        groups[parser.parse_args().group](Path(scratch), random.Random(1))


if __name__ == "__main__":
    main()
