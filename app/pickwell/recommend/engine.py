"""The questions that can be asked about one product, by ids. Routes and scripts ask them here."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Literal, ParamSpec, TypeVar

import numpy as np
from pydantic import Field, ValidationError, validate_call

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.base.results import Result
from pickwell.catalog.index import OPEN, Choices, ProductIndex
from pickwell.configurator.check import Question, check, difference
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.replies import CheckReply, CompleteReply, RepairOption, RepairReply
from pickwell.recommend.advice import LEADS, Advisor
from pickwell.recommend.builds import BuildFinder, RecommendedBuild
from pickwell.recommend.evidence import Evidence
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.row_advice import RowAdvice
from pickwell.recommend.validity import fit_factors
from pickwell.recommend.values import RecommendedValue, recommend_values

SHORT_LIST = 100

Selections = dict[str, str]
Budget = Annotated[
    int | None,
    Field(ge=0, le=limits.PRICE_MINOR_UNITS * limits.ATTRIBUTES, description="Minor units, VAT included."),
]
Goal = Literal["cheapest", "popular", "fastest"]
AttributeIds = Annotated[list[str] | None, Field(max_length=limits.ATTRIBUTES)]
Details = dict[str, Annotated[list[str], Field(max_length=limits.PAGE_SIZE)]] | Literal["all"] | None
Neighbours = Annotated[int, Field(ge=1, le=limits.NEIGHBOURS)]
ValueCount = Annotated[int, Field(ge=1, le=limits.VALUES_PER_ATTRIBUTE)]
BuildCount = Annotated[int, Field(ge=1, le=limits.CONFIGURATIONS)]

Arguments = ParamSpec("Arguments")
Reply = TypeVar("Reply")


class ValuesReply(Result):
    attributes: dict[str, list[RecommendedValue]]
    undecided: Annotated[bool, Field(description="The deadline passed, so valid values may be missing.")]


class ConfigurationsReply(Result):
    configurations: list[RecommendedBuild]
    undecided: Annotated[
        bool, Field(description="The deadline passed, so there may be more or better builds.")
    ]


def _checked(method: Callable[Arguments, Reply]) -> Callable[Arguments, Reply]:
    """Holds a script's arguments to their annotations, as a route holds a request."""
    validated = validate_call(config={"arbitrary_types_allowed": True})(method)

    @wraps(method)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Reply:
        try:
            return validated(*args, **kwargs)
        except ValidationError as error:
            fault = error.errors()[0]
            first, *rest = fault["loc"]
            name = method.__code__.co_varnames[first] if isinstance(first, int) else first
            field = ".".join(map(str, [name, *rest]))
            raise InvalidInputError(f"{field}: {fault['msg']}", field=field) from None

    return call


