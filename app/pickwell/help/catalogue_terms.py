"""What the catalogue knows of topics: values stand under their spec, and a spec under its category."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from pickwell.catalog.model import Attribute, Product, Spec
from pickwell.core.text.tokens import STOP_WORDS, words
from pickwell.help.dictionary import STEP_SEPARATOR, Dictionary

MOST_VALUE_TERMS = 30
LEAST_COVERED_SHARE = 0.8
"""A spec whose commonest values describe fewer of its parts is more a name than a kind."""
MOST_OWNERS = 2
"""A spec of more categories, such as weight, belongs to none of them."""


def categories_of(product: Product, dictionary: Dictionary) -> set[int]:
    subjects = (dictionary.subject_of(a.label) for a in product.attributes if a.category is not None)
    return {term for term in subjects if term is not None}


def terms_from_catalogue(product: Product, known: Dictionary) -> dict[str, list[str]]:
    """For a product without a dictionary or articles: its attributes, and its specs that are words."""
    terms = {
        attribute.label: [attribute.id, *product.aliases.get(attribute.id, ())]
        for attribute in product.attributes
        if known.subject_of(attribute.label) is None
    }
    specs = [(attribute, spec, _kinds(texts)) for attribute, spec, texts in _specs(product)]
    for attribute, spec, kinds in specs:
        others = (
            more for other, alike, more in specs if other is not attribute and alike.label == spec.label
        )
        is_shared = any(len(set(kinds).intersection(more)) > 1 for more in others)
        if kinds and known.meaning(spec.label) is None:
            terms.setdefault(spec.label if is_shared else _qualified(attribute, spec), [])
        terms |= {kind: [] for kind in kinds if kind not in terms}
    return {term.replace(STEP_SEPARATOR, " ").strip(): synonyms for term, synonyms in terms.items()}


def parents_from_catalogue(product: Product, dictionary: Dictionary) -> list[dict[int, list[int]]]:
    """Of answers, of specs and of specs' values, in that order of trust."""
    categories = categories_of(product, dictionary)
    answers = {
        term: [subject]
        for attribute in product.attributes
        if attribute.category is None and (subject := dictionary.subject_of(attribute.label)) is not None
        for value in attribute.values
        for term in dictionary.named_in(value.label)[:1]
    }
    owners: defaultdict[int, list[int]] = defaultdict(list)
    uses: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for attribute, spec, texts in _specs(product):
        if (category := dictionary.subject_of(attribute.label)) is None:
            continue
        parent = category
        for name in (spec.label, _qualified(attribute, spec)):
            if (term := dictionary.meaning(name)) is not None:
                owners[term].append(category)
                parent = term
                break
        for text, count in texts.items():
            # A list may write "LGA 1700" for LGA1700.
            for term in {*dictionary.named_in(text), *dictionary.named_in(text.replace(" ", ""))}:
                uses[term][parent] += count
    specs = {term: above for term, above in owners.items() if len(above) <= MOST_OWNERS}
    values = {term: [parents.most_common(1)[0][0]] for term, parents in uses.items()}
    return [
        {t: above for t, above in found.items() if t not in categories} for found in (answers, specs, values)
    ]


def _qualified(attribute: Attribute, spec: Spec) -> str:
    return f"{attribute.label} {spec.label.lower()}"


def _specs(product: Product) -> Iterator[tuple[Attribute, Spec, Counter[str]]]:
    """The specs that each category shows, with how many parts have each text."""
    for attribute in {a.category: a for a in reversed(product.attributes) if a.category is not None}.values():
        for spec in attribute.specs:
            texts: Counter[str] = Counter()
            for cell, count in Counter([v.properties.get(spec.property) for v in attribute.values]).items():
                if isinstance(cell, str | tuple):
                    texts.update(dict.fromkeys([cell] if isinstance(cell, str) else cell, count))
            yield attribute, spec, texts


def _kinds(texts: Counter[str]) -> list[str]:
    common = dict(texts.most_common(MOST_VALUE_TERMS))
    if len(common) < 2 or sum(common.values()) < LEAST_COVERED_SHARE * texts.total():
        return []
    return [text for text in common if len(text) > 1 and not STOP_WORDS.issuperset(words(text))]
