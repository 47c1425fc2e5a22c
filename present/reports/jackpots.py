"""The sections of the jackpot report."""

from collections.abc import Iterator

from msgspec.structs import asdict

from housebook.audit.controls.meter_changes import EMPTY
from housebook.audit.log.entries import MeterProposed, PrizeProposed, RoundProposal
from housebook.language.sections import Column, Section
from housebook.present.reports.tables import CURRENCY, totals_of
from housebook.reports.jackpots import Jackpots
from housebook.reports.meters import meter_summary
from housebook.reports.recorded import round_proposal_summary

_METER = Column("meter", "Meter")
_ENVY = Column("envy", "Envy", "money")
_MOVES = (
    Column("contributions", "Contributions", "money"),
    Column("house", "House money", "money"),
    Column("prizes", "Prizes", "money"),
)


def sections(found: Jackpots, table: str | None) -> Iterator[Section]:
    yield _meters(found, table)
    columns = (
        _METER,
        Column("table", "Table"),
        CURRENCY,
        Column("bets", "Bets", "count"),
        Column("staked", "Staked", "money"),
        *_MOVES,
        Column("reserved", "To the reserve", "money"),
        _ENVY,
    )
    rows = [
        asdict(feed) | {"meter": account.name, "currency": account.currency, "table": name}
        for (key, name), feed in sorted(found.feeds.items())
        for account in [found.accounts[key]]
    ]
    yield Section("tables", "By table", columns, rows, totals_of(rows, columns))
    yield _wins(found)
    yield _reserves(found)
    yield _envies(found)
    yield _changes(found)


def _meters(found: Jackpots, table: str | None) -> Section:
    columns: tuple[Column, ...] = (
        _METER,
        CURRENCY,
        Column("opening", "Opening", "money"),
        *_MOVES,
        Column("closing", "Closing", "money"),
        Column("carried_millionths", "Carried (millionths of a unit)", "number"),
        Column("released", "From the reserve", "money"),
        Column("changed", "Changes", "money"),
        _ENVY,
    )
    note = (
        "Opening + contributions + house money + from the reserve + changes = prizes + closing. House money "
        "seeds a meter and covers a fixed prize that the meter cannot. Envy is paid by the house, and never "
        "from the meter. A fraction of the smallest unit is carried, never lost."
    )
    if any(account.in_gaps for account in found.accounts.values()):
        columns += (Column("in_gaps", "Moved in gaps", "money"),)
        note += " What a meter moved by in entries that are missing is added to the left side."
    if table:
        note += " A meter is shown whole, with every table that shares it."
    rows = []
    for account in found.accounts.values():
        ends = {"opening": account.opening.amount, "closing": account.closing.amount}
        rows.append(
            asdict(account) | ends | {"meter": account.name, "carried_millionths": account.closing.millionths}
        )
        if account.elsewhere:
            note += (
                f" The clock went back: between these rounds, others that are dated outside the period moved "
                f"{account.name} by {account.currency.labelled(account.elsewhere)}."
            )
    return Section("summary", "Meters", columns, rows, totals_of(rows, columns), note)


def _wins(found: Jackpots) -> Section:
    prize = Column("prize", "Prize", "money")
    columns = (
        Column("order", "Order", "number"),
        Column("time", "Time", "time"),
        _METER,
        Column("round", "Round"),
        Column("status", "Status"),
        Column("seat", "Seat", "number"),
        Column("player", "Player", "text"),
        Column("category", "Hand"),
        Column("share", "Share of meter", "share"),
        CURRENCY,
        prize,
        Column("meter_before", "Meter before the round", "money"),
        Column("meter_after", "Meter after it", "money"),
    )
    rows = [
        asdict(win)
        | {
            "order": order,
            "meter": win.move.name,
            "status": win.approval or ("void" if win.void else "settled"),
            "share": win.share_millionths / 1_000_000 or None,
            "meter_before": win.move.before.amount,
            "meter_after": win.move.after.amount,
        }
        for order, win in enumerate(found.wins, 1)
    ]
    note = (
        "In the order paid. In one round, lower hands come first, and those that take it all share equally."
    )
    if any(win.approval for win in found.wins):
        note += (
            " A prize at a table dealt by hand leaves the meter at once, and is paid only if it is approved."
        )
    return Section("wins", "Wins", columns, rows, totals_of(rows, [prize]), note)


def _reserves(found: Jackpots) -> Section:
    columns: tuple[Column, ...] = (
        _METER,
        CURRENCY,
        Column("opening", "Opening", "money"),
        Column("reserved", "Contributions", "money"),
        Column("reserve_changed", "Changes", "money"),
        Column("released", "To the meter", "money"),
        Column("closing", "Closing", "money"),
        Column("carried_millionths", "Carried (millionths of a unit)", "number"),
    )
    rows = [
        asdict(account)
        | {
            "meter": account.name,
            "opening": account.opening.reserve,
            "closing": account.closing.reserve,
            "carried_millionths": account.closing.reserve_millionths,
        }
        for account in found.accounts.values()
        if account.opening.reserve
        or account.reserved
        or account.reserve_changed
        or account.reserve_in_gaps
        or account.closing.reserve_millionths
    ]
    note = "Opening + contributions + changes = to the meter + closing. Players are not shown a reserve."
    if any(account.reserve_in_gaps for account in found.accounts.values()):
        columns += (Column("reserve_in_gaps", "Moved in gaps", "money"),)
        note += " What a reserve moved by in entries that are missing is added to the left side."
    return Section("reserves", "Reserves", columns, rows, totals_of(rows, columns), note)


def _envies(found: Jackpots) -> Section:
    columns = (
        Column("time", "Time", "time"),
        _METER,
        Column("round", "Round"),
        Column("seat", "Seat", "number"),
        Column("player", "Player", "text"),
        CURRENCY,
        _ENVY,
    )
    rows = list(map(asdict, found.envies))
    note = "What the house paid each seat for the hands of the other seats that made the bet."
    return Section("envy", "Envy", columns, rows, totals_of(rows, columns), note)


def _what(made: MeterProposed | RoundProposal) -> str:
    if isinstance(made, MeterProposed):
        return meter_summary(made)
    return "Rejected: " * isinstance(made, PrizeProposed) + round_proposal_summary(made)


def _changes(found: Jackpots) -> Section:
    columns = (
        Column("time", "Approved", "time"),
        Column("id", "Id"),
        _METER,
        Column("what", "Change", "text"),
        CURRENCY,
        Column("meter_before", "Meter before", "money"),
        Column("meter_after", "Meter after", "money"),
        Column("reserve_before", "Reserve before", "money"),
        Column("reserve_after", "Reserve after", "money"),
        Column("proposed_by", "Proposed by"),
        Column("approved_by", "Approved by"),
        Column("reason", "Reason", "text"),
    )
    rows = [
        {
            "time": it.approval.time,
            "id": it.proposal.change,
            "meter": it.change.name,
            "what": _what(it.proposal),
            "currency": it.proposal.money,
            "meter_before": before.amount,
            "meter_after": after.amount,
            "reserve_before": before.reserve,
            "reserve_after": after.reserve,
            "proposed_by": it.proposal.by,
            "approved_by": it.approval.by,
            "reason": it.proposal.reason,
        }
        for it in found.changes
        for before, after in [(it.change.before or EMPTY, it.change.after or EMPTY)]
    ]
    note = "Opening balances, corrections, moves, and prizes that went back. A move has a row for each meter."
    return Section("changes", "Changes to meters", columns, rows, note=note)
