"""Artificial profiles of a product, sampled as in Paper III, section 4.1.

The paper takes the attributes in random order, and draws each from its posterior given the picks so
far, over the values that the configurator allows. This draws from the same distribution with less
work. Each profile carries one joint sample from its posterior, and proposes that sample's value. If
the configurator accepts it, the sample is also one from the next posterior. Only a refusal needs
inference: the joint sample is drawn again, with the refused value as evidence where that is cheap.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pickwell.base.errors import ConflictError
from pickwell.base.progress import Progress, silent
from pickwell.catalog.facets import Facets
from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.genesis.drafts import FacetDrafts
from pickwell.genesis.inference import Inference, draw
from pickwell.genesis.network import Floats, softened
from pickwell.genesis.prior import NO_NODE, Prior

Rows = NDArray[np.intp]

DEFAULT_PROFILES = 2_000
DEFAULT_SEED = 0
BATCH_PROFILES = 2_500
BATCH_CELLS = 4_000_000
"""Bounds the memory of one batch's tables."""
REFUSALS_BEFORE_ASKING = 16
"""After this many for one attribute, listing its valid values is quicker than guessing on."""
VALUES_PER_REFUSAL = 200
"""Listing takes longer for a long attribute, so each so many values allow one more refusal."""
MOST_FURTHER_REFUSALS = 32
"""The longest lists make a guess slower too."""
SHORT_LIST = 128
"""Up to this many values, each refused one is remembered."""
MANY_ATTRIBUTES = 100
"""With more, a profile takes all that the net says nothing of in one go, up to the next that it does."""
RUN_TRIES = 500_000
LISTING_WORK = 2_000_000
LEAST_YIELD = 0.05
SOFTENING = 0.01


