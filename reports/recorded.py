"""Prizes and corrections of rounds that were dealt by hand, as their approver and the reports tell them."""

from collections.abc import Iterator

from housebook.audit.log.entries import PrizeProposed, RoundProposal
from housebook.engine.round import Result
from housebook.games.by_hand import whose


def round_proposal_summary(made: RoundProposal) -> str:
    where, money = made.round + (f" in {made.origin}" if made.origin else ""), made.money.labelled
    if isinstance(made, PrizeProposed):
        prizes = ", ".join(f"{money(it.amount)} to seat {it.seat}" for it in made.seats)
        return f"Jackpot prize of {prizes} of {where}"
    changes = [
        f"seat {it.seat} is due {money(abs(it.amount))} {'more' if it.amount > 0 else 'less'}"
        for it in made.seats
    ]
    return f"Correct the cards of {where}: {', '.join(changes) or 'no payout changes'}"


def changed_hands(before: Result, after: Result) -> Iterator[tuple[str, str, str]]:
    """Whose cards a correction changes, from what, and to what."""
    seen = set[int]()
    for old, new in zip(before.deal, after.deal, strict=False):
        if old.cards != new.cards:
            name = f"Seat {old.to}'s draw" if old.to in seen else whose(old.to)
            yield name, " ".join(old.cards), " ".join(new.cards)
        seen.add(old.to)
