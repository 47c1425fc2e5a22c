"""Users and tokens."""

import re
from typing import Annotated, Literal

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.log.entries import MAX_TABLES_NAMED, Role
from housebook.present.office.second_factor import RequirementReply
from housebook.present.office.staff import (
    AccountReply,
    NewTokenReply,
    RevokedTokenReply,
    TokenReply,
    UserReply,
)
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.accounts import accounts
from housebook.server.api.requests import NO_ID, NO_REASON, MaybeReasoned, Paging, Reasoned, Write, page_of
from housebook.server.context import call_of, current_user
from housebook.server.operations import second_factor, users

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
    label: str | None = Field(default=None, description="What it is for. It stays in the log.")
    expires: str | None = Field(default=None, description="A time, or the last gaming day that it works on.")


class FactorRequired(Write):
    required: bool
    tokens: Literal["keep", "revoke"] | None = Field(
        default=None, description="Needed if the role has tokens, since they ask for no code."
    )


async def _account(request: Request, user: UserReply) -> AccountReply:
    service, _ = current_user(request)
    return (await accounts(service, user["user"]))[0]


@router.get("/users")
@allow(*users.list_users.roles)
async def list_users(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[AccountReply]:
    """Users by name, disabled ones too."""
    service, _ = current_user(request)
    return page_of([(user["user"], user) for user in await accounts(service)], paging)


@router.post("/users")
@allow(*users.add_user.roles)
async def add_user(request: Request, new: NewUser) -> AccountReply:
    """Add a user. A name is never used twice."""
    changed = await users.add_user(
        call_of(request), new.user, new.role, new.password, new.tables, new.request_id
    )
    return await _account(request, changed)


@router.post("/users/{user}/tables")
@allow(*users.assign_tables.roles)
async def assign_tables(request: Request, user: UserName, body: Assignment) -> AccountReply:
    """Replace a dealer's list of tables."""
    changed = await users.assign_tables(call_of(request), user, body.tables, body.request_id)
    return await _account(request, changed)


@router.post("/users/{user}/password")
@allow("admin")
async def set_password(request: Request, user: UserName, body: NewPassword) -> AccountReply:
    """Replace a user's password, which signs them out of the console. Their tokens go on working."""
    changed = await users.set_password(call_of(request), user, body.password, body.request_id)
    return await _account(request, changed)


@router.post("/users/{user}/disable")
@allow(*users.disable_user.roles)
async def disable_user(request: Request, user: UserName, body: MaybeReasoned = NO_REASON) -> AccountReply:
    """End a user's sessions and tokens, at once and for good."""
    changed = await users.disable_user(call_of(request), user, body.reason, body.request_id)
    return await _account(request, changed)


@router.post("/users/{user}/reset-second-factor")
@allow(*second_factor.reset_factor.roles)
async def reset_second_factor(request: Request, user: UserName, body: Reasoned) -> AccountReply:
    """Take away another user's second factor, which signs them out."""
    changed = await second_factor.reset_factor(call_of(request), user, body.reason, body.request_id)
    return await _account(request, changed)


@router.get("/roles")
@allow(*second_factor.list_requirements.roles)
async def list_roles(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[RequirementReply]:
    """For each role, whether it requires a second factor and who has one."""
    return page_of(
        [(it["role"], it) for it in await second_factor.list_requirements(call_of(request))], paging
    )


@router.post("/roles/{role}/second-factor")
@allow(*second_factor.require_factor.roles)
async def require_second_factor(request: Request, role: Role, body: FactorRequired) -> RequirementReply:
    """Require a second factor of a role, or stop requiring it."""
    call = call_of(request)
    return await second_factor.require_factor(call, role, body.required, body.tokens, body.request_id)


@router.get("/tokens")
@allow(*users.list_tokens.roles)
async def list_tokens(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[TokenReply]:
    """The tokens that are not revoked, by id."""
    tokens = {token["id"]: token for token in await users.list_tokens(call_of(request))}
    # By comparison, since the token that a cursor names may have been revoked meanwhile.
    if paging.after is None or re.fullmatch("[0-9a-f]{12}", paging.after):
        tokens = {id: token for id, token in tokens.items() if id > (paging.after or "")}
        paging = Paging(limit=paging.limit)
    return page_of(sorted(tokens.items()), paging)


@router.post("/tokens")
@allow(*users.create_token.roles)
async def create_token(request: Request, body: TokenFor) -> NewTokenReply:
    """Make a token that acts as a user. It is not kept, so a retry is refused with `token_already_shown`."""
    return await users.create_token(call_of(request), body.user, body.label, body.expires, body.request_id)


@router.post("/tokens/{id}/revoke")
@allow(*users.revoke_token.roles)
async def revoke_token(request: Request, id: str, body: Write = NO_ID) -> RevokedTokenReply:
    """Stop a token from working, at once."""
    return await users.revoke_token(call_of(request), id, body.request_id)
