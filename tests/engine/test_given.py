import pytest
from msgspec.structs import replace

from housebook.engine.errors import Refusal
from housebook.engine.rules import Deck
from housebook.games.rounds import settle_hand
from support.rounds import shipped

NOTHING, THREES = "2s 5h 7d 9c Js", "3s 3h Kd 8c 2d"


def two_decks(name):
    return replace(shipped(name), deck=Deck(2, 0, ()))


def fee_with_two_decks(name, **more):
    player, dealer, after = (tuple(hand.split()) for hand in (NOTHING, THREES, "Js Tc 6d Jh 4c"))
    (seat,) = settle_hand(two_decks(name), 1000, player, dealer, after_exchange=after, **more).seats
    assert sorted(seat.hand.cards) == sorted(after)
    return seat.wagers[2].stake


def test_an_exchange_that_several_decks_leave_open_is_not_guessed():
    with pytest.raises(Refusal, match="4 or 5 cards"):
        fee_with_two_decks("oasis")
    assert [fee_with_two_decks("oasis", exchanged=size) for size in (4, 5)] == [2000, 1000]
    assert fee_with_two_decks("caribbean-exchange") == 1000
