"""A text for each field that would act in a page, a spreadsheet or a terminal, and a shop full of them."""

import html
import json

ELEMENT = "x-mark"
RETITLE_TERMINAL = "\x1b]0;title\x07"


def mark(field):
    """A formula, an entity, the end of an attribute, an element, and a closing tag of rich's markup."""
    return f"""=A1&copy"'><{ELEMENT}>[/{field}]"""


def steering(field):
    return mark(field) + RETITLE_TERMINAL


def quoted(field):
    return json.dumps(steering(field))


DEFINITION = f"""
label = {quoted("product name")}
description = {quoted("product description")}
price_note = {quoted("price note")}
credit = {quoted("credit")}

[attributes.room]
label = {quoted("question")}
description = {quoted("question description")}
group = {quoted("group")}
values = [{{ id = "hall", label = {quoted("answer")} }}, {{ id = "study" }}]

[attributes.shade]
label = "Shade"
parts = "shade"
group = {quoted("group")}

[attributes.bulb]
label = {quoted("attribute")}
parts = "bulb"
group = {quoted("group")}
specs = [
  {{ property = "cap", label = {quoted("spec label")} }},
  {{ property = "watts", unit = {quoted("unit")} }},
]

[computed.spare]
label = {quoted("figure")}
formula = "shade.max_w - bulb.watts"

[rules.heat]
require = "bulb.watts <= shade.max_w"
message = {quoted("rule message")}

[rules.glare]
require = "bulb.watts < 50"
severity = "warning"
message = {quoted("warning")}

[rules.cap]
label = {quoted("rule label")}
require = "bulb.cap == shade.cap"
message = "Another cap."
"""

BUILD = {"room": "hall", "shade": "steel", "bulb": mark("sku")}


def _csv(*rows):
    """Quoted, but not protected as an export would be."""
    return "\n".join(
        ",".join('"{}"'.format(str(cell).replace('"', '""')) for cell in row) for row in rows
    ).encode()


PRODUCT = {
    "product.toml": DEFINITION.encode(),
    "parts/shade.csv": b"sku,name,price,max_w,cap\npaper,Paper,10,40,\nsteel,Steel,30,100,\n",
    "parts/bulb.csv": _csv(
        ["sku", "name", "price", "watts", "cap"],
        [mark("sku"), steering("part name"), 4, 60, mark("spec")],
        ["dim", "Dim", 9, 25, "E14"],
        ["sun", "Sun", 9, 500, "E14"],
    ),
    "help/care.md": (
        f"+++\ntitle = {quoted('article title')}\nfeatured = 1\n+++\n{mark('article text')}\n\n"
        f"<{ELEMENT}>\n\n[A link](javascript:alert(1))"
    ).encode(),
}
PRICES = _csv(["sku", "price", steering("heading")], [mark("sku"), 5, ""], [mark("unknown sku"), 1, ""])
SALES = _csv(["room", "bulb", steering("heading")], ["hall", steering("sold value"), ""])
RATINGS = _csv(["Name", "Year", "Rating"], [mark("unmatched title"), 1999, 3])

CUSTOMER = {field: mark(field) for field in ("name", "phone", "address", "note")} | {
    "email": f"+A1<{ELEMENT}>@a.example"
}
FILM = {"id": mark("film id"), "genres": [mark("genre")], "year": 2001} | {
    field: mark(field) for field in ("title", "director", "plot")
}

LIVE_HTML = (
    f'<p onclick="alert(1)"><b>Cocoa</b> <{ELEMENT}>beans</{ELEMENT}><img src="/x" onerror="alert(1)">'
    '<a href="javascript:alert(1)">harvest</a><script>alert(1)</script><iframe src="/"></iframe></p>'
)


def feed(headline):
    story = {"id": 1, "title": headline, "url": "javascript:alert(1)"}
    story["content_html"] = LIVE_HTML + html.escape(mark("story"))
    return json.dumps({"title": steering("feed title"), "items": [story]}).encode()
