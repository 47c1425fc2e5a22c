"""Rule changes and other proposals, as replies and in words."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.controls.proposals import ChangeRecord, ChangeStatus, ProposalStep
from housebook.audit.log.entries import (
    AdjustmentProposed,
    ChangeProposed,
    CorrectionProposed,
    MeterProposed,
    PrizeProposed,
    RoundProposal,
)
from housebook.audit.log.times import Calendar
from housebook.present.office.meters import MeterProposalReply, meter_proposal_json
from housebook.present.replies import AmountText
from housebook.reports.meters import meter_summary
from housebook.reports.recorded import round_proposal_summary


class WithdrawalReply(TypedDict):
    by: str
    time: str
    reason: str | None


class ChangeReply(TypedDict):
    """A rule change, with an id like `C1`, or with one like `A1`, a proposal that moves money."""

    id: str
    status: ChangeStatus
    kind: Literal["rules", "rollback", "adjustment", "meter", "prize", "correction"]
    summary: str
    reason: str
    proposed_by: str
    proposed: str
    approved_by: str | None
    approved: str | None
    approval_reason: str | None
    withdrawn: WithdrawalReply | None
    across_gap: Annotated[
        bool, Meta(description="It was carried over a gap in the log, where it may have been decided.")
    ]
    tables: list[str] | None
    rules_hash: str | None
    at: Annotated[str | None, Meta(description="The time that was proposed for it to take effect.")]
    took_effect: Annotated[
        str | None, Meta(description="When it did: at that time, or on approval if that came later.")
    ]
    closed_tables: Annotated[list[str], Meta(description="While it waits: its tables that have closed.")]
    round: str | None
    origin: str | None
    seat: int | None
    amount: AmountText | None
    currency: str | None
    player_note: str | None
    meter: MeterProposalReply | None


_KINDS: dict[type, Literal["adjustment", "meter", "prize", "correction"]] = {
    AdjustmentProposed: "adjustment",
    MeterProposed: "meter",
    PrizeProposed: "prize",
    CorrectionProposed: "correction",
}


def change_json(record: ChangeRecord) -> ChangeReply:
    """Each kind of proposal has the others' keys too, as null."""
    proposal = record.proposal
    rules = proposal if isinstance(proposal, ChangeProposed) else None
    adjustment = proposal if isinstance(proposal, AdjustmentProposed) else None
    meter = proposal if isinstance(proposal, MeterProposed) else None
    about = proposal if isinstance(proposal, AdjustmentProposed | RoundProposal) else None
    return {
        "id": proposal.change,
        "status": record.status,
        "kind": ("rollback" if rules.rollback else "rules") if rules else _KINDS[type(proposal)],
        "summary": change_summary(record),
        "reason": proposal.reason,
        "proposed_by": proposal.by,
        "proposed": proposal.time,
        "approved_by": record.approved.by if record.approved else None,
        "approved": record.approved.time if record.approved else None,
        "approval_reason": record.approved.reason if record.approved else None,
        "withdrawn": _step_json(record.withdrawn),
        "across_gap": record.across_gap,
        "tables": list(rules.replaces) if rules else None,
        "rules_hash": rules.rules if rules else None,
        "at": rules.at if rules else None,
        "took_effect": record.in_force,
        "closed_tables": record.closed_tables,
        "round": about.round if about else None,
        "origin": about.origin if about else None,
        "seat": adjustment.seat if adjustment else None,
        "amount": adjustment.money.text(adjustment.amount) if adjustment else None,
        "currency": adjustment.currency if adjustment else None,
        "player_note": adjustment.player_note if adjustment else None,
        "meter": meter_proposal_json(meter) if meter else None,
    }


def _step_json(step: ProposalStep | None) -> WithdrawalReply | None:
    return {"by": step.by, "time": step.time, "reason": step.reason} if step else None


def change_summary(record: ChangeRecord) -> str:
    proposal = record.proposal
    if isinstance(proposal, ChangeProposed):
        what = "Back to the rules" if proposal.rollback else "Rules"
        return f"{what} {proposal.rules[:12]} at {', '.join(proposal.replaces)}"
    if isinstance(proposal, MeterProposed):
        return meter_summary(proposal)
    if isinstance(proposal, RoundProposal):
        return round_proposal_summary(proposal)
    amount = proposal.money.labelled(abs(proposal.amount))
    where = f"seat {proposal.seat} of {proposal.round}" + (
        f" in {proposal.origin}" if proposal.origin else ""
    )
    return f"{amount} {'to' if proposal.amount > 0 else 'back from'} {where}"


def change_lines(change: ChangeReply, calendar: Calendar) -> Iterator[str]:
    def step(verb: str, by: str | None, time: str, reason: str | None) -> str:
        return f"{verb} by {by} at {calendar.shown(time)}" + (f": {reason}" if reason else "")

    yield f"{change['id']}: {change['summary']}"
    yield step("Proposed", change["proposed_by"], change["proposed"], change["reason"])
    if change["player_note"]:
        yield f"Note for the player: {change['player_note']}"
    if change["approved"]:
        yield step("Approved", change["approved_by"], change["approved"], change["approval_reason"])
    if change["withdrawn"]:
        yield step("Rejected" if change["status"] == "rejected" else "Cancelled", **change["withdrawn"])


def change_outcome(change: ChangeReply, calendar: Calendar) -> str:
    """Where a proposal now stands, and what happens next."""
    id, at = change["id"], change["at"] and calendar.shown(change["at"])
    doubt = "may have been paid" if change["kind"] == "adjustment" else "may have been decided"
    since = change["took_effect"] and calendar.shown(change["took_effect"])
    closed, others = change["closed_tables"], sorted({*(change["tables"] or ())} - {*change["closed_tables"]})
    return {
        "pending": f"{id} waits for a manager other than {change['proposed_by']}."
        + (f" Once approved, it takes effect at {at}, or at once if that has passed." if at else "")
        + (f" It came across a gap in the log, so it {doubt} already." if change["across_gap"] else ""),
        "stale": f"{id} is stale: {', '.join(closed)} has closed since. Cancel it"
        + (f", and propose it again for {', '.join(others)}." if others else ".")
        if closed
        else f"{id} is stale: the rules have changed since. Cancel it and propose again.",
        "scheduled": f"{id} is approved, and takes effect at {at}.",
        "applied": f"{id} is approved, and has taken effect, from {since}.",
        "approved": f"{id} is approved: {change['summary']}.",
    }.get(change["status"], f"{id} is {change['status']}.")
