"""Users and tokens."""

from housebook.audit.controls import snapshots
from housebook.audit.log import times
from housebook.audit.log.entries import Role
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.present.office.staff import (
    NewTokenReply,
    RevokedTokenReply,
    TokenReply,
    UserReply,
    tokens_json,
    user_json,
    users_json,
)
from housebook.server.operations.base import EVERYONE, READERS, Call, reads, writes


def require_person(call: Call) -> None:
    """Or the token of an admin who has a second factor could undo it, or hand out access without it."""
    if call.proof == "token" and call.host.floor.staff.has_factor(call.by):
        message = f"{call.by} has a second factor, so this needs their password and a code, and not a token."
        raise Refusal("password_needed", message)


async def user_reply(call: Call, name: str) -> UserReply:
    return await call.host.transact(lambda: user_json(call.host.floor.state, name))


@reads("admin", *READERS)
async def list_users(call: Call) -> list[UserReply]:
    return await call.host.read(lambda log: users_json(snapshots.current(log).state))


@writes("admin")
async def add_user(
    call: Call, name: str, role: Role, password: str | None, tables: list[str], request_id: str | None = None
) -> UserReply:
    require_person(call)
    add = call.host.floor.staff.add
    return await user_reply(
        call, await call.host.write(add, call.by, name, role, password, tables, request_id=request_id)
    )


@writes("admin")
async def assign_tables(call: Call, name: str, tables: list[str], request_id: str | None = None) -> UserReply:
    assign = call.host.floor.staff.assign
    return await user_reply(call, await call.host.write(assign, call.by, name, tables, request_id=request_id))


@writes("admin")
async def disable_user(call: Call, name: str, reason: str | None, request_id: str | None = None) -> UserReply:
    disable = call.host.floor.staff.disable
    return await user_reply(
        call, await call.host.write(disable, call.by, name, reason, request_id=request_id)
    )


@writes(*EVERYONE)  # one's own; the log's controls allow another's only to an admin
async def set_password(call: Call, name: str, password: str, request_id: str | None = None) -> UserReply:
    from housebook.floor.inputs import user_name

    require_person(call)
    if user_name(name) == call.by and call.proof != "password" and call.host.floor.staff.has_factor(call.by):
        raise Refusal("password_needed", "Change your own password under Password, which asks for your code.")
    change = call.host.floor.staff.set_password
    return await user_reply(
        call, await call.host.write(change, call.by, name, password, request_id=request_id)
    )


@reads("admin", *READERS)
async def list_tokens(call: Call) -> list[TokenReply]:
    host = call.host

    def look(log: Log) -> list[TokenReply]:
        state, credentials = snapshots.current(log).state, host.credentials
        uses, passwords = (credentials.last_uses(), credentials.hashes.passwords) if credentials else ({}, {})
        return list(tokens_json(state, host.now or times.now(), uses, passwords))

    return await host.read(look)


@writes("admin")
async def create_token(
    call: Call,
    name: str | None,
    label: str | None = None,
    expires: str | None = None,
    request_id: str | None = None,
) -> NewTokenReply:
    """With no name, for whoever asks. A bare date as the expiry includes that gaming day."""
    from housebook.floor.inputs import user_name

    require_person(call)
    until = None if expires is None else call.host.calendar.moment(expires, day_end=True)
    owner, create = call.by if name is None else name, call.host.floor.staff.create_token
    token_id, token = await call.host.write(create, call.by, owner, label, until, request_id=request_id)
    return {
        "token": token,
        "id": token_id,
        "user": user_name(owner),
        "label": (label or "").strip() or None,
        "expires": until,
    }


@writes("admin")
async def revoke_token(call: Call, token: str, request_id: str | None = None) -> RevokedTokenReply:
    revoke = call.host.floor.staff.revoke_token
    return {"id": await call.host.write(revoke, call.by, token, request_id=request_id), "status": "revoked"}
