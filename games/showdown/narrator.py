"""A showdown in words."""

from housebook.engine.round import Move, Result, SeatResult, Wager
from housebook.games.showdown.play import ShowdownRules
from housebook.language.comparison import sharing, why
from housebook.language.narrator import Narrator, Setting, Term
from housebook.language.plurals import counted
from housebook.language.words import ENGLISH, N_, Words


class ShowdownNarrator(Narrator[ShowdownRules]):
    wagers = {"call": N_("Call"), "pot": N_("Pot")}
    settings = {
        "cards": Setting("The number of cards to each seat"),
        "call_multiple": Setting("The call", unit="Ante"),
    }

    def title(self, rules: ShowdownRules) -> str:
        return f"Showdown, with {rules.cards} cards each"

    def terms(self, words: Words, rules: ShowdownRules) -> list[Term]:
        sentences = [
            words.gettext("A call costs {multiple} × the Ante.", multiple=rules.call_multiple),
            words.gettext("The best hand left takes the pot, and equal hands split it."),
        ]
        return [Term("Call", [counted(rules.call_multiple, "Ante")], sentences)]

    def reasons(self, words: Words, rules: ShowdownRules, result: Result, seat: int) -> list[str]:
        settled = result.seats[seat - 1]
        held = words.gettext("Player's hand: {hand}.", hand=words.hand(settled.hand.strength))
        return [held, _at_showdown(words, result, settled)]

    def comparison(self, result: Result, seat: int) -> str | None:
        """Why the hand beat, tied with or lost to the best of the others that stayed in."""
        stayed = {
            n: held.hand.strength for n, held in enumerate(result.seats, 1) if held.outcome in ("win", "lose")
        }
        own = stayed.pop(seat, None)
        if own is None or not stayed:
            return None
        best = max(stayed, key=stayed.__getitem__)
        return f"Against seat {best}, {ENGLISH.hand(stayed[best])}. {why(ENGLISH, own, stayed[best])}"

    def told_to_player(self, words: Words, move: Move) -> str:
        return (
            words.gettext("The player called.")
            if move.action == "call"
            else words.gettext("The player folded.")
        )

    def told_to_auditor(self, move: Move) -> str:
        return "calls, and asks to show its hand" if move.show else f"{move.action}s"

    def arithmetic(self, words: Words, rules: ShowdownRules, result: Result, seat: int, wager: Wager) -> str:
        if wager.name != "pot":
            return super().arithmetic(words, rules, result, seat, wager)
        shares = [won.net for other in result.seats for won in other.wagers if won.name == "pot"]
        received = words.gettext(
            "The player receives {amount}.", amount=words.money(rules.currency, wager.net)
        )
        return f"{sharing(words, rules.currency, shares)} {received}"

    def fate(self, words: Words, rules: ShowdownRules, result: Result, seat: int, wager: Wager) -> str:
        return words.gettext("put into the pot.") if wager.net else words.gettext("stake returned.")


def _at_showdown(words: Words, result: Result, settled: SeatResult) -> str:
    _ = words.gettext
    outcomes = [seat.outcome for seat in result.seats]
    if settled.outcome == "fold":
        return _("The player folded, and has no claim on the pot.")
    if settled.outcome == "lose":
        lost = _("Another player held a higher hand.")
        return lost if settled.shown else f"{lost} {_('This one was mucked unseen.')}"
    if outcomes.count("win") > 1:
        return _("It tied for the best hand at the showdown.")
    if "lose" in outcomes:
        return _("It was the best hand at the showdown.")
    return _("Every other player folded, so it won without being shown.")
