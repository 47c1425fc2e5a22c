"""Reading complaints, from one log or a chain. The signed state says which entries each has."""

from collections.abc import Iterable, Iterator
from itertools import chain as in_turn
from itertools import islice
from typing import Literal

from msgspec import Struct

from housebook.audit.chain.reader import Chain, Link
from housebook.audit.controls.complaints import awaited, is_overdue, with_answer, with_ruling
from housebook.audit.controls.history import History
from housebook.audit.controls.office_index import round_key
from housebook.audit.log.entries import Complaint, ComplaintDecided, ComplaintOpened, Decision, LogCarried
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted

Which = Literal["all", "open", "overdue"]  # `open` is all that are not closed


class ComplaintRecord(Struct, frozen=True):
    complaint: Complaint  # which names the log of its round, even if that is its own
    overdue: bool
    across_gap: bool = False  # it was carried over a gap, and may have been decided in lost entries
    carried_over: bool = True  # False if a restore lost its last step, and the casino went on without that

    @property
    def identity(self) -> tuple[str, str]:
        """A restore gives out the ids of lost complaints again."""
        return self.complaint.opened.complaint, self.complaint.opened.time


def number_of(name: str) -> int:
    return int(name[1:])


# One log


def read_complaint(history: History, name: str, lost_from: int | None = None) -> ComplaintRecord:
    log, index = history.log, history.index
    if name not in index.complaints:
        if number_of(name) > history.state.complaints_made:
            raise Refusal("no_such_complaint", f"There is no complaint {name}.")
        raise Refusal("no_such_complaint", f"{name} was closed in an earlier log, which was not read.")
    first, *later = index.complaints[name]
    began, last = log.carried if first == 1 else log.entry(first), max([first, *later])
    complaint = began.carried.complaints.get(name) if isinstance(began, LogCarried) else None
    if isinstance(began, ComplaintOpened):
        complaint = Complaint(began).opened_in(log.verifier.name)
    if complaint is None:
        raise Damage("snapshot_mismatch", Hinted(f"{name} is not where the snapshot has it. ", Hint.VERIFY))
    for entry in (None, *map(log.entry, later)):
        if isinstance(entry, ComplaintDecided):
            complaint = with_ruling(complaint, entry, log.entry(entry.seq - 1) if entry.adjustment else None)
        for answer in map(log.entry, index.proposals.get(awaited(complaint) or "", ())[1:2]):
            if isinstance(answer, Decision):
                complaint, last = with_answer(complaint, answer), max(last, answer.seq)
    follows = log.created.follows
    return ComplaintRecord(
        complaint,
        is_overdue(complaint, history.now),
        across_gap=first == 1 and follows is not None and follows.gap != "none",
        carried_over=lost_from is None or last < lost_from,
    )


def of_round(history: History, round_id: str) -> list[ComplaintRecord]:
    return [read_complaint(history, name) for name in history.index.complained.get(round_id, ())]


def overdue(history: History) -> list[Complaint]:
    """The longest overdue first."""
    late = (it for it in history.state.complaints.values() if is_overdue(it, history.now))
    return sorted(late, key=lambda it: it.opened.due)


def _names(history: History, which: Which, below: int) -> Iterator[str]:
    """The newest first. Those opened in a log are numbered without a gap, so a page is found at once."""
    state, carried = history.state, history.log.carried
    if which == "all":
        before = carried.carried.complaints_made if carried else 0
        own = range(min(below - 1, state.complaints_made), before, -1)
        names: Iterable[str] = carried.carried.complaints if carried else ()
    else:
        own = range(0)
        names = state.complaints if which == "open" else (it.opened.complaint for it in overdue(history))
    others = sorted((number for number in map(number_of, names) if number < below), reverse=True)
    return (f"K{number}" for number in in_turn(own, others))


# A chain


def _read(link: Link, name: str) -> ComplaintRecord:
    return read_complaint(link.history, name, link.cut.size if link.cut else None)


def find(chain: Chain, name: str) -> ComplaintRecord:
    """As the last log that holds it has it."""
    if chain.chosen is None and number_of(name) <= chain.newest.history.state.complaints_made:
        for link in reversed(chain.links):
            if name in link.history.index.complaints:
                return _read(link, name)
    return _read(chain.chosen or chain.newest, name)


def of_round_since(chain: Chain, link: Link, round_id: str) -> list[ComplaintRecord]:
    """About a round of `link`. One that a rollover carried is in both logs, and the later knows its fate."""
    keys = {link: round_id} | dict.fromkeys(chain.after(link), round_key(round_id, link.origin))
    records = (
        _read(it, name) for it, key in keys.items() for name in it.history.index.complained.get(key, ())
    )
    return list({record.identity: record for record in records}.values())


def page(
    chain: Chain, which: Which, limit: int, after: str | None
) -> tuple[list[ComplaintRecord], str | None]:
    """The newest first, log by log, with the cursor of the following page."""
    found = list(islice(_listed(chain, which, after), limit + 1))
    return [record for _, record in found[:limit]], found[limit - 1][0] if len(found) > limit else None


def _listed(chain: Chain, which: Which, after: str | None) -> Iterator[tuple[str, ComplaintRecord]]:
    # Whatever is not closed is in the newest log.
    links = chain.links[::-1] if which == "all" and not chain.chosen else [chain.chosen or chain.newest]
    place, below = _read_cursor(after) if after is not None else (_place(links[0]), 2**53)
    if which != "all":
        place = _place(links[0])
    elif all(_place(link) != place for link in links):
        raise Refusal("bad_cursor", "That cursor is of another log of the chain. Begin again.")
    for link in links:
        if (own := _place(link)) <= place:
            for name in _names(link.history, which, below if own == place else 2**53):
                record = _read(link, name)
                if chain.chosen or not _is_in_a_later_log(chain, link, record):
                    yield f"{name}.{own}", record


def _place(link: Link) -> int:
    return len(link.header.earlier) + 1


def _is_in_a_later_log(chain: Chain, link: Link, record: ComplaintRecord) -> bool:
    name = record.complaint.opened.complaint
    if link.cut is None and name not in link.history.state.complaints:
        return False
    carried = (later.log.carried for later in chain.after(link))
    held = (entry.carried.complaints.get(name) for entry in carried if entry)
    return any(it and it.opened.time == record.complaint.opened.time for it in held)


def _read_cursor(cursor: str) -> tuple[int, int]:
    """The log's place in its chain, from 1, and the number of the last complaint that was listed."""
    number, _, place = cursor.removeprefix("K").partition(".")
    if not (cursor.isascii() and number.isdigit() and place.isdigit() and len(cursor) < 30):
        raise Refusal("bad_cursor", f"{cursor[:40]!r} is not a cursor. Use the one from the page before.")
    return int(place), int(number)
