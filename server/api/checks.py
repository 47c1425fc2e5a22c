"""The register of checks."""

from typing import Annotated

from fastapi import Path, Query, Request, Response
from pydantic import Field

from housebook.present.compliance.register import AcknowledgementReply, KeptChecksReply, KeptResultReply, Kind
from housebook.present.compliance.reply import SignOffReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.description import file_reply
from housebook.server.api.requests import Paging, Period, Reason, Reasoned, Write
from housebook.server.context import call_of
from housebook.server.operations import checks
from housebook.server.replies import download

router = access.router(API, "Evidence")

CheckId = Annotated[int, Path(description="A kept check's `id`.", ge=1, lt=10**9)]


class CheckFilters(Paging):
    kind: Kind | None = None
    profile: str | None = Field(default=None, description="A profile's name.")
    latest: bool = Field(
        default=False,
        description="Only each profile's latest result, the latest verification, and failures that stand.",
    )


class Signing(Write, Period):
    """Without a period, it is that of the check."""

    requirement: str = Field(description="The id of a manual check.", examples=["rng_review"])
    note: Reason


@router.get("/checks")
@allow(*checks.list_checks.roles)
async def list_checks(request: Request, query: Annotated[CheckFilters, Query()]) -> KeptChecksReply:
    """Every verification and compliance check that was kept, newest first."""
    return await checks.list_checks(call_of(request), **query.model_dump())


@router.get("/checks/{check}")
@allow(*checks.kept_result.roles)
async def show_check(request: Request, check: CheckId) -> KeptResultReply:
    """One of them, with its whole result."""
    return await checks.kept_result(call_of(request), check)


@router.get(
    "/checks/{check}/pack", response_class=Response, responses=file_reply("The pack.", "application/zip")
)
@allow(*checks.kept_pack.roles)
async def kept_pack(request: Request, check: CheckId) -> Response:
    """The evidence pack that was made with a compliance check, to the byte."""
    return download(await checks.kept_pack(call_of(request), check), f"check-{check}.zip", "application/zip")


@router.post("/checks/{check}/sign-offs")
@allow(*checks.sign_off.roles)
async def sign_off(request: Request, check: CheckId, signing: Signing) -> SignOffReply:
    """Say, in your own name, that a manual check of its profile was done. Later results and packs show it."""
    return await checks.sign_off(call_of(request), check, **signing.model_dump())


@router.post("/checks/{check}/acknowledge")
@allow(*checks.acknowledge.roles)
async def acknowledge_failure(request: Request, check: CheckId, body: Reasoned) -> AcknowledgementReply:
    """Answer a failure that no later run can clear. It leaves Floor, and stays in the list and in packs."""
    return await checks.acknowledge(call_of(request), check, body.reason, body.request_id)


@router.post("/register/acknowledge")
@allow(*checks.acknowledge.roles)
async def acknowledge_damage(request: Request, body: Reasoned) -> AcknowledgementReply:
    """Likewise for records that are missing from the register, or altered."""
    return await checks.acknowledge(call_of(request), None, body.reason, body.request_id)
