"""The story of a replayed round, for an auditor: every seat's cards, and the record beside the engine.

`story_json` is for programs, `story` for a page and `story_lines` for a terminal. `steps.steps` has the
cards on the table after each entry. A player gets `statement` instead, which holds one seat only.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import to_builtins

from housebook.audit import owed
from housebook.audit.entries import AdjustmentProposed, LogCreated, RoundEnded, RoundVoided
from housebook.audit.history import ChangeRecord
from housebook.audit.replay import Replay
from housebook.audit.times import Calendar
from housebook.engine import view
from housebook.engine.cards import Cards
from housebook.engine.money import Currency
from housebook.engine.round import DEALER, Hand, Result, SeatResult
from housebook.present.disputes.steps import steps
from housebook.present.games.comparison import why
from housebook.present.games.explain import explain, meter_balance, seat_json, wager_json
from housebook.present.games.words import Words

Status = Literal["open", "settled", "void"]
Tone = Literal["plain", "heading", "pass", "warn", "fail"]

_ENGLISH = Words()


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


class Section(NamedTuple):
    topic: Literal["round", "steps", "dealer", "seat", "jackpot", "adjustments", "verdict"]
    title: str
    lines: list[Line]
    seat: int | None = None


def status_of(ended: RoundEnded | None) -> Status:
    return "open" if ended is None else "void" if isinstance(ended, RoundVoided) else "settled"


def first_cards(result: Result, holder: int) -> Cards:
    return next((dealt.cards for dealt in result.deal if dealt.to == holder), ())


def story_json(replay: Replay, created: LogCreated) -> dict[str, Any]:
    """Cards and money are the engine's. `recorded` is set where the log has something else."""
    started, ended, tenure, result = replay.started, replay.ended, replay.tenure, replay.result
    dealer = result.dealer if result else None
    recorded_dealer = ended.result.dealer if ended else None
    voided = ended if isinstance(ended, RoundVoided) else None
    return {
        "round": started.round,
        "time": started.time,
        "status": status_of(ended),
        "mode": created.mode,
        "verified": replay.verified,
        "findings": to_builtins(replay.findings),
        "rules_name": replay.rules.name,
        "rules_hash": started.rules,
        "approval": None
        if tenure is None or tenure.change is None
        else {
            key: getattr(tenure, key) for key in ("change", "since", "proposed_by", "approved_by", "reason")
        },
        "currency": replay.rules.currency.code,
        "seed": ended.seed if ended else None,
        "commitment": started.commitment,
        "client_seed": started.client_seed,
        "seed_from_shift": replay.seed_from_shift and owed.inputs_hold(replay),
        "dealer": {
            **_hand_json(dealer),
            "upcard": started.upcard,
            "recorded": _hand_json(recorded_dealer) if recorded_dealer != dealer else None,
        },
        "seats": [_seat_json(replay, seat) for seat in range(1, len(started.seats) + 1)],
        "steps": [
            {key: getattr(step, key) for key in ("event", "seq", "time", "by", "seat", "text")}
            for step in steps(replay)
        ],
        "void": {"by": voided.by, "time": voided.time, "reason": voided.reason} if voided else None,
        "adjustments": [adjustment_json(*adjustment) for adjustment in owed.adjustments(replay)],
    }


def _hand_json(hand: Hand | None) -> dict[str, Any]:
    return {"cards": list(hand.cards) if hand else [], "category": hand.category if hand else None}


def _seat_json(replay: Replay, seat: int) -> dict[str, Any]:
    rules, result, stake = replay.rules, replay.result, replay.started.seats[seat - 1]
    account, currency = owed.account(replay, seat), rules.currency
    worked, recorded = account.worked, None
    if replay.ended and account.recorded and _differs(replay, seat, account):
        recorded = {
            "dealt": list(first_cards(replay.ended.result, seat)),
            "final": list(account.recorded.hand.cards),
            "category": account.recorded.hand.category,
            "outcome": account.recorded.outcome,
            "net": currency.text(account.recorded.net),
            "wagers": [wager_json(currency, wager) for wager in account.recorded.wagers],
        }
    unsettled: dict[str, Any] = {"outcome": None, "net": None, "explanation": None, "wagers": []}
    return {
        "seat": seat,
        "player": stake.player,
        "ante": currency.text(stake.ante),
        "side_bets": {name: currency.text(staked) for name, staked in stake.side_bets.items()},
        "dealt": list(first_cards(result, seat)) if result else [],
        "final": list(worked.hand.cards) if worked else [],
        "category": worked.hand.category if worked else None,
        "decisions": list(view.decisions(rules, replay.play, seat, result)) if replay.play else [],
        **(seat_json(_ENGLISH, rules, result, seat) if result else unsettled),
        "recorded": recorded,
        "adjusted": currency.text(account.adjusted),
        "owed": None if account.owed is None else currency.text(account.owed),
    }


