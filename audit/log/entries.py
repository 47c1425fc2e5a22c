"""Every kind of entry that a log can hold. What a release stored must go on decoding to the same bytes.

To record something new, add a kind, or a field with a default, which old entries simply leave out.
`versions.py` then gives the entries that use it a higher `v`.
"""

import re
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.engine.money import Currency
from housebook.engine.round import Action, Meter, Move, Result, Stake
from housebook.engine.rules import Limits, Record, Rules
from housebook.games.table import any_rules_type

HOUSE = "house"  # the actor of what the writer does by itself
TESTER = "tester"  # whoever writes to a test log without signing in

MAX_PLAYER_CHARACTERS = 128
MAX_REASON_CHARACTERS = 2000
MAX_REQUEST_CHARACTERS = 128
MAX_TABLES_NAMED = 1000

TABLE_NAME = r"[a-z][a-z0-9_-]{0,31}"
USER_NAME = r"[a-z][a-z0-9._@-]{0,63}"
CASE_REFERENCE = r"[A-Za-z0-9#][A-Za-z0-9._/#:-]{0,63}"


def _whole(pattern: str) -> Meta:
    # `$` alone would let a final newline through in Python, and JSON Schema has no `\Z`.
    return Meta(pattern=f"^{pattern}$(?!\\n)")


Count = Annotated[int, Meta(ge=0, le=2**53 - 1)]
Amount = Annotated[int, Meta(ge=1 - 2**53, le=2**53 - 1)]
Hex = Annotated[str, _whole("[0-9a-f]{64}")]
Time = Annotated[
    str, _whole("[1-8][0-9]{3}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]\\.[0-9]{3}Z")
]
Origin = Annotated[str, _whole("[!-*,-~]{1,200}")]
TableName = Annotated[str, _whole(TABLE_NAME)]
UserName = Annotated[str, _whole(USER_NAME)]
RoundId = Annotated[str, _whole(f"{TABLE_NAME}-[1-9][0-9]{{0,14}}")]
ChangeId = Annotated[str, _whole("[CA][1-9][0-9]{0,14}")]
TokenId = Annotated[str, _whole("[0-9a-f]{12}")]
Reason = Annotated[str, Meta(min_length=1, max_length=MAX_REASON_CHARACTERS)]
TableNames = Annotated[tuple[TableName, ...], Meta(max_length=MAX_TABLES_NAMED)]

if TYPE_CHECKING:
    AnyRules = Rules
else:
    AnyRules = any_rules_type()

Mode = Literal["test", "live"]
Role = Literal["admin", "manager", "auditor", "dealer", "wallet"]
TableStatus = Literal["open", "suspended", "closed"]


class Request(Record, frozen=True):
    """The caller's own id for a write, and a digest of what it asked, so that a retry is recognised."""

    id: Annotated[str, Meta(min_length=1, max_length=MAX_REQUEST_CHARACTERS)]
    digest: Hex


class Header(TypedDict):
    seq: int
    time: str
    by: str
    v: int
    request: Request | None


class Entry(Record, frozen=True, kw_only=True, tag_field="kind"):
    seq: Count
    time: Time
    by: str
    v: Annotated[int, Meta(ge=1)]
    request: Request | None = None


# Rounds


Label = Annotated[str, Meta(min_length=1, max_length=MAX_PLAYER_CHARACTERS)]
SeatNumber = Annotated[int, Meta(ge=1, le=7)]
Box = Annotated[int, Meta(ge=1, le=99)]
Misdeal = Literal["exposed_card", "wrong_count", "wrong_order", "foul_deck", "shuffler_fault", "other"]
Breach = Literal["ante_outside_limits", "side_bet_outside_limits", "table_suspended"]


class Irregularity(Record, frozen=True):
    kinds: tuple[Breach, ...]  # those that the log itself shows; there may be none
    reason: Reason


class ByHand(Record, frozen=True):
    """What the table says of a round that it dealt with physical cards."""

    dealt_at: Time
    number: Label | None = None  # the table's own
    croupier: Label | None = None
    boxes: tuple[Box | None, ...] = ()  # by seat
    irregular: Irregularity | None = None


class RoundStarted(Entry, frozen=True, kw_only=True, tag="round.started"):
    """The stakes are down and the cards are dealt. No card is named but the upcard."""

    round: RoundId
    shift: Count = 0
    rules: str
    commitment: Hex | None = None
    seats: tuple[Stake, ...]
    positions: tuple[int, ...]
    upcard: str | None = None
    client_seed: str = ""
    change: str | None = None  # the approved change that put these rules in force
    by_hand: ByHand | None = None  # in place of the shift and the commitment

    @property
    def dealt_at(self) -> str:
        return self.by_hand.dealt_at if self.by_hand else self.time


