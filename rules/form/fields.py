"""The form's fields, from the schema and from the words that a game has for its keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from housebook.engine.pays import ANY_HAND, least_strengths
from housebook.engine.ranking import CATEGORIES, RANKINGS, Ranking
from housebook.games.table import GAMES, rule_format_of
from housebook.language.plurals import counted
from housebook.language.words import ENGLISH
from housebook.rules.differences import line_name, setting_at
from housebook.rules.form.draft import NONE, Draft, is_table, takes_one_pay, value_at
from housebook.rules.schemas import games_by_key
from housebook.settings import spellings
from housebook.settings.problems import Keys
from housebook.settings.schema import Schema, expanded, has_least_hands, types_of
from housebook.settings.spellings import is_none

PREFIX = "rule."  # of each field's name

_OF_THE_FILE = ("format", "extends", "game", "odds")  # these say how to read the text, and are no rule
_SELDOM_CHANGED = ("deck", "timeout")  # so they come last
_SPEAKS_OF_FILES = re.compile(
    r"inherit|replaced whole|unless cards|Stakes count|\bfile\b|[`\[]|own meaning|of your own|rules hash"
)
_PLAIN_DECK = {"decks": "1", "jokers": "0", "wild_ranks": []}
_LANGUAGES = {"en": "English", "de": "German", "es": "Spanish", "uk": "Ukrainian"}

Kind = Literal["text", "choice", "ticks", "table", "group", "named", "yaml"]


@dataclass
class Field:
    """One value, or a group of them. A "yaml" one is kept, but can be changed only in the text."""

    keys: Keys
    kind: Kind
    label: str
    hint: str = ""
    value: str = ""
    ticked: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)  # labels by value. A table's are lines to add
    children: list["Field"] = field(default_factory=list)
    full_label: str = ""  # that is clear without the headings above it
    is_given: bool = False
    is_optional: bool = False  # of a group that may be added or removed
    may_be_none: bool = False  # which an empty box then means
    is_folded: bool = False  # seldom changed
    is_hand: bool = False  # a line of a paytable
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return PREFIX + ".".join(self.keys)

    @property
    def has_problems(self) -> bool:
        return any(each.problems for each in self.walk())

    def walk(self) -> Iterator["Field"]:
        yield self
        for child in self.children:
            yield from child.walk()


def form_of(draft: Draft) -> Field:
    return _field(draft, ())


def in_words(key: str) -> str:
    words = key.replace("_", " ")
    return words[:1].upper() + words[1:]


def title_of(values: Any, name: str) -> str:
    """Of a wager or a side bet."""
    label = value_at(values, ("label", "en"))
    return label if isinstance(label, str) and label.strip() else in_words(name)


def ranking_at(draft: Draft, keys: Keys) -> Ranking:
    for length in reversed(range(len(keys))):
        if ranking := spellings.one_of(str(value_at(draft.values, (*keys[:length], "ranking"))), RANKINGS):
            return ranking
    return "five_card"


def _field(draft: Draft, keys: Keys) -> Field:
    part, value = draft.part(keys), value_at(draft.values, keys)
    types, is_given = types_of(part), value not in (None, {}) and not is_none(value)
    label = _label(draft, keys, part)
    hint = _hint(part)
    if keys[-1:] == ("label",) or _words(hint) <= _words(f"the {label} bet"):
        hint = ""  # it would say nothing new
    made = Field(keys, "yaml", label, hint, full_label=label, is_given=is_given)
    if is_given and not isinstance(value, dict if "object" in types else list if "array" in types else str):
        return made
    if is_table(part):
        _fill_table(draft, made, part, value if is_given else {})
    elif "object" in types:
        _fill_group(draft, made, part, value)
    elif "array" in types:
        _fill_ticks(draft, made, expanded(part["items"], draft.part(())), value if is_given else [])
    else:
        _fill_value(draft, made, part, value)
    return made


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _fill_group(draft: Draft, group: Field, part: Schema, value: Any) -> None:
    keys, names = group.keys, list(part.get("properties", ()))
    if "propertyNames" in part:
        group.kind, group.is_optional = "named", bool(part.get("x-addable"))
        names = [name for name, terms in (value if group.is_given else {}).items() if not is_none(terms)]
    else:
        group.kind = "group"
        is_entry = "propertyNames" in draft.part(keys[:-1])
        may_go = "null" in types_of(part) and not is_entry and keys[-1] != "label"
        group.is_optional = may_go or (is_entry and bool(draft.part(keys[:-1]).get("x-addable")))
        if group.is_optional:
            group.is_given = not is_none(part.get("default") if value is None else value)
            names = names if group.is_given else []
    if not keys:
        names = [*(name for name in names if name not in games_by_key()), *rule_format_of(draft.game).keys]
        names.sort(key=lambda name: name in _SELDOM_CHANGED)
    if keys == ("paytable",):
        names.remove("description")  # a note in the file, and no part of the rules
    hidden = _OF_THE_FILE if group.kind == "group" else ()
    group.children = [_field(draft, (*keys, name)) for name in names if name not in hidden]
    is_built_in = bool(keys) and keys[-1] in draft.part(keys[:-1]).get("properties", ())
    for child in group.children:
        inner = draft.part(child.keys)
        if len(keys) == 2 and child.kind == "group":  # every side bet has its "Cards"
            child.full_label = f"{child.label} of {group.label}"
        has_default = may_be_none(inner) or "default" in inner
        has_default |= is_built_in and child.kind in ("group", "choice")  # such as the cards of a jackpot
        child.is_folded = child.keys[-1] == "label" or (has_default and not child.is_given)


def _fill_value(draft: Draft, made: Field, part: Schema, value: str | None) -> None:
    said = str(part.get("default", "")) if value is None else value
    made.kind, made.value = "text", "" if is_none(said) and "pattern" in part and may_be_none(part) else said
    made.may_be_none = may_be_none(part) and "pattern" in part and made.keys[-2:-1] != ("label",)
    options = part.get("enum") or (part.get("examples", ()) if _is_hand(draft, made.keys) else ())
    if made.keys == ("timeout", "action"):
        options = GAMES[draft.game].play.timeout_actions
    if not options:
        return
    made.kind = "choice"
    if may_be_none(part) or "default" not in part:
        made.options[""] = "None" if may_be_none(part) else "Not set"
    words = ENGLISH.or_better if _is_hand(draft, made.keys) else in_words
    # Two names for one hand, such as `pair` and `pair_of_twos`, are one choice.
    same = [str(it) for it in options if spellings.least_hand(str(it)) in (None, it) or it == "ace_king"]
    made.options |= {option: words(option) for option in same}
    made.value = spellings.one_of(made.value, filter(None, made.options)) or made.value
    made.options.setdefault(made.value, made.value)


def may_be_none(part: Schema) -> bool:
    return "null" in types_of(part)


def _is_hand(draft: Draft, keys: Keys) -> bool:
    return (setting := setting_at(draft.game, keys)) is not None and setting.form == "hand"


def _fill_ticks(draft: Draft, made: Field, item: Schema, value: list[Any]) -> None:
    if "enum" in item:
        options = [str(option) for option in item["enum"] if option != "T"]
    elif "integer" in types_of(item) and item["maximum"] - item["minimum"] < 16:
        options = [str(number) for number in range(item["minimum"], item["maximum"] + 1)]
    else:
        return
    if all(isinstance(each, str) for each in value):
        made.kind, made.ticked = "ticks", [{"T": "10"}.get(it.upper(), it.upper()) for it in value]
        made.options = {option: option for option in (*options, *made.ticked)}


def _fill_table(draft: Draft, table: Field, part: Schema, given: dict[str, Any]) -> None:
    keys, names = table.keys, part["propertyNames"]
    if not all(isinstance(pay, str) for pay in given.values()):
        return
    table.kind = "table"
    if "enum" in names:
        lines = usual = [name for name in names["enum"] if isinstance(name, str)]
    else:
        ranking = ranking_at(draft, keys)
        lines = [it for it in least_strengths(ranking) if _is_stored_line(part, it)]
        usual = [hand for hand in lines if hand in CATEGORIES and hand != "five_of_a_kind"]
        deck = value_at(draft.values, ("deck",))
        if isinstance(deck, dict) and any(deck.get(key, it) != it for key, it in _PLAIN_DECK.items()):
            usual.append("five_of_a_kind")
    is_plain = takes_one_pay(part) and set(given) <= {ANY_HAND}
    shown = [ANY_HAND] if is_plain else [*usual, *given]
    subject = setting.subject if (setting := setting_at(draft.game, (*keys, ANY_HAND))) else ""
    for line in dict.fromkeys([*(line for line in lines if line in shown), *given]):
        label = "Every hand" if is_plain else _line_label(keys, line)
        said = "every hand" if is_plain else line_name(line, has_least_hands(part))
        pay = "" if is_none(given.get(line, NONE)) else given[line]
        full = _subject(draft, keys, subject).replace("{}", said) if subject else f"{table.label}: {label}"
        row = Field((*keys, line), "text", label, value=pay, full_label=full, is_hand="enum" not in names)
        table.children.append(row)
    table.options = {line: _line_label(keys, line) for line in lines if line not in shown}
    if has_least_hands(part) and not is_plain and "highest line" not in table.hint:
        table.hint += " A hand gets the highest line that it reaches."


def _is_stored_line(part: Schema, hand: str) -> bool:
    return spellings.least_hand(hand) == hand and (has_least_hands(part) or hand in CATEGORIES)


def _line_label(table: Keys, line: str) -> str:
    if line.isdecimal() and len(line) < 3:
        return counted(int(line), "card")
    if (table[0], line) == ("paytable", ANY_HAND):
        return "Ace-King"
    return ENGLISH.category(line) if line in least_strengths("five_card") else line


def _label(draft: Draft, keys: Keys, part: Schema) -> str:
    if not keys or "x-label" in part:
        return str(part.get("x-label", ""))
    if "propertyNames" in draft.part(keys[:-1]):
        return title_of(value_at(draft.values, keys), keys[-1])
    if keys[-1] == "label":
        return "What players see it called"
    if keys[-2:-1] == ("label",):
        return f"{_label(draft, keys[:-2], {})}, in {_LANGUAGES.get(keys[-1], keys[-1])}"
    setting = setting_at(draft.game, (*keys, ANY_HAND) if is_table(part) else keys)
    if setting is None:
        return in_words(keys[-1])
    subject = re.sub(r" (for|with) \{\}| \{\}", "", _subject(draft, keys, setting.subject))
    subject += "s" * (is_table(part) and subject.endswith(("Pay", " pay", " prize")))
    return subject + (f", in {setting.unit}s" if setting.unit else "")


def _subject(draft: Draft, keys: Keys, subject: str) -> str:
    words = (
        subject.removeprefix("The ")
        .removeprefix("list of ")
        .replace("*", title_of(value_at(draft.values, keys[:2]), keys[:2][-1]))
    )
    return words[:1].upper() + words[1:]


def _hint(part: Schema) -> str:
    """The schema's description, less what it says about files, unless it has words for the form."""
    if "x-hint" in part:
        return str(part["x-hint"])
    text = re.sub(
        rf"(?i)^({'|'.join(GAMES)}| and |, )+: |, such as \{{.*?\}}", "", part.get("description", "")
    )
    sentences = [it for it in re.split(r"(?<=\.) ", text) if it and not _SPEAKS_OF_FILES.search(it)]
    text = " ".join(sentence[:1].upper() + sentence[1:] for sentence in sentences)
    if "properties" in part and not is_table(part):
        return text.replace("_", " ").replace("With none,", "Without it,")
    return text.replace("_", " ").replace("With none,", "If there is none,")