def _differs(replay: Replay, seat: int, account: owed.Account) -> bool:
    dealt = [first_cards(it, seat) for it in (replay.result, replay.ended and replay.ended.result) if it]
    return account.recorded != account.worked or len(set(dealt)) > 1


def adjustment_json(made: AdjustmentProposed, record: ChangeRecord) -> dict[str, Any]:
    return {
        "id": made.change,
        "seat": made.seat,
        "amount": Currency(made.currency, made.decimals).text(made.amount),
        "currency": made.currency,
        "status": record.status,
        "reason": made.reason,
        "time": made.time,
        "proposed_by": made.by,
        "approved_by": record.approved.by if record.approved else None,
    }


def story_lines(replay: Replay, created: LogCreated) -> Iterator[Line]:
    for section in story(replay, created):
        if section.topic != "round":
            yield Line("")
        yield Line(section.title, "heading")
        yield from (Line(f"  {line.text}", line.tone) for line in section.lines)


def story(replay: Replay, created: LogCreated) -> list[Section]:
    calendar, started, result = Calendar(created.timezone, created.day_starts), replay.started, replay.result
    told = [Line(f"{calendar.shown(step.time)}  {step.text} [{step.by}]") for step in steps(replay)]
    sections = [
        Section("round", f"REPLAY of round {started.round}", list(_setting(replay, created, calendar))),
        Section("steps", "What happened", told),
    ]
    if dealer := list(_dealer(replay)):
        sections.append(Section("dealer", "Dealer", dealer))
    for seat, stake in enumerate(started.seats, 1):
        sections.append(Section("seat", f"Seat {seat}: {stake.player}", list(_seat(replay, seat)), seat))
    if result and result.meter:
        balance = Line(meter_balance(_ENGLISH, replay.rules.currency, result.meter))
        note = Line("The opening meter is taken from the record. `housebook verify` checks it.")
        sections.append(Section("jackpot", "Jackpot", [balance, note]))
    if adjusted := [Line(_adjustment(*adjustment, calendar)) for adjustment in owed.adjustments(replay)]:
        sections.append(Section("adjustments", "Adjustments", adjusted))
    return [*sections, Section("verdict", "Result of the replay", list(_verdict(replay)))]


def _setting(replay: Replay, created: LogCreated, calendar: Calendar) -> Iterator[Line]:
    started, tenure = replay.started, replay.tenure
    if created.mode == "test":
        yield Line("TEST LOG: this round was not played for real money.", "warn")
    if replay.findings:
        yield Line("This round is NOT VERIFIED. The findings are at the end.", "fail")
    day = calendar.gaming_day(started.time)
    yield Line(f"{created.operator}, {calendar.shown(started.time)}, gaming day {day}")
    yield Line(f"Rules: {replay.rules.name}, hash {started.rules}")
    if tenure and tenure.change:
        yield Line(
            f"In force since {calendar.shown(tenure.since)} by change {tenure.change}, proposed by "
            f"{tenure.proposed_by} and approved by {tenure.approved_by}: {tenure.reason}"
        )
    elif tenure:
        yield Line(f"In force since {calendar.shown(tenure.since)}, with no approval.")
    yield Line(f"Commitment: {started.commitment}")
    yield Line(f"Seed: {replay.ended.seed if replay.ended else 'secret until the round ends'}")
    if started.client_seed:
        yield Line(f"Client seed: {started.client_seed}")


def _held(hand: Hand) -> str:
    return f"{' '.join(hand.cards)}  {_ENGLISH.hand(hand.strength)}"


