"""An order as a quote on A4."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from fpdf import FPDF, FontFace
from matplotlib import get_data_path
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font

from pickwell.shop.orders.statement import Statement

# DejaVu Sans comes with matplotlib. It has the Latin, Greek, Cyrillic, Armenian and Georgian alphabets.
FONTS = {
    "": Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"),
    "B": Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf"),
}
MOST_FALLBACKS = 6
"""Each font takes up to a third of a second to load."""
MARGIN_MM, LINE_MM, POINTS = 20, 4.8, 9
COLUMNS_MM = (34, 72, 12, 25, 27)
CELL_CHARACTERS = 600
"""A row of a table has to fit on one page."""
GREY, RULE = 95, 205


class _Quote(FPDF):
    def __init__(self, name: str) -> None:
        super().__init__(format="A4")
        self._name, self._fallbacks = name, dict[str, str]()
        for style, file in FONTS.items():
            self.add_font("sans", style, file)
        self.set_title(name)
        self.set_lang("en")
        self.alias_nb_pages("")  # Or "{nb}" in a name would become the number of pages.
        self.set_margin(MARGIN_MM)
        self.set_draw_color(RULE)
        self.set_font("sans", size=POINTS)
        self.c_margin = 0
        self.add_page()

    def footer(self) -> None:
        self.set_y(-14)
        self.paragraph(f"{self._name} · Page {self.page_no()}", size=7.5, grey=True)

    def paragraph(self, text: str, size: float = POINTS, *, bold: bool = False, grey: bool = False) -> None:
        if text:
            with self.use_font_face(FontFace(size_pt=size, emphasis="B" * bold, color=GREY * grey)):
                height = LINE_MM * size / POINTS
                self.multi_cell(0, height, self._printable(text), align="L", new_x="LMARGIN", new_y="NEXT")

    def party(self, role: str, lines: Sequence[str]) -> None:
        if lines:
            self.ln(LINE_MM)
            self.paragraph(role, 7.5, grey=True)
            self.paragraph(lines[0], bold=True)
            self.paragraph("\n".join(lines[1:]))

    def grid(self, rows: Sequence[Sequence[str]], widths: Sequence[int], **style: Any) -> None:
        cells = [[self._printable(_shortened(cell)) for cell in row] for row in rows]
        with self.table(
            cells, col_widths=widths, width=sum(widths), line_height=LINE_MM, v_align="T", **style
        ):
            pass

    def _printable(self, text: str) -> str:
        """Loads the fonts that the text needs. fpdf2 would leave out what none has, and log it."""
        lines = [" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines()]
        letters, lacking = set("".join(lines)), {}
        for letter in sorted(letter for letter in letters if ord(letter) not in _own_glyphs()):
            file = next((file for file, glyphs in _system_fonts() if ord(letter) in glyphs), None)
            if file is None or len({*self._fallbacks, file}) > MOST_FALLBACKS:
                lacking[ord(letter)] = "\ufffd"
            elif file not in self._fallbacks:
                self._fallbacks[file] = f"fallback{len(self._fallbacks)}"
                self.add_font(self._fallbacks[file], fname=file)
                self.set_fallback_fonts(list(self._fallbacks.values()), exact_match=False)
        if any(map(_needs_shaping, letters)):
            self.set_text_shaping(features={"liga": False})
        return "\n".join(lines).translate(lacking)


def quote_pdf(statement: Statement) -> bytes:
    order, seller = statement.order, statement.seller
    pdf = _Quote(f"Quote {order.reference}")
    pdf.set_author(seller.name)
    pdf.paragraph(f"Quote {order.reference}", 18, bold=True)
    validity = "Cancelled" if order.status == "cancelled" else f"Valid until {statement.valid_until}"
    pdf.paragraph(f"Issued on {statement.placed_on} · {validity}")
    pdf.party("Seller", list(filter(None, [seller.name, *seller.contact])))
    pdf.party("Buyer", statement.buyer)

    pdf.ln(1.5 * LINE_MM)
    pdf.paragraph(statement.title, 12, bold=True)
    rows = [(i.heading, i.label, f"{i.units:,}", i.each, i.amount) for i in statement.items]
    if rows:
        pdf.grid(
            [("Item", "Description", "Units", "Each", "Amount"), *rows],
            COLUMNS_MM,
            text_align=("L", "L", "R", "R", "R"),
            borders_layout="HORIZONTAL_LINES",
            padding=(1, 0, 1, 0),
            gutter_width=0,
        )
    pdf.ln(LINE_MM / 2)
    if pdf.will_page_break(len(statement.totals) * 1.5 * LINE_MM):
        pdf.add_page()
    for row in statement.totals:
        with pdf.use_font_face(FontFace(emphasis="B" * (row == statement.totals[-1]))):
            pdf.grid(
                [row],
                (30, 45),
                align="R",
                text_align=("L", "R"),
                borders_layout="NONE",
                first_row_as_headings=False,
            )

    answers = "\n".join(f"{heading}: {label}" for heading, label in statement.answers())
    notes = f"Amounts are in {order.currency}, and include VAT. {statement.product.price_note}"
    for heading, text in (("Specification", answers), ("Terms", f"{notes}\n{seller.terms}".strip())):
        if text:
            pdf.ln(LINE_MM)
            pdf.paragraph(heading, 7.5, grey=True)
            pdf.paragraph(text)
    return bytes(pdf.output())


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= CELL_CHARACTERS else f"{text[:CELL_CHARACTERS]}…"


def _needs_shaping(letter: str) -> bool:
    """Whether it runs from right to left, or is a mark that joins another."""
    return unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter).startswith("M")


@cache
def _own_glyphs() -> set[int]:
    return set.intersection(*(set(FT2Font(str(file)).get_charmap()) for file in FONTS.values()))


@cache
def _system_fonts() -> list[tuple[str, frozenset[int]]]:
    """The installed fonts that add letters, such as Chinese or Thai, and those letters."""
    fonts, known = [], set(_own_glyphs())
    for file in sorted(findSystemFonts(), key=lambda file: ("sans" not in file.lower(), file)):
        with suppress(OSError, RuntimeError):
            font = FT2Font(file)
            is_plain = font.scalable and font.style_name in ("Regular", "Book", "Normal", "Medium")
            if is_plain and (added := frozenset(font.get_charmap().keys() - known)):
                fonts.append((file, added))
                known |= added
    return fonts
