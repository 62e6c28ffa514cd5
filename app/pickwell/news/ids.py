"""Ids are strings outside and numbers in the database."""

import re

_ROW_ID = re.compile(r"[1-9][0-9]{0,17}")


def row_id(text: str) -> int:
    """0, which no row has, for a string that is no id."""
    return int(text) if _ROW_ID.fullmatch(text) else 0
