"""The story of a replayed round, for an auditor: every seat's cards, and the record beside the engine.

`replay_reply.py` has the same as a reply, and `steps.py` has the cards on the table after each entry.
A player gets `statement.py` instead, which holds one seat only.
"""

from collections.abc import Iterator

from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.disputes import owed
from housebook.audit.disputes.replay import Replay
from housebook.audit.log.entries import AdjustmentProposed, LogCreated
from housebook.audit.log.times import Calendar
from housebook.engine.cards import Cards
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.engine.ranking import best_five
from housebook.engine.round import DEALER, Hand, Result, SeatResult
from housebook.engine.rules import Rules
from housebook.games.description import explain, reasons
from housebook.games.table import narrator_of
from housebook.language.sections import Line, Section
from housebook.language.wagers import meter_balance
from housebook.language.words import ENGLISH
from housebook.present.disputes import by_hand
from housebook.present.disputes.steps import Step, steps
from housebook.present.games.recorded import (
    box_of,
)
from housebook.present.office.complaints import complaint_json, complaint_lines


def first_cards(result: Result, holder: int) -> Cards:
    return next((dealt.cards for dealt in result.deal if dealt.to == holder), ())


def seat_differs(replay: Replay, seat: int, account: owed.Account) -> bool:
    dealt = [first_cards(it, seat) for it in (replay.result, replay.ended and replay.ended.result) if it]
    return account.recorded != account.worked or len(set(dealt)) > 1


def story_lines(replay: Replay, created: LogCreated) -> Iterator[Line]:
    for section in story(replay, created):
        if section.key != "round":
            yield Line("")
        yield Line(section.title, "heading")
        yield from (Line(Hinted("  ", line.text), line.tone) for line in section.lines)


def story(replay: Replay, created: LogCreated) -> list[Section]:
    calendar, started, result = created.calendar, replay.started, replay.result
    happened = steps(replay)
    told = [Line(f"{calendar.shown(step.time)}  {step.text} [{step.by}]") for step in happened]
    sections = [
        Section("round", f"REPLAY of round {started.round}", lines=list(_setting(replay, created, calendar))),
        Section("steps", "What happened", lines=told),
    ]
    if board := list(_board(replay, happened[-1])):
        sections.append(Section("board", "Board", lines=board))
    if dealer := list(_dealer(replay, happened[-1])):
        sections.append(Section("dealer", "Dealer", lines=dealer))
    for seat, stake in enumerate(started.seats, 1):
        lines = list(_seat(replay, seat, happened[-1]))
        box = f", box {number}" if (number := box_of(started.by_hand, seat)) else ""
        sections.append(Section("seat", f"Seat {seat}{box}: {stake.player}", lines=lines))
    if replay.standing and (later := list(by_hand.sequel_lines(replay.standing, calendar))):
        sections.append(Section("sequels", "Since it was recorded", lines=later))
    if result and result.meter:
        balance = Line(meter_balance(ENGLISH, replay.rules.currency, result.meter))
        note = Line(Hinted("The opening meter is taken from the record. ", Hint.VERIFY_CHECKS_METER))
        sections.append(Section("jackpot", "Jackpot", lines=[balance, note]))
    if adjusted := [Line(_adjustment(*adjustment, calendar)) for adjustment in owed.adjustments(replay)]:
        sections.append(Section("adjustments", "Adjustments", lines=adjusted))
    if complaints := list(map(complaint_json, replay.complaints)):
        lines = [Line(text) for it in complaints for text in complaint_lines(it, calendar.shown)]
        sections.append(Section("complaints", "Complaints", lines=lines))
    return [*sections, Section("verdict", "Result of the replay", lines=list(_verdict(replay)))]