class Engine:
    """One version of a product. Arguments and results have the fields of the HTTP requests and replies."""

    def __init__(
        self,
        configurator: Configurator,
        index: ProductIndex,
        recommender: Callable[[Algorithm], Recommender],
        version: int = 1,
    ) -> None:
        self.product, self.version = configurator.product, version
        self._configurator, self._index, self._recommender = configurator, index, recommender

    @_checked
    def check(
        self,
        selections: Selections | None = None,
        *,
        budget: Budget = None,
        attributes: AttributeIds = None,
        lists: bool = True,
        details: Details = None,
        deadline: Deadline | None = None,
    ) -> CheckReply:
        """Which values still fit, and the cheapest build with these selections."""
        index = self._index
        shown = None if attributes is None else [index.attribute(id_, "attributes") for id_ in attributes]
        question = Question(self._encode(selections), budget, shown, lists, self._detailed(details, shown))
        return check(self._configurator, index, question, deadline or Deadline(), self.version)

    @_checked
    def repair(
        self,
        selections: Selections | None = None,
        *,
        keep: Selections | None = None,
        budget: Budget = None,
        deadline: Deadline | None = None,
    ) -> RepairReply:
        """Why `keep` does not fit the selections, and up to three smallest changes that make room for it."""
        index, configurator, deadline = self._index, self._configurator, deadline or Deadline()
        choices, kept = self._encode(selections), self._encode(keep, "keep")
        before = configurator.cheapest(choices, deadline=deadline)
        price_before = None if before is None else configurator.price(before)
        diagnosis = configurator.repair(choices, kept, budget=budget, deadline=deadline)
        repairs = [
            RepairOption(
                changes={index.attribute_ids[a]: index.value_ids[a][repair.build[a]] for a in repair.changed},
                price=(price := configurator.price(repair.build)),
                price_difference=difference(price, price_before),
            )
            for repair in diagnosis.repairs
        ]
        return RepairReply(
            version=self.version,
            conflicts=diagnosis.conflicts,
            repairs=repairs,
            undecided=deadline.has_passed,
        )

    @_checked
    def complete(
        self,
        selections: Selections | None = None,
        *,
        goal: Goal = "cheapest",
        budget: Budget = None,
        deadline: Deadline | None = None,
    ) -> CompleteReply:
        """The best orderable build for the goal. Raises `ConflictError` if none has these selections."""
        configurator, choices, deadline = self._configurator, self._encode(selections), deadline or Deadline()
        if goal == "fastest" and not configurator.goodness.can_judge_speed:
            message = (
                f"Nothing is known of the performance of a {self.product.label}, so none is the fastest."
            )
            raise InvalidInputError(message, field="goal", value="fastest", nearest="cheapest")
        advisor = None if goal == "cheapest" else self._advisor(choices, budget, "auto", deadline)
        build: Choices | None
        if goal == "popular":
            build, _, _ = self._builds(advisor, choices, budget, "auto", DEFAULT_NEIGHBOURS, 1, deadline)[0]
        elif advisor:
            build = advisor.fastest
        else:
            complete = configurator.fastest if goal == "fastest" else configurator.cheapest
            build = complete(choices, budget=budget, deadline=deadline)
        if build is None:
            raise configurator.refusal(choices, budget, deadline)
        description = configurator.describe(build)
        selected, assumed = self._decode(build, choices)
        return CompleteReply(
            version=self.version,
            price=description.price,
            price_excl_vat=description.price_excl_vat,
            computed=dict(description.computed),
            notes=list(description.notes),
            selections=selected,
            assumed=assumed,
            why=advisor.reasons(build) if advisor else {},
            budget_note=advisor.budget_note(build) if advisor else None,
            undecided=deadline.has_passed,
        )

    @_checked
    def recommend_values(
        self,
        selections: Selections | None = None,
        *,
        attributes: AttributeIds = None,
        budget: Budget = None,
        algorithm: Algorithm = "auto",
        k: Neighbours = DEFAULT_NEIGHBOURS,
        limit: ValueCount = limits.PAGE_SIZE,
        deadline: Deadline | None = None,
    ) -> ValuesReply:
        """The valid values of these attributes, or of all open ones, best first."""
        choices, deadline = self._encode(selections), deadline or Deadline()
        if attributes is None:
            asked = np.flatnonzero(choices == OPEN)
        else:
            positions = [self._index.attribute(id_, "attributes") for id_ in dict.fromkeys(attributes)]
            asked = np.array(positions, np.int64)
        recommender = self._recommender(algorithm)
        factors = fit_factors(self._configurator, recommender.facts.layout, choices, asked, budget, deadline)
        advice = None
        if algorithm == "auto" and len(asked) and (budget is not None or self._configurator.goodness.judged):
            advice = RowAdvice(recommender, self._configurator, choices, asked, budget, deadline)
        scorer, steer = recommender.scorer(algorithm, k), advice.steer if advice else None
        found = recommend_values(recommender, scorer, choices, asked, factors, limit, steer)
        if advice:
            advice.explain(found)
        return ValuesReply(attributes=found, undecided=deadline.has_passed)

    @_checked
    def recommend_configurations(
        self,
        selections: Selections | None = None,
        *,
        n: BuildCount = 3,
        budget: Budget = None,
        algorithm: Algorithm = "auto",
        k: Neighbours = DEFAULT_NEIGHBOURS,
        deadline: Deadline | None = None,
    ) -> ConfigurationsReply:
        """Distinct orderable builds with these selections, best first."""
        choices, deadline = self._encode(selections), deadline or Deadline()
        advisor = self._advisor(choices, budget, algorithm, deadline)
        builds = []
        for build, score, evidence in self._builds(advisor, choices, budget, algorithm, k, n, deadline):
            description = self._configurator.describe(build)
            selected, assumed = self._decode(build, choices)
            parts = zip(self.product.attributes, build.tolist(), strict=True)
            builds.append(
                RecommendedBuild(
                    selections=selected,
                    assumed=assumed,
                    labels={a.id: a.values[value].label for a, value in parts if a.id in selected},
                    why=advisor.reasons(build) if advisor else {},
                    budget_note=advisor.budget_note(build) if advisor else None,
                    score=score,
                    price=description.price,
                    notes=list(description.notes),
                    evidence=evidence,
                )
            )
        return ConfigurationsReply(configurations=builds, undecided=deadline.has_passed)

    def _encode(self, selections: Selections | None, field: str = "selections") -> Choices:
        return self._index.encode(selections or {}, field)

    def _decode(self, build: Choices, choices: Choices) -> tuple[Selections, Selections]:
        """What counts as selected, and the facts that only the shopper can confirm."""
        invented = (choices == OPEN) & [attribute.about_shopper for attribute in self.product.attributes]
        decode = self._index.decode
        return decode(np.where(invented, OPEN, build)), decode(np.where(invented, build, OPEN))

    def _advisor(
        self, choices: Choices, budget: int | None, algorithm: Algorithm, deadline: Deadline
    ) -> Advisor | None:
        if algorithm != "auto" or not self._configurator.goodness.judged:
            return None
        return Advisor(self._recommender(algorithm), self._configurator, choices, budget, deadline)

    def _builds(
        self,
        advisor: Advisor | None,
        choices: Choices,
        budget: int | None,
        algorithm: Algorithm,
        k: int,
        n: int,
        deadline: Deadline,
    ) -> list[tuple[Choices, float, Evidence]]:
        """From advice until real orders take over, and otherwise from the profiles."""
        if advisor and advisor.share >= LEADS:
            return [(build, score, advisor.evidence(build)) for build, score in advisor.builds(n)]
        recommender = self._recommender(algorithm)
        finder = BuildFinder(recommender, self._configurator, choices, algorithm, k, budget, deadline)
        builds: dict[bytes, tuple[Choices, float, Evidence]] = {}
        for found, score in finder.best(n):
            is_proven = finder.candidates.was_ordered_again(found)
            build = advisor.polished(found) if advisor and not is_proven else found
            plain = finder.with_plain_facts(build)
            builds.setdefault(plain.tobytes(), (plain, score, finder.candidates.evidence(build)))
        return list(builds.values())

    def _detailed(self, details: Details, shown: list[int] | None) -> dict[int, Sequence[int]]:
        index = self._index
        if details == "all":
            attributes = range(len(index.value_ids)) if shown is None else shown
            return {a: range(count) for a in attributes if (count := len(index.value_ids[a])) <= SHORT_LIST}
        found: dict[int, Sequence[int]] = {}
        for attribute_id, value_ids in (details or {}).items():
            attribute = index.attribute(attribute_id, "details")
            found[attribute] = [index.value(attribute, value_id, "details") for value_id in value_ids]
        return found
