#!/usr/bin/env python3
"""Check a Housebook dispute file without Housebook: signature, inclusion proofs, commitment and deal.

It does not check any payout, side bets and jackpots included, the ranking of the hands, or that the rules
allowed each stake and decision. Nor does it check witnesses' cosignatures. A round that was dealt by hand has
no shuffle that anyone can check, so only the count of its cards is checked.
It needs Python 3.9 or later and `pip install cryptography`.
Exit status: 0 these checks pass, 1 one fails, 2 a file cannot be read.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from base64 import b64decode, b64encode
from collections import Counter
from hashlib import sha256, shake_256
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

MAX_FILE_BYTES = 2**20
UNKNOWN = "??"  # a physical card that nobody saw
DEALER, BOARD = 0, -1  # holders of cards; seats count from 1
FORMATS = (1, 2)  # of entries
ENDS = ("round.settled", "round.voided")
SEQUELS = ("round.paid", "prize.proposed", "correction.proposed")  # of a round that was dealt by hand
# A part that is missing or of the wrong type fails the check like any other fault.
FAILURES = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

Hands = dict[int, list[str]]


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "a key is repeated")
    return dict(pairs)


def parse(text: str | bytes) -> Any:
    return json.loads(text, object_pairs_hook=each_key_once)


def unbase64(text: str) -> bytes:
    require(b64encode(b64decode(text)).decode() == text, "some base64 is misspelled")
    return b64decode(text)


def open_head(note: str, verifier_key: str) -> tuple[str, int, bytes]:
    """The origin, size and root of a C2SP checkpoint. Signatures by other keys are ignored."""
    name, key_id, encoded = verifier_key.split("+", 2)
    key = unbase64(encoded)
    require(key[:1] == b"\x01", "the key is not Ed25519")
    require(sha256(name.encode() + b"\n" + key).hexdigest()[:8] == key_id, "the key does not fit its id")
    text, _, lines = note.rpartition("\n\n")
    is_note = len(note) <= 131_072 and not re.search("[\x00-\x09\x0b-\x1f\ud800-\udfff]", note)
    require(is_note and re.fullmatch(r"(— [^\s+]+ [^\s=]{4}\S*\n)+", lines), "the head is not a signed note")
    signed = [(by, unbase64(signature)) for by, signature in re.findall(r"— (\S+) (\S+)\n", lines)]
    ours = [signature[4:] for by, signature in signed if (by, signature[:4].hex()) == (name, key_id)]
    require(ours, "the head has no signature by this key")
    try:
        for signature in ours:
            Ed25519PublicKey.from_public_bytes(key[1:]).verify(signature, text.encode() + b"\n")
    except InvalidSignature:
        raise ValueError("the head's signature does not match its text") from None
    origin, size, root = text.split("\n")[:3]
    require(origin == name, "the head is of another log")
    return origin, int(size), unbase64(root)


def root_of(leaf: bytes, index: int, size: int, path: list[str]) -> bytes:
    """Where an RFC 6962 audit path leads. A recursion on the definition of the tree, from the top."""
    if size == 1:
        require(index == 0 and not path, "a proof is too long")
        return sha256(b"\x00" + leaf).digest()
    require(path and re.fullmatch("[0-9a-f]{64}", path[-1]), "a proof is too short, or not in hex")
    sibling, half = bytes.fromhex(path[-1]), 1 << ((size - 1).bit_length() - 1)
    if index < half:
        return sha256(b"\x01" + root_of(leaf, index, half, path[:-1]) + sibling).digest()
    return sha256(b"\x01" + sibling + root_of(leaf, index - half, size - half, path[:-1])).digest()


def fresh_deck(deck: dict[str, Any]) -> list[str]:
    require(1 <= deck["decks"] <= 8 and 0 <= deck["jokers"] <= 16, "the deck is not one that Housebook deals")
    cards: list[str] = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"] * deck["decks"]
    jokers: list[str] = ["JK"] * deck["jokers"]
    return cards + jokers


def shuffled(deck: dict[str, Any], seed: bytes, client_seed: str) -> list[str]:
    cards = fresh_deck(deck)
    # Far more than is needed: fewer than one word in 150 is skipped.
    stream = shake_256(b"shuffle/v1\n" + seed + client_seed.encode()).digest(8192)
    words = (int.from_bytes(stream[at : at + 2], "big") for at in range(0, len(stream), 2))
    for i in range(len(cards)):
        left = len(cards) - i
        other = i + next(word for word in words if word < 65536 - 65536 % left) % left
        cards[i], cards[other] = cards[other], cards[i]
    return cards


def first_hands(rules: Any, seats: int) -> dict[int, int]:
    """How many cards each holder is dealt, in the order of dealing."""
    game = rules["game"]
    require(
        game in ("caribbean", "showdown", "banked") and rules["semantics"] == 1,
        "the rules are newer than this script",
    )
    if game == "banked":
        each, dealer, board = (rules["cards"][holder] for holder in ("seat", "dealer", "board"))
    else:
        each, dealer, board = (5, 5, 0) if game == "caribbean" else (rules["cards"], 0, 0)
    require(0 < each <= 7 and 0 <= dealer <= 5 and 0 <= board <= 5, "the rules deal hands that no game has")
    counts = {**dict.fromkeys(range(1, seats + 1), each), DEALER: dealer, BOARD: board}
    return {holder: count for holder, count in counts.items() if count}


def check_deal(rules: Any, start: Any, decisions: list[Any], result: Any, deck: list[str]) -> Hands:
    """Deal again from `deck`, and compare every card of the result. Returns each holder's last hand."""
    caribbean = rules["game"] == "caribbean"
    deal: list[dict[str, Any]] = []

    def draw(holder: int, count: int) -> list[str]:
        position = sum(len(dealt["cards"]) for dealt in deal)
        require(position + count <= len(deck), "there are too few cards")
        deal.append({"cards": deck[position : position + count], "position": position, "to": holder})
        return deck[position : position + count]

    hands = {holder: draw(holder, count) for holder, count in first_hands(rules, len(start["seats"])).items()}
    require(start["positions"] == [dealt["position"] for dealt in deal], "the hands are at wrong positions")
    for made in decisions:
        if made["action"] == "exchange":
            require(caribbean, "this game has no exchange")
            kept = [card for place, card in enumerate(hands[made["seat"]], 1) if place not in made["places"]]
            hands[made["seat"]] = kept + draw(made["seat"], len(made["places"]))
            require(made["position"] == deal[-1]["position"], "an exchange is at a wrong position")
    require(result["deal"] == deal, "the recorded cards are not those that were dealt")
    check_settled_hands(result, hands)
    return hands


