"""The parts of a story that only a round dealt by hand has."""

from collections.abc import Iterator

from housebook.audit.controls.standing import Sequel, Standing
from housebook.audit.log.entries import (
    KINDS,
    CorrectionProposed,
    PrizeProposed,
    RoundPaid,
    RoundStarted,
)
from housebook.audit.log.times import Calendar
from housebook.language.sections import Line
from housebook.reports.recorded import changed_hands, round_proposal_summary

PROVED = "Verified: the recorded cards, rules and decisions give exactly the payouts that were due."
NOT_PROVED = (
    "The payout is proved, and the shuffle is not: the cards were dealt by hand, and are the table's word."
)


def setting(started: RoundStarted, calendar: Calendar) -> Iterator[Line]:
    if (by_hand := started.by_hand) is None:
        return
    facts = (("number", by_hand.number), ("croupier", by_hand.croupier))
    about = "".join(f", {name} {value}" for name, value in facts if value)
    yield Line(f"Dealt by hand at {calendar.shown(by_hand.dealt_at)}{about}. Recorded by {started.by}.")
    dealt, counted = (calendar.gaming_day(time) for time in (by_hand.dealt_at, started.time))
    if dealt != counted:
        yield Line(
            f"It was dealt on the gaming day {dealt}, and counts in {counted}, when it was recorded.", "warn"
        )
    if irregular := by_hand.irregular:
        kinds = ", ".join(kind.replace("_", " ") for kind in irregular.kinds)
        yield Line(f"Irregular{f' ({kinds})' * bool(kinds)}: {irregular.reason}", "warn")


def sequel_lines(standing: Standing, calendar: Calendar) -> Iterator[Line]:
    was = standing.ended.result
    approved = {made.change for made, _ in standing.corrections}
    for entry in standing.sequels:
        text = _told(standing, entry)
        if isinstance(entry, CorrectionProposed):
            hands = "; ".join(
                f"{whose} from {old} to {new}" for whose, old, new in changed_hands(was, entry.result)
            )
            text, was = (
                f"{text}. {hands}. Reason: {entry.reason}",
                entry.result if entry.change in approved else was,
            )
        waits = getattr(entry, "change", None) in standing.waiting
        text += " It waits for a manager." * waits
        yield Line(f"{calendar.shown(entry.time)}  {text} [{entry.by}]", "warn" if waits else "plain")


def _told(standing: Standing, entry: Sequel) -> str:
    if isinstance(entry, RoundPaid):
        money = standing.rules.currency.labelled
        return " ".join(
            f"Seat {it.seat} was really paid a net of {money(it.paid or 0)}." for it in entry.seats
        )
    if isinstance(entry, PrizeProposed):
        return f"{entry.change}: {round_proposal_summary(entry)}."
    if isinstance(entry, CorrectionProposed):
        return f"{entry.change}: {round_proposal_summary(entry)}"
    return f"{entry.change} is {KINDS[type(entry)].partition('.')[2]}" + (
        f": {entry.reason}" if entry.reason else "."
    )


def account_lines(standing: Standing, seat: int, owed: int | None) -> Iterator[Line]:
    money, at = standing.rules.currency.labelled, seat - 1
    due, paid = standing.due[at], standing.paid[at]
    if (withheld := standing.result.seats[at].net - due) and standing.prize:
        fate = (
            "was rejected, and is not due" if standing.is_prize_refused else "waits for a manager's approval"
        )
        yield Line(f"The jackpot's {money(withheld)} {fate} ({standing.prize.change}).", "warn")
    if standing.stated[at]:
        yield Line(
            f"Really paid: a net of {money(paid)}, where {money(due)} is due.", "warn" if owed else "plain"
        )
    elif paid != due:
        yield Line(
            f"The books have a net of {money(paid)}, from before the correction. {money(due)} is due.", "warn"
        )
