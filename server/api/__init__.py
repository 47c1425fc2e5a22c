"""The JSON API. Within `/api/v1`, routes and keys are added and never changed."""

from starlette.routing import BaseRoute

from housebook.server.api import (
    about,
    changes,
    checks,
    complaints,
    custody,
    dealing,
    entries,
    evidence,
    meters,
    monitoring,
    movements,
    reconcile,
    recording,
    rounds,
    rules,
    tables,
    users,
)

# Routes are tried in order, so those of the tables come first.
_PARTS = (
    *(dealing, movements, about, rules, changes, tables, meters, users, rounds, evidence, reconcile),
    *(complaints, recording, custody, checks, monitoring, entries),
)


def routes() -> list[BaseRoute]:
    return [route for part in _PARTS for route in part.router.routes]
