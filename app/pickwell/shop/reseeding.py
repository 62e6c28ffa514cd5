"""Replaces the artificial profiles of a product or of the films, in one step, and never touches real data."""

from typing import cast, get_args

from pickwell.base import limits
from pickwell.base.context import Service
from pickwell.base.errors import InvalidInputError, NotFoundError, unknown
from pickwell.base.progress import Progress, silent
from pickwell.genesis.sampler import DEFAULT_PROFILES, DEFAULT_SEED
from pickwell.movies.service import Movies
from pickwell.movies.settings import Scheme
from pickwell.recommend.training import artificial_profiles
from pickwell.shop.products.service import MOVIES, Products
from pickwell.shop.recommendations.service import Recommendations


class Genesis(Service):
    _movies: Movies
    _products: Products
    _recommendations: Recommendations

    def reseed(
        self,
        target: str,
        profiles: int | None = None,
        seed: int | None = None,
        progress: Progress = silent,
        scheme: str | None = None,
    ) -> int:
        """How many artificial profiles `target` now has. `progress` is told the share that is done."""
        if profiles is not None and not 0 <= profiles <= limits.PROFILES:
            raise InvalidInputError(
                f"Ask for 0 to {limits.PROFILES:,} profiles.", field="profiles", value=profiles
            )
        seed = DEFAULT_SEED if seed is None else seed
        if not 0 <= seed < 2**63:
            raise InvalidInputError(
                "A seed is a whole number from 0 to 2^63 - 1.", field="seed", value=str(seed)
            )
        if scheme is not None and target != MOVIES:
            raise InvalidInputError(
                "A scheme goes only with the target movies.", field="scheme", value=scheme
            )
        if scheme is not None and scheme not in get_args(Scheme):
            raise unknown("scheme", "scheme", scheme, get_args(Scheme))
        if target == MOVIES:
            self.context.seed(Movies)
            return self._movies.reseed(profiles, seed, progress, cast(Scheme | None, scheme))
        with self._products.changing(target) as live:
            if live is None:
                raise unknown("target", "target", target, [*self._products.names(), MOVIES], NotFoundError)
            batch = artificial_profiles(
                live.configurator, DEFAULT_PROFILES if profiles is None else profiles, seed, progress
            )
            prepared = self._recommendations.prepare_artificial(batch)
            with self.database.write() as connection:
                self._recommendations.replace_artificial(connection, target, prepared)
        return len(batch)