def _as_recorded(hand: Hand | None) -> str:
    """By its category alone, since a forged strength may describe no hand at all."""
    return f"{' '.join(hand.cards)}  {_ENGLISH.category(hand.category)}" if hand else "no hand"


def _dealer(replay: Replay) -> Iterator[Line]:
    worked = replay.result.dealer if replay.result else None
    if worked:
        yield Line(_held(worked))
    if replay.ended and (recorded := replay.ended.result.dealer) != worked:
        yield Line(f"The record has: {_as_recorded(recorded)}", "fail")
    elif replay.ended and worked and (dealt := first_cards(replay.ended.result, DEALER)) != worked.cards:
        yield Line(f"The record has as dealt: {' '.join(dealt)}", "fail")


def _seat(replay: Replay, seat: int) -> Iterator[Line]:
    rules, result, stake = replay.rules, replay.result, replay.started.seats[seat - 1]
    account, money = owed.account(replay, seat), rules.currency.labelled
    if result and account.worked:
        hand, dealt = account.worked.hand, first_cards(result, seat)
        if dealt == hand.cards:
            yield Line(f"Dealt: {_held(hand)}")
        else:
            yield Line(f"Dealt: {' '.join(dealt)}")
            yield Line(f"After the exchange: {_held(hand)}")
        told = explain(_ENGLISH, rules, result, seat)
        if result.dealer is None and (reason := _against_seats(result, seat)):
            told.insert(2, reason)
        yield from map(Line, told)
    else:
        staked = [f"{_ENGLISH.wager(name)} {money(amount)}" for name, amount in stake.side_bets.items()]
        yield Line(", ".join([f"Ante {money(stake.ante)}", *staked]))
    if replay.ended and _differs(replay, seat, account):
        yield from _record(replay.ended.result, rules.currency, seat, account.recorded)
        yield _owing(account, rules.currency)
    if account.adjusted and account.recorded:
        yield Line(
            f"Approved adjustments of {money(account.adjusted)} bring the recorded net "
            f"to {money(account.recorded.net + account.adjusted)}.",
            "warn",
        )


def _against_seats(result: Result, seat: int) -> str | None:
    """Why a showdown hand beat, tied with or lost to the best of the others that stayed in."""
    stayed = {
        n: held.hand.strength for n, held in enumerate(result.seats, 1) if held.outcome in ("win", "lose")
    }
    own = stayed.pop(seat, None)
    if own is None or not stayed:
        return None
    best = max(stayed, key=stayed.__getitem__)
    return f"Against seat {best}, {_ENGLISH.hand(stayed[best])}. {why(_ENGLISH, own, stayed[best])}"


def _record(result: Result, currency: Currency, seat: int, recorded: SeatResult | None) -> Iterator[Line]:
    if recorded is None:
        yield Line("The record has no result for this seat.", "fail")
        return
    if (dealt := first_cards(result, seat)) != recorded.hand.cards:
        yield Line(f"The record has as dealt: {' '.join(dealt)}", "fail")
    wagers = ", ".join(
        f"{_ENGLISH.wager(wager.name)} {currency.text(wager.net)}" for wager in recorded.wagers
    )
    outcome, net = _ENGLISH.outcome(recorded.outcome), currency.labelled(recorded.net)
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
    amount = ("+" if made.amount > 0 else "") + Currency(made.currency, made.decimals).labelled(made.amount)
    step = record.withdrawn or record.approved
    fate = f"{record.status} by {step.by} at {calendar.shown(step.time)}" if step else "pending"
    return (
        f"{made.change}, seat {made.seat}, {amount}, {fate}. "
        f"Proposed by {made.by} at {calendar.shown(made.time)}: {made.reason}"
    )


def _verdict(replay: Replay) -> Iterator[Line]:
    if replay.findings:
        yield Line("NOT VERIFIED.", "fail")
        for found in replay.findings:
            place = "" if found.seq is None else f"entry {found.seq}, "
            yield Line(f"{place}{found.code}: {found.message}", "fail")
    elif not replay.verified:
        yield Line("The round is still open. Its cards and seed stay hidden until it ends.", "warn")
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
