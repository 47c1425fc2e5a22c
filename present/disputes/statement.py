"""A player's statement: one seat of one round, on a page that stands alone.

The template is given this seat's facts and no others. It never sees the round's seed or the findings,
since both tell of other seats' cards, nor the client seed, which another player may have chosen.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from housebook.audit import owed
from housebook.audit.entries import RoundVoided, table_of
from housebook.audit.log import Log
from housebook.audit.replay import Replay
from housebook.audit.times import Calendar
from housebook.engine.errors import Damage, Refusal
from housebook.engine.money import Ratio
from housebook.engine.ranking import CATEGORIES, Category, best_five
from housebook.engine.round import Result, SeatResult, Stake
from housebook.engine.rules import CaribbeanRules, Prize, Rules
from housebook.present import pages
from housebook.present.disputes.steps import Shown
from housebook.present.disputes.story import first_cards
from housebook.present.games import cards
from housebook.present.games.explain import arithmetic, reasons
from housebook.present.games.words import N_, Words
from housebook.present.text import printable
from housebook.rules.spellings import percentage

_DID = {
    "bet": N_("The player bet."),
    "fold": N_("The player folded."),
    "call": N_("The player called."),
    "exchange": N_("The player exchanged {count} of the five cards."),
}


class Held(NamedTuple):
    label: str
    cards: Shown
    name: str = ""


class Paytable(NamedTuple):
    title: str
    lines: list[tuple[str, str, bool]]  # the hand, what it pays, and whether it paid this seat


def statement(log: Log, replay: Replay, seat: int, words: Words) -> str:
    """The page. If `replay` has findings, the page says so, and shows what the player is owed."""
    started, ended, result, rules = replay.started, replay.ended, replay.result, replay.rules
    if not 1 <= seat <= len(started.seats):
        raise Refusal("no_such_seat", f"{started.round} has seats 1 to {len(started.seats)}, not {seat}.")
    if ended is None and not replay.findings:
        raise Refusal("round_open", f"{started.round} has not ended, so it has no statement yet.")
    account = owed.account(replay, seat)
    altered = any(found.code == "not_signed" for found in replay.findings)
    if altered or not (ended and result and account.worked and account.recorded) or account.owed is None:
        raise Damage(
            "round_not_verified",
            f"The record of {started.round} is in doubt ({replay.findings[0].code}), so no statement "
            f"is made. See `housebook replay {started.round}`.",
        )
    worked, calendar = account.worked, log.calendar

    def money(units: int) -> str:
        return words.money(rules.currency, units)

    def when(time: str) -> str:
        return _local(words, calendar, time)

    def clock(time: str) -> str:
        local = calendar.local(time)
        return f"{local:%H:%M:%S}" if local.date() == calendar.local(started.time).date() else when(time)

    values: dict[str, Any] = {
        "operator": printable(log.created.operator),
        "is_test": log.created.mode == "test",
        "round": started.round,
        "table": table_of(started.round),
        "seat": seat,
        "player": printable(started.seats[seat - 1].player),
        "time": when(started.time),
        "rules_name": printable(rules.name),
        "verified": replay.verified,
        "outcome": words.outcome(worked.outcome),
        "net": worked.net,
        "recorded_net": account.recorded.net,
        "recorded_hand": None
        if (account.recorded.hand.cards, account.recorded.hand.category)
        == (worked.hand.cards, worked.hand.category)
        else _recorded_hand(words, replay, result, seat, account.recorded),
        "adjusted": account.adjusted,
        "owed": account.owed,
        "hands": list(_hands(words, rules, result, seat)),
        "events": [(clock(time), text) for time, text in _events(words, replay, seat)],
        "void_reason": _for_seat(ended.reason, replay, seat) if isinstance(ended, RoundVoided) else None,
        "reasons": reasons(words, rules, result, seat),
        "wagers": [(arithmetic(words, rules, result, seat, wager), wager.net) for wager in worked.wagers],
        "adjustments": [
            (made.change, when(record.approved.time), _for_seat(made.reason, replay, seat), made.amount)
            for made, record in owed.approved(owed.adjustments(replay, seat), rules.currency)
            if record.approved
        ],
        "terms": list(_terms(words, rules, started.seats[seat - 1])),
        "paytables": list(_paytables(words, rules, worked)),
        "evidence": {
            words.gettext("Log"): log.created.origin,
            words.gettext("Key fingerprint"): log.verifier.fingerprint,
            words.gettext("Rules hash"): started.rules,
            words.gettext("Commitment"): started.commitment,
        },
    }
    return pages.render(
        "statement.html", words=words, _=words.gettext, face=cards.face, money=money, **values
    )


def _local(words: Words, calendar: Calendar, time: str) -> str:
    from babel.dates import format_date

    moment = calendar.local(time)
    day = format_date(moment.date(), "long", "en_GB" if words.language == "en" else words.language)
    return f"{day}, {moment:%H:%M:%S %Z}"


def _for_seat(reason: str, replay: Replay, seat: int) -> str:
    """A typed reason, without the reference of any other player in the round."""
    players = [stake.player for stake in replay.started.seats]
    # The longest first, and this seat's own among them, since one reference may hold another.
    named = "|".join(map(re.escape, sorted(players, key=len, reverse=True)))
    return printable(
        re.sub(
            rf"(?<![^\W_])(?:{named})(?![^\W_])",
            lambda match: match[0] if match[0] == players[seat - 1] else "[…]",
            reason,
            flags=re.IGNORECASE,
        ),
        lines=True,
    )


def _recorded_hand(words: Words, replay: Replay, result: Result, seat: int, recorded: SeatResult) -> str:
    """A wrong record may have given this seat another's cards, and then only its category is named."""
    others = {card for dealt in result.deal if dealt.to != seat for card in dealt.cards}
    name = words.category(recorded.hand.category)
    shown = recorded.hand.cards
    return f"{name}: {words.cards(shown)}" if set(shown) <= set(replay.rules.deck.cards) - others else name


