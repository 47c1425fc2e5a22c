"""Amounts said to be paid that are more likely typing slips. Once logged, they count in the house's win."""

from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.round import SeatResult

_GAIN_IN_STAKES = 100  # more than a royal flush wins in Caribbean stud
_LOSS_IN_STAKES = 10
_SLIPS = (10, 100, 1000)


def require_likely(seat: int, settled: SeatResult, paid: int, currency: Currency, otherwise: str) -> None:
    """`otherwise` says how to record one that did happen. The seat's net includes any jackpot prize."""
    if paid == settled.net:
        return
    staked, net, money = sum(wager.stake for wager in settled.wagers), settled.net, currency.labelled
    if net and paid % net == 0 and paid // net in _SLIPS:
        why = f"exactly {paid // net} times the {money(net)} that the rules give"
    elif paid >= max(_GAIN_IN_STAKES * staked, _SLIPS[0] * net) or paid <= -_LOSS_IN_STAKES * staked:
        why = f"far beyond its stakes of {money(staked)}, for which the rules give {money(net)}"
    else:
        return
    message = f"Seat {seat}: A net of {money(paid)} is {why}. Check the decimal point. "
    raise Refusal("unlikely_payment", f"{message}If it was really paid, {otherwise}.")
