"""The sections of the performance report."""

from collections.abc import Iterator

from msgspec.structs import asdict

from housebook.engine.rules import Rules
from housebook.games.description import MAIN, describe, paytable_name
from housebook.games.table import game_of
from housebook.language.sections import Column, Row, Section
from housebook.language.words import ENGLISH
from housebook.present.reports.tables import CURRENCY, added_up, summable, totals_of
from housebook.reports.performance import Performance, Stakes, Takings

_RULES = (Column("rules", "Rules", "text"), Column("rules_hash", "Hash", "hash"))
_PAYTABLE = Column("paytable", "Paytable", "text")
_WAGERED, _WON = Column("wagered", "Wagered", "money"), Column("won", "Won", "money")
_ACTUAL = Column("return_per_wagered", "Won per unit wagered", "share")
_HOUSE_WIN = Column("house_win", "House win", "money")
_TAKINGS = (
    CURRENCY,
    Column("rounds", "Rounds", "count"),
    _WAGERED,
    _WON,
    Column("voids", "Void rounds", "count"),
    Column("voided", "Voided stakes", "money"),
    Column("paid_on_voids", "Paid on voids", "money"),
    _HOUSE_WIN,
)
_ABOUT_RETURN = (
    "The main wager is every stake and fee but the side bets. Actual return strays far from theory over few "
    "rounds, and players seldom play best: a compliance check allows for both."
)
_ABOUT_MAIN_WAGERS = "A bonus has no stake of its own, and a stake that was withdrawn was not wagered."
_OF_AN_EARLIER_LOG: Row = {"rules": "of an earlier log", "rules_hash": "", "paytable": ""}
_ABOUT_RECORDED = (
    "Their payouts are proved, and their shuffles are not. A round counts in the gaming day on which it was "
    "recorded, a difference in what was paid when it is reported, and a jackpot prize on approval. "
    "Won and the house win go by what was really paid. The actual return goes by what the rules gave on the "
    "cards as first recorded."
)


def sections(found: Performance) -> Iterator[Section]:
    rows = [
        (_named(found, place.rules) if place.rules else _OF_AN_EARLIER_LOG | {"currency": place.currency})
        | {"day": place.day.isoformat(), "table": place.table}
        | _amounts(takings)
        for place, takings in found.takings.items()
    ]

    def split(key: str, title: str, *by: Column) -> Section:
        parts = added_up(rows, [column.key for column in by], summable(_TAKINGS))
        return Section(key, title, (*by, *_TAKINGS), parts, totals_of(parts, _TAKINGS))

    yield _summary(found, rows)
    yield split("paytables", "By paytable", *_RULES, _PAYTABLE)
    yield split("tables", "By table", Column("table", "Table"), *_RULES)
    yield split("days", "By gaming day", Column("day", "Gaming day"))
    if found.recorded:
        yield _recorded(found)
    yield _wagers(found, "wagers", "Actual return", found.wagers, _ABOUT_RETURN)
    yield _wagers(found, "main_wagers", "Main game, by wager", found.main_wagers, _ABOUT_MAIN_WAGERS)
    yield _theory(found)
    yield _live(found)


def _named(found: Performance, digest: str) -> Row:
    rules = found.rules.get(digest)
    if rules is None:
        return {"rules_hash": digest}
    paytable = paytable_name(rules) or ("none" if game_of(rules).pays_whole_pot else "in the rules")
    return {"rules": rules.name, "rules_hash": digest, "paytable": paytable, "currency": rules.currency}


def _amounts(takings: Takings) -> Row:
    return asdict(takings) | {"house_win": takings.house_win}


def _summary(found: Performance, rows: list[Row]) -> Section:
    columns = (
        *_TAKINGS,
        Column("adjustments", "Adjustments to players", "money"),
        Column("adjusted_house_win", "Adjusted house win", "money"),
    )
    parts = [row | {"adjustments": 0, "adjusted_house_win": row["house_win"]} for row in rows]
    parts += [
        _amounts(Takings()) | {"currency": currency, "adjustments": amount, "adjusted_house_win": -amount}
        for currency, amount in found.adjustments.items()
    ]
    note = (
        "Money counts when a round ends, and an adjustment when it is approved. Wagered is every stake and "
        "fee of the settled rounds. Won is all that went back to the players, stakes and jackpot prizes "
        "included. House win is wagered, less won, less side bets paid on void rounds."
    )
    if names := found.open_rounds:
        when = "Open when the period ended" if found.period_ended else "Still open"
        note += f" {when}, and so not counted: {', '.join(names)}."
    return Section("summary", "Totals", columns, totals_of(parts, columns), note=note)


