"""`pickwell peers`: this server's buddies."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import app

if TYPE_CHECKING:
    from pickwell.news.peers.buddies import Buddies

peers_app = typer.Typer(help="Connect the news agent to other Pickwell servers.", no_args_is_help=True)
app.add_typer(peers_app, name="peers")


@contextmanager
def _buddies() -> Iterator["Buddies"]:
    from pickwell.base.context import open_context
    from pickwell.news.peers.buddies import Buddies

    with open_context() as context:
        yield context.get(Buddies)


@peers_app.command()
def invite() -> None:
    """Print an invitation, good for one server and one week."""
    with _buddies() as buddies:
        say(buddies.invite())


@peers_app.command()
def join(invitation: Annotated[str, typer.Argument(help="What `peers invite` printed there.")]) -> None:
    """Become a buddy of the server that made the invitation."""

    with progress_bar("Joining"), _buddies() as buddies:
        peer = buddies.join(invitation)
    say(f"Now a buddy of {peer.name} ({peer.url}).")


@peers_app.command("list")
def list_peers() -> None:
    """Show the known servers, and the messages that wait for each."""
    from pickwell.evaluation.report import print_table

    with _buddies() as buddies:
        rows = [
            (peer.id, peer.name, peer.url, peer.relation, peer.role or "", peer.waiting, peer.error or "")
            for peer in buddies.peers()
        ]
    if rows:
        print_table("Peers", ("id", "name", "address", "relation", "neighbour", "waiting", "error"), rows)
    else:
        say("No peers yet. Run `pickwell peers invite` here, and `pickwell peers join` on the other server.")


@peers_app.command()
def remove(peer: Annotated[str, typer.Argument(help="An id from `peers list`.")]) -> None:
    """Stop talking to a server, and refuse it until it is invited again."""
    with _buddies() as buddies:
        buddies.remove(peer)
    say("Removed.")
