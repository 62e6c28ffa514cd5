"""The questions that can be asked about one product, by ids. Routes and scripts ask them here."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Literal, ParamSpec, TypeVar

from pydantic import Field, SkipValidation, ValidationError, validate_call

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.base.faults import invalid_in_words
from pickwell.base.results import Result
from pickwell.catalog.index import Choices, ProductIndex
from pickwell.catalog.model import Selection
from pickwell.catalog.pricing import labels_of
from pickwell.configurator.asked import Asked
from pickwell.configurator.check import check, difference
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.repairs import last_resort_note
from pickwell.configurator.replacements import with_nearest_replacements
from pickwell.configurator.replies import CheckReply, CompleteReply, Lists, RepairOption, RepairReply
from pickwell.configurator.start import with_defaults
from pickwell.recommend.advice import LEADS, Advisor
from pickwell.recommend.builds import BuildFinder, RecommendedBuild
from pickwell.recommend.entries import entries_for
from pickwell.recommend.evidence import Evidence
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.values import RecommendedValue

SHORT_LIST = 100

Selections = dict[str, SkipValidation[Selection]]
"""The product's index checks each, as only it knows of which kind the attribute is."""
Among = Annotated[
    dict[str, list[str]] | None, Field(description="By attribute: the only values that may be used.")
]
Budget = Annotated[
    int | None,
    Field(ge=0, le=limits.PRICE_MINOR_UNITS * limits.ATTRIBUTES, description="Minor units, VAT included."),
]
Goal = Literal["cheapest", "popular", "fastest"]
RepairGoal = Literal["nearest", "cheapest"]
AvoidNotes = Annotated[
    bool, Field(description="Start from the cheapest build without avoidable notes, as the page does.")
]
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
            raise InvalidInputError(invalid_in_words(fault, [name, *rest]), field=field) from None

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
        self.product, self.version = configurator.written, version
        self._configurator, self._index, self._recommender = configurator, index, recommender

    @_checked
    def check(
        self,
        selections: Selections | None = None,
        *,
        budget: Budget = None,
        attributes: AttributeIds = None,
        lists: Lists = True,
        details: Details = None,
        lines: bool = False,
        avoid_notes: AvoidNotes = False,
        among: Among = None,
        owned: AttributeIds = None,
        deadline: Deadline | None = None,
    ) -> CheckReply:
        """Which values still fit, and the cheapest build with these selections."""
        index = self._index
        shown = None if attributes is None else [index.attribute(id_, "attributes") for id_ in attributes]
        asked = self._asked(selections, budget, among, owned, deadline)
        return check(asked, shown, lists, self._detailed(details, shown), lines, avoid_notes, self.version)

    @_checked
    def repair(
        self,
        selections: Selections | None = None,
        *,
        keep: Selections | None = None,
        goal: RepairGoal = "nearest",
        budget: Budget = None,
        among: Among = None,
        owned: AttributeIds = None,
        deadline: Deadline | None = None,
    ) -> RepairReply:
        """Why `keep` does not fit the selections, and up to three smallest changes that make room for it."""
        keep, selections = keep or {}, selections or {}
        kept = self._index.pins(keep, "keep")
        # What is owned and replaced is still owned, and what replaces it is bought.
        before = self._asked({**keep, **selections} if owned else selections, None, among, owned, deadline)
        configurator, deadline = before.whole, before.deadline
        staying = {id_: s for id_, s in selections.items() if id_ not in keep or isinstance(keep[id_], dict)}
        pins = self._index.with_empty_texts(self._index.pins(staying))
        given, choices = configurator.given(self._index.with_empty_texts(self._index.pins(selections)))
        cheapest = given.cheapest(choices, deadline=deadline)
        price_before = None if cheapest is None else configurator.price(cheapest)
        diagnosis = configurator.repair(pins, kept, budget=budget, deadline=deadline)
        found = diagnosis.repairs
        if goal == "nearest":
            wanted = before.with_only(pins | kept, budget)
            found = [with_nearest_replacements(wanted, repair) for repair in found]
            found.sort(
                key=lambda r: (len(r.changed), (price := configurator.price(r.build)) is None, price or 0)
            )
        repairs = [
            RepairOption(
                changes=(
                    changes := self._index.changes(pins | kept, repair.changed, repair.build, selections)
                ),
                price=(price := configurator.price(repair.build)),
                price_difference=difference(price, price_before),
                note=last_resort_note(self.product, changes),
            )
            for repair in found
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
        among: Among = None,
        owned: AttributeIds = None,
        deadline: Deadline | None = None,
    ) -> CompleteReply:
        """The best orderable build for the goal. Raises `ConflictError` if none has these selections."""
        asked = self._asked(selections, budget, among, owned, deadline)
        configurator, choices, deadline = asked.configurator, asked.choices, asked.deadline
        if goal == "fastest" and not configurator.goodness.can_judge_speed:
            message = (
                f"Nothing is known of the performance of a {self.product.label}, so none is the fastest."
            )
            raise InvalidInputError(message, field="goal", value="fastest", nearest="cheapest")
        advisor = None if goal == "cheapest" else self._advisor(asked, "auto")
        build: Choices | None
        if goal == "popular":
            build, _, _ = self._builds(advisor, asked, "auto", DEFAULT_NEIGHBOURS, 1)[0]
        elif advisor:
            build = advisor.fastest
        else:
            complete = configurator.fastest if goal == "fastest" else configurator.cheapest
            build = complete(choices, budget=budget, deadline=deadline)
        if build is None:
            raise configurator.refusal(choices, budget, deadline)
        if goal == "cheapest":
            build = with_defaults(asked, build, if_free=True)
        description = configurator.describe(build)
        selected, assumed = self._decode(build, asked, is_advised=goal == "popular" or advisor is not None)
        return CompleteReply(
            version=self.version,
            price=description.price,
            price_excl_vat=description.price_excl_vat,
            computed=dict(description.computed),
            notes=list(description.notes),
            selections=selected,
            assumed=assumed,
            why=advisor.why(build) if advisor else {},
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
        among: Among = None,
        owned: AttributeIds = None,
        deadline: Deadline | None = None,
    ) -> ValuesReply:
        """The valid values of these attributes, or of all open ones, best first."""
        asked = self._asked(selections, budget, among, owned, deadline)
        found = entries_for(self._recommender(algorithm), asked, attributes, algorithm, k, limit)
        return ValuesReply(attributes=found, undecided=asked.deadline.has_passed)

    @_checked
    def recommend_configurations(
        self,
        selections: Selections | None = None,
        *,
        n: BuildCount = 3,
        budget: Budget = None,
        algorithm: Algorithm = "auto",
        k: Neighbours = DEFAULT_NEIGHBOURS,
        among: Among = None,
        owned: AttributeIds = None,
        deadline: Deadline | None = None,
    ) -> ConfigurationsReply:
        """Distinct orderable builds with these selections, best first."""
        asked = self._asked(selections, budget, among, owned, deadline)
        advisor = self._advisor(asked, algorithm)
        builds = []
        for build, score, evidence in self._builds(advisor, asked, algorithm, k, n):
            description = asked.configurator.describe(build)
            selected, assumed = self._decode(build, asked, is_advised=True)
            labels = labels_of(asked.configurator.bill(build, {}).lines)
            builds.append(
                RecommendedBuild(
                    selections=selected,
                    assumed=assumed,
                    labels={id_: labels[id_] for id_ in selected},
                    why=advisor.why(build) if advisor else {},
                    budget_note=advisor.budget_note(build) if advisor else None,
                    score=score,
                    price=description.price,
                    notes=list(description.notes),
                    evidence=evidence,
                )
            )
        return ConfigurationsReply(configurations=builds, undecided=asked.deadline.has_passed)

    def _asked(
        self,
        selections: Selections | None,
        budget: int | None,
        among: Among,
        owned: AttributeIds,
        deadline: Deadline | None,
    ) -> Asked:
        return Asked(self._configurator, self._index, selections or {}, budget, among, owned, deadline)

    def _decode(self, build: Choices, asked: Asked, *, is_advised: bool) -> tuple[Selections, Selections]:
        """What counts as selected, and the facts and guessed measures that only the shopper can confirm."""
        selected = self._index.decode(build, asked.selections)
        facts = [a.id for a in self.product.attributes if a.about_shopper and a.id not in asked.selections]
        if is_advised:
            guesses = self._recommender("auto").guesses(build, asked.whole.goodness.judged)
            facts += [id_ for id_ in guesses if id_ not in asked.selections and id_ not in facts]
        return selected, {id_: selected.pop(id_) for id_ in facts}

    def _advisor(self, asked: Asked, algorithm: Algorithm) -> Advisor | None:
        if algorithm != "auto" or not asked.configurator.goodness.judged:
            return None
        return Advisor(self._recommender(algorithm), asked)

    def _builds(
        self, advisor: Advisor | None, asked: Asked, algorithm: Algorithm, k: int, n: int
    ) -> list[tuple[Choices, float, Evidence]]:
        """From advice until real orders take over, and otherwise from the profiles."""
        if advisor and advisor.share >= LEADS:
            return [(build, score, advisor.evidence(build)) for build, score in advisor.builds(n)]
        recommender = self._recommender(algorithm)
        finder, read = BuildFinder(recommender, asked, algorithm, k), recommender.facts.facets.read
        builds: dict[bytes, tuple[Choices, float, Evidence]] = {}
        for found, score in finder.best(n):
            is_proven = finder.candidates.was_ordered_again(read(found))
            build = advisor.polished(found) if advisor and not is_proven else found
            plain = finder.with_plain_facts(build)
            builds.setdefault(plain.tobytes(), (plain, score, finder.candidates.evidence(read(build))))
        return list(builds.values())

    def _detailed(self, details: Details, shown: list[int] | None) -> dict[int, Sequence[int]]:
        index = self._index
        if details == "all":
            attributes = range(len(index.value_ids)) if shown is None else shown
            return {
                a: range(count) for a in attributes if 0 < (count := len(index.value_ids[a])) <= SHORT_LIST
            }
        found: dict[int, Sequence[int]] = {}
        for attribute_id, value_ids in (details or {}).items():
            attribute = index.attribute(attribute_id, "details")
            found[attribute] = [index.value(attribute, value_id, "details") for value_id in value_ids]
        return {attribute: values for attribute, values in found.items() if index.value_ids[attribute]}
