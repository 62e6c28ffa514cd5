"""`pickwell import orders` on a million generated orders for Renault big, with numbers and timestamps."""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.commands import cost_of
from pickwell.recommend.report import print_table
from tests.support.server import pickwell

BLOCK = 10_000
CHANGED_CELLS = 2


def write_orders(renault, path, count):
    """Real sales with two cells each taken from other sales, so that most rows are distinct."""
    folds = [fold.read_text().splitlines() for fold in sorted(renault.glob("sales-*.csv"))]
    real = np.array([line.split(",") for fold in folds for line in fold[1:]], object)
    rng = np.random.default_rng(2027)
    with path.open("w") as file:
        file.write(f"order,date,{folds[0][0]}\n")
        for start in range(0, count, BLOCK):
            size = min(BLOCK, count - start)
            rows = real[rng.integers(len(real), size=size)]
            for columns in rng.integers(real.shape[1], size=(CHANGED_CELLS, size)):
                rows[np.arange(size), columns] = real[rng.integers(len(real), size=size), columns]
            moments = np.datetime64("2023-01-01T00:00:00") + rng.integers(10**8, size=size)
            lines = zip(range(start, start + size), moments.astype(str).tolist(), rows.tolist(), strict=True)
            file.writelines(f"A{number},{moment},{','.join(row)}\n" for number, moment, row in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=1_000_000)
    count = parser.parse_args().orders
    renault = Path(os.environ["PICKWELL_TEST_DATA"]) / "renault" / "big"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "orders.csv")
        write_orders(renault, path, count)
        pickwell(folder, "import", "product", "car", renault / "model.xml").check_returncode()
        title = f"{count:,} orders, {path.stat().st_size / 1e6:.0f} MB"
        rows = [
            [name, *(f"{value:.0f}" for value in cost_of(folder, "import", "orders", "car", path))]
            for name in ("First import", "The same file again")
        ]
    print_table(title, ["", "Seconds", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
