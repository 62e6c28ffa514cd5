"""The numbers that `auto` fits to each product, and where they start."""

from collections.abc import Mapping

import numpy as np

from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats

Settings = Mapping[str, Floats]

DEFAULTS = {
    # name: (value, axes). One axis runs over the attribute predicted; two over the selected one and that.
    "mismatch_cost": (1.0, 2),
    "pair_power": (0.3, 2),
    "near_power": (0.8, 1),
    "popularity_power": (0.2, 1),
    "log_near_floor": (-2.5, 1),
    "log_guess_votes": (0.5, 1),
    "count_power": (0.2, 0),
    "log_outdated_near": (-0.5, 0),
    "log_outdated_exact": (-1.0, 0),
    "log_pair_smoothing": (1.0, 0),
    "pair_damping": (0.5, 0),
    "guess_growth": (0.2, 0),
}


def default_settings(attributes: int) -> dict[str, Floats]:
    return {
        name: np.full((attributes,) * axes, value, np.float32) for name, (value, axes) in DEFAULTS.items()
    }


def settings_for(settings: Settings, attributes: Rows) -> dict[str, Floats]:
    return {name: array[np.ix_(*[attributes] * array.ndim)] for name, array in settings.items()}
