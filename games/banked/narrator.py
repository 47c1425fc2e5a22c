"""A banked game in words: its decisions, and why each wager won, lost or pushed."""

from collections.abc import Iterator

from housebook.engine.notation import LANGUAGES
from housebook.engine.pays import LeastHand, PayLines, line_reached, spelled_out
from housebook.engine.round import Move, Result, SeatResult, Wager
from housebook.games.banked import terms
from housebook.games.banked.payouts import BONUS, key_that_applies
from housebook.games.banked.rules import BankedRules, PayKey
from housebook.language.comparison import why
from housebook.language.narrator import Narrator, Pays, Setting, Term
from housebook.language.plurals import counted
from housebook.language.wagers import won_at_odds
from housebook.language.words import N_, Words

_BECAUSE: dict[PayKey, str] = {
    "win": N_("The player's hand is higher."),
    "tie": N_("The hands are equal."),
    "lose": N_("The dealer's hand is higher."),
    "no_game": N_("The dealer does not qualify."),
    "pays": N_("The player's hand alone counts."),
}
_TOLD = {
    "raise": N_("The player raised {multiple} × the Ante."),
    "check": N_("The player checked."),
    "fold": N_("The player folded."),
    "ride": N_("The player let the wager ride."),
    "withdraw": N_("The player withdrew the wager."),
}


class BankedNarrator(Narrator[BankedRules]):
    aliases = {"bet": "raise", "b": "raise", "call": "raise", "x": "check"}
    settings = {
        "cards.seat": Setting("The number of cards for a seat"),
        "cards.dealer": Setting("The number of cards for the dealer"),
        "cards.board": Setting("The number of cards on the board"),
        "ranking": Setting("The ranking"),
        "dealer_qualifies": Setting("The dealer's lowest qualifying hand", "hand"),
        "wagers.*.stake": Setting("The stake of the * wager", unit="Ante"),
        "wagers.*.win": Setting("The * wager's pay for winning with {}", "odds"),
        "wagers.*.tie": Setting("The * wager's pay for tying with {}", "odds"),
        "wagers.*.lose": Setting("The * wager's pay for losing with {}", "odds"),
        "wagers.*.no_game": Setting("The * wager's pay for {} when the dealer does not qualify", "odds"),
        "wagers.*.pays": Setting("The * wager's pay for {}", "odds"),
        "wagers.*.bonus": Setting("The * wager's bonus for {}", "odds"),
        **{f"wagers.*.label.{code}": Setting(f"The * wager's label ({code})", "text") for code in LANGUAGES},
        "streets.*.board": Setting("The number of board cards face up on street *"),
        "streets.*.wager": Setting("The wager of street *", "text"),
        "streets.*.raise": Setting("The list of raises on street *", unit="Ante"),
        "streets.*.otherwise": Setting("The choice other than a raise on street *"),
        "streets.*.withdraw": Setting("The wager that may be withdrawn on street *", "text"),
        "max_payout": Setting("The cap on what a seat wins"),
    }

    def title(self, rules: BankedRules) -> str:
        return "Poker against the house"

    def terms(self, words: Words, rules: BankedRules) -> list[Term]:
        return list(terms.terms(words, rules))

    def wager_paytables(self, words: Words, rules: BankedRules) -> list[Pays]:
        return list(terms.paytables(words, rules))

    def line_applied(self, rules: BankedRules, result: Result, seat: int, pays: Pays) -> LeastHand | None:
        settled, wager = result.seats[seat - 1], rules.wagers[pays.wager]
        if settled.outcome in ("fold", "void") or all(one.name != pays.wager for one in settled.wagers):
            return None
        applied = (_key(rules, result, settled, pays.wager), "bonus")
        lines = next((wager.paytables[key] for key in applied if key == pays.case), {})  # type: ignore[index]
        return _line(rules, lines, settled)

    def on_timeout(self, rules: BankedRules) -> str:
        return " or ".join(dict.fromkeys(street.otherwise for street in rules.streets)) or "nothing"

    def label(self, words: Words, rules: BankedRules, name: str) -> str:
        if name in rules.wagers:
            return terms.wager_label(words, rules, name)
        if (wager := name.removesuffix(BONUS)) in rules.wagers:
            return words.gettext("Bonus on “{wager}”", wager=terms.wager_label(words, rules, wager))
        return super().label(words, rules, name)

    def reasons(self, words: Words, rules: BankedRules, result: Result, seat: int) -> list[str]:
        """The first line is the outcome."""
        return list(_reasons(words, rules, result, result.seats[seat - 1]))

    def told_to_player(self, words: Words, move: Move) -> str:
        return (
            words.gettext(_TOLD[move.action], multiple=move.multiple)
            if move.action in _TOLD
            else move.word[:40]
        )

    def told_to_auditor(self, move: Move) -> str:
        return f"raises {counted(move.multiple, 'Ante')}" if move.multiple else f"{move.action}s"

    def arithmetic(self, words: Words, rules: BankedRules, result: Result, seat: int, wager: Wager) -> str:
        name, settled = wager.name.removesuffix(BONUS), result.seats[seat - 1]
        if name == wager.name or not wager.odds:
            return super().arithmetic(words, rules, result, seat, wager)
        stake = sum(other.stake for other in settled.wagers if other.name == name)
        parts = (
            won_at_odds(words, rules.currency, wager, words.odds(wager.odds)),
            words.gettext(
                "It is paid on the stake of {stake}, for the player's hand alone.",
                stake=words.money(rules.currency, stake),
            ),
            *_paytable_line(words, rules, rules.wagers[name].bonus, settled),
        )
        return f"{self.label(words, rules, wager.name)}: {' '.join(parts)}"

    def fate(self, words: Words, rules: BankedRules, result: Result, seat: int, wager: Wager) -> str:
        _, settled = words.gettext, result.seats[seat - 1]
        parts = [super().fate(words, rules, result, seat, wager)]
        if settled.outcome == "fold":
            parts.append(_("The player folded."))
        elif settled.outcome != "void":
            key = _key(rules, result, settled, wager.name)
            if settled.outcome == "no_game" and key not in ("no_game", "pays"):
                parts.append(_("This wager is settled even if the dealer does not qualify."))
            parts.append(_(_BECAUSE[key]))
            parts += _paytable_line(words, rules, rules.wagers[wager.name].paytables.get(key), settled)
        return " ".join(parts)


