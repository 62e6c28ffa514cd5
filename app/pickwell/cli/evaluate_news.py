"""`pickwell evaluate news`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from pickwell.base import limits
from pickwell.base.progress import progress
from pickwell.base.terminal import say
from pickwell.cli.groups import AsJson, evaluate_app

ExperimentName = Literal["scaling", "neighbours", "exploration", "churn", "all"]


@evaluate_app.command("news")
def evaluate_news(
    corpus: Annotated[Path, Argument(help="Articles with body and topics: JSON Lines, JSON, CSV or xlsx.")],
    seed: Annotated[int, Option(min=0, help="Of the first run; the next runs count up.")] = 0,
    runs: Annotated[int, Option(min=1, max=1000, help="Intervals and tests take two or more.")] = 1,
    as_json: AsJson = False,
    experiment: Annotated[ExperimentName | None, Option(help="Compare set-ups, as the paper does.")] = None,
    plots: Annotated[Path | None, Option(help="A folder to draw the daily curves in.")] = None,
    agent: Annotated[Literal["default", "paper"], Option(help="Whose learner and forwarding.")] = "default",
    centralized: Annotated[bool, Option("--centralized", help="One agent for all users.")] = False,
    users: Annotated[int, Option(min=1, max=limits.SIMULATED_USERS)] = 100,
    neighbours: Annotated[int, Option(min=1, max=100, help="Of each agent.")] = 6,
    potential: Annotated[int, Option(min=1, help="How many of the neighbours are potential ones.")] = 4,
    exploration: Annotated[float, Option(min=0, max=1, help="The chance of adopting any stranger.")] = 0.3,
    ttl: Annotated[int, Option(min=1, max=4, help="The hops that a like travels.")] = 2,
    offer_days: Annotated[
        int | None, Option(min=1, max=365, help="How long a like stays on offer.  [default: 7; paper: 1]")
    ] = None,
    days: Annotated[int, Option(min=2, max=3650, help="Equal slices of the corpus.")] = 60,
    sources: Annotated[int, Option(min=2, max=1000)] = 10,
    interests: Annotated[int, Option(min=1, help="Topics that each user likes.")] = 6,
    topics: Annotated[int, Option(min=2, help="How many of the rarest topics are interests.")] = 40,
    min_articles: Annotated[int, Option(min=1, help="That a topic needs to be one.")] = 20,
    jobs: Annotated[int | None, Option(min=1, help="Runs at once.  [default: one for each core]")] = None,
) -> None:
    """Simulate news readers and their agents on a labelled corpus."""
    from pickwell.evaluation.news import report
    from pickwell.evaluation.news.corpus import prepare
    from pickwell.evaluation.news.corpus_file import read_corpus
    from pickwell.evaluation.news.experiments import EXPERIMENTS, Experiment, run_all
    from pickwell.evaluation.news.simulator import Setup
    from pickwell.evaluation.report import to_json
    from pickwell.news.agents.agent import PAPER_POLICY, Policy

    policy = PAPER_POLICY if agent == "paper" else Policy()
    policy = replace(policy, neighbours=neighbours, potential=potential, exploration=exploration, ttl=ttl)
    policy = replace(policy, offer_days=offer_days or policy.offer_days)
    base = Setup(policy, centralized and not experiment, users, interests, sources)
    chosen = {name: make(base) for name, make in EXPERIMENTS.items() if experiment in (name, "all")}
    chosen = chosen or {"news": Experiment({"centralized" if centralized else "peer to peer": base})}
    setups = list(dict.fromkeys(setup for each in chosen.values() for setup in each.setups.values()))
    if plots:
        plots.mkdir(parents=True, exist_ok=True)  # A bad folder fails now, not after the runs.

    with progress("Simulating", len(setups) * runs * days) as advance:
        prepared = prepare(read_corpus(corpus), days, topics, min_articles)
        results = run_all(prepared, setups, range(seed, seed + runs), jobs or os.cpu_count() or 1, advance)
    facts = {
        "articles": prepared.library.size,
        "on_topic": int(prepared.on_topic.any(axis=0).sum()),
        "topics": len(prepared.topics),
        "users": users,
        "agent": agent,
        "seed": seed,
        "runs": runs,
    }
    if as_json:
        say(to_json(facts | report.as_object(chosen, results)))
    else:
        say(", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in facts.items()))
        for name, each in chosen.items():
            report.print_experiment(name.capitalize(), each, results)
    if plots:
        for name, each in chosen.items():
            report.plot_experiment(plots / f"{name}.png", each, results)
