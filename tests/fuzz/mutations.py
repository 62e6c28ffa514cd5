"""Seeded damage to files: mostly to one word or value, so that it gets past the first checks."""

import re

TOKEN = re.compile(rb'"[^"\n]*"|[0-9]+(?:\.[0-9]+)?|[A-Za-z_][\w-]*|[\x80-\xff]+|.', re.DOTALL)
NUMBERS = [
    *(b"0", b"-1", b"1", b"2", b"0.5", b"-0.0", b"1e308", b"1e-320", b"1e999", b"1e99", b"nan", b"inf"),
    *(b"2147483648", b"9007199254740993", b"999999999999999999", b"9" * 19, b"9" * 5000, b"0.0000001"),
    *(b"1,5", b"1.000", b"007", b"0x10", b"1_0", b"1..0", "٣".encode(), "²".encode(), "½".encode()),
]
WORDS = [
    *(
        b"",
        b" ",
        b"none",
        b"None",
        b"true",
        b"null",
        b"price",
        b"id",
        b"label",
        b"if",
        b"*",
        b"..",
        b"../a",
        b"%s",
    ),
    *(
        b"{}",
        b"{",
        b"{0}",
        b"[]",
        b"[[]]",
        b"[1]",
        b'["a"]',
        b"a|b",
        b"a:b",
        b"a>b",
        b"=1+1",
        b"#N/A",
        b"a" * 300,
    ),
    *(
        b"0001-01-01",
        b"9999-12-31T23:59:59-23:00",
        b"31/02/2024",
        b"1979-05-27",
        b"25:61",
        b"http://[",
        b"//",
    ),
    *(b"\\u0000", b"\\ud800", b"\\n", b"&#0;", b"&#xd800;", b"&#99999999999;", b"<![", b"<!", b"\x1b[2J"),
    *(text.encode() for text in ("İß", "😀", "\u202e", "\u0301", "\u2028", "\xa0", "\ufeff", "ﷺ", "中")),
]
BYTES = [
    b"\0",
    b"\xff\xfe",
    b"\x81",
    b"\r",
    b"\n",
    b"\t",
    *(bytes([byte]) for byte in b"\"',;|<>&=[](){}\\-.:#"),
]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        data = rng.choices([_value, _line, _bytes, _saving], [14, 3, 3, 1])[0](data or b" ", rng)
    return data


def _value(data, rng):
    tokens = TOKEN.findall(data)
    places = [at for at, token in enumerate(tokens) if len(token) > 1 or token.isalnum()] or [0]
    at = rng.choice(places)
    old, other = tokens[at], tokens[rng.choice(places)].strip(b'"')
    new = rng.choice(
        NUMBERS if old.strip(b'"')[:1].isdigit() and rng.random() < 0.8 else [*WORDS, *[other] * 20]
    )
    if len(old) > 2 and old.startswith(b'"') and rng.random() < 0.8:
        new = b'"%b"' % (_value(old[1:-1], rng) if rng.random() < 0.5 else new)
    # Renaming a thing everywhere keeps the references to it whole.
    everywhere = rng.random() < 0.2
    return b"".join(new if i == at or (everywhere and t == old) else t for i, t in enumerate(tokens))


def _line(data, rng):
    lines = data.split(b"\n")
    at, to = rng.randrange(len(lines)), rng.randrange(len(lines))
    line = lines.pop(at)
    lines[to:to] = [line] * rng.randrange(3)
    return b"\n".join(lines[: at + 1] if rng.random() < 0.2 else lines)


def _bytes(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + rng.choice([*BYTES, rng.randbytes(2)]) + data[at + rng.randrange(3) :]


def _saving(data, rng):
    text = data.decode(errors="replace")
    cut = data[: rng.randrange(len(data))]
    return rng.choice([cut, text.encode("utf-16"), text.encode("utf-32"), text.encode("cp1252", "replace")])


def one_damaged(files, rng):
    name = rng.choice(sorted(files))
    return files | {name: damaged(files[name], rng)}


def flipped(data, rng):
    """As a failing disk leaves it: the same length, with one of its bytes that are in use changed."""
    while not data[at := rng.randrange(len(data))]:
        pass
    return data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]


def expression(rng, kind, depth=3):
    """A rule ("yes/no") or a formula ("number") over the sample product, now and then with a wrong part."""
    if rng.random() < 0.01:
        kind = rng.choice(sorted(LEAVES))
    if depth == 0 or kind not in FORMS or rng.random() < 0.15:
        return rng.choice(LEAVES[kind])
    return re.sub(r"<(\S+)>", lambda slot: expression(rng, slot[1], depth - 1), rng.choice(FORMS[kind]))


LEAVES = {
    "number": [
        *("0", "1", "2.5", "999999999999999999", "0.0000000000000001", "price", "price_excl_vat", "draw_w"),
        *("cpu.power_w", "card.length_mm", "board.max_card_mm", "board.price", "use.gb", "sum(*.power_w)"),
        *("max(*.lead_days)", "min(*.price)", "cpu.graphics"),
    ],
    "yes/no": ["true", "false", "cpu.graphics", "use == 'games'", "card != 'none'"],
    "text": ["cpu.socket", "cpu", "card.label", "use", "'AM5'", "''", "'none'"],
    "list": ["board.sockets", "[]", "['AM5', 1]", "[2.5]"],
}
FORMS = {
    "number": [
        *(f"(<number> {sign} <number>)" for sign in "+-*/"),
        *(
            "-<number>",
            "round(<number>)",
            "min(<number>, <number>)",
            "max(<number>)",
            "sum(<yes/no>, <number>)",
        ),
        "(if <yes/no> then <number> else <number>)",
    ],
    "yes/no": [
        *(f"(<number> {sign} <number>)" for sign in ("<", "<=", "==", "!=", ">=")),
        *(
            "(<yes/no> and <yes/no>)",
            "(<yes/no> or <yes/no>)",
            "(not <yes/no>)",
            "(if <yes/no> then <yes/no>)",
        ),
        *("(<text> == <text>)", "(<text> in <list>)", "(<list> not in <list>)", "(<number> in <list>)"),
        *("(<list> == <list>)", "(<text> in <text>)"),
    ],
    "text": ["(if <yes/no> then <text> else <text>)"],
    "list": ["(if <yes/no> then <list> else <list>)"],
}
