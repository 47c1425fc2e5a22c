"""The demo's table that is dealt by hand. A seeded shuffle stands in for its croupiers."""

from random import Random

from housebook.engine.round import Stake
from housebook.engine.rules import Rules
from housebook.floor.floor import Floor
from housebook.floor.recorded_rounds import RecordedRound, RecordedSeat

RULES = """\
name: pit-stud
description: Caribbean stud with physical cards
extends: caribbean-stud
dealt: by_hand
"""
_ROUNDS_A_SITTING = 36


def record_sitting(floor: Floor, table: str, rules: Rules, sitting: int, stakes: tuple[Stake, ...]) -> None:
    """Each seat bets on a pair or better. The cards of one that folds are not seen."""
    random, rounds = Random(sitting), []
    for number in range(_ROUNDS_A_SITTING):
        deck, seats = random.sample(rules.deck.cards, 5 * len(stakes) + 5), []
        for box, stake in enumerate(stakes, 1):
            hand = deck[5 * box : 5 * box + 5]
            cards, decision = (hand, "bet") if len({card[0] for card in hand}) < 5 else (None, "fold")
            seats.append(
                RecordedSeat(stake.player, rules.currency.text(stake.ante), cards, (decision,), box=box)
            )
        own = sitting * _ROUNDS_A_SITTING + number + 1
        rounds.append(RecordedRound(tuple(seats), deck[:5], number=own, croupier=f"c{sitting % 3 + 1}"))
    for outcome in floor.recording.record_many("dealer", table, rounds):
        if not isinstance(outcome, str):
            raise outcome


def record_incidents(floor: Floor, table: str) -> None:
    """A misdeal, and two pair paid as one pair, which still waits for its adjustment."""
    exposed = RecordedSeat("p3", "10", "Ah")
    floor.recording.record("dealer", table, RecordedRound((exposed,), croupier="c2", misdeal="exposed_card"))
    short = RecordedSeat("p1", "10", "Js Jh 4d 4c 9s", ("bet",), paid="30")
    floor.recording.record("dealer", table, RecordedRound((short,), "3s 3h Kd 8c 2d", croupier="c2"))
