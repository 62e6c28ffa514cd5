"""Files for the admin to save."""

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CSV = "text/csv"


def attachment(filename: str) -> dict[str, str]:
    """Headers for a name that needs no quoting."""
    return {"Content-Disposition": f'attachment; filename="{filename}"', "Cache-Control": "no-store"}


def file_reply(media_type: str) -> dict[int | str, dict[str, object]]:
    """For a route's `responses`."""
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}