def _setting(replay: Replay, created: LogCreated, calendar: Calendar) -> Iterator[Line]:
    started, tenure = replay.started, replay.tenure
    yield from (Line(f"INCOMPLETE: {gap.message}", "warn") for gap in replay.gaps)
    if not replay.carried_over:
        yield Line(
            "A restore lost this round, and the casino went on without it. No report of the chain counts it.",
            "warn",
        )
    if created.mode == "test":
        yield Line("TEST LOG: this round was not played for real money.", "warn")
    if replay.findings:
        yield Line("This round is NOT VERIFIED. The findings are at the end.", "fail")
    day = calendar.gaming_day(started.time)
    yield Line(f"{created.operator}, {calendar.shown(started.time)}, gaming day {day}")
    yield Line(f"Log: {created.origin}, begun at {calendar.shown(created.time)}")
    yield Line(f"Rules: {replay.rules.name}, hash {started.rules}")
    if tenure and tenure.change:
        yield Line(
            f"In force since {calendar.shown(tenure.since)} by change {tenure.change}, proposed by "
            f"{tenure.proposed_by} and approved by {tenure.approved_by}: {tenure.reason}"
        )
    elif tenure:
        yield Line(f"In force since {calendar.shown(tenure.since)}, with no approval.")
    if started.by_hand:
        yield from by_hand.setting(started, calendar)
        return
    yield Line(f"Commitment: {started.commitment}")
    yield Line(f"Seed: {replay.ended.seed if replay.ended else 'secret until the round ends'}")
    if started.client_seed:
        yield Line(f"Client seed: {started.client_seed}")


def _held(hand: Hand) -> str:
    return f"{' '.join(hand.cards)}  {ENGLISH.hand(hand.strength)}".lstrip()


def _best(hand: Hand, last: Step, rules: Rules) -> str:
    if hand.category is None:
        return ENGLISH.category(None)
    cards = best_five((*hand.cards, *filter(None, last.board)), rules.deck.wild_ranks)
    return f"{' '.join(cards)}  {ENGLISH.hand(hand.strength)}"


def _as_recorded(hand: Hand | None) -> str:
    """By its category alone, since a forged strength may describe no hand at all."""
    return f"{' '.join(hand.cards)}  {ENGLISH.category(hand.category)}" if hand else "no hand"


def _board(replay: Replay, last: Step) -> Iterator[Line]:
    worked, face_up = replay.result.board if replay.result else (), list(filter(None, last.board))
    if face_up:
        yield Line(" ".join(face_up))
    if unseen := worked[len(face_up) :]:
        yield Line(f"Never turned up: {' '.join(unseen)}")
    if replay.ended and (recorded := replay.ended.result.board) != worked:
        yield Line(f"The record has: {' '.join(recorded) or 'no board'}", "fail")


def _dealer(replay: Replay, last: Step) -> Iterator[Line]:
    worked = replay.result.dealer if replay.result else None
    if worked and any(last.board):
        yield Line(f"Dealt: {' '.join(worked.cards)}")
        yield Line(f"With the board: {_best(worked, last, replay.rules)}")
    elif worked:
        yield Line(_held(worked))
    if replay.ended and (recorded := replay.ended.result.dealer) != worked:
        yield Line(f"The record has: {_as_recorded(recorded)}", "fail")
    elif replay.ended and worked and (dealt := first_cards(replay.ended.result, DEALER)) != worked.cards:
        yield Line(f"The record has as dealt: {' '.join(dealt)}", "fail")


