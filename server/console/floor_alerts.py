"""What the log itself shows to need a person."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from textwrap import shorten
from urllib.parse import urlencode

from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.controls.complaints import awaited, is_overdue, status_of
from housebook.audit.controls.history import History
from housebook.audit.disputes import complaints
from housebook.audit.disputes.left_open import unsettled
from housebook.audit.log import times
from housebook.audit.log.access import path_of
from housebook.audit.log.entries import Balance, ChangeProposed, PrizeProposed, table_of
from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import Hinted
from housebook.language.plurals import counted
from housebook.present.office.changes import change_summary
from housebook.reports.recorded import round_proposal_summary
from housebook.server.alerts import Alert
from housebook.server.console.changes import page_of_changes
from housebook.server.console.wording import amount

LONG_OPEN_SECONDS = 10 * 60
_APPROVALS_SHOWN = 5
_SHOWN = 20  # of mispayments, prizes and complaints: the oldest


def _long_open_rounds(history: History) -> Iterator[Alert]:
    long_ago = times.later(history.now, -LONG_OPEN_SECONDS)
    for _, round in sorted(history.state.open_rounds.items()):
        id, began = round.started.round, round.started.time
        if began < long_ago:
            yield Alert(
                "warn",
                f"{id} has been open since {history.log.calendar.shown(began)}, and holds up {table_of(id)}.",
                "Have its game server finish it, or void it.",
                f"/rounds/{id}",
            )


def _rounds_left_open(history: History) -> Iterator[Alert]:
    """A log lists only those of the log before it, so the older ones are looked up in the chain."""

    def look(chain: Chain) -> list[Alert]:
        links = [link for link in chain.links if link.header.took_over_open_rounds]
        missing = {*chain.newest.header.earlier} - {link.origin for link in chain.links}
        line, alerts = chain.newest.header.line, []
        for origin, found in groupby(unsettled(chain, links), key=lambda it: it.origin):
            problem = f"The earlier log {origin} left {', '.join(it.name for it in found)} open."
            if not missing.isdisjoint(line[line.index(origin) + 1 :]):
                problem += " A log since then was not found, and may hold an adjustment."
            alerts.append(Alert("warn", problem, "Settle each seat by adjustment.", "/changes#earlier"))
        return alerts

    path, earlier = path_of(history.log.db), history.state.earlier_logs
    try:
        yield from read_chain(Logs.of(path, whole=len(earlier) > 1), look, history.now) if earlier else ()
    except Refusal as refusal:  # the rest of Floor needs no earlier log
        problem = Hinted("Earlier logs could not be searched for rounds left open. ", message_of(refusal))
        yield Alert("warn", problem, "Verify the log.", "/evidence")
        yield from read_chain(path, look, history.now)


def _stale_proposals(history: History) -> Iterator[Alert]:
    stale = page_of_changes(history, ["stale"])
    for change in stale.changes:
        closed = ", ".join(change["closed_tables"])
        why = f"{closed} has closed" if closed else "the rules have changed"
        yield Alert(
            "warn",
            f"{change['id']} can no longer be approved, because {why} since it was proposed.",
            "Cancel it, and propose it again if it is still wanted.",
            f"/changes/{change['id']}",
        )
    if stale.older:
        yield Alert("warn", "Earlier proposals are stale too.", "See all that wait.", "/changes")


def approvals(history: History, user: str, role: str | None) -> Iterator[Alert]:
    """Oldest first. Prizes have alerts of their own."""
    waiting = history.state.changes
    pending = (
        it for it in history.change_ids("pending") if not isinstance(waiting[it].proposal, PrizeProposed)
    )
    ids = list(islice(pending, _APPROVALS_SHOWN + 1))
    for name in ids[:_APPROVALS_SHOWN]:
        record = history.change(name)
        made, what = record.proposal, change_summary(record)
        if isinstance(made, ChangeProposed):
            what = f"{history.rules(made.rules).name} at {', '.join(made.replaces)}"
        decides = role == "manager" and made.by != user
        step = f"Approve or reject {name}." if decides else f"See {name}. Another manager decides."
        problem = f"{name} waits for approval: {what}. {made.by} says: “{shorten(made.reason, 160)}”"
        yield Alert("info", problem, step, f"/changes/{name}")
    if len(ids) > _APPROVALS_SHOWN:
        yield Alert("info", "Later proposals wait too.", "See all that wait.", "/changes")


def _suspended_tables(history: History) -> Iterator[Alert]:
    for name, table in sorted(history.state.tables.items()):
        if table.status == "suspended":
            yield Alert("warn", f"The table {name} is suspended.", "Resume or close it.", f"/tables/{name}")


def mispayment(it: Balance) -> Alert:
    stands = "is owed" if it.owed > 0 else "was overpaid by"
    where = f"seat {it.seat} of {it.round}" + (f" in {it.origin}" if it.origin else "")
    problem = (
        f"Mispayment: {it.player}, at {where}, {stands} {amount(abs(it.owed), it.money)} {it.money.code}."
    )
    link = f"/rounds/{it.round}" + (f"?{urlencode({'origin': it.origin})}" if it.origin else "")
    return Alert("warn", problem, "Settle it by adjustment.", link)


def _mispayments(history: History) -> Iterator[Alert]:
    mispaid = history.state.mispayments()
    yield from map(mispayment, mispaid[:_SHOWN])
    if more := len(mispaid[_SHOWN:]):
        yield Alert("warn", f"And {counted(more, 'later mispayment')}.", "See them all.", "/mispayments")


def _waiting_prizes(history: History) -> Iterator[Alert]:
    prizes = [it.proposal for it in history.state.changes.values() if isinstance(it.proposal, PrizeProposed)]
    for made in prizes[:_SHOWN]:
        problem = f"{round_proposal_summary(made)} waits for a manager."
        yield Alert("info", problem, "Check the cards, then approve or reject it.", f"/changes/{made.change}")
    if more := len(prizes[_SHOWN:]):
        yield Alert("info", f"And {counted(more, 'later prize')}.", "See all that wait.", "/changes")


def _overdue_complaints(history: History) -> Iterator[Alert]:
    late = complaints.overdue(history)
    for complaint in late[:_SHOWN]:
        it, adjustment = complaint.opened, awaited(complaint)
        yield Alert(
            "fail",
            f"The complaint {it.complaint}, about seat {it.seat} of {it.round}, "
            f"is overdue since {history.log.calendar.shown(it.due)}.",
            f"Approve or reject its adjustment, {adjustment}." if adjustment else "Uphold or reject it.",
            f"/complaints/{it.complaint}",
        )
    if more := len(late[_SHOWN:]):
        problem = f"And {counted(more, 'more overdue complaint')}."
        yield Alert("fail", problem, "See them all.", "/complaints?only=overdue")


def _open_complaints(history: History) -> Iterator[Alert]:
    """Those that are not yet due. One that waits for its adjustment is among the approvals."""
    dues = [
        it.opened.due
        for it in history.state.complaints.values()
        if status_of(it) == "open" and not is_overdue(it, history.now)
    ]
    if dues:
        due = history.log.calendar.shown(min(dues))
        problem = f"Not yet decided: {counted(len(dues), 'complaint')}. The first is due at {due}."
        yield Alert("info", problem, "Uphold or reject each.", "/complaints")


# Each runs in a reader's thread whenever Floor is shown, so its cost must not grow with the history.
FROM_THE_LOG: tuple[Callable[[History], Iterable[Alert]], ...] = (
    _overdue_complaints,
    _open_complaints,
    _long_open_rounds,
    _rounds_left_open,
    _stale_proposals,
    _suspended_tables,
    _waiting_prizes,
    _mispayments,
)
