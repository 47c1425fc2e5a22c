"""A replayed round as a reply. `story.py` has its words."""

from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta

from housebook import games
from housebook.audit.chain.gaps import Gap
from housebook.audit.controls.proposals import ChangeRecord, ChangeStatus
from housebook.audit.disputes import owed
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.entries import AdjustmentProposed, LogCreated, Mode, RoundEnded, RoundVoided
from housebook.audit.log.findings import Finding
from housebook.engine.ranking import Category
from housebook.engine.round import Hand, Outcome
from housebook.games.table import game_of
from housebook.language.sections import Tone
from housebook.language.words import ENGLISH
from housebook.present.disputes.steps import Step, steps
from housebook.present.disputes.story import first_cards, seat_differs, story_lines
from housebook.present.games.recorded import (
    ByHandReply,
    PrizeReply,
    RecordedSeatAccount,
    add_account,
    by_hand_json,
    prize_json,
)
from housebook.present.games.settlement import SettlementReply, WagerReply, seat_json, wager_json
from housebook.present.games.views import HandReply
from housebook.present.office.complaints import ComplaintReply, complaint_json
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


def status_of(ended: RoundEnded | None) -> RoundStatus:
    return "open" if ended is None else "void" if isinstance(ended, RoundVoided) else "settled"


def story_json(replay: Replay, created: LogCreated) -> ReplayReply:
    """Cards and money are the engine's. `recorded` is set where the log has something else."""
    started, ended, tenure, told = replay.started, replay.ended, replay.tenure, steps(replay)
    voided = ended if isinstance(ended, RoundVoided) else None
    reply: ReplayReply = {
        "gaps": replay.gaps,
        "origin": created.origin,
        "carried_over": replay.carried_over,
        "round": started.round,
        "time": started.time,
        "status": status_of(ended),
        "mode": created.mode,
        "verified": replay.verified,
        "findings": replay.findings,
        "rules_name": replay.rules.name,
        "rules_hash": started.rules,
        "approval": None
        if tenure is None or tenure.change is None
        else {
            "change": tenure.change,
            "since": tenure.since,
            "proposed_by": tenure.proposed_by,
            "approved_by": tenure.approved_by,
            "reason": tenure.reason,
        },
        "currency": replay.rules.currency.code,
        "seed": ended.seed if ended else None,
        "commitment": started.commitment or "",
        "client_seed": started.client_seed,
        "seed_from_shift": replay.seed_from_shift and owed.inputs_hold(replay),
        "recorded": started.by_hand is not None,
        "dealer": _dealer_json(replay),
        "board": list(filter(None, told[-1].board)),
        "seats": [_seat_json(replay, seat, told[-1]) for seat in range(1, len(started.seats) + 1)],
        "steps": [
            {
                "event": step.event,
                "seq": step.seq,
                "time": step.time,
                "by": step.by,
                "seat": step.seat,
                "text": step.text,
            }
            for step in told
        ],
        "void": _void_json(voided) if voided else None,
        "adjustments": [adjustment_json(*adjustment) for adjustment in owed.adjustments(replay)],
        "complaints": list(map(complaint_json, replay.complaints)),
        "story": [{"text": line.text, "tone": line.tone} for line in story_lines(replay, created)],
    }
    if started.by_hand:
        reply["by_hand"] = by_hand_json(started.by_hand, ended)
    if standing := replay.standing:
        reply["prize"], reply["corrections"] = (
            prize_json(standing),
            [it.change for it, _ in standing.corrections],
        )
    return reply


def _dealer_json(replay: Replay) -> DealerReply | None:
    worked = replay.result.dealer if replay.result else None
    recorded = replay.ended.result.dealer if replay.ended else None
    # Where seats play each other, 1.0 gave a dealer with no cards, and programs may rely on that.
    if not (games.dealer_size(replay.rules) or recorded or game_of(replay.rules).pays_whole_pot):
        return None
    differs = _hand_json(recorded) if recorded != worked else None
    return {**_hand_json(worked), "upcard": replay.upcard, "recorded": differs}


def _void_json(voided: RoundVoided) -> VoidReply:
    return {"by": voided.by, "time": voided.time, "reason": voided.reason, "player_note": voided.player_note}


def _hand_json(hand: Hand | None) -> HandReply:
    return {"cards": list(hand.cards) if hand else [], "category": hand.category if hand else None}


def _seat_json(replay: Replay, seat: int, last: Step) -> ReplayedSeatReply:
    rules, result, stake = replay.rules, replay.result, replay.started.seats[seat - 1]
    account, currency = owed.account(replay, seat), rules.currency
    worked, paid = account.worked, account.paid
    recorded: RecordedSeatReply | None = None
    if replay.ended and account.recorded and seat_differs(replay, seat, account):
        recorded = {
            "dealt": list(first_cards(replay.ended.result, seat)),
            "final": list(account.recorded.hand.cards),
            "category": account.recorded.hand.category,
            "outcome": account.recorded.outcome,
            "net": currency.text(account.recorded.net),
            "wagers": [wager_json(currency, wager) for wager in account.recorded.wagers],
        }
    unsettled: SettlementReply = {"outcome": None, "net": None, "explanation": None, "wagers": []}
    really = RecordedSeatAccount()
    if replay.standing:
        add_account(really, replay.standing, seat)
    return {
        "seat": seat,
        "player": stake.player,
        "ante": currency.text(stake.ante),
        "side_bets": {name: currency.text(staked) for name, staked in stake.side_bets.items()},
        "stakes": {name: currency.text(staked) for name, staked in last.stakes[seat - 1].items()},
        "dealt": list(first_cards(result, seat)) if result else [],
        "final": list(worked.hand.cards) if worked else [],
        "category": worked.hand.category if worked else None,
        "decisions": list(game_of(rules).decisions(replay.play, seat, result)) if replay.play else [],
        **(seat_json(ENGLISH, rules, result, seat) if result else unsettled),
        "recorded": recorded,
        **really,
        "adjusted": currency.text(account.adjusted),
        "net_after_adjustments": None if paid is None else currency.text(paid + account.adjusted),
        "owed": None if account.owed is None else currency.text(account.owed),
    }


def adjustment_json(made: AdjustmentProposed, record: ChangeRecord) -> RoundAdjustmentReply:
    return {
        "id": made.change,
        "seat": made.seat,
        "amount": made.money.text(made.amount),
        "currency": made.currency,
        "status": record.status,
        "reason": made.reason,
        "player_note": made.player_note,
        "time": made.time,
        "proposed_by": made.by,
        "approved_by": record.approved.by if record.approved else None,
        "approved": record.approved.time if record.approved else None,
    }