def sample_profiles(
    configurator: Configurator, prior: Prior, count: int, seed: int, progress: Progress = silent
) -> Choices:
    """`count` valid builds, one in each row. The same seed gives the same builds.

    `progress` is called often, so it may stop the work by raising.
    """
    rng = np.random.default_rng(seed)
    facets = Facets(configurator.product)
    values = _Values(prior, facets.leading)
    inference = Inference(prior.network)
    is_softened = False
    largest = max(
        1,
        min(BATCH_PROFILES, BATCH_CELLS // max(inference.cells, len(prior.network) * values.most_states, 1)),
    )
    batches = [np.empty((0, len(facets.lowered.attributes)), np.int32)]
    done = 0
    while done < count:
        # A few spare ones make up for those discarded, without another round.
        size = min(largest, (count - done) * 11 // 10 + 20)
        pulse = partial(progress, done / count)
        drafts = FacetDrafts(configurator, facets, prior, size, rng, pulse, mixing=is_softened)
        batch = _Batch(drafts, values, inference, size, rng, pulse)
        batches.append(batch.run())
        done += len(batches[-1])
        if len(batches[-1]) < LEAST_YIELD * size:
            if is_softened:
                raise ConflictError("No profile can be sampled: no complete build is valid and in stock.")
            # The net rules out nearly all that the catalogue offers, or a quantity must be mixed.
            inference, is_softened = Inference(softened(prior.network, SOFTENING)), True
        progress(min(1.0, done / count))
    return np.concatenate(batches)[:count]


class _Values:
    """Draws a value once the net has given its state. All stand in one row, by attribute and state."""

    def __init__(self, prior: Prior, facets: int) -> None:
        ties = prior.ties[:facets]
        self.nodes = np.array([tie.node for tie in ties], np.intp)
        self.counts = np.array([len(tie.shares) for tie in ties])
        self.state_counts = [len(node.states) for node in prior.network]
        self.most_states = max(self.state_counts, default=1)
        self.short_states = np.zeros((len(ties), SHORT_LIST), np.intp)
        self.short_shares = np.zeros(self.short_states.shape)
        """Filled for the attributes whose values fit."""
        for attribute in np.flatnonzero(self.counts <= SHORT_LIST):
            self.short_states[attribute, : self.counts[attribute]] = ties[attribute].states
            self.short_shares[attribute, : self.counts[attribute]] = ties[attribute].shares

        groups = np.concatenate([a * self.most_states + tie.states for a, tie in enumerate(ties)])
        by_group = np.argsort(groups, kind="stable")
        self._values = np.concatenate([np.arange(count) for count in self.counts])[by_group]
        self._shares = np.concatenate([tie.shares for tie in ties])[by_group]
        self._running = np.append(0, self._shares.cumsum())
        self._starts = np.searchsorted(groups[by_group], np.arange(len(ties) * self.most_states + 1))

    def draw(self, attributes: Rows, states: Rows, rng: np.random.Generator) -> Rows:
        """A value of each attribute in the given state, or `OPEN` where that state has none."""
        groups = attributes * self.most_states + states
        start, end = self._starts[groups], self._starts[groups + 1]
        found = np.searchsorted(self._running, self._running[start] + rng.random(len(groups)), "right") - 1
        return np.where(start < end, self._values[np.minimum(found, end - 1)], OPEN)

    def shuffled(self, attributes: Rows, rng: np.random.Generator) -> tuple[Rows, Rows]:
        """All values of these short lists, as a place in `attributes` and a value each.

        They come in such an order that the first to fit is a draw from those that fit.
        """
        counts = self.counts[attributes]
        places = np.repeat(np.arange(len(attributes)), counts)
        values = np.arange(len(places)) - (counts.cumsum() - counts)[places]
        shares, waits = self.short_shares[attributes[places], values], rng.standard_exponential(len(places))
        order = np.argsort(places + 0.5 * waits / (waits + shares), kind="stable")
        order = order[shares[order] > 0]
        return places[order], values[order]

    def draw_among(
        self, attribute: int, valid: NDArray[np.bool_], rng: np.random.Generator
    ) -> tuple[Floats, Rows]:
        """For each state: the share of its values that are valid and, if above 0, one of those."""
        starts = self._starts[attribute * self.most_states :][: self.most_states + 1]
        own = slice(starts[0], starts[-1])
        running = np.append(0, np.cumsum(self._shares[own] * valid[self._values[own]]))
        bounds = running[starts - starts[0]]
        shares = np.diff(bounds)
        found = np.searchsorted(running, bounds[:-1] + shares * rng.random(len(shares)), "right") - 1
        return shares, self._values[own].take(found, mode="clip")


class _Batch:
    def __init__(
        self,
        drafts: FacetDrafts,
        values: _Values,
        inference: Inference,
        size: int,
        rng: np.random.Generator,
        pulse: Callable[[], None],
    ) -> None:
        self._drafts, self._values, self._inference, self._rng = drafts, values, inference, rng
        self._pulse = pulse
        self._order = rng.permuted(np.tile(np.arange(len(values.nodes)), (size, 1)), axis=1)
        if drafts.turns.any():
            self._order = np.take_along_axis(self._order, drafts.turns[self._order].argsort(1, "stable"), 1)
        self._picks = np.zeros(size, np.intp)
        self._is_plain = (values.nodes == NO_NODE) & (values.counts <= SHORT_LIST) & ~drafts.is_bundle
        self._is_plain &= len(values.nodes) > MANY_ATTRIBUTES
        self._refusals = np.zeros(size, np.intp)
        self._refused = np.zeros((size, SHORT_LIST), np.bool_)
        # Both end in a spare node, which is where NO_NODE lands.
        self._evidence = np.ones((len(values.state_counts) + 1, values.most_states, size))
        self._joint = np.zeros((len(values.state_counts) + 1, size), np.intp)
        self._joint[:NO_NODE], _ = inference.sample({}, size, rng)

    def run(self) -> Choices:
        """The profiles that were completed. As in the paper, one with nothing left to pick is discarded."""
        rows = self._past_plain(np.arange(len(self._order)))
        proposed = self._propose(rows)
        while len(rows):
            self._pulse()
            accepted = proposed != OPEN
            tried = rows[accepted]
            accepted[accepted] = self._drafts.try_choose(tried, self._attributes(tried), proposed[accepted])
            advancing = self._advance(rows[accepted])
            retrying, alternatives = self._retry(rows[~accepted], proposed[~accepted])
            rows = np.concatenate([advancing, retrying])
            proposed = np.concatenate([self._propose(advancing), alternatives])
        return self._drafts.builds()

    def _past_plain(self, rows: Rows) -> Rows:
        """Picks each row's next attributes while they are plain. Returns the rows that have any left.

        The solver gets one row after another, which spares it starting each again and again.
        """
        width = self._order.shape[1]
        step = max(1, RUN_TRIES // self._values.counts.sum())
        for start in range(0, len(rows) if self._is_plain.any() else 0, step):
            self._pulse()
            some = rows[start : start + step]
            order, is_ahead = self._order[some], np.arange(width) >= self._picks[some, None]
            in_run = is_ahead & np.logical_and.accumulate(self._is_plain[order] | ~is_ahead, axis=1)
            attributes, lengths = order[in_run], in_run.sum(axis=1)
            picks, values = self._values.shuffled(attributes, self._rng)
            self._drafts.try_choose(np.repeat(some, lengths)[picks], attributes[picks], values)
            self._picks[some] += lengths
        return rows.compress(self._picks[rows] < width)

    def _attributes(self, rows: Rows) -> Rows:
        return self._order[rows, self._picks[rows]]

    def _propose(self, rows: Rows) -> Rows:
        attributes = self._attributes(rows)
        return self._values.draw(attributes, self._joint[self._values.nodes[attributes], rows], self._rng)

    def _advance(self, rows: Rows) -> Rows:
        """Make each pick evidence; returns the rows that have attributes left."""
        nodes = self._values.nodes[self._attributes(rows)]
        self._evidence[nodes, :, rows] = np.arange(self._values.most_states) == self._joint[nodes, rows, None]
        self._refused[rows[self._refusals[rows] > 0]] = False
        self._refusals[rows] = 0
        self._picks[rows] += 1
        return self._past_plain(rows)

    def _retry(self, rows: Rows, refused: Rows) -> tuple[Rows, Rows]:
        """The rows that can go on, each with a draw from its posterior over the values still in doubt."""
        if not len(rows):
            return rows, refused
        values, rng, attributes = self._values, self._rng, self._attributes(rows)
        nodes, counts = values.nodes[attributes], values.counts[attributes]
        self._refusals[rows] += 1
        further = np.minimum(counts // VALUES_PER_REFUSAL, MOST_FURTHER_REFUSALS)
        is_stuck = self._refusals[rows] >= REFUSALS_BEFORE_ASKING + further
        is_short = ~is_stuck & (counts <= SHORT_LIST)

        # One value of a long list weighs so little that it is simply left in.
        likelihoods = np.ones((len(rows), values.most_states))
        is_named = is_short & (refused != OPEN)
        self._refused[rows[is_named], refused[is_named]] = True
        width = counts[is_short].max(initial=1)
        shares = values.short_shares[attributes[is_short], :width] * ~self._refused[rows[is_short], :width]
        states = values.short_states[attributes[is_short], :width]
        likelihoods[is_short] = _by_state(shares, states, values.most_states)
        offers = {}
        for place in np.flatnonzero(is_stuck).tolist():
            attribute = int(attributes[place])
            valid = self._drafts.valid(rows[place], attribute, Deadline(LISTING_WORK))
            likelihoods[place], offers[place] = values.draw_among(attribute, valid, rng)

        self._evidence[nodes, :, rows] = likelihoods
        possible, tied = likelihoods.sum(axis=1) > 0, nodes != NO_NODE
        if tied.any():
            known = self._evidence[:, :, rows[tied]]
            evidence = {node: known[node, :count] for node, count in enumerate(values.state_counts)}
            self._joint[:NO_NODE, rows[tied]], consistent = self._inference.sample(evidence, tied.sum(), rng)
            possible[tied] &= consistent
        drawn = self._joint[nodes, rows]
        alternatives = values.draw(attributes, drawn, rng)
        alternatives[is_short] = draw((shares * (states == drawn[is_short, None])).T, rng)
        for place, by_state in offers.items():
            alternatives[place] = by_state[drawn[place]]
        return rows[possible], alternatives[possible]


def _by_state(shares: Floats, states: Rows, state_count: int) -> Floats:
    cells = np.arange(len(shares))[:, None] * state_count + states
    totals = np.bincount(cells.ravel(), shares.ravel(), len(shares) * state_count)
    return totals.reshape(len(shares), state_count).astype(np.float64)
