"""Seeded rounds of any rules as entries, and dispute files of them, made without a log."""

import json
from functools import cache
from hashlib import sha256

from housebook import games
from housebook.audit.log import merkle
from housebook.audit.log.notes import Head, Signer
from housebook.audit.log.times import later
from housebook.audit.log.versions import version_of
from housebook.engine.round import Meter, Move, Stake
from housebook.engine.rules import canonical_json, rules_hash, to_document
from housebook.games.rounds import min_seats
from housebook.games.table import game_of
from housebook.rules.loader import load_text, shipped_variants
from support import banked
from support.every_game import LIVELY_BOARD, NO_DECISIONS
from support.forgery import spelled
from support.rounds import shipped
from support.rule_files import rules_of

SIGNER = Signer("housebook/test", bytes(range(32)))
TIME = "2026-03-01T12:00:00.000Z"
CREATED = {
    **{"kind": "log.created", "seq": 0, "time": TIME, "by": "house", "v": 1, "format": 1, "mode": "live"},
    **{"origin": SIGNER.verifier.name, "verifier_key": str(SIGNER.verifier), "operator": "Harbour Casino"},
    **{"timezone": "UTC", "day_starts": "06:00"},
}

# Prizes of every kind that come often, odds that leave fractions, and a cap that is reached.
LIVELY_CARIBBEAN = """
deck: {decks: 2, jokers: 3, wild_ranks: [2]}
seats: 5
dealer_qualifies: pair
max_payout: 700
paytable:
  name: odd
  pays: {five_of_a_kind: 99, royal_flush: 70, straight_flush: 50, four_of_a_kind: 20 to 3, full_house: 7,
         flush: 11 to 2, straight: 4, three_of_a_kind: 7 to 3, two_pair: 3 to 2, pair: 6 to 5}
side_bets:
  own: {stake: {min: 1, max: 5}, cards: {seat: 4, dealer: 2, upcard: 1}, on_fold: lost,
        pays: {pair_of_aces: push, two_pair: 7 to 3, straight: lost, flush: 9}}
  jackpot:
    stake: 1.01
    contribution: 33.33%
    reserve: 7.77%
    reset: 500
    prizes: {five_of_a_kind: 100%, royal_flush: 100%, straight_flush: 100%, four_of_a_kind: 100%,
             full_house: 33.3%, flush: 10%, straight: 300 for 1, three_of_a_kind: 400}
    envy: {four_of_a_kind: 9, three_of_a_kind: 3, two_pair: 1}
"""


@cache
def varied_rules():
    """Every shipped game, and some in which what is rare comes often."""
    return [
        *map(shipped, shipped_variants()),
        rules_of(LIVELY_CARIBBEAN, "caribbean-exchange"),
        rules_of("deck: {decks: 8, jokers: 16, wild_ranks: [2, 7, A]}\ncards: 6", "showdown-five"),
        *(load_text(text, "made-up").rules for text in (LIVELY_BOARD, NO_DECISIONS)),
    ]


def random_round(chance, rules, *, seats=None, void=0.04, timeout=0.05):
    """A round's entries, as dicts. `void` and `timeout` are the chances of those at each turn."""
    stakes = banked.random_stakes(chance, rules, seats or chance.randint(min_seats(rules), rules.seats))
    if game_of(rules).pays_whole_pot:
        stakes = tuple(Stake(stake.player, stakes[0].ante) for stake in stakes)
    seed, client_seed = chance.randbytes(32), chance.choice(["", "", "щастя 🍀", "x" * 256])
    play, time, entries = games.start(rules, stakes), TIME, []

    def add(kind, **fields):
        link = {"prev": len(entries)} if entries else {}
        header = {"kind": kind, "seq": len(entries) + 1, "time": time, "by": "dealer", "v": version_of(rules)}
        given = {name: value for name, value in fields.items() if value}
        entries.append(json.loads(canonical_json({**header, "round": "main-1", **link, **given})))

    plan = games.opening_plan(rules, len(stakes))
    add(
        "round.started",
        shift=1,
        rules=rules_hash(rules),
        commitment=sha256(seed).hexdigest(),
        client_seed=client_seed,
        seats=stakes,
        positions=plan.positions,
        upcard=plan.upcard(games.cards_out(rules, play, seed, client_seed)),
    )
    while play.turn and chance.random() >= void:
        if automatic := bool(rules.timeout) and chance.random() < timeout:
            move, time = games.timeout_move(rules, play), later(time, rules.timeout.seconds)
        else:
            move = _random_move(chance, rules, play)
        made = json.loads(canonical_json(move))
        add("round.decided", **made, automatic=automatic, position=move.places and play.dealt)
        play = games.decide(rules, play, move)
    deck = games.cards_out(rules, play, seed, client_seed)
    result = games.settle(rules, play, deck, _random_meter(chance), void=bool(play.turn))
    kind = "round.voided" if play.turn else "round.settled"
    add(kind, seed=seed.hex(), result=result, reason=play.turn and "It hung")
    return entries


def _random_move(chance, rules, play):
    move = banked.random_move(chance, rules, play)
    size = chance.choice(rules.exchange.sizes) if move.action == "exchange" else 0
    places, show = sorted(chance.sample(range(1, 6), size)), move.action == "call" and chance.random() < 0.5
    return Move(move.seat, move.action, tuple(places), show, move.multiple)


def _random_meter(chance):
    """The largest is past what a JavaScript number holds."""
    most = chance.choice([0, 10**3, 10**7, 2**62])
    fractions = chance.randrange(10**6), chance.randrange(10**6)
    return Meter(chance.randrange(most), fractions[0], chance.randrange(999), fractions[1]) if most else None


def signed_under(document, entries):
    """The same round, said to be under these rules."""
    return document, [entries[0] | {"rules": sha256(spelled(document)).hexdigest()}, *entries[1:]]


def signed_file(rules, entries, created=CREATED):
    """The fields of a dispute file. `rules` may be a document, and an entry may be bytes."""
    texts = [entry if isinstance(entry, bytes) else spelled(entry) for entry in (created, *entries)]
    tree = merkle.Frontier()
    nodes = {(level, at): node for level, at, node in tree.extend(list(map(merkle.leaf_hash, texts)), 0)}
    proofs = [merkle.inclusion_proof(at, len(texts), lambda *place: nodes[place]) for at in range(len(texts))]
    return {
        "format": "housebook-dispute",
        "version": 1,
        "round": "main-1",
        "head": SIGNER.sign(str(Head(SIGNER.verifier.name, len(texts), tree.root()))),
        "rules": spelled(rules if isinstance(rules, dict) else to_document(rules)).decode(),
        "entries": [
            {"entry": text.decode(), "proof": [node.hex() for node in proof]}
            for text, proof in zip(texts, proofs, strict=True)
        ],
    }
