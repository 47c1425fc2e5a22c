"""Users and their tokens. Managers and auditors may read them, and only an admin changes them."""

from collections.abc import Callable
from typing import Any

from fastapi import Request, Response

from housebook.engine.errors import Refusal
from housebook.present.office.staff import tokens_json
from housebook.server import access
from housebook.server.access import EVERYONE, READERS, allow
from housebook.server.accounts import accounts
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import current_user

router = access.router()


async def _staff(request: Request) -> dict[str, Any]:
    service, _ = current_user(request)
    state, users = service.floor.state, await accounts(service)
    return await service.transact(
        lambda: {
            "users": {user["user"]: user for user in users},
            "tokens": list(tokens_json(state)),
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
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        role, password = form.choice("role", {role: role for role in EVERYONE}), form.new_password() or None
        add, name = service.floor.staff.add, form.text("user")
        name = await service.write(add, by, name, role, password, form.tables(), request_id=form.request_id)
        return see(f"/users/{name}", "saved")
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
    request: Request, user: str, act: Callable[..., object], arguments: Callable[[Form], tuple[object, ...]]
) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        await service.write(act, by, *arguments(form), request_id=form.request_id)
        return see(f"/users/{user}", "saved")
    return await _user_page(request, user, form)


@router.post("/users/{user}/tables")
@allow("admin")
async def give_tables(request: Request, user: str) -> Response:
    staff = current_user(request)[0].floor.staff
    return await _change(request, user, staff.assign, lambda form: (user, form.tables()))


@router.post("/users/{user}/password")
@allow("admin")
async def reset_password(request: Request, user: str) -> Response:
    staff = current_user(request)[0].floor.staff
    return await _change(request, user, staff.set_password, lambda form: (user, form.new_password()))


@router.post("/users/{user}/disable")
@allow("admin")
async def disable(request: Request, user: str) -> Response:
    staff = current_user(request)[0].floor.staff
    return await _change(request, user, staff.disable, lambda form: (user, form.given("reason")))


@router.post("/users/{user}/tokens/{id}/revoke")
@allow("admin")
async def revoke(request: Request, user: str, id: str) -> Response:
    return await _change(request, user, current_user(request)[0].floor.staff.revoke_token, lambda _: (id,))


@router.post("/users/{user}/tokens")
@allow("admin")
async def new_token(request: Request, user: str) -> Response:
    """There is no redirect, since the token is kept nowhere and so only this reply can show it."""
    (service, by), form, token = current_user(request), await Form.of(request), ""
    with form:
        _, token = await service.write(service.floor.staff.create_token, by, user, request_id=form.request_id)
    return await _user_page(request, user, form, token)
