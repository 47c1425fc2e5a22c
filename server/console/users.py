"""Users and their tokens. Managers and auditors may read them, and only an admin changes them."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import Request, Response

from housebook.audit.log.entries import Role
from housebook.engine.errors import Refusal
from housebook.server import access
from housebook.server.access import EVERYONE, READERS, allow
from housebook.server.accounts import accounts
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations import second_factor, users

router = access.router()


async def _staff(request: Request) -> dict[str, Any]:
    service, _ = current_user(request)
    state, found = service.floor.state, await accounts(service)
    tokens = await users.list_tokens(call_of(request))
    roles = await second_factor.list_requirements(call_of(request))
    return await service.transact(
        lambda: {
            "users": {user["user"]: user for user in found},
            "tokens": tokens,
            "requirements": roles,
            "tables": sorted(name for name, table in state.tables.items() if table.status != "closed"),
        }
    )


@router.get("/users")
@allow("admin", *READERS)
async def users_page(request: Request) -> Response:
    return page(request, "users.html", **await _staff(request))


@router.post("/users")
@allow("admin")
async def new_user(request: Request) -> Response:
    form = await Form.of(request)
    with form:
        role, password = form.choice("role", {role: role for role in EVERYONE}), form.new_password() or None
        name, tables = form.text("user"), form.tables()
        added = await users.add_user(call_of(request), name, role, password, tables, form.request_id)
        return see(f"/users/{added['user']}", "saved")
    return page(request, "users.html", form, **await _staff(request))


@router.get("/users/{user}")
@allow("admin", *READERS)
async def user_page(request: Request, user: str) -> Response:
    return await _user_page(request, user)


async def _user_page(request: Request, name: str, sent: Form | None = None, token: str = "") -> Response:
    staff = await _staff(request)
    if name not in staff["users"]:
        raise Refusal("no_such_user", f"There is no user called {name[:70]}.")
    return page(request, "user.html", sent, **staff, user=staff["users"][name], new_token=token)


async def _change(
    request: Request,
    user: str,
    act: Callable[..., Awaitable[object]],
    arguments: Callable[[Form], tuple[object, ...]],
) -> Response:
    form = await Form.of(request)
    with form:
        await act(call_of(request), *arguments(form), form.request_id)
        return see(f"/users/{user}", "saved")
    return await _user_page(request, user, form)


@router.post("/users/{user}/tables")
@allow("admin")
async def give_tables(request: Request, user: str) -> Response:
    return await _change(request, user, users.assign_tables, lambda form: (user, form.tables()))


@router.post("/users/{user}/password")
@allow("admin")
async def reset_password(request: Request, user: str) -> Response:
    return await _change(request, user, users.set_password, lambda form: (user, form.new_password()))


@router.post("/users/{user}/reset-second-factor")
@allow("admin")
async def reset_factor(request: Request, user: str) -> Response:
    return await _change(request, user, second_factor.reset_factor, lambda form: (user, form.text("reason")))


@router.post("/roles/{role}/second-factor")
@allow("admin")
async def require_factor(request: Request, role: Role) -> Response:
    form = await Form.of(request)
    with form:
        required = form.choice("required", {"yes": True, "no": False})
        tokens = form.choice("tokens", {"": None, "keep": "keep", "revoke": "revoke"})
        await second_factor.require_factor(call_of(request), role, required, tokens, form.request_id)
        return see("/users", "saved")
    return page(request, "users.html", form, **await _staff(request))


@router.post("/users/{user}/disable")
@allow("admin")
async def disable(request: Request, user: str) -> Response:
    return await _change(request, user, users.disable_user, lambda form: (user, form.given("reason")))


@router.post("/users/{user}/tokens/{id}/revoke")
@allow("admin")
async def revoke(request: Request, user: str, id: str) -> Response:
    return await _change(request, user, users.revoke_token, lambda _: (id,))


@router.post("/users/{user}/tokens")
@allow("admin")
async def new_token(request: Request, user: str) -> Response:
    """There is no redirect, since the token is kept nowhere and so only this reply can show it."""
    form, token = await Form.of(request), ""
    with form:
        label, expires = form.given("label"), form.given("expires")
        token = (await users.create_token(call_of(request), user, label, expires, form.request_id))["token"]
    return await _user_page(request, user, form if form.refusal else None, token)
