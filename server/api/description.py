"""The OpenAPI description. Each route's roles are written into it from the route itself."""

import json
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from fastapi.openapi.utils import get_openapi
from starlette.routing import BaseRoute

from housebook.present.replies import ErrorReply
from housebook.server.access import GuardedRoute
from housebook.server.errors import CODES

_INTRODUCTION = """\
Deal rounds into a signed log, and run the back office over it.

- Send a token as `Authorization: Bearer TOKEN`. Each route names the roles that may use it.
- Amounts are decimal strings, and `net` is the player's. Times in replies are UTC.
- Give each write a `request_id`. If no reply comes, send the same request again: it is done only once.
- A list has `items` and `next`. Send `next` as `after` until it is null.
- An error is `{"error": {"code", "message"}}`. Go by the code.
- Replies may gain keys, so ignore those that you do not know.
"""
# The ending of a reply's class, and the module that a generic type's name takes from its argument.
_PRIVATE_IN_NAMES = re.compile(r"(?<=[a-z])Reply(?![a-z])|(?<=_)housebook\.[a-z_.]+")


def file_reply(description: str, *media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"description": description, "content": {kind: {} for kind in media_types}}}


def describe(routes: Sequence[BaseRoute]) -> dict[str, Any]:
    description = get_openapi(
        title="Housebook", version=version("housebook"), description=_INTRODUCTION, routes=routes
    )
    components = description["components"]
    for unused in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][unused]
    described = [route for route in routes if isinstance(route, GuardedRoute) and route.include_in_schema]
    replies, schemas = _reply_schemas([ErrorReply, *(route.reply for route in described if route.reply)])
    if twice := schemas.keys() & components["schemas"].keys():
        raise TypeError(f"A request and a reply have the same name: {twice}")
    components["schemas"] |= schemas
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    components["responses"] = {
        "Refused": _error("Nothing was done. A code that is not listed here is a 422.", 4),
        "Failed": _error("Retry a write with the same `request_id`. Damage to the log is a 500.", 5),
    }
    for route in described:
        for operation in (description["paths"][route.path][name.lower()] for name in route.methods or ()):
            _complete(operation, route.access.roles)
            if route.reply:
                operation["responses"]["200"]["content"] = {
                    "application/json": {"schema": replies[route.reply]}
                }
    return description


def _reply_schemas(types: Sequence[Any]) -> tuple[dict[Any, Any], dict[str, Any]]:
    """A reference to each type's schema, and the schemas by name."""
    found = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    references, schemas = json.loads(_PRIVATE_IN_NAMES.sub("", json.dumps(found)))
    for schema in schemas.values():
        for name, field in schema.get("properties", {}).items():
            if "default" in field:  # a struct sends those too
                del field["default"]
                schema["required"].append(name)
    return dict(zip(types, references, strict=True)), schemas


def _error(meaning: str, hundreds: int) -> dict[str, Any]:
    codes = [
        f"- {status}: {', '.join(names.split())}"
        for status, names in CODES.items()
        if status // 100 == hundreds
    ]
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    return {"description": "\n".join([meaning, "", *codes]), "content": content}


def _complete(operation: dict[str, Any], roles: Sequence[str]) -> None:
    operation["responses"].pop("422", None)
    operation["responses"]["4XX"] = {"$ref": "#/components/responses/Refused"}
    operation["responses"]["5XX"] = {"$ref": "#/components/responses/Failed"}
    operation["security"] = [{"token": []}] if roles else []
    operation["description"] += f"\n\nRoles: {', '.join(roles)}." if roles else "\n\nOpen to all."
