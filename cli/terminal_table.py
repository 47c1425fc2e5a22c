"""A person playing at the terminal. Every seat is theirs, one after another."""

import re
from functools import partial

import click

from housebook import games
from housebook.audit.disputes.replay import replay
from housebook.cli.output import say
from housebook.engine.errors import Refusal
from housebook.engine.notation import read_decision
from housebook.engine.round import Action, Move, Stake
from housebook.engine.rules import Rules
from housebook.floor.autoplay import PlaySummary
from housebook.floor.floor import Floor
from housebook.games.description import explain
from housebook.games.table import all_actions, game_of, narrator_of
from housebook.games.view import RoundView
from housebook.language.words import Words


class TerminalTable:
    def __init__(self, floor: Floor, by: str, table: str, *, err: bool) -> None:
        self._floor, self._by, self._table = floor, by, table
        self._say, self._err, self._words = partial(say, err=err), err, Words()

    def play(self, stakes: tuple[Stake, ...], rules_hash: str) -> PlaySummary:
        tables, summary = self._floor.tables, PlaySummary()
        if left_open := tables.open_round(self._by, self._table):
            self._say(f"{left_open} was left open, and goes on.")
            if self._finish(left_open) is None:
                return summary
            summary.resumed = left_open
        while not (summary.rounds or summary.resumed) or self._another():
            round_id = tables.start(self._by, self._table, stakes, rules_hash=rules_hash).round
            if (net := self._finish(round_id)) is None:
                break
            summary.add(round_id, net)
        return summary

    def _ask(self, question: str) -> str:
        """The end of the input, and Ctrl-C, mean quit."""
        try:
            return str(click.prompt(question, default="", show_default=False, err=self._err)).strip().lower()
        except click.Abort:
            self._say()
            return "quit"

    def _another(self) -> bool:
        while (answer := self._ask("Another round? [Y/n]")) not in ("", "y", "yes", "n", "no", "q", "quit"):
            self._say("Answer y or n.")
        return answer in ("", "y", "yes")

    def _finish(self, round_id: str) -> int | None:
        """The players' net, or None if they walked away."""
        tables = self._floor.tables
        self._say()
        self._say(f"Round {round_id}", bold=True)
        self._show_stakes(opening := tables.view(self._by, round_id))
        rules = self._floor.state.rules[opening.rules_hash]
        while seat := tables.view(self._by, round_id).turn:
            view = tables.view(self._by, round_id, seat)
            self._show_hand(view, seat)
            answer = self._ask(self._wager_prefix(rules, view) + _question(rules, view))
            if answer in ("q", "quit"):
                self._say(f"{round_id} stays open. The next `housebook play` at this table goes on with it.")
                return None
            try:
                move = _move(rules, view, seat, answer)
                tables.decide(self._by, round_id, move)
            except Refusal as refusal:
                if refusal.code == "write_failed":
                    raise
                self._say(refusal.message, colour="yellow")
            else:
                if call := narrator_of(rules).dealer_call(self._words, move):
                    self._say(f"{call}.")
        return self._show_result(round_id)

    def _wager_prefix(self, rules: Rules, view: RoundView) -> str:
        """What a question begins with, in a game where several wagers can be raised or withdrawn."""
        round = self._floor.state.open_rounds.get(self._table)  # a timeout may have just ended it
        wager = round and view.options and game_of(rules).wager_decided(rules, round.play, view.options[0])
        return f"{narrator_of(rules).label(self._words, rules, wager)}: " if wager else ""

    def _show_stakes(self, view: RoundView) -> None:
        rules, money = self._floor.state.rules[view.rules_hash], view.currency.labelled
        for seat in view.seats:
            wagers = (
                f"{narrator_of(rules).label(self._words, rules, name)} {money(antes * seat.ante)}"
                for name, antes in game_of(rules).opening_stakes(rules).items()
            )
            side_bets = (f"{name} {money(stake)}" for name, stake in seat.side_bets.items())
            self._say(f"Seat {seat.seat} stakes: {', '.join([*wagers, *side_bets])}.")
        if timeout := rules.timeout:
            self._say(f"Each decision has {timeout.seconds} seconds.")

    def _show_hand(self, view: RoundView, seat: int) -> None:
        if view.upcard:
            self._say(f"The dealer shows {view.upcard}.")
        if view.board:
            self._say(f"The board shows {' '.join(view.board)}.")
        if hand := view.seats[seat - 1].hand:
            self._say(f"Seat {seat} holds {' '.join(hand.cards)}: {self._words.hand(hand.strength)}.")

    def _show_result(self, round_id: str) -> int:
        journal = self._floor.journal
        replayed = journal.transact(lambda: replay(journal.store.log(), round_id))
        result = replayed.result
        if result is None:
            return 0
        if result.dealer:
            self._say(f"The dealer holds {' '.join(result.dealer.cards)}.")
        for seat in range(1, len(result.seats) + 1):
            self._say(f"Seat {seat}", bold=True)
            for line in explain(self._words, replayed.rules, result, seat):
                self._say(f"  {line}")
        return sum(seat.net for seat in result.seats)


def _question(rules: Rules, view: RoundView) -> str:
    choices = [f"[{option[0]}]{option[1:]}" for option in view.options]
    if view.exchange_sizes:
        choices[-1] += (
            " all five" if view.exchange_sizes == [games.hand_size(rules)] else " PLACES (like e 1 4)"
        )
    if view.multiples:
        choices[0] += f" {'/'.join(map(str, view.multiples))} × the Ante"
        choices[0] += f" (like r {view.multiples[0]})" * (len(view.multiples) > 1)
    return f"{', '.join(choices)} or [q]uit"


def _answers(rules: Rules, view: RoundView) -> dict[str, Action]:
    """Another game's action is taken too, so that the refusal can say that these rules lack it."""
    game = game_of(rules)
    actions = (*reversed(all_actions()), *game.actions, *view.options)  # the later gets an initial
    answers = {word: action for action in actions for word in (action, action[0])}
    return (
        answers | dict(narrator_of(rules).aliases) | ({"show": game.show_action} if game.show_action else {})
    )


def _move(rules: Rules, view: RoundView, seat: int, answer: str) -> Move:
    """Cards to exchange are named by their places, or as they were shown. A raise takes its multiple."""
    word, *named = re.findall(r"^[a-z]+|[^\s,:]+", answer) or [""]
    if (action := _answers(rules, view).get(word)) is None:
        raise Refusal("bad_answer", f"Answer {', '.join(view.options)} or quit.")
    if action == game_of(rules).raise_action:
        only = map(str, view.multiples if len(view.multiples) == 1 else ())
        return read_decision(" ".join([action, *(named or only)]), seat)
    hand = view.seats[seat - 1].hand
    held: list[str | None] = [card.lower() for card in hand.cards] if hand else []
    places = []
    for name in named:
        if name in held:
            places.append(held.index(name) + 1)
            held[places[-1] - 1] = None  # several decks can deal a card twice
        elif re.fullmatch("[0-9]{1,5}", name):
            places += map(int, name)
        else:
            raise Refusal(
                "bad_places",
                f"{name[:20]!r} is neither a place from 1 to {len(held)} nor a card in the hand.",
            )
    if action == game_of(rules).draw_action and not places and view.exchange_sizes == [len(held)]:
        places = list(range(1, len(held) + 1))
    return Move(seat, action, tuple(sorted(places)), show=word == "show")
