"""Users and tokens."""

from housebook.audit.controls import snapshots
from housebook.audit.log.entries import Role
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


async def _user(call: Call, name: str) -> UserReply:
    return await call.host.transact(lambda: user_json(call.host.floor.state, name))


@reads("admin", *READERS)
async def list_users(call: Call) -> list[UserReply]:
    return await call.host.read(lambda log: users_json(snapshots.current(log).state))


@writes("admin")
async def add_user(
    call: Call, name: str, role: Role, password: str | None, tables: list[str], request_id: str | None = None
) -> UserReply:
    add = call.host.floor.staff.add
    return await _user(
        call, await call.host.write(add, call.by, name, role, password, tables, request_id=request_id)
    )


@writes("admin")
async def assign_tables(call: Call, name: str, tables: list[str], request_id: str | None = None) -> UserReply:
    assign = call.host.floor.staff.assign
    return await _user(call, await call.host.write(assign, call.by, name, tables, request_id=request_id))


@writes("admin")
async def disable_user(call: Call, name: str, reason: str | None, request_id: str | None = None) -> UserReply:
    disable = call.host.floor.staff.disable
    return await _user(call, await call.host.write(disable, call.by, name, reason, request_id=request_id))


@writes(*EVERYONE)  # one's own; the log's controls allow another's only to an admin
async def set_password(call: Call, name: str, password: str, request_id: str | None = None) -> UserReply:
    change = call.host.floor.staff.set_password
    return await _user(call, await call.host.write(change, call.by, name, password, request_id=request_id))


@reads("admin", *READERS)
async def list_tokens(call: Call) -> list[TokenReply]:
    return await call.host.read(lambda log: list(tokens_json(snapshots.current(log).state)))


@writes("admin")
async def create_token(call: Call, name: str | None, request_id: str | None = None) -> NewTokenReply:
    """With no name, for whoever asks."""
    from housebook.floor.inputs import user_name

    owner, create = call.by if name is None else name, call.host.floor.staff.create_token
    token_id, token = await call.host.write(create, call.by, owner, request_id=request_id)
    return {"token": token, "id": token_id, "user": user_name(owner)}


@writes("admin")
async def revoke_token(call: Call, token: str, request_id: str | None = None) -> RevokedTokenReply:
    revoke = call.host.floor.staff.revoke_token
    return {"id": await call.host.write(revoke, call.by, token, request_id=request_id), "status": "revoked"}