def check_settled_hands(result: Any, hands: Hands) -> None:
    recorded = {seat: settled["hand"]["cards"] for seat, settled in enumerate(result["seats"], 1)}
    if "dealer" in result:
        recorded[DEALER] = result["dealer"]["cards"]
    held = {holder: cards for holder, cards in hands.items() if holder != BOARD}
    require(recorded == held, "the hands that were settled are not those that were dealt")


def check_upcard(rules: Any, start: Any, hands: Hands) -> None:
    upcard = hands[DEALER][-1] if rules["game"] == "caribbean" else UNKNOWN
    require(start.get("upcard") == (None if upcard == UNKNOWN else upcard), "the upcard is not as dealt")


def check_seeded(rules: Any, start: Any, decisions: list[Any], end: Any) -> Hands:
    recorded = "by_hand" in start or "paid" in end or "misdeal" in end
    require(not recorded and "commitment" in start and "seed" in end, "these rules are dealt from a seed")
    seed = bytes.fromhex(end["seed"])
    require(sha256(seed).hexdigest() == start["commitment"], "the seed is not the one committed to")
    deck = shuffled(rules["deck"], seed, start.get("client_seed", ""))
    hands = check_deal(rules, start, decisions, end["result"], deck)
    check_upcard(rules, start, hands)
    return hands


