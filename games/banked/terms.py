"""The description of a banked game in words: its cards, wagers, streets and cap."""

from collections.abc import Iterator

from housebook.engine.pays import ANY_HAND, PayLines, spelled_out
from housebook.games.banked.payouts import OTHERWISE
from housebook.games.banked.rules import AGAINST_DEALER, BankedRules, PayKey, WagerTerms
from housebook.games.banked.streets import Street
from housebook.language.narrator import Pays, Term
from housebook.language.sections import Fact
from housebook.language.side_bets import labelled
from housebook.language.words import ENGLISH, N_, Words

_CASES: dict[PayKey, str] = {
    "win": N_("if the player's hand is higher"),
    "tie": N_("if the hands are equal"),
    "lose": N_("if the dealer's hand is higher"),
    "no_game": N_("if the dealer does not qualify"),
    "pays": N_("for the player's hand alone"),
    "bonus": N_("as a bonus, even if the wager loses"),
}


def wager_label(words: Words, rules: BankedRules, name: str) -> str:
    return labelled(words, rules.wagers[name].label, name)


def is_plain(lines: PayLines) -> bool:
    """Whether every hand gets the same."""
    return list(lines) == [ANY_HAND]


def terms(words: Words, rules: BankedRules) -> Iterator[Term]:
    yield _term("Dealt", list(_cards(ENGLISH, rules)), list(_cards(words, rules)))
    if rules.cards.dealer:
        yield _qualifier(words, rules)
    for name in rules.wager_order:
        yield _wager(words, rules, name)
    if rules.streets:
        yield _term("Streets", list(_streets(ENGLISH, rules)), list(_streets(words, rules)))
    yield _cap(words, rules)


def paytables(words: Words, rules: BankedRules) -> Iterator[Pays]:
    """Of each pay that depends on the hand, with every category spelled out."""
    for name in rules.wager_order:
        for key, lines in rules.wagers[name].paytables.items():
            if not is_plain(lines):
                title, caption = (
                    f"{wager_label(w, rules, name)}, {w.gettext(_CASES[key])}" for w in (ENGLISH, words)
                )
                spelled = spelled_out(lines, rules.ranking)
                yield Pays(name, title, "Pays", spelled, ranking=rules.ranking, case=key, caption=caption)


def _term(label: str, values: list[str], sentences: list[str], short: str = "") -> Term:
    return Term(label, values, sentences, Fact(label, " ".join(values)), short)


def _cards(words: Words, rules: BankedRules) -> Iterator[str]:
    _, cards = words.gettext, rules.cards
    yield _("Each player is dealt {count} cards.", count=cards.seat)
    if cards.dealer:
        yield _("The dealer is dealt {count} cards, face down.", count=cards.dealer)
    if cards.board:
        yield _(
            "The board has {count} cards, which every hand shares. The best five cards count.",
            count=cards.board,
        )
    if rules.ranking == "three_card":
        yield _("With three cards, three of a kind beats a straight, which beats a flush.")


def _qualifier(words: Words, rules: BankedRules) -> Term:
    if rules.dealer_qualifies is None:
        return _term("Dealer plays with", ["Any hand"], [words.gettext("The dealer always qualifies.")])
    sentence = words.gettext(
        "The dealer qualifies with: {hand}.", hand=words.or_better(rules.dealer_qualifies)
    )
    return _term("Dealer plays with", [ENGLISH.or_better(rules.dealer_qualifies)], [sentence])


def _wager(words: Words, rules: BankedRules, name: str) -> Term:
    label, wager = wager_label(ENGLISH, rules, name), rules.wagers[name]
    sentences = [f"{wager_label(words, rules, name)}: {'; '.join(_clauses(words, wager))}."]
    values = [clause[0].upper() + clause[1:] for clause in _clauses(ENGLISH, wager)]
    pays = "; ".join(
        f"{key.replace('_', ' ')} {_in_brief(rules, lines)}" for key, lines in wager.paytables.items()
    )
    return Term(
        label, values, sentences, Fact(label, "; ".join(_clauses(ENGLISH, wager))), f"{name} ({pays})"
    )


def _clauses(words: Words, wager: WagerTerms) -> Iterator[str]:
    _ = words.gettext
    if wager.stake is not None:
        yield _("{multiple} × the Ante, placed before the deal", multiple=wager.stake)
    unwritten = AGAINST_DEALER[:3] if wager.pays is None else ()  # a player is told of these too
    pays: dict[PayKey, PayLines] = {key: {ANY_HAND: OTHERWISE[key]} for key in unwritten}
    for key, lines in (pays | wager.paytables).items():
        pay = words.pay(lines[ANY_HAND]) if is_plain(lines) else _("by its paytable")
        yield _("{pay} {case}", pay=pay, case=_(_CASES[key]))


def _in_brief(rules: BankedRules, lines: PayLines) -> str:
    if is_plain(lines):
        return ENGLISH.pay(lines[ANY_HAND])
    spelled = spelled_out(lines, rules.ranking).items()
    return ", ".join(f"{hand.replace('_', ' ')} {ENGLISH.pay(pay)}" for hand, pay in spelled)


def _streets(words: Words, rules: BankedRules) -> Iterator[str]:
    _ = words.gettext
    for number, street in enumerate(rules.streets, 1):
        choice = _choice(words, rules, street)
        if rules.cards.board:
            yield _(
                "Street {number}, with {count} of the board's cards face up: {choice}",
                number=number,
                count=street.board,
                choice=choice,
            )
        else:
            yield _("Street {number}: {choice}", number=number, choice=choice)
    raised = [street.wager for street in rules.streets if street.multiples]
    if len(set(raised)) < len(raised):
        yield _("A player who has placed a wager is not asked for it again.")
    if any(street.otherwise == "fold" for street in rules.streets):
        yield _("A fold loses every wager that is placed, and earns no bonus.")


def _choice(words: Words, rules: BankedRules, street: Street) -> str:
    _, wager = words.gettext, wager_label(words, rules, street.wager)
    if street.otherwise == "withdraw":
        return _("let “{wager}” ride, or withdraw it.", wager=wager)
    *others, multiples = map(str, street.multiples)
    if others:
        multiples = _("{others} or {last}", others=", ".join(others), last=multiples)
    if street.otherwise == "check":
        return _("raise {multiples} × the Ante on “{wager}”, or check.", multiples=multiples, wager=wager)
    return _("raise {multiples} × the Ante on “{wager}”, or fold.", multiples=multiples, wager=wager)


def _cap(words: Words, rules: BankedRules) -> Term:
    if rules.max_payout is None:
        return Term("Most a seat wins", ["No cap"], fact=Fact("Cap", "none"))
    cap = rules.currency.labelled(rules.max_payout)
    sentence = words.gettext(
        "A player's wagers and bonuses win at most {cap} together, not counting side bets. "
        "What is withheld comes off the largest win first.",
        cap=words.money(rules.currency, rules.max_payout),
    )
    fact = Fact("Cap", f"{cap} on what one seat's wagers win")
    return Term("Most a seat wins", [cap], [sentence], fact, f"cap {rules.currency.text(rules.max_payout)}")
