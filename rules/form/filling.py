"""One trip of the form: the text and what was typed go in, and the new text and its fields come out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from housebook.rules import loader
from housebook.rules.form.draft import Draft, value_at
from housebook.rules.form.edits import Editor, Typed, name_for, shipped_entries
from housebook.rules.form.fields import Field, form_of, title_of
from housebook.rules.form.marks import mark
from housebook.rules.loader import InvalidRules, Problem, Validation
from housebook.settings.problems import Keys

MAX_FORM_FIELDS = 900  # beyond that, rules are edited as text. The service takes 1,000 in one form

# A button is named for its action, and its value is the name of a field.
ADD, WRITE, REMOVE = "add", "write", "remove"


class FilledForm(NamedTuple):
    text: str
    checked: Validation
    form: Field | None  # None if the text cannot be shown as a form
    unplaced: list[Problem]  # the problems that are at no field
    unplaced_warnings: Sequence[Problem] = ()
    added: str | None = None  # the name of the field that a button has just made


def fill(
    text: str, file: str, typed: Typed, pressed: Mapping[str, str] = {}, *, offers: bool = False
) -> FilledForm:
    """`pressed` has what to add or remove, by `ACTION:NAME`. With `offers`, shipped side bets are listed."""
    added = None
    try:
        if (draft := Draft.of(text, file)) and (typed or pressed):
            editor = Editor(draft)
            editor.take(form_of(draft), typed)
            text = editor.text
            for button, value in pressed.items():
                text, made = _press(text, file, *button.split(":", 1), value=value)
                added = made or added
            draft = Draft.of(text, file)
    except InvalidRules:
        draft = None  # the loader says why
    checked = loader.validate_variant(text, file)
    form = form_of(draft) if draft else None
    if not draft or not form or sum(1 + len(it.ticked) for it in form.walk()) > MAX_FORM_FIELDS:
        return FilledForm(text, checked, None, list(checked.problems))
    warnings = mark(form, draft, file, checked.warnings, warn=True)
    for named in form.walk() if offers else ():
        if named.kind == "named" and named.is_optional:
            named.options = _offers(draft, file, named, len(checked.problems))
    return FilledForm(text, checked, form, mark(form, draft, file, checked.problems), warnings, added)


def _press(text: str, file: str, action: str, name: str, *, value: str) -> tuple[str, str | None]:
    draft = Draft.of(text, file)
    field = next((it for it in form_of(draft).walk() if it.name == name), None) if draft else None
    if not draft or not field:
        return text, None
    editor, made = Editor(draft), field.keys
    if action == ADD and field.kind == "table" and value in field.options:
        editor.add_line(field, value)
        made = (*field.keys, value)
    elif not field.is_optional:
        return text, None
    elif field.kind != "named":
        editor.remove(field) if action == REMOVE else editor.switch_on(field)
        made = field.keys[:-1] or field.keys if action == REMOVE else made
    elif action == WRITE:
        made = editor.add_entry(field, _own_name(draft, field.keys, value), {"label": {"en": value}})
    elif terms := dict(shipped_entries(field.keys)).get(value):
        made = editor.add_entry(field, value, terms)
    return editor.text, Field(made, "group", "").name


def _own_name(draft: Draft, keys: Keys, label: str) -> str:
    name = name_for(label)
    return f"{name}_bet" if name in draft.part(keys).get("properties", ()) else name  # such as `jackpot`


def _offers(draft: Draft, file: str, named: Field, problems: int) -> dict[str, str]:
    """The shipped entries that this game can take, as they are or once it is said which cards count."""
    offers = {}
    for name, terms in dict(shipped_entries(named.keys)).items():
        if any(child.keys[-1] == name for child in named.children):
            continue
        editor = Editor(draft)
        cards = ".".join((*editor.add_entry(named, name, terms), "cards"))
        found = loader.validate_variant(editor.text, file).problems
        lacks_cards = value_at(terms, ("cards",)) is None
        if sum(not (lacks_cards and it.message.startswith(cards)) for it in found) <= problems:
            offers[name] = title_of(terms, name)
    return offers
