"""Large files that are cheap to make."""

import gzip
import io
import zipfile
from itertools import chain, repeat

import xlsxwriter

MEGABYTE = 1_000_000
FIRST_SHEET = "xl/worksheets/sheet1.xml"


def repeated(piece, count):
    """`piece * count`, in blocks."""
    per_block = max(1, MEGABYTE // len(piece))
    return chain(repeat(piece * per_block, count // per_block), [piece * (count % per_block)])


def numbered(template, count):
    return (
        b"".join(template % n for n in range(at, min(at + 10_000, count))) for at in range(0, count, 10_000)
    )


def blocks(*parts):
    """Each part is bytes, or yields them."""
    return chain.from_iterable([part] if isinstance(part, bytes) else part for part in parts)


def write(path, *parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(blocks(*parts))
    return path


def sparse(path, start, size):
    with write(path, start).open("r+b") as file:
        file.truncate(size)
    return path


def gzipped(piece, size):
    """Members of a gzip stream may follow each other, so one is packed and repeated."""
    return gzip.compress(piece * (MEGABYTE // len(piece))) * (size // MEGABYTE)


def zipped(members):
    """`members` maps each name to bytes, or to blocks of them."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                member.writelines(blocks(content))
    return output.getvalue()


def workbook_members(rows):
    """The files inside a workbook of one sheet, with shared texts as Excel writes them."""
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("cpu")
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
    with zipfile.ZipFile(output) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook(rows, member, old, *new):
    """With the text `old` in one of its files replaced by the parts `new`."""
    members = workbook_members(rows)
    before, found, after = members[member].partition(old)
    assert found
    return zipped(members | {member: blocks(before, *new, after)})
