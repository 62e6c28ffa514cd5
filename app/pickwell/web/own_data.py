"""The routes by which a user downloads or deletes all that one feature holds on them."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from pickwell.web.replies import JsonReply
from pickwell.web.users import CurrentUser


def add_own_data_routes(
    router: APIRouter,
    domain: str,
    model: type,
    export: Callable[[Request, str], object],
    forget: Callable[[Request, str], None],
) -> None:
    """`GET` and `DELETE /me/{domain}`."""
    path, what = f"/me/{domain}", f"all the user's data on {domain}"

    @router.get(path, response_model=model, summary=f"Export {what}")
    def export_data(request: Request, user: CurrentUser) -> Response:
        return JsonReply(export(request, user))

    @router.delete(path, status_code=204, summary=f"Delete {what}")
    def delete_data(request: Request, user: CurrentUser) -> None:
        forget(request, user)
