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


def routes() -> list[BaseRoute]:
    # Routes are tried in order, so those of the tables come first.
    modules = (dealing, movements, about, rules, changes, tables, meters, users, rounds, evidence, reconcile)
    more = (complaints, recording, custody, checks, monitoring, entries)
    return [route for module in (*modules, *more) for route in module.router.routes]
