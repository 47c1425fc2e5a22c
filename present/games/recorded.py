"""What replies add for a round that was dealt by hand."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.controls.standing import Standing
from housebook.audit.log.entries import Breach, ByHand, Misdeal, RoundEnded
from housebook.present.replies import AmountText


class IrregularityReply(TypedDict):
    kinds: list[Breach]
    reason: str


class ByHandReply(TypedDict):
    """The payout of such a round is proved. Its cards are the table's word, and its shuffle is not proved."""

    dealt_at: str
    number: str | None
    croupier: str | None
    irregular: IrregularityReply | None
    misdeal: Misdeal | None


class PrizeReply(TypedDict):
    id: Annotated[str, Meta(description="The proposal that a manager approves or rejects.")]
    status: Literal["waiting", "approved", "rejected"]


class RecordedSeatAccount(TypedDict, total=False):
    """These keys are there only for a round that was dealt by hand."""

    box: int | None
    due: Annotated[AmountText, Meta(description="The net, less a jackpot prize that is not approved.")]
    held: Annotated[AmountText, Meta(description="A jackpot prize that waits for a manager. Do not pay it.")]
    paid: Annotated[
        AmountText | None, Meta(description="The net that was really paid, if the table has said.")
    ]


def by_hand_json(by_hand: ByHand, ended: RoundEnded | None) -> ByHandReply:
    irregular = by_hand.irregular
    return {
        "dealt_at": by_hand.dealt_at,
        "number": by_hand.number,
        "croupier": by_hand.croupier,
        "irregular": {"kinds": list(irregular.kinds), "reason": irregular.reason} if irregular else None,
        "misdeal": getattr(ended, "misdeal", None),
    }


def prize_json(standing: Standing) -> PrizeReply | None:
    prize, status = standing.prize, standing.prize_status
    return {"id": prize.change, "status": status} if prize and status else None


def box_of(by_hand: ByHand | None, seat: int) -> int | None:
    return by_hand.boxes[seat - 1] if by_hand and seat <= len(by_hand.boxes) else None


def add_account(reply: RecordedSeatAccount, standing: Standing, seat: int) -> None:
    text, at = standing.rules.currency.text, seat - 1
    reply["box"] = box_of(standing.started.by_hand, seat)
    reply["due"], reply["held"] = text(standing.due[at]), text(standing.held[at])
    reply["paid"] = text(standing.paid[at]) if standing.stated[at] else None