def given_cards(rules: Any, result: Any, *, is_foul_deck: bool = False) -> list[str]:
    cards = [card for dealt in result["deal"] for card in dealt["cards"]]
    known = Counter(card for card in cards if card != UNKNOWN)
    require(
        is_foul_deck or not known - Counter(fresh_deck(rules["deck"])), "the deck cannot hold these cards"
    )
    return cards


def check_by_hand(rules: Any, start: Any, decisions: list[Any], end: Any, sequels: list[Any]) -> Hands:
    """The cards are the table's word. Returns the hands as last corrected."""
    require(rules["dealt"] == "by_hand", "the rules are newer than this script")
    seeded = {"commitment", "shift", "client_seed"} & set(start) or "seed" in end
    require("by_hand" in start and not seeded, "these rules are dealt by hand")
    require(("misdeal" in end) == (end["kind"] == "round.voided"), "only a misdeal voids such a round")
    result = end["result"]
    if "misdeal" in end:
        given_cards(rules, result, is_foul_deck=end["misdeal"] == "foul_deck")
        known = {dealt["to"]: dealt["cards"] for dealt in result["deal"]}
        hands = {holder: known.get(holder, []) for holder in first_hands(rules, len(start["seats"]))}
        position, deal = 0, []
        for holder in sorted(filter(known.get, known), key=lambda holder: (holder <= 0, abs(holder))):
            deal.append({"cards": known[holder], "position": position, "to": holder})
            position += len(known[holder])
        require(result["deal"] == deal, "the misdeal's cards are at wrong positions")
        check_settled_hands(result, hands)
    else:
        hands = check_deal(rules, start, decisions, result, given_cards(rules, result))
        check_upcard(rules, start, hands)
    if result.get("meter", {}).get("prizes"):
        require(any(it["kind"] == "prize.proposed" for it in sequels), "the jackpot prize's entry is missing")
    proposed: dict[str, dict[int, list[str]]] = {}
    for entry in sequels:
        if entry["kind"] in ("change.approved", "change.rejected", "change.cancelled"):
            require(entry["change"] in proposed, "an entry is out of place")
            corrected = proposed.pop(entry["change"])
            hands = corrected if corrected and entry["kind"] == "change.approved" else hands
            continue
        require(entry["kind"] in SEQUELS and entry["round"] == start["round"], "an entry is out of place")
        if entry["kind"] == "correction.proposed":
            cards = given_cards(rules, entry["result"])
            proposed[entry["change"]] = check_deal(rules, start, decisions, entry["result"], cards)
        elif entry["kind"] == "prize.proposed":
            proposed[entry["change"]] = {}
    return hands


