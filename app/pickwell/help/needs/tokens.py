"""A need as a row of tokens: words, marks, and amounts with their units. All that is English stands here."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from pickwell.core.text.tokens import STOP_WORDS, fold, stem
from pickwell.help.dictionary import Phrase
from pickwell.help.query import FILLERS
from pickwell.tables.numbers import read_figure

Meaning = TypeVar("Meaning")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NOT, OWN, UNDER, OVER, FORMER, ANY = "not", "own", "under", "over", "formerly", "any"
IDIOMS = {
    NOT: """no, without, never, non, skip, minus, except, excluding, exclude, avoid, hate, neither, cannot,
        leave out, anything but, other than, instead of, rather than""",
    OWN: """already have, already own, already got, i have, we have, i own, i got, i have got, reuse,
        existing, keep my, use my, have my own, got my own""",
    UNDER: """below, max, maximum, up to, upto, less than, lighter than, cheaper than, shorter than, within,
        at most, limit, capped, tops, or less, or under, <, ≤""",
    OVER: "above, min, minimum, at least, atleast, more than, exceed, or more, and up, upwards, >, ≥",
    FORMER: """upgrade from, coming from, switching from, moving from, replace, replacement for, better than,
        faster than, used to have""",
    "budget": "spend, afford, pay, price, price range, cost, money, total, all in, invest",
    "around": "about, approx, approximately, roughly, circa, ca, ish, or so, give or take, ~",
    "and": "as well as, plus, not only, not just, &, +",
    "or": "nor, /",
    "tomorrow": "next day",
    "just": """not know, not sure, not really know, no idea, no clue, i have to, we have to, not mind,
        no budget, no limit, no price limit, no budget limit, money is no object, thank you,
        if possible, day to day""",
    "i need": "i not have, i have no, we not have, not own, i have not got",
}
"""Each way of saying what the key says."""
STOPS = _set(", . ; ! ? ( ) but just only with including so because since though although however")
WHOLLY_BEFORE, WHOLLY_AFTER = _set("all full fully everything only"), _set("only everything")
MINDED = _set("care important matter issue concern priority preference fussed bothered")
NEEDED = MINDED | _set("need needed required necessary included wanted")
IDLE = (STOP_WORDS | FILLERS | STOPS | NEEDED | {FORMER}) | _set("""
    : - = able absolutely additional almost along always anymore around bit brand budget build buy buying
    capable come comes complete currently decent dedicated definitely discrete doing either enough etc
    every everything fairly find fine finished full fully great handle happy heavily hey hoping huge ideal
    ideally include includes interested keep like love mainly making might must new nice occasional
    occasionally often old options overly part parts perhaps plenty prefer preferably pretty primarily
    probably proper purpose purposes put quite range rather recommend regularly run running runs separate
    set setup show side size sized sometimes somewhat suggest suitable super system takes taking tasks used
    uses usually well willing wish x
