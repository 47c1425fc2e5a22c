"""Entries under four eyes: what one person proposes, and what a second decides."""

from typing import Annotated, Literal

from msgspec import Meta

from housebook.audit.log.entries.base import (
    MAX_TABLES_NAMED,
    Amount,
    ChangeId,
    Entry,
    Hex,
    Origin,
    Reason,
    RoundId,
    SeatNumber,
    TableName,
    Time,
    matching,
)
from housebook.audit.log.entries.rounds import SeatAmount
from housebook.engine.money import Currency
from housebook.engine.round import Meter, Result
from housebook.engine.rules import Record


class ChangeProposed(Entry, frozen=True, kw_only=True, tag="change.proposed"):
    """New rules for some tables, each named with the rules that it has now, or null if it is new."""

    change: ChangeId
    rules: Hex
    replaces: Annotated[dict[TableName, Hex | None], Meta(min_length=1, max_length=MAX_TABLES_NAMED)]
    reason: Reason
    at: Time | None = None
    rollback: bool = False


class AdjustmentProposed(Entry, frozen=True, kw_only=True, tag="adjustment.proposed"):
    """A correction to what one seat was paid. A positive amount goes to the player."""

    change: ChangeId
    round: RoundId
    seat: SeatNumber
    amount: Amount
    currency: Annotated[str, matching("[A-Z]{3}")]
    decimals: Annotated[int, Meta(ge=0, le=8)]
    reason: Reason
    origin: Origin | None = None  # the earlier log that holds the round
    player_note: Reason | None = None  # for the player's statement, which never shows the reason

    @property
    def money(self) -> Currency:
        return Currency(self.currency, self.decimals)


MeterAction = Literal["open", "correct", "move"]


class MeterProposed(Entry, frozen=True, kw_only=True, tag="meter.proposed"):
    """An opening balance for a jackpot meter, an amount to add to it, or an amount to move to another."""

    change: ChangeId  # numbered with the adjustments
    action: MeterAction
    meter: TableName
    to: TableName | None = None
    amount: Amount | None = None  # none for a move of everything
    reserve: Amount = 0
    currency: Annotated[str, matching("[A-Z]{3}")]
    decimals: Annotated[int, Meta(ge=0, le=8)]
    seen: Meter | None = None  # the meter as it then stood, if it had a balance
    reason: Reason

    @property
    def money(self) -> Currency:
        return Currency(self.currency, self.decimals)

    def key_of(self, meter: str) -> str:
        return f"{meter}/{self.currency}"

    @property
    def keys(self) -> list[str]:
        """Of the meters that it changes, as the state files them."""
        return [self.key_of(name) for name in (self.meter, self.to) if name]


class MeterChange(Record, frozen=True):
    """What an approval did to one meter. None is no balance."""

    name: TableName
    before: Meter | None = None
    after: Meter | None = None


class MeterShift(Record, frozen=True):
    """What to add to a meter, as it stands when a manager decides."""

    name: TableName
    amount: Amount
    reserve: Amount


class PrizeProposed(Entry, frozen=True, kw_only=True, tag="prize.proposed"):
    """Jackpot prizes of a recorded round. They are off the meter, and are not due until approved."""

    change: ChangeId  # numbered with the adjustments
    round: RoundId
    origin: Origin | None = None
    money: Currency
    seats: tuple[SeatAmount, ...]
    meter: MeterShift  # if they are rejected

    @property
    def reason(self) -> str:
        return "The cards of a round that was dealt by hand are the table's word"


class CorrectionProposed(Entry, frozen=True, kw_only=True, tag="correction.proposed"):
    """The right cards of a recorded round, their result, and how much more that makes due to each seat."""

    change: ChangeId  # numbered with the adjustments
    round: RoundId
    origin: Origin | None = None
    money: Currency
    result: Result
    seats: tuple[SeatAmount, ...]
    meter: MeterShift | None = None  # if it is approved
    reason: Reason


RoundProposal = PrizeProposed | CorrectionProposed
Proposal = ChangeProposed | AdjustmentProposed | MeterProposed | PrizeProposed | CorrectionProposed


class ChangeApproved(Entry, frozen=True, kw_only=True, tag="change.approved"):
    """A second person agrees to a proposal of any kind."""

    change: ChangeId
    reason: Reason | None = None
    meters: tuple[MeterChange, ...] = ()
    paid: tuple[SeatAmount, ...] = ()  # the prizes that this pays


class ChangeRejected(Entry, frozen=True, kw_only=True, tag="change.rejected"):
    """A second person turns a proposal down."""

    change: ChangeId
    reason: Reason | None = None
    meters: tuple[MeterChange, ...] = ()  # to which a prize goes back


class ChangeCancelled(Entry, frozen=True, kw_only=True, tag="change.cancelled"):
    """A proposal, or an approved change whose time has not come, is withdrawn."""

    change: ChangeId
    reason: Reason | None = None


class ChangeApplied(Entry, frozen=True, kw_only=True, tag="change.applied"):
    """Approved rules take effect, before any further round starts at their tables."""

    change: ChangeId


Decision = ChangeApproved | ChangeRejected | ChangeCancelled
ProposalEntry = Proposal | Decision | ChangeApplied


class Approval(Record, frozen=True):
    by: str
    time: Time


class Change(Record, frozen=True):
    """A proposal that is still waiting: for a second person, or once approved, for its time."""

    proposal: Proposal
    approval: Approval | None = None
