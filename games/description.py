"""Any game's rules and results in words, from its narrator and from what all games share."""

from collections.abc import Iterator
from typing import NamedTuple

from housebook import games
from housebook.engine.money import Currency, percentage
from housebook.engine.pays import spelled_out
from housebook.engine.round import Result
from housebook.engine.rules import Deck, Jackpot, Limits, Rules
from housebook.engine.side_bets import JACKPOT
from housebook.games.table import narrator_of
from housebook.language import side_bets
from housebook.language.narrator import Pays, Term
from housebook.language.plurals import counted
from housebook.language.words import ENGLISH, Words

MAIN = "main"  # every wager but the side bets


class Description(NamedTuple):
    """Statements, the PAR sheet, reports and the console are all written from this."""

    terms: list[Term]
    paytables: dict[str, Pays]  # by MAIN, a side bet's name, or a wager's name and case, such as `ante.win`
    wild_cards: list[str]  # sentences for a player


def describe(words: Words, rules: Rules) -> Description:
    narrator, timeout = narrator_of(rules), rules.timeout
    terms = [
        Term("Game", [narrator.title(rules)]),
        Term("Seats", [str(rules.seats)]),
        Term("Ante", [_range(rules.currency, rules.ante)]),
        *narrator.terms(words, rules),
        Term("Cards", [_cards(rules.deck)]),
        Term("Dealt", ["By hand"], short="dealt by hand")
        if rules.by_hand
        else Term(
            "Time to decide",
            [f"{timeout.seconds} seconds, then {narrator.on_timeout(rules)}" if timeout else "No limit"],
        ),
    ]
    paytables = {MAIN: main} if (main := narrator.paytable(rules)) else {}
    paytables |= {f"{pays.wager}.{pays.case}": pays for pays in narrator.wager_paytables(words, rules)}
    for name, offer in games.side_bets(rules).items():
        label, note = narrator.label(ENGLISH, rules, name), side_bets.note(name, offer)
        sentences = list(side_bets.sentences(words, rules.currency, name, offer))
        if isinstance(offer.terms, Jackpot):
            terms += _jackpot(rules.currency, offer.terms, label, sentences)
            paytables[name] = Pays(
                name, "Jackpot", "Prize", offer.terms.prizes, note=note, ranking=offer.ranking
            )
        else:
            terms.append(Term(label, [_range(rules.currency, offer.limits)], sentences, side_bet=name))
            lines = spelled_out(offer.terms.pays, offer.ranking, rules.deck.allows_five_of_a_kind)
            paytables[name] = Pays(name, label, "Pays", lines, note=note, ranking=offer.ranking)
    return Description(terms, paytables, list(_wild_cards(words, rules.deck)))


def paytable_name(rules: Rules) -> str | None:
    paytable = narrator_of(rules).paytable(rules)
    return paytable.name if paytable else None


def wager_label(rules: Rules, name: str) -> str:
    """MAIN or a side bet, in English, for the middle of a sentence."""
    label = "main game" if name == MAIN else narrator_of(rules).label(ENGLISH, rules, name)
    return label if any(map(str.isupper, label[1:])) else label.lower()  # a name keeps its capitals


def _range(currency: Currency, limits: Limits) -> str:
    return f"{currency.text(limits.min)} to {currency.labelled(limits.max)}"


def _cards(deck: Deck) -> str:
    jokers = f", {counted(deck.jokers, 'joker')}" if deck.jokers else ""
    wild = f"; wild: {', '.join(deck.wild_ranks)}" if deck.wild_ranks else ""
    return f"{counted(deck.decks, 'deck')}{jokers}{wild}"


def _wild_cards(words: Words, deck: Deck) -> Iterator[str]:
    if deck.jokers:
        yield words.gettext("A joker stands for the card that makes the best hand.")
    if deck.wild_ranks:
        yield words.gettext("Wild cards: {ranks}.", ranks=", ".join(map(words.ranks, deck.wild_ranks)))


def _jackpot(currency: Currency, jackpot: Jackpot, label: str, sentences: list[str]) -> Iterator[Term]:
    share = percentage(jackpot.contribution_millionths)
    stake = f"{currency.labelled(jackpot.stake)}, of which {share} goes to the meter “{jackpot.meter}”"
    short = f"reset {currency.text(jackpot.reset)}; contribution {share}"
    yield Term(label, [stake], sentences, side_bet=JACKPOT)
    yield Term("Meter resets to", [currency.labelled(jackpot.reset)], short=short, side_bet=JACKPOT)
    if jackpot.reserve_millionths:
        further = percentage(jackpot.reserve_millionths)
        reserve = f"A further {further} of each stake, added to the meter after it is won"
        yield Term("Reserve", [reserve], short=f"reserve {further}", side_bet=JACKPOT)
    if envy := side_bets.envy_lines(ENGLISH, currency, jackpot):
        yield Term("Envy", envy, short=f"envy {', '.join(envy).lower()}", side_bet=JACKPOT)


def reasons(words: Words, rules: Rules, result: Result, seat: int) -> list[str]:
    """Why the seat had its outcome. Seats count from 1."""
    if result.seats[seat - 1].outcome == "void":
        return [words.gettext("The round is void. Every stake and fee is returned.")]
    return narrator_of(rules).reasons(words, rules, result, seat)


def explain(words: Words, rules: Rules, result: Result, seat: int) -> list[str]:
    """What happened and why, then a line for each wager, then the net."""
    settled = result.seats[seat - 1]
    return [
        *reasons(words, rules, result, seat),
        *(narrator_of(rules).arithmetic(words, rules, result, seat, wager) for wager in settled.wagers),
        words.gettext("Net for the player: {net}.", net=words.money(rules.currency, settled.net)),
    ]
