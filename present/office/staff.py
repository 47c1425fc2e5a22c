"""Users and tokens, as replies."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.controls.access import must_enrol
from housebook.audit.controls.state import State
from housebook.audit.log.entries import ChangeProposed, Role, TokenTerms
from housebook.audit.log.times import later
from housebook.settings.problems import nearest

EXPIRY_NOTICE_SECONDS = 14 * 24 * 3600


class UserReply(TypedDict):
    user: str
    role: Role
    status: Literal["active", "disabled"]
    tables: list[str]
    second_factor: bool
    warnings: Annotated[
        list[str],
        Meta(description="Of missing or closed tables, or of proposals left waiting."),
    ]


class LockoutReply(TypedDict):
    until: str
    everywhere: Annotated[bool, Meta(description="If not, only where the wrong passwords came from.")]


class AccountReply(UserReply):
    """A user as the running service knows them. The log alone holds neither of the further facts."""

    has_password: bool
    locked_out: LockoutReply | None


class TokenReply(TypedDict):
    id: str
    user: str
    role: Role
    label: str | None
    expires: str | None
    status: Annotated[
        Literal["active", "expiring", "expired", "blocked"],
        Meta(description="It is `blocked` while its user has a password and must enrol a second factor."),
    ]
    last_used: Annotated[str | None, Meta(description="Null if no use is on record.")]


class NewTokenReply(TypedDict):
    id: str
    user: str
    label: str | None
    expires: str | None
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
        "second_factor": name in state.access.enrolled and not user.disabled,
        "warnings": _left_waiting(state, name)
        if user.disabled
        else list(_table_warnings(state, user.tables)),
    }


def _left_waiting(state: State, name: str) -> list[str]:
    """Disabling a user withdraws nothing, and an admin cannot see the list of changes."""
    left = [it.proposal.change for it in state.changes.values() if it.proposal.by == name]
    named = ", ".join(left[:10]) + f" and {len(left) - 10} more" * (len(left) > 10)
    return [
        f"Proposals by {name} are still waiting: {named}. Ask a manager to review or cancel them."
    ] * bool(left)


def _table_warnings(state: State, names: Sequence[str]) -> Iterator[str]:
    """A table may be given before it opens, so a name that is nobody's is not refused."""
    proposals = (change.proposal for change in state.changes.values())
    for name in names:
        if name in state.tables and state.tables[name].status == "closed":
            yield f"The table {name} is closed for good."
    if unknown := [name for name in names if name not in state.tables]:
        coming = {name for it in proposals if isinstance(it, ChangeProposed) for name in it.replaces}
        for name in unknown:
            if name not in coming:
                close = nearest(name, [*state.tables, *coming])
                yield f"There is no table {name}, and none is proposed." + f" Did you mean {close}?" * bool(
                    close
                )


def users_json(state: State) -> list[UserReply]:
    return [user_json(state, name) for name in sorted(state.users)]


def expiry_status(expires: str | None, now: str) -> Literal["active", "expiring", "expired"]:
    if expires is None or later(now, EXPIRY_NOTICE_SECONDS) < expires:
        return "active"
    return "expiring" if now < expires else "expired"


def tokens_json(
    state: State, now: str, last_uses: Mapping[str, str], with_password: Container[str]
) -> Iterator[TokenReply]:
    """Those that are not revoked. A token itself is never kept, so only its id can be shown."""
    for id, user in sorted(state.tokens.items(), key=lambda pair: pair[::-1]):
        terms = state.access.terms.get(id, TokenTerms())
        status = expiry_status(terms.expires, now)
        is_blocked = status != "expired" and must_enrol(state, user) and user in with_password
        yield {
            "id": id,
            "user": user,
            "role": state.users[user].role,
            "label": terms.label,
            "expires": terms.expires,
            "status": "blocked" if is_blocked else status,
            "last_used": last_uses.get(id),
        }
