"""A search for rounds: the facts as people type them, and the matches as JSON and as rows."""

import re
from datetime import timedelta
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.disputes.owed import approved
from housebook.audit.disputes.search import Match, Query
from housebook.audit.log.entries import Mode, RoundVoided, table_of
from housebook.audit.log.findings import Finding
from housebook.audit.log.times import Calendar, Period
from housebook.engine.errors import Refusal
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Outcome
from housebook.language.words import ENGLISH
from housebook.present.disputes.story import RoundAdjustmentReply, adjustment_json, status_of
from housebook.present.replies import AmountText, PageReply, RoundStatus
from housebook.settings import spellings

OUTCOMES: dict[Outcome | Literal["open"], tuple[str, ...]] = {  # each with its other spellings
    "win": ("won", "wins"),
    "lose": ("lost", "loss", "loses"),
    "push": ("pushed", "tie", "tied", "draw", "standoff"),
    "fold": ("folded", "folds"),
    "no_game": ("noqualify", "notqualified"),
    "void": ("voided", "voids"),
    "open": (),
}

TABLE_HEADINGS = ("Round", "Time", "Seat", "Player", "Hand", "Outcome", "Net", "Notes")
CSV_HEADINGS = (
    *("round", "time", "local_time", "day", "table", "seat", "player", "category", "outcome"),
    *("net", "adjusted", "currency", "mode", "notes"),
)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class MatchReply(TypedDict):
    round: str
    time: str
    local_time: str
    day: str
    table: str
    seat: int
    player: str
    status: RoundStatus
    category: Category | None
    outcome: Outcome | None
    net: AmountText | None
    adjusted: AmountText
    currency: str
    mode: Mode
    void_reason: str | None
    adjustments: list[RoundAdjustmentReply]


class MatchesReply(PageReply[MatchReply]):
    findings: Annotated[
        list[Finding], Meta(description="Damaged rounds that were left out, and might have matched.")
    ]


def read_query(
    calendar: Calendar,
    *,
    player: str | None = None,
    table: str | None = None,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    hand: str | None = None,
    outcome: str | None = None,
) -> Query:
    """Each fact as it was typed, or None. Times are in the operator's zone unless they name one."""
    return Query(
        player=player,
        table=None if table is None else table.strip().lower(),
        period=calendar.period(start, end, day and _dated(day, calendar)),
        hand=None if hand is None else _category(hand.strip()),
        outcome=None if outcome is None else _outcome(outcome.strip()),
    )


def _dated(day: str, calendar: Calendar) -> str:
    """A player remembers "last Tuesday night": the latest such gaming day before today."""
    said = re.fullmatch(r"(?:last +)?([a-z]{3,9})(?: +(?:night|evening))?", day.strip().lower())
    for number, name in enumerate(_WEEKDAYS):
        if said and name.startswith(said[1]):
            yesterday = calendar.day("yesterday")
            return (yesterday - timedelta(days=(yesterday.weekday() - number) % 7)).isoformat()
    return day


def period_line(period: Period, calendar: Calendar) -> str | None:
    """What a day or a weekday was taken to mean."""
    ends = [
        f"{word} {calendar.shown(time)}" for word, time in zip(("from", "until"), period, strict=True) if time
    ]
    return f"Rounds that started {' '.join(ends)}." if ends else None


def _category(text: str) -> Category:
    if category := spellings.category(text):
        return category
    raise Refusal("bad_hand", f"{text[:40]!r} is not a hand. The hands are {', '.join(CATEGORIES)}.")


def _outcome(text: str) -> Outcome | Literal["open"]:
    for outcome, others in OUTCOMES.items():
        if spellings.bare(text) in (spellings.bare(outcome), *others):
            return outcome
    raise Refusal("bad_outcome", f"{text[:40]!r} is not an outcome. The outcomes are {', '.join(OUTCOMES)}.")


def match_json(match: Match, calendar: Calendar, mode: Mode) -> MatchReply:
    """`net` is as it was recorded, and `adjusted` is the sum of the approved adjustments beside it."""
    started, settled, currency = match.started, match.settled, match.rules.currency
    adjusted = sum(made.amount for made, _ in approved(match.adjustments, currency))
    return {
        "round": started.round,
        "time": started.time,
        "local_time": calendar.local(started.time).isoformat(timespec="seconds"),
        "day": calendar.gaming_day(started.time).isoformat(),
        "table": table_of(started.round),
        "seat": match.seat,
        "player": started.seats[match.seat - 1].player,
        "status": status_of(match.ended),
        "category": settled.hand.category if settled else None,
        "outcome": settled.outcome if settled else None,
        "net": currency.text(settled.net) if settled else None,
        "adjusted": currency.text(adjusted),
        "currency": currency.code,
        "mode": mode,
        "void_reason": match.ended.reason if isinstance(match.ended, RoundVoided) else None,
        "adjustments": [adjustment_json(*adjustment) for adjustment in match.adjustments],
    }


def notes(found: MatchReply) -> str:
    """The void and the adjustments of a `match_json`, in a few words."""
    said = [f"void: {found['void_reason']}"] if found["void_reason"] else []
    said += [f"adjustment {it['id']} of {it['amount']}, {it['status']}" for it in found["adjustments"]]
    return "; ".join(said)


def table_row(found: MatchReply, calendar: Calendar) -> list[str]:
    """A `match_json` under TABLE_HEADINGS."""
    return [
        found["round"],
        calendar.shown(found["time"]),
        str(found["seat"]),
        found["player"],
        ENGLISH.category(found["category"]) if found["category"] else "",
        ENGLISH.outcome(found["outcome"]) if found["outcome"] else "Open",
        f"{found['net']} {found['currency']}" if found["net"] else "",
        notes(found),
    ]


def csv_row(found: MatchReply) -> list[object]:
    """A `match_json` under CSV_HEADINGS."""
    row: dict[str, object] = {**found, "outcome": found["outcome"] or "open", "notes": notes(found)}
    return [row[heading] for heading in CSV_HEADINGS]
