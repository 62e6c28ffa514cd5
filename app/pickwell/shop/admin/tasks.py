"""The admin's heavy work. Each function runs in a child process, with a context of its own."""

from dataclasses import dataclass, replace
from typing import Any

from pickwell.base.context import Context
from pickwell.base.progress import Progress
from pickwell.catalog.formats.export import workbook_of
from pickwell.configurator.audit import Finding, check_product
from pickwell.genesis.editing import with_probabilities
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.reseeding import Genesis


@dataclass(frozen=True)
class Changed:
    message: str
    version: int
    """The product's live version."""


@dataclass(frozen=True)
class Reseeded:
    message: str
    profiles: int
    """How many artificial profiles there now are."""


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]


def as_seen(live: LiveProduct, version: int | None) -> LiveProduct:
    """For `Publishing.revise`, which then refuses if the admin was looking at an older version."""
    return live if version is None else replace(live, version=version)


def reseed(
    context: Context, progress: Progress, *, target: str, profiles: int | None, seed: int | None
) -> Reseeded:
    count = context.get(Genesis).reseed(target, profiles, seed, progress)
    return Reseeded(f"{target} now has {count:,} artificial profiles.", count)


def check(context: Context, _: Progress, *, name: str) -> Checked:
    return Checked(check_product(context.get(Products).get(name).product))


def workbook(context: Context, _: Progress, *, name: str) -> bytes:
    return workbook_of(context.get(Products).get(name).product)


def roll_back(context: Context, _: Progress, *, name: str, version: int) -> Changed:
    live = context.get(Publishing).roll_back(name, version)
    return Changed(f"Version {live.version} is live, a copy of version {version}.", live.version)


def change_settings(context: Context, _: Progress, *, name: str, settings: dict[str, Any]) -> Changed:
    context.get(Publishing).change_settings(name, **settings)
    return Changed("The settings are saved.", context.get(Products).get(name).version)


def set_probabilities(
    context: Context, _: Progress, *, name: str, node: str, rows: list[list[float]], version: int | None
) -> Changed:
    live = context.get(Products).get(name)
    edited = with_probabilities(live.product, node, rows)
    if edited != live.product:
        note = f"Edited the probabilities of {node}"
        live = context.get(Publishing).revise(as_seen(live, version), edited, note, [node])
    return Changed(f"The probabilities are saved, in version {live.version}.", live.version)
