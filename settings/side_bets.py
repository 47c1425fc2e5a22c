"""`side_bets` in a rule file, for any game: its schema, and how it is read and written."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, Literal

from msgspec.structs import asdict

from housebook.engine.errors import Refusal
from housebook.engine.money import Currency, percentage
from housebook.engine.ranking import RANKINGS, Ranking
from housebook.engine.rules import MILLION, CardCounts, Deck, Jackpot, OddsBet, Prize, SideBets
from housebook.engine.side_bet_faults import SIDE_BET_NAME
from housebook.engine.side_bets import FIVE_PLUS_ONE, JACKPOT, USUAL_CARDS, offers
from housebook.settings import spellings
from housebook.settings.builder import JACKPOT_KEYS, RulesBuilder
from housebook.settings.pay_lines import LABEL_SCHEMA, PAYTABLE_SCHEMA, read_label, read_pay, written_pay
from housebook.settings.problems import Keys, quoted
from housebook.settings.reader import Settings
from housebook.settings.rule_format import RuleWarning
from housebook.settings.schema import Schema
from housebook.settings.values import OneLine, WrittenAmount, written_limits

_ROOT = ("side_bets",)
FIVE_PLUS_ONE_KEYS = (*_ROOT, FIVE_PLUS_ONE)  # its `pays` are by category, and are inherited line by line

_FOR_ONE = re.compile(r"([0-9]{1,9}) *for *1", re.IGNORECASE)


def _schema() -> Schema:
    """The file gives each part once, and this puts it wherever it belongs."""
    parts = json.loads(files(__package__).joinpath("side_bets.schema.json").read_bytes())
    whole: Schema = parts["side_bets"]
    five_plus_one, jackpot = (whole["properties"][name]["properties"] for name in (FIVE_PLUS_ONE, JACKPOT))
    other = whole["additionalProperties"]["properties"]
    other["pays"] |= PAYTABLE_SCHEMA
    for table in (five_plus_one["pays"], jackpot["prizes"], jackpot["envy"]):
        line = table["additionalProperties"]
        table["properties"] = {hand: {"description": text} | line for hand, text in parts["hands"].items()}
    for bet in (five_plus_one, other):
        bet |= parts["at_odds"]
    for bet in (five_plus_one, jackpot, other):
        bet |= parts["every_bet"] | {"label": LABEL_SCHEMA}
    whole["propertyNames"]["pattern"] = f"^{SIDE_BET_NAME}$"
    return whole


SCHEMA = _schema()


def _others(settings: Settings) -> list[Keys]:
    given = settings.get(_ROOT) or {}
    names = [name for name in given if name not in USUAL_CARDS and isinstance(given[name], dict)]
    return [(*_ROOT, name) for name in sorted(names)]


def _ranking(settings: Settings, keys: Keys, of_game: Ranking) -> Ranking:
    return settings.get((*keys, "ranking")) or of_game


def pay_keys(settings: Settings, ranking: Ranking) -> dict[Keys, Ranking]:
    """For `RuleFormat.pay_keys`. `ranking` is the game's."""
    return {(*keys, "pays"): _ranking(settings, keys, ranking) for keys in _others(settings)}


def amounts(settings: Settings) -> list[Keys]:
    """For `RuleFormat.amounts`."""
    stakes = [
        (*bet, "stake", end) for bet in (FIVE_PLUS_ONE_KEYS, *_others(settings)) for end in ("min", "max")
    ]
    lines = [
        (*JACKPOT_KEYS, table, hand)
        for table in ("prizes", "envy")
        for hand, text in (settings.get((*JACKPOT_KEYS, table)) or {}).items()
        if text and not text.endswith("%") and not _FOR_ONE.fullmatch(text)
    ]
    return [*stakes, (*JACKPOT_KEYS, "stake"), (*JACKPOT_KEYS, "reset"), *lines]


def build(builder: RulesBuilder, ranking: Ranking = "five_card") -> SideBets:
    """`ranking` is the game's."""
    settings = builder.settings
    _refuse_idle_removals(settings)
    return SideBets(
        None if settings.get(FIVE_PLUS_ONE_KEYS) is None else _odds_bet(builder, FIVE_PLUS_ONE_KEYS, ranking),
        None if settings.get(JACKPOT_KEYS) is None else _jackpot(builder, ranking),
        {keys[-1]: _odds_bet(builder, keys, ranking) for keys in _others(settings)},
    )


def _refuse_idle_removals(settings: Settings) -> None:
    """A slip in the name would leave on offer the bet that was meant to go."""
    ever_given = {keys[1] for keys in settings.places if keys[:1] == _ROOT and keys[2:]}
    for name, terms in list((settings.get(_ROOT) or {}).items()):
        if terms is None and name not in (*ever_given, *USUAL_CARDS) and not settings.in_doubt(("extends",)):
            there = f". It inherits {', '.join(sorted(ever_given))}" if ever_given else ""
            settings.refuse((*_ROOT, name), f"there is no side bet called {name} to remove{there}")


def _every_bet(builder: RulesBuilder, keys: Keys, ranking: Ranking) -> dict[str, Any]:
    settings = builder.settings
    if settings.in_doubt((*keys, "ranking")) or settings.in_doubt(("ranking",)):
        settings.unknown.add((*keys, "cards"))  # how many it takes is not known
    given = settings.get((*keys, "cards"))
    cards = None if given is None else CardCounts(**given)
    return {
        "cards": None if cards == USUAL_CARDS.get(keys[-1]) else cards,  # one meaning has one hash
        "ranking": _ranking(settings, keys, ranking),
        "label": read_label(builder, (*keys, "label")),
    }


