"""Users and tokens."""

import re
from typing import Annotated

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.log.entries import MAX_TABLES_NAMED, Role
from housebook.floor.inputs import user_name
from housebook.present.office.staff import (
    AccountReply,
    NewTokenReply,
    RevokedTokenReply,
    TokenReply,
    tokens_json,
)
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.accounts import accounts
from housebook.server.api.requests import NO_ID, NO_REASON, MaybeReasoned, Paging, Write, page_of
from housebook.server.context import current_user

router = access.router(API, "Users")

UserName = Annotated[str, Path(examples=["dealer"])]
Tables = Annotated[list[str], Field(max_length=MAX_TABLES_NAMED, description="Where a dealer may deal.")]


class NewUser(Write):
    user: str = Field(examples=["game-server"])
    role: Role
    password: str | None = Field(default=None, description="With none, the user acts only through tokens.")
    tables: Tables = Field(default_factory=list)


class Assignment(Write):
    tables: Tables


class NewPassword(Write):
    password: str


class TokenFor(Write):
    user: str = Field(examples=["dealer"])


@router.get("/users")
@allow("admin", *READERS)
async def list_users(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[AccountReply]:
    """Users by name, disabled ones too."""
    service, _ = current_user(request)
    users = await accounts(service)
    return page_of([(user["user"], user) for user in users], paging)


@router.post("/users")
@allow("admin")
async def add_user(request: Request, new: NewUser) -> AccountReply:
    """Add a user. A name is never used twice."""
    service, by = current_user(request)
    name = await service.write(
        service.floor.staff.add, by, new.user, new.role, new.password, new.tables, request_id=new.request_id
    )
    return (await accounts(service, name))[0]


@router.post("/users/{user}/tables")
@allow("admin")
async def assign_tables(request: Request, user: UserName, asked: Assignment) -> AccountReply:
    """Replace a dealer's list of tables."""
    service, by = current_user(request)
    name = await service.write(
        service.floor.staff.assign, by, user, asked.tables, request_id=asked.request_id
    )
    return (await accounts(service, name))[0]


@router.post("/users/{user}/password")
@allow("admin")
async def set_password(request: Request, user: UserName, asked: NewPassword) -> AccountReply:
    """Replace a user's password, which signs them out of the console. Their tokens go on working."""
    service, by = current_user(request)
    name = await service.write(
        service.floor.staff.set_password, by, user, asked.password, request_id=asked.request_id
    )
    return (await accounts(service, name))[0]


@router.post("/users/{user}/disable")
@allow("admin")
async def disable_user(request: Request, user: UserName, asked: MaybeReasoned = NO_REASON) -> AccountReply:
    """End a user's sessions and tokens, at once and for good."""
    service, by = current_user(request)
    name = await service.write(
        service.floor.staff.disable, by, user, asked.reason, request_id=asked.request_id
    )
    return (await accounts(service, name))[0]


@router.get("/tokens")
@allow("admin", *READERS)
async def list_tokens(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[TokenReply]:
    """The ids of the tokens that work."""
    service, _ = current_user(request)
    tokens = {
        token["id"]: token for token in await service.transact(lambda: [*tokens_json(service.floor.state)])
    }
    # By comparison, since the token that a cursor names may have been revoked meanwhile.
    if paging.after is None or re.fullmatch("[0-9a-f]{12}", paging.after):
        tokens = {id: token for id, token in tokens.items() if id > (paging.after or "")}
        paging = Paging(limit=paging.limit)
    return page_of(sorted(tokens.items()), paging)


@router.post("/tokens")
@allow("admin")
async def create_token(request: Request, asked: TokenFor) -> NewTokenReply:
    """Make a token that acts as a user. It is not kept, so a retry is refused with `token_already_shown`."""
    service, by = current_user(request)
    id, token = await service.write(
        service.floor.staff.create_token, by, asked.user, request_id=asked.request_id
    )
    return {"id": id, "user": user_name(asked.user), "token": token}


@router.post("/tokens/{id}/revoke")
@allow("admin")
async def revoke_token(request: Request, id: str, asked: Write = NO_ID) -> RevokedTokenReply:
    """Stop a token from working, at once."""
    service, by = current_user(request)
    return {
        "id": await service.write(service.floor.staff.revoke_token, by, id, request_id=asked.request_id),
        "status": "revoked",
    }
