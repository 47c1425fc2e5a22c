"""The back office's pages. The application takes `routes` and `error_page` from here."""

from html import escape
from typing import Annotated

from fastapi import Form, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute

from housebook.engine.errors import Refusal
from housebook.server import access
from housebook.server.access import allow
from housebook.server.sessions import local_path
from housebook.server.visit import visit_of

router = access.router()


def routes() -> list[BaseRoute]:
    """Those of `access.router`s, and for files, `Mount(guard.STATIC, StaticFiles(directory=...))`."""
    return [*router.routes]


def error_page(request: Request, status: int, refusal: Refusal) -> Response:
    return HTMLResponse(f"<!doctype html><title>Housebook</title><p>{escape(refusal.message)}", status)


@router.get("/login")
@allow()
async def login_page() -> Response:
    return HTMLResponse(
        '<!doctype html><title>Sign in</title><form method="post"><label>User <input name="user"></label>'
        '<label>Password <input name="password" type="password"></label><button>Sign in</button></form>'
    )


@router.post("/login")
@allow()
async def login(
    request: Request, user: Annotated[str, Form()], password: Annotated[str, Form()], next: str = "/"
) -> Response:
    response = RedirectResponse(local_path(next), 303)
    await visit_of(request).service.sessions.sign_in(request, response, user, password)
    return response
