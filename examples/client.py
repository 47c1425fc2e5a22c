"""Play one round of Caribbean poker through the API with a client seed, then check that it was fair.

It needs only Python, and a token of a dealer who deals at that table:

    HOUSEBOOK_TOKEN=hb_... python3 client.py http://127.0.0.1:8000 main
"""

import hashlib
import json
import os
import secrets
import struct
import sys
import time
import urllib.error
import urllib.request
import uuid
from decimal import Decimal

ATTEMPTS = 5


class Housebook:
    def __init__(self, url, token):
        self.url = f"{url.rstrip('/')}/api/v1"
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def get(self, path):
        return self.send(path, None)

    def post(self, path, **body):
        """The request id is made once, so however often this is sent, it is done only once."""
        return self.send(path, json.dumps({**body, "request_id": str(uuid.uuid4())}).encode())

    def send(self, path, body):
        request = urllib.request.Request(self.url + path, body, self.headers)
        for attempt in range(ATTEMPTS):
            time.sleep(attempt / 2)
            try:
                with urllib.request.urlopen(request, timeout=10) as reply:
                    return json.load(reply)
            except urllib.error.HTTPError as error:
                failure = error.read().decode()
                if error.code < 500:
                    break
            except OSError as error:
                failure = str(error)
        raise SystemExit(f"{path}: {failure}")


def shuffled(deck, seed, client_seed):
    """The deal as docs/reference/log-format.md defines it."""
    cards = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"] * deck["decks"]
    cards += ["JK"] * deck["jokers"]
    stream = hashlib.shake_256(b"shuffle/v1\n" + seed + client_seed.encode()).digest(8 * len(cards))
    words = (word for (word,) in struct.iter_unpack(">H", stream))
    for place in range(len(cards)):
        left = len(cards) - place
        other = place + next(word for word in words if word < 65536 - 65536 % left) % left
        cards[place], cards[other] = cards[other], cards[place]
    return cards


def require(holds, what):
    if not holds:
        raise SystemExit(f"NOT FAIR: it is not true that {what}.")
    print(f"Checked: {what}.")


def play(house, table):
    # The house commits to its seed first. The player's seed comes after, so neither can choose the cards.
    offer = house.get(f"/tables/{table}/next")
    rules = house.get(f"/tables/{table}/rules")["rules"]
    if rules["game"] != "caribbean":
        raise SystemExit(f"This example plays Caribbean poker, and {table} deals a {rules['game']}.")
    client_seed = secrets.token_hex(16)
    ante = format(Decimal(rules["ante"]["min"]).scaleb(-rules["currency"]["decimals"]), "f")
    round_id = house.post(
        f"/tables/{table}/rounds",
        seats=[{"player": "example", "ante": ante}],
        client_seed=client_seed,
        commitment=offer["commitment"],
        rules_hash=offer["rules_hash"],
    )["round"]

    view = house.get(f"/rounds/{round_id}/seats/1")
    hand, upcard = view["seats"][0]["cards"], view["upcard"]
    print(f"{round_id}: you hold {' '.join(hand)}, and the dealer shows {upcard}.")
    action = "fold" if view["seats"][0]["category"] == "high_card" else "bet"
    view = house.post(f"/rounds/{round_id}/decisions", seat=1, action=action)
    dealer, seat = view["dealer"]["cards"], view["seats"][0]
    print(f"You {action}. The dealer has {' '.join(dealer)}.")
    print(f"Outcome: {seat['outcome']}. Net: {seat['net']} {view['currency']}.")

    # Only the seed is taken from this reply. The rest is what the client saw or chose before the deal.
    seed = bytes.fromhex(house.get(f"/rounds/{round_id}/seed")["seed"])
    require(hashlib.sha256(seed).hexdigest() == offer["commitment"], "the seed is the one committed to")
    cards = shuffled(rules["deck"], seed, client_seed)
    require((cards[:5], cards[5:10], cards[9]) == (hand, dealer, upcard), "the two seeds give these cards")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "HOUSEBOOK_TOKEN" not in os.environ:
        raise SystemExit(__doc__)
    play(Housebook(sys.argv[1], os.environ["HOUSEBOOK_TOKEN"]), sys.argv[2])
