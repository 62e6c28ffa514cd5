"""`pickwell import movies` and `pickwell evaluate movies`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast, get_args

import typer

from pickwell.base.errors import InvalidInputError, unknown
from pickwell.base.progress import progress, progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import AsJson, evaluate_app, import_app

if TYPE_CHECKING:
    from pickwell.movies.readers.dataset import Dataset

USUAL_SCHEMES = ("random", "random_ranks", "constant_clusters", "informed")
MOST_RATERS = 1000

Source = Annotated[
    Path,
    typer.Argument(help="A MovieLens folder, a folder with items.csv and ratings.csv, or a file of films."),
]
RatingsFile = Annotated[Path | None, typer.Option(help="The file of ratings, if it is not in the folder.")]
ScaleEnds = Annotated[
    tuple[float, float] | None,
    typer.Option(
        metavar="LOW HIGH", help="The rating scale; by default, the usual one that fits the ratings."
    ),
]
Protocol = Literal["all", "time", "given-5", "five-fold"]


def _read(path: Path, ratings: Path | None, ends: tuple[float, float] | None) -> "Dataset":
    from pickwell.movies.readers.dataset import read_dataset
    from pickwell.movies.scale import Scale

    if ends and not -1e9 < ends[0] < ends[1] < 1e9:
        raise InvalidInputError("--scale takes the lowest rating and then the highest, such as: --scale 1 7")
    with progress_bar("Reading"):
        return read_dataset(path, ratings, Scale(*ends) if ends else None)


@import_app.command("movies")
def import_movies(
    path: Source,
    ratings: RatingsFile = None,
    scale: ScaleEnds = None,
    client: Annotated[
        str | None, typer.Option(help="The API client whose user ids the ratings hold. Default: admin.")
    ] = None,
) -> None:
    """Replace the films and, if there is a file of them, the imported ratings. What users entered is kept."""
    from pickwell.base.access import ADMIN_CLIENT, Access
    from pickwell.base.context import open_context
    from pickwell.movies.service import Movies

    dataset = _read(path, ratings, scale)
    with progress_bar("Storing and training") as report, open_context() as context:
        deleted = context.get(Movies).replace_catalogue(dataset, client, report)
        keys = context.get(Access).keys()
        kept = None if dataset.has_ratings_file else context.get(Movies).scale_of_imported()
    informed = sum(film.average is not None for film in dataset.films)
    say(
        f"Imported {len(dataset.films):,} films ({informed:,} with an outside average) and "
        f"{len(dataset.values):,} ratings by {len(dataset.user_ids):,} users."
    )
    for note in (f"Ratings run from {kept or dataset.scale}.", *dataset.notes):
        say(note)
    if kept:
        say("The ratings imported before stay, on their scale. Only a file of ratings replaces them.")
    if deleted:
        say(f"Of these, ratings left out because their users have deleted them: {deleted:,}.")
    if dataset.user_ids:
        client = client or ADMIN_CLIENT
        yet = "" if client in {ADMIN_CLIENT, *(key.client for key in keys)} else ", which has no API key yet"
        say(f"The users belong to the client {client!r}{yet}. --client chooses another.")


@evaluate_app.command("movies")
def evaluate_movies(
    path: Source,
    ratings: RatingsFile = None,
    scale: ScaleEnds = None,
    protocol: Annotated[
        Protocol, typer.Option(help="By time, new users as real ones arrive, or random folds.")
    ] = "all",
    runs: Annotated[int, typer.Option(min=1, max=1000, help="Repetitions of Given 5.")] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    scheme: Annotated[
        list[str] | None,
        typer.Option(
            help="Artificial profiles for kNN; may be repeated: informed, random or constant, "
            "the last two also with _ranks or _clusters."
        ),
    ] = None,
    profiles: Annotated[int, typer.Option(min=1, max=MOST_RATERS, help="How many of each scheme.")] = 50,
    clusters: Annotated[int, typer.Option(min=2, max=MOST_RATERS, help="Clusters of plots.")] = 75,
    default_voting: Annotated[bool, typer.Option("--default-voting", help="For kNN in Given 5.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Draw Given 5 to this PNG, SVG or PDF file.")] = None,
    json: AsJson = False,
) -> None:
    """Measure the film recommenders on held-out ratings. The database is not touched."""
    from pickwell.evaluation.movies import cold, splits, tables, timeline, warm
    from pickwell.evaluation.report import to_json
    from pickwell.movies.genesis.schemes import check_scheme
    from pickwell.movies.model import Trainer
    from pickwell.movies.settings import MovieSettings, Scheme

    for name in scheme or ():
        if name not in get_args(Scheme):
            raise unknown("scheme", "scheme", name, get_args(Scheme))
    if plot and protocol not in ("all", "given-5"):
        raise InvalidInputError(f"--plot draws Given 5, so it does not go with --protocol {protocol}.")
    dataset, settings = _read(path, ratings, scale), MovieSettings.load()
    with progress_bar("Indexing the films"):
        trainer, real = Trainer(dataset.films, dataset.scale, settings, clusters), dataset.ratings()
    schemes = cast(list[Scheme], scheme or USUAL_SCHEMES)
    for asked in schemes if scheme else ():
        check_scheme(asked, dataset.films, settings.movie_list_weights)
    outcomes, points, standings = [], [], []
    if protocol in ("all", "time"):
        with progress("Split by time", len(timeline.REPORTED)) as advance:
            outcomes = timeline.outcomes(trainer, real, seed, advance)
        if not outcomes and protocol == "time":
            raise InvalidInputError("A split by time needs dated ratings, and users who rate over time.")
    if protocol in ("all", "given-5"):
        with progress("Given 5", runs * len(cold.SIZES)) as advance:
            points = cold.cold_start(
                trainer,
                real,
                dataset.scale,
                [usable for usable in schemes if not trainer.raters.lack_of(usable)],
                runs=runs,
                seed=seed,
                profiles=profiles,
                default_voting=default_voting,
                advance=advance,
            )
    if protocol in ("all", "five-fold"):
        with progress("Five folds", splits.FOLDS * len(warm.ALGORITHMS)) as advance:
            standings = warm.warm_standings(trainer, real, dataset.scale, seed, advance)
    if json:
        say(to_json({"time": outcomes, "given_5": points, "five_fold": standings}))
    if outcomes and not json:
        tables.print_timeline(outcomes)
    if points and not json:
        tables.print_cold(points)
    if standings and not json:
        tables.print_warm(standings)
    if plot:
        tables.plot_cold(points, plot)
