"""Entries about complaints, and a complaint as the state holds it."""

from typing import Annotated, Literal

from msgspec.structs import replace

from housebook.audit.log.entries.base import (
    CASE_REFERENCE,
    ChangeId,
    Entry,
    Origin,
    Reason,
    RoundId,
    SeatNumber,
    Time,
    matching,
)
from housebook.audit.log.entries.proposals import AdjustmentProposed, Decision
from housebook.engine.rules import Record

COMPLAINT_ID = "K[1-9][0-9]{0,14}"

ComplaintId = Annotated[str, matching(COMPLAINT_ID)]
ComplaintCategory = Literal[
    "payout", "cards", "decision", "stake", "interrupted", "fairness", "rules", "other"
]
ComplaintOutcome = Literal["upheld", "rejected"]


class ComplaintOpened(Entry, frozen=True, kw_only=True, tag="complaint.opened"):
    """A player disputes one seat of a round. No field can hold what they wrote."""

    complaint: ComplaintId
    round: RoundId
    seat: SeatNumber
    origin: Origin | None = None  # the earlier log that holds the round
    category: ComplaintCategory
    reference: Annotated[str, matching(CASE_REFERENCE)] | None = None  # where their words are kept
    due: Time


class ComplaintDecided(Entry, frozen=True, kw_only=True, tag="complaint.decided"):
    """A complaint is upheld or rejected. Any adjustment is proposed by the entry just before."""

    complaint: ComplaintId
    outcome: ComplaintOutcome
    reason: Reason
    adjustment: ChangeId | None = None
    player_note: Reason | None = None  # unless an adjustment has it


class Ruling(Record, frozen=True):
    decided: ComplaintDecided
    adjustment: AdjustmentProposed | None = None
    answer: Decision | None = None  # to that adjustment


class Complaint(Record, frozen=True):
    opened: ComplaintOpened
    rulings: tuple[Ruling, ...] = ()

    def opened_in(self, origin: str | None) -> "Complaint":
        """Naming its round's log, which is the one that it was opened in unless it says otherwise."""
        return replace(self, opened=replace(self.opened, origin=self.opened.origin or origin))


ComplaintEntry = ComplaintOpened | ComplaintDecided
