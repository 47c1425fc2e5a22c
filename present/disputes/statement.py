"""A player's statement: one seat of one round, on a page that stands alone.

The template is given this seat's facts and no others. It never sees the round's seed or the findings,
since both tell of other seats' cards, nor the client seed, which another player may have chosen.
Nor does it see the staff's reason for a void or an adjustment: only the note that they wrote for the player.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from housebook import games
from housebook.audit.disputes import owed
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.entries import LogCreated, RoundVoided, table_of
from housebook.audit.log.notes import Verifier
from housebook.audit.log.times import Calendar
from housebook.engine.deal_plan import Shown
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.ranking import BEST_OF, best_five
from housebook.engine.round import DEALER, Result, SeatResult, Stake
from housebook.engine.rules import Rules
from housebook.games.description import MAIN, describe, reasons
from housebook.games.table import narrator_of
from housebook.language.text import printable
from housebook.language.words import Words
from housebook.present import pages
from housebook.present.disputes.story import first_cards
from housebook.present.games import cards


class Held(NamedTuple):
    label: str
    cards: Shown
    name: str = ""


class ShownPaytable(NamedTuple):
    title: str
    lines: list[tuple[str, str, bool]]  # the hand, what it pays, and whether it paid this seat


def statement(created: LogCreated, replay: Replay, seat: int, words: Words) -> str:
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
            Hinted(
                f"The record of {started.round} is in doubt ({replay.findings[0].code}), "
                "so no statement is made. ",
                Hint.REPLAY_ROUND,
                round=started.round,
            ),
        )
    worked, calendar = account.worked, Calendar(created.timezone, created.day_starts)

    def money(units: int) -> str:
        return words.money(rules.currency, units)

    def when(time: str) -> str:
        return _local(words, calendar, time)

    def clock(time: str) -> str:
        local = calendar.local(time)
        return f"{local:%H:%M:%S}" if local.date() == calendar.local(started.time).date() else when(time)

    values: dict[str, Any] = {
        "operator": printable(created.operator),
        "is_test": created.mode == "test",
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
        "void_note": _for_seat(ended.player_note, replay, seat) if isinstance(ended, RoundVoided) else None,
        "reasons": reasons(words, rules, result, seat),
        "wagers": [
            (narrator_of(rules).arithmetic(words, rules, result, seat, wager), wager.net)
            for wager in worked.wagers
        ],
        "adjustments": [
            (made.change, when(record.approved.time), _for_seat(made.player_note, replay, seat), made.amount)
            for made, record in owed.approved(owed.adjustments(replay, seat), rules.currency)
            if record.approved
        ],
        "terms": list(_terms(words, rules, started.seats[seat - 1])),
        "paytables": list(_paytables(words, rules, worked)),
        "evidence": {
            words.gettext("Log"): created.origin,
            words.gettext("Key fingerprint"): Verifier.parse(created.verifier_key).fingerprint,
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


def _for_seat(note: str | None, replay: Replay, seat: int) -> str:
    """A typed note, without the reference of any other player in the round."""
    players = [stake.player for stake in replay.started.seats]
    # The longest first, and this seat's own among them, since one reference may hold another.
    named = "|".join(map(re.escape, sorted(players, key=len, reverse=True)))
    return printable(
        re.sub(
            rf"(?<![^\W_])(?:{named})(?![^\W_])",
            lambda match: match[0] if match[0] == players[seat - 1] else "[…]",
            note or "",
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
    elif len(dealt) > BEST_OF:
        yield Held(_("Dealt to the player"), dealt)
        yield Held(_("The best five"), best_five(dealt, rules.deck.wild_ranks), name)
    else:
        yield Held(_("Dealt to the player"), dealt, name)
    if result.dealer and settled.outcome == "void":  # the table saw only those face up
        plan, deck = (
            games.opening_plan(rules, len(result.seats)),
            tuple(c for some in result.deal for c in some.cards),
        )
        yield Held(_("Dealt to the dealer"), plan.shown(DEALER, plan.face_up(deck)))
    elif result.dealer:
        yield Held(_("Dealt to the dealer"), result.dealer.cards, words.hand(result.dealer.strength))


def _events(words: Words, replay: Replay, seat: int) -> Iterator[tuple[str, str]]:
    _ = words.gettext
    yield replay.started.time, _("The cards were dealt.")
    for decided in replay.decisions:
        if decided.seat == seat:
            did = narrator_of(replay.rules).told_to_player(words, decided.move)
            late = _("Time ran out, so the rules made this decision.")
            yield decided.time, f"{did} {late}" if decided.automatic else did
    if ended := replay.ended:
        yield (
            ended.time,
            _("The round was voided.") if isinstance(ended, RoundVoided) else _("The round was settled."),
        )


def _terms(words: Words, rules: Rules, stake: Stake) -> Iterator[str]:
    """The rules, apart from the paytables, that bear on what this seat is paid."""
    description = describe(words, rules)
    for term in description.terms:
        if term.side_bet is None or term.side_bet in stake.side_bets:
            yield from term.sentences
    yield from description.wild_cards


def _paytables(words: Words, rules: Rules, settled: SeatResult) -> Iterator[ShownPaytable]:
    """The main game's, and that of each side bet that this seat made."""
    wagers = {wager.name: wager for wager in settled.wagers}
    for key, pays in describe(words, rules).paytables.items():
        wager = wagers.get(pays.wager)
        if wager or key == MAIN:
            paid = wager and (wager.category or (settled.hand.category if wager.odds else None))
            lines = [
                (words.category(hand), words.reward(rules.currency, reward), hand == paid)
                for hand, reward in pays.lines
            ]
            yield ShownPaytable(narrator_of(rules).wager(words, pays.wager), lines)
