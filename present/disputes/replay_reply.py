"""The types of a replayed round's reply, which `story.story_json` builds."""

from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta

from housebook.audit.chain.gaps import Gap
from housebook.audit.controls.proposals import ChangeStatus
from housebook.audit.log.entries import Mode
from housebook.audit.log.findings import Finding
from housebook.engine.ranking import Category
from housebook.engine.round import Outcome
from housebook.language.sections import Tone
from housebook.present.games.explain import SettlementReply, WagerReply
from housebook.present.games.recorded import ByHandReply, PrizeReply, RecordedSeatAccount
from housebook.present.games.views import HandReply
from housebook.present.office.complaints import ComplaintReply
from housebook.present.replies import AmountText, RoundStatus, SideBetStakes


class ApprovalReply(TypedDict):
    change: str
    since: str
    proposed_by: str | None
    approved_by: str | None
    reason: str | None


class DealerReply(HandReply):
    upcard: str | None
    recorded: HandReply | None


class RecordedSeatReply(TypedDict):
    dealt: list[str]
    final: list[str]
    category: Category | None
    outcome: Outcome
    net: AmountText
    wagers: list[WagerReply]


class ReplayedSeatReply(SettlementReply, RecordedSeatAccount):
    seat: int
    player: str
    ante: AmountText
    side_bets: SideBetStakes
    stakes: Annotated[dict[str, AmountText], Meta(description="By wager, after its decisions so far.")]
    dealt: list[str]
    final: list[str]
    category: Category | None
    decisions: list[str]
    recorded: RecordedSeatReply | None
    adjusted: AmountText
    net_after_adjustments: Annotated[AmountText | None, Meta(description="From the recorded net.")]
    owed: AmountText | None


class StepReply(TypedDict):
    event: str
    seq: int
    time: str
    by: str
    seat: int | None
    text: str


class VoidReply(TypedDict):
    by: str
    time: str
    reason: str
    player_note: str | None


class RoundAdjustmentReply(TypedDict):
    id: str
    seat: int
    amount: AmountText
    currency: str
    status: ChangeStatus
    reason: str
    player_note: str | None
    time: str
    proposed_by: str
    approved_by: str | None
    approved: str | None


class LineReply(TypedDict):
    text: str
    tone: Tone


class ReplayReply(TypedDict):
    """While the round is open, it has no seed and no card but the upcard."""

    gaps: Annotated[
        list[Gap], Meta(description="In the chain of logs, where an adjustment could be missing.")
    ]
    origin: Annotated[str, Meta(description="The log that holds the round.")]
    carried_over: Annotated[
        bool, Meta(description="False if a restore lost it, and the casino went on without it.")
    ]
    round: str
    time: str
    status: RoundStatus
    mode: Mode
    verified: bool
    findings: list[Finding]
    rules_name: str
    rules_hash: str
    approval: ApprovalReply | None
    currency: str
    seed: str | None
    commitment: str
    client_seed: str
    seed_from_shift: bool
    recorded: Annotated[
        bool, Meta(description="True if it was dealt by hand: its payout is proved, and its shuffle is not.")
    ]
    by_hand: NotRequired[ByHandReply]
    prize: NotRequired[PrizeReply | None]
    corrections: NotRequired[Annotated[list[str], Meta(description="The ids of those that were approved.")]]
    dealer: Annotated[
        DealerReply | None, Meta(description="Null in a game against the house with no dealer.")
    ]
    board: Annotated[list[str], Meta(description="As far as it was face up when the round ended.")]
    seats: list[ReplayedSeatReply]
    steps: list[StepReply]
    void: VoidReply | None
    adjustments: list[RoundAdjustmentReply]
    complaints: list[ComplaintReply]
    story: Annotated[list[LineReply], Meta(description="The same in words, for people.")]
