"""The console's form for rules. An input has the file's text, what was typed, and what was pressed."""

import json
import re
from functools import lru_cache

import msgspec
import yaml

from housebook.engine.rules import rules_hash
from housebook.rules import loader
from housebook.rules.finding import find
from housebook.rules.form.draft import Draft
from housebook.rules.form.edits import Editor
from housebook.rules.form.fields import form_of
from housebook.rules.form.filling import ADD, REMOVE, WRITE, fill
from support.every_game import LIVELY_BOARD
from support.every_kind import EVERYTHING
from support.fuzzing.base import Target, sure

_FILE = "rules.yaml"
_TYPED = [
    *("", "none", "0", "2", "3:2", "1,5", "1 000 to 1", "1,500", "12.5%", "5 for 1", "push", "lost", "EUR 5"),
    *("EUR", "JPY", "standard", "pair", "# x", "a: b", "- x", "'", '"', "&a", "*a", "{", "~", "null", "<<"),
]


class _Trip(msgspec.Struct):
    text: str
    typed: dict[str, list[str]] = {}
    pressed: dict[str, str] = {}


def _untouched(form):
    """What a browser sends. It drops the line breaks from a box."""
    return {
        it.name: ["", *it.ticked] if it.kind == "ticks" else [re.sub("[\r\n]", "", it.value)]
        for it in form.walk()
        if it.kind in ("text", "choice", "ticks")
    }


def _has_empty_value(text):
    events = yaml.parse(text, yaml.CBaseLoader)
    return any(isinstance(event, yaml.ScalarEvent) and not event.value for event in events)


def _edited(text, typed):
    """The first step of a trip, without the cost of the rest."""
    editor = Editor(draft := Draft.of(text, _FILE))
    editor.take(form_of(draft), typed)
    return editor.text


@lru_cache(256)
def _after(data):
    """For `reshape`, which is given the same few inputs again and again."""
    trip = msgspec.json.decode(data, type=_Trip)
    return fill(trip.text, _FILE, trip.typed, trip.pressed)


def check_form(data):
    """A trip keeps the comments, a second one changes nothing, and the form shows the rules that result."""
    try:
        text, typed, pressed = msgspec.structs.astuple(msgspec.json.decode(data, type=_Trip))
    except (ValueError, RecursionError):
        return
    pressed = {name: it for name, it in pressed.items() if re.match(f"({ADD}|{REMOVE}|{WRITE}):", name)}
    filled = sure(fill, text, _FILE, typed, pressed)
    assert filled.checked.ok or filled.unplaced or filled.form.has_problems, "a problem is shown nowhere"
    assert all(it in filled.text for it in re.findall(r"(?m)^# [ -~]*[!-~]", text) if '"' not in text)
    if not filled.form:
        return
    sent = _untouched(filled.form)
    if not _has_empty_value(filled.text):  # a line that is left empty goes
        assert _edited(filled.text, sent) == filled.text, "an untouched form changes the text"
    if filled.checked.ok and (rules := filled.checked.rules):
        # The same boxes over the resolved rules: any that shows something else then changes them.
        again = _edited(resolved := loader.as_yaml(rules), sent)
        assert again == resolved or rules_hash(sure(loader.load_text, again, _FILE).rules) == rules_hash(
            rules
        )


def reshape(mutator, data):
    """Takes the last trip's text, so that edits add up, and then types in a box or presses a button."""
    trip, chance = msgspec.json.decode(data, type=_Trip), mutator.random
    if chance.random() < 0.15:
        lines = trip.text.split("\n")
        lines[at] = mutator.text(lines[(at := chance.randrange(len(lines)))])
        return json.dumps({"text": "\n".join(lines), "typed": trip.typed, "pressed": trip.pressed}).encode()
    try:
        filled = _after(data)
    except Exception:  # a fault, which the target has reported
        return None
    fields, typed, pressed = list(filled.form.walk()), {}, {}
    for field in chance.choices(fields, k=chance.randint(1, 2)):
        if field.kind == "table" and field.options:
            pressed[f"{ADD}:{field.name}"] = chance.choice(list(field.options))
        elif field.kind == "ticks":
            typed[field.name] = ["", *(it for it in field.options if chance.random() < 0.4)]
        elif field.children or field.is_optional:
            value = chance.choice(["pair_plus", "jackpot", "five_plus_one", mutator.text("Lucky Three")])
            pressed[f"{chance.choice([ADD, REMOVE, WRITE])}:{field.name}"] = value
        else:
            others = [mutator.text(field.value), chance.choice(_TYPED), chance.choice(fields).value]
            typed[field.name] = [chance.choice([*field.options, *others])]
    return json.dumps({"text": filled.text, "typed": typed, "pressed": pressed}).encode()


def seeds():
    names = "caribbean-exchange", "showdown-jokers", "three-card-poker", "let-it-ride"
    texts = [EVERYTHING, LIVELY_BOARD, *(find(name, "variant").content.decode() for name in names)]
    return [json.dumps({"text": text, "typed": {"rule.ante.max": ["1 000"]}}).encode() for text in texts]


TARGET = Target(check_form, seeds, reshape)
