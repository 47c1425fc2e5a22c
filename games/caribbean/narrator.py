"""Caribbean poker in words."""

from housebook.engine.round import Hand, Move, Outcome, Result, SeatResult, Wager
from housebook.games.caribbean.rules import CaribbeanRules, Exchange
from housebook.language.comparison import why
from housebook.language.figures import whole
from housebook.language.narrator import Narrator, Pays, Setting, Term
from housebook.language.plurals import counted
from housebook.language.sections import Fact
from housebook.language.words import N_, Words


class CaribbeanNarrator(Narrator[CaribbeanRules]):
    wagers = {"bet": N_("Bet"), "exchange": N_("Exchange fee")}
    aliases = {"x": "exchange", "raise": "bet"}
    settings = {
        "bet_multiple": Setting("The Bet", unit="Ante"),
        "dealer_qualifies": Setting("The dealer's lowest qualifying hand", "hand"),
        "exchange.fees": Setting(
            "The fee to exchange {}",
            unit="Ante",
            # "No fee" would read as a free exchange.
            added="The exchange of {line} is now offered, for {value}.",
            removed="The exchange of {line} is removed; its fee was {value}.",
        ),
        "exchange.forces_bet": Setting("The list of exchanges that force the Bet", unit="card"),
        "max_payout": Setting("The cap on what a Bet wins"),
        "paytable.name": Setting("The paytable's name", "text"),
        "paytable.pays": Setting("The pay for {}", "odds"),
        "side_bets.five_plus_one.stake.min": Setting("The least 5+1 stake"),
        "side_bets.five_plus_one.stake.max": Setting("The greatest 5+1 stake"),
        "side_bets.five_plus_one.pays": Setting("The 5+1 pay for {}", "odds"),
    }

    def title(self, rules: CaribbeanRules) -> str:
        return "Caribbean poker"

    def terms(self, words: Words, rules: CaribbeanRules) -> list[Term]:
        bet = Term(
            "Bet",
            [counted(rules.bet_multiple, "Ante")],
            [words.gettext("The Bet is {multiple} × the Ante.", multiple=rules.bet_multiple)],
            Fact("Bet", whole(rules.bet_multiple), "times the Ante"),
        )
        return [bet, _qualifier(words, rules), _exchange(rules), _cap(words, rules)]

    def paytable(self, rules: CaribbeanRules) -> Pays:
        name = rules.paytable.name
        return Pays("bet", f"Paytable: {name}", "The Bet pays", rules.paytable.pays, name)

    def reasons(self, words: Words, rules: CaribbeanRules, result: Result, seat: int) -> list[str]:
        """The first line is the dealer's call."""
        return _against_dealer(words, rules, result.seats[seat - 1], result.dealer) if result.dealer else []

    def told_to_player(self, words: Words, move: Move) -> str:
        if move.action == "exchange":
            return words.gettext("The player exchanged {count} of the five cards.", count=len(move.places))
        return (
            words.gettext("The player bet.") if move.action == "bet" else words.gettext("The player folded.")
        )

    def told_to_auditor(self, move: Move) -> str:
        return (
            f"exchanges {counted(len(move.places), 'card')}"
            if move.action == "exchange"
            else f"{move.action}s"
        )

    def dealer_call(self, words: Words, move: Move) -> str | None:
        return words.gettext("Exchange closed") if move.action == "exchange" else None

    def fate(self, words: Words, rules: CaribbeanRules, result: Result, seat: int, wager: Wager) -> str:
        outcome = result.seats[seat - 1].outcome
        if wager.name == "exchange" and outcome != "void":
            return words.gettext("spent, win or lose.")
        return super().fate(words, rules, result, seat, wager)


def _qualifier(words: Words, rules: CaribbeanRules) -> Term:
    _ = words.gettext
    if rules.dealer_qualifies == "ace_king":
        hand, sentence = "Ace-King", _("The dealer qualifies with Ace-King or better.")
    else:
        hand, sentence = "a pair", _("The dealer qualifies with a pair or better.")
    return Term(
        "Dealer plays with",
        [f"{hand[0].upper()}{hand[1:]} or better"],
        [sentence, _("If the dealer does not qualify, the Ante wins 1 to 1 and the Bet is returned.")],
        Fact("Dealer qualifies", f"with {hand} or better"),
    )


def _exchange(rules: CaribbeanRules) -> Term:
    def offers(if_forced: str) -> list[str]:
        exchange = rules.exchange or Exchange({}, ())
        return [
            f"{counted(size, 'card')} for {counted(exchange.fees[str(size)], 'Ante')}"
            + if_forced * (size in exchange.forces_bet)
            for size in exchange.sizes
        ]

    fact = Fact("Exchange", "; ".join(offers(", which forces the Bet")) or "none")
    return Term("Exchange", offers(", and then the seat must bet") or ["None"], fact=fact)


def _cap(words: Words, rules: CaribbeanRules) -> Term:
    if rules.max_payout is None:
        return Term("Most a Bet wins", ["No cap"], fact=Fact("Cap", "none"))
    cap = rules.currency.labelled(rules.max_payout)
    return Term(
        "Most a Bet wins",
        [cap],
        [words.gettext("A Bet wins at most {cap}.", cap=words.money(rules.currency, rules.max_payout))],
        Fact("Cap", f"{cap} on what one Bet wins"),
        f"cap {rules.currency.text(rules.max_payout)}",
    )


def _against_dealer(words: Words, rules: CaribbeanRules, settled: SeatResult, dealer: Hand) -> list[str]:
    _ = words.gettext
    if settled.outcome == "fold":
        reason = _("The player folded, so the hands are not compared.")
    elif settled.outcome != "no_game":
        reason = why(words, settled.hand.strength, dealer.strength)
    elif rules.dealer_qualifies == "ace_king":
        reason = _("The dealer needs Ace-King or better to qualify, so the hands are not compared.")
    else:
        reason = _("The dealer needs a pair or better to qualify, so the hands are not compared.")
    return [
        f"{dealers_call(words, settled.outcome, settled.hand)}.",
        _("Player's hand: {hand}.", hand=words.hand(settled.hand.strength)),
        _("Dealer's hand: {hand}.", hand=words.hand(dealer.strength)),
        reason,
    ]


def dealers_call(words: Words, outcome: Outcome, hand: Hand) -> str:
    """The verb agrees with the hand's name."""
    if outcome == "win":
        return words.inflected("{hand} won", hand.category, hand=words.hand(hand.strength))
    if outcome == "lose":
        return words.inflected("{hand} lost", hand.category, hand=words.hand(hand.strength))
    return words.outcome(outcome)