class RoundDecided(Entry, frozen=True, kw_only=True, tag="round.decided"):
    """A seat's decision, or with `automatic`, the rules' action for a seat that ran out of time."""

    round: str
    prev: Count
    seat: Count
    action: Action
    places: tuple[Count, ...] = ()
    position: Count | None = None  # where in the deck an exchange's new cards begin
    show: bool = False
    automatic: bool = False
    multiple: Count = 0  # of the Ante, for a raise

    @property
    def move(self) -> Move:
        return Move(self.seat, self.action, self.places, self.show, self.multiple)


class RoundSettled(Entry, frozen=True, kw_only=True, tag="round.settled"):
    """The round's seed, every card dealt, and what each wager paid."""

    round: str
    prev: Count
    seed: Hex | None = None  # none at a table that is dealt by hand
    result: Result
    paid: tuple[Amount | None, ...] = ()  # there, each seat's net as it was really paid, if that was said


class RoundVoided(Entry, frozen=True, kw_only=True, tag="round.voided"):
    """The end of a round that could not finish: its seed, every card dealt, and what was returned."""

    round: str
    prev: Count
    seed: Hex | None = None
    result: Result
    reason: Reason
    player_note: Reason | None = None  # for the players' statements, which never show the reason
    misdeal: Misdeal | None = None  # in place of the seed
    paid: tuple[Amount | None, ...] = ()


RoundEnded = RoundSettled | RoundVoided


class SeatAmount(Record, frozen=True):
    """It names the player, so that the state and the feed need not find the round."""

    seat: SeatNumber
    player: str
    amount: Amount
    reference: str | None = None
    paid: Amount | None = None  # in `round.paid`: the seat's net as it was really paid


class RoundPaid(Entry, frozen=True, kw_only=True, tag="round.paid"):
    """What seats of a recorded round were really paid. Each amount is that, less what the books had."""

    round: RoundId
    origin: Origin | None = None  # the earlier log that holds the round
    money: Currency
    seats: Annotated[tuple[SeatAmount, ...], Meta(min_length=1)]


class ShiftStarted(Entry, frozen=True, kw_only=True, tag="shift.started"):
    """A new key for dealing, committed to by its SHA-256. It ends the shift before."""

    shift: Count
    commitment: Hex


class ShiftRevealed(Entry, frozen=True, kw_only=True, tag="shift.revealed"):
    """The key of a shift that has ended and has no open round."""

    shift: Count
    key: Hex


# Rules and tables


class RulesStored(Entry, frozen=True, kw_only=True, tag="rules.stored"):
    """A resolved rules document, under the SHA-256 of its canonical JSON."""

    rules: Hex
    document: AnyRules


class SourceFile(Record, frozen=True):
    name: str
    text: str


class RulesSource(Entry, frozen=True, kw_only=True, tag="rules.source"):
    """The YAML that a document came from, kept apart so that its comments never reach a player."""

    rules: Hex
    files: tuple[SourceFile, ...]


class TableRulesSet(Entry, frozen=True, kw_only=True, tag="table.rules_set"):
    """Rules put in force with no approval. Only a test log allows it."""

    table: TableName
    rules: Hex


class TableStatusSet(Entry, frozen=True, kw_only=True, tag="table.status_set"):
    """A table is suspended, resumed or closed. An open round may finish."""

    table: TableName
    status: TableStatus
    reason: Reason


class TableLimitsSet(Entry, frozen=True, kw_only=True, tag="table.limits_set"):
    """A table's Antes are narrowed within its rules, or with no `ante`, put back. New rules end that."""

    table: TableName
    rules: Hex  # those in force, in whose currency the amounts are
    ante: Limits | None = None
    reason: Reason | None = None


# Four eyes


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
    seat: Annotated[int, Meta(ge=1, le=7)]
    amount: Amount
    currency: Annotated[str, _whole("[A-Z]{3}")]
    decimals: Annotated[int, Meta(ge=0, le=8)]
    reason: Reason
    origin: Origin | None = None  # the earlier log that holds the round
    player_note: Reason | None = None  # for the player's statement, which never shows the reason


MeterAction = Literal["open", "correct", "move"]


class MeterProposed(Entry, frozen=True, kw_only=True, tag="meter.proposed"):
    """An opening balance for a jackpot meter, an amount to add to it, or an amount to move to another."""

    change: ChangeId  # numbered with the adjustments
    action: MeterAction
    meter: TableName
    to: TableName | None = None
    amount: Amount | None = None  # none for a move of everything
    reserve: Amount = 0
    currency: Annotated[str, _whole("[A-Z]{3}")]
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


