"""What differs between two sets of house rules, a sentence for each value."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from housebook.engine.pays import least_strengths, line_reached
from housebook.engine.rules import Rules
from housebook.games.table import GAMES, narrator_named, narrator_of
from housebook.language.narrator import Setting
from housebook.language.plurals import counted
from housebook.rules.writing import as_settings
from housebook.settings.pay_lines import WrittenPay, pay_text
from housebook.settings.problems import Keys
from housebook.settings.values import WrittenAmount

_SHARED = {
    "semantics": Setting("The version of the engine's rules of play"),
    "name": Setting("The name", "text"),
    "description": Setting("The description", "text"),
    "game": Setting("The game"),
    "currency": Setting("The currency"),
    "currency.decimals": Setting("The number of decimals in the currency"),
    "dealt": Setting("The way of dealing"),
    "seats": Setting("The number of seats"),
    "ante.min": Setting("The least Ante"),
    "ante.max": Setting("The greatest Ante"),
    "deck.decks": Setting("The number of decks"),
    "deck.jokers": Setting("The number of jokers"),
    "deck.wild_ranks": Setting("The list of wild ranks"),
    "timeout.seconds": Setting("The time to decide", unit="second"),
    "timeout.action": Setting("The action on a timeout"),
}
_SIDE_BETS = {
    "side_bets.jackpot.meter": Setting("The jackpot's meter", "text"),
    "side_bets.jackpot.stake": Setting("The jackpot stake"),
    "side_bets.jackpot.contribution": Setting("The share of a jackpot stake that goes to the meter"),
    "side_bets.jackpot.reset": Setting("The jackpot's reset amount"),
    "side_bets.jackpot.prizes": Setting("The jackpot prize for {}", "prize"),
    "side_bets.jackpot.reserve": Setting("The share of a jackpot stake that goes to the reserve"),
    "side_bets.jackpot.envy": Setting("The envy for {}"),
    "side_bets.*.stake.min": Setting("The least * stake"),
    "side_bets.*.stake.max": Setting("The greatest * stake"),
    "side_bets.*.cards.seat": Setting("The number of the seat's cards that * counts"),
    "side_bets.*.cards.dealer": Setting("The number of the dealer's cards that * counts"),
    "side_bets.*.cards.board": Setting("The number of the board's cards that * counts"),
    "side_bets.*.cards.upcard": Setting("The number of upcards that * counts"),
    "side_bets.*.ranking": Setting("The ranking of *"),
    "side_bets.*.on_fold": Setting("What a fold does to *"),
    "side_bets.*.pays": Setting("The * pay for {}", "odds"),
    "side_bets.*.label": Setting("The label of * ({})", "text"),
}

EVERY_HAND = "every_hand"  # the line of a pay that is no paytable

Value = str | int | list[str | int] | None


class Difference(Struct, frozen=True):
    """`key` and the values are spelled as in a rule file. None is a value that one side does not have."""

    key: str
    before: Value
    after: Value
    sentence: str


def differences(before: Rules, after: Rules) -> list[Difference]:
    """Every value that differs. There is none exactly when the two hashes are equal."""
    settings = dict(_SHARED)
    for rules in sorted((before, after), key=lambda rules: list(GAMES).index(rules.game)):
        settings |= {**narrator_of(rules).settings, **_SIDE_BETS}
    old, new = _values(before), _values(after)
    _line_up_pays(old, new)
    if before.currency.code == after.currency.code:
        old["currency", "decimals"] = before.currency.decimals
        new["currency", "decimals"] = after.currency.decimals
    topics = {keys: _topic(keys, settings) for keys in new | old}
    order, found = [*settings, *topics.values()], []
    names = list(dict.fromkeys(keys[:2] for keys in topics))

    def place(keys: Keys) -> tuple[int, ...]:
        """The changes to one wager, street or side bet stand together."""
        if not topics[keys].startswith(group := f"{keys[0]}.*"):
            return (order.index(topics[keys]),)
        first = next(at for at, topic in enumerate(order) if topic.startswith(group))
        return first, names.index(keys[:2]), order.index(topics[keys])

    for keys in sorted(topics, key=place):
        # A key that a game has no words for must still be shown to the approver.
        setting = settings.get(topics[keys]) or Setting(f"The setting {'.'.join(keys)}")
        was, now = _given(setting, old.get(keys)), _given(setting, new.get(keys))
        said = _worded(setting, was, before), _worded(setting, now, after)
        if said[0] != said[1]:
            key = ".".join(keys).removesuffix(f".{EVERY_HAND}")
            found.append(Difference(key, _plain(was), _plain(now), _sentence(setting, keys, *said)))
    return found


def summary(before: Rules, after: Rules, changes: Iterable[Difference]) -> list[str]:
    """Their sentences, with just one for a wager or a side bet that is removed whole."""
    old, new = as_settings(before), as_settings(after)
    gone = {
        f"{group}.{name}": f"The {name} {noun} is removed."
        for group, noun in (("wagers", "wager"), ("side_bets", "side bet"))
        for name in old.get(group, {})
        if name not in new.get(group, {})
    }
    return list(dict.fromkeys(gone.get(".".join(it.key.split(".")[:2]), it.sentence) for it in changes))


def setting_at(game: str, keys: Keys) -> Setting | None:
    """The words for one key of a game's rule file, or for a line of a table."""
    settings = {**_SHARED, **narrator_named(game).settings, **_SIDE_BETS}
    return settings.get(_topic(keys, settings))


