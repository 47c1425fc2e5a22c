"""A table of odds by hand: a paytable, or the pays of a side bet."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from housebook.engine.ranking import CATEGORIES, RANKINGS, Category, Ranking
from housebook.settings import spellings
from housebook.settings.problems import Keys, Problem
from housebook.settings.reader import Settings


def read_odds(settings: Settings, table: Keys) -> None:
    """Turn the texts under `pays` into ratios, now, since `odds: stake_first` speaks for one file only."""
    stake_first = settings.get((*table, "odds")) == "stake_first"
    keys = (*table, "pays")
    texts = dict(settings.get(keys) or {})
    read = {
        hand: odds
        for hand in CATEGORIES
        if (odds := settings.read((*keys, hand), lambda text: spellings.odds(text, stake_first)))
    }
    for hand, odds in read.items():
        settings.get(keys)[hand] = odds.pays.as_integer_ratio()
    if stake_first and not all(odds.in_words for odds in read.values()):
        for hand in [hand for hand, odds in read.items() if odds.word == "to" and odds.pays != 1]:
            del read[hand]
            message = "could be read either way round here. Write it as the other lines are, stake first"
            settings.refuse((*keys, hand), f"{hand}: {texts[hand]} {message}")
    backwards = _backwards(read)
    if backwards and not settings.in_doubt((*table, "odds")):
        hand = backwards[-1]
        won, staked = read[hand].pays.as_integer_ratio()
        cure = (
            "With `odds: stake_first`, every line has the stake first, such as 1:100"
            if stake_first
            else "If the stake is written first, add `odds: stake_first` beside `pays`"
        )
        message = f"{hand}: {texts[hand]} would win only {won} for every {staked} staked. {cure}"
        settings.refuse(keys, message, settings.place((*keys, hand)))
    elif backwards:
        settings.unknown.add(keys)


def _backwards(read: Mapping[Category, spellings.Odds]) -> list[Category]:
    """Odds below evens can be meant, at the foot of a table. Two signs of a slip are too many."""
    pays = {hand: odds.pays for hand, odds in read.items()}
    outpaid = dict(_outpaid(pays))
    top_below_evens = bool(pays) and list(pays.values())[-1] < 1
    return [
        hand
        for hand, odds in read.items()
        if odds.pays < 1 and (not odds.in_words) + (hand in outpaid) + top_below_evens >= 2
    ]


def _outpaid(
    pays: Mapping[Category, Fraction], ranking: Ranking = "five_card"
) -> Iterator[tuple[Category, Category]]:
    """Each hand that pays less than a lower one, with the lower hand that pays most."""
    best: Category | None = None
    for hand in sorted(pays, key=RANKINGS[ranking].index):
        if best and pays[best] > pays[hand]:
            yield hand, best
        else:
            best = hand


def out_of_order(
    settings: Settings, keys: Keys, pays: Mapping[Category, Fraction], ranking: Ranking = "five_card"
) -> Iterator[Problem]:
    outpaid: dict[Category, list[Category]] = {}
    for higher, lower in _outpaid(pays, ranking):
        outpaid.setdefault(lower, []).append(higher)
    for lower, hands in outpaid.items():
        # An inherited line is seldom the slip.
        places = [settings.place((*keys, hand)) for hand in (lower, *hands)]
        place = next((place for place in places if place.file == settings.file), places[0])
        yield place.problem(f"in {'.'.join(keys)}, the lower hand {lower} pays more than {', '.join(hands)}")


def odds_out_of_order(settings: Settings, keys: Keys) -> Iterator[Problem]:
    pays = {hand: Fraction(*odds) for hand, odds in (settings.get(keys) or {}).items() if odds}
    return out_of_order(settings, keys, pays)
