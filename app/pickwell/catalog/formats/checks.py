"""Faults in a definition that its shape alone does not show."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pickwell.base import limits
from pickwell.catalog.amounts import possible_amounts
from pickwell.catalog.expression import Expression, references
from pickwell.catalog.formats.definition import AttributeSection, Definition, Key, Origin
from pickwell.catalog.formats.kinds import check_kind
from pickwell.catalog.measures import PartFormulas
from pickwell.catalog.model import Product
from pickwell.catalog.names import KEYWORDS, NAME
from pickwell.catalog.parser import Parser
from pickwell.catalog.rulebook import Rulebook, split_message
from pickwell.catalog.terms import NUMERIC, RuleError, expect
from pickwell.catalog.wording import did_you_mean, quoted

VAT_DECIMALS = 4
CATEGORY = re.compile(r"[^\W_][\w-]{0,30}")
"""A name that can be given to a file and to a sheet."""


def is_cart_link(link: str) -> bool:
    return link.startswith(("https://", "http://")) and "{items}" in link and link.isprintable()


def check_settings(definition: Definition, origin: Origin) -> None:
    from babel.numbers import is_currency

    if not is_currency(definition.currency):
        cause = f"{quoted(definition.currency)} is not a currency code such as EUR or USD."
        raise origin.error(["currency"], cause)
    vat = definition.vat_percent
    if not vat.is_finite() or not 0 <= vat <= 100 or vat != round(vat, VAT_DECIMALS):
        raise origin.error(
            ["vat_percent"], f"write a number from 0 to 100, with at most {VAT_DECIMALS} decimals."
        )
    if definition.cart_link is not None and not is_cart_link(definition.cart_link):
        raise origin.error(["cart_link"], "write a web address with {items} where the parts go.")


def check_definition(definition: Definition, origin: Origin) -> None:
    check_settings(definition, origin)
    if not 1 <= len(definition.attributes) <= limits.ATTRIBUTES:
        raise origin.error(
            ["attributes"], f"a product has 1 to {limits.ATTRIBUTES:,} [attributes.NAME] sections."
        )
    for section in ("attributes", "computed", "rules", "charges", "tables", "merits", "purposes"):
        for id_ in getattr(definition, section):
            if not id_.strip() or len(id_) > limits.ID_CHARACTERS or not id_.isprintable():
                raise origin.error(
                    [section, id_], f"an id has 1 to {limits.ID_CHARACTERS} visible characters."
                )
    for id_, attribute in definition.attributes.items():
        _check_attribute(attribute, ["attributes", id_], definition, origin)
    for column, cells in definition.from_names.items():
        phrases = [phrase.split() for own in cells.values() for phrase in own]
        if "." not in column:
            raise origin.error(["from_names", column], 'name a column in quotes, as in "drive.kind".')
        if len(phrases) > limits.NAME_PHRASES or not all(0 < len(p) <= limits.PHRASE_WORDS for p in phrases):
            cause = f"give at most {limits.NAME_PHRASES} phrases, of 1 to {limits.PHRASE_WORDS} words each."
            raise origin.error(["from_names", column], cause)
    if len(definition.charges) > limits.CHARGES:
        raise origin.error(["charges"], f"a product has at most {limits.CHARGES:,} charges.")
    grids = (charge.grid[charge.across is not None :] for charge in definition.charges.values())
    if sum(len(line) - 1 for grid in grids for line in grid) > limits.GRID_PRICES_PER_PRODUCT:
        cause = f"a product has at most {limits.GRID_PRICES_PER_PRODUCT:,} prices in its grids."
        raise origin.error(["charges"], cause)
    for id_ in definition.charges.keys() & definition.attributes.keys():
        raise origin.error(["charges", id_], "an attribute has this id too.")
    for id_, computed in definition.computed.items():
        if id_ in definition.attributes:
            raise origin.error(["computed", id_], "an attribute has this id too.")
        if id_ in KEYWORDS or not NAME.fullmatch(id_):
            raise origin.error(
                ["computed", id_], "an id is a word of letters, digits and _ that is no keyword."
            )
        _check_computed(computed.limit, ["computed", id_, "limit"], definition, origin)
    _check_computed(definition.performance, ["performance"], definition, origin)
    for id_, purpose in definition.purposes.items():
        for setting, merits in (("weights", purpose.weights), ("enough", purpose.enough)):
            for merit in sorted(merits.keys() - definition.merits.keys()):
                cause = f"there is no merit {quoted(merit)}.{did_you_mean(merit, definition.merits)}"
                raise origin.error(["purposes", id_, setting, merit], cause)


def parse_all(product: Product, origin: Origin) -> tuple[list[Expression], list[Expression]]:
    """The rules, and the formulas together with the figures in messages."""
    parser = Parser(product)
    parser.is_importing = True
    rules, figures = [], []
    for attribute in product.attributes:
        for position, spec in enumerate(attribute.specs):
            with _located(["attributes", attribute.id, "specs", position], origin, parser):
                parser.reference(attribute.id, spec.property)
    for position, charge in enumerate(product.charges):
        key = ["charges", charge.id, *["formula"] * (charge.when is None and charge.grid is None)]
        with _located(key, origin, parser):
            figures.append(parser.charge(position).amount.node)
    for attribute in product.attributes:
        if attribute.show_if is not None:
            with _located(["attributes", attribute.id, "show_if"], origin, parser):
                rules.append(parser.rule(attribute.show_if))
    for computed in product.computed:
        with _located(["computed", computed.id, "formula"], origin, parser):
            term = parser.name(computed.id)
            if computed.id == product.performance or computed.unit == "money" or computed.limit:
                expect(term, NUMERIC, "This computed attribute")
            figures.append(term.node)
    for rule in product.rules:
        with _located(["rules", rule.id, "require"], origin, parser):
            rules.append(parser.rule(rule.require))
        with _located(["rules", rule.id, "message"], origin, parser):
            figures += map(parser.formula, split_message(rule.message)[1])
    if product.merits or product.usual_prices or product.purposes:
        _check_advice(product, origin, parser)
    return rules, figures


def check_amounts(product: Product, origin: Origin) -> None:
    if product.charges:
        rulebook = Rulebook(replace(product, rules=()))
        for amount in rulebook.charges:
            with _located(["charges", amount.charge.id], origin, rulebook.parser):
                possible_amounts(rulebook, amount.expression)


def _check_advice(product: Product, origin: Origin, parser: Parser) -> None:
    formulas, facts = PartFormulas(product), {a.id for a in product.attributes if a.about_shopper}
    for merit in product.merits:
        with _located(["merits", merit.id, "measure"], origin, formulas.parser):
            formulas.parse(merit.measures)
    for id_, formula in product.usual_prices.items():
        with _located(["usual_prices", id_], origin, formulas.parser):
            if formulas.parse([formula])[0] != id_:
                raise RuleError(f"The formula must read the specs of {id_}.")
    for purpose in product.purposes:
        with _located(["purposes", purpose.id, "when"], origin, parser):
            for reference in references(parser.rule(purpose.when)):
                if reference.attribute not in facts:
                    raise RuleError(f"{reference.attribute} is not marked about_shopper = true.")


@contextmanager
def _located(key: Key, origin: Origin, parser: Parser) -> Iterator[None]:
    try:
        yield
        if parser.terms_read > limits.PRODUCT_RULE_TERMS:
            raise RuleError(f"A product's rules have at most {limits.PRODUCT_RULE_TERMS:,} terms in all.")
    except RuleError as error:
        inner = error.details.get("computed")
        raise origin.error(["computed", str(inner), "formula"] if inner else key, error.message) from error


def _check_attribute(attribute: AttributeSection, key: Key, definition: Definition, origin: Origin) -> None:
    check_kind(attribute, key, origin)
    if attribute.parts is not None and not CATEGORY.fullmatch(attribute.parts):
        raise origin.error([*key, "parts"], "a category is named by up to 31 letters, digits, _ and -.")
    if len(attribute.values) > limits.VALUES_PER_ATTRIBUTE:
        raise origin.error([*key, "values"], f"there are at most {limits.VALUES_PER_ATTRIBUTE:,} values.")
    if definition.groups and attribute.group and attribute.group not in definition.groups:
        hint = did_you_mean(attribute.group, definition.groups)
        raise origin.error([*key, "group"], f"{quoted(attribute.group)} is not in 'groups'.{hint}")


def _check_computed(id_: str | None, key: Key, definition: Definition, origin: Origin) -> None:
    if id_ is not None and id_ not in definition.computed:
        hint = did_you_mean(id_, definition.computed)
        raise origin.error(key, f"there is no computed attribute {quoted(id_)}.{hint}")
