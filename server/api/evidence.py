"""Anchors, checks and reports. The long ones wait their turn in another process."""

from typing import Annotated, Literal

from fastapi import Path, Query, Request, Response
from pydantic import Field

from housebook.audit.disputes.dispute_file import checker_script
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.witnessing import DEFAULT_LAG_SECONDS, LAG_RANGE
from housebook.present.anchors import CheckpointReply, KeyReply, key_json
from housebook.present.compliance.reply import ComplianceReply, compliance_json
from housebook.present.disputes.checker_page import plain_checker_page
from housebook.server import access, check_runs
from housebook.server.access import API, READERS, STAFF, allow
from housebook.server.api.description import file_reply
from housebook.server.api.requests import Body, InChain, Period
from housebook.server.check_jobs import ComplyRequest, VerifyRequest
from housebook.server.context import call_of, current_user
from housebook.server.operations.anchors import signed_head
from housebook.server.operations.anchors import verifier_key as key_of_log
from housebook.server.operations.reports import ReportRequest, make_report
from housebook.server.replies import download

router = access.router(API, "Evidence")

MAX_CHECKPOINTS = 1000


class Anchors(Body):
    """What was kept elsewhere. Without them, a log is only consistent with itself."""

    key: str | None = Field(default=None, description="The verifier key.")
    checkpoints: list[str] = Field(default_factory=list, max_length=MAX_CHECKPOINTS)
    policy: str | None = Field(default=None, description="A witness policy, whose quorum must have cosigned.")
    max_lag: int | None = Field(
        default=None,
        ge=LAG_RANGE[0],
        le=LAG_RANGE[1],
        description=f"Seconds that a round may go unwitnessed. The default is {DEFAULT_LAG_SECONDS}.",
    )


class Inquiry(Anchors, Period):
    profile: str = Field(description="The name of a shipped profile.", examples=["gli-19"])
    chain: bool = Field(default=False, description="Cover the logs before this one too.")


class ReportFilters(InChain, Period):
    table: str | None = None
    format: Literal["json", "csv", "xlsx", "html", "txt"] = "json"


_NO_ANCHORS = Anchors()


@router.get("/key")
@allow(*STAFF)
async def verifier_key(
    request: Request,
    origin: Annotated[str | None, Query(max_length=200, description="That of this earlier log.")] = None,
) -> KeyReply:
    """The log's public key, to hand to auditors. Each log of a chain has its own."""
    if origin is not None:
        return await key_of_log(call_of(request), origin)
    service, _ = current_user(request)
    return key_json(service.floor.journal.keys.signer().verifier)


@router.get(
    "/checker",
    response_class=Response,
    responses=file_reply("The script, or the page.", "text/plain", "text/html"),
)
@allow(*STAFF)
async def checker(html: Annotated[bool, Query(description="The page for a browser.")] = False) -> Response:
    """A program that checks a dispute file without Housebook. No key is fixed in it."""
    if html:
        return download(plain_checker_page(), "check.html", "text/html")
    return download(checker_script(), "check_dispute.py", "text/plain")


@router.get("/checkpoint")
@allow("admin", *READERS)
async def checkpoint(request: Request, witnessed: bool = False) -> CheckpointReply:
    """The signed head. Keep one elsewhere each day, so that a rewrite or a lost tail would show.

    With `witnessed`, it is the latest head that has cosignatures, with them.
    """
    return await signed_head(call_of(request), witnessed)


@router.post("/verify")
@allow(*READERS)
async def verify_log(request: Request, anchors: Anchors = _NO_ANCHORS) -> Verdict:
    """Check the signature, every control and every payout. Damage is in the reply, and is no error."""
    service, by = current_user(request)
    keys = [] if anchors.key is None else [anchors.key]
    asked = VerifyRequest(keys, anchors.checkpoints, anchors.policy, anchors.max_lag)
    return (await check_runs.verify(service, by, asked)).verdicts[0]


@router.post("/comply")
@allow(*READERS)
async def check_compliance(request: Request, inquiry: Inquiry) -> ComplianceReply:
    """Check the log against a jurisdiction's profile. A failed check is in the reply, and is no error."""
    service, by = current_user(request)
    return compliance_json(
        (await check_runs.comply(service, by, ComplyRequest(**inquiry.model_dump()))).answer
    )


@router.post("/comply/pack", response_class=Response, responses=file_reply("The pack.", "application/zip"))
@allow(*READERS)
async def evidence_pack(request: Request, inquiry: Inquiry) -> Response:
    """That check with its reports, rules, PAR sheets and signed head, as one zip for an inspector."""
    service, by = current_user(request)
    checked = await check_runs.comply(service, by, ComplyRequest(**inquiry.model_dump()))
    if checked.no_pack:
        raise checked.no_pack
    return download(checked.pack or b"", "evidence.zip", "application/zip")


@router.get(
    "/reports/{name}",
    response_class=Response,
    responses=file_reply("The report, in the format asked for.", "application/json", "*/*"),
)
@allow(*READERS)
async def report(
    request: Request,
    name: Annotated[
        Literal["performance", "changes", "events", "jackpots", "voids", "surveillance", "complaints"], Path()
    ],
    query: Annotated[ReportFilters, Query()],
) -> Response:
    """A report for a regulator. A damaged log still gets one, which says so."""
    wanted = ReportRequest(name, **query.model_dump(exclude={"chain", "origin"}))
    made = await make_report(call_of(request), query.scope, wanted)
    return download(made.content, f"{name}.{query.format}", made.media_type)
