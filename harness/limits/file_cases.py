"""Files past a limit, given to the commands."""

from harness.limits.inputs import FIRST_SHEET, gzipped, numbered, repeated, sparse, workbook, write
from harness.limits.rig import Cases, Command
from pickwell.base import limits

case = Cases()

COLOUR = b'[attributes.colour]\nvalues = ["red", "blue"]\n'
PART = b'[attributes.part]\nparts = "part"\n'
PRICES = [["sku", "price"], *[["same", 1]] * 1000]
DOMAIN = b'<domain name="d">0..9</domain>'


def prices(rig, *parts, name="prices.csv"):
    return Command("import", "prices", "pc", write(rig.files / name, *parts), "--apply")


def product(rig, *definition):
    write(rig.files / "shop" / "product.toml", *definition)
    return Command("import", "product", "shop", rig.files / "shop")


def rule(rig, text):
    return product(rig, COLOUR, b'[rules.r]\nmessage = "No."\nrequire = "%b"\n' % text)


def model(rig, *parts):
    path = write(rig.files / "model.xml", b"<instance>", *parts, b"</instance>")
    return Command("import", "product", "car", path)


@case("FILE_BYTES", "Past sales, 100 times the limit")
def _(rig, limit):
    return Command("import", "orders", "pc", sparse(rig.files / "sales.csv", b"cpu\n", 100 * limit))


@case("CORPUS_BYTES", "A gzipped corpus that unpacks to 10 times the limit")
def _(rig, limit):
    article = b'{"topics": "cocoa", "body": "%b"}\n' % (b"beans " * 500)
    return Command("evaluate", "news", write(rig.files / "corpus.jsonl.gz", gzipped(article, 10 * limit)))


@case("TABLE_ROWS", "Past sales, 10 times the limit")
def _(rig, limit):
    sales = write(rig.files / "sales.csv", b"riding,height\n", repeated(b"road,170\n", 10 * limit))
    return Command("import", "orders", "bike", sales)


@case("PRICE_LIST_ROWS", "10 times the limit")
def _(rig, limit):
    return prices(rig, b"sku,price\n", repeated(b"ab,12\n", 10 * limit))


@case("LIST_CATEGORIES", "100 times the limit")
def _(rig, limit):
    rows = b"".join(b"Kind %d,p%d,A part,12\n" % (number, number) for number in range(100 * limit))
    path = write(rig.files / "list.csv", b"category,sku,name,price\n" + rows)
    return Command("import", "product", "listed", path)


