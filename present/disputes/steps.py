"""A replayed round step by step, with the cards on the table after each step."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from housebook.audit.entries import Entry, RoundDecided, RoundVoided
from housebook.audit.replay import Replay
from housebook.engine import game
from housebook.engine.cards import Card
from housebook.engine.errors import Refusal
from housebook.engine.round import Move, Play
from housebook.engine.rules import ShowdownRules
from housebook.present.games.words import Words
from housebook.present.plurals import counted

Shown = tuple[Card | None, ...]  # None is a card face down
Event = Literal["deal", "exchange", "bet", "fold", "call", "settle", "void"]


class Step(Struct, frozen=True):
    """One entry of the round. Unless the engine could deal it again, every card but the upcard is down."""

    event: Event
    seq: int
    time: str
    by: str
    seat: int | None
    text: str
    hands: list[Shown]  # each seat's, after this step
    dealer: Shown  # empty in a showdown


def steps(replay: Replay) -> list[Step]:
    return list(_steps(replay))


def _steps(replay: Replay) -> Iterator[Step]:
    rules, started, result = replay.rules, replay.started, replay.result
    deck = tuple(card for dealt in result.deal for card in dealt.cards) if result else ()
    play = game.start(rules, started.seats) if replay.play else None
    dealer: Shown = () if isinstance(rules, ShowdownRules) else (None,) * 4 + (started.upcard,)

    def hands(play: Play | None) -> list[Shown]:
        if play and deck:
            return list(game.hands(rules, play, deck))
        return [(None,) * (rules.cards if isinstance(rules, ShowdownRules) else 5)] * len(started.seats)

    def step(event: Event, entry: Entry, seat: int | None, text: str) -> Step:
        return Step(event, entry.seq, entry.time, entry.by, seat, text, hands(play), dealer)

    upcard = f" The dealer's upcard is {started.upcard}." if started.upcard else ""
    yield step("deal", started, None, f"The stakes are down and the cards are dealt.{upcard}")
    for decided in replay.decisions:
        text, before = _decision(decided), play
        if play:
            with suppress(Refusal):  # an illegal move is a finding, and changes nothing
                play = game.decide(
                    rules, play, Move(decided.seat, decided.action, decided.places, decided.show)
                )
        if before and play is before:
            text += " The rules do not allow this."
        elif before and play and deck and decided.action == "exchange":
            held = game.hands(rules, before, deck)[decided.seat - 1]
            given_up = " ".join(held[place - 1] for place in decided.places)
            drawn = " ".join(deck[before.dealt : play.dealt])
            text += f" It gives up {given_up} and draws {drawn}. {Words().exchange_closed()}."
        yield step(decided.action, decided, decided.seat, text)
    if ended := replay.ended:
        if result and result.dealer:
            dealer = result.dealer.cards
        if isinstance(ended, RoundVoided):
            yield step("void", ended, None, f"The round is voided: {ended.reason}")
        else:
            turned = f"The dealer shows {' '.join(result.dealer.cards)}. " if result and result.dealer else ""
            yield step("settle", ended, None, f"{turned}The round is settled.")


def _decision(decided: RoundDecided) -> str:
    count = len(decided.places)
    did = {
        "bet": "bets",
        "fold": "folds",
        "call": "calls, and asks to show its hand" if decided.show else "calls",
        "exchange": f"exchanges {counted(count, 'card')}",
    }[decided.action]
    return f"Seat {decided.seat} {'runs out of time, and by the rules ' if decided.automatic else ''}{did}."
