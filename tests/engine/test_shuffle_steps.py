"""The seed and the shuffle take short cuts for speed, so each is held to its plain definition."""

import hmac
import struct

import pytest

from housebook.engine.cards import fresh_deck
from housebook.engine.shuffle import deal, round_seed, stream


@pytest.mark.parametrize("length", [0, 1, 32, 63, 64, 65, 200])
def test_a_seed_is_the_hmac_of_its_round_under_a_key_of_any_length(length):
    key = bytes(range(length))
    for round_id in "main-1", "main-2", "x" * 32 + "-" + "9" * 15:
        assert round_seed(key, round_id) == hmac.digest(key, b"round/v1\n" + round_id.encode(), "sha256")


@pytest.mark.parametrize(("decks", "count"), [(1, 52), (8, 10), (8, 416)])
def test_a_deal_skips_just_the_words_that_would_favour_low_places(decks, count):
    deck, skipped = fresh_deck(decks), 0
    for seed in (bytes([number]) * 32 for number in range(256)):
        cards, words = list(deck), iter(struct.unpack(">500H", stream(seed, "c", 1000)))
        for place in range(count):
            left = len(deck) - place
            while (word := next(words)) >= 65536 // left * left:
                skipped += 1
            other = place + word % left
            cards[place], cards[other] = cards[other], cards[place]
        assert deal(deck, seed, "c", count) == tuple(cards[:count])
    assert skipped
