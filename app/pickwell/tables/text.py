"""Files and their text, as people save them."""

import io
import logging
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from pickwell.base import limits
from pickwell.base.errors import FileError

Source = Path | bytes

BLOCK_BYTES = 1 << 22
INVISIBLE = {0: None, 0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}


def open_source(source: Source, name: str, limit: int = limits.FILE_BYTES) -> BinaryIO:
    try:
        if isinstance(source, Path) and not source.is_file():
            raise FileError(name, "this is not a file." if source.exists() else "there is no such file.")
        if (len(source) if isinstance(source, bytes) else source.stat().st_size) > limit:
            raise FileError(name, f"the file is larger than {limit:,} bytes.")
        return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    except OSError as error:
        raise FileError(name, f"the file cannot be read ({error.strerror}).") from error


def encoding_of(file: BinaryIO) -> str:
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
    return UnicodeDammit(block, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"


def read_text(source: Source, name: str, limit: int = limits.PRODUCT_TEXT_BYTES) -> str:
    """A whole text file, with plain line ends and composed accents."""
    with open_source(source, name, limit) as file:
        encoding = encoding_of(file)
        file.seek(0)
        try:
            text = io.TextIOWrapper(file, encoding).read()
        except UnicodeError as error:
            raise FileError(name, f"the file is not {encoding} text throughout. Save it as UTF-8.") from error
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\0", ""))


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
