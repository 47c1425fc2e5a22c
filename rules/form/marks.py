"""Puts each of the loader's problems at its field, in the words of the form."""

import re
from collections.abc import Iterable

from housebook.engine.pays import least_strengths
from housebook.rules.form.draft import Draft, stored_key
from housebook.rules.form.fields import Field
from housebook.settings.problems import Keys, Problem
from housebook.settings.typed_numbers import two_readings
from housebook.settings.yaml_edit import keys_by_line

_PATH = re.compile(r"(?<![\w'.-])[a-z_]+(?:\.[\w-]+)*")
_QUOTED = re.compile(r"""((?<!\w)'[^']*'(?!\w)|"[^"]*")""")
_BACKWARDS = re.compile(r"would win only (\d+) for every (\d+) staked")
_REWORDED = {
    r"^\S+ (is missing|has no value)(\. It takes (?P<what>.*))?$": "this needs a value",
    r"^\S+\.min \((.*)\) is above its max \((.*)\)": r"the least, \1, is above the greatest, \2",
    r"^\S+ pays no hand": "give a pay for at least one hand",
    r"\{seat: (\d), board: (\d)\}": r"\1 of the seat's and \2 of the board's",
    r"\{seat: (\d)\}": r"\1 of the seat's",
    r"^\S+ (must say|says) which": "say which",
    r" \(max_payout\)": "",
    r"^in \S+, ": "",
    r" or thousands separator": "",  # which the form reads
}


def mark(
    form: Field, draft: Draft, file: str, problems: Iterable[Problem], *, warn: bool = False
) -> list[Problem]:
    """Returns those that belong to no field, such as a street's."""
    fields = {field.keys: field for field in form.walk() if field.keys}
    lines, left = keys_by_line(draft.text), []
    for problem in problems:
        on_line = (
            [_stored(draft, keys) for keys in lines.get(problem.line, ())] if problem.file == file else []
        )
        field = _field_of(problem.message, on_line, fields)
        if field is None or field.kind == "yaml" or problem.message.startswith("unknown key"):
            left.append(problem)
        else:
            (field.warnings if warn else field.problems).append(_worded(problem.message, field, fields))
    return left


def _stored(draft: Draft, keys: Keys) -> Keys:
    return tuple(stored_key(draft.part(keys[:at]), key) for at, key in enumerate(keys))


def _field_of(message: str, on_line: list[Keys], fields: dict[Keys, Field]) -> Field | None:
    """A line can hold several keys, and a missing key has no line. So the keys that it names count too."""
    words = _PATH.findall(_QUOTED.sub("", message))
    paths = [tuple(word.split(".")) for word in words if "." in word or message.startswith(word)]
    named = [keys for keys in paths if keys in fields and (keys[1:] or not on_line or keys == ("name",))]
    keys = max(on_line, key=lambda keys: (keys[-1] in words) * len(keys), default=())
    if named and keys[: len(named[0])] != named[0]:
        keys = named[0]
    if not keys and "paytable" in words:
        keys = ("paytable",)
    while keys and keys not in fields:
        keys = keys[:-1]
    if not keys:
        return None
    field = fields[keys]
    tables = [it for it in field.walk() if it.kind == "table" and it.keys[:-1] in (keys, keys[:-1])]
    if tables and (hand := next((it for it in reversed(words) if it in least_strengths("five_card")), None)):
        return fields.get((*tables[0].keys, hand), tables[0])
    return field.children[0] if field.kind == "table" and len(field.children) == 1 else field


def _worded(message: str, field: Field, fields: dict[Keys, Field]) -> str:
    if (readings := two_readings(field.value)) and field.value[:40] in message:
        return "“{}” could mean {} or {}. Write one of those.".format(field.value, *readings)
    if odds := _BACKWARDS.search(message):
        won, staked = odds.groups()
        message = f"{field.value} could be read either way round. Write {staked} to {won}"
    message = re.sub(r"^[\w.-]+: ", "", message)
    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    if field.kind == "table" and message == "this needs a value":
        message = "fill in at least one line"

    def label(path: re.Match[str]) -> str:
        keys = tuple(path[0].split("."))
        if keys == field.keys and path.start() == 0:
            return "this"
        return f"“{fields[keys].full_label}”" if keys[1:] and keys in fields else path[0].replace("_", " ")

    parts = _QUOTED.split(message)  # what was typed is quoted, and stays as it is
    text = "".join(
        f"“{part[1:-1]}”" if at % 2 else _PATH.sub(label, part).replace("`", "")
        for at, part in enumerate(parts)
    )
    return text[:1].upper() + text[1:].removesuffix(".") + "."