def _topic(keys: Keys, settings: Mapping[str, Setting]) -> str:
    """The lines of a table, such as a paytable's, share one subject. `*` is the file's own name."""
    for path in (keys, (keys[0], "*", *keys[2:])):
        table = ".".join(path[:-1])
        if "{}" in settings.get(table, Setting("")).subject:
            return table
        if ".".join(path) in settings:
            return ".".join(path)
    return ".".join(keys)


def _sentence(setting: Setting, keys: Keys, was: str | None, now: str | None) -> str:
    line = line_name(keys[-1], "*" in setting.subject)
    subject = setting.subject.replace("{}", line).replace("*", keys[:2][-1])
    if was and now:
        return f"{subject} changes from {was} to {now}."
    return (setting.added if now else setting.removed).format(subject=subject, line=line, value=now or was)


def _values(rules: Rules) -> dict[Keys, Any]:
    settings = {"dealt": "from_seed"} | as_settings(rules) | {"semantics": rules.semantics}
    del settings["format"]
    return dict(_leaves(settings, ()))


def _leaves(values: Mapping[Any, Any], keys: Keys) -> Iterator[tuple[Keys, Value | WrittenPay]]:
    for key, value in values.items():
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            value = dict(enumerate(value, 1))
        if isinstance(value, dict) and not isinstance(value, WrittenPay):
            yield from _leaves(value, (*keys, str(key)))
        else:
            yield (*keys, str(key)), value


def _line_up_pays(old: dict[Keys, Any], new: dict[Keys, Any]) -> None:
    """Give both sides a value for each hand that either names: a line left out pays as the one below."""
    for keys in new | old:
        sides = [(side, side.pop(keys)) for side in (old, new) if isinstance(side.get(keys), WrittenPay)]
        named = {hand for _, pay in sides for hand in pay}
        for side, pay in sides:
            if all(pay.plain for _, pay in sides):
                side[*keys, EVERY_HAND] = pay.plain
                continue
            for hand, strength in least_strengths(pay.ranking).items():
                if hand in named and (line := line_reached(pay.lines, pay.ranking, strength)):
                    side[*keys, hand] = pay_text(pay.lines[line])


def _given(setting: Setting, value: Value) -> Value:
    return None if value in ("", []) or (value == "none" and setting.form != "text") else value


def _worded(setting: Setting, value: Value, rules: Rules) -> str | None:
    if value is None:
        return None
    if isinstance(value, WrittenAmount):
        return f"{value} {rules.currency.code}"
    if isinstance(value, list):
        return ", ".join(map(str, value)) + (f" {setting.unit}{'s' * (value != [1])}" if setting.unit else "")
    if isinstance(value, int):
        return counted(value, setting.unit) if setting.unit else str(value)
    return {
        "text": f'"{value}"',
        "prize": f"{value} of the meter" if value.endswith("%") else value,
        "odds": value.replace(" to ", "-to-"),  # "from 5 to 1 to 6 to 1" is hard to read
        "hand": line_name(value),
    }.get(setting.form, value)


def line_name(key: str, is_least_hand: bool = False) -> str:
    if key.isdecimal() and len(key) < 3:
        return counted(int(key), "card")
    # In Caribbean poker's own tables, only Ace-King can win with a high card.
    is_ace_king = key == "ace_king" or (key == "high_card" and not is_least_hand)
    name = "Ace-King" if is_ace_king else key.replace("_", " ")
    return f"a {name}" if name.endswith(("flush", "straight", "house")) or name.startswith("pair") else name


def _plain(value: Value) -> Value:
    return "".join(value) if isinstance(value, WrittenAmount) else value
