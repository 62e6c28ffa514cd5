"""Files and their text, as people save them."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, FileError, InvalidInputError

Source = Path | bytes
DateOrder = Literal["dmy", "mdy", "ymd"]

BLOCK_BYTES = 1 << 22
INVISIBLE = {0: None, 0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}
USUAL_CODE_PAGE = "windows-1252"
OTHER_CODE_PAGE = "state its code page, such as windows-1250, with --encoding or in an upload's options"
ACCENTED = re.compile(r"[^\x00-\x7f\xa0€£]")
SHOWN_ACCENTED = 3


@dataclass(frozen=True, slots=True)
class Stated:
    """What a user says of a file, where the file cannot tell."""

    encoding: str | None = None
    """The code page of text that is not Unicode."""
    dates: DateOrder | None = None
    currency: str | None = None
    vat_percent: Decimal | None = None
    label: str | None = None
    """What to call the product or category that the file holds."""
    sheets: tuple[tuple[str, str], ...] = ()
    """Titles with their categories. "(add)" is a new category, and "" leaves the sheet out."""

    def __post_init__(self) -> None:
        if self.dates not in (None, *get_args(DateOrder)):
            raise InvalidInputError("The order of dates is dmy, mdy or ymd.", field="dates")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            name = str(self.encoding)[:SHOWN_CHARACTERS]
            message = f"There is no code page {name!r}. Name one such as windows-1250 or shift-jis."
            raise InvalidInputError(message, field="encoding") from None


NOTHING_STATED = Stated()


def open_source(source: Source, name: str, limit: int = limits.FILE_BYTES) -> BinaryIO:
    try:
        if isinstance(source, Path) and not source.is_file():
            raise FileError(name, "this is not a file." if source.exists() else "there is no such file.")
        if (len(source) if isinstance(source, bytes) else source.stat().st_size) > limit:
            raise FileError(name, f"the file is larger than {limit:,} bytes.")
        return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    except OSError as error:
        raise FileError(name, f"the file cannot be read ({error.strerror}).") from error


def encoding_of(file: BinaryIO, code_page: str | None = None) -> str:
    """Judged on the first block that is not ASCII, so that a large file is never held in memory."""
    while (block := file.read(BLOCK_BYTES)) and block.isascii():
        pass
    if not block:
        return "utf-8"
    from bs4 import UnicodeDammit

    # Undecodable files get an error of our own, with their name.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    # End the block between characters. UTF-16, which is full of zero bytes, has to keep its even length.
    block += b"" if b"\0" in block[:4] else file.readline(BLOCK_BYTES)
    code_page = code_page or USUAL_CODE_PAGE
    found = UnicodeDammit(block, user_encodings=["utf-8", code_page]).original_encoding or code_page
    # Where both fail, it guesses at other code pages.
    return found if found.startswith("utf") else code_page


def code_page_notes(name: str, encoding: str, code_page: str | None, texts: Iterable[str]) -> list[str]:
    """Shows the first few `texts` that another code page would spell otherwise, if nobody stated one."""
    if code_page or encoding.startswith("utf"):
        return []
    accented = islice(filter(ACCENTED.search, texts), SHOWN_ACCENTED)
    shown = ", ".join(repr(text[:SHOWN_CHARACTERS]) for text in accented)
    note = f"{name} is not UTF-8, so the code page {encoding} was assumed, which gives {shown}."
    return [f"{note} If that is misspelt, {OTHER_CODE_PAGE}."] if shown else []


def read_text(
    source: Source,
    name: str,
    limit: int = limits.PRODUCT_TEXT_BYTES,
    code_page: str | None = None,
    notes: list[str] | None = None,
) -> str:
    """A whole text file, with plain line ends and composed accents. `notes` is told what was assumed."""
    with open_source(source, name, limit) as file:
        encoding = encoding_of(file, code_page)
        file.seek(0)
        try:
            text = io.TextIOWrapper(file, encoding).read()
        except UnicodeError as error:
            raise FileError(name, not_text(encoding, can_state=notes is not None)) from error
    if notes is not None:
        notes += code_page_notes(name, encoding, code_page, map(str.strip, text.splitlines()))
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\0", ""))


def not_text(encoding: str, can_state: bool) -> str:
    other_way = f", or {OTHER_CODE_PAGE}" if can_state else ""
    return f"the file is not {encoding} text throughout. Save it as UTF-8{other_way}."


def tidy(text: str) -> str:
    """Text that looks the same compares the same: composed accents, plain spaces, nothing invisible."""
    if text.isascii() and "\0" not in text:
        return text
    for character, replacement in INVISIBLE.items():
        text = text.replace(chr(character), replacement or "")
    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """What is left of a column or sheet name without letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))
