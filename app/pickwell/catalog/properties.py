"""What a rule sees when it reads `attribute.property`."""

from collections.abc import Iterable, Mapping
from typing import Literal

from pickwell.catalog.model import NONE_ID, Attribute, Product, Property, Value

Kind = Literal["number", "yes/no", "text", "list", "missing"]
"""The type of a property or expression. A property that no value gives is "missing"."""

BUILT_IN: dict[str, Kind] = {"id": "text", "label": "text", "price": "number", "lead_days": "number"}

AMOUNT = "#"
"""The property of a variable that holds a number, a length or a count."""

ABSENT: dict[Kind, Property] = {"number": 0, "yes/no": False, "text": NONE_ID, "list": (), "missing": None}
"""What each kind of property reads on the value "none"."""


def kind_of(spec: Property) -> Kind:
    if spec is None:
        return "missing"
    if isinstance(spec, bool):
        return "yes/no"
    if isinstance(spec, str):
        return "text"
    return "list" if isinstance(spec, tuple) else "number"


def property_kinds(values: Iterable[Value]) -> dict[str, Kind]:
    """The specs that these values name, in column order. The first value that gives one sets its kind."""
    kinds: dict[str, Kind] = {}
    settled: set[str] = set()
    for value in values:
        if not value.properties.keys() <= settled:
            for name, spec in value.properties.items():
                if name not in settled:
                    kinds[name] = kind_of(spec)
                    if spec is not None:
                        settled.add(name)
    return kinds


def public_properties(value: Value, public: frozenset[str]) -> Mapping[str, Property]:
    """What anyone may see of a value. `public` is its category's entry in `rulebook.public_columns`."""
    specs = value.properties
    return (
        specs if public.issuperset(specs) else {name: spec for name, spec in specs.items() if name in public}
    )


def read_property(value: Value, name: str, kind: Kind) -> Property:
    spec: Property = getattr(value, name) if name in BUILT_IN else value.properties.get(name)
    return ABSENT[kind] if spec is None and value.id == NONE_ID else spec


def as_items(spec: Property) -> tuple[str, ...]:
    """A spec as `in` sees it: a lone text or number is a list of one."""
    if spec is None or isinstance(spec, tuple):
        return spec or ()
    return (spec if isinstance(spec, str) else f"{spec:.15g}",)


class Properties:
    """The kinds and contents of a product's properties, worked out on first use."""

    def __init__(self, product: Product, lender: "Properties | None" = None) -> None:
        """A `lender` has the same specs."""
        self._lender = lender
        self.attributes: dict[str, Attribute] = {attribute.id: attribute for attribute in product.attributes}
        sources = (getattr(attribute, "source", attribute) for attribute in product.attributes)
        self.written: dict[str, Attribute] = {source.id: source for source in sources}
        """For a lowered product, the attributes behind its variables."""
        self.attributes = self.written | self.attributes
        self._kinds: dict[int, dict[str, Kind]] = {}

    def kinds(self, attribute_id: str) -> dict[str, Kind]:
        if self._lender:
            return self._lender.kinds(attribute_id)
        # The slots of a quantity share one tuple.
        if id(values := self.attributes[attribute_id].values) not in self._kinds:
            self._kinds[id(values)] = property_kinds(values) | BUILT_IN
        return self._kinds[id(values)]

    def column(self, attribute_id: str, name: str) -> list[Property]:
        """One property of each of an attribute's values; all `None` if the attribute lacks it."""
        kind = self.kinds(attribute_id).get(name, "missing")
        first, *rest = self.attributes[attribute_id].values
        if name in BUILT_IN or self.attributes[attribute_id].category is None:
            return [read_property(value, name, kind) for value in (first, *rest)]
        # Among parts, only the first can be "none".
        return [read_property(first, name, kind), *[value.properties.get(name) for value in rest]]

    def having(self, name: str) -> list[str]:
        """The attributes that `*.name` stands for."""
        if name == "lead_days":
            return [
                id_
                for id_, attribute in self.written.items()
                if any(value.lead_days is not None for value in attribute.values)
            ]
        return [
            id_ for id_, attribute in self.written.items() if attribute.values and name in self.kinds(id_)
        ]
