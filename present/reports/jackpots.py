"""The sections of the jackpot report."""

from collections.abc import Iterator

from msgspec.structs import asdict

from housebook.language.sections import Column, Section
from housebook.present.reports.tables import CURRENCY, totals_of
from housebook.reports.jackpots import Jackpots

_METER = Column("meter", "Meter")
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
    )
    rows = [
        asdict(feed) | {"meter": account.name, "currency": account.currency, "table": name}
        for (key, name), feed in sorted(found.feeds.items())
        for account in [found.accounts[key]]
    ]
    yield Section("tables", "By table", columns, rows, totals_of(rows, columns))
    yield _wins(found)


def _meters(found: Jackpots, table: str | None) -> Section:
    columns = (
        _METER,
        CURRENCY,
        Column("opening", "Opening", "money"),
        *_MOVES,
        Column("closing", "Closing", "money"),
        Column("carried_millionths", "Carried (millionths of a unit)", "number"),
    )
    note = (
        "Opening + contributions + house money = prizes + closing. House money seeds a meter and covers a "
        "fixed prize that the meter cannot. A fraction of the smallest unit is carried, never lost."
    )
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
            "status": "void" if win.void else "settled",
            "share": win.share_millionths / 1_000_000 or None,
            "meter_before": win.move.before.amount,
            "meter_after": win.move.after.amount,
        }
        for order, win in enumerate(found.wins, 1)
    ]
    note = (
        "In the order paid. In one round, lower hands come first, and those that take it all share equally."
    )
    return Section("wins", "Wins", columns, rows, totals_of(rows, [prize]), note)
