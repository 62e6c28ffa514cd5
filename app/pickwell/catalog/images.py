"""How a value names its picture: by a file in images/, or by an address that only browsers ever visit."""

import re
from collections.abc import Iterator

from pickwell.base import limits
from pickwell.catalog.model import Image, Product, Value
from pickwell.catalog.stock import Part, values_by_part
from pickwell.catalog.wording import quoted
from pickwell.tables.text import tidy

FOLDER = "images"
_ADDRESS = re.compile(r"https://[\w.-]+(?::[0-9]{1,5})?(?:[/?#][^\\]*)?")
_UP_TO_FOLDER = re.compile(rf"^(?:(?:[a-z]:)?/(?:[^/]+/)*?)?{FOLDER}/", re.IGNORECASE)
"""What stands before the name in images/oak.jpg, or in C:/shop/Images/oak.jpg."""
# No step leads out of the folder, on any system.
_FILE = re.compile(r"(?:[^./:][^/:]*/)*[^./:][^/:]*")


def read_image(text: str) -> Image | None:
    """Raises `ValueError` with the cause."""
    if not (text := tidy(text).strip()):
        return None
    if text.isprintable() and text[:6].lower() == "https:":
        if _ADDRESS.fullmatch(address := "https" + text[5:]):
            return Image(address)
    elif text.isprintable() and len(text.encode()) <= limits.ID_CHARACTERS:
        name = _UP_TO_FOLDER.sub("", text.replace("\\", "/").removeprefix("./"))
        if _FILE.fullmatch(name) and not _UP_TO_FOLDER.match(name):
            return Image(name)
    raise ValueError(f"{quoted(text)} is neither a file in {FOLDER}/ nor an https address.")


def pictured(product: Product) -> Iterator[tuple[Part, Value, Image]]:
    """The values that name a picture. A part that attributes share comes once."""
    return ((part, value, value.image) for part, value in values_by_part(product) if value.image)


def stored_files(product: Product) -> dict[str, str]:
    """The id of each file name."""
    return {image.source: image.id for *_, image in pictured(product) if image.id}
