"""What people type: cards, times, amounts, keys, checkpoints and searches."""

from contextlib import suppress

from housebook.audit.log import anchors
from housebook.audit.log.notes import Head
from housebook.audit.log.times import Calendar
from housebook.engine import notation
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.ranking import strength
from housebook.engine.rules import Deck
from housebook.present.disputes.typed_times import read_times, times_line
from housebook.reconcile.amounts import read_amount
from support.fuzzing.base import KEYS, Target, grouped, saved, sure, text_of
from support.fuzzing.mutations import Mutator


def check_cards(data):
    for language in notation.LANGUAGES:
        with suppress(Refusal):
            cards = notation.read_hand(text_of(data), language)
            assert sure(notation.read_hand, notation.write_cards(cards, language), language) == cards
            notation.check_deck(Deck(8, 16, ()), [cards], language)
            assert strength(cards, ("2",)) == strength(cards[::-1], ("2",)) >= strength(cards, ())


def check_values(data):
    """Times, amounts, keys and checkpoints, as people type them."""
    text = text_of(data)
    for calendar in Calendar("Europe/Malta", "06:00"), Calendar("Pacific/Apia"):
        with suppress(Refusal):
            moment = calendar.moment(text, day_end=True)
            assert calendar.day_start(calendar.gaming_day(moment)) <= moment and calendar.shown(moment)
    for currency in Currency("USD", 2), Currency("JPY", 0), Currency("KWD", 3):
        with suppress(Refusal):
            assert sure(currency.units, currency.text(units := read_amount(text, currency))) == units
        with suppress(Refusal):
            units = currency.units(text)
            assert read_amount(text.strip(), currency) == units
    with suppress(Refusal):
        key = anchors.read_key(saved("key", data))
        assert sure(anchors.key_from, str(key)) == key
    note = anchors.read_checkpoint(saved("key", data))
    assert sure(anchors.checkpoint_from, note) == note


def check_search(data):
    """A search's start, end, day and weekday, a line each."""
    start, end, day, weekday, *_ = [line or None for line in text_of(data).split("\n")] + [None] * 3
    for calendar in Calendar("Europe/Malta", "06:00"), Calendar("Pacific/Apia"):
        with suppress(Refusal):
            period, window = read_times(calendar, start, end, day, weekday)
            assert period.bounds[0] < period.bounds[1]
            assert times_line(calendar, period, window) or not (any(period) or window)
            assert sure(calendar.period, *period) == period


def search_seeds():
    searches = (
        "18:00\n02:00\n\ntuesdays",
        "23:30\n01:00\nlast friday night",
        "2026-10-24 22:00\n2:15",
        "9:00\ntoday",
    )
    return [text.encode() for text in searches]


def card_seeds():
    hands = [("As", "Td", "JK", "2c", "5h"), ("Kh", "Kd", "9s", "9c", "7d", "Qh", "Jc")]
    written = [notation.write_cards(hand, language) for hand in hands for language in ("en", "de", "es")]
    return [text.encode() for text in (*written, "ace of spades, 10♥ ♦K and two of clubs 3c")]


def value_seeds():
    times = ["2026-10-25 02:30", "2026-03-01T22:05:09.120Z", "2026-03-01 23:05:09 CET", "2011/12/30", "today"]
    notes = [str(KEYS.signer().verifier), KEYS.signer().sign(str(Head(KEYS.origin, 7, bytes(32))))]
    return [text.encode() for text in (*times, *notes, "1250.50", "($1,250.50)", "1.250,50 USD", "1.5E+3")]


CARDS = Target(check_cards, card_seeds, Mutator.words)
VALUES = grouped(
    value=Target(check_values, value_seeds, Mutator.words),
    search=Target(check_search, search_seeds, Mutator.words),
)