def _odds_bet(builder: RulesBuilder, keys: Keys, ranking: Ranking) -> OddsBet:
    settings, terms = builder.settings, _every_bet(builder, keys, ranking)
    builder.value(*keys, "pays")
    if keys == FIVE_PLUS_ONE_KEYS:
        pays = {hand: odds for hand, odds in (settings.get((*keys, "pays")) or {}).items() if odds}
    else:
        pays = read_pay(builder, (*keys, "pays"), terms["ranking"]) or {}
        while pays and next(iter(pays.values())) == "lost" and not settings.in_doubt((*keys, "pays")):
            del pays[next(iter(pays))]  # the lowest line, which says what no line would
    on_fold: Literal["stands", "lost"] = settings.get((*keys, "on_fold")) or "stands"
    return OddsBet(builder.limits(*keys, "stake"), pays, on_fold=on_fold, **terms)


def _jackpot(builder: RulesBuilder, ranking: Ranking) -> Jackpot:
    settings, currency = builder.settings, builder.currency
    stake = builder.amount(*JACKPOT_KEYS, "stake")

    def prize(text: str) -> Prize:
        if text.endswith("%"):
            return Prize(share_millionths=spellings.millionths(text))
        if times := _FOR_ONE.fullmatch(text):
            return Prize(amount=int(times[1]) * stake, for_one=int(times[1]))
        if re.search(r"[0-9] *(to|for|:) *[0-9]", text, re.IGNORECASE):
            why = "The jackpot's stake is spent, so a multiple of it is written such as 300 for 1"
            raise Refusal("bad_value", f"{quoted(text)} is not a prize. {why}")
        return Prize(amount=currency.units(text))

    def by_hand(key: str, reader: Any) -> dict[Any, Any]:
        hands = list(settings.get((*JACKPOT_KEYS, key)) or ())
        read = {hand: settings.read((*JACKPOT_KEYS, key, hand), reader) for hand in hands}
        return {hand: value for hand, value in read.items() if value is not None}

    builder.value(*JACKPOT_KEYS, "prizes")
    builder.value(*JACKPOT_KEYS, "contribution")
    return Jackpot(
        meter=builder.value(*JACKPOT_KEYS, "meter"),
        stake=stake,
        contribution_millionths=settings.read((*JACKPOT_KEYS, "contribution"), spellings.millionths) or 0,
        reset=builder.amount(*JACKPOT_KEYS, "reset"),
        prizes=by_hand("prizes", prize),
        envy=by_hand("envy", currency.units),
        reserve_millionths=settings.read((*JACKPOT_KEYS, "reserve"), spellings.millionths) or 0,
        **_every_bet(builder, JACKPOT_KEYS, ranking),
    )


def warnings(side_bets: SideBets) -> Iterator[RuleWarning]:
    """For `RuleFormat.warnings`."""
    jackpot = side_bets.jackpot
    shares = [prize.share_millionths for prize in jackpot.prizes.values()] if jackpot else []
    if jackpot and jackpot.reserve_millionths and MILLION not in shares:
        message = "no prize is 100% of the meter, so these rules never pay out the reserve"
        yield RuleWarning((*JACKPOT_KEYS, "reserve"), ((*JACKPOT_KEYS, "prizes"),), message)


def written(side_bets: SideBets, currency: Currency, deck: Deck | None = None) -> dict[str, Any] | str:
    """Such that it loads to the same rules. `deck` is needed if it can make five of a kind."""
    bets: dict[str, Any] = {}
    for name, (terms, _) in offers(side_bets).items():
        bet = bets[name] = {"label": OneLine(terms.label)} if terms.label else {}
        if terms.cards:
            bet["cards"] = OneLine({holder: count for holder, count in asdict(terms.cards).items() if count})
            bet["ranking"] = terms.ranking
        if isinstance(terms, Jackpot):
            bet |= _written_jackpot(terms, currency)
            continue
        bet["stake"] = written_limits(terms.stake, currency)
        if terms.cards or terms.on_fold == "lost":
            bet["on_fold"] = terms.on_fold
        five_of_a_kind = bool(deck and deck.allows_five_of_a_kind)
        pays = written_pay(terms.pays, terms.ranking, five_of_a_kind=five_of_a_kind)
        bet["pays"] = (
            {hand: pays[hand] for hand in pays if hand in terms.pays} if name in USUAL_CARDS else pays
        )
    return bets or "none"


def _written_jackpot(jackpot: Jackpot, currency: Currency) -> dict[str, Any]:
    def amount(units: int) -> WrittenAmount:
        return WrittenAmount(currency.text(units))

    def prize(won: Prize) -> str:
        if won.for_one:
            return f"{won.for_one} for 1"
        return amount(won.amount) if won.amount else percentage(won.share_millionths)

    hands = RANKINGS[jackpot.ranking][::-1]
    terms = {
        "meter": jackpot.meter,
        "stake": amount(jackpot.stake),
        "contribution": percentage(jackpot.contribution_millionths),
        "reserve": jackpot.reserve_millionths and percentage(jackpot.reserve_millionths),
        "reset": amount(jackpot.reset),
        "prizes": {hand: prize(jackpot.prizes[hand]) for hand in hands if hand in jackpot.prizes},
        "envy": {hand: amount(jackpot.envy[hand]) for hand in hands if hand in jackpot.envy},
    }
    return {key: value for key, value in terms.items() if value}
