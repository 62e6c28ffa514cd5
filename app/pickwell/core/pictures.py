"""Checks picture files, and draws the copies that visitors get in their place."""

import hashlib
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.tables.text import Source, open_source

if TYPE_CHECKING:
    from PIL.Image import Image

Size = Literal["large", "thumbnail"]

SIDES: dict[Size, int] = {"large": 1600, "thumbnail": 320}
# Pillow knows many more, and hands some of them to other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")

# A decoded picture may take hundreds of megabytes, and the filter of warnings is the whole process's.
_decoding = threading.Lock()


@dataclass(frozen=True, slots=True)
class PictureFile:
    name: str
    source: Source
    id: str
    """Follows from the content, so one picture is stored once and never changes."""

    @classmethod
    def of(cls, name: str, source: Source) -> Self:
        """Checks its format and size, without decoding it."""
        content = _read(name, source)
        with _opened(name, content):
            return cls(name, source, _id_of(content))

    def read(self) -> bytes:
        if _id_of(content := _read(self.name, self.source)) != self.id:
            raise FileError(self.name, "the file changed during the import. Try again.")
        return content


def copies(name: str, content: bytes) -> dict[Size, bytes]:
    """Upright WebP pictures of the pixels alone, without the camera's notes of time and place."""
    from PIL import ExifTags, ImageOps

    drawn = {}
    with _opened(name, content) as picture:
        profile = picture.info.get("icc_profile") if picture.mode in ("RGB", "RGBA", "P") else None
        picture.draft(None, (SIDES["large"], SIDES["large"]))
        copy = _in_colour(picture)
        # Turning it writes the other notes anew, which fails where a program has mistyped one.
        for tag in (notes := copy.getexif()).keys() - {ExifTags.Base.Orientation}:
            del notes[tag]
        for size, side in SIDES.items():
            copy.thumbnail((side, side))
            ImageOps.exif_transpose(copy, in_place=True)
            drawn[size] = copy.copy()
    # Most of the work, which threads can share.
    encoded = {}
    for size, copy in drawn.items():
        copy.save(output := io.BytesIO(), "WEBP", quality=85, method=2, icc_profile=profile)
        encoded[size] = output.getvalue()
    return encoded


def _in_colour(picture: "Image") -> "Image":
    if picture.mode == "I;16":
        # Converting would clip it to white.
        picture = picture.point(lambda level: level / 257)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def _read(name: str, source: Source) -> bytes:
    with open_source(source, name, limits.PICTURE_BYTES) as file:
        return file.read()


def _id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


@contextmanager
def _opened(name: str, content: bytes) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    most = f"{limits.PICTURE_PIXELS:,} pixels, and {limits.PICTURE_SIDE:,} on a side"
    too_large = f"a picture has at most {most}."
    try:
        with (
            _decoding,
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=FORMATS) as it,
        ):
            if it.width * it.height > limits.PICTURE_PIXELS or max(it.size) > limits.PICTURE_SIDE:
                raise FileError(name, too_large)
            yield it
    except Image.DecompressionBombError as error:
        raise FileError(name, too_large) from error
    except UnidentifiedImageError as error:
        hint = " SVG can hold scripts: save it as PNG." if b"<svg" in content[:2000] else ""
        raise FileError(name, f"this is no JPEG, PNG, WebP, GIF or AVIF picture.{hint}") from error
    except (OSError, SyntaxError, ValueError, RuntimeError, EOFError) as error:
        raise FileError(name, "the picture is damaged. Save it again.") from error