def _recorded(found: Performance) -> Section:
    columns = (
        Column("day", "Counts in gaming day"),
        Column("dealt", "Dealt on"),
        Column("table", "Table"),
        CURRENCY,
        Column("rounds", "Rounds", "count"),
        Column("misdeals", "Misdeals", "count"),
        Column("irregular", "Irregular", "count"),
        Column("mispaid", "Overpaid, less underpaid", "money"),
        Column("prizes_held", "Prizes held", "money"),
        Column("prizes_paid", "Prizes paid on approval", "money"),
    )
    rows = [
        place._asdict()
        | asdict(sums)
        | {"day": place.day.isoformat(), "dealt": place.dealt and place.dealt.isoformat()}
        for place, sums in found.recorded.items()
    ]
    rows.sort(key=lambda row: (row["day"], row["dealt"] or "", row["table"]))
    return Section("by_hand", "Dealt by hand", columns, rows, totals_of(rows, columns), _ABOUT_RECORDED)


def _with_return(rows: list[Row]) -> list[Row]:
    return [row | {_ACTUAL.key: row["won"] / row["wagered"] if row["wagered"] else None} for row in rows]


def _wagers(
    found: Performance, key: str, title: str, sums: dict[tuple[str, str], Stakes], note: str
) -> Section:
    columns = (*_RULES, Column("wager", "Wager"), CURRENCY, _WAGERED, _WON, _ACTUAL)
    rows = [
        _named(found, digest) | {"wager": name} | asdict(stakes) for (digest, name), stakes in sums.items()
    ]
    rows.sort(key=lambda row: (row["rules"], row["rules_hash"], row["wager"] != MAIN, row["wager"]))
    return Section(key, title, columns, _with_return(rows), _with_return(totals_of(rows, columns)), note)


def _theory(found: Performance) -> Section:
    columns = (
        *_RULES,
        Column("wager", "Wager"),
        CURRENCY,
        Column("stake", "At a stake of", "money"),
        Column("return_per_wagered", "Return per unit wagered", "share"),
        Column("return_per_ante", "Return per Ante", "share"),
        Column("basis", "Basis", "text"),
        Column("pays", "Pays", "text"),
    )
    rows = [
        _named(found, digest)
        | {
            "wager": one.wager,
            "stake": one.stake,
            "return_per_wagered": one.per_wagered,
            "return_per_ante": one.per_ante,
            "basis": one.basis,
            "pays": _pays(rules, one.wager),
        }
        for digest, rules in sorted(found.rules.items(), key=lambda item: item[1].name)
        for one in found.returns[digest]
    ]
    note = "Where a cap or rounding makes the return depend on the Ante, the least and greatest are given."
    return Section("theory", "Theoretical return", columns, rows, note=note)


def _pays(rules: Rules, wager: str) -> str | None:
    """Its paytable, and the terms that change what it pays. A main game of several wagers has only terms."""
    description = describe(ENGLISH, rules)
    pays = description.paytables.get(wager)
    lines = [
        f"{hand.replace('_', ' ')} {ENGLISH.reward(rules.currency, reward)}".removesuffix(
            f" {rules.currency.code}"
        )
        for hand, reward in (pays.lines if pays else ())
    ]
    lines += [term.short for term in description.terms if term.short and (term.side_bet or MAIN) == wager]
    return "; ".join(lines) or None


def _live(found: Performance) -> Section:
    columns = (
        Column("table", "Table"),
        *_RULES,
        _PAYTABLE,
        Column("from", "Live from", "time"),
        Column("until", "Until", "time"),
        Column("change", "Change"),
        Column("approved_by", "Approved by"),
    )
    rows = [
        _named(found, live.tenure.rules)
        | {
            "table": live.table,
            "from": live.tenure.since,
            "until": live.until,
            "change": live.tenure.change,
            "approved_by": live.tenure.approved_by,
        }
        for live in found.live
    ]
    note = "Rules with no end were still live when the period ended. Suspensions are in the events report."
    return Section("live", "Live dates", columns, rows, note=note)
