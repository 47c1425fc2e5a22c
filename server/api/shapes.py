"""Replies as the OpenAPI description gives them. present/ makes them, and a test holds the two together."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from housebook.audit.entries import Mode, Role
from housebook.audit.history import ChangeStatus
from housebook.engine.ranking import Category
from housebook.engine.round import Action, Outcome, SideBet, WagerName
from housebook.server.api.asking import Amount

T = TypeVar("T")
Status = Literal["open", "settled", "void"]


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class Problem(Shape):
    file: str
    line: int
    message: str


class Fault(Shape):
    code: str
    """Stable, for programs."""
    message: str
    """For people. Its wording may change."""
    problems: list[Problem] = Field(default_factory=list)
    """With `invalid_rules`: each problem at its line."""


class Error(Shape):
    error: Fault


class Page(Shape, Generic[T]):
    items: list[T]
    next: str | None
    """Send it as `after` for the following page. Null on the last one."""


class Finding(Shape):
    code: str
    seq: int | None
    round: str | None
    message: str


class Health(Shape):
    ok: bool


class Caller(Shape):
    user: str
    role: Role
    tables: list[str]
    origin: str
    """The log's own name."""
    mode: Mode


class NextRound(Shape):
    round: str
    commitment: str
    """The SHA-256 of that round's seed, in hex."""
    rules_hash: str


class Wager(Shape):
    name: WagerName
    stake: Amount
    odds: str | None
    withheld: Amount
    """By the cap on payouts."""
    net: Amount


class Hand(Shape):
    cards: list[str] | None
    """Like `As`, `Td` or `JK`, in the order dealt. Null where this view may not show them."""
    category: Category | None


class SeatView(Hand):
    seat: int
    player: str
    ante: Amount
    side_bets: dict[SideBet, Amount]
    decisions: list[str]
    outcome: Outcome | None
    net: Amount | None
    """The player's gain, once the round has ended."""
    wagers: list[Wager]


class View(Shape):
    """A round as one seat, or the whole table, may see it."""

    round: str
    status: Status
    rules_hash: str
    commitment: str
    client_seed: str
    currency: str
    turn: int | None
    """The seat to decide."""
    options: list[Action]
    exchange_sizes: list[int]
    """How many cards that seat may exchange."""
    deadline: str | None
    """When the rules' timeout decides for that seat."""
    upcard: str | None
    dealer: Hand | None
    seats: list[SeatView]


class OpenRound(Shape):
    view: View | None


class Seed(Shape):
    round: str
    seed: str
    commitment: str
    client_seed: str


class Rules(Shape):
    hash: str
    rules: dict[str, Any]
    """The document whose canonical JSON has that SHA-256. Its amounts are in the currency's smallest unit."""
    yaml: str
    """The same rules as a file that needs no other."""


class Shipped(Shape):
    name: str
    game: str
    seats: int
    paytable: str | None
    description: str
    hash: str


class Validation(Shape):
    ok: bool
    kind: Literal["variant", "paytable"]
    hash: str | None
    problems: list[Problem]
    warnings: list[Problem]


class Difference(Shape):
    key: str
    before: Any
    after: Any
    sentence: str


class Edges(Shape):
    before: float | None
    after: float | None


class Comparison(Shape):
    changes: list[Difference]
    house_edge: Edges
    """A share of the least Ante, against best play."""
    warnings: list[str]


class Effect(Comparison):
    tables: list[str]
    new: bool


class Study(Shape):
    exact: bool
    house_edge: float
    standard_deviation: float


class Change(Shape):
    """A rule change, with an id like `C1`, or an adjustment, with one like `A1`."""

    id: str
    status: ChangeStatus
    kind: Literal["rules", "rollback", "adjustment"]
    summary: str
    reason: str
    proposed_by: str
    proposed: str
    approved_by: str | None
    approved: str | None
    tables: list[str] | None
    rules_hash: str | None
    at: str | None
    round: str | None
    seat: int | None
    amount: Amount | None
    currency: str | None


class ChangeWithEffect(Change):
    effect: list[Effect]
    """What a rule change does at its tables. Empty for an adjustment."""


class Table(Shape):
    table: str
    status: Literal["open", "suspended", "closed", "scheduled"]
    rules_name: str | None
    rules_hash: str | None
    since: str | None
    currency: str | None
    meter: Amount | None
    rounds: int
    open_round: str | None


class TableEvent(Shape):
    time: str
    event: Literal["rules", "carried", "scheduled", "suspended", "resumed", "closed"]
    rules_hash: str
    change: str | None
    by: str
    reason: str | None


class User(Shape):
    user: str
    role: Role
    status: Literal["active", "disabled"]
    tables: list[str]


class TokenId(Shape):
    id: str


class Token(TokenId):
    user: str
    role: Role


class NewToken(TokenId):
    user: str
    token: str
    """It is not kept, so it is shown only this once."""


class Match(Shape):
    round: str
    time: str
    seat: int
    player: str
    status: Status
    category: Category | None
    outcome: Outcome | None
    net: Amount | None
    adjusted: Amount
    currency: str


class Matches(Page[Match]):
    findings: list[Finding]
    """Damaged rounds that were left out, and might have matched."""


class ReplayedSeat(Shape):
    seat: int
    player: str
    ante: Amount
    dealt: list[str]
    final: list[str]
    category: Category | None
    decisions: list[str]
    outcome: Outcome | None
    net: Amount | None
    wagers: list[Wager]
    owed: Amount | None


class Replay(Shape):
    """While the round is open, it has no seed and no card but the upcard."""

    round: str
    time: str
    status: Status
    verified: bool
    findings: list[Finding]
    rules_hash: str
    currency: str
    seed: str | None
    commitment: str
    client_seed: str
    dealer: Hand
    seats: list[ReplayedSeat]
    adjustments: list[dict[str, Any]]


class Key(Shape):
    key: str
    fingerprint: str


class Checkpoint(Shape):
    checkpoint: str
    entries: int


class Verdict(Shape):
    ok: bool
    entries: int
    rounds: int
    unrevealed_rounds: int
    anchored: bool
    findings: list[Finding]


class Check(Shape):
    id: str
    status: Literal["pass", "warn", "fail", "manual"]
    evidence: str


class Compliance(Shape):
    ok: bool
    checks: list[Check]


class Reconciliation(Shape):
    rounds: int
    findings: list[dict[str, Any]]