# Complaints


ComplaintId = Annotated[str, _whole("K[1-9][0-9]{0,14}")]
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
    reference: Annotated[str, _whole(CASE_REFERENCE)] | None = None  # where their words are kept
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
    answer: ChangeApproved | ChangeRejected | ChangeCancelled | None = None  # to that adjustment


class Complaint(Record, frozen=True):
    opened: ComplaintOpened
    rulings: tuple[Ruling, ...] = ()


# Users


class UserAdded(Entry, frozen=True, kw_only=True, tag="user.added"):
    """A named user with one role. A dealer deals only at the tables listed."""

    user: UserName
    role: Role
    tables: TableNames = ()


class UserAssigned(Entry, frozen=True, kw_only=True, tag="user.assigned"):
    """A dealer's list of tables is replaced."""

    user: UserName
    tables: TableNames


class UserDisabled(Entry, frozen=True, kw_only=True, tag="user.disabled"):
    """A user, with all of their tokens, may do nothing more."""

    user: UserName
    reason: Reason | None = None


class PasswordSet(Entry, frozen=True, kw_only=True, tag="user.password_set"):
    """A user's password was replaced. Nothing of the password is here."""

    user: UserName


class TokenCreated(Entry, frozen=True, kw_only=True, tag="token.created"):
    """A token that acts as a user. Only its public id is here."""

    token: TokenId
    user: UserName
    label: Label | None = None
    expires: Time | None = None


class TokenRevoked(Entry, frozen=True, kw_only=True, tag="token.revoked"):
    """A token stops working."""

    token: TokenId


# Access

Way = Literal["console", "command", "files"]  # a command through the service, or one that opens the files


class FactorEnrolled(Entry, frozen=True, kw_only=True, tag="factor.enrolled"):
    """Its maker has a new second factor, in place of any earlier one. Nothing of the secret is here."""


class FactorReset(Entry, frozen=True, kw_only=True, tag="factor.reset"):
    """A user's second factor is taken away. By the house, it is the only admin's, who did not sign in."""

    user: UserName
    reason: Reason


class FactorRequired(Entry, frozen=True, kw_only=True, tag="factor.required"):
    """Whether a role's users must have a second factor."""

    role: Role
    required: bool


class SignedIn(Entry, frozen=True, kw_only=True, tag="user.signed_in"):
    """A user gave their password `at` this time. With no writer running, it is logged by the next."""

    number: Count  # sign-ins and lock-outs are counted together, across rollovers
    user: UserName
    at: Time
    way: Way
    address: Label | None = None
    factor: Literal["code", "recovery_code"] | None = None
    unlisted: Count = 0  # the user's lock-outs before this that have no entry of their own


class LockedOut(Entry, frozen=True, kw_only=True, tag="user.locked_out"):
    """A user's name is refused for a time, after too many wrong passwords or codes."""

    number: Count
    user: UserName
    at: Time
    way: Way
    cause: Literal["password", "code"]
    until: Time
    address: Label | None = None
    unlisted: Count = 0


class TokenTerms(Record, frozen=True):
    label: Label | None = None
    expires: Time | None = None


class Access(Record, frozen=True):
    required: tuple[Role, ...] = ()  # to have a second factor
    enrolled: tuple[UserName, ...] = ()
    terms: dict[TokenId, TokenTerms] = {}
    last_number: Count = 0  # of a sign-in or lock-out


# The log itself


class Release(Record, frozen=True):
    version: Label
    digest: Hex  # of the installed code, as `housebook digest` gives it


class ReleaseStarted(Entry, frozen=True, kw_only=True, tag="release.started"):
    """The code that writes the log from here on, by its own account."""

    release: Release


class Follows(Record, frozen=True):
    """The log before this one, and whether any of its tail was lost."""

    origin: Origin
    verifier_key: str
    head: str  # its signed head, as it was carried over
    gap: Literal["none", "known", "unknown"]
    lost_head: str | None = None  # with a known gap: the last head that it had signed


class LogCreated(Entry, frozen=True, kw_only=True, tag="log.created"):
    """Entry 0. It goes into dispute files, so it holds nothing private."""

    format: Literal[1]
    origin: Origin
    mode: Mode
    verifier_key: str
    operator: Annotated[str, Meta(min_length=1, max_length=200)]
    timezone: str
    day_starts: str
    follows: Follows | None = None


