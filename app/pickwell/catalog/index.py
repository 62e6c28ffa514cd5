"""Translation between the ids that clients send and the positions that algorithms use."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pickwell.base.errors import InvalidInputError, unknown
from pickwell.catalog.model import Product

OPEN = -1

Choices = NDArray[np.int32]
"""A value index for each attribute, or `OPEN`. A build is one with nothing open."""


class ProductIndex:
    def __init__(self, product: Product) -> None:
        self.attribute_ids = [attribute.id for attribute in product.attributes]
        self.value_ids = [tuple(value.id for value in attribute.values) for attribute in product.attributes]
        self._computed = {computed.id for computed in product.computed}
        self.attribute_positions = {id_: position for position, id_ in enumerate(self.attribute_ids)}
        self.value_positions = [{id_: position for position, id_ in enumerate(ids)} for ids in self.value_ids]

    def attribute(self, attribute_id: str, field: str = "attribute") -> int:
        if attribute_id not in self.attribute_positions:
            if attribute_id in self._computed:
                message = (
                    f"{attribute_id} is computed from the other choices, and has no values to choose from."
                )
                raise InvalidInputError(message, field=field, value=attribute_id)
            raise unknown("attribute", field, attribute_id, self.attribute_ids)
        return self.attribute_positions[attribute_id]

    def value(self, attribute: int, value_id: str, field: str = "selections") -> int:
        if value_id not in self.value_positions[attribute]:
            name = self.attribute_ids[attribute]
            raise unknown(f"{name} value", f"{field}.{name}", value_id, self.value_ids[attribute])
        return self.value_positions[attribute][value_id]

    def encode(self, selections: Mapping[str, str], field: str = "selections") -> Choices:
        choices = [OPEN] * len(self.attribute_ids)
        for attribute_id, value_id in selections.items():
            attribute = self.attribute(attribute_id, field)
            choices[attribute] = self.value(attribute, value_id, field)
        return np.array(choices, dtype=np.int32)

    def decode(self, choices: Choices) -> dict[str, str]:
        return {
            self.attribute_ids[attribute]: self.value_ids[attribute][value]
            for attribute, value in enumerate(choices.tolist())
            if value != OPEN
        }
