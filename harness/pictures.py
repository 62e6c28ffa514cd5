"""Picture files for tests."""

import io
import struct
import zlib

from PIL import Image


def picture(colour="red", size=(40, 30), kind="PNG", mode="RGB", **options):
    return encoded(Image.new(mode, size, colour), kind, **options)


def encoded(image, kind="PNG", **options):
    image.save(output := io.BytesIO(), kind, **options)
    return output.getvalue()


def decoded(content):
    return Image.open(io.BytesIO(content))


def blank_png(width, height):
    """A whole, black picture of one bit per pixel, which is tiny until it is decoded."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    rows = zlib.compress(bytes((1 + (width + 7) // 8) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
