"""Measures of how good predictions and lists are, with their confidence intervals and significance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def mean_absolute_error(predicted: ArrayLike, actual: ArrayLike) -> float:
    return float(np.mean(np.abs(np.subtract(predicted, actual))))


def root_mean_squared_error(predicted: ArrayLike, actual: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.square(np.subtract(predicted, actual)))))


def ndcg(ranked: ArrayLike, relevant: ArrayLike, n: int = 10) -> float:
    """Normalised discounted cumulative gain of the first `n` items; NaN when nothing is relevant."""
    hits = np.isin(np.asarray(ranked)[:n], relevant)
    discounts = 1 / np.log2(np.arange(2, n + 2))
    best = discounts[: np.size(relevant)].sum()
    return float(discounts[: len(hits)] @ hits / best) if best else float("nan")


def half_life_utility(ratings_in_order: ArrayLike, neutral: float = 3, half_life: float = 5) -> float:
    """One user's term of the Rank Score (Breese, Heckerman and Kadie, 1998)."""
    gains = np.maximum(np.asarray(ratings_in_order, dtype=float) - neutral, 0)
    return float(gains @ 0.5 ** (np.arange(len(gains)) / (half_life - 1)))


def calibration_error(confidence: ArrayLike, correct: ArrayLike, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over equal-width bins."""
    stated = np.asarray(confidence, dtype=float)
    if not len(stated):
        return float("nan")
    bin_of = np.minimum((stated * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_of, weights=stated - np.asarray(correct, dtype=float))
    return float(np.abs(gaps).sum() / len(stated))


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
