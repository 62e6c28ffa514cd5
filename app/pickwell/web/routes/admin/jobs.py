"""Following work that runs in the background."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Concatenate, ParamSpec

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from pickwell.base.progress import Progress
from pickwell.shop.admin.service import Admin
from pickwell.shop.admin.storage import JobState
from pickwell.shop.admin.tasks import Changed, Checked, Reseeded
from pickwell.shop.admin.uploads import Preview
from pickwell.web.services import service

Arguments = ParamSpec("Arguments")

router = APIRouter()


class JobReply(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    started_at: datetime
    state: JobState
    progress: float | None = Field(description="From 0 to 1; null while it is not known.")
    result: Preview | Changed | Reseeded | Checked | None
    error: str | None


def begin(
    request: Request,
    task: Callable[Concatenate[Progress, Arguments], Any],
    *_: Arguments.args,
    **arguments: Arguments.kwargs,
) -> JobReply:
    return JobReply.model_validate(service(request, Admin).begin(task, *_, **arguments))


@router.get("/admin/jobs/{id}", summary="The progress or outcome of a job")
def read_job(request: Request, id: str) -> JobReply:
    return JobReply.model_validate(service(request, Admin).job(id))
