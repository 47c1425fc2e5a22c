"""Made-up descriptions of banked games, and rounds of them with random decisions."""

import random

import yaml

from housebook import games
from housebook.engine.cards import PACK
from housebook.engine.round import Meter, Move, Stake
from housebook.games.table import game_of
from housebook.rules.loader import load_text
from support import literal_banked

SHIPPED = ["three-card-poker", "casino-holdem", "ultimate-texas-holdem", "let-it-ride", "mississippi-stud"]

SHAPES = [
    ("five_card", 2, 3),
    ("five_card", 2, 4),
    ("five_card", 2, 5),
    ("five_card", 3, 2),
    ("three_card", 3, 0),
]
# Some have a meaning in another game, and none may have one here.
_NAMES = ["ante", "bet", "blind", "call", "exchange", "pot", "main", "bonus", "3rd", "a-b", "zed"]
_ODDS = ["1 to 1", "1 to 1", "2 to 1", "3 to 2", "1 to 2", "6 to 5", "7 to 3", "25 to 1", "500 to 1"]


def describe(chance: random.Random, shapes=SHAPES, *, side_bets=True):
    """A valid rule file, as the keys and values that its YAML has."""
    ranking, seat, board = chance.choice(shapes)
    dealer = chance.choice([0, seat, seat])
    names = chance.sample(_NAMES, chance.randint(1, 4))
    staked = names[: chance.randint(1, len(names))]
    description = {
        "name": "made-up",
        "game": "banked",
        "ante": {"min": 1, "max": 100},
        "cards": {"seat": seat, "dealer": dealer, "board": board},
        "ranking": ranking,
        "wagers": {name: _wager(chance, ranking, dealer, name in staked) for name in names},
    }
    if dealer and chance.random() < 0.8:
        description["dealer_qualifies"] = chance.choice(
            ["ace_king", "pair", *_least_hands(chance, ranking, 2)]
        )
    if chance.random() < 0.3:
        description["max_payout"] = chance.choice([1, 40, 150, 1000])
    if side_bets and chance.random() < 0.6:
        description["side_bets"] = {name: _side_bet(chance, description["cards"]) for name in ("x", "y")}
    while True:
        description["streets"] = _streets(chance, board, staked, names[len(staked) :])
        if literal_banked.showdowns(description) <= (16 if board >= 4 else 64):
            return description


def rules_from(description):
    return load_text(yaml.safe_dump(description, sort_keys=False), "made-up.yaml").rules


def _least_hands(chance, ranking, count):
    hands = [
        hand for hand in literal_banked.least_hands(ranking) if hand not in ("pair_of_twos", "five_high")
    ]
    return chance.sample(hands, count)


def _paytable(chance, ranking, lines=(*_ODDS, "push", "lost")):
    hands = _least_hands(chance, ranking, chance.randint(1, 6))
    return {hand: chance.choice(lines) for hand in hands}


def _pay(chance, ranking):
    return _paytable(chance, ranking) if chance.random() < 0.5 else chance.choice([*_ODDS, "push", "lost"])


def _wager(chance, ranking, dealer, is_staked):
    against = [key for key in ("win", "win", "tie", "lose", "no_game") if chance.random() < 0.5]
    wager = {
        key: _pay(chance, ranking) for key in (against if dealer and chance.random() < 0.8 else ["pays"])
    }
    if is_staked:
        wager["stake"] = chance.randint(1, 3)
    if chance.random() < 0.3:
        wager["bonus"] = _paytable(chance, ranking, _ODDS)
    return wager


def _streets(chance, board, staked, raised):
    wagers = [*raised, *(chance.sample(raised, 1) if raised and chance.random() < 0.5 else ())]
    chance.shuffle(wagers)
    streets = [
        {
            "wager": name,
            "raise": sorted(chance.sample(range(1, 5), chance.randint(1, 3))),
            "otherwise": chance.choice(["check", "check", "fold"]),
        }
        for name in wagers
    ]
    for _ in range(chance.choice([0, 0, 1, 2])):
        at = chance.randint(0, len(streets))
        placed = [*staked, *(street["wager"] for street in streets[:at] if "wager" in street)]
        streets.insert(at, {"withdraw": chance.choice(placed)})
    boards = sorted(chance.randint(0, board) for _ in streets)
    return [{"board": face_up, **street} for face_up, street in zip(boards, streets, strict=True)]


def _side_bet(chance, dealt):
    while True:
        cards = {holder: chance.randint(0, count) for holder, count in dealt.items()}
        if (total := sum(cards.values())) in (3, 5, 6, 7):
            break
    ranking = "three_card" if total == 3 else "five_card"
    return {
        "stake": {"min": 1, "max": 10},
        "cards": cards,
        "ranking": ranking,
        "on_fold": chance.choice(["stands", "lost"]),
        "pays": _paytable(chance, ranking) | {"royal_flush": "100 to 1"},
    }


def random_stakes(chance, rules, seats):
    def side_bets():
        offered = games.side_bets(rules).items()
        return {
            name: chance.randint(*_ends(offer.limits)) for name, offer in offered if chance.random() < 0.7
        }

    return tuple(Stake(f"p{n}", chance.randint(*_ends(rules.ante)), side_bets()) for n in range(1, seats + 1))


def _ends(limits):
    return limits.min, limits.max


def random_move(chance, rules, play):
    action = chance.choice(games.options(rules, play))
    multiple = chance.choice(game_of(rules).multiples(rules, play)) if action == "raise" else 0
    return Move(play.turn, action, multiple=multiple)


def rich_deck(chance, size):
    """A shuffled deck that often has few ranks or suits on top, so that high hands and ties are common."""
    deck = chance.sample(PACK, len(PACK))
    favoured = chance.choice(["", "", "TJQKA", "A2345", "789", "s", "sh"])
    deck.sort(key=lambda card: not set(card) & set(favoured))
    return tuple(chance.sample(deck[:size], size))


def dealt_rows(rules, chance, rounds):
    """Whole tables played through the engine, as a row for each seat."""
    text, offers = rules.currency.text, games.side_bets(rules)
    for round in range(rounds):
        play = games.start(rules, random_stakes(chance, rules, chance.randint(1, rules.seats)))
        while play.turn is not None:
            play = games.decide(rules, play, random_move(chance, rules, play))
        result = games.settle(rules, play, rich_deck(chance, play.dealt), Meter(2_000_000, 0))
        meter = result.meter and text(result.meter.before.amount + result.meter.contributions)
        for number, (stake, seat) in enumerate(zip(play.stakes, result.seats, strict=True), 1):
            staked = {wager.name: text(wager.stake) for wager in seat.wagers}
            yield {
                **{f"{name} stake": staked.get(name, "") for name in (*rules.wagers, *offers)},
                **{"round": round, "seat": number, "ante": text(stake.ante), "meter": meter or ""},
                "player": " ".join(seat.hand.cards),
                "dealer": " ".join(result.dealer.cards) if result.dealer else "Anna",
                "board": " ".join(result.board),
                "decision": ", ".join(move.word for move in play.moves if move.seat == number),
                "net": text(seat.net),
            }
