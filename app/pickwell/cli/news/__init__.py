"""The news commands."""

from pickwell.cli.news import evaluate, peers  # noqa: F401  Importing a module adds its commands.
