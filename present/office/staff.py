"""Users and tokens, as replies."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.controls.state import State
from housebook.audit.log.entries import Role


class UserReply(TypedDict):
    user: str
    role: Role
    status: Literal["active", "disabled"]
    tables: list[str]


class TokenReply(TypedDict):
    id: str
    user: str
    role: Role


class NewTokenReply(TypedDict):
    id: str
    user: str
    token: Annotated[str, Meta(description="It is not kept, so it is shown only this once.")]


class RevokedTokenReply(TypedDict):
    id: str
    status: Literal["revoked"]


def user_json(state: State, name: str) -> UserReply:
    user = state.users[name]
    return {
        "user": name,
        "role": user.role,
        "status": "disabled" if user.disabled else "active",
        "tables": list(user.tables),
    }


def users_json(state: State) -> list[UserReply]:
    return [user_json(state, name) for name in sorted(state.users)]


def tokens_json(state: State) -> Iterator[TokenReply]:
    """The tokens that work. A token itself is never kept, so only its id can be shown."""
    for token_id, user in sorted(state.tokens.items(), key=lambda pair: pair[::-1]):
        yield {"id": token_id, "user": user, "role": state.users[user].role}
