import itertools
import math
import random
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pickwell.catalog.model import Attribute, Computed, Product, Rule, Value
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.terms import RuleError

CPUS = (
    Value(
        "a", "Alpha", 12100, {"socket": "AM4", "w": 500, "igpu": True, "types": ("DDR4", "DDR5")}, lead_days=2
    ),
    Value("b", "Beta", None, {"socket": None, "w": None, "igpu": None, "types": None}, lead_days=9),
    Value("c", "Gamma", 50, {"socket": "AM5", "w": 0, "igpu": False, "types": ("DDR5",)}, lead_days=1),
)
COOLERS = (
    Value("none", "None", 0),
    Value("k", "Kool", 1000, {"sockets": ("AM4", "500"), "w": 2.5, "quiet": True, "kind": "air"}),
)
PRODUCT = Product(
    "PC",
    (
        Attribute("cpu", "CPU", "", CPUS, "cpu"),
        Attribute("cooler", "Cooler", "", COOLERS, "cooler"),
        Attribute("use", "Use", "", (Value("office", "Office", 0), Value("games", "Games", 0))),
    ),
    computed=(Computed("draw", "Draw", "sum(*.w)"), Computed("net", "Net", "price_excl_vat", "money")),
    vat_percent=Decimal(21),
)
BOOK = Rulebook(PRODUCT)


def value_of(text, build=(0, 1, 0)):
    return BOOK.evaluator.reader(BOOK.parser.formula(text))(build)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("10 - 3 - 2", 5),
        ("-cpu.w * -2", 1000),
        ("not true or true and false", False),
        ("cpu.w * 1.1 <= 550", True),
        ("0.1 + 0.2 == 0.3", True),
        ("round(2.5) + round(-2.5) * 10", -27),
        ("min(3, cooler.w, 7) + max(1, 2)", 4.5),
        ("cpu.igpu + cooler.quiet", 2),
        ("cpu.socket in cooler.sockets", True),
        ("cpu.socket not in ['AM5', \"TR5\"]", True),
        ("cpu.w in cooler.sockets", True),
        ("cpu.w in [65, 500]", True),
        ("['DDR5'] in cpu.types", True),
        ("cpu.types in ['DDR5']", False),
        ("cpu.types == ['DDR5', 'DDR4']", True),
        ("if use == 'games' then false", True),
        ("if cpu.igpu then cpu.socket else 'other'", "AM4"),
        ("1 + if cpu.igpu then 2 else 3", 3),
        ("draw", 502.5),
        ("max(*.lead_days)", 2),
        ("price", 13100),
        ("net", 10826),
        ("1 / 0", None),
    ],
)
def test_worked_examples(text, expected):
    result = value_of(text)
    assert result == expected
    assert isinstance(result, bool) == isinstance(expected, bool)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cpu.w > 1", None),
        ("cpu.socket != 'AM4'", None),
        ("cpu.socket in cooler.sockets", None),
        ("not cpu.igpu", None),
        ("cpu.igpu and false", False),
        ("cpu.igpu or true", True),
        ("if cpu.igpu then true", True),
        ("max(cpu.w, 1)", None),
        ("price", None),
    ],
)
def test_a_missing_spec_is_unknown(text, expected):
    assert value_of(text, (1, 1, 0)) is expected


def test_none_reads_as_nothing():
    found = [value_of(f"cooler.{name}", (0, 0, 0)) for name in ("w", "quiet", "sockets", "kind", "price")]
    assert found == [0, False, (), "none", 0]


def test_an_open_attribute_is_unknown():
    assert value_of("cooler.w", (0, -1, 0)) is None


@pytest.mark.parametrize("vat", ["0", "20", "8.1", "5.5"])
def test_price_without_vat_agrees_with_the_product(vat):
    values = tuple(Value(str(price), "", price) for price in range(1, 3000))
    product = replace(
        PRODUCT, attributes=(Attribute("a", "", "", values),), computed=(), vat_percent=Decimal(vat)
    )
    book = Rulebook(product)
    found = book.evaluator.grid(book.parser.formula("price_excl_vat"), {0: np.arange(len(values))})
    assert found.tolist() == [product.without_vat(value.price) for value in values]


def test_messages_show_names_lists_money_and_gaps():
    message = "{cpu} takes {cpu.types}, {cpu.w / 3} W, {cpu.igpu}, for {cpu.price} or {net}."
    (rule,) = Rulebook(replace(PRODUCT, rules=(Rule("r", "cpu.igpu", message),))).rules
    assert rule.explain([0, 0, 0]) == "Alpha takes DDR4, DDR5, 166.67 W, yes, for €121.00 or €100.00."
    assert rule.explain([1, 0, 0]) == "Beta takes unknown, unknown W, unknown, for unknown or unknown."
    assert rule.scope == (0,)


