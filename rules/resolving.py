"""From merged settings to the one complete document that the engine plays, and what is wrong with it."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from housebook.engine.cards import RANKS
from housebook.engine.money import Currency
from housebook.engine.playable import MOST_SEATS, faults, winning_categories
from housebook.engine.ranking import CATEGORIES
from housebook.engine.rules import (
    MILLION,
    SEMANTICS,
    CaribbeanRules,
    Deck,
    Exchange,
    FivePlusOne,
    Jackpot,
    Limits,
    Paytable,
    Prize,
    Rules,
    ShowdownRules,
    SideBets,
    Timeout,
)
from housebook.rules import pays, schemas, spellings
from housebook.rules.finding import shipped
from housebook.rules.problems import Keys, Place, Problem
from housebook.rules.settings import FIVE_PLUS_ONE, JACKPOT, Settings

_ONLY_IN = {
    "caribbean": ("paytable", "bet_multiple", "dealer_qualifies", "exchange", "max_payout", "side_bets"),
    "showdown": ("cards", "call_multiple"),
}
# A fault that the engine finds at one key can have its cause at these.
_CAUSES: dict[str, tuple[Keys, ...]] = {
    "seats": (("exchange", "fees"), ("cards",), ("deck", "decks"), ("deck", "jokers")),
    "paytable": (("deck",), ("dealer_qualifies",)),
    "side_bets": (("deck",),),
}


def resolve(settings: Settings) -> Rules:
    """The rules are of use only if this adds nothing to `settings.problems`."""
    game = settings.values.get("game")
    for owner, keys in _ONLY_IN.items():
        for key in keys:
            if game and game != owner and key in settings.values:
                settings.refuse((key,), f"{key} belongs to {owner} games, and this is a {game} game")
    if not game:
        settings.unknown.add(())
    builder = _Builder(settings)
    rules = builder.showdown() if game == "showdown" else builder.caribbean()
    if "seats" not in settings.values:
        while rules.seats > 2 and any(fault.path == ("seats",) for fault in faults(rules)):
            rules = replace(rules, seats=rules.seats - 1)
    for keys, message in faults(rules):
        causes = _CAUSES.get(keys[0], ())
        if keys[:3] == (*JACKPOT, "prizes"):
            causes += ((*JACKPOT, "reset"),)
        # A missing hand is certain even beside a hand at fault, since that has a stand-in.
        if not any(map(settings.in_doubt, causes if keys == ("paytable",) else (keys, *causes))):
            settings.problems.append(_blame(settings, keys, causes).problem(message))
    return rules


def _blame(settings: Settings, keys: Keys, causes: tuple[Keys, ...]) -> Place:
    """The line to mend: in the variant's own file, if it has a part in the fault."""
    table = settings.place(("paytable", "pays"))
    if keys == ("paytable",) and table.file not in (*shipped("paytable"), *shipped("variant")):
        return table
    outward = [keys[:length] for length in range(len(keys) - 1, 0, -1)]
    places = [settings.places[each] for each in (keys, *causes, *outward) if each in settings.places]
    return next((place for place in places if place.file == settings.file), settings.place(keys))


