"""The engine spells HMAC out for speed, so it is held to the standard library's."""

import hmac

import pytest

from housebook.engine.shuffle import round_seed


@pytest.mark.parametrize("length", [0, 1, 32, 63, 64, 65, 200])
def test_a_seed_is_the_hmac_of_its_round_under_a_key_of_any_length(length):
    key = bytes(range(length))
    for round_id in "main-1", "main-2", "x" * 32 + "-" + "9" * 15:
        assert round_seed(key, round_id) == hmac.digest(key, b"round/v1\n" + round_id.encode(), "sha256")
