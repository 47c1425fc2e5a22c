"""From a shift's key to the cards of a round.

Every logged round depends on these exact steps, so they never change. They are spelled out here
because neither `random` nor numpy promises the same shuffle in its next version.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import sha256, shake_256
from struct import Struct

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from housebook.engine.cards import Cards

CLIENT_SEED_BYTES = 256


def shift_key_from_text(text: str) -> bytes:
    """The key behind `--seed`, for test logs. A live shift's key comes from the operating system."""
    return sha256(b"shift/v1\n" + text.encode()).digest()


def round_seed(shift_key: bytes, round_id: str) -> bytes:
    mac = _keyed(shift_key).copy()
    mac.update(b"round/v1\n" + round_id.encode())
    return mac.finalize()


@lru_cache(maxsize=4)
def _keyed(shift_key: bytes) -> HMAC:
    """Setting the key up costs more than using it, and a shift deals many rounds."""
    return HMAC(shift_key, SHA256())  # the standard library's takes twice as long to copy and use


def commitment(secret: bytes) -> str:
    """What is published of a seed or a shift key while it must stay secret."""
    return sha256(secret).hexdigest()


def stream(seed: bytes, client_seed: str, length: int) -> bytes:
    """The first `length` random bytes of a round."""
    return shake_256(b"shuffle/v1\n" + seed + client_seed.encode()).digest(length)


def deal(deck: Cards, seed: bytes, client_seed: str, count: int) -> Cards:
    """The top `count` cards of the shuffled deck (Fisher-Yates, stopped once they are final).

    Each place, from the top, swaps with one of the places left, itself included. The next big-endian
    16-bit word of the stream chooses which.
    """
    cards = list(deck)
    size = len(cards)
    if not 0 < count <= size:
        raise ValueError(f"cannot deal {count} cards from a deck of {size}")
    words: Sequence[int] = _words(count).unpack(stream(seed, client_seed, 2 * count))
    if max(words) > 65536 - size:  # no lower word is ever skipped
        words = _fair_words(seed, client_seed, count, size)
    for place, word in enumerate(words):
        other = place + word % (size - place)
        cards[place], cards[other] = cards[other], cards[place]
    return tuple(cards[:count])


def _fair_words(seed: bytes, client_seed: str, count: int, size: int) -> list[int]:
    """One for each place. The few highest values would favour low places, so such a word is skipped."""
    fair: list[int] = []
    used = 0
    while len(fair) < count:  # again only if a word was skipped: a longer stream begins with the shorter
        wanted = used + count - len(fair)
        for word in _words(wanted).unpack(stream(seed, client_seed, 2 * wanted))[used:]:
            if word < 65536 - 65536 % (size - len(fair)):
                fair.append(word)
        used = wanted
    return fair


@cache
def _words(count: int) -> Struct:
    return Struct(f">{count}H")
