"""A tiny product whose help is small enough to work out by hand."""

from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Attribute, Product, Rule, Spec, Value
from pickwell.help.library import Library
from pickwell.help.replies import search

DICTIONARY = """note = "A sample."
parents = { matcha = "tea" }
[terms]
drink = ["beverage"]
tea = ["cuppa"]
"green tea" = ["matcha"]
coffee = []
water = []
"""


def article(title, terms, body="Text.", more=""):
    return f'+++\ntitle = "{title}"\nterms = {terms!r}\n{more}+++\n\n{body}\n'


DOCUMENTS = {
    "help/dictionary.toml": DICTIONARY,
    "help/steeping.md": article("Steeping times", ["drink", "tea", "water"], "Black tea takes four minutes."),
    "help/sencha.md": article("Sencha", ["drink", "tea", "green tea"], "A grassy green tea from Japan."),
    "help/whisking.md": article("Whisking powder", ["drink", "tea", "matcha"], "Use a bamboo whisk."),
    "help/grinding.md": article("Grinding beans", ["drink", "coffee"], "Grind just before brewing."),
    "help/boiling.md": article("Kettle temperature", ["drink", "coffee", "water"], "Let it cool a little."),
}
KETTLES = (
    Value("k/1", "Acme Turbo KX200", 4999, {"litres": 2, "body": "Steel", "peak_power_w": 2200}, stock=0),
    Value("k2", "Hearth Mini", None, {"litres": None, "body": "Glass"}),
)


def shop(documents=DOCUMENTS, kettles=KETTLES):
    drinks = (Value("tea", "Tea", 0, {"litres": 1}), Value("coffee", "Coffee", 0, {"litres": 3}))
    return Product(
        "Kitchen",
        (
            Attribute("use", "Use", "All", drinks, help="steeping"),
            Attribute("kettle", "Kettle", "All", kettles, "kettle", (Spec("litres", "Holds", "l"),)),
        ),
        groups=("All",),
        rules=(Rule("size", "kettle.litres >= use.litres", "Too small.", help="boiling"),),
        documents=documents,
        published={"kettle": tuple({name for kettle in kettles for name in kettle.properties})},
    )


def choices(library, **selections):
    return ProductIndex(library.product).encode(selections)


def ask(library, query, limit=1000, **selections):
    return search(library, query, choices(library, **selections), limit)


def ids(results):
    return [document.id for document in results.documents]


def topics(found):
    return [topic.term for topic in found]


def library_with(**bodies):
    extra = {f"help/{id_}.md": article(id_, ["drink"], body) for id_, body in bodies.items()}
    return Library(shop(DOCUMENTS | extra))
