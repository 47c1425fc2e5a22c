"""The JSON API. Within `/api/v1`, routes and keys are added and never changed."""

from starlette.routing import BaseRoute

from housebook.server.api import about


def routes() -> list[BaseRoute]:
    return [route for module in (about,) for route in module.router.routes]
