"""Entries about stored rules and tables, and a table as the state holds it."""

from housebook.audit.log.entries.base import (
    AnyRules,
    ChangeId,
    Entry,
    Hex,
    Reason,
    TableName,
    TableStatus,
    Time,
)
from housebook.engine.rules import Limits, Record


class RulesStored(Entry, frozen=True, kw_only=True, tag="rules.stored"):
    """A resolved rules document, under the SHA-256 of its canonical JSON."""

    rules: Hex
    document: AnyRules


class SourceFile(Record, frozen=True):
    name: str
    text: str


class RulesSource(Entry, frozen=True, kw_only=True, tag="rules.source"):
    """The YAML that a document came from, kept apart so that its comments never reach a player."""

    rules: Hex
    files: tuple[SourceFile, ...]


class TableRulesSet(Entry, frozen=True, kw_only=True, tag="table.rules_set"):
    """Rules put in force with no approval. Only a test log allows it."""

    table: TableName
    rules: Hex


class TableStatusSet(Entry, frozen=True, kw_only=True, tag="table.status_set"):
    """A table is suspended, resumed or closed. An open round may finish."""

    table: TableName
    status: TableStatus
    reason: Reason


class TableLimitsSet(Entry, frozen=True, kw_only=True, tag="table.limits_set"):
    """A table's Antes are narrowed within its rules, or with no `ante`, put back. New rules end that."""

    table: TableName
    rules: Hex  # those in force, in whose currency the amounts are
    ante: Limits | None = None
    reason: Reason | None = None


class Tenure(Record, frozen=True):
    """The rules in force at a table, since when, and on whose word."""

    rules: Hex
    since: Time
    replaced: Hex | None = None
    change: ChangeId | None = None
    proposed_by: str | None = None
    approved_by: str | None = None
    reason: Reason | None = None


class Table(Record, frozen=True):
    tenure: Tenure
    status: TableStatus
    ante: Limits | None = None  # if a manager has narrowed the rules' own


class TablePeriod(Record, frozen=True):
    since: Time
    table: Table


TableEntry = RulesStored | RulesSource | TableRulesSet | TableStatusSet | TableLimitsSet
