"""Imports past sales: all files or none, and no order twice."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pickwell.base.context import Service
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.base.progress import Progress, silent
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.sales import read_sales
from pickwell.recommend.sales.recognition import MARK, Marks, new_rows, number_key, number_marks
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.sales_report import SalesReport
from pickwell.shop.products.service import Products
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales
from pickwell.tables.text import NOTHING_STATED, Stated


class PastSales(Service):
    _products: Products
    _recommendations: Recommendations

    def import_files(
        self,
        name: str,
        paths: Sequence[Path],
        *,
        apply: bool,
        progress: Progress = silent,
        stated: Stated = NOTHING_STATED,
    ) -> SalesReport:
        """Without `apply`, only report what would be added."""
        live = self._products.get(name)
        files = [file for path in paths for file in read_sales(live.product, path, stated=stated)]
        for file in files:
            if file.unknown_skus and not len(file.batch) and not file.left_out:
                ((sku, _),) = file.unknown_skus.most_common(1)
                raise FileError(
                    file.name,
                    f"no line names a part of {name}; the SKU {sku[:SHOWN_CHARACTERS]!r}, say, is unknown.",
                )
        report, total, done = SalesReport(), sum(len(file.batch) for file in files), 0

        def advance(rows: int) -> None:
            nonlocal done
            done += rows
            progress(done / total)

        # Held from the look at what is known to the commit, so that two imports of one file count once.
        with self.database.lock(f"past sales:{name}"):
            known = self._known(name)
            additions: list[tuple[str, Marks, ConfigurationBatch]] = []
            while files:
                file = files.pop(0)
                is_new, marks = new_rows(file, known)
                batch = file.batch if is_new.all() else file.batch.take(is_new)
                report.add(live, file, batch, advance)
                if len(batch):
                    known.append(marks)
                    additions.append((file.name, marks, batch))
            if apply and additions:
                self._store(name, additions)
        return report

    def _known(self, name: str) -> list[Marks]:
        """Also the orders placed here, which come back in an export."""
        with self.database.read() as connection:
            imported = [np.frombuffer(marks, MARK) for marks in stored.imported_marks(connection, name)]
            return [*imported, number_marks(map(number_key, stored.order_ids(connection, name)))]

    def _store(self, name: str, additions: list[tuple[str, Marks, ConfigurationBatch]]) -> None:
        sales = [piece for _, _, batch in additions for piece in pack_sales(batch)]
        with self.database.write() as connection:
            for file, marks, _ in additions:
                stored.add_import(connection, name, file, marks.astype(MARK).tobytes())
            self._recommendations.add_sales(connection, name, sales)
