"""A replayed round step by step, with the cards on the table after each step."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from housebook import games
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.entries import Entry, RoundVoided
from housebook.engine.deal_plan import Shown
from housebook.engine.errors import Refusal
from housebook.engine.round import DEALER, RoundState
from housebook.games.table import narrator_of
from housebook.language.words import ENGLISH


class Step(Struct, frozen=True):
    """One entry of the round. Unless the engine could deal it again, every card but the upcard is down."""

    event: str  # `deal`, an action, `settle` or `void`
    seq: int
    time: str
    by: str
    seat: int | None
    text: str
    hands: list[Shown]  # each seat's, after this step
    dealer: Shown  # empty where there is no dealer


def steps(replay: Replay) -> list[Step]:
    return list(_steps(replay))


def _steps(replay: Replay) -> Iterator[Step]:
    rules, started, result, narrator = replay.rules, replay.started, replay.result, narrator_of(replay.rules)
    deck = tuple(card for dealt in result.deal for card in dealt.cards) if result else ()
    play = games.start(rules, started.seats) if replay.play else None
    opening = games.opening_plan(rules, len(started.seats))
    face_up = {at: started.upcard} if started.upcard and (at := opening.upcard_position) is not None else {}
    dealer = opening.shown(DEALER, face_up)

    def hand(seat: int, play: RoundState | None) -> Shown:
        return games.plan(rules, play).hand(seat, deck) if play and deck else opening.shown(seat, {})

    def step(event: str, entry: Entry, seat: int | None, text: str) -> Step:
        hands = [hand(seat, play) for seat in range(1, len(started.seats) + 1)]
        return Step(event, entry.seq, entry.time, entry.by, seat, text, hands, dealer)

    upcard = f" The dealer's upcard is {started.upcard}." if started.upcard else ""
    yield step("deal", started, None, f"The stakes are down and the cards are dealt.{upcard}")
    for decided in replay.decisions:
        move, before = decided.move, play
        late = "runs out of time, and by the rules " * decided.automatic
        text = f"Seat {move.seat} {late}{narrator.told_to_auditor(move)}."
        if play:
            with suppress(Refusal):  # an illegal move is a finding, and changes nothing
                play = games.decide(rules, play, move)
        if before and play is before:
            text += " The rules do not allow this."
        elif before and play and deck:
            if move.places:
                given_up = " ".join(str(hand(move.seat, before)[place - 1]) for place in move.places)
                text += f" It gives up {given_up} and draws {' '.join(deck[before.dealt : play.dealt])}."
            if call := narrator.dealer_call(ENGLISH, move):
                text += f" {call}."
        yield step(move.action, decided, move.seat, text)
    if ended := replay.ended:
        if result and result.dealer:
            dealer = result.dealer.cards
        if isinstance(ended, RoundVoided):
            note = f" Note for the players: {ended.player_note}" if ended.player_note else ""
            yield step("void", ended, None, f"The round is voided: {ended.reason}{note}")
        else:
            turned = f"The dealer shows {' '.join(result.dealer.cards)}. " if result and result.dealer else ""
            yield step("settle", ended, None, f"{turned}The round is settled.")
