"""Gives uploaded pictures to the parts and values that they are meant for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pickwell.catalog.images import pictured
from pickwell.catalog.model import Image, Product
from pickwell.catalog.stock import Part, with_edits
from pickwell.shop.admin.parts_table import find_parts
from pickwell.tables.text import name_key, tidy

NAME_BYTES = 150


@dataclass(frozen=True)
class Placing:
    picture: str | None
    """`None` takes the picture away."""
    filename: str
    category: str | None
    sku: str | None
    """Without one, the file's name says what it shows."""


def with_placed(product: Product, placings: Sequence[Placing]) -> tuple[Product, int, list[str]]:
    """Also gives how many parts changed, and the files that no part is known for."""
    images: dict[Part, Image | None] = {part: image for part, _, image in pictured(product)}
    before, names = dict(images), _Names(product)
    owners = {image.source.casefold(): image.id for image in images.values() if image and image.id}
    unplaced = []
    for placing in placings:
        waiting = [] if placing.sku else names.naming(placing)
        parts = [(placing.category or "", placing.sku)] if placing.sku else waiting or names.called(placing)
        if not parts:
            unplaced.append(placing.filename)
        for part in parts:
            if placing.picture is None:
                images[part] = None
            elif part in waiting and (named := before[part]):
                images[part] = Image(named.source, placing.picture)
            else:
                images[part] = Image(_free_name(placing.filename, placing.picture, owners), placing.picture)
    edits = {part: {"image": image} for part, image in images.items() if image != before.get(part)}
    return with_edits(product, edits), len(edits), unplaced


class _Names:
    def __init__(self, product: Product) -> None:
        self._by_file: dict[str, dict[Part, str]] = defaultdict(dict)
        for part, _, image in pictured(product):
            if not image.is_address:
                self._by_file[PurePosixPath(image.source).name.casefold()][part] = image.source
        self._by_word: dict[tuple[int, str], list[Part]] = defaultdict(list)
        for category, value in find_parts(product, "", None, None, None, free=True):
            for key in enumerate((value.id.casefold(), name_key(value.id), name_key(value.label))):
                self._by_word[key].append((category, value.id))

    def naming(self, placing: Placing) -> list[Part]:
        """Those that have this file as their image. Files in two folders may share a name."""
        found = self._by_file.get(tidy(placing.filename).casefold(), {})
        sources = {source for part, source in found.items() if placing.category in (None, part[0])}
        return [part for part, source in found.items() if {source} == sources]

    def called(self, placing: Placing) -> list[Part]:
        """The one whose SKU, or else name, the file has."""
        stem = PurePosixPath(tidy(placing.filename)).stem
        for key in enumerate((stem.casefold(), name_key(stem), name_key(stem))):
            if parts := [part for part in self._by_word.get(key, ()) if placing.category in (None, part[0])]:
                return parts if len(parts) == 1 and key[1] else []
        return []


def _free_name(filename: str, picture: str, owners: dict[str, str]) -> str:
    """Exports write a file of this name, so two pictures cannot share it."""
    plain = re.sub(r"[^\w .()+-]", "_", tidy(filename)).encode()[-NAME_BYTES:].decode(errors="ignore")
    name = plain.strip(". ") or picture
    return name if owners.setdefault(name.casefold(), picture) == picture else f"{picture[:8]}-{name}"
