"""Significant events: whatever was not the ordinary play of a round, with the value before and after."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from housebook.audit.controls.complaints import moved_by, status_of
from housebook.audit.controls.meter_changes import meter_decision
from housebook.audit.controls.payments import due_at_once
from housebook.audit.controls.proposals import tables_of
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import (
    HOUSE,
    KINDS,
    AnyEntry,
    RoundEnded,
    RoundStarted,
    Table,
    Tenure,
    table_of,
)
from housebook.audit.log.notes import origin_of_key
from housebook.audit.log.times import milliseconds
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.reports.changes import LimitsChange, limits_changes, limits_ended
from housebook.reports.jackpots import wins_of
from housebook.reports.meters import balance_text, meter_summary
from housebook.reports.recorded import round_proposal_summary
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row

_STATUS_EVENTS = {"open": "table.resumed", "suspended": "table.suspended", "closed": "table.closed"}
_WAYS = {"console": "In the console", "command": "By a command", "files": "By a command, on the log's files"}
_GAPS = {
    "none": None,
    "known": "The end of the earlier log was lost.",
    "unknown": "It is not known whether the earlier log was whole.",
}


class Event(Struct, frozen=True):
    time: str
    seq: int | None  # None for rules that took effect, which is at their time and not at an entry's
    kind: str
    by: str
    subject: str
    before: str | None = None
    after: str | None = None
    reason: str | None = None
    origin: str | None = None  # its log, in a report of several


class Events(Struct, frozen=True):
    events: list[Event] = []

    @property
    def active(self) -> bool:
        return bool(self.events)


class EventsBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._events: list[Event] = []

    def _add(
        self,
        entry: AnyEntry,
        subject: str,
        before: str | None = None,
        after: str | None = None,
        *,
        tables: Sequence[str] = (),
        kind: str | None = None,
        reason: str | None = None,
    ) -> None:
        """What names no table, such as a new shift, touches them all."""
        if self.scan.covers(entry.time, *tables or [self.scan.table or ""]):
            kind, reason = kind or KINDS[type(entry)], reason or getattr(entry, "reason", None)
            self._keep(Event(entry.time, entry.seq, kind, entry.by, subject, before, after, reason))

    def _keep(self, event: Event) -> None:
        add_row(self._events, replace(event, origin=self.scan.origin))

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        at = [table_of(ended.round)]
        if isinstance(ended, kinds.RoundVoided):
            was, now = (None, f"misdeal: {ended.misdeal}") if ended.misdeal else ("open", "void")
            self._add(ended, ended.round, was, now, tables=at)
        if started.by_hand and (irregular := started.by_hand.irregular):
            named = ", ".join(irregular.kinds) or None
            self._add(
                started,
                started.round,
                None,
                named,
                tables=at,
                kind="round.irregular",
                reason=irregular.reason,
            )
        for seat, (due, paid) in (
            enumerate(zip(due_at_once(ended.result), ended.paid, strict=False), 1) if ended.paid else ()
        ):
            if paid not in (None, due):
                self._mispaid(started, seat, due, paid or 0, rules.currency)
        if not (ended.result.meter and ended.result.meter.prizes):
            return
        money = rules.currency.labelled
        for win in wins_of(rules, started, ended):
            if not win.share_millionths:
                continue  # fixed prizes are everyday, and the jackpot report has them
            subject = f"{win.round} seat {win.seat}, {money(win.prize)}"
            before, after = money(win.move.before.amount), money(win.move.after.amount)
            self._add(ended, subject, before, after, tables=[table_of(win.round)], kind="jackpot.won")

    def _mispaid(
        self, entry: RoundStarted | kinds.RoundPaid, seat: int, due: int, paid: int, money: Currency
    ) -> None:
        subject, at = f"{entry.round} seat {seat}", [table_of(entry.round)]
        self._add(entry, subject, money.labelled(due), money.labelled(paid), tables=at, kind="round.paid")

    def clock_went_back(self, before: str, entry: AnyEntry) -> None:
        if self.scan.period.holds(before) or self.scan.period.holds(entry.time):
            event = Event(entry.time, entry.seq, "clock.went_back", HOUSE, "clock", before, entry.time)
            self._keep(event)

    def new_rules(self, table: str, before: Table | None, after: Tenure, by: str) -> None:
        if self.scan.covers(after.since, table):
            kind = "rules.in_force" if after.change else "rules.unapproved"
            subject = f"{table} ({after.change})" if after.change else table
            was, now = self._named(before.tenure.rules if before else None), self._named(after.rules)
            self._keep(Event(after.since, None, kind, by, subject, was, now, after.reason))
        self._limits(limits_ended(self.scan, table, before, after, by), None)

    def _limits(self, changes: list[LimitsChange], seq: int | None) -> None:
        for it in changes:
            self._keep(
                Event(it.time, seq, "table.limits_set", it.by, it.table, it.before, it.after, it.reason)
            )

    def _named(self, digest: str | None) -> str | None:
        rules = self.state.rules.get(digest or "")
        return digest and f"{rules.name if rules else 'rules'} {digest[:12]}"

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.TableStatusSet):
            table = self.state.tables.get(entry.table)
            was, kind = table.status if table else None, _STATUS_EVENTS[entry.status]
            self._add(entry, entry.table, was, entry.status, tables=[entry.table], kind=kind)
        elif isinstance(entry, kinds.TableLimitsSet):
            self._limits(limits_changes(self.scan, entry), entry.seq)
        elif isinstance(entry, kinds.Proposal):
            self._add(entry, self._proposed(entry), None, "pending", tables=tables_of(entry))
        elif isinstance(entry, kinds.RoundPaid):
            for it in (it for it in entry.seats if it.amount):
                self._mispaid(entry, it.seat, (it.paid or 0) - it.amount, it.paid or 0, entry.money)
        elif isinstance(entry, kinds.Decision):
            self._decided(entry)
        elif isinstance(entry, (kinds.ComplaintOpened, kinds.ComplaintDecided)):
            self._complaint(entry)
        elif isinstance(entry, (kinds.ShiftStarted, kinds.ShiftRevealed)):
            self._add(entry, f"shift {entry.shift}")
        else:
            self._staff(entry)
            self._access(entry)
            self._lifecycle(entry)

    def _complaint(self, entry: kinds.ComplaintOpened | kinds.ComplaintDecided) -> None:
        if complaint := moved_by(self.state, entry):
            it, was = complaint.opened, "open" if complaint.rulings else None
            subject = f"{it.complaint}: {it.round} seat {it.seat}, {it.category}"
            self._add(entry, subject, was, status_of(complaint), tables=[table_of(it.round)])

    def _proposed(self, proposal: kinds.Proposal) -> str:
        if isinstance(proposal, kinds.ChangeProposed):
            return f"{proposal.change}: {self._named(proposal.rules)} at {', '.join(proposal.replaces)}"
        if isinstance(proposal, kinds.MeterProposed):
            return f"{proposal.change}: {meter_summary(proposal)}"
        if isinstance(proposal, kinds.RoundProposal):
            return f"{proposal.change}: {round_proposal_summary(proposal)}"
        amount = proposal.money.labelled(proposal.amount)
        origin = self.scan.origin and (proposal.origin or self.scan.origin)
        round = f"{proposal.round} of {origin}" if origin else proposal.round
        return f"{proposal.change}: {round} seat {proposal.seat}, {amount}"

    def _decided(self, entry: kinds.Decision) -> None:
        outcome = KINDS[type(entry)].partition(".")[2]
        kind = f"{'adjustment' if entry.change.startswith('A') else 'change'}.{outcome}"
        if change := self.state.changes.get(entry.change):
            was, tables = "approved" if change.approval else "pending", tables_of(change.proposal)
            if isinstance(change.proposal, kinds.MeterProposed | kinds.RoundProposal):
                kind = f"{KINDS[type(change.proposal)].partition('.')[0]}.{outcome}"
            self._add(entry, self._proposed(change.proposal), was, outcome, tables=tables, kind=kind)
            if decided := meter_decision(self.state, entry):
                for it in decided.decision.meters:
                    before, after = (balance_text(at, decided.proposal.money) for at in (it.before, it.after))
                    self._add(entry, f"{it.name} ({entry.change})", before, after, kind="meter.changed")
        else:
            self._add(entry, entry.change, None, outcome, kind=kind)

    def _staff(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.UserAdded):
            tables = f" at {', '.join(entry.tables)}" if entry.tables else ""
            self._add(entry, entry.user, None, entry.role + tables)
        elif isinstance(entry, kinds.UserAssigned):
            user = self.state.users.get(entry.user)
            was = (", ".join(user.tables) or "no tables") if user else None
            self._add(entry, entry.user, was, ", ".join(entry.tables) or "no tables")
        elif isinstance(entry, kinds.UserDisabled):
            self._add(entry, entry.user, "active", "disabled")
        elif isinstance(entry, kinds.PasswordSet):
            self._add(entry, entry.user)
        elif isinstance(entry, kinds.TokenCreated):
            self._add(
                entry,
                f"{entry.token} of {entry.user}",
                None,
                "active" + (f" until {entry.expires}" if entry.expires else ""),
                reason=entry.label,
            )
        elif isinstance(entry, kinds.TokenRevoked):
            owner = self.state.tokens.get(entry.token)
            self._add(entry, f"{entry.token} of {owner}" if owner else entry.token, "active", "revoked")

    def _access(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.SignedIn | kinds.LockedOut):
            outcome, where = attempt_text(entry)
            self._add(entry, entry.user, None, outcome, reason=where)
        elif isinstance(entry, kinds.FactorEnrolled):
            self._add(
                entry, entry.by, "enrolled" if entry.by in self.state.access.enrolled else None, "enrolled"
            )
        elif isinstance(entry, kinds.FactorReset):
            self._add(entry, entry.user, "enrolled", "none")
        elif isinstance(entry, kinds.FactorRequired):
            self._add(entry, entry.role, *("optional", "required")[:: 1 if entry.required else -1])
        elif isinstance(entry, kinds.ReleaseStarted):
            releases = self.state.release, entry.release
            was, now = (f"{it.version} {it.digest}" if it else None for it in releases)
            self._add(entry, "software", was, now)

    def _lifecycle(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.LogCreated):
            follows = entry.follows
            was, gap = (follows.origin, _GAPS[follows.gap]) if follows else (None, None)
            self._add(entry, f"{entry.mode} log", was, entry.origin, reason=gap)
        elif isinstance(entry, kinds.LogCarried):
            self._add(entry, "tables, users and meters", reason=" ".join(_remarks(entry)) or None)
        elif isinstance(entry, kinds.LogUpgraded):
            self._add(entry, "layout", str(self.state.layout), str(entry.layout))
        elif isinstance(entry, kinds.LogClosed):
            was = self.state.origin
            self._add(entry, "log", was, origin_of_key(entry.successor_key))

    def figures(self) -> Events:
        return Events(self._events)


def attempt_text(entry: kinds.SignedIn | kinds.LockedOut) -> tuple[str, str]:
    """What came of a sign-in or a lock-out, and where it came from."""
    if isinstance(entry, kinds.LockedOut):
        outcome = f"locked until {entry.until}, for wrong {entry.cause}s"
    else:
        outcome = f"password and {entry.factor.replace('_', ' ')}" if entry.factor else "password"
    where = _WAYS[entry.way] + (f" from {entry.address}." if entry.address else ".")
    if milliseconds(entry.time) - milliseconds(entry.at) >= 10_000:  # a busy machine takes seconds to hash
        where += f" It was at {entry.at}, and was logged later."
    return outcome, where + f" Lock-outs before it with no entry: {entry.unlisted:,}." * bool(entry.unlisted)


def _remarks(entry: kinds.LogCarried) -> Iterator[str]:
    if entry.left_open:
        yield f"Left open in the earlier log: {', '.join(started.round for started in entry.left_open)}."
    if entry.recovered_admin:
        yield f"Nobody signed in, and the password of {entry.recovered_admin} was set anew."
