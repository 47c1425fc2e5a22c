"""The back office's pages. The application takes the routes, and the pages for refusals, from here."""

from pathlib import Path

from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from housebook.server.console import (
    account,
    backups,
    changes,
    checks,
    complaints,
    compliance,
    editor,
    evidence,
    floor,
    meters,
    reconcile,
    reports,
    rounds,
    second_factor,
    tables,
    upkeep,
    users,
)
from housebook.server.console.pages import error_page
from housebook.server.console.signed_out import SignedOutForms, sign_in_again_page
from housebook.server.guard import STATIC

__all__ = ["SignedOutForms", "error_page", "routes", "sign_in_again_page"]

_PARTS = (
    account,
    second_factor,
    floor,
    tables,
    editor,
    changes,
    meters,
    rounds,
    complaints,
    reconcile,
    compliance,
    reports,
    evidence,
    users,
    backups,
    upkeep,
    checks,
)


def routes() -> list[BaseRoute]:
    files = Mount(STATIC, StaticFiles(directory=Path(__file__).with_name("static")))
    return [*(route for part in _PARTS for route in part.router.routes), files]
