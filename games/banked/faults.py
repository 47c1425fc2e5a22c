"""Why the description of a banked game cannot be played."""

import re
from collections.abc import Iterator
from itertools import islice

from housebook.engine.money import MAX_UNITS
from housebook.engine.pay_faults import line_faults
from housebook.engine.pays import ACE_KING, least_strengths, most_won
from housebook.engine.playable import MAX_MULTIPLE, Fault, amount_faults, range_faults
from housebook.engine.rules import CardCounts
from housebook.engine.side_bet_faults import side_bet_faults
from housebook.engine.side_bets import JACKPOT
from housebook.games.banked.rules import AGAINST_DEALER, BankedRules, WagerTerms
from housebook.games.banked.streets import Street

MAX_WAGERS = 12
MAX_STREETS = 8
MAX_SHOWDOWNS = 64  # ways to reach the showdown
MAX_LONG_BOARD_SHOWDOWNS = 16  # where the board has four cards or five

WAGER_NAME = "[a-z0-9][a-z0-9_-]{0,31}"

# The shapes whose edge can be worked out exactly: by ranking and a seat's cards, the board's.
_BOARDS = {("five_card", 2): (3, 4, 5), ("five_card", 3): (2,), ("three_card", 3): (0,)}


def banked_faults(rules: BankedRules) -> Iterator[Fault]:
    cards = rules.cards
    yield from _cards(rules)
    yield from _qualifier(rules)
    yield from _wagers(rules)
    street_faults = list(_streets(rules))
    yield from street_faults or _showdowns(rules)
    if rules.max_payout is not None and not 0 < rules.max_payout <= MAX_UNITS:
        yield Fault(("max_payout",), "max_payout must be an amount above zero, or none")
    yield from amount_faults(("ante", "max"), rules.ante.max * _most_antes(rules), rules.currency)
    dealt = CardCounts(seat=cards.seat, dealer=cards.dealer, board=cards.board)
    yield from side_bet_faults(rules, rules.side_bets, dealt, rules.wagers)


def _cards(rules: BankedRules) -> Iterator[Fault]:
    cards, deck = rules.cards, rules.deck
    for key, is_plain in (
        ("decks", deck.decks == 1),
        ("jokers", not deck.jokers),
        ("wild_ranks", not deck.wild_ranks),
    ):
        if not is_plain:
            yield Fault(("deck", key), f"deck.{key}: a banked game has one deck, with no wild cards")
    if cards.board not in _BOARDS.get((rules.ranking, cards.seat), ()):
        yield Fault(
            ("cards",),
            f"cards: {cards.seat} for a seat with a board of {cards.board} cannot be dealt in the "
            f"{rules.ranking} ranking. five_card takes 2 with a board of 3 to 5, or 3 with a board of 2. "
            "`ranking: three_card` takes 3 with no board",
        )
    if cards.dealer not in (0, cards.seat):
        yield Fault(
            ("cards", "dealer"),
            f"cards.dealer must be 0, or as many as a seat has ({cards.seat}), not {cards.dealer}",
        )


def _qualifier(rules: BankedRules) -> Iterator[Fault]:
    path, least = ("dealer_qualifies",), rules.dealer_qualifies
    if least is None:
        return
    if not rules.cards.dealer:
        yield Fault(path, "dealer_qualifies is given, but the dealer holds no cards. See cards.dealer")
    elif least != ACE_KING and least not in least_strengths(rules.ranking):
        yield Fault(path, f"dealer_qualifies: {least[:40]} is no hand in the {rules.ranking} ranking")


def _wagers(rules: BankedRules) -> Iterator[Fault]:
    if len(rules.wagers) > MAX_WAGERS:
        yield Fault(("wagers",), f"there are {len(rules.wagers)} wagers, and the limit is {MAX_WAGERS}")
    if all(terms.stake is None for terms in rules.wagers.values()):
        yield Fault(("wagers",), "no wager is placed before the deal. Give one a `stake`, such as 1")
    placed = {street.wager for street in rules.streets if street.otherwise != "withdraw"}
    for name, terms in rules.wagers.items():
        path = ("wagers", name)
        if not re.fullmatch(WAGER_NAME, name):
            yield Fault(path, "a wager's name is up to 32 of a-z, 0-9, _ and -")
        elif name == JACKPOT:
            yield Fault(path, f"the name {name} belongs to the progressive side bet. Choose another")
        if terms.stake is not None:
            yield from range_faults((*path, "stake"), terms.stake, 1, MAX_MULTIPLE)
        elif name not in placed:
            message = f"no street places the wager {name}. Name it on a street, or give it a `stake`"
            yield Fault((*path, "stake"), message)
        yield from _pays(rules, name, terms)