def check(file: Any, given_key: str | None) -> list[str]:
    """What was proved, in words. Raises ValueError at the first check that fails."""
    require(set(file) == {"format", "version", "round", "head", "rules", "entries"}, "its keys are wrong")
    require(3 <= len(file["entries"]) <= 80, "it does not hold entry 0 and a whole round")
    entries = [parse(item["entry"]) for item in file["entries"]]
    first, start, *rest = entries
    require((first["seq"], first["kind"]) == (0, "log.created"), "it does not begin with entry 0")
    key = first["verifier_key"]
    require(given_key in (None, key), "it names another key than the one given")
    origin, size, root = open_head(file["head"], key)
    require(origin == first["origin"], "entry 0 is of another log")
    for entry, item in zip(entries, file["entries"]):  # noqa: B905, since Python 3.9 has no `strict`
        seq = entry["seq"]
        require(set(item) == {"entry", "proof"} and 0 <= seq < size, f"entry {seq} is not under the head")
        require(
            root_of(item["entry"].encode(), seq, size, item["proof"]) == root, f"entry {seq} is not signed"
        )
        require(entry["v"] in FORMATS, f"entry {seq} is newer than this script")

    require(start["kind"] == "round.started", "the round's start is missing")
    ending = next((at for at, entry in enumerate(rest) if entry["kind"] in ENDS), -1)
    require(ending >= 0, "the round's end is missing")
    decisions, end, sequels = rest[:ending], rest[ending], rest[ending + 1 :]
    require(all(made["kind"] == "round.decided" for made in decisions), "an entry is out of place")
    require(
        all(it["round"] == file["round"] for it in (start, *decisions, end)), "an entry is of another round"
    )
    for at, entry in enumerate(rest):
        before = entries[at + 1]["seq"]
        linked = before < entry["seq"] and (at > ending or entry["prev"] == before)
        require(linked, "the round's entries are incomplete, repeated or out of order")

    require(sha256(file["rules"].encode()).hexdigest() == start["rules"], "the rules are not the round's")
    require(len(start["seats"]) <= 7, "the round has more seats than a table")
    rules = parse(file["rules"])
    if "dealt" in rules:
        hands = check_by_hand(rules, start, decisions, end, sequels)
        dealing = [
            "Shuffle: NOT PROVED. The round was dealt by hand, so its cards are the table's word.",
            "Payout: not checked here. `housebook dispute check` and the web page prove it from the cards.",
            f"Misdeal: {end['misdeal']}. The known cards:"
            if "misdeal" in end
            else "Cards: the deck can hold them. The final hands, with any approved correction in the file:",
        ]
    else:
        require(not sequels, "an entry comes after the round's end")
        hands = check_seeded(rules, start, decisions, end)
        dealing = ["Commitment: good", "Deal: good. The final hands:"]
    names = {DEALER: "dealer", BOARD: "board"}
    return [
        f"Round {file['round']} of a {first['mode'].upper()} log, {origin}, at {start['time']}",
        f"Signature: good, by the key with the fingerprint {sha256(key.encode()).hexdigest()}",
        f"Inclusion proofs: good, for {len(entries)} of the log's {size} entries",
        f"Rules: {rules['name']}, as the round's start names them",
        *dealing,
        *(f"  {names.get(at, f'seat {at}')}: {' '.join(cards)}" for at, cards in hands.items()),
    ]


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    require(len(content) <= MAX_FILE_BYTES, f"{path} is over the limit of 1 MiB")
    return content


def say(line: str) -> None:
    """The file's text must not be able to steer the terminal."""
    print(line.encode("unicode_escape").decode())


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the dispute file")
    parser.add_argument("--key", type=Path, help="a file with the log's verifier key, obtained elsewhere")
    options = parser.parse_args(arguments)
    try:
        file = parse(read(options.file))
        marker = (file.get("format"), repr(file.get("version"))) if isinstance(file, dict) else None
        require(marker == ("housebook-dispute", "1"), "it is not a dispute file of version 1")
        raw = read(options.key) if options.key else None
        key = None if raw is None else raw.decode(json.detect_encoding(raw)).strip()
    except (OSError, ValueError, RecursionError) as error:
        say(f"Cannot check {options.file}: {error}")
        return 2
    try:
        proved = check(file, key)
    except FAILURES as error:
        say(
            f"FAILED: {error}"
            if type(error) is ValueError
            else f"FAILED: a part is malformed: {error!r:.200}"
        )
        return 1
    for line in proved:
        say(line)
    say("PASSED. This script does not check the payout or the ranking. `housebook dispute check` does.")
    say("Nor does it check side bets, a jackpot's meter, or that the rules allowed each stake and decision.")
    say("It ignores witnesses' cosignatures.")
    if key is None:
        say("The key came from the file itself. Give --key, with a copy obtained elsewhere.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
