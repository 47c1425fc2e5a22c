"""What the floor answers a table with. It is defined here so that it can be shown without the floor."""

from typing import Literal

from housebook.engine.money import Currency
from housebook.engine.view import View


class RoundView(View, frozen=True):
    round: str
    status: Literal["open", "settled", "void"]
    rules_hash: str
    commitment: str
    client_seed: str
    currency: Currency
    exchange_sizes: list[int]
    deadline: str | None  # for the seat whose turn it is