def _pays(rules: BankedRules, name: str, terms: WagerTerms) -> Iterator[Fault]:
    for key, lines in terms.paytables.items():
        path, where = ("wagers", name, key), f"wagers.{name}.{key}"
        yield from line_faults(path, lines, rules.ranking)
        if key in AGAINST_DEALER and not rules.cards.dealer:
            yield Fault(path, f"{where} is a pay against the dealer, who holds no cards. Use `pays`")
        elif key in AGAINST_DEALER and terms.pays is not None:
            yield Fault(path, f"{where} cannot stand beside `pays`, which judges the seat's hand alone")
        elif key == "bonus" and any(isinstance(pay, str) for pay in lines.values()):
            yield Fault(path, f"{where} takes odds only. Leave out the hands that earn no bonus")
    if terms.pays is None and not rules.cards.dealer and not set(terms.paytables) & set(AGAINST_DEALER):
        yield Fault(("wagers", name, "pays"), f"the wager {name} needs `pays`: the dealer holds no cards")


def _streets(rules: BankedRules) -> Iterator[Fault]:
    if len(rules.streets) > MAX_STREETS:
        yield Fault(("streets",), f"there are {len(rules.streets)} streets, and the limit is {MAX_STREETS}")
    face_up, placed = 0, {name for name, terms in rules.wagers.items() if terms.stake is not None}
    for number, street in enumerate(rules.streets, 1):
        path, where = ("streets", str(number)), f"street {number}"
        if not 0 <= street.board <= rules.cards.board:
            message = f"{where} has {street.board} board cards face up, but the board has {rules.cards.board}"
            yield Fault((*path, "board"), message)
        elif street.board < face_up:
            message = f"the board shrinks on {where}, from {face_up} cards face up to {street.board}"
            yield Fault((*path, "board"), message)
        else:
            face_up = street.board
        if problem := _street_wager(rules, street, placed):
            yield Fault(
                (*path, "withdraw" if street.otherwise == "withdraw" else "wager"), f"{where} {problem}"
            )
        placed.add(street.wager)
        if not _has_sound_multiples(street):
            message = f"{where} needs multiples to raise from 1 to {MAX_MULTIPLE}, each given once"
            yield Fault((*path, "raise"), message)


def _street_wager(rules: BankedRules, street: Street, placed: set[str]) -> str | None:
    name = street.wager[:40]
    if street.wager not in rules.wagers:
        return f"names {name}, which is no wager. The wagers are {', '.join(rules.wagers)[:400] or 'missing'}"
    if street.otherwise == "withdraw":
        return None if street.wager in placed else f"withdraws {name}, which has not been placed by then"
    if rules.wagers[street.wager].stake is not None:
        return f"raises on {name}, which has a `stake` and so is already placed"
    return None


def _has_sound_multiples(street: Street) -> bool:
    if street.otherwise == "withdraw":
        return not street.multiples
    sound = sorted({multiple for multiple in street.multiples if 1 <= multiple <= MAX_MULTIPLE})
    return bool(sound) and list(street.multiples) == sound


def _showdowns(rules: BankedRules) -> Iterator[Fault]:
    """The exact edge is worked out for each of them, on every deal."""
    long_board = rules.cards.board >= 4
    limit = MAX_LONG_BOARD_SHOWDOWNS if long_board else MAX_SHOWDOWNS
    if next(islice(rules.opening.showdowns(), limit, None), None):
        where = " where the board has four cards or five" * long_board
        yield Fault(
            ("streets",),
            f"the streets offer more ways to reach the showdown than the limit of {limit}{where}",
        )


def _most_antes(rules: BankedRules) -> int:
    """No seat can stake or win more in one round."""
    most = 0
    for name, terms in rules.wagers.items():
        raises = [
            multiple for street in rules.streets if street.wager == name for multiple in street.multiples
        ]
        odds = max([1, *map(most_won, terms.paytables.values())]) + most_won(terms.bonus or {})
        most += max([terms.stake or 1, *raises]) * odds
    return most
