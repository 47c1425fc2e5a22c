"""A seat's decisions, from the words or the stakes in its row. The game says which ways a seat can play."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from housebook import games
from housebook.engine.errors import Refusal
from housebook.engine.round import Move, RoundState, Stake
from housebook.engine.rules import Rules
from housebook.games.table import game_of
from housebook.reconcile.cells import Cell, key_of, words_of

_BETTING = (
    "bet, b, call, called, raise, raised, play, played, setzen, setzt, gesetzt, mitgehen, spielen, "
    "apostar, apuesta, apostó, jugar, ставка, зробити ставку, ставити, бет, грати"
)
# What people type for an action, besides its name. A word under two means the first that the rules offer.
SYNONYMS = {
    "bet": _BETTING,
    "raise": f"{_BETTING}, r, erhöhen, erhöht, subir, sube, subida, igualar, підвищити, підняти, рейз, кол",
    "check": "checked, chk, checken, checkt, schieben, schiebt, schob, pasar, pasa, paso, чек, пропустити",
    "fold": "f, folded, pass, passed, passen, passt, gepasst, aussteigen, retirarse, retirada, "
    "se retira, retirado, pasar, пас, спасувати, пасувати, скинути, фолд",
    "ride": "let it ride, let ride, rode, stay, leave, stehen lassen, liegen lassen, dejar, "
    "mantener, залишити",
    "withdraw": "withdrew, withdrawn, pull, pulled, pull back, take back, zurückziehen, zurücknehmen, "
    "retirar, забрати, зняти",
    "exchange": "exchanged, draw, tauschen, Tausch, getauscht, cambiar, cambio, обміняти, обмін",
}
_JOINING = frozenset(words_of("and then und dann y luego і та потім"))
_MULTIPLE = re.compile(r"[xх]?([1-9][0-9]{0,2})[xх]?")  # the second x is Cyrillic
_AN_AMOUNT = re.compile(r"[$€£₴]|\d\.\d|^-\d")
_LONGEST_SYNONYM = 3  # in words


class Path(NamedTuple):
    """One way in which a seat can play a round, apart from any draw."""

    moves: tuple[Move, ...]
    aloud: tuple[Move, ...]  # without the checks, which people leave out
    stakes: dict[str, int]  # at the end, in Antes
    words: tuple[str, ...]

    @property
    def folds(self) -> bool:
        return self.words[-1:] == ("fold",)


class Typed(NamedTuple):
    draws: bool
    moves: tuple[Move, ...]  # a raise may lack its multiple
    words: tuple[str, ...]


class Decisions:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._game = rules, game_of(rules)
        start = self._game.start(rules, (Stake("", 1),))
        self._opening = self._stakes(start)
        self.paths = list(self._paths_from(start, ()))
        self.most = max(len(path.moves) for path in self.paths)
        # A game's own wagers follow from its decisions. Those that an operator names can have columns.
        names = dict.fromkeys(name for path in self.paths for name in (*self._opening, *path.stakes))
        self.wagers = {
            name: sorted({path.stakes.get(name, 0) for path in self.paths})
            for name in names
            if name not in self._game.wagers
        }
        offered = {move.action for path in self.paths for move in path.moves}
        self._meanings: dict[str, str] = {}
        for action in sorted(self._game.actions, key=lambda action: action not in offered):
            for word in (action, *SYNONYMS.get(action, action).split(", ")):
                self._meanings.setdefault(key_of(word), action)
        self.typed_in = lru_cache(maxsize=1024)(self._typed_in)
        self.are_in = lru_cache(maxsize=1024)(self._are_in)
        self._fitting = lru_cache(maxsize=1024)(self._paths_that_fit)

    def _stakes(self, play: RoundState) -> dict[str, int]:
        """With an Ante of 1. Which cards are dealt changes no stake."""
        deck = self._rules.deck.cards
        (seat,) = self._game.settle(self._rules, play, deck, None, play.turn is not None).seats
        return {wager.name: wager.stake for wager in seat.wagers if wager.stake}

    def _paths_from(self, play: RoundState, aloud: tuple[Move, ...]) -> Iterator[Path]:
        rules, game = self._rules, self._game
        if play.turn is None:
            yield Path(play.moves, aloud, self._stakes(play), tuple(move.word for move in play.moves))
        options = games.options(rules, play)
        for action in (action for action in options if action != game.draw_action):
            is_check = game.raise_action in options and action not in (game.raise_action, "fold")
            for multiple in game.multiples(rules, play) if action == game.raise_action else [0]:
                move = Move(1, action, multiple=multiple)
                yield from self._paths_from(game.decide(rules, play, move), aloud + (move,) * (not is_check))

    def _are_in(self, cell: Cell) -> bool:
        """Whether a cell can be nothing else. A bare number could."""
        return self.typed_in(cell) is not None and any(map(str.isalpha, str(cell)))

    def _typed_in(self, cell: Cell) -> Typed | None:
        """Reads `fold`, `exchange, then bet`, `check check raise:1`, `4x` or `1 / 1 / 3`."""
        words = [word for word in words_of(str(cell)) if word not in _JOINING]
        raising, moves = self._game.raise_action, list[Move]()
        while words:
            size = next(
                (n for n in range(_LONGEST_SYNONYM, 0, -1) if "".join(words[:n]) in self._meanings), 0
            )
            if size:
                moves.append(Move(1, self._meanings["".join(words[:size])]))
            elif raising and (multiple := _MULTIPLE.fullmatch(words[0])) and not _AN_AMOUNT.search(str(cell)):
                if moves[-1:] == [Move(1, raising)]:
                    moves.pop()
                moves.append(Move(1, raising, multiple=int(multiple[1])))
            elif not (raising and words[0] == "x" and moves and moves[-1].multiple):
                return None
            del words[: size or 1]
        draws = bool(moves) and moves[0].action == self._game.draw_action
        del moves[:draws]
        if not 0 < len(moves) <= self.most or any(move.action == self._game.draw_action for move in moves):
            return None
        return Typed(draws, tuple(moves), tuple(move.word for move in moves))

    def read(self, cell: Cell) -> Typed:
        if typed := self.typed_in(cell):
            return typed
        raise Refusal(
            "bad_decision", f"{str(cell)[:40]!r} does not say what the player did. {self._examples}"
        )

    @property
    def _examples(self) -> str:
        first, last = (" ".join(path.words) for path in (self.paths[0], self.paths[-1]))
        return (
            f"Write {first} or {last}." if len(self.paths) == 2 else f"Write it like {first!r} or {last!r}."
        )

    def _paths_that_fit(self, moves: tuple[Move, ...]) -> list[Path]:
        def fit(played: tuple[Move, ...]) -> bool:
            return len(played) == len(moves) and all(
                typed.action == move.action and typed.multiple in (0, move.multiple)
                for typed, move in zip(moves, played, strict=True)
            )

        return [p for p in self.paths if fit(p.moves)] or [p for p in self.paths if fit(p.aloud)]

    def played(self, typed: Typed | None, stakes: Mapping[str, int], ante: int) -> tuple[str, ...]:
        """The decisions as the engine spells them. What the rules do not offer is left for it to refuse."""
        paths = self._fitting(typed.moves) if typed else self.paths
        if typed and not paths:
            return typed.words
        for name, stake in stakes.items():
            # Beside the decisions, a sheet may still show what a withdrawn wager began as.
            began = self._opening.get(name, 0) if typed else 0
            possible = [{path.stakes.get(name, 0), path.stakes.get(name, began)} for path in paths]
            paths = [
                p for p, antes in zip(paths, possible, strict=True) if stake in {n * ante for n in antes}
            ]
            if not paths:
                text = self._rules.currency.text
                allowed = " or ".join(text(antes * ante) for antes in sorted(set().union(*possible)))
                raise Refusal(
                    "stake_not_offered",
                    f"The {name} stake is {text(stake)}, where the rest of the row allows {allowed}.",
                )
        first = paths[0]
        for other in paths[1:]:
            if (other.stakes, other.folds) != (first.stakes, first.folds):
                either = " or ".join(repr(" ".join(path.words)) for path in (first, other))
                raise Refusal("bad_decision", f"The row could mean {either}. Write each decision in full.")
        return first.words
