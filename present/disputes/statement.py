"""A player's statement: one seat of one round, on a page that stands alone.

The template is given this seat's facts and no others. It never sees the round's seed or the findings,
since both tell of other seats' cards, nor the client seed, which another player may have chosen.
Nor does it see the staff's reason for a void or an adjustment: only the note that they wrote for the player.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from housebook import games
from housebook.audit.controls.complaints import closed_at, status_of
from housebook.audit.disputes import owed
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.entries import LogCreated, RoundVoided, table_of
from housebook.audit.log.notes import Verifier
from housebook.audit.log.records import require_seat
from housebook.audit.log.times import Calendar
from housebook.engine.cards import Cards
from housebook.engine.deal_plan import Shown
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.pays import LeastHand, line_reached, spelled_out
from housebook.engine.ranking import BEST_OF, best_five
from housebook.engine.round import Hand, Result, SeatResult, Stake
from housebook.engine.rules import Jackpot, Rules
from housebook.engine.side_bets import DealtCards, strength_for
from housebook.games.description import describe, reasons
from housebook.games.table import narrator_of
from housebook.language.narrator import Pays
from housebook.language.text import printable
from housebook.language.words import N_, Words
from housebook.present import pages
from housebook.present.disputes.steps import Step, steps
from housebook.present.disputes.story import first_cards
from housebook.present.games.cards import face
from housebook.present.games.recorded import box_of

_MISDEALS = {
    "exposed_card": N_("a card was exposed"),
    "wrong_count": N_("a wrong number of cards was dealt"),
    "wrong_order": N_("cards were dealt in the wrong order"),
    "foul_deck": N_("the deck was not right"),
    "shuffler_fault": N_("the shuffling machine failed"),
    "other": N_("the deal went wrong"),
}


class ShownHand(NamedTuple):
    label: str
    cards: Shown
    name: str = ""
    is_board: bool = False


class ShownPaytable(NamedTuple):
    title: str
    lines: list[tuple[str, str, bool]]  # the hand, what it pays, and whether it paid this seat


class _PlainWords(Words):
    """A player need not know that `Tc` is the ten of clubs."""

    def cards(self, cards: Cards) -> str:
        return ", ".join(face(card, self).name for card in cards)


def statement(created: LogCreated, replay: Replay, seat: int, words: Words) -> str:
    """The page. If `replay` has findings, the page says so, and shows what the player is owed."""
    words = _PlainWords(words.language)
    started, ended, result, rules = replay.started, replay.ended, replay.result, replay.rules
    require_seat(started, seat)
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
    worked, told, calendar = account.worked, steps(replay), created.calendar

    def money(units: int) -> str:
        return words.money(rules.currency, units)

    def when(time: str) -> str:
        return _local(words, calendar, time)

    def clock(time: str) -> str:
        local = calendar.local(time)
        return f"{local:%H:%M:%S}" if local.date() == calendar.local(started.dealt_at).date() else when(time)

    values: dict[str, Any] = {
        "operator": printable(created.operator),
        "is_test": created.mode == "test",
        "is_incomplete": bool(replay.gaps),
        "round": started.round,
        "table": table_of(started.round),
        "seat": seat,
        "player": printable(started.seats[seat - 1].player),
        "time": when(started.dealt_at),
        "by_hand": _by_hand(words, replay, seat, when),
        "rules_name": printable(rules.name),
        "verified": replay.verified,
        "outcome": words.outcome(worked.outcome),
        "net": worked.net,
        "recorded_net": account.paid,
        "recorded_hand": None
        if (account.recorded.hand.cards, account.recorded.hand.category)
        == (worked.hand.cards, worked.hand.category)
        else _recorded_hand(words, replay, result, seat, account.recorded),
        "adjusted": account.adjusted,
        "owed": account.owed,
        "hands": list(_hands(words, rules, result, seat, told)),
        "events": [(clock(time), text) for time, text in _events(words, replay, seat, told)],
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
        "complaints": list(_complaints(words, replay, seat, when)),
        "terms": list(_terms(words, rules, started.seats[seat - 1])),
        "paytables": list(_paytables(words, rules, result, seat)),
        "evidence": {
            words.gettext("Log"): created.origin,
            words.gettext("Key fingerprint"): Verifier.parse(created.verifier_key).fingerprint,
            words.gettext("Rules hash"): started.rules,
            **({words.gettext("Commitment"): started.commitment} if started.commitment else {}),
        },
    }
    return pages.render("statement.html", words=words, _=words.gettext, face=face, money=money, **values)


def _by_hand(words: Words, replay: Replay, seat: int, when: Callable[[str], str]) -> dict[str, Any] | None:
    """Not the croupier's reference, nor the reason for an irregularity or a correction."""
    if not ((standing := replay.standing) and (by_hand := replay.started.by_hand)):
        return None
    at = seat - 1
    return {
        "number": by_hand.number and printable(by_hand.number),
        "box": box_of(by_hand, seat),
        "recorded": when(replay.started.time),
        "due": standing.due[at],
        "stated": standing.stated[at],
        "withheld": standing.result.seats[at].net - standing.due[at],
        "is_refused": standing.is_prize_refused,
        "corrected": [when(approval.time) for _, approval in standing.corrections],
    }


