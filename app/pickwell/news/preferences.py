"""What a reader has chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

from pickwell.base.context import Service
from pickwell.news.keywords import tidy_keywords
from pickwell.news.storage import readers


@dataclass(frozen=True, slots=True)
class Choices:
    sharing: bool
    keywords: list[str]


class Preferences(Service):
    def of(self, reader: str) -> Choices:
        with self.database.read() as connection:
            row = readers.reader_record(connection, reader)
        return Choices(row.sharing, row.keywords) if row else Choices(False, [])

    def change(
        self, reader: str, sharing: bool | None = None, keywords: Sequence[str] | None = None
    ) -> Choices:
        """What is None stays as it is."""
        changes = {"sharing": sharing, "keywords": None if keywords is None else tidy_keywords(keywords)}
        with self.database.write() as connection:
            row = readers.save_reader(
                connection, reader, **{k: v for k, v in changes.items() if v is not None}
            )
        return Choices(row.sharing, row.keywords)
