"""A product's artificial profiles: shoppers who are as the net believes, and who take the shop's advice."""

import math
from dataclasses import replace

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.base.progress import Progress, silent
from pickwell.catalog.facets import Facets
from pickwell.catalog.index import Choices
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.faceted import Faceted
from pickwell.genesis.network import Floats
from pickwell.genesis.prior import NO_NODE, Prior
from pickwell.genesis.prior_file import read_prior
from pickwell.genesis.sampler import sample_profiles

TRIAL_PROFILES = 400
MOST_SURPLUS = 3
RAKING_ROUNDS = 5
SURVEY_WORK = 60_000_000
"""A few seconds. A value that is still undecided counts as possible, and the sampler finds out."""


def profiles_for(configurator: Configurator, count: int, seed: int, progress: Progress = silent) -> Choices:
    """Sampled as in the paper, and then thinned out so that the first beliefs hold.

    A part that is picked early can rule out an answer, so the paper's procedure alone turns a belief of 85%
    in games into 65%.
    """
    facets = Facets(configurator.product)
    advised, prior = _advised(configurator, facets, progress)
    first = [
        position
        for position, (attribute, tie) in enumerate(zip(facets.product.attributes, prior.ties, strict=True))
        if attribute.category is None and tie.node != NO_NODE and not prior.network[tie.node].parents
    ]
    if not first or not count:
        return sample_profiles(advised, prior, count, seed, progress)
    trial = sample_profiles(advised, prior, TRIAL_PROFILES, seed, lambda _: progress(0))
    surplus = np.clip(np.quantile(_weights(facets.read(trial), prior, first), 0.95), 1, MOST_SURPLUS)
    pool = sample_profiles(advised, prior, math.ceil(count * surplus), seed, progress)
    # In order of the answers, evenly spaced draws give each its exact share.
    codes = facets.read(pool)
    order = np.lexsort(codes[:, first].T)
    marks = (np.arange(count) + 0.5) * len(pool) / count
    return np.random.default_rng(seed).permutation(
        pool[order[np.searchsorted(_weights(codes[order], prior, first).cumsum(), marks)]]
    )


def _weights(profiles: Choices, prior: Prior, attributes: list[int]) -> Floats:
    """Averaging 1, and such that these attributes' answers have the shares that the net gives them."""
    weights = np.ones(len(profiles))
    for tie, values in [
        (prior.ties[attribute], profiles[:, attribute]) for attribute in attributes
    ] * RAKING_ROUNDS:
        states = tie.states[values]
        weights *= (
            np.maximum(prior.network[tie.node].table[states], 1e-9) / np.bincount(states, weights)[states]
        )
        weights /= weights.mean()
    return weights


def _advised(configurator: Configurator, facets: Facets, progress: Progress) -> tuple[Configurator, Prior]:
    """Warnings are made binding, but for those on an attribute that would then lose all values of a state."""
    product, possible = configurator.product, _possible(configurator, facets)
    prior = read_prior(product, possible)
    binding = [parsed for parsed in configurator.rulebook.rules if parsed.rule.severity == "warning"]
    while binding:
        progress(0)
        ids = {parsed.rule.id for parsed in binding}
        rules = tuple(
            replace(r, severity="error") for r in product.rules if r.severity == "error" or r.id in ids
        )
        advised = Configurator(replace(product, rules=rules))
        left = _possible(advised, facets)
        lost = {
            variable
            for facet, (tie, before, after) in enumerate(zip(prior.ties, possible, left, strict=False))
            if not np.isin(tie.states[before], tie.states[after]).all()
            for variable in facets.variables_of(facet).tolist()
        }
        # Those on nothing else are the likeliest cause, so they go first.
        wider = [parsed for parsed in binding if not (lost and lost.issuperset(parsed.scope))]
        binding = wider if len(wider) < len(binding) else [p for p in binding if lost.isdisjoint(p.scope)]
        if len(binding) == len(ids):
            return (
                (advised, read_prior(product, left) if lost else prior)
                if all(own.any() for own in left)
                else (configurator, prior)
            )
    return configurator, prior


def _possible(configurator: Configurator, facets: Facets) -> list[Mask]:
    solver = Faceted(configurator, facets, deadline=Deadline(SURVEY_WORK))
    fits = solver.fits(configurator.solver.no_choices, range(facets.leading))
    return np.split(fits.possible, facets.starts[1:])[: facets.leading]
