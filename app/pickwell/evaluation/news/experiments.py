"""The experiments of Paper I, section 6.3, each with what the paper found."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context

import numpy as np

from pickwell.core.metrics import Estimate, estimate, welch_p_value
from pickwell.evaluation.news.corpus import Corpus
from pickwell.evaluation.news.simulator import Run, Setup, Simulation

MEASURES = ("common_interests", "precision", "recall", "utility")
SIGNIFICANCE = 0.01


@dataclass(frozen=True, slots=True)
class Experiment:
    setups: dict[str, Setup]
    pairs: Sequence[tuple[str, str, str]] = ()
    """Two set-ups and the paper's verdict on each of `MEASURES`: `>`, `<`, `=`, or `.` for none."""


def _with_policy(setup: Setup, neighbours: int, potential: int, exploration: float) -> Setup:
    policy = replace(setup.policy, neighbours=neighbours, potential=potential, exploration=exploration)
    return replace(setup, policy=policy)


def scaling(base: Setup) -> Experiment:
    setups, pairs = {}, []
    for users in (base.users, 4 * base.users):
        apart, together = f"peer to peer, {users} users", f"centralized, {users} users"
        setups[apart] = replace(base, users=users)
        setups[together] = replace(base, users=users, centralized=True)
        pairs.append((apart, together, ".<>="))
    return Experiment(setups, pairs)


def neighbour_split(base: Setup) -> Experiment:
    setups = {
        f"{potential} of {size}": _with_policy(base, size, potential, base.policy.exploration)
        for potential, size in ((4, 6), (6, 6), (2, 6), (2, 3))
    }
    pairs = [
        ("4 of 6", "6 of 6", "===="),
        ("4 of 6", "2 of 6", "==>="),
        ("2 of 6", "6 of 6", ">=<="),
        ("6 of 6", "centralized", ".<>="),
        ("4 of 6", "centralized", ".<>="),
        ("2 of 6", "centralized", ".<><"),
        ("2 of 3", "centralized", ".<=<"),
    ]
    return Experiment(setups | {"centralized": replace(base, centralized=True)}, pairs)


def exploration(base: Setup) -> Experiment:
    size, potential = base.policy.neighbours, base.policy.potential
    chances = ("0.0", "0.1", "0.2", "0.3", "0.5", "0.75", "1.0")
    setups = {chance: _with_policy(base, size, potential, float(chance)) for chance in chances}
    restless = "1.0, no good neighbours"
    setups |= {restless: _with_policy(base, size, size, 1.0), "centralized": replace(base, centralized=True)}
    pairs = [
        ("0.1", "0.0", "<>>>"),
        *((chance, "0.1", "==>=") for chance in ("0.2", "0.3")),
        *(("0.3", chance, "====") for chance in ("0.2", "0.5", "0.75", "1.0")),
        ("0.75", "1.0", "===="),
        ("0.3", restless, ">>>>"),
        ("0.0", "centralized", ".<><"),
        *((chance, "centralized", ".<>=") for chance in chances[1:]),
        (restless, "centralized", ".<><"),
    ]
    return Experiment(setups, pairs)


def churn(base: Setup) -> Experiment:
    """Not in the paper: 30% of the peers vanish halfway, against a network that was always that small."""
    rest = base.users - int(0.3 * base.users)
    setups = {"30% gone halfway": replace(base, leaving=0.3), f"{rest} users": replace(base, users=rest)}
    return Experiment(setups, [("30% gone halfway", f"{rest} users", "....")])


EXPERIMENTS: dict[str, Callable[[Setup], Experiment]] = {
    "scaling": scaling,
    "neighbours": neighbour_split,
    "exploration": exploration,
    "churn": churn,
}


def run_all(
    corpus: Corpus, setups: Sequence[Setup], seeds: range, jobs: int, advance: Callable[[int], None]
) -> dict[Setup, list[Run]]:
    """Calls `advance` with the simulated days as they pass."""
    work = [(setup, seed) for setup in setups for seed in seeds]
    runs: dict[Setup, list[Run]] = {setup: [] for setup in setups}
    for (setup, _), run in zip(work, _results(corpus, work, jobs, advance), strict=True):
        runs[setup].append(run)
    return runs


def _results(
    corpus: Corpus, work: Sequence[tuple[Setup, int]], jobs: int, advance: Callable[[int], None]
) -> Iterator[Run]:
    if min(jobs, len(work)) == 1:
        yield from (Simulation(corpus, setup, seed).run(advance) for setup, seed in work)
        return
    with ProcessPoolExecutor(min(jobs, len(work)), get_context("spawn")) as pool:
        for run in pool.map(_simulate, [corpus] * len(work), *zip(*work, strict=True)):
            advance(len(corpus.days))
            yield run


def _simulate(corpus: Corpus, setup: Setup, seed: int) -> Run:
    return Simulation(corpus, setup, seed).run()


def curve(runs: Sequence[Run], measure: str) -> dict[int, Estimate]:
    """By day, from 1, with the paper's 99% interval."""
    by_day = np.array([getattr(run, measure) for run in runs]).T
    return {day: estimate(values, 1 - SIGNIFICANCE) for day, values in enumerate(by_day, 1)}


@dataclass(frozen=True, slots=True)
class Comparison:
    first: str
    second: str
    measure: str
    p_value: float
    verdict: str
    paper: str | None


def compare(experiment: Experiment, runs: dict[Setup, list[Run]]) -> Iterator[Comparison]:
    """Welch's test on the areas under the curves (section 6.2). It takes two runs."""
    for first, second, findings in experiment.pairs:
        for measure, finding in zip(MEASURES, findings, strict=True):
            a, b = (
                np.array([getattr(run, measure).sum() for run in runs[experiment.setups[name]]])
                for name in (first, second)
            )
            p_value = welch_p_value(a, b)
            if not np.isnan(p_value):
                verdict = "=" if p_value >= SIGNIFICANCE else ">" if a.mean() > b.mean() else "<"
                yield Comparison(
                    first, second, measure, p_value, verdict, None if finding == "." else finding
                )
