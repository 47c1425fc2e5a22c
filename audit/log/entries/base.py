"""What every entry has, and the types and limits of the fields that several share."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.engine.rules import Record, Rules
from housebook.games.table import any_rules_type

HOUSE = "house"  # the actor of what the writer does by itself
TESTER = "tester"  # whoever writes to a test log without signing in

MAX_PLAYER_CHARACTERS = 128
MAX_REASON_CHARACTERS = 2000
MAX_REQUEST_CHARACTERS = 128
MAX_TABLES_NAMED = 1000

TABLE_NAME = r"[a-z][a-z0-9_-]{0,31}"
USER_NAME = r"[a-z][a-z0-9._@-]{0,63}"
CASE_REFERENCE = r"[A-Za-z0-9#][A-Za-z0-9._/#:-]{0,63}"
HEX = "[0-9a-f]{64}"
TIME = r"[1-8][0-9]{3}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]\.[0-9]{3}Z"
ROUND_ID = f"{TABLE_NAME}-[1-9][0-9]{{0,14}}"


def matching(pattern: str) -> Meta:
    # `$` alone would let a final newline through in Python, and JSON Schema has no `\Z`.
    return Meta(pattern=f"^{pattern}$(?!\\n)")


def matching_in_bulk(pattern: str) -> Meta:
    """For what every round has. msgspec is slow to call a pattern, so `patterns.py` checks these instead."""
    return Meta(extra_json_schema={"pattern": matching(pattern).pattern})


Count = Annotated[int, Meta(ge=0, le=2**53 - 1)]
Amount = Annotated[int, Meta(ge=1 - 2**53, le=2**53 - 1)]
Hex = Annotated[str, matching("[0-9a-f]{64}")]
Time = Annotated[
    str, matching("[1-8][0-9]{3}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9]\\.[0-9]{3}Z")
]
Origin = Annotated[str, matching("[!-*,-~]{1,200}")]
TableName = Annotated[str, matching(TABLE_NAME)]
UserName = Annotated[str, matching(USER_NAME)]
RoundId = Annotated[str, matching(ROUND_ID)]
ChangeId = Annotated[str, matching("[CA][1-9][0-9]{0,14}")]
TokenId = Annotated[str, matching("[0-9a-f]{12}")]
BulkHex = Annotated[str, matching_in_bulk(HEX)]
BulkTime = Annotated[str, matching_in_bulk(TIME)]
BulkRoundId = Annotated[str, matching_in_bulk(ROUND_ID)]
Reason = Annotated[str, Meta(min_length=1, max_length=MAX_REASON_CHARACTERS)]
Label = Annotated[str, Meta(min_length=1, max_length=MAX_PLAYER_CHARACTERS)]
SeatNumber = Annotated[int, Meta(ge=1, le=7)]
TableNames = Annotated[tuple[TableName, ...], Meta(max_length=MAX_TABLES_NAMED)]

if TYPE_CHECKING:
    AnyRules = Rules
else:
    AnyRules = any_rules_type()

Mode = Literal["test", "live"]
Role = Literal["admin", "manager", "auditor", "dealer", "wallet"]
TableStatus = Literal["open", "suspended", "closed"]


class Request(Record, frozen=True):
    """The caller's own id for a write, and a digest of what it asked, so that a retry is recognised."""

    id: Annotated[str, Meta(min_length=1, max_length=MAX_REQUEST_CHARACTERS)]
    digest: BulkHex


class Header(TypedDict):
    seq: int
    time: str
    by: str
    v: int
    request: Request | None


class Entry(Record, frozen=True, kw_only=True, tag_field="kind"):
    seq: Count
    time: BulkTime
    by: str
    v: Annotated[int, Meta(ge=1)]
    request: Request | None = None
