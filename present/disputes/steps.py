"""A replayed round step by step, with the cards and the stakes on the table after each step."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from housebook import games
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.entries import Entry, RoundDecided, RoundEnded, RoundVoided
from housebook.engine.cards import Cards
from housebook.engine.deal_plan import Shown
from housebook.engine.errors import Refusal
from housebook.engine.round import BOARD, DEALER, Move, WagerName
from housebook.games.by_hand import deck_of
from housebook.games.stakes import at_stake
from housebook.games.table import game_of, narrator_of
from housebook.language.plurals import counted
from housebook.language.words import ENGLISH


class Step(Struct, frozen=True):
    """Unless the engine could deal the round again, every card but the upcard is down."""

    event: str  # `deal`, an action, `board`, `settle` or `void`
    seq: int  # of its entry. The board turns with the decision that ends a street
    time: str
    by: str
    seat: int | None
    text: str
    hands: list[Shown]  # each seat's, after this step
    stakes: list[dict[WagerName, int]]  # likewise
    dealer: Shown  # empty where there is no dealer
    board: Shown  # empty where there is no board
    turned: Cards = ()  # the board's cards that this step turned up
    wager: WagerName | None = None  # that this step raised, let ride or withdrew


def steps(replay: Replay) -> list[Step]:
    table = _Table(replay)
    told = [table.deal()]
    for decided in replay.decisions:
        told += table.decide(decided)
    return [*told, table.end(replay.ended)] if replay.ended else told


class _Table:
    def __init__(self, replay: Replay) -> None:
        self.rules, self.started, self.result = replay.rules, replay.started, replay.result
        self.is_misdeal = bool(getattr(replay.ended, "misdeal", None))  # its cards follow no plan
        self.deck = deck_of(self.result) if self.result and not self.is_misdeal else ()
        self.play = game_of(self.rules).start(self.rules, self.started.seats) if replay.play else None
        self.opening = games.opening_plan(self.rules, len(self.started.seats))
        upcard, at = replay.upcard, self.opening.upcard_position
        self.upcard = upcard
        self.dealer = self.opening.shown(DEALER, {at: upcard} if upcard and at is not None else {})
        self.board, self.board_up = self.opening.shown(BOARD, {}), 0

    def deal(self) -> Step:
        upcard = self.upcard and f"The dealer's upcard is {self.upcard}."
        turned, said = self._turn_board()
        text = ("The stakes are down and the cards are dealt.", upcard, said)
        return self._step("deal", self.started, *text, turned=turned)

    def decide(self, decided: RoundDecided) -> Iterator[Step]:
        move, narrator = decided.move, narrator_of(self.rules)
        late = "runs out of time, and by the rules " * decided.automatic
        wager = self._wager_moved(move)
        which = f" ({narrator.label(ENGLISH, self.rules, wager)})" if wager else ""
        text = (f"Seat {move.seat} {late}{narrator.told_to_auditor(move)}{which}.", *self._make(move))
        yield replace(self._step(move.action, decided, *text, seat=move.seat), wager=wager)
        if self.play and self.play.turn is not None:  # after the last decision, the showdown turns the rest
            turned, said = self._turn_board()
            if said:
                yield self._step("board", decided, said, turned=turned)

    def end(self, ended: RoundEnded) -> Step:
        dealer = self.result.dealer if self.result else None
        self.dealer = dealer.cards if dealer else self.dealer
        if isinstance(ended, RoundVoided) and ended.misdeal:
            self.board, kind = ended.result.board, ended.misdeal.replace("_", " ")
            step = self._step("void", ended, f"The round is a misdeal ({kind}): {ended.reason}")
            return replace(step, hands=[it.hand.cards for it in self.result.seats]) if self.result else step
        if isinstance(ended, RoundVoided):
            note = ended.player_note and f"(Note for the players: {ended.player_note})"
            return self._step("void", ended, f"The round is voided: {ended.reason}", note)
        turned, said = self._turn_board()
        shown = f"The dealer shows {' '.join(dealer.cards)}." if dealer else None
        return self._step("settle", ended, said, shown, "The round is settled.", turned=turned)

    def _wager_moved(self, move: Move) -> WagerName | None:
        if not self.play or move.seat != self.play.turn:
            return None
        return game_of(self.rules).wager_decided(self.rules, self.play, move.action)

    def _make(self, move: Move) -> list[str]:
        """Play a move, and return what there is to add about it."""
        if not (before := self.play):
            return []
        held, after = self._hand(move.seat), before
        with suppress(Refusal):  # an illegal move is a finding, and changes nothing
            self.play = after = games.decide(self.rules, before, move)
        if after is before:
            return ["The rules do not allow this."]
        said = []
        if self.deck and move.places:
            given_up = " ".join(str(held[place - 1]) for place in move.places)
            said.append(
                f"It gives up {given_up} and draws {' '.join(self.deck[before.dealt : after.dealt])}."
            )
        if self.deck and (call := narrator_of(self.rules).dealer_call(ENGLISH, move)):
            said.append(f"{call}.")
        return said

    def _turn_board(self) -> tuple[Cards, str | None]:
        """The cards that are newly face up, and that in words."""
        if self.is_misdeal or not (self.play and self.board):
            return (), None
        plan, was = games.plan(self.rules, self.play), self.board_up
        # With no seed the places are still known, so an unshuffled deck serves to count them.
        board = plan.shown(BOARD, plan.face_up(self.deck or self.rules.deck.cards))
        self.board_up = len(face_up := tuple(filter(None, board)))
        if self.board_up == was:
            return (), None
        if not self.deck:
            cards = counted(self.board_up - was, "card")
            return (), f"The board turns up {cards}, which the log names only at the end of the round."
        self.board = board
        return face_up[was:], f"The board turns up {' '.join(face_up[was:])}."

    def _hand(self, seat: int) -> Shown:
        if self.play and self.deck:
            return games.plan(self.rules, self.play).hand(seat, self.deck)
        return self.opening.shown(seat, {})

    def _step(
        self, event: str, entry: Entry, *text: str | None, seat: int | None = None, turned: Cards = ()
    ) -> Step:
        seats = self.started.seats
        hands = [self._hand(number) for number in range(1, len(seats) + 1)]
        stakes = (
            at_stake(self.rules, self.play)
            if self.play
            else [{"ante": it.ante, **it.side_bets} for it in seats]
        )
        said = " ".join(filter(None, text))
        time = self.started.dealt_at if self.started.by_hand else entry.time
        return Step(
            event, entry.seq, time, entry.by, seat, said, hands, stakes, self.dealer, self.board, turned
        )
