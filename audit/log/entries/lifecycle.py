"""Entries about the log itself: its beginning and end, what it carries over, and the code that writes it."""

from typing import Annotated, Literal

from msgspec import Meta

from housebook.audit.log.entries.base import (
    TABLE_NAME,
    AnyRules,
    ChangeId,
    Count,
    Entry,
    Hex,
    Label,
    Mode,
    Origin,
    TableName,
    TokenId,
    UserName,
    matching,
)
from housebook.audit.log.entries.complaints import (
    Complaint,
    ComplaintId,
)
from housebook.audit.log.entries.proposals import (
    Change,
)
from housebook.audit.log.entries.rounds import (
    Balance,
    RoundStarted,
)
from housebook.audit.log.entries.tables import (
    Table,
    TablePeriod,
)
from housebook.audit.log.entries.users import (
    Access,
    User,
)
from housebook.audit.log.times import Calendar
from housebook.engine.round import Meter
from housebook.engine.rules import Record


class Release(Record, frozen=True):
    version: Label
    digest: Hex  # of the installed code, as `housebook digest` gives it


class ReleaseStarted(Entry, frozen=True, kw_only=True, tag="release.started"):
    """The code that writes the log from here on, by its own account."""

    release: Release


class Follows(Record, frozen=True):
    """The log before this one, and whether any of its tail was lost."""

    origin: Origin
    verifier_key: str
    head: str  # its signed head, as it was carried over
    gap: Literal["none", "known", "unknown"]
    lost_head: str | None = None  # with a known gap: the last head that it had signed


class LogCreated(Entry, frozen=True, kw_only=True, tag="log.created"):
    """Entry 0. It goes into dispute files, so it holds nothing private."""

    format: Literal[1]
    origin: Origin
    mode: Mode
    verifier_key: str
    operator: Annotated[str, Meta(min_length=1, max_length=200)]
    timezone: str
    day_starts: str
    follows: Follows | None = None

    @property
    def calendar(self) -> Calendar:
        return Calendar(self.timezone, self.day_starts)


class Carried(Record, frozen=True):
    """What outlives a log."""

    earlier_logs: tuple[Origin, ...]
    users: dict[UserName, User]
    tokens: dict[TokenId, UserName]
    tables: dict[TableName, Table]
    meters: dict[Annotated[str, matching(f"{TABLE_NAME}/[A-Z]{{3}}")], Meter]
    changes: dict[ChangeId, Change]
    changes_made: Count
    adjustments_made: Count
    rules: dict[Hex, AnyRules]
    hand_tables: dict[TableName, tuple[TablePeriod, ...]] = {}
    balances: dict[str, Balance] = {}
    access: Access | None = None
    complaints: dict[ComplaintId, Complaint] = {}  # those that are not closed
    complaints_made: Count = 0


class LogCarried(Entry, frozen=True, kw_only=True, tag="log.carried"):
    """Entry 1 of a log that follows another. If `by` is the house, nobody signed in for it."""

    carried: Carried
    left_open: tuple[RoundStarted, ...] = ()  # for a person to settle by adjustment
    shift_keys: dict[Annotated[str, matching("[1-9][0-9]{0,14}")], Hex] = {}
    recovered_admin: UserName | None = None  # whose password was set anew, the old ones being lost
    last_rounds: dict[TableName, Count] | None = None  # if round numbers go on: each table's last one


class LogClosed(Entry, frozen=True, kw_only=True, tag="log.closed"):
    """The last entry of a log that was rolled over in good order."""

    successor_key: str


class LogUpgraded(Entry, frozen=True, kw_only=True, tag="log.upgraded"):
    """The file has this layout of tables and views from here on. Older versions then know it for newer."""

    layout: Annotated[int, Meta(ge=2, le=2**31 - 1)]


LogEntry = ReleaseStarted | LogCreated | LogCarried | LogClosed | LogUpgraded
