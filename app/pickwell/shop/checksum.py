"""A SHA-256 after a SQLite file's last page, where SQLite does not look. SQLite misses changed cells."""

import hashlib
import os
from pathlib import Path

_BYTES = hashlib.sha256().digest_size


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        file.write(hashlib.file_digest(file, "sha256").digest())
        file.flush()
        os.fsync(file.fileno())


def unseal(path: Path) -> bool:
    """Takes the checksum off the file, and tells whether it was right."""
    with path.open("r+b") as file:
        size = file.seek(max(path.stat().st_size - _BYTES, 0))
        expected = file.read()
        file.truncate(size)
        file.seek(0)
        return hashlib.file_digest(file, "sha256").digest() == expected
