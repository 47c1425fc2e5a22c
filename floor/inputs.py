"""What people and programs hand to the floor, checked so that a refusal can name the cause."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec

from housebook.audit.log.entries import MAX_REASON_CHARACTERS, TABLE_NAME, USER_NAME
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.round import Move, SideBet, Stake
from housebook.games.table import is_action

T = TypeVar("T")
TYPE_FAULTS = (ValueError, TypeError, OverflowError, RecursionError)  # what `as_type` raises

REASON_NOTICE = "It is kept for ever and cannot be erased, so leave out names and personal details."
PLAYER_NOTE_NOTICE = (
    "The player's statement shows this as it is written, untranslated, and never shows the reason. "
    "It is kept for ever."
)


class TypedStake(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A stake as a client sends it. Its amounts are decimals, in the currency that the table then has."""

    player: str
    ante: str
    side_bets: dict[SideBet, str] = {}
    # Unset, it is left out of a request's digest, so a start that 1.0 logged is still recognised.
    reference: str | msgspec.UnsetType | None = msgspec.UNSET

    def __post_init__(self) -> None:
        if self.reference is None:
            msgspec.structs.force_setattr(self, "reference", msgspec.UNSET)

    def in_units(self, currency: Currency) -> Stake:
        side_bets = {name: currency.units(amount) for name, amount in self.side_bets.items()}
        reference = None if self.reference is msgspec.UNSET else self.reference
        return Stake(self.player, currency.units(self.ante), side_bets, reference)


def stakes(given: Sequence[Stake | TypedStake]) -> tuple[Stake | TypedStake, ...]:
    return tuple(checked(stake, type(stake)) for stake in given)


def move(given: Move) -> Move:
    sound = checked(given, Move)
    if not is_action(sound.action):
        raise Refusal("bad_value", f"That cannot be logged: no game has the action {sound.action[:40]!r}.")
    return sound


_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


def as_type(value: object, kind: type[T]) -> T:
    """Python does not enforce annotations, and a float or a string must never pass for money."""
    sound: T = _decoder(kind).decode(msgspec.json.encode(value))
    return sound


def checked(value: object, kind: type[T]) -> T:
    try:
        return as_type(value, kind)
    except TYPE_FAULTS as error:
        raise Refusal("bad_value", f"That cannot be logged: {error}.") from None


def reason(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_REASON_CHARACTERS:
        raise Refusal("bad_reason", f"Give a reason, in at most {MAX_REASON_CHARACTERS} characters.")
    return text.strip()


def optional_reason(text: str | None) -> str | None:
    return reason(text) if text and text.strip() else None


def player_note(text: str | None) -> str | None:
    note = (text or "").strip()
    if len(note) > MAX_REASON_CHARACTERS:
        raise Refusal("bad_reason", f"A note for the player has at most {MAX_REASON_CHARACTERS} characters.")
    return note or None


def if_given(value: object) -> tuple[object, ...]:
    """An optional part of a request's digest. Without it, a request logged by 1.0 is still recognised."""
    return () if value is None else (value,)


def table_name(name: str) -> str:
    if not re.fullmatch(TABLE_NAME, name):
        raise Refusal(
            "bad_table_name",
            f"{name[:40]!r} is no table name. Start with a letter, and use up to 32 of a-z, 0-9, _ and -, "
            "with no spaces, such as high-limit.",
        )
    return name


def table_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(table_name, names))))


def user_name(name: str) -> str:
    """In lower case, so that one person cannot be two users by the shift key."""
    if not (name.isascii() and re.fullmatch(USER_NAME, name.strip().lower())):
        raise Refusal(
            "bad_user_name", f"{name[:70]!r} is no user name: a-z, then up to 63 of a-z, 0-9 and . _ @ -"
        )
    return name.strip().lower()


def change_id(text: str) -> str:
    if not re.fullmatch("[CA][1-9][0-9]{0,14}", text.strip().upper()):
        raise Refusal(
            "no_such_change", f"{text[:20]!r} is no id: a change is like C1, and an adjustment like A1."
        )
    return text.strip().upper()