def _complaints(
    words: Words, replay: Replay, seat: int, when: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """How each of this seat's stands, and any note. An upholding is not told until its money is approved."""
    _ = words.gettext
    for complaint in (it.complaint for it in replay.complaints if it.complaint.opened.seat == seat):
        opened, closed = complaint.opened, closed_at(complaint)
        made = _("Complaint {id} was recorded on {time}.", id=opened.complaint, time=when(opened.time))
        if closed is None:
            yield " ".join([made, _("It is being looked into.")]), ""
            continue
        if status_of(complaint) == "upheld":
            end = _("It was upheld on {time}.", time=when(closed))
        else:
            end = _("It was rejected on {time}.", time=when(closed))
        yield f"{made} {end}", _for_seat(complaint.rulings[-1].decided.player_note, replay, seat)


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


def _hands(words: Words, rules: Rules, result: Result, seat: int, told: list[Step]) -> Iterator[ShownHand]:
    _, settled, board = words.gettext, result.seats[seat - 1], told[-1].board

    def made(hand: Hand, dealt: str, best: str) -> Iterator[ShownHand]:
        cards, name = (*hand.cards, *filter(None, board)), words.hand(hand.strength)
        if hand.category is None:
            yield ShownHand(dealt, hand.cards, "" if hand.cards else name)
        elif any(board) or len(cards) > BEST_OF:
            yield ShownHand(dealt, hand.cards)
            yield ShownHand(best, best_five(cards, rules.deck.wild_ranks), name)
        else:
            yield ShownHand(dealt, hand.cards, name)

    if sum(given.to == seat for given in result.deal) > 1:
        yield ShownHand(_("Dealt to the player"), first_cards(result, seat))
        yield ShownHand(_("After the exchange"), settled.hand.cards, words.hand(settled.hand.strength))
    else:
        best = _("The player's hand, with the board") if board else _("The best five")
        yield from made(settled.hand, _("Dealt to the player"), best)
    if board:
        yield ShownHand(_("The board"), board, is_board=True)
    if result.dealer and settled.outcome == "void" and not rules.by_hand:
        # The table saw only those that were face up at the deal.
        yield ShownHand(_("Dealt to the dealer"), told[0].dealer)
    elif result.dealer:
        yield from made(result.dealer, _("Dealt to the dealer"), _("The dealer's hand, with the board"))


def _events(words: Words, replay: Replay, seat: int, told: list[Step]) -> Iterator[tuple[str, str]]:
    """What this seat did, among the cards that the board turned up."""
    _, own = words.gettext, {decided.seq: decided for decided in replay.decisions if decided.seat == seat}
    for step in told:
        if step.event == "deal":
            yield step.time, _("The cards were dealt.")
        elif step.seat == seat:
            narrator = narrator_of(replay.rules)
            did = narrator.told_to_player(words, own[step.seq].move)
            if step.wager:
                did = f"{narrator.label(words, replay.rules, step.wager)}: {did}"
            late = _("Time ran out, so the rules made this decision.")
            yield step.time, f"{did} {late}" if own[step.seq].automatic else did
        if step.turned:
            yield step.time, _("Turned up on the board: {cards}.", cards=words.cards(step.turned))
    if misdeal := getattr(replay.ended, "misdeal", None):
        yield told[-1].time, _("Misdeal: {kind}.", kind=_(_MISDEALS[misdeal]))
    yield (
        told[-1].time,
        _("The round was voided.") if told[-1].event == "void" else _("The round was settled."),
    )


def _terms(words: Words, rules: Rules, stake: Stake) -> Iterator[str]:
    """The rules, apart from the paytables, that bear on what this seat is paid."""
    description = describe(words, rules)
    for term in description.terms:
        if term.side_bet is None or term.side_bet in stake.side_bets:
            yield from term.sentences
    yield from description.wild_cards


def _paytables(words: Words, rules: Rules, result: Result, seat: int) -> Iterator[ShownPaytable]:
    """The game's own, and that of each side bet that this seat made. Wagers that pay alike share one."""
    side_bets, made = games.side_bets(rules), {wager.name for wager in result.seats[seat - 1].wagers}
    alike: dict[object, list[Pays]] = {}
    for pays in describe(words, rules).paytables.values():
        if pays.wager in made or pays.wager not in side_bets:
            alike.setdefault((pays.case or (pays.wager,), *pays.lines), []).append(pays)
    for tables in alike.values():
        applied = {_line_applied(rules, result, seat, pays) for pays in tables}
        titles = (pays.caption or narrator_of(rules).label(words, rules, pays.wager) for pays in tables)
        lines = [
            (words.category(hand), words.reward(rules.currency, reward), hand in applied)
            for hand, reward in tables[0].lines
        ]
        yield ShownPaytable("; ".join(titles), lines)


def _line_applied(rules: Rules, result: Result, seat: int, pays: Pays) -> LeastHand | None:
    if pays.case:
        return narrator_of(rules).line_applied(rules, result, seat, pays)
    settled, offer = result.seats[seat - 1], games.side_bets(rules).get(pays.wager)
    wager = next((wager for wager in settled.wagers if wager.name == pays.wager), None)
    if wager is None or offer is None:
        return settled.hand.category if wager and wager.odds else None
    if isinstance(offer.terms, Jackpot):  # whose prizes go by exact category
        return wager.category
    if not wager.odds and (wager.net or settled.outcome == "void"):
        return None
    strength = strength_for(offer, rules.deck, DealtCards.of(result.deal), seat)
    return line_reached(
        spelled_out(offer.terms.pays, offer.ranking, rules.deck.allows_five_of_a_kind),
        offer.ranking,
        strength,
    )
