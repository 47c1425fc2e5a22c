"""The jackpot meters as they stand, and what an approver should know of a change to one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.controls.meter_changes import EMPTY, effect, faults, obstacle
from housebook.audit.controls.meters import currencies_of, held
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import meter_key
from housebook.audit.log.entries import ChangeProposed, MeterChange, MeterProposed
from housebook.engine.money import Currency
from housebook.engine.round import Meter

EARLIER_COMPARED = 100  # of the latest meter changes, in looking for a repeat


class MeterStatus(NamedTuple):
    name: str
    currency: Currency
    meter: Meter | None  # None until it has a balance
    resets: dict[str, int]  # by each table that plays for it and is not closed
    waiting: list[str]  # the ids of the proposals to change it


def standings(history: History) -> dict[str, MeterStatus]:
    """Every meter that has a balance, a table or a waiting change, by its key."""
    state, currencies = history.state, currencies_of(history.state)
    resets: dict[str, dict[str, int]] = defaultdict(dict)
    waiting: dict[str, list[str]] = defaultdict(list)
    for name, table in sorted(history.tables.items()):
        rules = state.stored_rules(table.tenure.rules)
        if table.status != "closed" and (terms := games.jackpot(rules)):
            resets[meter_key(rules) or ""][name] = terms.reset
    for change in state.changes.values():
        if isinstance(made := change.proposal, MeterProposed):
            for key in made.keys:
                waiting[key].append(made.change)
    return {
        key: MeterStatus(
            key.partition("/")[0], currencies[key], state.meters.get(key), resets[key], waiting[key]
        )
        for key in sorted({*state.meters, *resets, *waiting})
    }


class MeterEffect(NamedTuple):
    change: MeterChange
    currency: Currency
    tables: list[str]  # that play for it now


def meter_effects(history: History, record: ChangeRecord, made: MeterProposed) -> tuple[MeterEffect, ...]:
    """What its approval did, or what one would do now."""
    meters = standings(history)
    changes = record.meters
    if record.is_waiting and next(faults(history.state, made), None) is None:
        changes = effect(history.state, made)
    return tuple(
        MeterEffect(change, made.money, list(status.resets) if status else [])
        for change in changes
        for status in [meters.get(made.key_of(change.name))]
    )


def meter_change_warnings(history: History, made: MeterProposed) -> Iterator[str]:
    """Of a proposal that waits. They name no running figure, so that a yes to them holds on a busy floor."""
    state, money, meters = history.state, made.money.labelled, standings(history)
    if found := obstacle(state, made):
        yield f"this cannot be approved now. {found[1].rstrip('.')}"
        if found[0] != "meter_in_play":
            return
    yield from _repeats(history, made)
    coming = {
        meter_key(state.stored_rules(change.proposal.rules))
        for change in state.changes.values()
        if isinstance(change.proposal, ChangeProposed)
    }
    changes = effect(state, made)
    for change in changes:
        name, key = change.name, made.key_of(change.name)
        resets = meters[key].resets if key in meters else {}
        before, after = change.before or EMPTY, change.after
        if after is None:
            if resets:
                tables, seed = ", ".join(resets), money(max(resets.values()))
                yield f"{name} is still played for at {tables}, so the house will seed it again with {seed}"
            continue
        if held(after) > held(before) and not resets and key not in coming:
            yield f"no table plays for the meter {name}, and no proposed rules do. Check its name"
        if after.amount < (reset := max(resets.values(), default=0)) and after.amount != before.amount:
            yield f"this leaves {name} below its reset of {money(reset)}"
    source = changes[0].before or EMPTY
    if made.seen and source.amount < made.seen.amount:
        yield f"{made.meter} has fallen since this was proposed. Check that the change is still right"
    if made.action == "correct":
        added = (made.amount or 0) + made.reserve
        if added < 0:
            yield f"this takes {money(-added)} out of the jackpot, which no player can then win"
        elif added > held(source):
            yield f"this more than doubles {made.meter}. A correction is added, and is not the new balance"


def _repeats(history: History, made: MeterProposed) -> Iterator[str]:
    for name in history.index.meter_changes[-EARLIER_COMPARED:]:
        if name != made.change and history.status(name) in ("pending", "approved"):
            other = history.change(name)
            if isinstance(other.proposal, MeterProposed) and _act(other.proposal) == _act(made):
                yield f"this repeats {name} ({other.status}), for the same meter and the same amount"


def _act(made: MeterProposed) -> tuple[object, ...]:
    return made.action, made.keys, made.amount, made.reserve


def meter_summary(made: MeterProposed) -> str:
    """Such as `Move 500.00 USD from the meter main to grand`."""
    money, name = made.money.labelled, made.meter
    if made.action == "open":
        reserve = f", with a reserve of {money(made.reserve)}" if made.reserve else ""
        return f"Open the meter {name} at {money(made.amount or 0)}{reserve}"
    if made.amount is None:
        return f"Move all of the meter {name}, with its reserve, to {made.to}"
    parts = ((made.amount, f"the meter {name}"), (made.reserve, f"the reserve of {name}"))
    if made.action == "move":
        moved = " and ".join(f"{money(units)} from {where}" for units, where in parts if units)
        return f"Move {moved} to {made.to}"
    text = ", and ".join(
        f"add {money(units)} to {where}" if units > 0 else f"take {money(-units)} from {where}"
        for units, where in parts
        if units
    )
    return text[:1].upper() + text[1:]


def balance_text(meter: Meter | None, money: Currency) -> str:
    if meter is None:
        return "no balance"
    return money.labelled(meter.amount) + f", reserve {money.text(meter.reserve)}" * bool(meter.reserve)