def _key(rules: BankedRules, result: Result, settled: SeatResult, name: str) -> PayKey:
    dealer = result.dealer.strength if result.dealer else None
    return key_that_applies(rules, rules.wagers[name], settled.hand.strength, dealer)


def _line(rules: BankedRules, lines: PayLines, settled: SeatResult) -> LeastHand | None:
    """As it stands in the paytable that a player is shown."""
    return line_reached(spelled_out(lines, rules.ranking), rules.ranking, settled.hand.strength)


def _paytable_line(
    words: Words, rules: BankedRules, lines: PayLines | None, settled: SeatResult
) -> Iterator[str]:
    if lines and not terms.is_plain(lines) and (line := _line(rules, lines, settled)):
        pay = words.pay(spelled_out(lines, rules.ranking)[line])
        yield words.gettext("Its paytable says: {line}, {pay}.", line=words.category(line), pay=pay)


def _reasons(words: Words, rules: BankedRules, result: Result, settled: SeatResult) -> Iterator[str]:
    _, dealer = words.gettext, result.dealer
    yield f"{words.outcome(settled.outcome)}."
    if result.board:
        yield _("Board: {cards}.", cards=words.cards(result.board))
    yield _("Player's hand: {hand}.", hand=words.hand(settled.hand.strength))
    if dealer:
        yield _("Dealer's hand: {hand}.", hand=words.hand(dealer.strength))
    if dealer and settled.outcome == "fold":
        yield _("The player folded, so the hands are not compared.")
    elif dealer:
        if settled.outcome == "no_game" and rules.dealer_qualifies:
            yield _("The dealer qualifies only with: {hand}.", hand=words.or_better(rules.dealer_qualifies))
        keys = {
            _key(rules, result, settled, wager.name) for wager in settled.wagers if wager.name in rules.wagers
        }
        if settled.outcome != "no_game" or keys - {"no_game", "pays"}:
            yield why(words, settled.hand.strength, dealer.strength)
    yield from _withdrawals(words, rules, settled)


def _withdrawals(words: Words, rules: BankedRules, settled: SeatResult) -> Iterator[str]:
    """A result has no decisions, so this asks which ways through the streets leave just its wagers."""
    if all(street.otherwise != "withdraw" for street in rules.streets):
        return
    standing = {wager.name for wager in settled.wagers} & set(rules.wagers)
    ways = [
        end.withdrawn
        for end in rules.opening.walk()
        if end.street is None and end.folded == (settled.outcome == "fold") and set(end.stakes) == standing
    ]
    for name in rules.wager_order:
        if any(found := [name in withdrawn for withdrawn in ways]):
            yield words.gettext(
                N_("“{wager}” was withdrawn, and takes no part.")
                if all(found)
                else N_("“{wager}” was withdrawn or never placed, and takes no part."),
                wager=terms.wager_label(words, rules, name),
            )
