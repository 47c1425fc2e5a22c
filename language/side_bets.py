"""Side bets in words, for any game: their names, their terms, and what became of one."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from housebook.engine.jackpot import prize_of
from housebook.engine.money import Currency
from housebook.engine.ranking import RANKINGS
from housebook.engine.round import Result, Wager
from housebook.engine.rules import MILLION, CardCounts, Jackpot, OddsBet, Rules
from housebook.engine.side_bets import FIVE_PLUS_ONE, JACKPOT, DealtCards, SideBetOffer, strength_for
from housebook.language.wagers import won_at_odds
from housebook.language.words import ENGLISH, N_, Words

NAMES = {FIVE_PLUS_ONE: N_("5+1 bet"), JACKPOT: N_("Jackpot bet")}
_USUAL_CARDS = {
    FIVE_PLUS_ONE: N_("The 5+1 bet counts the five cards first dealt and the dealer's last card."),
    JACKPOT: N_("The jackpot bet counts the five cards first dealt."),
}


def labelled(words: Words, label: Mapping[str, str], name: str) -> str:
    """The operator's label in this language, or else in English, or else the name that they chose."""
    if own := label.get(words.language) or label.get("en"):
        return own
    return words.gettext(NAMES[name]) if name in NAMES else name[:40].replace("_", " ").capitalize()


def sentences(words: Words, currency: Currency, name: str, offer: SideBetOffer) -> Iterator[str]:
    """What a player who makes the bet should know, apart from its paytable."""
    _, terms = words.gettext, offer.terms
    bet = labelled(words, terms.label, name)
    if terms.cards is None and name in _USUAL_CARDS:
        yield _(_USUAL_CARDS[name])
    else:
        cards = _counted(words, offer.counts)
        yield _("{bet}: these cards count, each from the first dealt: {cards}.", bet=bet, cards=cards)
        if offer.ranking == "three_card":
            yield _(
                "{bet}: with three cards, three of a kind beats a straight, which beats a flush.", bet=bet
            )
    if isinstance(terms, OddsBet):
        if terms.on_fold == "lost":
            yield _("{bet}: a fold loses this bet.", bet=bet)
        elif name != FIVE_PLUS_ONE:
            yield _("{bet}: this bet stands even if the player folds.", bet=bet)
    elif terms.envy:
        amounts = "; ".join(envy_lines(words, currency, terms))
        yield _("Envy, paid for the hand of each other player who made this bet: {amounts}.", amounts=amounts)


def envy_lines(words: Words, currency: Currency, jackpot: Jackpot) -> list[str]:
    hands = [hand for hand in reversed(RANKINGS[jackpot.ranking]) if hand in jackpot.envy]
    return [f"{words.category(hand)} {words.money(currency, jackpot.envy[hand])}" for hand in hands]


def note(name: str, offer: SideBetOffer) -> str:
    """For the PAR sheet: which cards the bet is judged on."""
    terms = offer.terms
    if terms.cards is None and name == JACKPOT:
        return ""
    if terms.cards is None:
        text = "It is judged on the best five of the first five cards and the upcard."
    else:
        best = "the best five of these cards" if offer.cards > 5 else "these cards"
        ranking = ", in the three-card ranking" if offer.ranking == "three_card" else ""
        text = f"It is judged on {best}{ranking}: {_counted(ENGLISH, offer.counts)}."
    if isinstance(terms, OddsBet) and terms.on_fold == "lost":
        text += " A fold loses it, and its return is that of a seat that never folds a winner."
    return text


def _counted(words: Words, counts: CardCounts) -> str:
    _ = words.gettext
    parts = (
        (counts.seat, _("{count} of the player's", count=counts.seat)),
        (counts.dealer, _("{count} of the dealer's", count=counts.dealer)),
        (counts.board, _("{count} of the board's", count=counts.board)),
        (counts.upcard, _("the dealer's face-up card")),
    )
    return ", ".join(text for count, text in parts if count)


def fate(words: Words, rules: Rules, offer: SideBetOffer, result: Result, seat: int, wager: Wager) -> str:
    """What follows a side bet's label, its stake and a colon."""
    _, outcome = words.gettext, result.seats[seat - 1].outcome
    if outcome == "void" and wager.category is None:
        return f"{_('stake returned.')} {_unjudged(words, offer)}"
    if isinstance(offer.terms, Jackpot):
        parts = [_jackpot(words, rules.currency, offer.terms, result, wager, outcome == "void")]
        if wager.envy:
            envy = words.money(rules.currency, wager.envy)
            parts.append(_("The house pays {amount} as envy of another player's hand.", amount=envy))
        return " ".join(parts)
    if wager.odds:
        return won_at_odds(words, rules.currency, wager, words.odds(wager.odds))
    ending = _("stake returned.") if wager.net == 0 else _("stake lost.")
    if outcome == "fold" and offer.terms.on_fold == "lost":
        return f"{ending} {_('The player folded, which loses this bet.')}"
    if wager.name == FIVE_PLUS_ONE:
        return ending
    hand = words.hand(strength_for(offer, rules.deck, DealtCards.of(result.deal), seat))
    if wager.net == 0 and outcome != "void":
        return f"{ending} {_('The paytable has a push for this hand: {hand}.', hand=hand)}"
    return f"{ending} {_('The paytable has no win for this hand: {hand}.', hand=hand)}"


def _unjudged(words: Words, offer: SideBetOffer) -> str:
    """Why a void did not look at a bet's cards. It must not tell whether they would have won."""
    _ = words.gettext
    if isinstance(offer.terms, OddsBet) and offer.terms.on_fold == "lost":
        return _("A void pays this bet only if the player has seen all its cards and has not folded.")
    return _("A void pays this bet only if the player has seen all its cards.")


def _jackpot(
    words: Words, currency: Currency, terms: Jackpot, result: Result, wager: Wager, void: bool
) -> str:
    _ = words.gettext
    prize = terms.prizes.get(wager.category) if wager.category else None
    if prize is None:
        return _("stake returned.") if void else _("stake lost.")
    amount = words.money(currency, prize_of(wager, void))
    whole = {category for category, paid in terms.prizes.items() if paid.share_millionths == MILLION}
    takers = sum(
        bet.name == JACKPOT and bet.category in whole for seat in result.seats for bet in seat.wagers
    )
    if prize.for_one:
        won = _("wins {times} for 1, which is {amount}.", times=prize.for_one, amount=amount)
    elif prize.amount:
        won = _("wins the fixed prize of {amount}.", amount=amount)
    elif prize.share_millionths < MILLION:
        percent = words.number(str(Decimal(prize.share_millionths) * 100 / MILLION))
        won = _("wins {percent}% of the meter, which is {amount}.", percent=percent, amount=amount)
    elif takers == 1:
        won = _("wins the whole meter, which is {amount}.", amount=amount)
    else:
        won = _(
            "wins 1/{count} of the meter, shared equally, which is {amount}.", count=takers, amount=amount
        )
    return won if void else f"{won} {_('The stake is spent, win or lose.')}"
