"""Complaints: opened on a seat, then upheld or rejected. One that moves money stays until that is approved.

The state holds those that are not closed, each with all that has happened to it, and a rollover carries them.
"""

from typing import Literal

from msgspec.structs import replace

from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log.entries import (
    AdjustmentProposed,
    AnyEntry,
    ChangeApproved,
    Complaint,
    ComplaintDecided,
    ComplaintOpened,
    Decision,
    Ruling,
)

ComplaintStatus = Literal["open", "awaiting_approval", "upheld", "rejected"]


def status_of(complaint: Complaint) -> ComplaintStatus:
    """If its adjustment was rejected or cancelled, the player has had nothing, so it is open again."""
    if not complaint.rulings:
        return "open"
    last = complaint.rulings[-1]
    if last.adjustment is None or isinstance(last.answer, ChangeApproved):
        return last.decided.outcome
    return "open" if last.answer else "awaiting_approval"


def closed_at(complaint: Complaint) -> str | None:
    if status_of(complaint) in ("open", "awaiting_approval"):
        return None
    last = complaint.rulings[-1]
    return (last.answer or last.decided).time


def is_overdue(complaint: Complaint, now: str) -> bool:
    return closed_at(complaint) is None and complaint.opened.due <= now


def with_ruling(complaint: Complaint, entry: ComplaintDecided, proposal: object) -> Complaint:
    adjustment = proposal if isinstance(proposal, AdjustmentProposed) else None
    return replace(complaint, rulings=(*complaint.rulings, Ruling(entry, adjustment)))


def with_answer(complaint: Complaint, entry: Decision) -> Complaint:
    return replace(complaint, rulings=(*complaint.rulings[:-1], replace(complaint.rulings[-1], answer=entry)))


def awaited(complaint: Complaint) -> str | None:
    """The id of the adjustment that it waits for."""
    return complaint.rulings[-1].decided.adjustment if status_of(complaint) == "awaiting_approval" else None


def moved_by(state: State, entry: AnyEntry) -> Complaint | None:
    """The complaint that an entry is about, as it stands after that entry. `state` is from before it."""
    if isinstance(entry, ComplaintOpened):
        return Complaint(entry)
    if isinstance(entry, ComplaintDecided) and (complaint := state.complaints.get(entry.complaint)):
        change = state.changes.get(entry.adjustment or "")
        return with_ruling(complaint, entry, change and change.proposal)
    if isinstance(entry, Decision):
        waiting = (it for it in state.complaints.values() if awaited(it) == entry.change)
        return next((with_answer(it, entry) for it in waiting), None)
    return None


def follow(state: State, entry: AnyEntry) -> None:
    if complaint := moved_by(state, entry):
        state.complaints[complaint.opened.complaint] = complaint
        if closed_at(complaint):
            del state.complaints[complaint.opened.complaint]


def opened(state: State, entry: ComplaintOpened, flag: OnViolation) -> None:
    if entry.complaint != (due := state.next_complaint):
        flag("complaint_number", f"The next complaint is {due}, not {entry.complaint}.")
    state.check_round(entry.round, entry.origin, flag)
    if entry.due <= entry.time:
        flag("time_passed", "That due date has passed. Give a later one.")
    for other in (it.opened for it in state.complaints.values()):
        if (other.round, other.seat, other.origin) == (entry.round, entry.seat, entry.origin):
            where = f"seat {entry.seat} of {entry.round}"
            flag("complaint_open", f"{other.complaint} is already about {where}, and is not closed yet.")
    state.complaints_made += 1
    follow(state, entry)


def require_open(state: State, name: str, flag: OnViolation) -> Complaint | None:
    complaint = state.complaints.get(name)
    if complaint is None and int(name[1:]) > state.complaints_made:
        flag("no_such_complaint", f"There is no complaint {name}.")
    elif complaint is None:
        flag("complaint_decided", f"{name} is closed. If the player comes back, open a new complaint.")
    elif adjustment := awaited(complaint):
        flag("complaint_decided", f"{name} is already upheld, and {adjustment} waits for another manager.")
    return complaint


def decided(state: State, entry: ComplaintDecided, flag: OnViolation) -> None:
    complaint = require_open(state, entry.complaint, flag)
    if complaint and entry.adjustment and not _is_its_own(state, complaint.opened, entry):
        flag(
            "complaint_adjustment",
            f"{entry.adjustment} was not proposed together with the upholding of {entry.complaint}, "
            "by the same person and for the same seat.",
        )
    follow(state, entry)


def _is_its_own(state: State, about: ComplaintOpened, entry: ComplaintDecided) -> bool:
    """It is the entry just before, so no adjustment can serve two complaints, or be approved unseen."""
    change = state.changes.get(entry.adjustment or "")
    return (
        entry.outcome == "upheld"
        and change is not None
        and isinstance(made := change.proposal, AdjustmentProposed)
        and (made.seq, made.time, made.by) == (entry.seq - 1, entry.time, entry.by)
        and (made.round, made.seat, made.origin) == (about.round, about.seat, about.origin)
    )
