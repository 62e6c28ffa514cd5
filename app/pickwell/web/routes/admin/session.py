"""Logging in and out, and the two pages."""

from http import HTTPStatus

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from pickwell.base.access import Access
from pickwell.base.errors import UnauthorizedError
from pickwell.shop.admin.sessions import LIFETIME, Sessions
from pickwell.web.auth import (
    CSRF_HEADER,
    PREVIEW_COOKIE,
    SESSION_COOKIE,
    OptionalCaller,
    RateLimits,
    address_of,
    refuse_cross_site,
    require_admin,
    session_cookie,
)
from pickwell.web.replies import page
from pickwell.web.reply_headers import OUTSIDE_PICTURES
from pickwell.web.services import service

COOKIE_PATH = "/admin"

router = APIRouter()


class Login(BaseModel, extra="forbid"):
    token: str = Field(examples=["the admin token"])


class Session(BaseModel):
    csrf_token: str = Field(description=f"Send it as {CSRF_HEADER} with each change.")


@router.get("/admin", include_in_schema=False)
def admin_page(request: Request, caller: OptionalCaller) -> Response:
    cookie = session_cookie(request)
    if cookie is None and not (caller and caller.is_admin):
        return RedirectResponse("/admin/login", HTTPStatus.SEE_OTHER)
    request.scope["state"][OUTSIDE_PICTURES] = True
    reply = page(request, "admin/index.html", csrf_token=service(request, Sessions).csrf_token(cookie or ""))
    reply.headers["Cache-Control"] = "no-store"
    return reply


@router.get("/admin/login", include_in_schema=False)
def login_page(request: Request) -> Response:
    return page(request, "admin/login.html")


@router.post("/admin/session", status_code=201, summary="Log in with the admin token, for a browser")
def log_in(request: Request, response: Response, login: Login) -> Session:
    refuse_cross_site(request)
    failures = service(request, RateLimits).logins
    failures.check(address_of(request))
    caller = service(request, Access).identify(login.token)
    if caller is None or not caller.is_admin:
        failures.count(address_of(request))
        raise UnauthorizedError("That is not the admin token.", field="token")
    sessions = service(request, Sessions)
    cookie = sessions.open()
    response.set_cookie(
        SESSION_COOKIE,
        cookie,
        max_age=int(LIFETIME.total_seconds()),
        path=COOKIE_PATH,
        httponly=True,
        samesite="lax",
    )
    return Session(csrf_token=sessions.csrf_token(cookie))


@router.delete("/admin/session", status_code=204, summary="Log out", dependencies=[Depends(require_admin)])
def log_out(request: Request, response: Response) -> None:
    service(request, Sessions).close(request.cookies.get(SESSION_COOKIE, ""))
    response.delete_cookie(SESSION_COOKIE, path=COOKIE_PATH)
    response.delete_cookie(PREVIEW_COOKIE)
