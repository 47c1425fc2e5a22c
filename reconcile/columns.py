"""Which column is which, and the words that a sheet uses for decisions."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import Cell, letters, words_of
from housebook.reconcile.currencies import is_currency

REQUIRED = ("round", "ante", "player", "dealer", "decision", "net")

# The headings that each column is known by. Where a sheet has several, the first here is taken.
_HEADINGS = {
    "round": "round, round id, round no, round number, Runde, ronda, раунд",
    "ante": "ante, анте",
    "player": "player hand, player's hand, player cards, Spielerhand, Spielerkarten, mano del jugador, "
    "cartas del jugador, рука гравця, карти гравця, player, Spieler, jugador, гравець",
    "dealer": "dealer hand, dealer's hand, dealer cards, Geberhand, Geberkarten, Dealerkarten, "
    "mano del crupier, cartas del crupier, рука дилера, карти дилера, dealer, Geber, crupier, дилер, круп’є",
    "decision": "decision, Entscheidung, рішення",
    "net": "net, player net, netto, neto, нетто",
    "won": "won, win, amount won, gewonnen, Gewinn, ganado, ganancia, виграш",
    "lost": "lost, loss, amount lost, verloren, Verlust, perdido, pérdida, програш",
    "date": "date, Datum, fecha, дата",
    "time": "time, timestamp, date time, Zeit, Uhrzeit, hora, час",
    "table": "table, Tisch, mesa, стіл",
    "seat": "seat, Platz, asiento, місце",
    "after_exchange": "after exchange",
    "exchanged": "exchanged",
    "five_plus_one": "five plus one, 5+1, 5+1 bet, side bet five plus one, five plus one stake",
    "jackpot": "jackpot bet, jackpot stake, side bet jackpot, jackpot, джекпот",
    "meter": "meter, jackpot meter",
    "currency": "currency, Währung, moneda, валюта",
}
COLUMNS = tuple(_HEADINGS)

_DECISIONS = {
    "bet": "bet, b, call, called, raise, raised, play, played, setzen, setzt, gesetzt, mitgehen, spielen, "
    "apostar, apuesta, apostó, jugar, ставка, зробити ставку, ставити, бет, грати",
    "fold": "fold, f, folded, pass, passed, passen, passt, gepasst, aussteigen, retirarse, retirada, "
    "se retira, retirado, pasar, пас, спасувати, пасувати, скинути, фолд",
    "exchange": "exchange, exchanged, draw, tauschen, Tausch, getauscht, cambiar, cambio, обміняти, обмін",
}


def _key(text: str) -> str:
    return "".join(words_of(text))


_KNOWN = {
    _key(heading): (column, rank)
    for column, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "), 1)
}
_MEANING = {_key(word): meaning for meaning, words in _DECISIONS.items() for word in words.split(", ")}
VOCABULARY = frozenset(", ".join((*_HEADINGS.values(), *_DECISIONS.values())).lower().split(", "))
_JOINING = frozenset(words_of("and then und dann y luego і та потім"))
_UNIT = re.compile(r"(.+?)(?:\s+in)?[\s,_(\[]+([^\s,_()\[\]]{1,4})[)\]]?")


class Layout(NamedTuple):
    places: dict[str, int]
    currencies: dict[str, str]  # named in a heading, as in `Net (EUR)`
    unused: list[str]
    doubled: list[str]  # a sentence for each column that two headings claim
    width: int

    def cell(self, cells: Sequence[Cell], column: str) -> Cell:
        at = self.places.get(column, len(cells))
        return cells[at] if at < len(cells) else ""


class Headings:
    """Finds the columns in a row. `mapped` gives the sheet's own heading for some of them."""

    def __init__(self, mapped: Mapping[str, str]) -> None:
        self._mapped: dict[str, str] = {}
        for name, heading in mapped.items():
            if _key(name) not in _KNOWN:
                raise Refusal(
                    "bad_column", f"There is no column {name[:40]!r}. They are {', '.join(COLUMNS)}."
                )
            self._mapped[_KNOWN[_key(name)][0]] = heading
        own = {_key(heading) or heading.strip(): (column, 0) for column, heading in self._mapped.items()}
        if len(own) < len(mapped) or "" in own:
            raise Refusal("bad_column", "Map each column once, to a heading of its own.")
        self._known = {key: known for key, known in _KNOWN.items() if known[0] not in self._mapped} | own

    required = REQUIRED

    def column_of(self, heading: str) -> str | None:
        return self._known.get(_key(heading), (None,))[0]

    def decisions_in(self, cell: Cell) -> tuple[str, ...]:
        return decisions_in(cell)

    def looks_like_round(self, cells: Sequence[Cell]) -> bool:
        return looks_like_round(cells)

    def fault(self, layout: Layout) -> str:
        """What keeps a row from being the header, if anything, as the end of a sentence about it."""
        mapped = self._mapped
        found = {*layout.places, *(["net"] if "won" in layout.places and "lost" in layout.places else [])}
        missing = [column for column in dict.fromkeys((*REQUIRED, *mapped)) if column not in found]
        if missing:
            names = ", ".join(repr(mapped[column]) if column in mapped else column for column in missing)
            others = ", ".join(map(repr, layout.unused[:20]))
            return f"has no column for {names}." + (f" Its other headings are {others}." if others else "")
        return f"is ambiguous. {' '.join(layout.doubled)} Rename one." if layout.doubled else ""

    def layout(self, cells: Sequence[Cell]) -> Layout:
        claims: dict[str, list[tuple[int, int]]] = {}
        units = {}
        for at, cell in enumerate(map(str, cells)):
            known = self._known.get(_key(cell) or cell)
            if (unit := _UNIT.fullmatch(cell[:200])) and is_currency(unit[2]):
                known, units[at] = known or self._known.get(_key(unit[1])), unit[2]
            if known:
                claims.setdefault(known[0], []).append((known[1], at))
        for column in {"won", "lost"} - set(self._mapped) if "net" in claims else ():
            claims.pop(column, None)
        if {"won", "lost"} <= set(self._mapped):
            claims.pop("net", None)
        places, doubled = {}, []
        for column, claimed in claims.items():
            (rank, places[column]), *others = sorted(claimed)
            if others and others[0][0] == rank:
                doubled.append(
                    f"Columns {letters(places[column])} and {letters(others[0][1])} are both {column}."
                )
        currencies = {column: units[at] for column, at in places.items() if at in units}
        unused = [str(cell)[:40] for at, cell in enumerate(cells) if cell and at not in places.values()]
        return Layout(places, currencies, unused, doubled, len(cells))


@lru_cache(maxsize=256)
def decisions_in(cell: Cell) -> tuple[str, ...]:
    """`bet` or `fold`, with `exchange` before it or not. Empty if the cell says anything else."""
    words = [word for word in words_of(str(cell)) if word not in _JOINING]
    before = ("exchange",) if words and _MEANING.get(words[0]) == "exchange" else ()
    last = _MEANING.get("".join(words[len(before) :]))
    return (*before, last) if last in ("bet", "fold") else ()


def looks_like_round(cells: Sequence[Cell]) -> bool:
    """For rows whose columns are not known, so that a round is never passed over as a title."""
    long = sum(len(str(cell)) >= 10 and len(words_of(str(cell))) != 1 for cell in cells)
    figures = any(str(cell)[-1:].isdigit() for cell in cells)
    return bool(long and figures and len(cells) > 2 and any(map(decisions_in, cells)))
