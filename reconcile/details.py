"""The cells that are read only to record a round: who played and dealt, where, and what went wrong."""

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import Cell, key_of
from housebook.reconcile.row_reader import read_id

_MAX_REFERENCE = 128  # as the log takes them
_MISDEALS = ("exposed_card", "wrong_count", "wrong_order", "foul_deck", "shuffler_fault", "other")
_KINDS = {key_of(kind): kind for kind in _MISDEALS}
_KINDS |= dict.fromkeys(("yes", "y", "x", "1", "true", "misdeal"), "other")


def is_misdeal(cell: Cell) -> bool:
    """Whether a cell of that column can be no heading."""
    return bool(cell) and (key := key_of(str(cell))) in _KINDS and key != "misdeal"


def read_misdeal(cell: Cell) -> str | None:
    if (key := key_of(str(cell))) in ("0", "n", "false"):
        return None
    if key not in _KINDS:
        kinds = ", ".join(kind.replace("_", " ") for kind in _MISDEALS)
        raise Refusal("bad_row", f"{str(cell)[:40]!r} is no kind of misdeal. They are {kinds}.")
    return _KINDS[key]


def box_number(text: str | None) -> int | None:
    return int(text) if text and len(text) < 9 and text.isdecimal() and 0 < int(text) < 100 else None


def read_box(cell: Cell) -> int:
    if (box := box_number(read_id(cell))) is None:
        raise Refusal("bad_id", f"{str(cell)[:40]!r} is not a box from 1 to 99.")
    return box


def read_reference(cell: Cell) -> str:
    if not (len(text := read_id(cell)) <= _MAX_REFERENCE and text.isprintable()):
        raise Refusal("bad_id", f"A reference has up to {_MAX_REFERENCE} printable characters.")
    return text


def read_reason(cell: Cell) -> str | None:
    text = " ".join(read_id(cell).split())
    if not text.isprintable():
        raise Refusal("bad_row", "The reason has characters that cannot be printed.")
    return None if key_of(text) in ("0", "n", "false") else text
