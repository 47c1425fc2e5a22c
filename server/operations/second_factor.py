"""Second factors: one's own, another's reset, and the roles that require one."""

from typing import Literal

from housebook.audit.controls import snapshots
from housebook.audit.log.entries import Role
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.second_factor import invitation
from housebook.floor.sign_in import ACCESS_LAYOUT
from housebook.present.office.second_factor import (
    EnrolledReply,
    InvitationReply,
    RequirementReply,
    requirement_json,
)
from housebook.present.office.staff import UserReply
from housebook.server.operations.base import EVERYONE, READERS, Call, before_enrolment, reads, writes
from housebook.server.operations.users import require_person, user_reply


def _require_password(call: Call, *enough: str) -> None:
    if call.proof not in enough:
        raise Refusal("password_needed", "To enrol a second factor, give your own user name and password.")


@before_enrolment
@writes(*EVERYONE)
async def begin_enrolment(call: Call, secret: str | None = None) -> InvitationReply:
    """A key to put in an authenticator app. It changes nothing."""
    _require_password(call, "password", "session")
    floor = call.host.floor
    floor.journal.require_layout(ACCESS_LAYOUT, "A second factor")
    made = invitation(call.by, floor.state.created.operator if floor.state.created else "", secret)
    return {"user": call.by, "secret": made.secret, "uri": made.uri}


@before_enrolment
@writes(*EVERYONE)
async def enrol(call: Call, secret: str, code: str) -> EnrolledReply:
    _require_password(call, "password")
    codes = await call.host.write(call.host.floor.staff.enrol, call.by, secret, code)
    return {"user": call.by, "recovery_codes": codes}


@writes("admin")
async def reset_factor(call: Call, name: str, reason: str, request_id: str | None = None) -> UserReply:
    require_person(call)
    reset = call.host.floor.staff.reset_factor
    return await user_reply(call, await call.host.write(reset, call.by, name, reason, request_id=request_id))


@writes("admin")
async def require_factor(
    call: Call,
    role: Role,
    required: bool,
    tokens: Literal["keep", "revoke"] | None = None,
    request_id: str | None = None,
) -> RequirementReply:
    require_person(call)
    floor = call.host.floor
    await call.host.write(floor.staff.require_factor, call.by, role, required, tokens, request_id=request_id)
    return await call.host.transact(lambda: requirement_json(floor.state, role))


@reads("admin", *READERS)
async def list_requirements(call: Call) -> list[RequirementReply]:
    def look(log: Log) -> list[RequirementReply]:
        state = snapshots.current(log).state
        return [requirement_json(state, role) for role in EVERYONE]

    return await call.host.read(look)