""")
"""Words that ask for nothing, and so are not reported as unused."""
ADJECTIVES = {
    "width": "wide across",
    "height": "high tall",
    "length": "long",
    "drop": "long high tall height length",
    "depth": "deep",
    "thickness": "thick",
    "weight": "heavy weigh",
}

_SCALES: dict[str, dict[str, str]] = {
    "mm": {
        "1": "mm millimetre millimeter",
        "10": "cm centimetre centimeter",
        "1000": "m metre meter",
        "25.4": 'inch in " ”',
        "304.8": "ft foot feet",
    },
    "gb": {"1": "gb gig gigabyte gib", "1000": "tb terabyte tera", "0.001": "mb"},
    "g": {"1": "g gram", "1000": "kg kilo kilogram", "453.6": "lb"},
    "w": {"1": "w watt", "1000": "kw"},
    "hz": {"1": "hz hertz", "1000000": "mhz mt/s", "1000000000": "ghz"},
    "day": {"1": "day", "7": "week", "14": "fortnight", "30": "month", "365": "year yr"},
    "l": {"1": "l litre liter", "0.001": "ml"},
    "%": {"1": "% percent"},
}


class Unit(NamedTuple):
    dimension: str
    factor: Decimal


UNITS = {
    name + ending: Unit(dimension, Decimal(factor))
    for dimension, scale in _SCALES.items()
    for factor, names in scale.items()
    for name in names.split()
    for ending in ("", "s", "es")[: 3 if len(name) > 1 and name != "in" else 1]
}
CURRENCY_WORDS = _set(
    "eur euro euros usd dollar dollars buck bucks gbp pound pounds quid chf kr sek nok dkk yen"
)

_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_COUNTING.split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_NUMBERS |= {"dual": 2, "triple": 3}
_TIMES = {"hundred": 100, "thousand": 1000, "grand": 1000, "k": 1000}

_NUMBER_WORD = rf"(?:{'|'.join([*_NUMBERS, 'hundred', 'thousand', 'grand'])})\b"
_UNIT = "|".join(sorted(map(re.escape, {*UNITS, *CURRENCY_WORDS} - {"in"}), key=len, reverse=True))
_SIGN = "[$€£¥₹₩₺₽₪]"
QUOTE = re.compile(r'(?<![^\s:])["“](?P<quote>[^"”\x00-\x1f\x7f-\x9f\ud800-\udfff]+)["”]')
_TOKEN = re.compile(
    rf"""
    {QUOTE.pattern}
    | (?P<count>\d\d?)x\b
    | (?P<feet>[4-7])\ ?(?:['’]|ft|foot|feet)\ ?(?P<inches>1[01]|\d)(?!\d)(?:\ ?(?:["”]|''|inch(?:es)?|in\b))?
    | (?P<metres>[12])m(?P<centimetres>\d\d)\b
    | (?:(?P<sign>{_SIGN}|(?:eur|usd|gbp|chf)\b)\ ?)?
      (?: (?P<digits>\d{{1,2}}\ 000\b|\d\ \d[05]0\b|\d+(?:[.,'’]\d+)*)
            (?:,-|\ ?(?P<times>k|grand|thousand|hundred)\b)?
        | (?P<spelt>(?:an?\ (?=grand|thousand|hundred|week|fortnight|month|terabyte)|{_NUMBER_WORD})
            (?:(?:[ -]|(?<=hundred)\ and\ |(?<=\ )){_NUMBER_WORD})*) )
      (?:[ -]?(?:working\ |business\ )?(?P<unit>{_UNIT}|{_SIGN}(?!\ ?\d)|(?<=\d)in))?(?:(?![^\W_])|(?=x\d\d))
    | (?<=\d)x(?=\d\d)
    | [^\W_]+(?:['’][^\W\d_]+)?
    | (?:(?<=[^\W\d])[-.]|(?<=\d)-(?=[^\W\d]))(?=\w)(?P<joint>)
    | [^\w\s]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NEGATED = re.compile(r"(?:do|does|did|ca|wo|is|are|was|should|would|could|must|have|has|need)n['’]?t")


class Amount(NamedTuple):
    number: Decimal
    unit: Unit | None = None
    currency: str = ""
    """The sign or word that marks it as money."""

    @property
    def size(self) -> float:
        """In the dimension's own unit."""
        return float(self.number * (self.unit.factor if self.unit else 1))


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    start: int
    end: int
    """Its place in the text. The words of one rewording share a place."""
    amount: Amount | None = None
    quote: str | None = None
    reworded: bool = False


def unit_named(name: str) -> Unit | None:
    return UNITS.get(name.casefold()) or (Unit(stem(fold(name)), Decimal(1)) if name else None)


def conversions(name: str) -> dict[str, float]:
    """For each unit that measures the same as this one, how many of this one it makes."""
    own = UNITS.get(name.casefold())
    alike = ((other, unit) for other, unit in UNITS.items() if own and unit.dimension == own.dimension)
    return {other: float(unit.factor / own.factor) for other, unit in alike if own}


def tokens_of(text: str) -> list[Token]:
    return [_token(match) for match in _TOKEN.finditer(text) if match["joint"] is None]


def word_at(tokens: list[Token], at: int) -> str:
    return tokens[at].word if 0 <= at < len(tokens) else ""


def phrase_in(tokens: Iterable[Token]) -> Phrase:
    return tuple(root(token.word) for token in tokens)


def root(word: str) -> str:
    """The stemmer leaves the plural of an abbreviation: "SSDs"."""
    return word.removesuffix("s") if len(word) > 2 and set(word).isdisjoint("aeio") else stem(word)


def _token(match: re.Match[str]) -> Token:
    word = fold(match[0]).replace("’", "'")
    if _NEGATED.fullmatch(word):
        word = NOT
    amount = _amount(match)
    if amount is None:
        word = OWN if word in ("i've", "ive", "we've") else word.partition("'")[0] or "-"
    return Token(word, *match.span(), amount, match["quote"])


def _amount(match: re.Match[str]) -> Amount | None:
    if match["count"]:
        return Amount(Decimal(match["count"]))
    if match["feet"]:
        return Amount(Decimal(12 * int(match["feet"]) + int(match["inches"])), UNITS["inch"])
    if match["metres"]:
        return Amount(Decimal(match["metres"] + match["centimetres"]), UNITS["cm"])
    after = (match["unit"] or "").casefold()
    unit = UNITS.get(after)
    if match["spelt"] and (after or match["spelt"].casefold() != "one"):
        number = Decimal(_spelt(re.findall(r"\w+", fold(match["spelt"]))))
    elif match["digits"] and (figure := read_figure(match["digits"])):
        # 1.200 and 1,200 are twelve hundred, unless they are metres, kilos or thousands.
        is_large_unit = match["times"] or (unit and unit.factor >= 1000)
        number = (min if is_large_unit else max)(figure.readings.values())
        number *= _TIMES.get(fold(match["times"] or ""), 1)
    else:
        return None
    return Amount(number, unit, match["sign"] or ("" if unit else after))


def _spelt(words: list[str]) -> int:
    thousands = rest = 0
    for word in words:
        if _TIMES.get(word) == 1000:
            thousands, rest = 1000 * (rest or 1), 0
        else:
            rest = 100 * (rest or 1) if word == "hundred" else rest + _NUMBERS.get(word, word != "and")
    return thousands + rest


class Phrasebook(Generic[Meaning]):
    """Finds the longest known phrase at a place. Endings matter only where they tell phrases apart."""

    def __init__(self) -> None:
        self._meanings: dict[Phrase, dict[Phrase, Meaning]] = {}
        self._longest = 0

    def add(self, tokens: list[Token], meaning: Meaning) -> Meaning:
        """Returns the meaning that the phrase has, which is the first that it was given."""
        self._longest = max(self._longest, len(tokens))
        spellings = self._meanings.setdefault(phrase_in(tokens), {})
        return spellings.setdefault(tuple(token.word for token in tokens), meaning)

    def find(self, tokens: list[Token], start: int, *, exact: bool = False) -> tuple[int, Meaning | None]:
        """Where the phrase ends, and what it means."""
        stems = phrase_in(tokens[start : start + self._longest])
        for length in range(len(stems), 0, -1):
            if spellings := self._meanings.get(stems[:length]):
                typed = tuple(token.word for token in tokens[start : start + length])
                if typed in spellings or not exact:
                    return start + length, spellings.get(typed, next(iter(spellings.values())))
        return start, None


class Rewording:
    def __init__(self, wordings: Mapping[str, Iterable[str]], read: Callable[[str], list[Token]]) -> None:
        self._book: Phrasebook[list[Token]] = Phrasebook()
        for plain, others in wordings.items():
            for other in others:
                self._book.add(read(other), read(plain))

    def __call__(self, tokens: list[Token]) -> Iterator[Token]:
        at = 0
        while at < len(tokens):
            end, plain = self._book.find(tokens, at)
            beside = {token.word for token in (*tokens[max(at - 1, 0) : at], *tokens[end : end + 1])}
            # "4K" is a resolution, but "under 4k" is money.
            if plain is None or (tokens[at].amount and beside & {UNDER, "budget", "around"}):
                end = at + 1
                yield tokens[at]
            else:
                place = tokens[at].start, tokens[end - 1].end
                # A bare figure, as in "1440" for "QHD", is a spec and no amount.
                yield from (
                    Token(
                        new.word,
                        *place,
                        new.amount if new.amount and new.amount.unit else None,
                        reworded=True,
                    )
                    for new in plain
                )
            at = end


_idioms = Rewording({plain: others.split(",") for plain, others in IDIOMS.items()}, tokens_of)


def plain_tokens(text: str) -> list[Token]:
    """With one word for each idiom: "up to" and "max" are both `UNDER`."""
    tokens = [token for token in tokens_of(text) if token.word not in ("do", "does")]
    return list(_idioms(tokens))