def test_a_stored_rule_that_looks_for_a_misspelt_answer_still_opens():
    assert not value_of("'gmaes' in use")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cpu.soket == 'a'", "Unknown property 'cpu.soket'. Did you mean 'cpu.socket'?"),
        ("coler.w > 1", "Did you mean 'cooler'?"),
        ("use == 'gmaes'", "Did you mean 'games'?"),
        ("sum(*.watts) > 1", "Unknown property 'watts'"),
        ("cpu.socket = 'AM4'", "Compare with '=='"),
        ("cpu.socket == 'AM4", "A quote is not closed"),
        ("cpu.socket > 3", "cpu.socket is a text"),
        ("cpu.socket == cooler.sockets", "Use 'in'"),
        ("cpu.w", "A rule needs a yes/no"),
        ("1 < 2 < 3", "found '<'. Join two comparisons with 'and'."),
        ("use == games", 'Put a value in quotes: "games".'),
        ("cooler == none", 'Put a value in quotes: "none".'),
        ("use.games", 'write use == "games"'),
        ("use > 2", "use is a text (a value's id)"),
        ("cpu.igpu == True", "Write 'true'."),
        ("cpu.igpu AND cooler.quiet", "Write 'and'."),
        ("cpu.igpu => cooler.quiet", "Write 'if ... then ...'."),
        ("cpu.w <> 1", "Write '!='."),
        ("abs(cpu.w) > 1", "Unknown function 'abs'. Known: sum, min, max,"),
        ("if cpu.igpu", "Expected 'then'"),
        ("", "found the end"),
        ("__import__('os')", "Unknown function"),
        ("(" * 60 + "true" + ")" * 60, "nests more than 50"),
        ("not " * 60 + "true", "nests more than 50"),
        ("1" + " - 1" * 300 + " > 0", "too large"),
        ("true or " * 1000 + "true", "longer than 5,000"),
        ("9" * 400 + " > 1", "at most 18 digits"),
    ],
    ids=lambda text: text[:24],
)
def test_faults_name_their_cause(text, cause):
    with pytest.raises(RuleError) as caught:
        BOOK.parser.rule(text)
    assert cause in caught.value.message


def test_computed_attributes_cannot_loop_or_explode():
    with pytest.raises(RuleError, match="x -> y -> x"):
        Rulebook(replace(PRODUCT, computed=(Computed("x", "", "y + 1"), Computed("y", "", "x"))))
    doubling = (
        Computed("c0", "", "1"),
        *(Computed(f"c{n}", "", f"c{n - 1} + c{n - 1}") for n in range(1, 45)),
    )
    with pytest.raises(RuleError, match="too large"):
        Rulebook(replace(PRODUCT, computed=doubling))


def random_number(rng, depth):
    """The text of an expression, and its value for a CPU and a cooler in exact arithmetic."""
    if depth == 0:
        constant = rng.randint(0, 9)
        return rng.choice(
            [
                (str(constant), lambda cpu, cooler: constant),
                ("cpu.w", lambda cpu, cooler: cpu.properties["w"]),
                ("cooler.w", lambda cpu, cooler: Fraction(cooler.properties.get("w", 0))),
            ]
        )
    (a, left), (b, right) = random_number(rng, depth - 1), random_number(rng, rng.randrange(depth))
    form, apply = rng.choice(
        [
            ("({} + {})", lambda x, y: x + y),
            ("({} - {})", lambda x, y: x - y),
            ("({} * {})", lambda x, y: x * y),
            ("({} / {})", lambda x, y: Fraction(x) / y if y else None),
            ("min({}, {})", min),
            ("max({}, {})", max),
        ]
    )
    return form.format(a, b), lambda *p: None if None in (left(*p), right(*p)) else apply(left(*p), right(*p))


def random_rule(rng, depth):
    """Kleene's logic as minimum and maximum over 0, 0.5 and 1."""
    if depth == 0:
        (a, left), (b, right) = random_number(rng, rng.randint(0, 2)), random_number(rng, 1)
        sign, signs = rng.choice([("<", {-1}), ("<=", {-1, 0}), ("==", {0}), ("!=", {-1, 1}), (">=", {0, 1})])
        return (
            f"{a} {sign} {b}",
            lambda *p: (
                0.5
                if None in (left(*p), right(*p))
                else (left(*p) > right(*p)) - (left(*p) < right(*p)) in signs
            ),
        )
    (a, left), (b, right) = random_rule(rng, depth - 1), random_rule(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"({a} and {b})", lambda *p: min(left(*p), right(*p))),
            (f"({a} or {b})", lambda *p: max(left(*p), right(*p))),
            (f"(if {a} then {b})", lambda *p: max(1 - left(*p), right(*p))),
            (f"(not {a})", lambda *p: 1 - left(*p)),
        ]
    )


def test_builds_and_grids_agree_with_exact_arithmetic():
    rng, seen = random.Random(1), set()
    for _ in range(400):
        text, oracle = random_rule(rng, 3)
        expression = BOOK.parser.rule(text)
        check = BOOK.evaluator.compile(expression)
        grid = BOOK.evaluator.grid(expression, {0: np.arange(3)[:, None], 1: np.arange(2)[None, :]})
        for cpu, cooler in itertools.product(range(3), range(2)):
            expected = oracle(CPUS[cpu], COOLERS[cooler])
            found = [0.5 if math.isnan(r) else r for r in (check([cpu, cooler, 0]), grid[cpu, cooler])]
            assert found == [expected, expected], text
            seen.add(expected)
    assert seen == {0, 0.5, 1}


WORDS = (
    "cpu cooler use draw price . .w .socket .sockets .igpu * + - / ( ) [ ] , == != < >= in not and or "
    "if then else true sum( min( round( *.w 1 0 2.5 'AM4' \" ² ٣ \0 { cpu.w cpu.igpu cpu.types cpu.socket"
)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=9).map(" ".join) | st.text(max_size=20))
def test_any_text_is_refused_or_gives_the_same_result_on_a_grid(text):
    try:
        expression = BOOK.parser.formula(text)
    except RuleError:
        return
    grid = BOOK.evaluator.grid(expression, {0: [0, 1, 2], 1: [1, 0, 1], 2: [0, 0, 1]})
    single = [BOOK.evaluator.compile(expression)(build) for build in ([0, 1, 0], [1, 0, 0], [2, 1, 1])]
    np.testing.assert_array_equal(grid, single)
