"""What was typed into the form, and what its buttons ask for, as changes to the file's text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from housebook.engine.currencies import DECIMALS
from housebook.engine.pays import ANY_HAND
from housebook.rules.finding import shipped
from housebook.rules.form.draft import NONE, Draft, shipped_values, stored_key, takes_one_pay, value_at
from housebook.rules.form.fields import Field, may_be_none
from housebook.settings import pay_lines
from housebook.settings.problems import Keys
from housebook.settings.schema import Schema, types_of
from housebook.settings.spellings import is_none
from housebook.settings.typed_numbers import plain_numbers
from housebook.settings.yaml_edit import Data, with_data

Typed = Mapping[str, Sequence[str]]  # by a field's name. A field that is not there is unchanged


class Editor:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.own = draft, deepcopy(draft.own)

    @property
    def text(self) -> str:
        return with_data(self.draft.text, self.own)

    def take(self, form: Field, typed: Typed) -> None:
        """Only a value that differs from what the form showed is written."""
        said = typed.get("rule.currency") or [self.draft.values.get("currency", "USD")]
        self._currency = str(said[0]).strip().upper()
        self._take(form, typed)
        if self.own.get("currency") != self.draft.own.get("currency"):
            self._restate_amounts(form)

    def _take(self, field: Field, typed: Typed) -> None:
        if field.kind == "table":
            self._take_table(field, typed)
        elif field.children:
            for child in field.children:
                self._take(child, typed)
        elif field.kind == "ticks" and field.name in typed:
            if set(ticked := [it for it in typed[field.name] if it]) != set(field.ticked):
                self._set(field.keys, ticked)
        elif field.kind in ("text", "choice") and (value := self._changed(field, typed)) is not None:
            self._set(field.keys, value) if value else self._clear(field.keys)

    def _changed(self, field: Field, typed: Typed) -> str | None:
        # A browser drops the line breaks from a box of one line.
        if (
            not typed.get(field.name)
            or typed[field.name][0].strip() == re.sub("[\r\n]", "", field.value).strip()
        ):
            return None
        return self._read(typed[field.name][0].strip(), self.draft.part(field.keys))

    def _read(self, text: str, part: Schema) -> str:
        is_amount = "amount" in part.get("title", "")
        if not (is_amount or "integer" in types_of(part) or re.search("odds|percent", part.get("title", ""))):
            return text
        if is_amount:
            text = (
                re.sub(rf"(?i)^{re.escape(self._currency)} *| *{re.escape(self._currency)}$", "", text)
                or text
            )
        is_money = is_amount and "%" not in text and DECIMALS.get(self._currency) != 3
        return plain_numbers(text, three_decimals=not (is_money or "integer" in types_of(part)))

    def _take_table(self, table: Field, typed: Typed) -> None:
        changes = {row.keys[-1]: self._changed(row, typed) for row in table.children}
        was_added = "" in (value_at(self.draft.values, table.keys) if table.is_given else {}).values()
        has_changed = set(changes.values()) != {None}
        if has_changed or (was_added and any(row.name in typed for row in table.children)):
            lines = {
                row.keys[-1]: row.value if (it := changes[row.keys[-1]]) is None else it
                for row in table.children
            }
            self._set_table(
                table.keys, {line: pay for line, pay in lines.items() if pay and not is_none(pay)}
            )

    def _set_table(self, keys: Keys, lines: dict[str, str]) -> None:
        """In full, with the file's own spelling of each line that it had."""
        part = self.draft.part(keys)
        if not lines and may_be_none(part):
            return self._clear(keys)
        holder = self._holder(keys)
        holder.pop("odds", None)  # the form shows every pay with the win first
        had = holder.get(keys[-1])
        if takes_one_pay(part) and list(lines) == [ANY_HAND] and not pay_lines.names_a_file(lines[ANY_HAND]):
            return self._set(keys, lines[ANY_HAND])
        spelled = {stored_key(part, key): key for key in had} if isinstance(had, dict) else {}
        inherited = value_at(self.draft.inherited, keys)
        if isinstance(inherited, dict) and not any(map(self.draft.is_replaced_whole, (keys, keys[:1]))):
            lines = lines | {line: NONE for line in inherited if line not in lines}
        return self._set(keys, {spelled.get(line, line): pay for line, pay in lines.items()})

    def _restate_amounts(self, form: Field) -> None:
        """A file that changes the currency inherits no amount. The form has shown them all."""
        for field in form.walk():
            is_amount = "amount" in self.draft.part(field.keys).get("title", "")
            is_own = value_at(self.own, field.keys) is not None
            if is_amount and field.value and not is_own and value_at(self.draft.inherited, field.keys):
                holder = value_at(self.own, field.keys[:-1])
                part = self.draft.part(field.keys[:-1])
                if not (
                    isinstance(holder, dict) and field.keys[-1] in (stored_key(part, it) for it in holder)
                ):
                    self._set(field.keys, field.value)

    def _holder(self, keys: Keys) -> Data:
        """The file's own mapping in which the last key belongs, made if need be."""
        holder = self.own
        for length, key in enumerate(keys[:-1], 1):
            if not isinstance(holder.get(key), dict):
                shown = value_at(self.draft.values, keys[:length])
                # An inherited label may be one text, which a mapping would replace.
                is_whole = key in holder or key == "label" or self.draft.is_replaced_whole(keys[:length])
                holder[key] = deepcopy(shown) if is_whole and isinstance(shown, dict) else {}
            holder = holder[key]
        return holder

    def _set(self, keys: Keys, value: Any) -> None:
        holder = self._holder(keys)
        holder[keys[-1]] = value
        if keys == ("paytable", "pays") and holder.get("name") in (None, *shipped("paytable")):
            # A shipped paytable's name stays with its pays. With none, it takes the name of the rules.
            pays = self.draft.spelled(value, keys)
            same = (it for it in shipped("paytable") if self.draft.spelled(it, keys[:1])["pays"] == pays)
            if name := next(same, None):
                holder["name"] = name
            else:
                holder.pop("name", None)

    def _clear(self, keys: Keys) -> None:
        """An emptied field never falls back unseen on a default, or on what is inherited."""
        part = self.draft.part(keys)
        is_inherited = value_at(self.draft.inherited, keys) is not None and keys[0] != "paytable"
        if is_inherited or "default" in part:
            return self._set(keys, NONE if may_be_none(part) else "")
        self._holder(keys).pop(keys[-1], None)
        if keys[1:] and not self._holder(keys):
            self._clear(keys[:-1]) if "default" in self.draft.part(keys[:-1]) else self._drop(keys[:-1])
        return None

    def _drop(self, keys: Keys) -> None:
        if "propertyNames" not in self.draft.part(keys[:-1]):  # a wager or a side bet goes only when asked
            self._holder(keys).pop(keys[-1], None)

    def remove(self, group: Field) -> None:
        if "propertyNames" in self.draft.part(group.keys[:-1]):
            self._clear(group.keys)
        else:
            self._set(group.keys, NONE)

    def switch_on(self, group: Field) -> None:
        """With the values of the first shipped variant of this game that has any."""
        variants = [it for it in map(shipped_values, shipped("variant")) if it["game"] == self.draft.game]
        examples = (value_at(values, group.keys) for values in (self.draft.inherited, *variants))
        self._set(group.keys, deepcopy(next((it for it in examples if isinstance(it, dict)), {})))

    def add_line(self, table: Field, line: str) -> None:
        given = {row.keys[-1]: row.value for row in table.children if row.value}
        self._set_table(table.keys, {line: ""} | given)

    def add_entry(self, named: Field, name: str, terms: Data) -> Keys:
        taken = {child.keys[-1] for child in named.children}
        name = next(it for it in (name, *(f"{name[:28]}_{n}" for n in range(2, 999))) if it not in taken)
        self._set((*named.keys, name), deepcopy(terms))
        return (*named.keys, name)


def name_for(label: str) -> str:
    """`Lucky Three!` is known to the log as `lucky_three`."""
    letters = unicodedata.normalize("NFKD", label.lower()).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[a-z0-9]+", letters))[:32] or "side_bet"


def shipped_entries(keys: Keys) -> Iterator[tuple[str, Data]]:
    """Such as the side bets of every shipped variant."""
    for variant in shipped("variant"):
        if isinstance(entries := value_at(shipped_values(variant), keys), dict):
            # In another game, its hands are still ranked as they were in this one.
            ranking = shipped_values(variant).get("ranking", "five_card")
            yield from ((name, {"ranking": ranking} | terms) for name, terms in entries.items())
