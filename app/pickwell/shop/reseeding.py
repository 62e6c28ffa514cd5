"""Replaces the artificial profiles of a product or of the films, in one step, and never touches real data."""

from pickwell.base import limits
from pickwell.base.context import Service
from pickwell.base.errors import InvalidInputError, NotFoundError, unknown
from pickwell.base.progress import Progress, silent
from pickwell.genesis.prior_file import read_prior
from pickwell.genesis.sampler import DEFAULT_PROFILES, sample_profiles
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.recommendations.service import Recommendations

MOVIES = "movies"
DEFAULT_SEED = 0


def artificial_profiles(
    live: LiveProduct, count: int, seed: int = DEFAULT_SEED, progress: Progress = silent
) -> ConfigurationBatch:
    builds = sample_profiles(live.configurator, read_prior(live.product), count, seed, progress)
    return ConfigurationBatch.from_choices(live.index, builds)


class Genesis(Service):
    def reseed(
        self,
        target: str,
        profiles: int | None = None,
        seed: int | None = None,
        progress: Progress = silent,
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
        if target == MOVIES:
            from pickwell.movies.service import Movies

            self.context.seed(Movies)
            return self.context.get(Movies).reseed(profiles, seed, progress)
        products, recommendations = self.context.get(Products), self.context.get(Recommendations)
        with products.changing(target) as live:
            if live is None:
                raise unknown("target", "target", target, [*products.names(), MOVIES], NotFoundError)
            batch = artificial_profiles(
                live, DEFAULT_PROFILES if profiles is None else profiles, seed, progress
            )
            prepared = recommendations.prepare_artificial(batch)
            with self.database.write() as connection:
                recommendations.replace_artificial(connection, target, prepared)
        return len(batch)
