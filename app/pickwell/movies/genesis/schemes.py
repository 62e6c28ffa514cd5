"""Artificial viewers who rate every film, by the schemes of the paper's section 5.3 or the informed prior."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from pickwell.base.arrays import Doubles
from pickwell.base.errors import InvalidInputError
from pickwell.core.text.tfidf import count_terms, vocabulary_of
from pickwell.core.text.tokens import stems
from pickwell.movies.content import cast_terms
from pickwell.movies.films import OVERALL_LIST, Film
from pickwell.movies.genesis.informed import Prior
from pickwell.movies.ratings import Floats
from pickwell.movies.scale import Scale
from pickwell.movies.settings import Scheme

PROFILES = 50
CLUSTERS = 75
FEWEST_FILMS_PER_STEM, MOST_FILMS_PER_STEM = 2, 500
ASPECT_ITERATIONS = 40
PAPER_TOP = 5
NEARLY_CERTAIN = 1 - 1e-6


def lack_of(scheme: Scheme, films: Sequence[Film], list_weights: Mapping[str, float]) -> str | None:
    """What the scheme needs and the films do not have, if anything."""
    if scheme.endswith("_ranks"):
        lists = {name for film in films for name in film.ranks}
        if not lists:
            return "films with a rank: import them with a column such as top_rank"
        if absent := sorted(list_weights.keys() - lists):
            return f"a column {absent[0]}_rank, since PICKWELL_MOVIE_LIST_WEIGHTS names that list"
    if scheme.endswith("_clusters") and not _shared_terms(films).shape[1]:
        return "films that share actors or words of their plots: import them with a column plot or actors"
    return None


def check_scheme(scheme: Scheme, films: Sequence[Film], list_weights: Mapping[str, float]) -> None:
    if lack := lack_of(scheme, films, list_weights):
        raise InvalidInputError(f"The scheme {scheme} needs {lack}.", field="scheme", value=scheme)


class Raters:
    """A scheme's name says how the chance of liking a film is drawn, and then what adjusts its odds."""

    def __init__(
        self,
        films: Sequence[Film],
        scale: Scale,
        prior: Prior,
        list_weights: Mapping[str, float],
        clusters: int = CLUSTERS,
    ) -> None:
        self._films, self._scale, self._prior = films, scale, prior
        self._list_weights, self._clusters = list_weights, clusters
        self._memberships: Doubles | None = None

    def lack_of(self, scheme: Scheme) -> str | None:
        return lack_of(scheme, self._films, self._list_weights)

    def sample(self, scheme: Scheme, count: int, random: np.random.Generator) -> Floats:
        """Stars, viewers by films."""
        if scheme == "informed":
            return self._prior.rate_everything(count, random)
        base, _, extension = scheme.partition("_")
        shape = (count, len(self._films))
        liking = random.random(shape) if base == "random" else np.full(shape, 0.5)
        if extension == "ranks":
            lists = list_shares(self._films, self._list_weights)
            factors = np.stack([rank_factors(self._films, name) for name in lists])
            liking = with_odds_times(liking, random.choice(factors, count, p=list(lists.values())))
        elif extension == "clusters":
            liking = with_odds_times(liking, self._cluster_odds(count, random))
        return self._rate(liking, random)

    def _cluster_odds(self, count: int, random: np.random.Generator) -> Doubles:
        """Equations 10 and 11: each viewer likes two different clusters."""
        if self._memberships is None:
            self._memberships = plot_clusters(self._films, self._clusters)
        chosen = np.argsort(random.random((count, self._clusters)), axis=1)[:, :2]
        either = np.minimum(self._memberships.T[chosen].sum(axis=1), NEARLY_CERTAIN)
        return np.asarray(either / (1 - either))

    def _rate(self, liking: Doubles, random: np.random.Generator) -> Floats:
        """Equation 3, within each viewer's own range. It is drawn on the paper's scale and then stretched."""
        mean = random.uniform(0.5, PAPER_TOP - 0.5, (len(liking), 1))
        deviation = random.uniform(0.5, np.minimum(mean, PAPER_TOP - mean))
        expected = (mean + deviation) * liking + (mean - deviation) * (1 - liking)
        scale = self._scale
        steps = np.round(expected / PAPER_TOP * (scale.high - scale.low) / scale.step)
        return np.asarray(scale.stars(np.minimum(scale.low + steps * scale.step, scale.high)), np.float32)


def with_odds_times(probability: Doubles, factor: Doubles) -> Doubles:
    """Equations 4 and 9."""
    return probability * factor / (probability * factor + 1 - probability)


def rank_factors(films: Sequence[Film], name: str) -> Doubles:
    """Equation 5: what the odds of a follower of this list are multiplied by."""
    lowness = (_positions(films, name) + _positions(films, OVERALL_LIST) + 1) / (2 * len(films) + 2)
    return (1 - lowness) / 0.5


def _positions(films: Sequence[Film], name: str) -> Doubles:
    """Places among the catalogue's films. Unlisted ones share the middle of the places left."""
    listed = sorted((film.ranks[name], at) for at, film in enumerate(films) if name in film.ranks)
    positions = np.full(len(films), (len(films) + len(listed)) / 2)
    positions[[at for _, at in listed]] = np.arange(1, len(listed) + 1)
    return positions


def list_shares(films: Sequence[Film], weights: Mapping[str, float]) -> dict[str, float]:
    """The share of viewers who follow each list: as given, by equation 8 for two lists, or else equal."""
    names = sorted({name for film in films for name in film.ranks} - {OVERALL_LIST}) or [OVERALL_LIST]
    if not weights and len(names) == 2:
        first, second = names
        solved = [
            (ranks[OVERALL_LIST] - ranks[second]) / (ranks[first] - ranks[second])
            for ranks in (film.ranks for film in films)
            if ranks.keys() >= {first, second, OVERALL_LIST} and ranks[first] != ranks[second]
        ]
        if possible := [share for share in solved if 0 <= share <= 1]:
            weights = {first: float(np.mean(possible)), second: 1 - float(np.mean(possible))}
    weights = weights or dict.fromkeys(names, 1.0)
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def _shared_terms(films: Sequence[Film]) -> csr_array:
    """Films by the stems of their plots and their actors, without the rarest and the commonest."""
    terms = [stems(film.plot) + cast_terms(film) for film in films]
    counts = count_terms(terms, vocabulary_of(terms))
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    return counts[:, np.flatnonzero((spread >= FEWEST_FILMS_PER_STEM) & (spread <= MOST_FILMS_PER_STEM))]


def plot_clusters(films: Sequence[Film], count: int) -> Doubles:
    """Pr(cluster | film), by the aspect model. A film without a plot or cast belongs to all alike.

    Non-negative factorisation under Kullback-Leibler loss maximises the same likelihood.
    """
    from sklearn.decomposition import NMF

    counts = _shared_terms(films)
    joint = np.full((len(films), count), 1e-9)
    if counts.shape[1]:
        aspects = NMF(
            count,
            init="random",
            solver="mu",
            beta_loss="kullback-leibler",
            max_iter=ASPECT_ITERATIONS,
            tol=0,
            random_state=0,
        )
        joint += aspects.fit_transform(counts) * aspects.components_.sum(axis=1)
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))
