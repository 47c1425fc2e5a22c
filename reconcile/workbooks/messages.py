"""What the reader and its worker say to each other."""

from typing import Literal

from msgspec import Raw, Struct

from housebook.engine.errors import Refusal

Kind = Literal["xlsx", "xls", "ods"]


class Request(Struct):
    kind: Kind
    content: bytes
    sheet: str | None
    currency: str  # the rules' code
    max_cells: int
    max_characters: int  # any number of cells can share one long text
    max_memory: int
    max_seconds: int


class Reply(Struct):
    sheets: list[tuple[str, list[Raw]]] = []  # each row is decoded only when it is checked
    refusal: tuple[str, str] | None = None


def damaged(cause: object) -> Refusal:
    return Refusal(
        "not_a_spreadsheet",
        f"It is damaged, or is not an xlsx, xls or ods workbook ({str(cause)[:100]}). "
        "Save it again as xlsx or CSV.",
    )


def has_password() -> Refusal:
    return Refusal("not_a_spreadsheet", "It has a password. Save a copy without one.")


def too_many_cells(most: int) -> Refusal:
    return Refusal(
        "file_too_large",
        f"It needs too much memory: a workbook can span {most:,} cells, with the empty ones. Delete any "
        "stray cell far from the rounds, or save them as CSV.",
    )