@case("TABLE_COLUMNS", "A price list of 50 rows, each as long as a line may be")
def _(rig, _limit):
    return prices(rig, repeated(b"sku,price" + b",ab" * (limits.TABLE_LINE_CHARACTERS // 3 - 9) + b"\n", 50))


@case("TABLE_LINE_CHARACTERS", "A price list of one line, as large as a file may be")
def _(rig, _limit):
    return Command("import", "prices", "pc", sparse(rig.files / "prices.csv", b"sku", limits.FILE_BYTES))


@case("UNPACKED_WORKBOOK_BYTES", "A zip bomb, just past")
def _(rig, limit):
    return prices(rig, workbook(PRICES, FIRST_SHEET, b"\n", repeated(b" ", limit)), name="prices.xlsx")


@case("UNPACKED_WORKBOOK_BYTES", "One text shared by 1,000 cells, 10 times the limit")
def _(rig, limit):
    bomb = workbook(PRICES, "xl/sharedStrings.xml", b"same", repeated(b"a", limit // 100))
    return prices(rig, bomb, name="prices.xlsx")


@case("UNPACKED_WORKBOOK_BYTES", "20 million shared texts of one letter")
def _(rig, _limit):
    texts = repeated(b"<si><t>a</t></si>", 20_000_000)
    return prices(
        rig, workbook(PRICES, "xl/sharedStrings.xml", b"</sst>", texts, b"</sst>"), name="prices.xlsx"
    )


@case("WORKBOOK_CELLS", "A stray cell in a sheet's last corner")
def _(rig, _limit):
    return prices(rig, workbook(PRICES, FIRST_SHEET, b'"B1001"', b'"XFD1048576"'), name="prices.xlsx")


@case("EMPTY_WORKBOOK_CELLS", "A stray cell in a sheet's last row")
def _(rig, _limit):
    return prices(rig, workbook(PRICES, FIRST_SHEET, b'"B1001"', b'"T1048576"'), name="prices.xlsx")


@case("XCSP_BYTES", "4 times the limit")
def _(rig, limit):
    return Command("import", "product", "car", sparse(rig.files / "model.xml", b"<instance>", 4 * limit))


def feature_model(rig, *parts):
    return Command("import", "product", "car", write(rig.files / "car.uvl", b"features\n\tCar\n", *parts))


@case("UVL_BYTES", "50 times the limit")
def _(rig, limit):
    return Command("import", "product", "car", sparse(rig.files / "car.uvl", b"features", 50 * limit))


@case("UVL_WORDS", "One constraint, 4 times the limit")
def _(rig, limit):
    return feature_model(rig, b"constraints\n\tCar", repeated(b"|Car", 2 * limit))


@case("UVL_FEATURES", "20 times the limit")
def _(rig, limit):
    return feature_model(rig, b"\t\toptional\n", numbered(b"\t\t\tF%d\n", 20 * limit))


@case("LONG_LIST_UNITS", "A UVL group of 9,000 features, 10 times the limit")
def _(rig, limit):
    return feature_model(rig, b"\t\t[1..%d]\n" % (10 * limit), numbered(b"\t\t\tF%d\n", 9_000))


@case("UVL_CONSTRAINTS", "5 times the limit")
def _(rig, limit):
    return feature_model(rig, b"constraints\n", repeated(b"\tCar\n", 5 * limit))


@case("UVL_FEATURE_DEPTH", "20 times the limit")
def _(rig, limit):
    levels = (b"%bor\n%b\tF%d\n" % (b"\t" * 2 * n, b"\t" * 2 * n, n) for n in range(1, 20 * limit))
    return feature_model(rig, b"".join(levels))


@case("UVL_CONSTRAINT_DEPTH", "100,000 times the limit")
def _(rig, limit):
    return feature_model(rig, b"constraints\n\t", repeated(b"(", 100_000 * limit))


@case("PRODUCT_TEXT_BYTES", "A prior, 100 times the limit")
def _(rig, limit):
    sparse(rig.files / "shop" / "prior.toml", b"", 100 * limit)
    return product(rig, COLOUR)


@case("PRODUCT_SECTIONS", "An XCSP model, 20 times the limit")
def _(rig, limit):
    return model(rig, DOMAIN, numbered(b'<relation name="%d"/>', 20 * limit))


@case("PRODUCT_SECTIONS", "A product.toml, 20 times the limit")
def _(rig, limit):
    return product(rig, numbered(b"[a%d.b.c.d.e.f]\n", 20 * limit))


@case("ATTRIBUTES", "A product folder, 8 times the limit")
def _(rig, limit):
    return product(rig, numbered(b'[attributes.a%d]\nvalues = ["x"]\n', 8 * limit))


@case("VALUES_PER_ATTRIBUTE", "An XCSP domain, 200 times the limit")
def _(rig, limit):
    values = repeated(b"12 ", 200 * limit)
    return model(rig, b'<domain name="d">', values, b'</domain><variable name="a" domain="d"/>')


@case("VALUES_PER_ATTRIBUTE", "A table of parts, 10 times the limit")
def _(rig, limit):
    write(rig.files / "shop/parts/part.csv", b"sku,name,price\n", numbered(b"p%d,Part,1\n", 10 * limit))
    return product(rig, PART)


@case("VALUES_PER_PRODUCT", "An XCSP model with the most variables, each with the most values")
def _(rig, _limit):
    domain = b'<domain name="d">1..%d</domain>' % limits.VALUES_PER_ATTRIBUTE
    return model(rig, domain, numbered(b'<variable name="%d" domain="d"/>', limits.ATTRIBUTES))


@case("VARIABLES", "Tick boxes, twice the limit")
def _(rig, limit):
    return product(rig, b"[attributes.a]\nmax_each = 1\nvalues = [", numbered(b'"v%d",', 2 * limit), b"]")


@case("STEPS_PER_PRODUCT", "Numbers, 7 times the limit")
def _(rig, limit):
    return product(rig, numbered(b'[attributes.n%d]\ntype = "number"\nmin = 1\nmax = 1000\n', limit // 140))


@case("STEPS_PER_PRODUCT", "1,000 values, each up to 1,000 times")
def _(rig, _limit):
    return product(rig, b"[attributes.a]\nmax = 1000\nvalues = [", numbered(b'"v%d",', 1000), b"]")


@case("LONG_LIST_UNITS", "10 times the limit")
def _(rig, limit):
    return product(
        rig, b"[attributes.a]\nmax = %d\nvalues = [" % (10 * limit), numbered(b'"v%d",', 3000), b"]"
    )


@case("LONG_LIST_CHOICES", "60 units from a list of 30,000")
def _(rig, _limit):
    return product(rig, b"[attributes.a]\nmax = 60\nvalues = [", numbered(b'"v%d",', 30_000), b"]")


@case("UNITS", "A million times the limit")
def _(rig, limit):
    return product(rig, b'[attributes.a]\nvalues = ["x"]\nmax = %d' % (10**6 * limit))


@case("TEXT_CHARACTERS", "A million times the limit")
def _(rig, limit):
    return product(rig, b'[attributes.a]\ntype = "text"\nmax_length = %d' % (10**6 * limit))


@case("CHARGES", "10 times the limit")
def _(rig, limit):
    return product(rig, COLOUR, numbered(b'[charges.c%d]\nformula = "price"\n', 10 * limit))


@case("GRID_PRICES_PER_PRODUCT", "10 times the limit")
def _(rig, limit):
    grid = b"".join(numbered(b"[%d, 1],", 1000))
    return product(
        rig, COLOUR, numbered(b'[charges.c%d]\ndown = "1"\ngrid = [' + grid + b"]\n", limit // 100)
    )


@case("GRID_PRICES", "4 times the limit")
def _(rig, limit):
    return product(rig, COLOUR, b'[charges.c]\ndown = "1"\ngrid = [', numbered(b"[%d, 1],", 4 * limit), b"]")


@case("PARTS_TABLE_CELLS", "Parts with 1,000 specs, twice the limit")
def _(rig, limit):
    rows = numbered(b"p%d,Part,1" + b",12" * 1000 + b"\n", 2 * limit // 1000)
    write(rig.files / "shop/parts/part.csv", b"sku,name,price", numbered(b",spec%d", 1000), b"\n", rows)
    return product(rig, PART)


@case("PRICE_MINOR_UNITS", "A price list, just past", unit=100)
def _(rig, limit):
    return prices(rig, b"sku,price\nryzen-5-5500,%d\n" % (limit // 100 + 1))


@case("RULE_CHARACTERS", "A rule, 200 times the limit")
def _(rig, limit):
    return rule(rig, b"1 + " * (50 * limit) + b"1 > 0")


@case("RULE_DEPTH", "As many brackets as a rule has room for")
def _(rig, _limit):
    return rule(rig, b"(" * limits.RULE_CHARACTERS)


@case("NAME_PHRASES", "100 times the limit")
def _(rig, limit):
    return product(rig, COLOUR, b'[from_names."drive.kind"]\nSSD = [%b]\n' % (b'"ssd", ' * (100 * limit)))


@case("PHRASE_WORDS", "100 times the limit")
def _(rig, limit):
    return product(rig, COLOUR, b'[from_names."drive.kind"]\nSSD = ["%b"]\n' % (b"ssd " * (100 * limit)))


@case("PRODUCT_RULE_TERMS", "10,000 rules that each use one large formula")
def _(rig, _limit):
    large = b'[computed.large]\nformula = "sum(%b1)"\n' % (b"1," * 2000)
    return product(
        rig, COLOUR, large, numbered(b'[rules.r%d]\nrequire = "large > 0"\nmessage = "No."\n', 10_000)
    )


@case("MODEL_TUPLE_VALUES", "One relation in many constraints, 100 times the limit")
def _(rig, limit):
    variables = numbered(b'<variable name="%d" domain="d"/>', 2)
    relation = b'<relation name="r" semantics="supports">%b</relation>' % (b"1 2|" * 500_000)
    uses = numbered(b'<constraint name="c%d" scope="0 1" reference="r"/>', limit // 10_000)
    return model(rig, DOMAIN, variables, relation, uses)


@case("PRIOR_CELLS", "A node with 20 parents of 10 states")
def _(rig, _limit):
    states = b"states = [%b]\nweights = [%b]\n" % (b"".join(numbered(b'"s%d",', 10)), b"1," * 10)
    child = b"[nodes.child]\ngiven = [%b]\n" % b"".join(numbered(b'"n%d",', 20))
    write(rig.files / "shop/prior.toml", numbered(b"[nodes.n%d]\n" + states, 20), child, states)
    return product(rig, COLOUR)


@case("HELP_ARTICLE_CHARACTERS", "100 times the limit")
def _(rig, limit):
    write(rig.files / "shop/help/long.md", b'+++\ntitle = "Long"\n+++\n', repeated(b"word ", 20 * limit))
    return product(rig, COLOUR)


@case("FILMS", "A catalogue, 4 times the limit")
def _(rig, limit):
    films = numbered(b"%d,A film (1999),Drama\n", 4 * limit)
    return Command("import", "movies", write(rig.files / "movies.csv", b"movieId,title,genres\n", films))


@case("IMPORTED_RATINGS", "Just past")
def _(rig, limit):
    write(rig.files / "films/movies.csv", b"movieId,title\n1,A film\n")
    write(rig.files / "films/ratings.csv", b"userId,movieId,rating\n", repeated(b"1,1,4\n", limit + 1))
    return Command("import", "movies", rig.files / "films")


@case("SIMULATED_USERS", "1,000 times the limit")
def _(rig, limit):
    return Command(
        "evaluate", "news", write(rig.files / "corpus.csv", b"body,topics\n"), "--users", 1000 * limit
    )
