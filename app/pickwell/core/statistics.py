"""Confidence intervals and significance, for the evaluations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    margin: float
    """Half the width of the confidence interval; NaN from a single sample."""

    def __format__(self, spec: str) -> str:
        if np.isnan(self.margin):
            return format(self.mean, spec)
        return f"{self.mean:{spec}} ± {self.margin:{spec}}"


def estimate(samples: ArrayLike, confidence: float = 0.95) -> Estimate:
    """The mean with its interval by Student's t. Samples that are NaN are left out."""
    from scipy.special import stdtrit

    values = np.asarray(samples, dtype=float)
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else np.nan, np.nan)
    quantile = stdtrit(len(values) - 1, (1 + confidence) / 2)
    return Estimate(float(values.mean()), float(quantile * values.std(ddof=1) / np.sqrt(len(values))))


def welch_p_value(first: ArrayLike, second: ArrayLike) -> float:
    """Two-sided p-value of Welch's test for equal means; NaN with fewer than two samples on a side."""
    from scipy.stats import ttest_ind

    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if min(len(a), len(b)) < 2:
        return np.nan
    if np.ptp(a) == np.ptp(b) == 0:
        return float(a[0] == b[0])
    return float(ttest_ind(a, b, equal_var=False).pvalue)
