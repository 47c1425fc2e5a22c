"""Which columns a game has, and which is which in a sheet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from housebook import games
from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.engine.rules import Rules
from housebook.games.table import all_side_bets, game_of, narrator_of
from housebook.language.words import Words
from housebook.reconcile.cells import Cell, key_of, letters, words_of
from housebook.reconcile.currencies import is_currency
from housebook.reconcile.decisions import SYNONYMS, Decisions

# The headings that each column is known by. Where a sheet has several, the first here is taken.
_HEADINGS = {
    "round": "round, round id, round no, round number, Runde, ronda, раунд",
    "ante": "ante, анте",
    "player": "player hand, player's hand, player cards, Spielerhand, Spielerkarten, mano del jugador, "
    "cartas del jugador, рука гравця, карти гравця, hole cards, player, Spieler, jugador, гравець",
    "dealer": "dealer hand, dealer's hand, dealer cards, Geberhand, Geberkarten, Dealerkarten, "
    "mano del crupier, cartas del crupier, рука дилера, карти дилера, dealer, Geber, crupier, дилер, круп’є",
    "board": "board, board cards, community cards, community, Gemeinschaftskarten, cartas comunitarias, "
    "спільні карти, борд",
    "decision": "decision, Entscheidung, рішення, decisions, Entscheidungen, decisiones",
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
_FOR_RECORDING = {
    "box": "box, box no, box number, casilla, бокс",
    "croupier": "croupier, croupier id, croupier no, dealer id, dealer no, staff id",
    "player_id": "player id, player ref, player reference, player no, patron id, member id, member no",
    "misdeal": "misdeal",
    "irregular": "irregular, irregularity",
}
RECORDING_COLUMNS = tuple(_FOR_RECORDING)
COLUMNS = tuple(_HEADINGS)  # rules add one for each wager and side bet that they name
VOCABULARY = frozenset(", ".join((*_HEADINGS.values(), *SYNONYMS.values())).lower().split(", "))

_STREETS = {"flop": "flop, флоп", "turn": "turn, терн", "river": "river, рівер"}
_CARD = re.compile(r"(?<![^\W_])(10|[2-9TJQKA])[cdhs](?![^\W_])|[♣♦♥♠]|\([tdcp]\)", re.IGNORECASE)
_UNIT = re.compile(r"(.+?)(?:\s+in)?[\s,_(\[]+([^\s,_()\[\]]{1,4})[)\]]?")


class Layout(NamedTuple):
    places: dict[str, int]
    parts: dict[str, list[str]]  # the columns in which a sheet gives one of ours piece by piece
    currencies: dict[str, str]  # named in a heading, as in `Net (EUR)`
    unused: list[str]
    doubled: list[str]  # a sentence for each column that two headings claim
    width: int

    def cell(self, cells: Sequence[Cell], column: str) -> Cell:
        at = self.places.get(column, len(cells))
        return cells[at] if at < len(cells) else ""


class Columns:
    """Those of one set of rules. `mapped` gives the sheet's own heading for some of them."""

    def __init__(self, rules: Rules, mapped: Mapping[str, str], *, to_record: bool = False) -> None:
        self.to_record = to_record
        self.rules, self.decisions, self.offers = rules, Decisions(rules), games.side_bets(rules)
        sizes = games.hand_size(rules), games.dealer_size(rules), games.board_size(rules)
        self.hands = {
            hand: size for hand, size in zip(("player", "dealer", "board"), sizes, strict=True) if size
        }
        self.required = ("round", "ante", *self.hands, *["decision"] * bool(self.decisions.most), "net")
        self.side_bets: dict[str, str] = {}  # each bet's name, by its column
        self.wagers: dict[str, str] = {}
        self._parts = {"net": ["won", "lost"]}
        known: dict[str, tuple[str, int]] = {}
        columns = dict(self._headings())
        for column, headings in columns.items():
            for rank, heading in enumerate(headings, 1):
                known.setdefault(key_of(heading), (column, rank))
        known.pop("", None)
        self._mapped: dict[str, str] = {}
        for name, heading in mapped.items():
            if key_of(name) not in known:
                raise Refusal(
                    "bad_column", f"There is no column {name[:40]!r}. They are {', '.join(columns)}."
                )
            self._mapped[known[key_of(name)][0]] = heading
        own = {key_of(heading) or heading.strip(): (column, 0) for column, heading in self._mapped.items()}
        if len(own) < len(mapped) or "" in own:
            raise Refusal("bad_column", "Map each column once, to a heading of its own.")
        self._known = {key: claim for key, claim in known.items() if claim[0] not in self._mapped} | own

    def _headings(self) -> Iterator[tuple[str, list[str]]]:
        """Each column with its headings. Where two columns have one heading, the first here keeps it."""
        rules, most = self.rules, self.decisions.most
        absent = {"dealer", "board", "decision"} - set(self.required)
        if not game_of(rules).draw_action:
            absent |= {"after_exchange", "exchanged"}
        fixed = {column: text for column, text in _HEADINGS.items() if column not in absent}
        if self.to_record:
            fixed |= _FOR_RECORDING
        if self.hands.get("board") == 5:
            fixed |= _STREETS
            self._parts["board"] = list(_STREETS)
        if most > 1:
            self._parts["decision"] = [f"decision_{number}" for number in range(1, most + 1)]
            for number, column in enumerate(self._parts["decision"], 1):
                fixed[column] = ", ".join(f"{word} {number}" for word in _HEADINGS["decision"].split(", "))
        # A stake on a bet that only other rules offer is read too, and is a finding.
        self.side_bets = {name: name for name in all_side_bets()}
        labels = {name: list(offer.terms.label.values()) for name, offer in self.offers.items()}
        for column, headings in fixed.items():
            yield column, headings.split(", ") + (labels.pop(column, []) if column in self.side_bets else [])
        for name in self.decisions.wagers:
            labels[name] = [narrator_of(rules).label(Words(language), rules, name) for language in LANGUAGES]
        for name, said in labels.items():
            column = f"{name}_stake" if name in fixed else name
            (self.side_bets if name in self.offers else self.wagers)[column] = name
            forms = "{} stake", "{} bet", "side bet {}", "{}"
            yield column, [form.format(text) for form in forms for text in (name, *said)]

    def column_of(self, heading: str) -> str | None:
        return self._known.get(key_of(heading), (None,))[0]

    @property
    def deciding_wagers(self) -> list[str]:
        """The columns whose stakes, together, can stand for the decisions."""
        return [column for column, name in self.wagers.items() if len(self.decisions.wagers[name]) > 1]

    def fault(self, layout: Layout) -> str:
        """What keeps a row from being the header, if anything, as the end of a sentence about it."""
        mapped, found = self._mapped, {*layout.places, *layout.parts}
        if self.deciding_wagers and found.issuperset(self.deciding_wagers):
            found.add("decision")
        missing = [column for column in dict.fromkeys((*self.required, *mapped)) if column not in found]
        if missing:
            names = ", ".join(repr(mapped[column]) if column in mapped else column for column in missing)
            others = ", ".join(map(repr, layout.unused[:20]))
            return f"has no column for {names}." + (f" Its other headings are {others}." if others else "")
        return f"is ambiguous. {' '.join(layout.doubled)} Rename one." if layout.doubled else ""

    def layout(self, cells: Sequence[Cell]) -> Layout:
        claims: dict[str, list[tuple[int, int]]] = {}
        units = {}
        for at, cell in enumerate(map(str, cells)):
            known = self._known.get(key_of(cell) or cell)
            if (unit := _UNIT.fullmatch(cell[:200])) and is_currency(unit[2]):
                known, units[at] = known or self._known.get(key_of(unit[1])), unit[2]
            if known:
                claims.setdefault(known[0], []).append((known[1], at))
        parts = {}
        for whole, pieces in self._parts.items():
            if all(it in claims for it in pieces) and (
                whole not in claims or set(pieces) <= set(self._mapped)
            ):
                parts[whole] = pieces
            for unwanted in [whole] if whole in parts else set(pieces) - set(self._mapped):
                claims.pop(unwanted, None)
        places, doubled = {}, []
        for column, claimed in claims.items():
            (rank, places[column]), *others = sorted(claimed)
            if others and others[0][0] == rank:
                doubled.append(
                    f"Columns {letters(places[column])} and {letters(others[0][1])} are both {column}."
                )
        for column, name in self.wagers.items():  # a wager that is always one Ante can stand for that column
            if column in places and self.decisions.wagers[name] == [1]:
                places.setdefault("ante", places[column])
        currencies = {column: units[at] for column, at in places.items() if at in units}
        unused = [str(cell)[:40] for at, cell in enumerate(cells) if cell and at not in places.values()]
        return Layout(places, parts, currencies, unused, doubled, len(cells))

    def looks_like_round(self, cells: Sequence[Cell]) -> bool:
        """For rows whose columns are not known, so that a round is never passed over as a title."""
        texts = list(map(str, cells))
        if len(texts) < 3 or not any(text[-1:].isdigit() for text in texts):
            return False
        if any(map(self.decisions.are_in, cells)):
            shortest = min(10, 2 * max(self.hands.values()))
            return any(len(text) >= shortest and len(words_of(text)) != 1 for text in texts)
        return bool(self.decisions.wagers) and sum(map(cards_in, texts)) >= sum(self.hands.values())


def cards_in(text: str) -> int:
    """How many cards a text seems to hold, whatever else it does."""
    return len(_CARD.findall(text[:200]))
