"""The matches of a search for rounds, as replies and as rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import LogSpan
from housebook.audit.disputes.owed import approved
from housebook.audit.disputes.search import Match
from housebook.audit.disputes.time_window import WEEKDAYS
from housebook.audit.log.entries import Mode, RoundVoided, table_of
from housebook.audit.log.findings import Finding
from housebook.audit.log.times import Calendar
from housebook.engine.ranking import Category
from housebook.engine.round import Outcome
from housebook.language.words import ENGLISH
from housebook.present.disputes.replay_reply import RoundAdjustmentReply, adjustment_json, status_of
from housebook.present.replies import AmountText, PageReply, RoundStatus

TABLE_HEADINGS = ("Round", "Time", "Gaming day", "Seat", "Player", "Hand", "Outcome", "Net", "Notes")
CSV_HEADINGS = (
    *("round", "time", "local_time", "day", "table", "seat", "player", "category", "outcome"),
    *("net", "adjusted", "currency", "mode", "notes", "weekday", "origin", "number", "box", "paid"),
)

UNPROVED = (
    "A search for a player among so many entries goes by the index of players, which could leave a round "
    "out. A shorter period is read whole, and verifying the log checks the index."
)


class MatchReply(TypedDict):
    round: str
    time: str
    local_time: str
    day: str
    weekday: Annotated[str, Meta(description="Of the gaming day, such as `tuesday`.")]
    table: str
    seat: int
    player: str
    status: RoundStatus
    category: Category | None
    outcome: Outcome | None
    net: AmountText | None
    adjusted: AmountText
    net_after_adjustments: AmountText | None
    currency: str
    mode: Mode
    recorded: Annotated[
        bool, Meta(description="True if it was dealt by hand. `time` is then when it was dealt.")
    ]
    paid: Annotated[
        AmountText | None, Meta(description="If so, the net as it was really paid, as far as is known.")
    ]
    number: Annotated[str | None, Meta(description="The table's own for the round, if it gave one.")]
    box: Annotated[int | None, Meta(description="The seat's place at that table, if it gave one.")]
    void_reason: str | None
    adjustments: list[RoundAdjustmentReply]
    origin: Annotated[str, Meta(description="The log that holds the round.")]
    carried_over: Annotated[
        bool, Meta(description="False if a restore lost it, and the casino went on without it.")
    ]


class MatchesReply(PageReply[MatchReply]):
    gaps: Annotated[list[Gap], Meta(description="What the search could not look into.")]
    logs: Annotated[list[LogSpan], Meta(description="Those that were searched, if a chain was asked for.")]
    findings: Annotated[
        list[Finding], Meta(description="Damaged rounds that were left out, and might have matched.")
    ]
    proved: Annotated[bool, Meta(description=f"False if a round could be hidden. {UNPROVED}")]


def match_json(match: Match, calendar: Calendar, mode: Mode) -> MatchReply:
    """`net` is as it was recorded, and `adjusted` is the sum of the approved adjustments beside it."""
    started, settled, currency = match.started, match.settled, match.rules.currency
    day, by_hand = calendar.gaming_day(started.dealt_at), started.by_hand
    adjusted = sum(made.amount for made, _ in approved(match.adjustments, currency))
    return {
        "round": started.round,
        "time": started.dealt_at,
        "local_time": calendar.local(started.dealt_at).isoformat(timespec="seconds"),
        "day": day.isoformat(),
        "weekday": WEEKDAYS[day.weekday()],
        "table": table_of(started.round),
        "seat": match.seat,
        "player": started.seats[match.seat - 1].player,
        "status": status_of(match.ended),
        "category": settled.hand.category if settled else None,
        "outcome": settled.outcome if settled else None,
        "net": currency.text(settled.net) if settled else None,
        "adjusted": currency.text(adjusted),
        "net_after_adjustments": currency.text((settled.net if match.paid is None else match.paid) + adjusted)
        if settled
        else None,
        "currency": currency.code,
        "mode": mode,
        "recorded": by_hand is not None,
        "paid": None if match.paid is None else currency.text(match.paid),
        "number": by_hand.number if by_hand else None,
        "box": by_hand.boxes[match.seat - 1] if by_hand and match.seat <= len(by_hand.boxes) else None,
        "void_reason": match.ended.reason if isinstance(match.ended, RoundVoided) else None,
        "adjustments": [adjustment_json(*adjustment) for adjustment in match.adjustments],
        "origin": match.origin,
        "carried_over": match.carried_over,
    }


def notes(found: MatchReply) -> str:
    """The void, the table's own details and the adjustments of a `match_json`, in a few words."""
    said = [f"void: {found['void_reason']}"] if found["void_reason"] else []
    if known_as := [f"{key} {it}" for key, it in (("number", found["number"]), ("box", found["box"])) if it]:
        said.append(", ".join(known_as))
    if found["recorded"]:
        said += ["dealt by hand", *[f"paid {found['paid']}"] * (found["paid"] != found["net"])]
    said += [f"adjustment {it['id']} of {it['amount']}, {it['status']}" for it in found["adjustments"]]
    return "; ".join(["lost at a restore"] * (not found["carried_over"]) + said)


def short_origin(origin: str) -> str:
    """Enough of it for a column, and for --origin."""
    return origin.removeprefix("housebook/")[:8]


def log_line(log: LogSpan, calendar: Calendar) -> str:
    until = f" to {calendar.shown(log.end)}" if log.end else ""
    return f"Log {log.origin}: from {calendar.shown(log.start)}{until}"


def table_row(found: MatchReply, calendar: Calendar) -> list[str]:
    """A `match_json` under TABLE_HEADINGS."""
    return [
        found["round"],
        calendar.shown(found["time"]),
        found["weekday"].title(),
        str(found["seat"]),
        found["player"],
        ENGLISH.category(found["category"]) if found["category"] else "",
        ENGLISH.outcome(found["outcome"]) if found["outcome"] else "Open",
        f"{found['net']} {found['currency']}" if found["net"] else "",
        notes(found),
    ]


def csv_rows(
    gaps: Sequence[Gap], seats: Iterable[MatchReply], damaged: Sequence[Finding], proved: bool
) -> Iterator[Sequence[object]]:
    """A whole file, which says what it may leave out. `damaged` may be filled as `seats` is read."""
    yield CSV_HEADINGS
    yield from (_csv_note(f"INCOMPLETE. {gap.message}") for gap in gaps)
    for found in seats:
        row: dict[str, object] = {**found, "outcome": found["outcome"] or "open", "notes": notes(found)}
        yield [row[heading] for heading in CSV_HEADINGS]
    if not proved:
        yield _csv_note(f"UNPROVED. {UNPROVED}")
    yield from (_csv_note(f"DAMAGED, and might match. {it.message}", it.round) for it in damaged)


def _csv_note(text: str, round: str | None = None) -> list[object]:
    return [{"round": round, "notes": text}.get(heading) for heading in CSV_HEADINGS]
