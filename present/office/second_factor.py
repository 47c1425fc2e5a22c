"""Second factors, as replies."""

from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.audit.controls.state import State
from housebook.audit.log.entries import Role


class InvitationReply(TypedDict):
    user: str
    secret: str
    uri: str


class EnrolledReply(TypedDict):
    user: str
    recovery_codes: list[str]


class RequirementReply(TypedDict):
    role: Role
    required: bool
    enrolled: Annotated[list[str], Meta(description="The role's active users who have a second factor.")]
    not_enrolled: list[str]
    tokens: Annotated[list[str], Meta(description="The ids of the role's tokens, which ask for no code.")]


def requirement_json(state: State, role: Role) -> RequirementReply:
    users = sorted(name for name, user in state.users.items() if user.role == role and not user.disabled)
    return {
        "role": role,
        "required": role in state.access.required,
        "enrolled": [name for name in users if name in state.access.enrolled],
        "not_enrolled": [name for name in users if name not in state.access.enrolled],
        "tokens": sorted(id for id, user in state.tokens.items() if state.users[user].role == role),
    }


def in_groups(secret: str) -> str:
    """For typing into an app by hand."""
    return " ".join(secret[at : at + 4] for at in range(0, len(secret), 4))
