"""The sections of the surveillance report."""

from collections.abc import Iterator

from msgspec.structs import asdict

from housebook.audit.log.entries import RoundStarted
from housebook.language.sections import Column, Row, Section
from housebook.present.reports.tables import CURRENCY, added_up, summable, totals_of
from housebook.reports.surveillance import Mispayment, Post, Surveillance

_TABLE, _CROUPIER = Column("table", "Table"), Column("croupier", "Croupier", "text")
_HAND, _HANDS = Column("hand", "Hand"), Column("hands", "Hands", "count")
_MISPAID = (
    Column("overpaid_hands", "Hands overpaid", "count"),
    Column("overpaid", "Overpaid", "money"),
    Column("underpaid_hands", "Hands underpaid", "count"),
    Column("underpaid", "Underpaid", "money"),
)
_SUMS = (
    Column("rounds", "Rounds", "count"),
    Column("misdeals", "Misdeals", "count"),
    Column("irregular", "Irregular", "count"),
    _HANDS,
    Column("unstated", "Payment not given", "count"),
    *_MISPAID,
)
_ROUND = (
    Column("round", "Round"),
    Column("number", "Table's number"),
    Column("dealt", "Dealt", "time"),
    _CROUPIER,
)
_SEAT = (*_ROUND, Column("seat", "Seat", "number"), Column("player", "Player", "text"), _HAND, CURRENCY)


def sections(found: Surveillance) -> Iterator[Section]:
    mispaid = [_mispayment(it) for it in found.mispayments]
    nothing = dict.fromkeys(summable(_SUMS), 0)
    hands = [nothing | _at(post) | {"hand": kind, "hands": n} for (post, kind), n in found.hands.items()]
    hands += [nothing | row for row in mispaid]
    parts = hands + [nothing | _at(post) | asdict(sums) for post, sums in found.dealing.items()]
    notes = {
        _TABLE: "Rounds dealt by hand and recorded in the period, as they stood at its end. Their cards and "
        "payments are the table's word. A hand whose payment was not given is taken as paid rightly.",
        _CROUPIER: "The most overpaid come first. An empty croupier is a round that names none.",
    }
    for by, note in notes.items():
        rows = added_up(parts, [by.key], summable(_SUMS))
        rows = _worst_first(rows) if by is _CROUPIER else rows
        yield Section(
            f"{by.key}s", f"By {by.key}", (by, CURRENCY, *_SUMS), rows, totals_of(rows, _SUMS), note
        )
    yield _by_hand(hands)

    adjusted = Column("adjusted", "Adjusted", "money")
    columns: tuple[Column, ...] = (*_SEAT, _MISPAID[1], _MISPAID[3], adjusted)
    note = (
        "One that an adjustment has settled is still a mispayment. So is a prize that was handed over and "
        "is not approved. A positive adjustment went to the player."
    )
    yield Section("mispayments", "Mispayments", columns, mispaid, totals_of(mispaid, columns), note)
    misdeals = [
        _at(it.post)
        | _dealt(it.started)
        | {"round": it.ended.round, "origin": it.origin, "kind": it.ended.misdeal, "reason": it.ended.reason}
        for it in found.misdeals
    ]
    columns = (*_ROUND, Column("kind", "Kind"), Column("reason", "Reason", "text"))
    yield Section("misdeals", "Misdeals", columns, misdeals)
    if found.earlier:
        rows = [_mispayment(it) | {"change": it.excess} for it in found.earlier]
        columns = (*_SEAT, Column("change", "Change in paid less due", "money"))
        note = (
            "Payments, corrections and prizes of this period, for rounds that were recorded before it. "
            "They are in no figure above. A period that holds both the round and the change counts them."
        )
        yield Section("earlier", "Changes to earlier rounds", columns, rows, totals_of(rows, columns), note)


def _by_hand(parts: list[Row]) -> Section:
    sums = (_HANDS, *_MISPAID)
    everyone = {(it["hand"], it["currency"]): it for it in added_up(parts, ["hand"], summable(sums))}
    rows = [it for it in added_up(parts, ["croupier", "hand"], summable(sums)) if _wrong(it)]
    for row in rows:
        whole = everyone[row["hand"], row["currency"]]
        others = whole["hands"] - row["hands"]
        row["share"] = _wrong(row) / row["hands"] if row["hands"] else None
        row["others_share"] = (_wrong(whole) - _wrong(row)) / others if others else None
    shares = Column("share", "Mispaid", "share"), Column("others_share", "By the others", "share")
    note = (
        "Each kind of hand that a croupier mispaid, and how often the other croupiers of this report mispaid "
        "that kind. A hand is the player's, as last corrected."
    )
    columns = (_CROUPIER, _HAND, CURRENCY, *sums, *shares)
    return Section("hands", "By croupier and hand", columns, _worst_first(rows), note=note)


def _wrong(row: Row) -> int:
    return int(row["overpaid_hands"] + row["underpaid_hands"])


def _worst_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row["currency"].code, -row["overpaid"], -row["underpaid"]))


def _at(post: Post) -> Row:
    return post._asdict() | {"croupier": post.croupier or ""}


def _dealt(started: RoundStarted | None) -> Row:
    return (
        {"number": started.by_hand.number, "dealt": started.dealt_at} if started and started.by_hand else {}
    )


def _mispayment(it: Mispayment) -> Row:
    return (
        _at(it.post)
        | _dealt(it.started)
        | {
            "round": it.round,
            "origin": it.origin,
            "seat": it.seat,
            "player": it.player,
            "hand": it.hand or "",
        }
        | {"overpaid_hands": int(it.excess > 0), "overpaid": max(0, it.excess)}
        | {"underpaid_hands": int(it.excess < 0), "underpaid": max(0, -it.excess), "adjusted": it.adjusted}
    )