class _Builder:
    """Where a value is at fault a stand-in takes its place, so that the others can be judged."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.currency: Currency = settings.values.get("currency") or spellings.currency("USD")

    def value(self, *keys: str, stand_in: Any = None) -> Any:
        if (value := self.settings.get(keys)) is not None:
            return value
        part = schemas.schema("variant")
        for key in keys:
            part = part["properties"][key]
        if "default" in part:
            return part["default"]
        if not self.settings.in_doubt(keys):
            self.settings.refuse(keys, f"{'.'.join(keys)} is missing")
        return stand_in

    def amount(self, *keys: str) -> int:
        self.value(*keys)
        units = self.settings.read(keys, self.currency.units)
        return 1 if units is None else units

    def limits(self, *keys: str) -> Limits:
        return Limits(self.amount(*keys, "min"), self.amount(*keys, "max"))

    def table(self) -> dict[str, Any]:
        values = self.settings.values
        wild = {rank.replace("10", "T") for rank in self.value("deck", "wild_ranks")}
        timeout = Timeout(self.value("timeout", "seconds"), self.value("timeout", "action"))
        return {
            "semantics": SEMANTICS,
            "name": values.get("name", ""),
            "description": values.get("description", ""),
            "currency": self.currency,
            "seats": values.get("seats", MOST_SEATS),
            "ante": self.limits("ante"),
            "deck": Deck(
                self.value("deck", "decks"),
                self.value("deck", "jokers"),
                tuple(sorted(wild, key=RANKS.index)),
            ),
            "timeout": None if values.get("timeout", {}) is None else timeout,
        }

    def showdown(self) -> ShowdownRules:
        return ShowdownRules(
            **self.table(), cards=self.value("cards"), call_multiple=self.value("call_multiple")
        )

    def caribbean(self) -> CaribbeanRules:
        get = self.settings.get
        return CaribbeanRules(
            **self.table(),
            paytable=self.paytable(),
            bet_multiple=self.value("bet_multiple"),
            dealer_qualifies=self.value("dealer_qualifies"),
            exchange=None if get(("exchange",)) is None else self.exchange(),
            max_payout=self.settings.read(("max_payout",), self.currency.units),
            side_bets=SideBets(
                None if get(FIVE_PLUS_ONE) is None else self.five_plus_one(),
                None if get(JACKPOT) is None else self.jackpot(),
            ),
        )

    def paytable(self) -> Paytable:
        keys = ("paytable", "pays")
        stand_ins = {hand: (1, 1) for hand in CATEGORIES if self.settings.in_doubt((*keys, hand))}
        return Paytable(
            self.settings.get(("paytable", "name")) or "", stand_ins | (self.settings.get(keys) or {})
        )

    def exchange(self) -> Exchange:
        fees = self.value("exchange", "fees", stand_in={})
        if self.settings.in_doubt(("exchange", "fees")):
            self.settings.unknown.add(("exchange", "forces_bet"))
        return Exchange(dict(sorted(fees.items())), tuple(sorted(set(self.value("exchange", "forces_bet")))))

    def five_plus_one(self) -> FivePlusOne:
        table = self.value(*FIVE_PLUS_ONE, "pays", stand_in={})
        return FivePlusOne(
            self.limits(*FIVE_PLUS_ONE, "stake"), {hand: odds for hand, odds in table.items() if odds}
        )

    def jackpot(self) -> Jackpot:
        hands = list(self.value(*JACKPOT, "prizes", stand_in={}))
        prizes = {hand: self.settings.read((*JACKPOT, "prizes", hand), self.prize) for hand in hands}
        self.value(*JACKPOT, "contribution")
        return Jackpot(
            meter=self.value(*JACKPOT, "meter"),
            stake=self.amount(*JACKPOT, "stake"),
            contribution_millionths=self.settings.read((*JACKPOT, "contribution"), spellings.millionths) or 0,
            reset=self.amount(*JACKPOT, "reset"),
            prizes={hand: prize for hand, prize in prizes.items() if prize is not None},
        )

    def prize(self, text: str) -> Prize:
        if text.endswith("%"):
            return Prize(share_millionths=spellings.millionths(text))
        return Prize(amount=self.currency.units(text))


def warnings(settings: Settings, rules: Rules) -> Iterator[Problem]:
    """What can be played, but may not be meant."""
    if not isinstance(rules, CaribbeanRules):
        return
    yield from pays.odds_out_of_order(settings, ("paytable", "pays"))
    yield from pays.odds_out_of_order(settings, (*FIVE_PLUS_ONE, "pays"))
    if jackpot := rules.side_bets.jackpot:
        at_reset = {
            hand: prize.amount + Fraction(jackpot.reset * prize.share_millionths, MILLION)
            for hand, prize in jackpot.prizes.items()
        }
        yield from pays.out_of_order(settings, (*JACKPOT, "prizes"), at_reset)
    if rules.max_payout is not None and (message := _cap_bites(rules, rules.max_payout)):
        causes = (("ante", "max"), ("paytable",), ("bet_multiple",))
        yield _blame(settings, ("max_payout",), causes).problem(message)


def _cap_bites(rules: CaribbeanRules, cap: int) -> str | None:
    hand = max(reversed(winning_categories(rules)), key=lambda hand: Fraction(*rules.paytable.pays[hand]))
    won, staked = rules.paytable.pays[hand]
    first = -(-(cap + 1) * staked // (won * rules.bet_multiple))  # winnings are rounded down
    if first > rules.ante.max:
        return None
    text = rules.currency.text
    when = f"from an Ante of {text(first)}: above {text(first - 1)},"
    when = when if first > rules.ante.min else "at every Ante:"
    return f"the cap (max_payout) of {rules.currency.labelled(cap)} bites {when} {hand} is not paid in full"