def _hands(words: Words, rules: Rules, result: Result, seat: int) -> Iterator[Held]:
    _, settled = words.gettext, result.seats[seat - 1]
    hand, dealt = settled.hand, first_cards(result, seat)
    name = words.hand(hand.strength)
    if sum(given.to == seat for given in result.deal) > 1:
        yield Held(_("Dealt to the player"), dealt)
        yield Held(_("After the exchange"), hand.cards, name)
    elif len(dealt) > 5:
        yield Held(_("Dealt to the player"), dealt)
        yield Held(_("The best five"), best_five(dealt, rules.deck.wild_ranks), name)
    else:
        yield Held(_("Dealt to the player"), dealt, name)
    if result.dealer and settled.outcome == "void":  # the table never saw the other four
        yield Held(_("Dealt to the dealer"), (None,) * 4 + result.dealer.cards[-1:])
    elif result.dealer:
        yield Held(_("Dealt to the dealer"), result.dealer.cards, words.hand(result.dealer.strength))


def _events(words: Words, replay: Replay, seat: int) -> Iterator[tuple[str, str]]:
    _ = words.gettext
    yield replay.started.time, _("The cards were dealt.")
    for decided in replay.decisions:
        if decided.seat == seat:
            did = words.gettext(_DID[decided.action], count=len(decided.places))
            late = _("Time ran out, so the rules made this decision.")
            yield decided.time, f"{did} {late}" if decided.automatic else did
    if ended := replay.ended:
        yield (
            ended.time,
            _("The round was voided.") if isinstance(ended, RoundVoided) else _("The round was settled."),
        )


def _terms(words: Words, rules: Rules, stake: Stake) -> Iterator[str]:
    """The rules, apart from the paytables, that bear on what a hand is paid."""
    _ = words.gettext
    if isinstance(rules, CaribbeanRules):
        yield _("The Bet is {multiple} × the Ante.", multiple=rules.bet_multiple)
        if rules.dealer_qualifies == "ace_king":
            yield _("The dealer qualifies with Ace-King or better.")
        else:
            yield _("The dealer qualifies with a pair or better.")
        yield _("If the dealer does not qualify, the Ante wins 1 to 1 and the Bet is returned.")
        if rules.max_payout is not None:
            yield _("A Bet wins at most {cap}.", cap=words.money(rules.currency, rules.max_payout))
        if "five_plus_one" in stake.side_bets:
            yield _("The 5+1 bet counts the five cards first dealt and the dealer's last card.")
        if "jackpot" in stake.side_bets:
            yield _("The jackpot bet counts the five cards first dealt.")
    else:
        yield _("A call costs {multiple} × the Ante.", multiple=rules.call_multiple)
        yield _("The best hand left takes the pot, and equal hands split it.")
    if rules.deck.jokers:
        yield _("A joker stands for the card that makes the best hand.")
    if rules.deck.wild_ranks:
        yield _("Wild cards: {ranks}.", ranks=", ".join(map(words.ranks, rules.deck.wild_ranks)))


def _paytables(words: Words, rules: Rules, settled: SeatResult) -> Iterator[Paytable]:
    """The Bet's, and that of each side bet that this seat made."""
    if not isinstance(rules, CaribbeanRules):
        return
    wagers, sides = {wager.name: wager for wager in settled.wagers}, rules.side_bets

    def pays(reward: Ratio | Prize) -> str:
        if not isinstance(reward, Prize):
            return words.odds(reward)
        if reward.amount:
            return words.money(rules.currency, reward.amount)
        percent = words.number(percentage(reward.share_millionths).removesuffix("%"))
        return words.gettext("{percent}% of the meter", percent=percent)

    def table(title: str, rewards: Mapping[Category, Ratio | Prize], paid: Category | None) -> Paytable:
        hands = [hand for hand in reversed(CATEGORIES) if hand in rewards]
        return Paytable(title, [(words.category(hand), pays(rewards[hand]), hand == paid) for hand in hands])

    won = settled.hand.category if settled.outcome == "win" else None
    yield table(words.wager("bet"), rules.paytable.pays, won)
    if sides.five_plus_one and "five_plus_one" in wagers:
        yield table(words.wager("five_plus_one"), sides.five_plus_one.pays, wagers["five_plus_one"].category)
    if sides.jackpot and "jackpot" in wagers:
        yield table(words.wager("jackpot"), sides.jackpot.prizes, wagers["jackpot"].category)