def _seat(replay: Replay, seat: int, last: Step) -> Iterator[Line]:
    rules, result = replay.rules, replay.result
    account, money, narrator = owed.account(replay, seat), rules.currency.labelled, narrator_of(rules)
    if result and account.worked:
        hand, dealt = account.worked.hand, first_cards(result, seat)
        if any(last.board):
            yield Line(f"Dealt: {' '.join(dealt)}")
            yield Line(f"With the board: {_best(hand, last, rules)}")
        elif dealt == hand.cards:
            yield Line(f"Dealt: {_held(hand)}")
        else:
            yield Line(f"Dealt: {' '.join(dealt)}")
            yield Line(f"After the exchange: {_held(hand)}")
        told = explain(ENGLISH, rules, result, seat)
        if reason := narrator.comparison(result, seat):
            told.insert(len(reasons(ENGLISH, rules, result, seat)), reason)
        yield from map(Line, told)
    else:
        staked = last.stakes[seat - 1].items()
        yield Line(
            ", ".join(f"{narrator.label(ENGLISH, rules, name)} {money(it)}" for name, it in staked)
            or "Nothing is at stake."
        )
    if replay.ended and seat_differs(replay, seat, account):
        yield from _record(replay.ended.result, rules, seat, account.recorded)
        yield _owing(account, rules.currency)
    elif standing := replay.standing:
        yield from by_hand.account_lines(standing, seat, account.owed)
        if account.owed or standing.paid[seat - 1] != standing.due[seat - 1]:
            yield _owing(account, rules.currency)
    if account.adjusted and account.paid is not None:
        yield Line(
            f"Approved adjustments of {money(account.adjusted)} bring the recorded net "
            f"to {money(account.paid + account.adjusted)}.",
            "warn",
        )


def _record(result: Result, rules: Rules, seat: int, recorded: SeatResult | None) -> Iterator[Line]:
    currency, narrator = rules.currency, narrator_of(rules)
    if recorded is None:
        yield Line("The record has no result for this seat.", "fail")
        return
    if (dealt := first_cards(result, seat)) != recorded.hand.cards:
        yield Line(f"The record has as dealt: {' '.join(dealt)}", "fail")
    wagers = ", ".join(
        f"{narrator.label(ENGLISH, rules, wager.name)} {currency.text(wager.net)}"
        for wager in recorded.wagers
    )
    outcome, net = ENGLISH.outcome(recorded.outcome), currency.labelled(recorded.net)
    yield Line(f"The record has: {_as_recorded(recorded.hand)}. {outcome}, net {net} ({wagers}).", "fail")


def _owing(account: owed.Account, currency: Currency) -> Line:
    after = ", after approved adjustments" if account.adjusted else ""
    if account.owed is None:
        return Line("What the player is owed cannot be told, since the round's inputs are in doubt.", "fail")
    if account.owed > 0:
        return Line(f"The player is owed {currency.labelled(account.owed)}{after}.", "fail")
    if account.owed < 0:
        return Line(f"The player was overpaid by {currency.labelled(-account.owed)}{after}.", "fail")
    return Line(f"The player is owed nothing{after}.", "warn")


def _adjustment(made: AdjustmentProposed, record: ChangeRecord, calendar: Calendar) -> str:
    amount = ("+" if made.amount > 0 else "") + made.money.labelled(made.amount)
    step = record.withdrawn or record.approved
    fate = f"{record.status} by {step.by} at {calendar.shown(step.time)}" if step else "pending"
    return (
        f"{made.change}, seat {made.seat}, {amount}, {fate}. "
        f"Proposed by {made.by} at {calendar.shown(made.time)}: {made.reason}"
    ) + (f" (Note for the player: {made.player_note})" if made.player_note else "")


def _verdict(replay: Replay) -> Iterator[Line]:
    if replay.findings:
        yield Line("NOT VERIFIED.", "fail")
        for found in replay.findings:
            place = "" if found.seq is None else f"entry {found.seq}, "
            yield Line(f"{place}{found.code}: {found.message}", "fail")
    elif not replay.verified:
        yield Line("The round is still open. Its cards and seed stay hidden until it ends.", "warn")
    elif replay.started.by_hand:
        yield Line(by_hand.PROVED, "pass")
        yield Line(by_hand.NOT_PROVED, "warn")
    else:
        yield Line(
            "Verified: the seed, rules and decisions give exactly the recorded cards and payouts.", "pass"
        )
        if replay.seed_from_shift:
            yield Line(f"The seed comes from the revealed key of shift {replay.started.shift}.")
        else:
            yield Line(
                "The seed matches its commitment. The key of its shift is not at hand to check it further."
            )
