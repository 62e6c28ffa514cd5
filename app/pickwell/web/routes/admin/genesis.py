"""A product's prior, and reseeding."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.base.errors import NotFoundError, unknown
from pickwell.catalog.wording import label_for
from pickwell.genesis.editing import with_probabilities
from pickwell.genesis.prior_file import read_network
from pickwell.movies.settings import Scheme
from pickwell.shop.admin.beliefs import Meaning, meanings
from pickwell.shop.admin.comparison import Distribution, compare
from pickwell.shop.admin.service import Admin
from pickwell.shop.admin.tasks import Reseeded, Tasks
from pickwell.shop.admin.uploads import Uploads
from pickwell.shop.products.service import DEFAULT_PRODUCT, MOVIES, Products
from pickwell.shop.recommendations.service import ProfileCounts, Recommendations
from pickwell.web.replies import attachment, file_reply
from pickwell.web.routes.admin.jobs import JobReply, begin
from pickwell.web.routes.admin.products import ProductName
from pickwell.web.services import service

XML = "application/xml"

router = APIRouter()


class Reseed(BaseModel, extra="forbid"):
    target: str = Field(description="A product's name, or 'movies'.", examples=[DEFAULT_PRODUCT])
    profiles: int | None = Field(None, ge=0, le=limits.PROFILES, examples=[2000])
    seed: int | None = Field(None, ge=0, lt=2**63, examples=[0])
    scheme: Scheme | None = Field(
        None,
        description="For 'movies': how user kNN's neighbours are drawn. By default, as before.",
        examples=[None],
    )


class Belief(BaseModel):
    id: str
    label: str
    hidden: bool = Field(description="A trait of the shopper, not an attribute.")
    states: list[str]
    meanings: list[Meaning] = Field(description="The values behind each state; none for a hidden node.")
    parents: list[str]
    rows: list[list[float]] = Field(
        description="One for each combination of the parents' states, the last fastest."
    )


class GenesisReply(BaseModel):
    version: int
    profiles: ProfileCounts
    nodes: list[Belief]
    distributions: list[Distribution]


class Probabilities(BaseModel, extra="forbid"):
    rows: list[list[Annotated[float, Field(ge=0, le=1e12)]]] = Field(
        description="Weights, which are scaled to sum to one.", examples=[[[20, 20, 40, 20]]]
    )
    version: int | None = Field(None, description="Refuse if the product is no longer at this version.")


def _check_target(request: Request, target: str) -> None:
    if target not in (targets := [*service(request, Products).names(), MOVIES]):
        raise unknown("target", "target", target, targets, NotFoundError)


@router.post("/admin/genesis/reseed", summary="Replace the artificial profiles")
def reseed(request: Request, body: Reseed) -> Reseeded:
    """Answers when it is done. Real orders and ratings are never touched."""
    _check_target(request, body.target)
    return service(request, Admin).run(service(request, Tasks).reseed, **dict(body))


@router.post("/admin/genesis/jobs", status_code=202, summary="Reseed in the background, with progress")
def begin_reseed(request: Request, body: Reseed) -> JobReply:
    _check_target(request, body.target)
    return begin(request, service(request, Tasks).reseed, **dict(body))


@router.get(
    "/admin/genesis/products/{product}", summary="The belief net, and artificial against real profiles"
)
def read_genesis(request: Request, product: ProductName) -> GenesisReply:
    live, recommendations = service(request, Products).get(product), service(request, Recommendations)
    network, facts = read_network(live.product), recommendations.recommender(live).facts
    labels = {attribute.id: attribute.label for attribute in facts.product.attributes}
    behind = meanings(facts.product, facts.prior)
    nodes = [
        Belief(
            id=node.id,
            label=labels.get(node.id) or label_for(node.id),
            hidden=node.id not in labels,
            states=list(node.states),
            meanings=behind.get(node.id, []),
            parents=[network[parent].id for parent in node.parents],
            rows=node.rows.tolist(),
        )
        for node in network
    ]
    distributions = compare(facts.product, recommendations.distributions(product))
    return GenesisReply(
        version=live.version,
        profiles=recommendations.counts(product),
        nodes=nodes,
        distributions=distributions,
    )


@router.get(
    "/admin/genesis/products/{product}/xmlbif",
    summary="The belief net as XMLBIF, to edit and upload again",
    response_class=Response,
    responses=file_reply(XML),
)
def download_beliefs(request: Request, product: ProductName) -> Response:
    name = service(request, Products).get(product).name
    content = service(request, Admin).run(service(request, Uploads).beliefs_file, name=name)
    return Response(content, headers=attachment(f"{name}.xml"), media_type=XML)


@router.post(
    "/admin/genesis/products/{product}/learn",
    status_code=202,
    summary="Preview the beliefs as real orders would update them",
)
def learn_beliefs(request: Request, product: ProductName) -> JobReply:
    """The job's result is a preview, with the id of an upload to apply or discard."""
    name = service(request, Products).get(product).name
    return begin(request, service(request, Uploads).preview_learned_beliefs, name=name)


@router.put(
    "/admin/genesis/products/{product}/nodes/{node}", status_code=202, summary="Edit a node's probabilities"
)
def set_probabilities(
    request: Request,
    product: ProductName,
    node: Annotated[str, Path(examples=["computer_type"])],
    body: Probabilities,
) -> JobReply:
    """Makes a new version of the product, with newly drawn profiles."""
    # Faulty rows are refused at once, and not by a failed job.
    with_probabilities(service(request, Products).get(product).product, node, body.rows)
    return begin(
        request,
        service(request, Tasks).set_probabilities,
        name=product,
        node=node,
        rows=body.rows,
        version=body.version,
    )
