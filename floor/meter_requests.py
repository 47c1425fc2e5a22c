"""From what a person types about a jackpot meter to the proposal that is logged."""

import re
from typing import NamedTuple

from housebook.audit.controls.meters import currencies_of
from housebook.audit.controls.state import State
from housebook.audit.log.entries import Header, MeterAction, MeterProposed
from housebook.engine.currencies import DECIMALS
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.side_bet_faults import METER_NAME


class MeterRequest(NamedTuple):
    """Amounts are decimals, as typed. A move with neither of them takes everything."""

    action: MeterAction
    meter: str
    amount: str | None = None
    reserve: str | None = None
    to: str | None = None
    currency: str | None = None  # a code, where the log cannot tell


def meter_proposal(state: State, header: Header, request: MeterRequest, reason: str) -> MeterProposed:
    name, to = _name(request.meter), None if request.to is None else _name(request.to)
    money = _currency(state, name, request.currency)
    if to and (theirs := _currency(state, to, money.code)) != money:
        raise Refusal(
            "meter_decimals",
            f"{name} counts {money.code} with {money.decimals} decimals, and {to} with {theirs.decimals}. "
            "Correct the one, and open or correct the other.",
        )
    amount, reserve = (0 if text is None else money.units(text) for text in (request.amount, request.reserve))
    return MeterProposed(
        **header,
        change=state.next_adjustment,
        action=request.action,
        meter=name,
        to=to,
        amount=None if request.amount is None and request.reserve is None else amount,
        reserve=reserve,
        currency=money.code,
        decimals=money.decimals,
        seen=state.meters.get(f"{name}/{money.code}"),
        reason=reason,
    )


def _name(typed: str) -> str:
    if not re.fullmatch(METER_NAME, name := typed.strip().lower()):
        why = "a-z, then up to 31 of a-z, 0-9, _ and -"
        raise Refusal("bad_meter_name", f"{typed[:40]!r} is no meter's name: {why}.")
    return name


def _currency(state: State, name: str, typed: str | None) -> Currency:
    known = {it.code: it for key, it in currencies_of(state).items() if key.partition("/")[0] == name}
    if typed is None:
        if len(known) == 1:
            return next(iter(known.values()))
        doubt = (
            f"has the meter {name} in {' and '.join(sorted(known))}" if known else f"knows no meter {name}"
        )
        raise Refusal("currency_needed", f"This log {doubt}. Check the name, or give the currency.")
    if (code := typed.strip().upper()) not in (*known, *DECIMALS):
        raise Refusal("bad_value", f"{typed[:20]!r} is not a known currency. Use its code, such as EUR.")
    return known.get(code) or Currency(code, DECIMALS[code])