class User(Record, frozen=True):
    role: Role
    tables: TableNames = ()
    disabled: bool = False


class Approval(Record, frozen=True):
    by: str
    time: Time


class Change(Record, frozen=True):
    """A proposal that is still waiting: for a second person, or once approved, for its time."""

    proposal: Proposal
    approval: Approval | None = None


class Tenure(Record, frozen=True):
    """The rules in force at a table, since when, and on whose word."""

    rules: Hex
    since: Time
    replaced: Hex | None = None
    change: ChangeId | None = None
    proposed_by: str | None = None
    approved_by: str | None = None
    reason: Reason | None = None


class Table(Record, frozen=True):
    tenure: Tenure
    status: TableStatus
    ante: Limits | None = None  # if a manager has narrowed the rules' own


class Balance(Record, frozen=True):
    """A seat of a recorded round whose payment and adjustments do not add up to what it is due."""

    round: RoundId
    origin: Origin | None
    seat: SeatNumber
    player: str  # empty while it has adjustments alone
    money: Currency
    time: Time  # of the entry that first made them differ
    short: Amount  # what is due, less what was paid
    adjusted: Amount

    @property
    def owed(self) -> int:
        """Negative if the player was overpaid. An adjustment to a seat that was paid rightly is no debt."""
        return self.short - self.adjusted if self.short else 0


class TablePeriod(Record, frozen=True):
    since: Time
    table: Table


class Carried(Record, frozen=True):
    """What outlives a log."""

    earlier_logs: tuple[Origin, ...]
    users: dict[UserName, User]
    tokens: dict[TokenId, UserName]
    tables: dict[TableName, Table]
    meters: dict[Annotated[str, _whole(f"{TABLE_NAME}/[A-Z]{{3}}")], Meter]
    changes: dict[ChangeId, Change]
    changes_made: Count
    adjustments_made: Count
    rules: dict[Hex, AnyRules]
    hand_tables: dict[TableName, tuple[TablePeriod, ...]] = {}
    balances: dict[str, Balance] = {}
    access: Access | None = None
    complaints: dict[ComplaintId, Complaint] = {}  # those that are not closed
    complaints_made: Count = 0


class LogCarried(Entry, frozen=True, kw_only=True, tag="log.carried"):
    """Entry 1 of a log that follows another. If `by` is the house, nobody signed in for it."""

    carried: Carried
    left_open: tuple[RoundStarted, ...] = ()  # for a person to settle by adjustment
    shift_keys: dict[Annotated[str, _whole("[1-9][0-9]{0,14}")], Hex] = {}
    recovered_admin: UserName | None = None  # whose password was set anew, the old ones being lost
    last_rounds: dict[TableName, Count] | None = None  # if round numbers go on: each table's last one


class LogClosed(Entry, frozen=True, kw_only=True, tag="log.closed"):
    """The last entry of a log that was rolled over in good order."""

    successor_key: str


class LogUpgraded(Entry, frozen=True, kw_only=True, tag="log.upgraded"):
    """The file has this layout of tables and views from here on. Older versions then know it for newer."""

    layout: Annotated[int, Meta(ge=2, le=2**31 - 1)]


AnyEntry = (
    RoundStarted
    | RoundDecided
    | RoundSettled
    | RoundVoided
    | RoundPaid
    | ShiftStarted
    | ShiftRevealed
    | RulesStored
    | RulesSource
    | TableRulesSet
    | TableStatusSet
    | TableLimitsSet
    | ChangeProposed
    | AdjustmentProposed
    | MeterProposed
    | PrizeProposed
    | CorrectionProposed
    | ChangeApproved
    | ChangeRejected
    | ChangeCancelled
    | ChangeApplied
    | ComplaintOpened
    | ComplaintDecided
    | UserAdded
    | UserAssigned
    | UserDisabled
    | PasswordSet
    | TokenCreated
    | TokenRevoked
    | FactorEnrolled
    | FactorReset
    | FactorRequired
    | SignedIn
    | LockedOut
    | ReleaseStarted
    | LogCreated
    | LogCarried
    | LogClosed
    | LogUpgraded
)

KINDS: dict[type[Entry], str] = {kind: str(kind.__struct_config__.tag) for kind in Entry.__subclasses__()}


def table_of(round_id: str) -> str:
    return round_id.rpartition("-")[0]


def read_round_id(typed: str) -> str:
    """A round's id as people type or say it, such as `MAIN-7` or `High limit #7`."""
    return re.sub(r"[\s#-]*[\s#][\s#-]*", "-", typed.strip()[:100].lower())
